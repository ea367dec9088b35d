"""What the built-in model assumes for each region and year. No yield is read."""

from dataclasses import asdict
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import MANAGEMENT, Dataset
from ..errors import DataError
from .assumptions import Assumptions, CropSettings
from .climate import YEAR_DAYS, Climate, season_length_days, usual_climate, usual_habit, usual_sowing_day
from .parameters import CULTIVARS, HABITS
from .soils import SoilSummary, water_capacity_mm_m

ASSUMED = tuple(Assumptions.model_fields)
YOURS, DATASET, DERIVED, USUAL = "Your choice", "From the dataset", "Derived", "Usual value"
DEFAULTS = asdict(SoilSummary(initial_water_share=0.1)) | {
    "sowing_rain_mm": 0.0, "plants_m2": 300.0, "nitrogen_kg_ha": 140.0, "irrigated_share": 0.0, "co2_ppm": np.nan,
}  # fmt: skip
# Assumptions that a dataset may give, and the column of `regions` that holds each.
REGION_COLUMNS = {"latitude": "lat", "ph": "ph_h2o"} | {
    name: name
    for name in ("nitrogen_kg_ha", "irrigated_share", "awc_mm_m", "soil_depth_mm", "clay_pct", "organic_carbon_g_kg")
}
# A harvest in January is counted with the year before, as statistics of the southern hemisphere do.
LAST_HARVEST_DAY = YEAR_DAYS + 31
ANY_COMMON_YEAR = 2001


def _day(month_and_day: str) -> int:
    return date.fromisoformat(f"{ANY_COMMON_YEAR}-{month_and_day.replace('02-29', '02-28')}").timetuple().tm_yday


def _chosen_for(settings: CropSettings, region: str) -> dict[str, Any]:
    return settings.assumptions.given() | dict(settings.regions).get(region, Assumptions()).given()


def regional_assumptions(dataset: Dataset, settings: CropSettings = CropSettings()) -> pd.DataFrame:
    """One row for each region with weather: the assumptions, each one's `_source`, and the usual climate.

    Where `yields` has a yearly management column, its values replace these in the years that have one.
    """
    monthly = dataset.weather is None
    weather = dataset.monthly_weather if monthly else dataset.weather
    known = set(dataset.regions["region"])
    for region, _ in settings.regions:
        if region not in known:
            raise DataError(f"The crop assumptions name a region '{region}' that {dataset.name} does not have.")
    days = {} if weather is None else weather.groupby("region").indices
    yearly = {
        name: dataset.yields.groupby("region")[name].first().dropna() for name in MANAGEMENT if name in dataset.yields
    }
    rows = []
    for facts in dataset.regions.to_dict("records"):
        region = facts["region"]
        if weather is not None and region in days:
            facts |= {
                name: first[region] for name, first in yearly.items() if region in first and pd.isna(facts.get(name))
            }
            climate = usual_climate(weather.iloc[days[region][: 4 * YEAR_DAYS]], monthly)
            rows.append({"region": region} | _assume(climate, facts, _chosen_for(settings, region)))
    return pd.DataFrame(rows, columns=None if rows else ["region", *ASSUMED])


