"""Which column of a table is which weather variable, and its values in our units."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from ..tables import Table, key
from ..tables.cells import text_of
from ..variables import Variable, describe
from .checks import MISSING_CODES
from .record import MEAN, RADIATION

_AIR = r"(air)?(t|te?mp|temperatur[ae]?|tas)(air|at)?(2m)?"
_MEAN = r"(mean|avg|ave|average|med|media)"


def _extreme(word: str) -> str:
    return rf"{_AIR}({word})(avg)?|({word})(daily)?{_AIR}"


# Patterns of headings in lower case, without punctuation.
NAMES = {
    "tmin_c": rf"{_MEAN}?({_extreme('min|minimum|minima|minimale|mn|low')}|tnk?|(min|low)(?=.)|最低气温)",
    "tmax_c": rf"{_MEAN}?({_extreme('max|maximum|maxima|maximale|mx|high')}|txk?|(max|high)(?=.)|最高气温)",
    "rain_mm": r"(total)?(precipitations?|precip|prectot(corr)?|prec|prcp|pcp|ppt|pre?|rrr?|rsk|pluie|lluvia"
    r"|niederschlag(shohe)?|precipitacion|precipitacao|chuva|pioggia|降水量|rain(fall)?)(sum|total|amount)?",
    RADIATION: r"(global|solar|shortwave)*(radiation|radiacion|rayonnement|strahlung|radn?"
    r"|srad|solar|irradiance|rs|rsds|allskysfcswdwn)(sum)?",
    MEAN: rf"{_MEAN}?{_AIR}{_MEAN}?|tg|tmk|平均气温",
}
_DEGREES = r"(o|deg|degrees?)?"
_A_DAY = r"((per)?(d|day)1?)?"
_A_SQUARE_METRE = rf"((per)?(m2?|mm|sqm))?{_A_DAY}"
# Patterns of units, each with the factor and then the offset that give ours.
TEMPERATURE_UNITS = {
    rf"{_DEGREES}(c|celsius)?": (1.0, 0.0),
    rf"{_DEGREES}(f|fahrenheit)": (5 / 9, -32 * 5 / 9),
    rf"{_DEGREES}(k|kelvin)": (1.0, -273.15),
    rf"(01|tenths(of)?){_DEGREES}(c|celsius)": (0.1, 0.0),
}
UNITS = {
    "rain_mm": {
        rf"(mm|millimet(re|er)s?|lm2|kgm2)?({_A_DAY}|(per)?(month|hour))": (1.0, 0.0),
        rf"(in|inch|inches){_A_DAY}": (25.4, 0.0),
        "cm": (10.0, 0.0),
        "m": (1000.0, 0.0),
        "(01|tenths(of)?)mm": (0.1, 0.0),
        "kgm2s1?": (86_400.0, 0.0),
    },
    RADIATION: {
        rf"(mj{_A_SQUARE_METRE})?": (1.0, 0.0),
        rf"kwhr?{_A_SQUARE_METRE}": (3.6, 0.0),
        rf"wh{_A_SQUARE_METRE}": (0.0036, 0.0),
        rf"kj{_A_SQUARE_METRE}": (0.001, 0.0),
        rf"jcm2{_A_DAY}": (0.01, 0.0),
        rf"j{_A_SQUARE_METRE}": (1e-6, 0.0),
        "wm2": (0.0864, 0.0),
        rf"(ly|langleys?|calcm2){_A_DAY}": (0.04184, 0.0),
    },
}
TRACE = ("T", "t", "Tr", "tr", "TR", "Trace", "trace", "Ip", "<0.1", "<0,1", "< 0.1", "<0.05", "32700")
NOT_MEASURED = "M"
SAID_IN_TITLES = {"rain_mm": r"\b(inches)\b", RADIATION: r"\b(langleys)\b"}


@dataclass(frozen=True)
class Column:
    heading: str
    unit: str
    """As written, without punctuation. Empty if the file gives none."""
    factor: float = 1.0
    offset: float = 0.0
    known: bool = True


def find_columns(table: Table) -> dict[str, Column]:
    """The column of each variable that the table has. Where it has both, precipitation wins over rain without snow."""
    found: dict[str, Column] = {}
    for variable, name in NAMES.items():
        columns = [column for heading in table.columns if (column := _as_variable(table, heading, variable, name))]
        taken = {column.heading for column in found.values()}
        if columns := [column for column in columns if column.heading not in taken]:
            found[variable] = min(columns, key=lambda column: _rank(column, variable))
    return found


def _rank(column: Column, variable: str) -> tuple[bool, ...]:
    name = key(column.heading)
    return not column.known, name != variable, "prec" not in name, "avg" not in name


def _compact(text: str) -> str:
    return key(text).replace("_", "")


def _as_variable(table: Table, heading: str, variable: str, name: str) -> Column | None:
    unit_last = re.sub(r"(\([^()]*°[^()]*\))(.+)", r"\2\1", heading)  # "Temperature (°C) (Min)"
    written = _compact(unit_last + _unit_in_titles(table, heading))
    for unit, (factor, offset) in UNITS.get(variable, TEMPERATURE_UNITS).items():
        if match := re.fullmatch(rf"(daily|monthly)?({name})(?P<unit>{unit})({unit})?", written):
            column = Column(heading, match["unit"], factor, offset)
            return column if column.unit else _said_elsewhere(table, variable, column)
    bracketed = re.fullmatch(r"(.+?)[(\[](.+)[)\]]", heading)
    endings = "|".join(UNITS.get(variable, TEMPERATURE_UNITS))
    if bracketed and variable != MEAN and re.fullmatch(f"({name})({endings})", _compact(bracketed[1])):
        return Column(heading, bracketed[2], known=False)
    return None


def _unit_in_titles(table: Table, heading: str) -> str:
    """NASA POWER's header, like KNMI's, has a line for each column, which ends with its unit."""
    lines = (re.match(rf"\W*{re.escape(heading)}\s.*\((?:in )?(.+)\)\W*$", title) for title in table.titles)
    return next((line[1] for line in lines if line), "")


def _said_elsewhere(table: Table, variable: str, column: Column) -> Column:
    if variable == "rain_mm" and table.options.rain_unit:
        return in_unit(column, variable, table.options.rain_unit)
    if _compact(column.heading) in ("prectot", "prectotcorr"):
        return in_unit(column, variable, "mm/day")  # NASA POWER's, even in a monthly table that has lost its header
    said = re.search(SAID_IN_TITLES.get(variable, r"\b(fahrenheit)\b"), " ".join(table.titles).lower())
    return in_unit(column, variable, said[1]) if said else column


def in_unit(column: Column, variable: str, unit: str) -> Column:
    units = UNITS.get(variable, TEMPERATURE_UNITS)
    factor, offset = next(size for spelling, size in units.items() if re.fullmatch(spelling, _compact(unit)))
    return replace(column, unit=_compact(unit), factor=factor, offset=offset)


def _ours(variable: str) -> Variable:
    return describe("tmax_c" if variable == MEAN else variable)


def as_written(table: Table, variable: str, column: Column) -> pd.Series:
    """A column's numbers. Missing-value codes stay as they are, for the checks to name."""
    ours = _ours(variable)
    if not column.known:
        raise table.lacks(f"known unit in '{column.heading}'", f"Give it in {ours.unit}, and say so in its heading.")
    cells = table.cells[column.heading]
    marks = {NOT_MEASURED: "", **dict.fromkeys(TRACE if variable == "rain_mm" else (), "0")}
    if not pd.api.types.is_numeric_dtype(cells) and cells.isin(list(marks)).any():
        table = replace(table, cells=table.cells.assign(**{column.heading: cells.replace(marks)}))
    values = table.numbers(column.heading, ours.plausible if column.factor == 1 else None)
    empty = values.isna().to_numpy()
    written = pd.to_numeric(text_of(cells[empty]).str.replace(",", "."), errors="coerce")
    values[empty] = written.where(written.isin(MISSING_CODES)).to_numpy(float)
    if column.unit == "wm2" and (daylight := table.find("dayl")):
        return values.mask(values > 0, values * table.numbers(daylight) / 86_400)  # Daymet's is a daylight mean
    return values


def converted(values: pd.Series, variable: str, column: Column) -> pd.Series:
    """The numbers in our unit, apart from missing-value codes."""
    if (column.factor, column.offset) == (1, 0):
        return values
    ours = (values * column.factor + column.offset).round(3)
    could_be_real = ours.between(*_ours(variable).plausible) & (values > 0) & (column.factor < 0.5)
    return ours.mask(values.isin(MISSING_CODES) & ~could_be_real, values)
