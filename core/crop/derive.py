"""What is assumed of the crop in each region and year: its calendar, soil and management. No yield is read."""

from dataclasses import asdict
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ..data.compact import ByRegion
from ..data.crops import Crop, crop_named
from ..data.dataset import KEYS, Dataset
from ..errors import DataError
from ..runs.made_once import reused
from ..text import some
from .assumptions import Assumptions, CropSettings, day_and_month
from .calendar import CALENDARS, is_maritime, usual_habit
from .climate import NORMAL_YEARS, YEAR_DAYS, Climate, usual_climate
from .lookup import read_off
from .parameters import CULTIVARS, HABITS
from .soils import SoilSummary, water_capacity_mm_m

ASSUMED = tuple(Assumptions.model_fields)
YOURS, DATASET, DERIVED, USUAL = "Your choice", "From the dataset", "Derived", "Usual value"
DEFAULTS = asdict(SoilSummary(initial_water_share=0.1)) | {
    "sowing": None,
    "harvest": None,
    "sowing_rain_mm": 0.0,
    "plants_m2": 300.0,
    "nitrogen_kg_ha": 140.0,
    "irrigated_share": 0.0,
    "co2_ppm": np.nan,
}
# The long, cool season of maritime wheat makes a crop that needs 250 kg N/ha or more, and is fed for it. Its soils
# hold more humus too.
MARITIME_NITROGEN_KG_HA_AT_LATITUDE = {43: 160, 52: 240}
MARITIME_CARBON_G_KG = 20.0
# Assumptions that a dataset may give, and the column that holds each.
DATE_COLUMNS = {"sowing": "sowing_date", "harvest": "harvest_date"}
RATES = ("nitrogen_kg_ha", "irrigated_share")
YEARLY_COLUMNS = (*DATE_COLUMNS.values(), *RATES)
REGION_COLUMNS = {"latitude": "lat", "ph": "ph_h2o"} | {
    name: name for name in (*RATES, "awc_mm_m", "soil_depth_mm", "clay_pct", "organic_carbon_g_kg")
}
NO_WEATHER = pd.DataFrame(columns=["region", "date", "tmin_c", "tmax_c", "rain_mm"]).astype({"date": "datetime64[s]"})
SOUTHERN_LATITUDE = -33.0
TROPIC_LATITUDE = 23.5
SHORTEST_SEASON_DAYS = 30
# A January harvest of a crop sown by August is counted with the year before, as southern statistics do.
LAST_HARVEST_DAY = YEAR_DAYS + 31
END_OF_AUGUST = 243
ANY_COMMON_YEAR = 2001


def day_number(month_and_day: str) -> int:
    """The day of a 365-day year that a `MonthDay` is."""
    return date.fromisoformat(f"{ANY_COMMON_YEAR}-{month_and_day.replace('02-29', '02-28')}").timetuple().tm_yday


def _month_and_day(day: int) -> str:
    return f"{date(ANY_COMMON_YEAR, 1, 1) + timedelta((day - 1) % YEAR_DAYS):%m-%d}"


def regional_assumptions(
    dataset: Dataset, settings: CropSettings = CropSettings(), *, with_series: bool = False
) -> pd.DataFrame:
    """One row for each region with weather: the assumptions, each one's `_source`, and the usual climate.

    Where `yields` has a yearly management column, its values replace these in the years that have one.
    `sowing` and `harvest` are missing for a crop that has no calendar, until the user gives them.
    `with_series` adds the regions that have only a series, whose climate is taken to be that of their latitude.
    """
    known = set(dataset.regions["region"])
    for region, _ in settings.regions:
        if region not in known:
            raise DataError(f"The crop assumptions name a region '{region}' that {dataset.name} does not have.")
    weather = NO_WEATHER if dataset.any_weather is None else dataset.any_weather
    by_region = ByRegion(weather)
    early = by_region.of(by_region.regions, first=NORMAL_YEARS * YEAR_DAYS)
    others = list(dataset.series["region"].unique()) if with_series and dataset.series is not None else []
    management = dataset.yields.filter(["region", *YEARLY_COLUMNS])
    inputs = [dataset.crop, dataset.weather is None, early, others, dataset.regions, management, settings]
    return reused(["assumptions", *inputs], lambda: _assumptions(dataset, settings, early, others))


