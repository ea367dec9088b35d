"""The date of each row of a weather table, however the table gives it."""

import numpy as np
import pandas as pd

from ...errors import DataError
from ..tables import Table, key
from ..tables.dates import DAY, LAST_SHORT_YEAR, month_number

DATE = ("date", "time", "datetime", "timestamp", "valid_time", "datum", "fecha", "data", "yyyymmdd", "aaaammjj",
        "mess_datum", "tarih", "дата", "日期")  # fmt: skip
YEAR = ("year", "yr", "yyyy", "jahr", "ano", "annee", "anno", "年")
MONTH = ("month", "mo", "mon", "mm", "monat", "mes", "mois", "mese", "year_month", "月")
DAY_OF_MONTH = ("day", "dy", "dd", "tag", "dia", "jour", "giorno", "日")
DAY_OF_YEAR = ("doy", "day_of_year", "yday", "jday", "julian_day")
SHORTEST_MONTH_DAYS = 28


def has_dates(table: Table) -> bool:
    return table.find(*DATE, *MONTH, *DAY_OF_MONTH, *DAY_OF_YEAR) is not None


def row_dates(table: Table) -> pd.Series:
    """From a year with a month and day or a day of the year, or else from a date. A month is its first day."""
    date, year, month = table.find(*DATE), table.find(*YEAR), table.find(*MONTH)
    day, day_of_year = table.find(*DAY_OF_MONTH), table.find(*DAY_OF_YEAR)
    if year and day_of_year:
        return _nth_day(table, day_of_year, table.years(year), table.numbers(day_of_year, required=True))
    if year and day and table.is_numeric(day) and (month or not date):
        months = _months(table, month) if month else None
        return _nth_day(table, day, table.years(year), table.numbers(day, required=True), months)
    if year and month and not (date or day):
        return _nth_day(table, month, table.years(year), pd.Series(1.0, table.cells.index), _months(table, month))
    if column := date or day or month:
        return table.dates(column, required=True)
    raise table.lacks("dates", "Add a 'date' column, or 'year' with 'month' and 'day' or with 'doy'.")


def _months(table: Table, column: str) -> pd.Series:
    if table.is_numeric(column):
        months = table.numbers(column, required=True)
    else:
        names = table.text(column, required=True)
        months = names.map({name: month_number(name) for name in names.unique()}).astype(float)
    if (wrong := ~months.isin(range(1, 13))).any():
        row = wrong.idxmax()
        raise table.error(row, column, f"'{table.cells.at[row, column]}' is not a month. Write 1 to 12.")
    return months


def _nth_day(
    table: Table, column: str, years: pd.Series, days: pd.Series, months: pd.Series | None = None
) -> pd.Series:
    """Counts days from the start of each year, or month, and refuses a count that runs past its end."""
    start = (years.to_numpy(int) - 1970).astype("datetime64[Y]")
    if months is not None:
        start = start.astype("datetime64[M]") + (months.to_numpy(int) - 1).astype("timedelta64[M]")
    dates = start.astype("datetime64[D]") + (days.clip(0, 367).to_numpy(int) - 1).astype("timedelta64[D]")
    wrong = (dates.astype(start.dtype) != start) | (days.to_numpy() % 1 != 0)
    if wrong.any():
        at = int(wrong.argmax())
        raise table.error(days.index[at], column, f"{start[at]} has no day {days.iloc[at]:g}. Correct the date.")
    return pd.Series(dates.astype(DAY), days.index)


def dssat_dates(table: Table) -> pd.Series:
    """YYDDD or YYYYDDD. A record with two-digit years runs on from its first year, across a century if need be."""
    column = table.require("date")
    number = table.numbers(column, required=True)
    years = number // 1000
    first = LAST_SHORT_YEAR - (LAST_SHORT_YEAR - years.iloc[0]) % 100
    centuries = (years.diff() < -50).cumsum()
    years = years.where(years > 99, first - years.iloc[0] + years + 100 * centuries)
    return _nth_day(table, column, years, number % 1000)


def check_order(table: Table) -> Table:
    """A crop model's file runs forward, so a new date that goes back is a slip, and sorting would hide it."""
    dates = row_dates(table).drop_duplicates()
    back = np.flatnonzero(np.diff(dates.to_numpy()) < np.timedelta64(0, "D"))
    if len(back):
        at = int(back[0]) + 1
        shown = ", ".join(f"{date:%Y-%m-%d}" for date in dates.iloc[max(at - 2, 0) : at + 1])
        problem = f"the dates run {shown}, so a year or day here is wrong. Correct or delete these rows."
        raise table.error(dates.index[at], None, problem)
    return table


def is_monthly(dates: pd.Series) -> bool:
    """Whether no two different dates are less than a month apart."""
    days = np.sort(dates.unique())
    return len(days) > 1 and np.diff(days).min() >= np.timedelta64(SHORTEST_MONTH_DAYS, "D")


def check_daily(table: Table, dates: pd.Series) -> None:
    """A week's or a dekad's rain must not pass for one day's."""
    steps = np.diff(np.sort(dates.unique())) / np.timedelta64(1, "D")
    if len(steps) >= 20 and steps.min() > 1:
        raise DataError(
            f"{table.name} has a row about every {np.median(steps):.0f} days. Give daily or monthly weather."
        )


def has_hours(table: Table) -> bool:
    """Whether rows are told apart by a time of day."""
    if table.find("hour", "hr"):
        return True
    column = table.find(*DATE)
    stamps = [] if column is None else table.cells[column].head(48).astype("str")
    return len({key(stamp.partition(":")[0][-2:]) for stamp in stamps if ":" in stamp}) > 3
