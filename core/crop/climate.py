"""A place's usual climate, from the first years of its weather."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.compact import widened
from ..data.contents import WEATHER, period_days
from ..geo import is_southern
from .lookup import read_off

# Only the first years of a record are read, so that no later weather can change what a hindcast or forecast assumes.
NORMAL_YEARS = 3
YEAR_DAYS = 365
DAYS = np.arange(1, YEAR_DAYS + 1)
MONTH_STARTS = np.array([1, 32, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335])
MID_MONTH_DAYS = (np.arange(12) + 0.5) * YEAR_DAYS / 12
WARMEST_DAY_NORTH = 200
WARMEST_DAY_SOUTH = 20
# The annual mean temperature of lowland farming, °C, by degrees from the equator.
MEAN_C_AT_LATITUDE = {18: 26, 29: 21, 37: 16, 45: 11, 52: 8, 60: 4}
# And its annual range, which the oceans keep smaller in the south.
RANGE_C_AT_LATITUDE = {-45: 11, -33: 14, -20: 9, -8: 3, 8: 3, 23: 15, 35: 21, 50: 21}
FEWEST_MONTHS_FOR_A_WAVE = 9
ASSUMED_SWING_WEIGHT = 0.02
DRY_SEASON_SHARE_OF_PEAK = 0.2
MONSOON_MM_A_DAY = 3.0
MONSOON_LATITUDE = 23.0
TEMPERATE_LATITUDE = 45.0


@dataclass(frozen=True, eq=False)
class Climate:
    """Smooth means for each day of a 365-day year."""

    temperature_c: np.ndarray
    rain_mm: np.ndarray
    """Drawn through the months' means, so that it shows when each rainy season begins."""

    @property
    def tav(self) -> float:
        """The annual mean temperature, °C."""
        return float(self.temperature_c.mean())

    @property
    def amp(self) -> float:
        """From the coldest time of year to the warmest, °C."""
        return float(np.ptp(self.temperature_c))

    @property
    def coldest_c(self) -> float:
        return float(self.temperature_c.min())

    @property
    def coldest_day(self) -> int:
        return int(self.temperature_c.argmin()) + 1

    @property
    def wettest_day(self) -> int:
        return int(self.rain_mm.argmax()) + 1

    @property
    def has_dry_season(self) -> bool:
        return _has_dry_season(self.rain_mm)

    @property
    def likely_latitude(self) -> float:
        """A rough stand-in for a place with no coordinates."""
        latitudes, means_c = zip(*reversed(MEAN_C_AT_LATITUDE.items()), strict=True)
        degrees = float(np.interp(self.tav, means_c, latitudes))
        return -degrees if _is_midyear(self.coldest_day) else degrees


def warmest_day(latitude: float) -> int:
    """The day of the year on which it is usually warmest in that hemisphere."""
    return WARMEST_DAY_SOUTH if is_southern(latitude) else WARMEST_DAY_NORTH


def month_of(day_of_year: np.ndarray) -> np.ndarray:
    """From 0 to 11."""
    return np.searchsorted(MONTH_STARTS, day_of_year, side="right") - 1


def usual_climate(weather: pd.DataFrame, monthly: bool = False, latitude: float = np.nan) -> Climate:
    """The climate of the first years of one place's weather, which is sorted by date.

    `monthly` says that its rows are periods. What the record cannot show of the temperature follows from `latitude`.
    """
    first_days = weather["date"].to_numpy("datetime64[D]")
    early = first_days < first_days[:1] + np.timedelta64(NORMAL_YEARS * YEAR_DAYS, "D")
    lengths = period_days(weather)[early] if monthly else 1
    dates = first_days[early] + lengths // 2
    day_of_year = (dates - dates.astype("datetime64[Y]")).astype(int) + 1
    tmin, tmax, rain = (widened(weather[name].to_numpy()).astype(float)[early] for name in WEATHER)
    tmean_c = (tmin + tmax) / 2
    has_rain = np.isfinite(rain)
    rain_mm = _through_the_months(day_of_year[has_rain], (rain / lengths)[has_rain])
    has_temperature = np.isfinite(tmean_c)
    if np.isnan(latitude):
        latitude = _latitude_by_rain(rain_mm)
    return Climate(_temperature_wave(day_of_year[has_temperature], tmean_c[has_temperature], latitude), rain_mm)


def _temperature_wave(day_of_year: np.ndarray, tmean_c: np.ndarray, latitude: float) -> np.ndarray:
    """One annual wave. Part of a year cannot show its timing, and the less there is, the more its size is assumed."""
    if len(np.unique(month_of(day_of_year))) >= FEWEST_MONTHS_FOR_A_WAVE:
        return _waves(DAYS) @ np.linalg.lstsq(_waves(day_of_year), tmean_c)[0]
    swing_c = read_off(RANGE_C_AT_LATITUDE, latitude) / 2
    summer = np.cos(2 * np.pi * (DAYS - warmest_day(latitude)) / YEAR_DAYS)
    if not len(tmean_c):
        return read_off(MEAN_C_AT_LATITUDE, abs(latitude)) + swing_c * summer
    seen = summer[np.minimum(day_of_year, YEAR_DAYS) - 1]
    covariance = np.mean((seen - seen.mean()) * tmean_c)
    swing_c = (covariance + ASSUMED_SWING_WEIGHT * swing_c) / (seen.var() + ASSUMED_SWING_WEIGHT)
    return tmean_c.mean() + swing_c * (summer - seen.mean())


def _latitude_by_rain(rain_mm: np.ndarray) -> float:
    """The edge of the northern tropics if there is a monsoon in midyear, and otherwise the northern wheat belt."""
    is_monsoon = _has_dry_season(rain_mm) and rain_mm.max() > MONSOON_MM_A_DAY
    return MONSOON_LATITUDE if is_monsoon and _is_midyear(int(rain_mm.argmax())) else TEMPERATE_LATITUDE


def _has_dry_season(rain_mm: np.ndarray) -> bool:
    return bool(rain_mm.min() < DRY_SEASON_SHARE_OF_PEAK * rain_mm.max())


def _is_midyear(day: int) -> bool:
    return 100 < day < 280


def _waves(day_of_year: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * day_of_year / YEAR_DAYS
    return np.column_stack([np.ones(len(angle)), np.cos(angle), np.sin(angle)])


def _through_the_months(day_of_year: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each day, a line through the months' means. Each month leans on its neighbours, as a few years are noisy."""
    if not len(values):
        return np.zeros(YEAR_DAYS)
    month = month_of(day_of_year)
    counts = np.bincount(month, minlength=12)
    seen = counts > 0
    means = np.bincount(month, values, minlength=12)[seen] / counts[seen]
    means = np.interp(MID_MONTH_DAYS, MID_MONTH_DAYS[seen], means, period=YEAR_DAYS)
    smooth = (np.roll(means, 1) + 4 * means + np.roll(means, -1)) / 6
    return np.interp(DAYS, MID_MONTH_DAYS, smooth, period=YEAR_DAYS)
