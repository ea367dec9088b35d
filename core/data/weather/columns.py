"""Which column of a table is which weather variable, and its values in our units."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, product

import pandas as pd

from ..contents import RADIATION
from ..missing import are_weather_codes
from ..tables import Table, key
from ..tables.cells import text_of
from ..variables import describe
from .record import MEAN

_AIR = r"(2m)?(air)?(t|te?mp|temperatur[ae]?|tas)(air|at)?(2m)?"
_MEAN = r"(mean|avg|ave|average|med|media)"


def _extreme(word: str) -> str:
    return rf"{_AIR}({word})(avg)?|({word})(daily)?{_AIR}"


# Patterns of headings in lower case, without punctuation.
NAMES = {
    "tmin_c": rf"{_MEAN}?({_extreme('min|minimum|minima|minimale|mn|low')}|tnk?|(min|low)(?=.)|最低气温)",
    "tmax_c": rf"{_MEAN}?({_extreme('max|maximum|maxima|maximale|mx|high')}|txk?|(max|high)(?=.)|最高气温)",
    "rain_mm": r"(total)?(precipitations?|precip|prectot(corr)?|prec|tp|prcp|pcp|ppt|pre?|rrr?|rsk|pluie|lluvia"
    r"|niederschlag(shohe)?|precipitacion|precipitacao|chuva|pioggia|降水量|rain(fall)?)(sum|total|amount|flux)?",
    RADIATION: r"(surface|global|solar|shortwave)*(radiation|radiacion|rayonnement|strahlung|radn?"
    r"|srad|solar|irrad(iance)?|rs|rsds|ssrd|allskysfcswdwn)(downwards?|flux|exposure)?(sum)?",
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
TRACE_IN_TENTHS = -1  # KNMI's mark for less than 0.05 mm
OTHER_FLUX = r"(^|_)(net|par|uv\w?|lw|long\w*|therm\w+|dir\w*|diff\w*|dni|dhi|latent|sensible|heat|clear\w*|toa)(_|$)"
SUDDEN_CHANGE_C = 13
NOT_MEASURED = "M"
SAID_IN_TITLES = {"rain_mm": r"\b(inches)\b", RADIATION: r"\b(langleys)\b"}


@dataclass(frozen=True)
class WeatherColumn:
    heading: str
    unit: str
    """As written, without punctuation. Empty if the file gives none."""
    factor: float = 1.0
    offset: float = 0.0
    known: bool = True
    said: str = ""
    """The unit in words, for the ledger."""

    @property
    def converts(self) -> bool:
        return (self.factor, self.offset) != (1, 0)


def find_columns(table: Table) -> dict[str, WeatherColumn]:
    """The column of each variable that the table has. Where it has both, precipitation wins over rain without snow."""
    found: dict[str, WeatherColumn] = {}
    for variable, name in NAMES.items():
        columns = [column for heading in table.columns if (column := _as_variable(table, heading, variable, name))]
        taken = {column.heading for column in found.values()}
        if columns := [column for column in columns if column.heading not in taken]:
            found[variable] = min(columns, key=lambda column: _rank(table, column, variable))
    if RADIATION not in found and (sun := _by_its_unit(table)):
        found[RADIATION] = sun
    return found


def variable_in(title: str) -> str:
    """The one variable that a title names, as a heading with the unit that the title gives; or nothing."""
    words = key(title).split("_")
    phrases = [*("".join(pair) for pair in pairwise(words)), *(word for word in words if len(word) > 3)]
    found = [name for name, pattern in NAMES.items() if any(re.fullmatch(pattern, phrase) for phrase in phrases)]
    if len(found) > 1 and MEAN in found:
        found.remove(MEAN)
    if len(found) != 1:
        return ""
    name, unit = found[0].partition("_")[0], _unit_as_written(title)
    return f"{name} ({unit})" if unit and not re.search(r"\d{4}", unit) else name


def _by_its_unit(table: Table) -> WeatherColumn | None:
    """The one column in a unit of energy on an area is the sun's, in any language, unless it names another flux."""
    found = [
        replace(column, heading=heading)
        for heading in table.columns
        if (unit := _unit_as_written(heading)) and not re.search(OTHER_FLUX, key(heading))
        if (column := _as_variable(table, f"radiation ({unit})", RADIATION, "radiation"))
        and column.known
        and column.unit
    ]
    return found[0] if len(found) == 1 else None


def _rank(table: Table, column: WeatherColumn, variable: str) -> tuple[bool, ...]:
    name = key(column.heading)
    return column.heading not in table.roles, not column.known, name != variable, "prec" not in name, "avg" not in name


def _compact(text: str) -> str:
    return key(text).replace("_", "")


