"""The date of each row of a weather table, however the table gives it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ..tables import Table, key
from ..tables.dates import DAY, LAST_SHORT_YEAR, month_number

DATE = ("date", "time", "datetime", "timestamp", "valid_time", "system_time_start", "datum", "fecha", "data",
        "yyyymmdd", "aaaammjj", "mess_datum", "tarih", "дата", "日期")  # fmt: skip
YEAR = ("year", "yr", "yyyy", "jahr", "ano", "annee", "anno", "年")
MONTH = ("month", "mo", "mon", "mm", "monat", "mes", "mois", "mese", "year_month", "月")
DAY_OF_MONTH = ("day", "dy", "dd", "tag", "dia", "jour", "giorno", "日")
DAY_OF_YEAR = ("doy", "day_of_year", "yday", "jday", "julian_day")
DEKAD = ("dekad", "dek", "dekade")
WRITTEN_DATE = r"\d{1,4}([-/.]\w{1,3}[-/.]\d{1,4}|年\d+月\d+日)([T ].*)?|(19|20)\d\d(-\d\d|[01]\d[0-3]\d)"
WRITTEN_MONTH = r"\d{4}[-/.]\d\d?|\d\d?[-/.]\d{4}|[^\W\d]+\W*\d{4}"
MONTHLY_DAYS = (1, 15, 16)
SAMPLE_ROWS = 60
FEWEST_PERIODS = 5
DEKAD_DATES = 6  # 10, 20 and the four last days that a month can have
SHORTEST_MONTH_DAYS = 28


def date_columns(table: Table) -> dict[str, str]:
    """The columns that date the rows, by their part: `date`, `year`, `month`, `day`, `doy` or `dekad`.

    Under headings that Tiller does not know, they are a column of dates, or years followed by months and days.
    """
    names = {"date": DATE, "year": YEAR, "month": MONTH, "day": DAY_OF_MONTH, "doy": DAY_OF_YEAR, "dekad": DEKAD}
    found = {part: column for part, aliases in names.items() if (column := table.find(*aliases))}
    if set(found) - {"year"}:
        return found
    sample = replace(table, cells=table.cells.head(SAMPLE_ROWS), options=table.options.changed(day_first=True))
    for position, column in enumerate(table.columns):
        text = sample.text(column)
        if text.str.fullmatch(WRITTEN_DATE).all():
            with suppress(DataError):
                sample.dates(column)
                return {"date": column}
        if text.str.fullmatch(r"(18|19|20)\d\d").all():
            parts = _month_and_day(table, table.columns[position + 1 :])
            if parts:
                return {"year": column} | parts
    return {}


def _month_and_day(table: Table, columns: list[str]) -> dict[str, str]:
    """The first of some columns as `month`, if it counts months; and then the second as `day`, if it counts days."""
    if not columns or not _counts_to(table, 12, columns[0]):
        return {}
    if len(columns) > 1 and _counts_to(table, 31, columns[1]):
        return {"month": columns[0], "day": columns[1]}
    return {"month": columns[0]}


def _counts_to(table: Table, last: int, column: str) -> bool:
    """Whether a column holds the numbers from 1 to `last`, and mostly stays or steps on by one."""
    numbers = pd.to_numeric(table.cells[column].head(SAMPLE_ROWS), errors="coerce")
    return bool(numbers.isin(range(1, last + 1)).all() and numbers.diff().isin([0, 1]).mean() > 0.7)


def row_dates(table: Table, columns: dict[str, str] | None = None) -> pd.Series:
    """From a year with a month and day or a day of the year, or else from a date. A month is its first day.

    `columns` are the table's `date_columns`, where they are known.
    """
    found = columns or date_columns(table)
    date, year, month, day = (found.get(part) for part in ("date", "year", "month", "day"))
    if year and "doy" in found:
        return _nth_day(table, found["doy"], table.years(year), table.numbers(found["doy"], required=True))
    if year and day and table.is_numeric(day) and (month or not date):
        months = _months(table, month) if month else None
        return _nth_day(table, day, table.years(year), table.numbers(day, required=True), months)
    if year and "dekad" in found and not date:
        earlier = table.numbers(found["dekad"], required=True) - 1
        months = _months(table, month) if month else (earlier // 3).clip(0, 11) + 1
        return _nth_day(table, found["dekad"], table.years(year), 1 + 10 * (earlier % 3), months)
    if year and month and not (date or day):
        return _nth_day(table, month, table.years(year), pd.Series(1.0, table.cells.index), _months(table, month))
    if column := date or day or month:
        return table.dates(column, required=True)
    raise table.lacks("dates", "Say which column is the date, or the year, month and day (--column).")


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


def are_within_years(dates: pd.Series) -> bool:
    """Whether dates run through the season, unlike those of harvests, which return to the same few weeks."""
    years = dates.dt.year.nunique()
    return dates.nunique() > 2 * years and (years <= 2 or dates.dt.month.nunique() > 2)


def is_monthly(dates: pd.Series) -> bool:
    """Whether no two different dates are less than a month apart."""
    days = np.sort(dates.unique())
    return len(days) > 1 and np.diff(days).min() >= np.timedelta64(SHORTEST_MONTH_DAYS, "D")


def continues_months(table: Table, dates: pd.Series, *, after_months: bool) -> bool:
    """Whether a few rows that continue a record are months: one date alone may be, and two far apart may be days."""
    found = date_columns(table)
    if "date" in found:
        names_no_day = bool(table.text(found["date"]).head(SAMPLE_ROWS).str.fullmatch(WRITTEN_MONTH).all())
    else:
        names_no_day = not {"day", "doy", "dekad"} & set(found)
    is_month_like = bool((dates.dt.day.isin(MONTHLY_DAYS) | dates.dt.is_month_end).all())
    if dates.nunique() == 1:
        return names_no_day or (after_months and is_month_like)
    return is_monthly(dates) and (names_no_day or after_months or is_month_like)


def periods(table: Table, dates: pd.Series, continued_days: float | None = None) -> pd.DataFrame | None:
    """The first `date` and the `days` of rows that are dekads, weeks or the like. None for daily rows.

    A dekad may be dated by any of its days. Any other period is taken to start on its date.
    Rows that continue a record whose rows have `continued_days` need not be many to show their step.
    """
    if "days" in table.cells and "rain_mm" in table.cells:
        return pd.DataFrame({"date": dates, "days": table.numbers("days", required=True).astype(int)})
    distinct = pd.DatetimeIndex(np.sort(dates.unique()))
    steps = np.diff(distinct) / np.timedelta64(1, "D")
    is_few = len(steps) < FEWEST_PERIODS
    if (is_few and continued_days in (None, 1)) or (steps == 1).sum() > 0.05 * len(steps):
        return None
    usual = continued_days if is_few and continued_days else np.median(steps)
    if 10 <= usual <= 11 and distinct.day.nunique() <= DEKAD_DATES:
        first = 1 + 10 * ((dates.dt.day - 1) // 10).clip(upper=2)
        days = (dates.dt.days_in_month - 20).where(first == 21, 10)
        return pd.DataFrame({"date": dates - pd.to_timedelta(dates.dt.day - first, unit="D"), "days": days})
    if (np.abs(steps - usual) <= 1).sum() < 0.7 * len(steps):
        if len(steps) < 20 or continued_days == 1:
            return None
        raise DataError(f"{table.name} has a row about every {usual:.0f} days, at no regular step. Give every day.")
    lengths = np.r_[np.where(steps <= usual + 1, steps, usual), usual].astype(int)
    return pd.DataFrame({"date": dates, "days": dates.map(pd.Series(lengths, distinct))})


def has_hours(table: Table) -> bool:
    """Whether rows are told apart by a time of day."""
    if table.find("hour", "hr"):
        return True
    column = date_columns(table).get("date")
    stamps = [] if column is None else table.cells[column].head(48).astype("str")
    return len({key(stamp.partition(":")[0][-2:]) for stamp in stamps if ":" in stamp}) > 3
