"""Weather in other layouts, brought to a row for each date and a column for each variable."""

import re
from dataclasses import replace

import pandas as pd

from ..ledger import used_as
from ..tables import Table, key
from ..tables.dates import month_number
from .columns import find_columns, variable_in
from .days import YEAR, date_columns
from .places import LATITUDES, LONGITUDES, PARENTS, PLACES, column_of_labels

VARIABLE = ("parameter", "variable", "element", "datatype")
VALUE = ("value", "data_value")
UNIT = ("unit", "units")
MOST_VARIABLES = 200


def one_row_a_month(table: Table) -> Table:
    """A table with the twelve months across, as one with a row a month.

    Its variable is in a column, as in NASA POWER's, or else is the one that its title or name gives.
    """
    months = [column for column in table.columns if re.fullmatch(r"[a-z]{3,9}", key(column)) and month_number(column)]
    year, parameter = table.find(*YEAR), table.find(*VARIABLE)
    if len(months) != 12 or year is None:
        return table
    if parameter is None:
        if not (variable := variable_in(" ".join([*table.titles, table.name]))):
            return table
        table, parameter = replace(table, cells=table.cells.assign(parameter=variable)), "parameter"
    places = [column for column in (table.find(*PLACES), table.find("lat"), table.find("lon")) if column]
    if (repeated := table.cells.duplicated([*places, year, parameter])).any():
        raise table.error(repeated.idxmax(), None, "this variable and year appear twice. Keep one of the rows.")
    cells = table.cells.melt([*places, year, parameter], months, "month")
    cells = cells.pivot(index=[*places, year, "month"], columns=parameter, values="value").reset_index()
    first_rows = table.cells[[*places, year]].drop_duplicates().reset_index(names="row")
    rows = cells[[*places, year]].merge(first_rows, how="left")["row"]
    fates = dict.fromkeys(months, used_as("a month's weather")) | {parameter: used_as("variable")}
    return replace(table, cells=cells.set_axis(rows.to_numpy()), fates={**table.fates, **fates})


def variables_down(table: Table) -> set[str]:
    """The weather variables of a table that has a row for each variable. Any other table has none."""
    if not (table.find(*VARIABLE) and table.find(*VALUE) and date_columns(table)):
        return set()
    headings = _row_headings(table).unique()
    if len(headings) > MOST_VARIABLES:
        return set()
    return set(find_columns(replace(table, cells=pd.DataFrame(columns=headings))))


def one_column_a_variable(table: Table) -> Table:
    """A table with a row for each variable, as NOAA's GHCN has, as one with a column for each.

    A date keeps the row number, and any further cells, of its first row.
    """
    if not variables_down(table):
        return table
    headings = _row_headings(table)
    _refuse_a_second_unit(table, headings)
    value = table.require(*VALUE)
    same_day = table.cells.groupby(_when_and_where(table), dropna=False, sort=False).ngroup()
    readings = pd.DataFrame({"day": same_day, "heading": headings, "value": table.cells[value]})
    readings = readings.drop_duplicates()
    is_repeated = readings.duplicated(["day", "heading"])
    if is_repeated.any():
        problem = "this date has this variable twice. Keep one row or, if they are two places, say which is the region"
        raise table.error(is_repeated.idxmax(), None, f"{problem} (--column).")
    spent = [column for column in (value, table.find(*VARIABLE), table.find(*UNIT)) if column]
    first_rows = table.cells[~same_day.duplicated()].drop(columns=spent)
    variables = readings.pivot(index="day", columns="heading", values="value").set_axis(first_rows.index)
    remark = "it has a row for each variable, so the rows of one date and place count as one."
    cells = first_rows.merge(variables, left_index=True, right_index=True, suffixes=(" (column)", None))
    return replace(table, cells=cells, as_read=None, remarks=(*table.remarks, remark))


def _row_headings(table: Table) -> pd.Series:
    """Each row's variable as a column would be headed, with its unit if the table gives one."""
    names = _spelled_alike(table, table.require(*VARIABLE))
    unit = table.find(*UNIT)
    if unit is None:
        return names
    units = _spelled_alike(table, unit).replace("", None).groupby(names).transform("first")
    return names.mask(units.notna(), names + " (" + units.fillna("") + ")")


def _spelled_alike(table: Table, column: str) -> pd.Series:
    """The column's labels, each in the commonest of its spellings: TMIN and tmin are one variable."""
    labels = table.text(column)
    spellings = labels.value_counts().index.to_series()
    commonest = spellings.groupby(spellings.map(key)).transform("first")
    return labels.map(commonest)


def _refuse_a_second_unit(table: Table, headings: pd.Series) -> None:
    unit = table.find(*UNIT)
    if unit is None:
        return
    units = _spelled_alike(table, unit)
    given = pd.DataFrame({"variable": headings, "unit": units})[units != ""].drop_duplicates()
    is_second = given.duplicated("variable")
    if is_second.any():
        problem = "this variable has another unit in an earlier row. Use one unit, or a file for each."
        raise table.error(is_second.idxmax(), unit, problem)


def _when_and_where(table: Table) -> list[str]:
    when = [*date_columns(table).values(), table.find("hour", "hr")]
    place = column_of_labels(table, None, when, "region")
    where = [place, table.find(*PARENTS), table.find(*LATITUDES), table.find(*LONGITUDES)]
    return list(dict.fromkeys(filter(None, [*when, *where])))
