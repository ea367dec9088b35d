"""Crop runs for every region and year of a dataset."""

from dataclasses import fields

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.weather.solar import radiation_mj_m2
from ..errors import DataError
from ..runs.analysis import Progress, quiet
from .assumptions import Assumptions, CropSettings
from .builtin import BuiltinEngine
from .climate import YEAR_DAYS
from .derive import YOURS, regional_assumptions, uses_stored_output, yearly_assumptions
from .engine import CropRuns, run_seasons
from .seasons import Seasons
from .soils import SoilSummary, soil_tables, summary_soil
from .stored import season_names, stored_runs

__all__ = ["Assumptions", "CropSettings", "regional_assumptions", "regional_runs", "regional_seasons", "season_windows"]

# The soil is followed from about the previous harvest, so that the rain before sowing counts.
FALLOW_DAYS = (45, 150)
FALLOW_EFFICIENCY = 0.3
LATE_WEATHER_DAYS = 30
SPARE_DAYS = 75
# A dry autumn delays a whole region's wheat but does not lose it, so the seed waits longer than in a single field.
SOWING = {"sowing_depth_mm": 40.0, "row_spacing_mm": 200.0, "must_sow": True, "seed_life_days": 150}
AUTUMN_NITROGEN_SHARE = 0.25
TOP_DRESSING_AFTER_COLDEST_DAYS = 40
# Annual means at Mauna Loa (NOAA), continued at the recent rate.
CO2_PPM = {1900: 296, 1960: 317, 1980: 339, 2000: 370, 2010: 390, 2020: 414, 2100: 614}


def regional_runs(
    dataset: Dataset, settings: CropSettings = CropSettings(), progress: Progress = quiet
) -> CropRuns | None:
    """The dataset's stored APSIM output or the built-in model's, or None if it has nothing for either."""
    if settings.engine == "apsim" and dataset.apsim is None:
        raise DataError(f"{dataset.name} has no APSIM output. Import some, or choose the built-in crop model.")
    if dataset.apsim is not None and uses_stored_output(dataset, settings):
        return stored_runs(dataset.apsim)
    if settings.engine == "auto" and dataset.weather is None:
        return None
    return run_seasons(BuiltinEngine(), regional_seasons(dataset, settings), progress=progress)


def season_windows(dataset: Dataset, settings: CropSettings = CropSettings()) -> pd.DataFrame:
    """`sowing_date` and usual `harvest_date` of each row of `yields` whose region has daily or monthly weather."""
    rows = yearly_assumptions(dataset, settings, regional_assumptions(dataset, settings))
    return rows[["region", "year", "sowing_date", "harvest_date"]]


def regional_seasons(dataset: Dataset, settings: CropSettings = CropSettings()) -> Seasons:
    """A season for each row of `yields` whose region has daily weather. Sites are named by region."""
    if dataset.weather is None or (regions := regional_assumptions(dataset, settings)).empty:
        raise DataError(f"{dataset.name} has no daily weather, which the built-in crop model needs. Add it under Data.")
    rows = yearly_assumptions(dataset, settings, regions)
    weather = dataset.weather[dataset.weather["region"].isin(regions["region"])].rename(columns={"region": "site"})
    latitude = weather["site"].map(regions.set_index("region")["latitude"])
    weather = weather.assign(radiation_mj_m2=radiation_mj_m2(weather, latitude)).reset_index(drop=True)

    rows = _within_weather(rows.assign(season=season_names(rows), site=rows["region"], soil=rows["region"]), weather)
    rows["co2_ppm"] = rows["co2_ppm"].fillna(pd.Series(np.interp(rows["year"], list(CO2_PPM), list(CO2_PPM.values()))))
    columns = ["season", "region", "year", "site", "soil", "start", "end", "sowing_date", "cultivar", "plants_m2"]
    seasons = rows[[*columns, "sowing_rain_mm", "irrigated_share", "co2_ppm"]]
    summaries = rows.drop_duplicates("soil").set_index("soil")[[f.name for f in fields(SoilSummary)]].to_dict("index")
    soils, soil_layers = soil_tables({name: summary_soil(SoilSummary(**soil)) for name, soil in summaries.items()})
    sites = regions[["region", "latitude", "tav", "amp"]].rename(columns={"region": "site"})
    return Seasons(
        name=dataset.name,
        seasons=seasons.assign(**SOWING, **dict(settings.parameters)),
        sites=sites.assign(co2_ppm=float(CO2_PPM[2000])),
        weather=weather,
        soils=soils,
        soil_layers=soil_layers,
        events=_fertiliser_events(rows),
        calibrated=bool(settings.calibration),
    )


