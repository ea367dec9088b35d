"""The units of weather columns that name none, where their values leave no doubt. Otherwise, a refusal."""

import pandas as pd

from ..tables import Table
from .checks import MISSING_CODES
from .columns import Column, in_unit
from .record import MEAN, RADIATION

TEMPERATURES = ("tmin_c", "tmax_c", MEAN)
WHOLE_YEAR_DAYS = 300
SAMPLE_ROWS = 50_000
LEAST_DAILY_JOULES = 100_000
# Wherever wheat grows: a summer day, a clear day's radiation, and a year's usual and extreme rain.
SUMMER_C = (13, 52)
CLEAR_DAY_MJ_M2 = (18, 36)
YEARLY_RAIN_MM = (100, 3000)
DRIEST_AND_WETTEST_MM = (70, 4000)
LIGHT_RAIN_MM = 2
FEWEST_WET_DAYS = 15
MOSTLY_BLANK = 0.3
RAIN_BESIDE = {"f": ("in",), "k": ("mm", "m", "kg/m²/s"), "01c": ("0.1 mm",)}
RADIATION_UNITS = ("kWh/m²", "W/m²", "langleys", "J/cm²", "Wh/m²", "kJ/m²")
WORDS = {"f": "°F", "k": "kelvin", "01c": "tenths of °C", "in": "inches"}


def evident_units(
    table: Table, columns: dict[str, Column], written: pd.DataFrame, dates: pd.Series, *, days_in_a_row: float
) -> dict[str, tuple[Column, str]]:
    """The columns that cannot be in °C, mm and MJ/m², each in its own unit and with that unit's name."""
    bare = [variable for variable, column in columns.items() if not column.unit]
    if not bare:
        return {}
    sample = written.sample(min(len(written), SAMPLE_ROWS), random_state=0)
    values = sample.mask(sample.isin(MISSING_CODES))
    whole_year = days_in_a_row >= 1 and dates.nunique() * days_in_a_row >= WHOLE_YEAR_DAYS
    heat = [variable for variable in TEMPERATURES if variable in columns]
    units = dict.fromkeys(heat, _temperature_unit(values[heat]) if whole_year and heat and heat[0] in bare else "")
    if RADIATION in bare:
        units[RADIATION] = _radiation_unit(columns[RADIATION], values[RADIATION], whole_year and days_in_a_row == 1)
    if "rain_mm" in bare:
        beside = next((in_unit(columns[name], name, units[name] or columns[name].unit) for name in heat), None)
        units["rain_mm"] = _rain_unit(table, columns["rain_mm"], values["rain_mm"] / days_in_a_row, beside, whole_year)
    return {
        variable: (in_unit(columns[variable], variable, unit), WORDS.get(unit, unit))
        for variable, unit in units.items()
        if unit and variable in bare
    }


def _temperature_unit(values: pd.DataFrame) -> str:
    given = values.stack().dropna()
    whole, summer = (given % 1 == 0).all(), values.quantile(0.9).max()
    if not whole and given.quantile(0.01) > 200 and summer < 330:
        return "k"
    if SUMMER_C[0] < (summer - 32) / 1.8 < SUMMER_C[1]:
        return "f"
    return "01c" if whole and SUMMER_C[0] < summer / 10 < SUMMER_C[1] else ""


def _radiation_unit(column: Column, values: pd.Series, whole_year: bool) -> str:
    if values.median() > LEAST_DAILY_JOULES:
        return "J/m²"  # as CY-Bench and AgERA5 give it; no other unit has such figures
    clear_day = values.quantile(0.95)
    for unit in RADIATION_UNITS if whole_year else ():
        if CLEAR_DAY_MJ_M2[0] < clear_day * in_unit(column, RADIATION, unit).factor < CLEAR_DAY_MJ_M2[1]:
            return unit
    return ""


def _rain_unit(table: Table, column: Column, daily: pd.Series, heat: Column | None, whole_year: bool) -> str:
    """Rain goes with the temperature's system of units. Inches alone look like a desert's mm, so they are asked for."""
    fix = f"Choose its unit (--rain-unit), or head it '{column.heading} (in)', '(mm)' or '(0.1 mm)'."
    daily = daily.fillna(0) if blanks_are_dry(daily) else daily
    yearly = daily.clip(0, daily.quantile(0.999, interpolation="lower")).mean() * 365
    system = "" if heat is None else "k" if heat.offset < -200 else "f" if heat.offset else "01c" * (heat.factor != 1)
    for unit in RAIN_BESIDE.get(system, ()) if whole_year else ():
        if YEARLY_RAIN_MM[0] < yearly * in_unit(column, "rain_mm", unit).factor < YEARLY_RAIN_MM[1]:
            return unit
    if heat is not None and heat.factor != 1:
        raise table.lacks("unit for rain", fix)
    if whole_year and yearly > 0 and not DRIEST_AND_WETTEST_MM[0] < yearly < DRIEST_AND_WETTEST_MM[1]:
        raise table.lacks(f"unit for rain, and {yearly:,.{0 if yearly > 10 else 3}f} a year is unlikely to be mm", fix)
    if (daily > 0).sum() >= FEWEST_WET_DAYS and daily.max() < LIGHT_RAIN_MM and not whole_year:
        raise table.lacks(f"unit for rain, and with at most {daily.max():.2g} a day it is unlikely to be mm", fix)
    return ""


def blanks_are_dry(rain: pd.Series) -> bool:
    """Observers often write rain only when it falls. Such a column is mostly blank, and 0 only for a rare trace."""
    return bool(MOSTLY_BLANK < rain.isna().mean() < 1 and (rain == 0).sum() < 0.2 * (rain > 0).sum())
