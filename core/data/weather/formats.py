"""The weather formats that are more than a table: APSIM .met, DSSAT .WTH, and NASA POWER's and Open-Meteo's csv.

Each is rewritten line for line as a plain table, so row numbers stay true, and its header becomes the table's titles.
"""

import re
from dataclasses import replace

import pandas as pd

from ...errors import DataError
from ..files import File
from ..tables import Table, TableOptions, key, read_table, read_text_table
from .days import check_order, dssat_dates

HEAD_BYTES = 30_000
SIGNS = {
    "met": rb"\[[\w.]*weather\]|^\s*latitude\s*=.*^\s*\([^()\n]*\)\s+\(",
    "dssat": rb"^@\s*DATE\s",
    "power": rb"-END HEADER-",
    "open_meteo": rb"latitude\W+longitude\W+elevation\W+utc_offset_seconds",
}
SUFFIXES = {".met": "met", ".wth": "dssat"}
# The headings by which a publisher's table is known, and what its documentation says that its bare headings mean.
CROP_MODELS = {
    "mint": "tmin (°C)", "maxt": "tmax (°C)", "tmin": "tmin (°C)", "tmax": "tmax (°C)", "rain": "rain (mm)",
    "radn": "radiation (MJ/m²)", "srad": "radiation (MJ/m²)",
}  # fmt: skip
KNMI = {
    "tn": "tmin (0.1 °C)",
    "tx": "tmax (0.1 °C)",
    "tg": "tmean (0.1 °C)",
    "t": "temperature (0.1 °C)",
    "hh": "hour",
    "rh": "rain (0.1 mm)",
    "q": "radiation (J/cm²)",
}
PCSE = {"tmin": "tmin (°C)", "tmax": "tmax (°C)", "rain": "rain (mm)", "irrad": "radiation (kJ/m²)"}
PUBLISHERS = ((("stn", "yyyymmdd"), KNMI), (("day", "irrad", "vap"), PCSE))


def _in_units_of(table: Table, meanings: dict[str, str]) -> Table:
    bare = [column for column in table.columns if key(column) in meanings and column not in table.roles]
    return table.renamed({column: meanings[key(column)] for column in bare if meanings[key(column)] not in table.cells})


def _format_of(file: File) -> str | None:
    if file.content.startswith((b"PK", b"PAR1", b"\xd0\xcf")):
        return None
    head = file.content[:HEAD_BYTES].replace(b"\0", b"")
    flags = re.IGNORECASE | re.MULTILINE | re.DOTALL
    return next((name for name, sign in SIGNS.items() if re.search(sign, head, flags)), SUFFIXES.get(file.suffix))


def is_weather_format(file: File) -> bool:
    """Whether a file is in one of these formats. It looks at the start only."""
    return _format_of(file) is not None


def weather_table(file: File, options: TableOptions | None = None) -> Table:
    """The table in a file of one of these formats, or in any other tabular file."""
    options = options or TableOptions()
    file = File(file.name, file.unpacked())
    form = _format_of(file)
    if form is None:
        table = read_table(file, options)
        table = _below_places(file, table) if table.find("utc_offset_seconds") else table
        return next((_in_units_of(table, own) for signs, own in PUBLISHERS if all(map(table.find, signs))), table)
    lines = file.text(options.encoding).replace("\x1a", "").splitlines()
    return {"met": _met, "dssat": _dssat, "power": _power, "open_meteo": _open_meteo}[form](file.name, lines, options)


def _line_of(name: str, lines: list[str], pattern: str, what: str) -> int:
    found = next((number for number, line in enumerate(lines) if re.search(pattern, line, re.IGNORECASE)), None)
    if found is None:
        raise DataError(f"{name} has no {what}. Check that the file is whole.")
    return found


def _table_from(name: str, lines: list[str], start: int, options: TableOptions, titles: list[str]) -> Table:
    table = read_text_table(name, "\n" * start + "\n".join(lines[start:]) + "\n", options)
    return replace(table, titles=tuple(title for title in titles if title.strip()))