def _within_weather(rows: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """Start no earlier than the stretch of weather that holds the sowing, and sow late if it begins just after."""
    breaks = (weather["date"].diff() != pd.Timedelta(days=1)) | (weather["site"] != weather["site"].shift())
    stretches = weather.loc[breaks, ["site", "date"]].astype({"date": rows["sowing_date"].dtype}).sort_values("date")
    by_sowing = rows[["site", "sowing_date"]].assign(late=rows["sowing_date"] + pd.Timedelta(days=LATE_WEATHER_DAYS))
    by_sowing = by_sowing.sort_values("late")
    found = pd.merge_asof(by_sowing, stretches, left_on="late", right_on="date", by="site")
    begins = found["date"].set_axis(by_sowing.index).reindex(rows.index)
    fallow = pd.to_timedelta((YEAR_DAYS - 30 - rows["season_days"]).clip(*FALLOW_DAYS), "D")
    start = pd.concat([rows["sowing_date"] - fallow, begins], axis=1).max(axis=1)
    end = rows[["harvest_date", "sowing_date"]].max(axis=1) + pd.Timedelta(days=SPARE_DAYS)
    rows = rows.assign(start=start, sowing_date=rows["sowing_date"].clip(lower=start), end=end)
    return _with_unseen_rain(rows, (start - (rows["sowing_date"] - fallow)).dt.days)


def _with_unseen_rain(rows: pd.DataFrame, missed_days: pd.Series) -> pd.DataFrame:
    """A season whose fallow has no weather gets a soil of its own, wetter by what such a fallow usually stores."""
    late = (missed_days > 0) & (rows["initial_water_share_source"] != YOURS)
    stored_mm = FALLOW_EFFICIENCY * rows["daily_rain_mm"] * missed_days * late
    share = rows["initial_water_share"] + stored_mm / (rows["awc_mm_m"] * rows["soil_depth_mm"] / 1000)
    return rows.assign(soil=rows["soil"].mask(late, rows["season"]), initial_water_share=share.clip(upper=1))


def _fertiliser_events(rows: pd.DataFrame) -> pd.DataFrame:
    """All the nitrogen at sowing, or a quarter then and the rest in early spring if a winter lies between."""
    to_winter = (rows["coldest_day"] - rows["sowing_date"].dt.day_of_year) % YEAR_DAYS
    overwinters = to_winter < rows["season_days"] - 2 * TOP_DRESSING_AFTER_COLDEST_DAYS
    early = rows["nitrogen_kg_ha"] * np.where(overwinters, AUTUMN_NITROGEN_SHARE, 1)
    spring = rows["sowing_date"] + pd.to_timedelta(to_winter + TOP_DRESSING_AFTER_COLDEST_DAYS, "D")
    doses = [(rows["sowing_date"], early), (spring, rows["nitrogen_kg_ha"] - early)]
    events = pd.concat(
        pd.DataFrame({"season": rows["season"], "date": date, "event": "nitrate", "amount": amount, "depth_mm": 0.0})
        for date, amount in doses
    )
    return events[events["amount"] > 0].sort_index(kind="stable").reset_index(drop=True)
