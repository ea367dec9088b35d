"""A place's usual climate, and the wheat calendar that follows from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# Only the first years of a record are read, so that no later weather can change what a hindcast or forecast assumes.
NORMAL_YEARS = 3
YEAR_DAYS = 365
DAYS = np.arange(1, YEAR_DAYS + 1)

SPRING_SOWING_C = 4.0
AUTUMN_SOWING_C = 11.5
WINTER_KILL_C = -10.0
VERNALISING_C = 5.0
TROPICAL_RANGE_C = 6.0
SEASON_DEGREE_DAYS = 2100.0
RAINY_SEASON_DAYS = 120


@dataclass(frozen=True, eq=False)
class Climate:
    """Smooth means for each day of a 365-day year."""

    temperature_c: np.ndarray
    rain_mm: np.ndarray

    @property
    def tav(self) -> float:
        return float(self.temperature_c.mean())

    @property
    def amp(self) -> float:
        return float(np.ptp(self.temperature_c))


@dataclass(frozen=True)
class Calendar:
    habit: str
    sowing_day: int
    """Day of the year."""
    length_days: int
    """The usual time from sowing to maturity."""


def _waves(day_of_year: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * day_of_year / YEAR_DAYS
    return np.column_stack([np.ones(len(angle)), np.cos(angle), np.sin(angle)])


def usual_climate(weather: pd.DataFrame) -> Climate:
    """An annual wave fitted to the first years of one place's daily or monthly weather, sorted by date."""
    dates = weather["date"].to_numpy("datetime64[D]")
    early = slice(np.searchsorted(dates, dates[0] + NORMAL_YEARS * YEAR_DAYS))
    day_of_year = (dates[early] - dates[early].astype("datetime64[Y]")).astype(int) + 1
    tmin, tmax, rain = (weather[name].to_numpy(float)[early] for name in ("tmin_c", "tmax_c", "rain_mm"))
    values = np.column_stack([(tmin + tmax) / 2, rain])
    known = np.isfinite(values).all(axis=1)
    smooth = _waves(DAYS) @ np.linalg.lstsq(_waves(day_of_year[known]), values[known], rcond=0.02)[0]
    return Climate(smooth[:, 0], smooth[:, 1].clip(0))


def _first_day(condition: np.ndarray, after: int, otherwise: int) -> int:
    """The first day of the year, from position `after` on, that meets a condition; or `otherwise` days later."""
    ahead = np.roll(condition, -after)
    return int(after + (ahead.argmax() if ahead.any() else otherwise)) % YEAR_DAYS + 1


def wheat_calendar(climate: Climate) -> Calendar:
    """Sow at the thaw where winters kill wheat, with the rains in the tropics, and as autumn cools elsewhere.

    The rules follow the types of Waha et al. (2012), Climate-driven simulation of global crop sowing dates.
    """
    temperature = climate.temperature_c
    coldest = int(temperature.argmin())
    if temperature[coldest] < WINTER_KILL_C:
        habit, sowing = "spring", _first_day(temperature > SPRING_SOWING_C, coldest, 150)
    elif climate.amp < TROPICAL_RANGE_C:
        habit, sowing = "spring", int(climate.rain_mm.argmax() - RAINY_SEASON_DAYS // 4) % YEAR_DAYS + 1
    else:
        habit = "winter" if temperature[coldest] < VERNALISING_C else "spring"
        days_to_coldest = (coldest - np.arange(YEAR_DAYS)) % YEAR_DAYS
        due = (temperature < AUTUMN_SOWING_C) | (days_to_coldest <= 50)
        sowing = _first_day(due, int(temperature.argmax()) + 40, 0)
    return Calendar(habit, sowing, season_length_days(climate, sowing))


def season_length_days(climate: Climate, sowing_day: int) -> int:
    """Days to maturity. Warmth before the depth of winter counts for half, because short days hold the crop back."""
    temperature = np.roll(climate.temperature_c, 1 - sowing_day)
    midwinter = int(temperature.argmin())
    slowed = (np.arange(YEAR_DAYS) < midwinter) & (midwinter < YEAR_DAYS / 2) & (temperature[midwinter] < 12)
    warmth = np.cumsum(temperature.clip(0, 26) * np.where(slowed, 0.5, 1))
    return int(min(np.searchsorted(warmth, SEASON_DEGREE_DAYS), 330))