def _power(name: str, lines: list[str], options: TableOptions) -> Table:
    start = _line_of(name, lines, "-END HEADER-", "header") + 1
    return _table_from(name, lines, start, options, lines[:start])


def _open_meteo(name: str, lines: list[str], options: TableOptions) -> Table:
    """The places come first, then a block of hourly and a block of daily values, either of which may be absent."""
    heading = r"^\W*(location_id\W+)?time\W"
    first = _line_of(name, lines, heading, "block of weather under a 'time' heading")
    last = max(number for number, line in enumerate(lines) if re.match(heading, line, re.IGNORECASE))
    return _table_from(name, lines, last, options, lines[:first])


def _below_places(file: File, table: Table) -> Table:
    """Open-Meteo's file saved as a workbook, where the headings of its places are the first that one meets."""
    headings = table.cells.index[(table.cells.iloc[:, :2] == "time").any(axis=1)]
    return read_table(file, table.options.changed(header_row=int(headings[-1]))) if len(headings) else table


def _met(name: str, lines: list[str], options: TableOptions) -> Table:
    """Constants, a line of names, a line of units, then rows split on white space. `!` starts a comment."""
    bare = [line.partition("!")[0] for line in lines]
    start = _line_of(name, bare, r"^(?!.*[=\[]).*\b(maxt|mint|rain|radn)\b", "line of names such as 'year day maxt'")
    if re.search("[,;]", bare[start]):
        return _in_units_of(_table_from(name, bare, start, options, lines[:start]), CROP_MODELS)
    names = bare[start].split()
    below = next((number for number in range(start + 1, len(bare)) if bare[number].strip()), start)
    if units := re.findall(r"\((.*?)\)", bare[below]):
        bare[below] = ""
    if len(units) == len(names):
        names = [f"{column} ({unit})" if unit.strip() else column for column, unit in zip(names, units, strict=True)]
    for number in range(start + 1, len(bare)):
        cells = bare[number].split()
        if cells and len(cells) != len(names):
            problem = f"{len(cells)} values stand under {len(names)} names. Write -99 for a value that is missing."
            raise DataError(f"{name}, row {number + 1}: {problem}")
        bare[number] = "\t".join(cells)
    bare[start] = "\t".join(names)
    return check_order(_in_units_of(_table_from(name, bare, start, _dotted(options), lines[:start]), CROP_MODELS))


def _dotted(options: TableOptions) -> TableOptions:
    return options.changed(decimal=options.decimal or ".")


def _dssat(name: str, lines: list[str], options: TableOptions) -> Table:
    """`@` starts a line of names. The station's line comes first, and dates are a year and its day: 81274."""
    bare = ["" if line.startswith(("*", "$")) else line.partition("!")[0] for line in lines]
    start = _line_of(name, bare, r"^@\s*DATE\b", "'@DATE' line")
    head = [line for line in bare[:start] if line.strip()]
    titles = []
    if len(head) > 1 and head[0].startswith("@"):
        station = zip(head[0][1:].split(), _fields(head[1], head[0]), strict=True)
        titles = [f"{constant} = {value}" for constant, value in station]
    rows = ["\t".join(_fields(line, bare[start])) if line.strip() else "" for line in bare[start + 1 :]]
    names = "\t".join(bare[start][1:].split())
    table = _table_from(name, [*bare[:start], names, *rows], start, _dotted(options), titles)
    cells = table.cells.apply(_unflagged).assign(**{table.require("date"): dssat_dates(table)})
    return check_order(_in_units_of(replace(table, cells=cells), CROP_MODELS))


def _fields(line: str, names: str) -> list[str]:
    """Split on white space or, where values are blank or touch, at the end of each name."""
    ends = [word.end() for word in re.finditer(r"[^@\s]+", names)]
    if len(words := line.split()) == len(ends):
        return words
    return [line[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)]


def _unflagged(cells: pd.Series) -> pd.Series:
    """WeatherMan writes a letter between values that it has checked or filled."""
    return cells.str.replace(r"^[A-Za-z]\s*(?=[-\d.])|(?<=[\d.])[A-Za-z]$", "", regex=True)