def _assumptions(dataset: Dataset, settings: CropSettings, early: pd.DataFrame, others: list[str]) -> pd.DataFrame:
    """From the first years of each region's weather. The `others` are included although they may have none."""
    crop = crop_named(dataset.crop)
    monthly = dataset.weather is None
    by_region = ByRegion(early)
    included = {*by_region.regions, *others}
    shared_latitude = _shared_latitude(dataset, early)
    rows = []
    for facts in _facts(dataset):
        region = facts["region"]
        if region not in included:
            continue
        given = _given(facts)
        chosen = settings.chosen_for(region)
        latitude = _latitude(crop, given | chosen, shared_latitude)
        climate = usual_climate(by_region.of([region]), monthly, latitude)
        rows.append({"region": region} | _assume(crop, climate, facts, given, chosen))
    return pd.DataFrame(rows, columns=None if rows else ["region", *ASSUMED])


def _shared_latitude(dataset: Dataset, early: pd.DataFrame) -> float:
    """Where the regions lie on the whole: by the latitudes that are given, or else by all their weather together."""
    if dataset.regions["lat"].notna().any():
        return float(dataset.regions["lat"].median())
    return usual_climate(early.sort_values("date"), monthly=dataset.weather is None).likely_latitude


def _latitude(crop: Crop, known: dict[str, Any], shared_latitude: float) -> float:
    """The best guess of a region's latitude before its temperatures are read. A sowing date can tell the hemisphere."""
    if "latitude" in known:
        return known["latitude"]
    is_dated = crop.is_known and "sowing" in known
    if (
        is_dated
        and shared_latitude > TROPIC_LATITUDE
        and CALENDARS[crop.species].is_sown_in_the_south(day_number(known["sowing"]))
    ):
        return SOUTHERN_LATITUDE
    return shared_latitude


def _facts(dataset: Dataset) -> list[dict[str, Any]]:
    """What the dataset says of each region. Management that it gives only year by year is that of the first year."""
    first = dataset.yields.filter(["region", *YEARLY_COLUMNS]).groupby("region").first().to_dict("index")
    rows = []
    for own in dataset.regions.to_dict("records"):
        pairs = [*first.get(own["region"], {}).items(), *own.items()]
        rows.append({name: value for name, value in pairs if pd.notna(value)})
    return rows


def _given(facts: dict[str, Any]) -> dict[str, Any]:
    """The assumptions among what the dataset says of a region."""
    numbers = {name: facts[column] for name, column in REGION_COLUMNS.items() if column in facts}
    dates = {name: f"{facts[column]:%m-%d}" for name, column in DATE_COLUMNS.items() if column in facts}
    return numbers | dates


def _assume(
    crop: Crop, climate: Climate, facts: dict[str, Any], given: dict[str, Any], chosen: dict[str, Any]
) -> dict[str, Any]:
    known = given | chosen
    latitude = known.get("latitude", round(climate.likely_latitude))
    derived = {"latitude": latitude, "cultivar": "spring"}
    if crop.is_known:
        derived |= _calendar(crop, climate, latitude, known)
    maritime = is_maritime(climate, latitude)
    if maritime:
        derived["organic_carbon_g_kg"] = MARITIME_CARBON_G_KG
    if derived["cultivar"] == "late winter":
        derived["nitrogen_kg_ha"] = round(read_off(MARITIME_NITROGEN_KG_HA_AT_LATITUDE, abs(latitude)), -1)
    if "clay_pct" in known or "sand_pct" in facts:
        clay_pct = known.get("clay_pct", SoilSummary.clay_pct)
        capacity = water_capacity_mm_m(clay_pct, facts.get("sand_pct", np.nan), facts.get("coarse_pct", 0))
        derived["awc_mm_m"] = round(capacity)

    values: dict[str, Any] = {}
    for source, assumed in {USUAL: DEFAULTS, DERIVED: derived, DATASET: given, YOURS: chosen}.items():
        values |= assumed
        values |= {f"{name}_source": source for name in assumed}
    return values | {
        "maritime": maritime,
        "tav": climate.tav,
        "amp": climate.amp,
        "coldest_day": climate.coldest_day,
        "daily_rain_mm": float(climate.rain_mm.mean()),
        "season_days": _season_days(facts["name"], values["sowing"], values["harvest"]),
    }


def _calendar(crop: Crop, climate: Climate, latitude: float, known: dict[str, Any]) -> dict[str, str]:
    """The usual sowing, harvest and cultivar, given the sowing or the cultivar where one is `known`."""
    calendar = CALENDARS[crop.species]
    if "sowing" in known:
        sowing_day = day_number(known["sowing"])
    else:
        sowing_day = calendar.sowing_day(climate, latitude, _is_winter_type(crop, known.get("cultivar")))
    return {
        "sowing": _month_and_day(sowing_day),
        "harvest": _month_and_day(sowing_day + calendar.season_days(climate, sowing_day)),
        "cultivar": usual_habit(climate, sowing_day, latitude),
    }


