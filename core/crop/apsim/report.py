"""One report of APSIM, whichever file it came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ...data.tables import Table

DATE_NAMES = ("Clock.Today", "date", "today", "harvest_date", "Clock.Today.Date")
DAY_NAMES = ("day", "day_of_year", "doy", "Clock.Today.DayOfYear")
YEAR_NAMES = ("year", "Clock.Today.Year", "harvest_year")
BOOKKEEPING = ("SimulationID", "CheckpointID", "SimulationName", "CheckpointName", "Zone")


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    file: str
    name: str
    rows: pd.DataFrame
    """`simulation`, `date`, and the numeric columns under APSIM's own headings."""
    units: Mapping[str, str] = field(default_factory=dict)
    crops: frozenset[str] = frozenset()
    """The crops that the file shows were grown, in lower case. Empty where it does not say."""


def crops_in(headings: list[str]) -> frozenset[str]:
    """The crops that headings such as `Maize.Grain.Wt` name."""
    found = (re.match(r"(\w+)\.(?:Grain|AboveGround|Phenology|Leaf)\.", heading) for heading in headings)
    return frozenset(match[1].lower() for match in found if match)


def report_rows(table: Table, simulation: str) -> pd.DataFrame:
    """A report's current rows. `simulation` names them if no column does; several zones are told apart by name."""
    if checkpoint := table.find("CheckpointName"):
        table = table.rows(table.text(checkpoint).str.casefold() == "current")
    column = table.find("SimulationName")
    names = table.text(column) if column else pd.Series(simulation, table.cells.index)
    if zone := table.find("Zone"):
        zones = table.text(zone)
        names = names.mask(zones.groupby(names).transform("nunique") > 1, names + " / " + zones)
    skipped = {table.find(name) for name in (*BOOKKEEPING, *DATE_NAMES)}
    numbers = {name: table.numbers(name) for name in table.columns if name not in skipped and table.is_numeric(name)}
    return pd.DataFrame(numbers | {"simulation": names, "date": _dates(table, names)}).reset_index(drop=True)


def _dates(table: Table, simulations: pd.Series) -> pd.Series:
    """From a date, from a day and a year, or as the last day of a year given in a column or the simulation's name."""
    if date := table.find(*DATE_NAMES):
        return table.dates(date, required=True)
    year, day = table.find(*YEAR_NAMES), table.find(*DAY_NAMES)
    years = table.years(year) if year else simulations.str.extract(r".*(?<!\d)((?:19|20)\d\d)(?!\d)")[0]
    if years.isna().any() or (not year and simulations.duplicated().any()):
        raise table.lacks("date", "Report [Clock].Today in Next Gen, or 'date' in Classic, and run APSIM again.")
    new_year = pd.to_datetime(years, format="%Y")
    if year and day:
        return new_year + pd.to_timedelta(table.numbers(day, required=True) - 1, "D")
    return new_year + pd.offsets.YearEnd()
