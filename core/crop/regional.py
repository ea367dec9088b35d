"""Crop runs for every region and year of a dataset."""

import pandas as pd

from ..data.dataset import Dataset
from ..runs.analysis import Progress, quiet
from .assumptions import Assumptions, CropSettings
from .climate import usual_climate, wheat_calendar
from .engine import CropRuns
from .stored import stored_runs

__all__ = ["Assumptions", "CropSettings", "regional_runs", "season_windows"]


def regional_runs(
    dataset: Dataset, settings: CropSettings = CropSettings(), progress: Progress = quiet
) -> CropRuns | None:
    if dataset.apsim is not None and settings.engine != "builtin":
        return stored_runs(dataset.apsim)
    return None


def season_windows(dataset: Dataset, settings: CropSettings = CropSettings()) -> pd.DataFrame:
    weather = dataset.weather if dataset.weather is not None else dataset.monthly_weather
    calendars = {region: wheat_calendar(usual_climate(days)) for region, days in weather.groupby("region")}
    rows = dataset.yields.loc[dataset.yields["region"].isin(calendars), ["region", "year"]].reset_index(drop=True)
    day = rows["region"].map({region: calendar.sowing_day for region, calendar in calendars.items()})
    length = rows["region"].map({region: calendar.length_days for region, calendar in calendars.items()})
    sowing = pd.to_datetime(rows["year"] - (day + length > 365), format="%Y") + pd.to_timedelta(day - 1, "D")
    return rows.assign(sowing_date=sowing, harvest_date=sowing + pd.to_timedelta(length, "D"))