def _is_winter_type(crop: Crop, cultivar: str | None) -> bool | None:
    """By the chosen cultivar, or else by the crop's name. None if neither says."""
    if cultivar and crop.simulator != "cannot":
        need = "vernalisation_sensitivity"
        return CULTIVARS[cultivar][need] >= HABITS["facultative"][need]
    return crop.habit == "winter" if crop.habit else None


def _season_days(region_name: str, sowing: str | None, harvest: str | None) -> float:
    if sowing is None or harvest is None:
        return np.nan
    days = (day_number(harvest) - day_number(sowing)) % YEAR_DAYS or YEAR_DAYS
    if days < SHORTEST_SEASON_DAYS:
        raise DataError(
            f"{region_name}: a crop sown on {day_and_month(sowing)} cannot be harvested on {day_and_month(harvest)}. "
            "Correct one of the two dates."
        )
    return days


def why_no_calendar(dataset: Dataset, regions: pd.DataFrame) -> str:
    """A message for the user if any of `regional_assumptions` lacks its dates, and otherwise ""."""
    undated = regions["region"][regions[["sowing", "harvest"]].isna().any(axis=1)]
    if undated.empty:
        return ""
    where = "" if len(undated) == len(regions) else f" for {some(undated.map(dataset.names))}"
    return (
        f"Tiller has no calendar for {dataset.crop}, so it cannot tell which weather belongs to a harvest. Give the "
        f"sowing and harvest dates{where}: as the columns sowing_date and harvest_date, or under Data, Crop calendar."
    )


def yearly_assumptions(dataset: Dataset, settings: CropSettings, regions: pd.DataFrame) -> pd.DataFrame:
    """`regions` for each row of `yields`, with that year's management, its `sowing_date` and its `harvest_date`."""
    if message := why_no_calendar(dataset, regions):
        raise DataError(message)
    managed = dataset.yields.filter([*KEYS, *YEARLY_COLUMNS])
    managed = managed[managed["region"].isin(regions["region"])].reset_index(drop=True)
    rows = managed[KEYS].merge(regions, on="region")
    if rows.empty:
        return rows.reindex(columns=[*rows, "sowing_date", "harvest_date"])
    for name in managed.columns.intersection(list(RATES)):
        latest = managed.groupby("region")[name].ffill()
        rows[name] = latest.where(rows[f"{name}_source"] != YOURS).fillna(rows[name])

    sowing = _usual_sowing_dates(rows)
    harvest = sowing + pd.to_timedelta(rows["season_days"], "D")
    if "sowing_date" in managed:
        sowing = _same_day_near(managed["sowing_date"].where(rows["sowing_source"] != YOURS), sowing)
        after_winter = (rows["coldest_day"] - sowing.dt.day_of_year) % YEAR_DAYS >= YEAR_DAYS / 2
        rows["cultivar"] = rows["cultivar"].mask(after_winter & (rows["cultivar_source"] == DERIVED), "spring")
    if "harvest_date" in managed:
        harvest = _same_day_near(managed["harvest_date"].where(rows["harvest_source"] != YOURS), harvest)
    return rows.assign(
        sowing_date=sowing + pd.Timedelta(days=settings.sowing_shift_days),
        harvest_date=harvest,
        nitrogen_kg_ha=rows["nitrogen_kg_ha"] * settings.nitrogen_factor,
    )


def _usual_sowing_dates(rows: pd.DataFrame) -> pd.Series:
    """Each row's `sowing` as a date, in the year that leads to the harvest of its `year`."""
    sowing_day = rows["sowing"].map({text: day_number(text) for text in rows["sowing"].unique()})
    last_day = np.where(sowing_day <= END_OF_AUGUST, LAST_HARVEST_DAY, YEAR_DAYS)
    year = rows["year"] - (sowing_day + rows["season_days"] > last_day)
    return pd.to_datetime(year.astype("str") + "-" + rows["sowing"].replace("02-29", "02-28"))


def _same_day_near(recorded: pd.Series, usual: pd.Series) -> pd.Series:
    """The recorded month and day in the year that lies nearest the usual date, since records may omit the year."""
    years = ((usual - recorded).dt.days / 365.25).round()
    dates = usual.copy()
    for shift in years.dropna().unique():
        dates[years == shift] = recorded[years == shift] + pd.DateOffset(years=int(shift))
    return dates
