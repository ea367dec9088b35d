"""Dated series, such as NDVI, as their mean in each growth phase.

A season draws only on values dated up to its harvest, so no later value can change it.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ..crop.phases import phase_edges, phase_labels
from ..data.dataset import KEYS, Dataset
from ..data.variables import describe
from .catalogue import SERIES_PREFIX, Columns, Feature

FIRST_PHASE = 3
"""Of `phase_labels`: stem growth. A younger crop hardly covers the soil, and its values cost more than they told."""
LATEST_DAYS = 20
"""Until that phase is this old, a cut season has the mean of its latest days in its place."""
LONGEST_BRIDGE_DAYS = 62
"""Two values this far apart are joined by a straight line."""
LONGEST_HOLD_DAYS = 31
"""At the edge of a longer gap, the nearest value stands for this long."""
LEAST_COVER = 2 / 3
"""The share of a phase's days that must have a value."""
ACRONYMS = {"ndvi", "evi", "evi2", "fapar", "fpar", "lai", "ndwi", "ndmi", "savi", "gcvi", "sif", "lst", "vhi", "vci"}


@dataclass(frozen=True)
class SeasonCut:
    """A point in the season of one harvest year. Every other year's season is cut on the same day of its calendar."""

    year: int
    day: date

    def last_days(self, years: pd.Series) -> np.ndarray:
        """The cut in each of these harvest years, as days since 1970."""
        days = {year: pd.Timestamp(self.day) + pd.DateOffset(years=int(year - self.year)) for year in years.unique()}
        return _days(years.map(days))


def series_features(dataset: Dataset, windows: pd.DataFrame, cut: SeasonCut | None = None) -> Columns:
    """Each series' mean in each growth phase, row for row with `dataset.yields`, and NaN where it is not on record.

    `windows` are as `season_windows` gives them. With a `cut`, a phase is averaged as far as it has come, and a later
    one is NaN. A series whose latest value is older than the cut is cut there, so that all years are alike.
    """
    if dataset.series is None or windows.empty:
        return {}
    phases = list(phase_labels(dataset.crop).items())[FIRST_PHASE:]
    edges = phase_edges(windows["sowing_date"].to_numpy(), windows["harvest_date"].to_numpy(), dataset.crop)
    established = edges[:, FIRST_PHASE - 1]
    edges = edges[:, FIRST_PHASE:]
    seasons = pd.MultiIndex.from_frame(windows[KEYS])
    rows = pd.MultiIndex.from_frame(dataset.yields[KEYS])
    columns: Columns = {}
    for name in dataset.series.columns.drop(["region", "date"]):
        values = dataset.series[["region", "date", name]].dropna()
        last_days = edges[:, -1] - 1
        if cut is not None:
            values = values[values["date"] <= pd.Timestamp(cut.day)]
        if cut is not None and len(values):
            last_days = np.minimum(last_days, _at_latest_value(cut, values["date"]).last_days(windows["year"]))
        first_days = np.clip(last_days - LATEST_DAYS + 1, established, edges[:, 0])
        means = _phase_means(values, windows["region"], np.column_stack([first_days, edges[:, 1:]]), last_days)
        means = pd.DataFrame(means, seasons).reindex(rows).to_numpy()
        for number, (phase, words) in enumerate(phases):
            columns[_feature(name, phase, words)] = means[:, number]
    return columns


def _at_latest_value(cut: SeasonCut, dates: pd.Series) -> SeasonCut:
    """A day is spared, because composites dated by day of the year, or by February's end, move in leap years."""
    day_after = (dates.max() + pd.Timedelta(days=1)).date()
    return SeasonCut(cut.year, min(cut.day, day_after))


def _feature(name: str, phase: str, words: str) -> Feature:
    variable = describe(name)
    label = name.upper() if name in ACRONYMS else variable.label
    return Feature(f"{SERIES_PREFIX}{phase}_{name}", f"{label}, {words}", variable.unit, "series")


def _days(dates: pd.Series) -> np.ndarray:
    return dates.to_numpy().astype("datetime64[D]").astype(np.int64)


def _phase_means(values: pd.DataFrame, regions: pd.Series, edges: np.ndarray, last_days: np.ndarray) -> np.ndarray:
    """Seasons by phases. `values` has `region`, `date` and one variable; a season reads none after its last day."""
    means = np.full((len(edges), edges.shape[1] - 1), np.nan)
    own_rows = values.groupby("region").indices
    dates, numbers = _days(values["date"]), values.iloc[:, -1].to_numpy()
    for region, seasons in regions.groupby(regions.to_numpy()).indices.items():
        if region not in own_rows:
            continue
        own, bounds, last = own_rows[region], edges[seasons], last_days[seasons, None]
        days = bounds[:, :1] + np.arange(np.ptp(bounds, axis=1).max())
        daily = _daily_values(dates[own], numbers[own], days, last)
        for phase in range(means.shape[1]):
            passed = (days >= bounds[:, [phase]]) & (days < bounds[:, [phase + 1]]) & (days <= last)
            covered = passed & ~np.isnan(daily)
            count = covered.sum(axis=1)
            is_known = (count > 0) & (count >= LEAST_COVER * passed.sum(axis=1))
            total = np.where(covered, daily, 0).sum(axis=1)
            means[seasons[is_known], phase] = total[is_known] / count[is_known]
    return means


def _daily_values(dates: np.ndarray, values: np.ndarray, days: np.ndarray, last: np.ndarray) -> np.ndarray:
    """One region's series on each of `days` (seasons by days), from the values dated up to each season's `last` day."""
    dates = np.concatenate([[-np.inf], dates, [np.inf]])
    values = np.pad(values, 1, constant_values=np.nan)
    after = np.searchsorted(dates, days)
    before = after - 1
    since = days - dates[before]
    until = np.where(dates[after] <= last, dates[after] - days, np.inf)

    nearest = np.where(since < until, values[before], values[after])
    daily = np.where(np.minimum(since, until) <= LONGEST_HOLD_DAYS, nearest, np.nan)
    bridged = since + until <= LONGEST_BRIDGE_DAYS
    share = since[bridged] / (since + until)[bridged]
    daily[bridged] = (1 - share) * values[before[bridged]] + share * values[after[bridged]]
    return daily
