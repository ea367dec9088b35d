"""Weather and series by region, season and step of the calendar, so that this season can be set beside earlier ones.

A step is a dekad or a month. One more step starts on the day after the last one known, in every year, so that a month
under way is compared with the same days of earlier years. Days count from 1970.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ..crop.periods import period_days
from ..data.contents import day_numbers
from ..data.dataset import Dataset
from .weather_record import NO_DAY

RAIN, HEAT = "rain_mm", "tmean_c"
GREENNESS = r"ndvi|evi2?|fa?par|lai|leaf area|savi|gcvi|sif|vci|green\w*"
DEKADS, MONTHS = (1, 11, 21), (1,)
"""The days of the month on which steps start."""
DAYS_AT_ONCE = 1_000_000
SHORTEST_MONTH_DAYS = 28
LEAST_SERIES_COVER = 2 / 3


@dataclass(frozen=True, eq=False)
class SeasonRecord:
    """One variable. This season is the last, and has nothing after the last day known."""

    variable: str
    regions: pd.Index
    years: np.ndarray
    """Of each season's harvest."""
    means: np.ndarray
    """By region, season and step: the mean of the days, or NaN where they are not on record."""
    days: np.ndarray
    """By season and step: how long it is."""
    starts: pd.DatetimeIndex
    """Of this season's steps."""
    in_season: np.ndarray
    """By region and step: whether it lies in a month from that of the sowing to that of the harvest."""
    passed: np.ndarray
    """By step: whether it is over."""

    @property
    def is_weather(self) -> bool:
        return self.variable in (RAIN, HEAT)

    def over(self, steps: np.ndarray) -> np.ndarray:
        """Regions by seasons: the total rain, or the mean of anything else, over some steps of each region.

        Weather must be on record for all of their days, and a series for most.
        """
        used = steps.any(axis=0)
        means = self.means[..., used]
        wanted_days = steps[:, None, used] * self.days[:, used]
        known_days = np.where(np.isnan(means), 0, wanted_days).sum(axis=2)
        total = np.nansum(means * wanted_days, axis=2)
        least_days = wanted_days.sum(axis=2) * (1 if self.is_weather else LEAST_SERIES_COVER)
        total[(known_days < least_days) | (known_days == 0)] = np.nan
        return total if self.variable == RAIN else total / np.maximum(known_days, 1)


class _Steps:
    """The steps of every calendar year, from before a record starts until after the harvest."""

    def __init__(self, first_year: int, harvest_year: int, last_known: date, month_days: tuple[int, ...]) -> None:
        self.harvest_year = harvest_year
        self.last_known = pd.Timestamp(last_known)
        cut = self.last_known + pd.Timedelta(days=1)
        in_a_year = sorted({(cut.month, cut.day), *((month, day) for month in range(1, 13) for day in month_days)})
        month, day = np.array(in_a_year).T
        januaries = 12 * (np.arange(min(first_year, harvest_year) - 2, harvest_year + 3) - 1970)
        months = (januaries[:, None] + month - 1).astype("datetime64[M]")
        self.per_year = len(in_a_year)
        self.edges = (day_numbers(months) + day - 1).ravel()
        self.count = len(self.edges) - 1

    def holding(self, days: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges, days, side="right") - 1

    def record(self, variable: str, means: np.ndarray, windows: pd.DataFrame) -> SeasonRecord:
        """Cut `means`, which are regions by all steps, into seasons."""
        sown = windows["sowing_date"].to_numpy("datetime64[M]")
        harvested = windows["harvest_date"].to_numpy("datetime64[M]")
        first, stop = self.holding(day_numbers(sown)), self.holding(day_numbers(harvested + 1))
        steps = np.arange(first.min(), stop.max())
        years_back = np.arange(steps[0] // self.per_year, -1, -1)
        of_seasons = steps - self.per_year * years_back[:, None]
        return SeasonRecord(
            variable=variable,
            regions=pd.Index(windows["region"], name="region"),
            years=self.harvest_year - years_back,
            means=means[:, of_seasons],
            days=np.diff(self.edges)[of_seasons],
            starts=pd.DatetimeIndex(self.edges[steps].astype("datetime64[D]")),
            in_season=(steps >= first[:, None]) & (steps < stop[:, None]),
            passed=self.edges[steps] <= day_numbers(self.last_known),
        )


class _Tally:
    """Adds up values by region and step."""

    def __init__(self, region_count: int, steps: _Steps) -> None:
        self._steps = steps
        self.totals = np.zeros((region_count, steps.count))
        self.counts = np.zeros((region_count, steps.count))

    def add(self, places: np.ndarray, days: np.ndarray, values: np.ndarray) -> None:
        """`places` are the regions' numbers, and −1 for a region that is not wanted."""
        kept = (places >= 0) & ~np.isnan(values) & (days <= day_numbers(self._steps.last_known))
        cells = places[kept] * self._steps.count + self._steps.holding(days[kept])
        self.totals += np.bincount(cells, values[kept], self.totals.size).reshape(self.totals.shape)
        self.counts += np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)

    def means(self, least_counts: np.ndarray | int) -> np.ndarray:
        return self.totals / np.where(self.counts >= np.maximum(least_counts, 1), self.counts, np.nan)


