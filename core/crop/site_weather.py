"""The daily weather that the crop model runs on, from whatever kind a dataset has."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..data.compact import ByRegion, plain
from ..data.dataset import Dataset
from ..data.weather.solar import radiation_mj_m2
from .lookup import read_off
from .periods import spread_over_days, with_usual_months

# Where only mean temperatures are known, the range of a day is guessed from how rainy the place and the day are.
RANGE_C_AT_USUAL_RAIN_MM = {1: 13.0, 2.5: 8.5}
RANGE_FACTOR_AT_RAIN_MM = {0: 1.1, 5: 0.7}
LONGEST_PERIOD = pd.Timedelta(days=31)


def has_means_only(weather: pd.DataFrame) -> bool:
    """Whether a table gives one temperature a row, in place of the minimum and the maximum.

    The first rows mostly tell, which spares a pass over a long table.
    """
    return all(rows["tmin_c"].equals(rows["tmax_c"]) for rows in (weather.head(), weather))


@dataclass(frozen=True, eq=False)
class RegionalWeather:
    """A dataset's weather, or that of some of its regions, with what only the whole of it can show."""

    table: pd.DataFrame
    """Days, or periods with their gaps filled. It may be compact."""
    is_daily: bool
    has_means_only: bool

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        weather = dataset.any_weather
        assert weather is not None
        is_daily = dataset.weather is not None
        return cls(weather if is_daily else with_usual_months(weather), is_daily, has_means_only(weather))

    @cached_property
    def _by_region(self) -> ByRegion:
        return ByRegion(self.table)

    def within(self, regions: Iterable[str]) -> Self:
        return replace(self, table=self._by_region.of(regions))

    def since(self, day: pd.Timestamp) -> Self:
        """Without the rows that ended long before a day."""
        return replace(self, table=self.table[self.table["date"] > day - LONGEST_PERIOD])

    def days(self) -> pd.DataFrame:
        """A row for each region and day. Longer periods are spread over their days."""
        return plain(self.table) if self.is_daily else spread_over_days(self.table)

    def of_sites(self, regions: pd.DataFrame) -> pd.DataFrame:
        """The `weather` table of `Seasons` for the regions of `regional_assumptions`."""
        weather = self.within(regions["region"]).days()
        counts = ByRegion(weather).counts()
        of_each_day = regions.set_index("region").loc[counts.index]
        if self.has_means_only:
            weather = _with_guessed_range(weather, np.repeat(of_each_day["daily_rain_mm"].to_numpy(), counts))
        radiation = radiation_mj_m2(weather, np.repeat(of_each_day["latitude"].to_numpy(float), counts))
        return weather.assign(radiation_mj_m2=radiation).rename(columns={"region": "site"}).reset_index(drop=True)


def _with_guessed_range(weather: pd.DataFrame, usual_rain_mm: np.ndarray) -> pd.DataFrame:
    usual_c = read_off(RANGE_C_AT_USUAL_RAIN_MM, usual_rain_mm)
    factor = read_off(RANGE_FACTOR_AT_RAIN_MM, weather["rain_mm"])
    half_range_c = usual_c * factor / 2
    return weather.assign(tmin_c=weather["tmin_c"] - half_range_c, tmax_c=weather["tmax_c"] + half_range_c)
