"""What the values of a weather table show, where its headings do not: which column is which, and in what unit.

A unit is taken only where the values leave no doubt. Where they fit two, the user is asked.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from ..contents import RADIATION
from ..missing import are_weather_codes
from ..tables import Table
from .columns import WeatherColumn, converted, in_unit
from .record import MEAN
from .solar import extraterrestrial_radiation_mj_m2

TEMPERATURES = ("tmin_c", "tmax_c", MEAN)
FAHRENHEIT, KELVIN, TENTHS = "°F", "kelvin", "tenths of °C"
SAMPLE_ROWS = 50_000
FEWEST_ROWS = 14  # fewer say nothing of their unit
# Wherever crops grow: a summer day, the usual gap between night and day, and a year's usual and extreme rain.
SUMMER_C = (13, 52)
DAILY_RANGE_C = (3, 22)
WARMEST_WINTER_DAY_C = ((20, 35, 45, 55), (38, 22, 16, 12))  # by degrees from the equator
# Weeks of hard frost are clear and dry, so their nights lie well below their days. They occur only in the north.
HARD_WINTER_DAY_F, LEAST_RANGE_F = 12, 10
HARD_WINTERS_FROM_LAT = 35
FREEZING_F = 32
WEEK_DAYS = 7
YEARLY_RAIN_MM = (100, 3000)
DRIEST_AND_WETTEST_MM = (70, 4000)
# A clear day's radiation, by itself and as a share of that above the atmosphere.
CLEAR_DAY_MJ_M2 = (18, 36)
CLEAR_SHARE = (0.45, 0.92)
MOST_KWH_M2 = 9.5
COLD_DAY_C = 12
LEAST_DAILY_JOULES = 100_000
LIGHT_RAIN_MM = 2
FEWEST_SUNNY_DAYS = 21
FEWEST_WET_DAYS = 15
MOSTLY_BLANK = 0.3
RAIN_BESIDE = {FAHRENHEIT: ("inches",), KELVIN: ("mm", "m", "kg/m²/s"), TENTHS: ("0.1 mm",)}
RADIATION_UNITS = ("MJ/m²", "kWh/m²", "W/m²", "langleys", "J/cm²", "Wh/m²", "kJ/m²")


@dataclass(frozen=True, eq=False)
class Timing:
    """When and where a record was taken."""

    dates: pd.Series
    step_days: float
    lat: float
    """NaN if unknown."""

    @property
    def whole_year(self) -> bool:
        distinct = self.dates.drop_duplicates()
        return self.step_days >= 1 and len(distinct) * self.step_days >= 300 and distinct.dt.month.nunique() >= 10


def likely_roles(table: Table, taken: Collection[str | None]) -> dict[str, str]:
    """The free columns that behave like `tmin`, `tmax` and `rain`, each with that role."""
    sample = table.cells.head(1000)
    free = [column for column in table.columns[:40] if column not in taken and table.is_numeric(column)]
    if not free or len(sample) < FEWEST_ROWS:
        return {}
    values = sample[free].apply(lambda cells: pd.to_numeric(cells.astype("str").str.replace(",", "."), errors="coerce"))
    values = values.mask(are_weather_codes(values))
    roles = {}
    pairs = [(low, high) for low, high in permutations(free, 2) if _are_extremes(values[low], values[high])]
    if pairs:
        low, high = max(pairs, key=lambda pair: (values[pair[1]] - values[pair[0]]).mean())
        roles = {low: "tmin", high: "tmax"}
    showery = [column for column in free if column not in roles and _is_showery(values[column])]
    return roles | dict.fromkeys(showery[:1], "rain")


def _are_extremes(low: pd.Series, high: pd.Series) -> bool:
    """Night and day rise and fall together, by about as much, and night stays some degrees below."""
    gap = (high - low).dropna()
    if len(gap) < FEWEST_ROWS or min(low.nunique(), high.nunique()) < 8 or (gap < 0).mean() > 0.02:
        return False
    scale = 10 if (gap % 1 == 0).all() and gap.median() > 1.8 * DAILY_RANGE_C[1] else 1
    alike = 0.5 < high.std() / low.std() < 2.5 and low.corr(high) > 0.5
    return bool(alike and DAILY_RANGE_C[0] < gap.median() / scale < 1.8 * DAILY_RANGE_C[1] and not _is_showery(low))


def _is_showery(values: pd.Series) -> bool:
    """Often nothing, and otherwise any amount, with little regard to the day before."""
    amounts = values.fillna(0)
    if amounts.min() < 0 or amounts.nunique() < 6 or not 0.15 < (amounts == 0).mean() < 0.97:
        return False
    return bool(amounts.autocorr() < 0.6 and amounts.skew() > 0.8)


def evident_units(
    table: Table, columns: dict[str, WeatherColumn], written: pd.DataFrame, timing: Timing
) -> dict[str, WeatherColumn]:
    """The columns that name no unit and cannot be in °C, mm and MJ/m², each in its own unit."""
    bare = [variable for variable, column in columns.items() if not column.unit]
    if not bare:
        return {}
    sample = written.assign(date=timing.dates).iloc[:: len(written) // SAMPLE_ROWS + 1]
    dates = sample.pop("date")
    values = sample.mask(are_weather_codes(sample))
    found = {}
    heat = [variable for variable in TEMPERATURES if variable in columns]
    if bare_heat := [variable for variable in heat if variable in bare]:
        unit = _temperature_unit(values[bare_heat], timing.whole_year)
        found = {variable: in_unit(columns[variable], variable, unit) for variable in bare_heat if unit}
        if not unit and not timing.whole_year and _could_be_fahrenheit(values[bare_heat], dates, timing, columns):
            heading = table.own(columns[bare_heat[0]].heading)
            fix = f"Give each temperature its unit (--column), or head it like '{heading} (°F)' or '(°C)'."
            raise table.lacks("unit of temperature, and these values may be in °F rather than °C", fix)
    if RADIATION in bare:
        warmth = [converted(values[name], name, (columns | found)[name]).median() for name in heat]
        is_cold = bool(warmth) and max(warmth) < COLD_DAY_C
        if unit := _radiation_unit(table, columns[RADIATION], values[RADIATION], dates, timing, is_cold):
            found[RADIATION] = in_unit(columns[RADIATION], RADIATION, unit)
    if "rain_mm" in bare:
        system = _system((columns | found)[heat[0]]) if heat else ""
        if unit := _rain_unit(table, columns["rain_mm"], values["rain_mm"] / timing.step_days, system, timing):
            found["rain_mm"] = in_unit(columns["rain_mm"], "rain_mm", unit)
    return found


def _system(temperature: WeatherColumn) -> str:
    """The unit of temperature under its name here, or nothing for °C."""
    for unit in RAIN_BESIDE:
        other = in_unit(temperature, MEAN, unit)
        if (other.factor, other.offset) == (temperature.factor, temperature.offset):
            return unit
    return ""


def _temperature_unit(values: pd.DataFrame, whole_year: bool) -> str:
    given = values.stack().dropna()
    whole, summer = (given % 1 == 0).all(), values.quantile(0.9).max()
    if not whole and given.quantile(0.01) > 200 and summer < 330:
        return KELVIN
    if not whole_year:
        return ""
    if SUMMER_C[0] < (summer - 32) / 1.8 < SUMMER_C[1]:
        return FAHRENHEIT
    return TENTHS if whole and SUMMER_C[0] < summer / 10 < SUMMER_C[1] else ""


def _could_be_fahrenheit(
    values: pd.DataFrame, dates: pd.Series, timing: Timing, columns: dict[str, WeatherColumn]
) -> bool:
    """Whether part of a year is too hot or too changeable for °C, or fits a hard winter in °F as well."""
    night, day = values.min(axis=1), values.max(axis=1)
    if timing.step_days < 1:
        night, day = night.groupby(dates).transform("min"), day.groupby(dates).transform("max")
    if "rain_mm" in columns and columns["rain_mm"].unit.startswith("in") and day.median() > 15:
        return True
    if day.median() > 38 or night.median() > 28 or (day - night).median() > DAILY_RANGE_C[1]:
        return True
    if timing.step_days == 1 and len(day) >= WEEK_DAYS and day.median() > COLD_DAY_C and night.diff().std() > 6:
        return True
    months = dates.dt.month if not timing.lat < 0 else (dates.dt.month + 5) % 12 + 1
    in_winter = months.isin([11, 12, 1, 2, 3])
    if (~in_winter).sum() * timing.step_days >= WEEK_DAYS and day[~in_winter].median() < FREEZING_F:
        return False  # no farmland stays frozen outside winter
    night, day = night[in_winter], day[in_winter]
    if timing.lat < HARD_WINTERS_FROM_LAT:
        return bool(day.median() > np.interp(abs(timing.lat), *WARMEST_WINTER_DAY_C))
    has_range = (day > night).any()
    is_too_cold_and_even = has_range and day.median() <= HARD_WINTER_DAY_F and (day - night).median() <= LEAST_RANGE_F
    return bool(day.notna().any() and not is_too_cold_and_even)


def _radiation_unit(
    table: Table, column: WeatherColumn, values: pd.Series, dates: pd.Series, timing: Timing, is_cold: bool
) -> str:
    """The unit that the values show, or nothing for MJ/m². Where they fit several, the user is asked."""
    if values.median() > LEAST_DAILY_JOULES:
        return "J/m²"  # as CY-Bench and ERA5 give it; no other unit has such figures
    if not (values > 0).any():
        return ""
    clear_day = values.quantile(0.95)
    factors = {unit: in_unit(column, RADIATION, unit).factor for unit in RADIATION_UNITS}
    if timing.whole_year and timing.step_days > 1:
        return "kWh/m²" if clear_day < MOST_KWH_M2 else ""  # larger figures may be each period's total
    if timing.whole_year:
        fitting = [unit for unit in factors if CLEAR_DAY_MJ_M2[0] < clear_day * factors[unit] < CLEAR_DAY_MJ_M2[1]]
        return next(iter(fitting), "")
    if not np.isnan(timing.lat):
        sun = extraterrestrial_radiation_mj_m2(timing.lat, dates.dt.day_of_year)
        share = (values / sun).quantile(0.95)
        fitting = [unit for unit in factors if CLEAR_SHARE[0] < share * factors[unit] < CLEAR_SHARE[1]]
        # A shorter record may have no clear day, and dull days in MJ/m² look like clear ones in kWh/m².
        if fitting and timing.step_days >= 1 and (values > 0).sum() >= FEWEST_SUNNY_DAYS:
            return fitting[0]
        most = CLEAR_SHARE[1] * sun
    elif is_cold:
        # Cold days are a winter's, at least this far from the equator, where the sun can give only so much.
        winter = np.minimum(*(extraterrestrial_radiation_mj_m2(lat, dates.dt.day_of_year) for lat in (-30, 30)))
        most = CLEAR_SHARE[1] * winter
    else:
        most = np.full(len(values), MOST_KWH_M2 * factors["kWh/m²"])
    if (values * factors["kWh/m²"] > most).any() and (values > most).mean() < 0.1:
        return ""
    heading = table.own(column.heading)
    fix = f"Give its unit (--column), or head it like '{heading} (MJ/m2)' or '(kWh/m2)'."
    raise table.lacks(f"unit for '{heading}', and these values, of up to {values.max():.3g}, fit several", fix)


def _rain_unit(table: Table, column: WeatherColumn, daily: pd.Series, system: str, timing: Timing) -> str:
    """Rain goes with the temperature's system of units. Inches alone look like a desert's mm, so they are asked for."""
    fix = f"Choose its unit (--rain-unit), or head it '{table.own(column.heading)} (in)', '(mm)' or '(0.1 mm)'."
    whole_year = timing.whole_year
    daily = daily.fillna(0) if blanks_are_dry(daily) else daily
    yearly = daily.clip(0, daily.quantile(0.999, interpolation="lower")).mean() * 365
    # The units that go with kelvin lie a hundredfold apart, so a few weeks tell which it is.
    low, high = YEARLY_RAIN_MM if whole_year else DRIEST_AND_WETTEST_MM
    for unit in RAIN_BESIDE.get(system, ()) if whole_year or (system == KELVIN and len(daily) >= FEWEST_ROWS) else ():
        if low < yearly * in_unit(column, "rain_mm", unit).factor < high:
            return unit
    if system in (FAHRENHEIT, TENTHS) or (system == KELVIN and 0 < daily.max() < LIGHT_RAIN_MM):
        raise table.lacks("unit for rain", fix)
    if whole_year and yearly > 0 and not DRIEST_AND_WETTEST_MM[0] < yearly < DRIEST_AND_WETTEST_MM[1]:
        raise table.lacks(f"unit for rain, and {yearly:,.{0 if yearly > 10 else 3}f} a year is unlikely to be mm", fix)
    if (
        (daily > 0).sum() >= FEWEST_WET_DAYS
        and daily.max() * max(timing.step_days, 1) < LIGHT_RAIN_MM
        and not whole_year
    ):
        raise table.lacks(f"unit for rain, and with at most {daily.max():.2g} a day it is unlikely to be mm", fix)
    return ""


def blanks_are_dry(rain: pd.Series) -> bool:
    """Observers often write rain only when it falls. Such a column is mostly blank, and 0 only for a rare trace."""
    return bool(MOSTLY_BLANK < rain.isna().mean() < 1 and (rain == 0).sum() < 0.2 * (rain > 0).sum())
