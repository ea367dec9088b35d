"""A place's usual climate, and the wheat calendar that follows from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# Only the first years of a record are read, so that no later weather can change what a hindcast or forecast assumes.
NORMAL_YEARS = 3
YEAR_DAYS = 365
DAYS = np.arange(1, YEAR_DAYS + 1)

SPRING_SOWING_C = 4.0
WINTER_KILL_C = -10.0
VERNALISING_C = 5.0
TROPICAL_RANGE_C = 6.0
SOWING_BEFORE_COLDEST_DAYS = (50, 130)
SEASON_DEGREE_DAYS = 2050.0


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

    @property
    def coldest_day(self) -> int:
        return int(self.temperature_c.argmin()) + 1

    @property
    def likely_latitude(self) -> float:
        """A rough stand-in for a place with no coordinates."""
        degrees = float(np.interp(self.tav, [0, 5, 11, 16, 20, 27], [58, 52, 45, 37, 29, 18]))
        return -degrees if 100 < self.coldest_day < 280 else degrees


def _waves(day_of_year: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * day_of_year / YEAR_DAYS
    return np.column_stack([np.ones(len(angle)), np.cos(angle), np.sin(angle)])


def usual_climate(weather: pd.DataFrame, monthly: bool = False) -> Climate:
    """An annual wave fitted to the first years of one place's weather, sorted by date."""
    dates = weather["date"].to_numpy("datetime64[D]") + np.timedelta64(15 if monthly else 0, "D")
    early = slice(np.searchsorted(dates, dates[0] + np.timedelta64(NORMAL_YEARS * YEAR_DAYS, "D")))
    day_of_year = (dates[early] - dates[early].astype("datetime64[Y]")).astype(int) + 1
    tmin, tmax, rain = (weather[name].to_numpy(float)[early] for name in ("tmin_c", "tmax_c", "rain_mm"))
    values = np.column_stack([(tmin + tmax) / 2, rain * (12 / YEAR_DAYS if monthly else 1)])
    known = np.isfinite(values).all(axis=1)
    smooth = _waves(DAYS) @ np.linalg.lstsq(_waves(day_of_year[known]), values[known], rcond=0.02)[0]
    return Climate(smooth[:, 0], smooth[:, 1].clip(0))


def _first_day(condition: np.ndarray, after: int) -> int:
    """The first day of the year after `after` that meets a condition."""
    return int(after + np.roll(condition, -after).argmax()) % YEAR_DAYS + 1


def usual_sowing_day(climate: Climate, winter_type: bool | None = None) -> int:
    """At the thaw for spring wheat in a cold climate, with the rains in the tropics, and as autumn cools elsewhere.

    Left to choose, it takes spring wheat only where the winter would kill the crop.
    """
    temperature = climate.temperature_c
    if winter_type is None:
        winter_type = temperature.min() >= WINTER_KILL_C
    if not winter_type and temperature.min() < VERNALISING_C:
        to_thaw = (temperature > SPRING_SOWING_C) | (temperature == temperature.max())
        return _first_day(to_thaw, climate.coldest_day + 30)
    if climate.amp < TROPICAL_RANGE_C:
        return int(climate.rain_mm.argmax() - 30) % YEAR_DAYS + 1
    # Where winter comes on fast, the crop is sown into warmer soil so that it tillers in time.
    cool = temperature < np.interp(climate.amp, [22, 29], [11.5, 15])
    fewest, most = SOWING_BEFORE_COLDEST_DAYS
    late = (climate.coldest_day - DAYS) % YEAR_DAYS <= fewest
    return _first_day(cool | late, climate.coldest_day - most)


def usual_habit(climate: Climate, sowing_day: int, latitude: float) -> str:
    """Winter wheat if a winter cold enough to vernalise it follows the sowing; a late kind in cool, mild climates."""
    winter_follows = (climate.coldest_day - sowing_day) % YEAR_DAYS < YEAR_DAYS / 2
    coldest_c = climate.temperature_c.min()
    if winter_follows and abs(latitude) >= 43 and climate.amp < 19 and coldest_c < 8:
        return "late winter"
    return "winter" if winter_follows and coldest_c < VERNALISING_C else "spring"


def season_length_days(climate: Climate, sowing_day: int) -> int:
    """Days to maturity. Warmth before the depth of winter counts for half, because short days hold the crop back."""
    temperature = np.roll(climate.temperature_c, 1 - sowing_day)
    midwinter = int(temperature.argmin())
    overwinters = midwinter < YEAR_DAYS / 2 and temperature[midwinter] < 12
    warmth = np.cumsum(temperature.clip(0, 26) * np.where(overwinters & (midwinter >= DAYS), 0.5, 1))
    needed = SEASON_DEGREE_DAYS if overwinters or temperature.min() > VERNALISING_C else 0.85 * SEASON_DEGREE_DAYS
    return int(min(np.searchsorted(warmth, min(needed, 0.95 * warmth[-1])), 330))
