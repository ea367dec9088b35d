"""Weather of any step, laid out so that any region's days can be looked up at once. Days count from 1970."""

from datetime import date

import numpy as np
import pandas as pd

from ..crop.periods import with_usual_months
from ..data.compact import ByRegion, in_blocks, widened
from ..data.contents import DAILY_WEATHER, day_numbers
from ..data.dataset import Dataset
from ..features.weather import usual_months

TMIN, TMAX, RAIN = map(DAILY_WEATHER.index, ("tmin_c", "tmax_c", "rain_mm"))
NO_DAY = np.iinfo(np.int32).max
"""A day that no table holds."""


class DayTable:
    """The rows of a weather table by region and day. A period stands for each of its `days`, which share its rain."""

    def __init__(self, weather: pd.DataFrame, regions: pd.Index) -> None:
        """`weather` is sorted by region and date, and every row of it belongs to one of `regions`."""
        self.absent = len(weather)
        """The row that answers for every day that is not held."""
        self.first_day = int(day_numbers(weather["date"].min()))
        self.longest_step_days = int(weather["days"].max()) if "days" in weather else 1
        self._dates = weather["date"].to_numpy()
        self._lengths = weather["days"].to_numpy(int) if "days" in weather else None
        self._measures = [weather[name].to_numpy() if name in weather else None for name in DAILY_WEATHER]
        if "days" in weather:
            self._measures[RAIN] = weather["rain_mm"].to_numpy() / weather["days"].to_numpy()
        # One more day answers for all those out of range.
        span_days = day_numbers(weather["date"].max()) + self.longest_step_days - self.first_day + 1
        self._rows = np.full((len(regions), span_days), self.absent, np.int32)
        by_region = ByRegion(weather)
        first_row = 0
        for block in in_blocks(by_region.counts().to_numpy()):
            rows = by_region.of(by_region.regions[block])
            place = regions.get_indexer(by_region.regions[block])[ByRegion(rows).numbers()]
            self._enter(rows, place, first_row)
            first_row += len(rows)

    def _enter(self, rows: pd.DataFrame, place: np.ndarray, first_row: int) -> None:
        first = day_numbers(rows["date"])
        lengths = rows["days"].to_numpy(int) if "days" in rows else np.ones(len(rows), int)
        row = np.repeat(np.arange(len(rows)), lengths)
        day = first[row] + np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]
        self._rows[place[row], day - self.first_day] = first_row + row

    def last_days(self, rows: np.ndarray) -> np.ndarray:
        """The day on which each of some rows ends; `NO_DAY` for the absent one."""
        days = day_numbers(self._dates.take(rows, mode="clip"))
        if self._lengths is not None:
            days += self._lengths.take(rows, mode="clip") - 1
        return np.where(rows == self.absent, NO_DAY, days)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """The `DAILY_WEATHER` of some rows, along a last axis. Rain is that of one day."""
        values = np.full((*rows.shape, len(DAILY_WEATHER)), np.nan)
        for number, column in enumerate(self._measures):
            if column is not None:
                values[..., number] = widened(column.take(rows, mode="clip"))
        values[rows == self.absent] = np.nan
        return values

    def rows(self, places: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The row for each region's number and day, which are broadcast together."""
        outside = self._rows.shape[1] - 1
        offset = days - self.first_day
        return self._rows[places, np.where((offset >= 0) & (offset < outside), offset, outside)]


class WeatherRecord(DayTable):
    """A dataset's own weather, with the day on which each part of it became known."""

    def __init__(self, dataset: Dataset, regions: pd.Index) -> None:
        weather = dataset.any_weather
        assert weather is not None
        by_region = ByRegion(weather)
        weather = by_region.of(by_region.regions[by_region.regions.isin(regions)])
        self.usual_months = usual_months(weather).reindex(regions)
        """Regions by months of the year: those that the record is meant to hold."""
        self._stands_in = np.empty(0, int)
        """The rows of months that were filled in with usual weather."""
        if dataset.weather is None:
            weather = with_usual_months(weather)
            self._stands_in = np.flatnonzero(weather["filled"].to_numpy(bool))
        super().__init__(weather, regions)
        self._regions = regions
        self._gaps = dataset.filled_days[dataset.filled_days["region"].isin(regions)]

    def is_known(self, places: np.ndarray, days: np.ndarray, as_of: date) -> np.ndarray:
        """Whether a day had a value on `as_of`. A month or a dekad has one once it is over."""
        return self.last_days(self.rows(places, days)) <= day_numbers(as_of)

    def is_observed(self, days: np.ndarray, as_of: date) -> np.ndarray:
        """Regions by days: those known on `as_of`, but for months that were filled in with usual weather.

        A gap that was still open on `as_of` was filled from a later day, so it stays a gap.
        """
        places = np.arange(len(self._regions))[:, None]
        day = pd.Timestamp(as_of)
        gaps = self._gaps[(self._gaps["first"] <= day) & (self._gaps["last"] >= day)]
        gap_starts = np.full(len(self._regions), NO_DAY)
        gap_starts[self._regions.get_indexer(gaps["region"])] = day_numbers(gaps["first"])
        is_measured = ~np.isin(self.rows(places, days), self._stands_in) & (days < gap_starts[:, None])
        return self.is_known(places, days, as_of) & is_measured

    def is_expected(self, days: np.ndarray) -> np.ndarray:
        """Regions by days: those in a month that the record is meant to hold."""
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
        return self.usual_months.to_numpy(bool)[:, months]
