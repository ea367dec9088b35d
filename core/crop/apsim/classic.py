"""The `.out` files of APSIM Classic: constants, a line of names, a line of units, then rows."""

import re

import pandas as pd

from ...data.files import File
from ...data.tables import Table, TableOptions
from ...errors import DataError
from .report import Report, report_rows


def read_classic(file: File) -> Report:
    numbered = [(row, line.strip()) for row, line in enumerate(file.text().splitlines(), 1) if line.strip()]
    constants = {
        name.strip().lower(): value.strip()
        for name, equals, value in (line.partition("=") for _, line in numbered)
        if equals
    }
    lines = [(row, line) for row, line in numbered if "=" not in line]
    if len(lines) < 2 or not lines[1][1].startswith("("):
        raise DataError(f"{file.name} has no line of names above a line of bracketed units, as APSIM's .out files do.")
    if len(lines) == 2:
        raise DataError(f"{file.name} has headings but no rows. The simulation may have failed: see its .sum file.")
    headings, units = _fields(lines[0][1]), re.findall(r"\(([^()]*)\)", lines[1][1])
    rows = {row: _fields(line) for row, line in lines[2:]}
    for row, cells in {lines[1][0]: units, **rows}.items():
        if len(cells) != len(headings):
            raise DataError(
                f"{file.name}, row {row}: {len(cells)} values under {len(headings)} headings. "
                "The file may be cut short. Run APSIM again, or mend that row."
            )
    cells = pd.DataFrame.from_dict(rows, orient="index", columns=headings, dtype="str")
    units_of = dict(zip(headings, units, strict=True))
    month_first = any(unit.lower().startswith("mm/dd") for unit in units)
    options = TableOptions(day_first=not month_first, decimal=".")
    table = Table(file.name, cells.loc[:, ~cells.columns.duplicated()], options=options)
    simulation = constants.get("title") or file.stem
    return Report(file=file.name, name="Report", rows=report_rows(table, simulation), units=units_of)


def _fields(line: str) -> list[str]:
    """Classic separates values with spaces, or with commas when its output format is set to csv."""
    return [cell.strip() for cell in line.split(",")] if "," in line else line.split()
