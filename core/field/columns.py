"""Which columns of a table of points hold positions, yields, seasons and properties."""

import re

import numpy as np
import pandas as pd

from ..data.tables import Table, key
from .survey import NO_YEAR

DEGREES = (
    ("lon", "long", "longitude", "lng", "lon_dd", "long_dd", "lon_deg", "longitude_deg", "gps_lon", "lon_wgs84"),
    ("lat", "latitude", "lat_dd", "lat_deg", "latitude_deg", "gps_lat", "lat_wgs84"),
)
METRES = (
    ("x", "easting", "east", "x_m", "easting_m", "east_m", "utm_x", "x_utm", "utm_e", "x_coord", "point_x"),
    ("y", "northing", "north", "y_m", "northing_m", "north_m", "utm_y", "y_utm", "utm_n", "y_coord", "point_y"),
)
YEARS = ("year", "harvest_year", "season", "yr")
CROPS = ("crop", "crop_type", "crop_name", "product")
UNITS = {
    "(t|tonnes?|tons?|mg)_(per_)?ha": "t/ha", "kg_(per_)?ha": "kg/ha", "(dt|q)_ha": "dt/ha", "bu_ac(re)?": "bu/acre",
    "lbs?_ac(re)?": "lb/acre", "g_m2": "g/m²",
}  # fmt: skip
SEASON_GAP_DAYS = 120

# Each pattern is searched for in a heading's key, such as "yld_mass_dry_tonne_ha".
YIELD_NAME = r"yield|yld|ertrag|rendement|rendimiento"
NOT_THE_YIELD = r"(^|_)(sd|std|se|error|target|goal|year|date|class|zone|straw)(_|$)"
YEAR_IN_NAME = r"(?<!\d)(?:19|20)\d\d(?!\d)"
ID_NAME = r"(^|_)(o?f?id|objectid|pointid|sampleid)\d*(_|$)|^(point|sample|plot|site|name)(_?(no|nr|number|name))?$"
BOOKKEEPING = (
    r"_(no|nr|number|code)$|^((no|nr|index|row|col|column|unnamed|strip|field|block|pass|rep|zone)_?\d*)+$"
    r"|^(area|perimeter|shape|utm|gps|target|predicted)(_|$)|(^|_)(date|time|timestamp|datestamp)(_|$)"
)
HARVESTED = rf"{YIELD_NAME}|biomass|grain(?!_size)|protein|straw|harvest|production"
MACHINE = r"swth|swath|flw|crop_flow|duration|track|heading|speed"
MACHINE_READING = rf"{MACHINE}|distance|offset|moist|temp|flow|width|mass|vol|fuel|engine|prod|sat|dop|status|count"


def _matches(pattern: str, column: str) -> bool:
    return re.search(pattern, key(column)) is not None


def position_columns(table: Table) -> tuple[str, str, bool] | None:
    """The east and north columns, and whether their headings say degrees."""
    for aliases in (DEGREES, METRES):
        east, north = (table.find(*names) for names in aliases)
        if east and north:
            return east, north, aliases is DEGREES
    return None


def shared_id(table: Table, other: Table) -> tuple[str, str] | None:
    """The headings of a column that names the points in both tables."""
    pairs = ((column, other.find(column)) for column in table.columns if _matches(ID_NAME, column))
    return next(((column, theirs) for column, theirs in pairs if theirs), None)


def yield_columns(table: Table, chosen: str | None) -> list[str]:
    """The one yield column, or one for each year where their headings differ by year."""
    if chosen:
        return [column] if (column := table.find(chosen)) else []
    found = [c for c in table.columns if _matches(YIELD_NAME, c) and not _matches(NOT_THE_YIELD, c)]
    found = [column for column in found if table.is_numeric(column)]
    if len({year_in(column) for column in found} - {NO_YEAR}) < len(found):
        for preferred in (r"^yield$", r"dry", r"mass"):
            found = [column for column in found if _matches(preferred, column)] or found
    if len(found) > 1 and len({year_in(column) for column in found} - {NO_YEAR}) < len(found):
        raise table.lacks(f"single yield column ({', '.join(found)} could each be it)", "Name it (--yield-column).")
    return found


def year_in(heading: str) -> int:
    found = re.search(YEAR_IN_NAME, heading)
    return int(found[0]) if found else NO_YEAR


def yield_unit(column: str) -> str:
    return next((unit for pattern, unit in UNITS.items() if _matches(rf"(^|_){pattern}", column)), "")


def is_machine_log(table: Table) -> bool:
    return sum(_matches(MACHINE, column) for column in table.columns) >= 2


def years(table: Table) -> pd.Series | int:
    """From a year column, or a monitor's dates. A harvest that runs over New Year stays one season."""
    if column := table.find(*YEARS):
        return table.years(column)
    column = table.find("date", "datestamp", "harvest_date", "timestamp") if is_machine_log(table) else None
    written = {year_in(text) for text in table.text(column).unique()} - {NO_YEAR} if column else set()
    if column is None or len(written) <= 1:
        return max(written, default=NO_YEAR)
    days = table.dates(column, required=True).sort_values()
    season = (days.diff().dt.days > SEASON_GAP_DAYS).cumsum()
    return days.groupby(season).transform("min").dt.year.astype(int)


def crops(table: Table) -> pd.Series | str:
    column = table.find(*CROPS)
    return table.text(column).str.lower().str.replace(r"\s+", " ", regex=True) if column else ""


def property_columns(table: Table, yields: list[str], include: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The numeric columns that describe the ground, and notes on the others that the user might have expected."""
    structural = {table.find(name) for name in (*DEGREES[0], *DEGREES[1], *METRES[0], *METRES[1], *YEARS, *CROPS)}
    wanted = {table.find(name) for name in include}
    kept: list[str] = []
    passed_over: dict[str, list[str]] = {}
    for column in table.columns:
        if column in structural or column in yields:
            continue
        if reason := None if column in wanted else _why_not(table, column):
            passed_over.setdefault(reason, []).append(column)
        else:
            kept.append(column)
    return kept, [f"{table.name}: not used as {why}: {', '.join(names)}." for why, names in passed_over.items()]


def _why_not(table: Table, column: str) -> str | None:
    if _matches(ID_NAME, column) or _matches(BOOKKEEPING, column) or _is_counter(table.cells[column]):
        return "they only label the points"
    if _matches(HARVESTED, column):
        return "they describe the harvest, and so contain the answer"
    if _matches(MACHINE_READING, column) and is_machine_log(table):
        return "they are the combine's own readings"
    return None if table.is_numeric(column) else "they hold text"


def _is_counter(cells: pd.Series) -> bool:
    return bool((np.diff(pd.to_numeric(cells.head(50), errors="coerce")) == 1).all())