def _as_variable(table: Table, heading: str, variable: str, name: str) -> WeatherColumn | None:
    unit_last = re.sub(r"(\([^()]*°[^()]*\))(.+)", r"\2\1", heading)  # "Temperature (°C) (Min)"
    above = _unit_in_titles(table, heading)
    spellings = dict.fromkeys([_compact(unit_last + above), _compact(unit_last)])
    for written, (unit, (factor, offset)) in product(spellings, UNITS.get(variable, TEMPERATURE_UNITS).items()):
        if not re.search(rf"({unit})$", written):
            continue  # the whole pattern is slow to compile
        if match := re.fullmatch(rf"(daily|monthly)?({name})(?P<unit>{unit})({unit})?", written):
            column = WeatherColumn(
                heading, match["unit"], factor, offset, said=_unit_as_written(heading) or above or match["unit"]
            )
            return column if column.unit else _said_elsewhere(table, variable, column)
    bracketed = re.fullmatch(r"(.+?)[(\[](.+)[)\]]", heading)
    endings = "|".join(UNITS.get(variable, TEMPERATURE_UNITS))
    if bracketed and variable != MEAN and re.fullmatch(f"({name})({endings})", _compact(bracketed[1])):
        return WeatherColumn(heading, bracketed[2], known=False)
    return None


def _unit_as_written(heading: str) -> str:
    bracketed = re.findall(r"[(\[]([^()]+)[)\]]", heading)
    return bracketed[-1] if bracketed else ""


def _unit_in_titles(table: Table, heading: str) -> str:
    """The headers of NASA POWER, KNMI and ECA&D have a line for each column, which ends with its unit."""
    line = rf"[\W\d]*{re.escape(heading)}\s.*(?:\((?:in )?(.+)\)\W*|\bin ([^()]+))$"
    return next((found[1] or found[2] for title in table.titles if (found := re.match(line, title))), "")


def _said_elsewhere(table: Table, variable: str, column: WeatherColumn) -> WeatherColumn:
    if variable == "rain_mm" and table.options.rain_unit:
        return in_unit(column, variable, table.options.rain_unit)
    if _compact(column.heading) in ("t2m", "t2mmin", "t2mmax") and column.heading.isupper():
        return in_unit(column, variable, "°C")  # NASA POWER's; ERA5's t2m is in kelvin
    if _compact(column.heading) in ("prectot", "prectotcorr"):
        return in_unit(column, variable, "mm/day")  # NASA POWER's, even in a monthly table that has lost its header
    said = re.search(SAID_IN_TITLES.get(variable, r"\b(fahrenheit)\b"), " ".join(table.titles).lower())
    return in_unit(column, variable, said[1]) if said else column


def is_unit(variable: str, unit: str) -> bool:
    return any(re.fullmatch(spelling, _compact(unit)) for spelling in UNITS.get(variable, TEMPERATURE_UNITS))


def in_unit(column: WeatherColumn, variable: str, unit: str) -> WeatherColumn:
    units = UNITS.get(variable, TEMPERATURE_UNITS)
    factor, offset = next(size for spelling, size in units.items() if re.fullmatch(spelling, _compact(unit)))
    return replace(column, unit=_compact(unit), factor=factor, offset=offset, said=unit)


def as_written(table: Table, variable: str, column: WeatherColumn) -> pd.Series:
    """A column's numbers. Missing-value codes stay as they are, for the checks to name."""
    ours = describe(variable)
    if not column.known:
        raise table.lacks(
            f"known unit in '{column.heading}'",
            f"Convert it to {ours.unit}, or give a unit that Tiller knows (--column).",
        )
    cells = table.cells[column.heading]
    marks = {NOT_MEASURED: "", **dict.fromkeys(TRACE if variable == "rain_mm" else (), "0")}
    if not pd.api.types.is_numeric_dtype(cells) and cells.isin(list(marks)).any():
        table = replace(table, cells=table.cells.assign(**{column.heading: cells.replace(marks)}))
    values = table.numbers(column.heading, ours.plausible if column.factor == 1 else None)
    empty = values.isna().to_numpy()
    written = pd.to_numeric(text_of(cells[empty]).str.replace(",", "."), errors="coerce")
    values[empty] = written.where(are_weather_codes(written)).to_numpy(float)
    if variable == "rain_mm" and column.factor == 0.1:
        return values.mask(values == TRACE_IN_TENTHS, 0)
    if column.unit == "wm2" and (daylight := table.find("dayl")):
        return values.mask(values > 0, values * table.numbers(daylight) / 86_400)  # Daymet's is a daylight mean
    return values


def converted(values: pd.Series, variable: str, column: WeatherColumn) -> pd.Series:
    """The numbers in our unit, apart from missing-value codes."""
    if not column.converts:
        return values
    ours = (values * column.factor + column.offset).round(3)
    coded = pd.Series(are_weather_codes(values), values.index)
    if not coded.any() or column.factor >= 0.5:
        return ours.mask(coded, values)
    # In a small unit a code is also a reading: −99 tenths is −9.9 °C. It is one if it lies alone among its like.
    around = ours.mask(coded).rolling(7, center=True, min_periods=1).median()
    in_a_run = coded.shift(1, fill_value=False) & coded.shift(-1, fill_value=False)
    in_a_run |= in_a_run.shift(1, fill_value=False) | in_a_run.shift(-1, fill_value=False)
    fits = (ours - around).abs() < SUDDEN_CHANGE_C if describe(variable).unit == "°C" else values > 0
    is_real = fits & ours.between(*describe(variable).plausible) & ~in_a_run
    return ours.mask(coded & ~is_real, values)