def _assume(climate: Climate, facts: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    given = {name: facts[column] for name, column in REGION_COLUMNS.items() if pd.notna(facts.get(column))}
    if pd.notna(facts.get("sowing_date")):
        given["sowing"] = f"{facts['sowing_date']:%m-%d}"
    known = given | chosen

    winter_type = None
    if "cultivar" in known:
        need = "vernalisation_sensitivity"
        winter_type = CULTIVARS[known["cultivar"]][need] >= HABITS["facultative"][need]
    day = _day(known["sowing"]) if "sowing" in known else usual_sowing_day(climate, winter_type)
    latitude = known.get("latitude", round(climate.likely_latitude))
    derived = {
        "latitude": latitude,
        "sowing": f"{date(ANY_COMMON_YEAR, 1, 1) + timedelta(day - 1):%m-%d}",
        "cultivar": usual_habit(climate, day, latitude),
    }
    if "clay_pct" in known or pd.notna(facts.get("sand_pct")):
        texture = (
            known.get("clay_pct", DEFAULTS["clay_pct"]),
            facts.get("sand_pct", np.nan),
            facts.get("coarse_pct", 0),
        )
        derived["awc_mm_m"] = round(water_capacity_mm_m(*texture))

    ranked = {USUAL: DEFAULTS, DERIVED: derived, DATASET: given, YOURS: chosen}
    values = {name: value for values in ranked.values() for name, value in values.items()}
    sources = {f"{name}_source": source for source, values in ranked.items() for name in values}
    normals = {"tav": climate.tav, "amp": climate.amp, "coldest_day": climate.coldest_day}
    normals["daily_rain_mm"] = float(climate.rain_mm.mean())
    return values | sources | normals | {"season_days": season_length_days(climate, day)}


def uses_stored_output(dataset: Dataset, settings: CropSettings) -> bool:
    if settings.engine == "auto":
        return dataset.apsim is not None and not (settings.is_customised and dataset.weather is not None)
    return settings.engine == "apsim"


def assumptions_finding(dataset: Dataset, settings: CropSettings, regions: pd.DataFrame) -> str:
    """What is grown where, and whether the dataset's analyses follow it."""
    kinds = [
        f"{cultivar} wheat in {len(rows):,} {'county' if len(rows) == 1 else 'counties'}"
        for cultivar, rows in regions.groupby("cultivar")
    ]
    grown = f"The built-in crop model grows {' and '.join(kinds)}."
    if not uses_stored_output(dataset, settings):
        return f"{grown} The models, explanations and forecasts of this dataset all use these assumptions."
    switch = " Change an assumption, and they switch to the built-in model." if settings.engine == "auto" else ""
    return f"{grown} Forecasts use these assumptions, while the models use the dataset's APSIM output.{switch}"


def yearly_assumptions(dataset: Dataset, settings: CropSettings, regions: pd.DataFrame) -> pd.DataFrame:
    """`regions` for each row of `yields`, with that year's management, its `sowing_date` and usual `harvest_date`."""
    managed = dataset.yields.filter(["region", "year", *MANAGEMENT])
    rows = managed[["region", "year"]].merge(regions, on="region")
    if rows.empty:
        return rows.reindex(columns=[*rows, "sowing_date", "harvest_date"])
    managed = managed[managed["region"].isin(regions["region"])].reset_index(drop=True)
    for name in managed.columns.intersection(["nitrogen_kg_ha", "irrigated_share"]):
        latest = managed.groupby("region")[name].ffill()
        rows[name] = latest.where(rows[f"{name}_source"] != YOURS).fillna(rows[name])

    length = pd.to_timedelta(rows["season_days"], "D")
    overwinters = (
        rows["sowing"].map({text: _day(text) for text in regions["sowing"]}) + rows["season_days"] > LAST_HARVEST_DAY
    )
    sowing = pd.to_datetime((rows["year"] - overwinters).astype("str") + "-" + rows["sowing"].replace("02-29", "02-28"))
    harvest = sowing + length
    if "sowing_date" in managed:
        sowing = _same_day_near(managed["sowing_date"].where(rows["sowing_source"] != YOURS), sowing)
        after_winter = (rows["coldest_day"] - sowing.dt.day_of_year) % YEAR_DAYS >= YEAR_DAYS / 2
        rows["cultivar"] = rows["cultivar"].mask(after_winter & (rows["cultivar_source"] == DERIVED), "spring")
    return rows.assign(
        sowing_date=sowing + pd.Timedelta(days=settings.sowing_shift_days),
        harvest_date=harvest,
        nitrogen_kg_ha=rows["nitrogen_kg_ha"] * settings.nitrogen_factor,
    )


def _same_day_near(recorded: pd.Series, usual: pd.Series) -> pd.Series:
    """The recorded month and day in the year that lies nearest the usual date, since records may omit the year."""
    years = ((usual - recorded).dt.days / 365.25).round()
    dates = usual.copy()
    for shift in years.dropna().unique():
        dates[years == shift] = recorded[years == shift] + pd.DateOffset(years=int(shift))
    return dates