def season_records(known: Dataset, windows: pd.DataFrame, year: int, as_of: date) -> list[SeasonRecord]:
    """Rain, mean temperature and each series, as far as the dataset holds them.

    Args:
        known: The dataset as it was on `as_of`.
        windows: The `region`, `sowing_date` and `harvest_date` of the harvest of `year`.
    """
    records = [*_weather_records(known, windows, year, as_of), *_series_records(known, windows, year, as_of)]
    return [record for record in records if not np.isnan(record.means[:, -1]).all()]


def is_greenness(series_name: str) -> bool:
    return bool(re.search(rf"\b({GREENNESS})\b", series_name.lower().replace("_", " ")))


def last_weather_day(known: Dataset) -> date | None:
    """With months or dekads, the end of the last one."""
    if known.weather is not None:
        return known.weather["date"].max().date()
    if (periods := known.monthly_weather) is None:
        return None
    return (periods["date"] + pd.to_timedelta(period_days(periods) - 1, unit="D")).max().date()


def _places(table: pd.DataFrame, windows: pd.DataFrame) -> np.ndarray:
    codes, regions = pd.factorize(table["region"])
    return pd.Index(windows["region"]).get_indexer(regions.astype("str"))[codes]


def _weather_records(known: Dataset, windows: pd.DataFrame, year: int, as_of: date) -> Iterator[SeasonRecord]:
    weather, last_day = known.any_weather, last_weather_day(known)
    if weather is None or last_day is None:
        return
    longest_days = 1 if known.weather is not None else int(period_days(weather).max())
    month_days = MONTHS if longest_days >= SHORTEST_MONTH_DAYS else DEKADS
    steps = _Steps(weather["date"].min().year, year, min(last_day, as_of), month_days)
    tallies = {variable: _Tally(len(windows), steps) for variable in (RAIN, HEAT)}
    unknown_from = _open_gaps(known, windows, as_of)
    rows_at_once = DAYS_AT_ONCE // longest_days
    for start in range(0, len(weather), rows_at_once):
        rows = weather.iloc[start : start + rows_at_once]
        lengths = np.ones(len(rows), int) if known.weather is not None else period_days(rows)
        row = np.repeat(np.arange(len(rows)), lengths)
        days = day_numbers(rows["date"])[row] + np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]
        places = _places(rows, windows)[row]
        places[days >= unknown_from[places]] = -1
        tmean_c = (rows["tmin_c"].to_numpy(float) + rows["tmax_c"].to_numpy(float)) / 2
        tallies[HEAT].add(places, days, tmean_c[row])
        tallies[RAIN].add(places, days, (rows["rain_mm"].to_numpy(float) / lengths)[row])
    for variable, tally in tallies.items():
        yield steps.record(variable, tally.means(np.diff(steps.edges)), windows)


def _open_gaps(known: Dataset, windows: pd.DataFrame, as_of: date) -> np.ndarray:
    """For each region, the first day of a gap that was still open on `as_of`, and so was filled from a later day."""
    gaps, day = known.filled_days, pd.Timestamp(as_of)
    gaps = gaps[(gaps["first"] <= day) & (gaps["last"] >= day)]
    firsts = pd.Series(day_numbers(gaps["first"]), gaps["region"]).groupby(level=0).min()
    return firsts.reindex(windows["region"], fill_value=NO_DAY).to_numpy()


def _series_records(known: Dataset, windows: pd.DataFrame, year: int, as_of: date) -> Iterator[SeasonRecord]:
    if (series := known.series) is None:
        return
    places, days = _places(series, windows), day_numbers(series["date"])
    for variable in series.columns.drop(["region", "date"]):
        values = series[variable].to_numpy(float)
        dates = series["date"][~np.isnan(values)]
        if dates.empty:
            continue
        # A day is spared, because composites dated by day of the year move in leap years.
        last_day = min((dates.max() + pd.Timedelta(days=1)).date(), as_of)
        in_a_month = dates.groupby([series["region"], dates.dt.year, dates.dt.month]).size().median()
        steps = _Steps(dates.min().year, year, last_day, DEKADS if in_a_month >= len(DEKADS) else MONTHS)
        tally = _Tally(len(windows), steps)
        tally.add(places, days, values)
        yield steps.record(variable, tally.means(1), windows)
