"""Which of the files of a seasons folder, or the sheets of a workbook, is which table."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..data.files import File, unzip
from ..data.tables import TABLE_SUFFIXES, NoRows, Table, TableOptions, key, read_table, sheet_names
from ..data.tables.dates import YEAR_LAST
from ..data.weather.formats import is_weather_format, weather_table
from ..errors import DataError
from .seasons import TABLES

ROLES = {role: role for role in (*TABLES, "leaves", "stages")} | {"observations": "observed", "varieties": "cultivars"}
NEEDED = ("seasons", "sites", "weather")
DATED = ("seasons", "events", "observed", "leaves", "stages")


def find_tables(files: Sequence[File], name: str, options: TableOptions) -> dict[str, Table]:
    """Tables are known by the name of their file or sheet. Other files are ignored."""
    tables = _with_one_date_order(_tables(files, options))
    for needed in NEEDED:
        if needed not in tables:
            raise DataError(
                f"{name} has no '{needed}' table. Seasons need files or sheets named seasons, sites and weather, "
                "and usually soils, soil_layers and events."
            )
    return tables


def _role(name: str) -> str | None:
    """The table that a file or sheet is named for, even in the singular or as a browser's numbered copy."""
    plain = key(re.sub(r"\s*\(\d+\)$", "", name)).replace("_", "").removesuffix("s")
    return next((role for title, role in ROLES.items() if title.replace("_", "").removesuffix("s") == plain), None)


def _tables(files: Sequence[File], options: TableOptions) -> dict[str, Table]:
    """An optional table with no rows, as in a template, counts as absent."""
    found: dict[str, Table] = {}
    for file in (member for given in files for member in (unzip(given) if given.suffix == ".zip" else [given])):
        sheets: list[str | None] = [sheet for sheet in sheet_names(file) if _role(sheet)]
        if not sheets and (file.suffix in TABLE_SUFFIXES or is_weather_format(file)):
            sheets = [None]
        for sheet in sheets:
            if (role := _role(sheet or file.stem)) is None:
                continue
            try:
                table = (weather_table if role == "weather" else read_table)(file, options.changed(sheet=sheet))
            except NoRows:
                if role in NEEDED:
                    raise
                continue
            if role in found:
                raise DataError(f"{found[role].name} and {table.name} are both the '{role}' table. Remove one.")
            found[role] = table
    return found


def _with_one_date_order(tables: dict[str, Table]) -> dict[str, Table]:
    """A date such as 05/10/2020 takes the order that all the other dates show. Weather often comes from elsewhere."""
    typed = {role: tables[role] for role in DATED if role in tables and tables[role].options.day_first is None}
    texts = {text for table in typed.values() for _, cells in table.cells.items() for text in cells.unique()}
    dates = [
        found for text in texts if isinstance(text, str) and "." not in text and (found := re.match(YEAR_LAST, text))
    ]
    day_first, month_first = (any(int(date[place]) > 12 for date in dates) for place in ("first", "second"))
    if day_first == month_first:
        return tables
    return tables | {
        role: replace(table, options=table.options.changed(day_first=day_first)) for role, table in typed.items()
    }
