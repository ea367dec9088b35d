"""From a weather file of any format to checked `Weather`."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import listed, some
from ..contents import RADIATION, WEATHER
from ..files import File
from ..ledger import NOT_UNDERSTOOD, NOT_USED, Fates, account, used_as, with_more_rows
from ..missing import WEATHER_CODES
from ..tables import Table, TableOptions, key
from ..variables import describe
from .checks import check_weather
from .columns import WeatherColumn, as_written, converted, find_columns
from .days import are_within_years, continues_months, date_columns, has_hours, is_monthly, periods, row_dates
from .evidence import Timing, blanks_are_dry, evident_units, likely_roles
from .formats import weather_table
from .header import POWER, constants_of, source_of, station_of
from .known import KnownWeather
from .layouts import one_column_a_variable, one_row_a_month, variables_down
from .long import read_on
from .places import LATITUDES, LONGITUDES, PARENTS, column_of_labels, place_labels, place_points
from .record import MEAN, Weather

ROLES = {"tmin": "tmin_c", "tmax": "tmax_c", "rain": "rain_mm"}
EXTREMES = ("_MAX", "_MIN")


def read_weather(file: File, options: TableOptions | None = None, *, key: str = "region") -> Weather:
    """Daily or monthly weather. `key` is what the column of places is called in the result, if the file has one."""
    return weather_from_table(weather_table(file, options), key=key)


def is_weather_table(table: Table) -> bool:
    """Whether it has dates, and headings or values of weather. One variable alone must be dated within the year."""
    if {"tmin_c", "tmax_c"} <= variables_down(table):
        return True
    table = one_row_a_month(table)
    if not date_columns(table):
        return False
    columns = find_columns(table)
    if len(columns) >= 2:
        return True
    with suppress(DataError):
        dates = row_dates(replace(table, options=table.options.changed(day_first=True)))
        return are_within_years(dates) and bool(columns or likely_roles(table, []))
    return False


def is_daily_weather(table: Table) -> bool:
    """Whether it is a table of weather with one row a day."""
    if not is_weather_table(table) or one_row_a_month(table) is not table or variables_down(table) or has_hours(table):
        return False
    dates = row_dates(replace(table, options=table.options.changed(day_first=True)))
    return not is_monthly(dates) and periods(table, dates) is None


def weather_from_table(table: Table, *, key: str = "region", known: KnownWeather | None = None) -> Weather:
    """Given the `known` weather that the table continues, that settles its step and units, and its gaps stay."""
    table = one_column_a_variable(one_row_a_month(table))
    if table.later_parts is not None:
        return _from_parts(table, key, known)
    dates = row_dates(table)
    fates: Fates = {column: used_as(part) for part, column in date_columns(table).items()}
    if known is None:
        monthly = is_monthly(dates)
    else:
        monthly = continues_months(table, dates, after_months=known.period_days is None)
    columns = _variables(table, monthly, fates)
    hourly = not monthly and has_hours(table)
    spans = None if monthly or hourly else periods(table, dates, None if known is None else known.period_days)
    labels = place_labels(table, column_of_labels(table, None if hourly else dates, fates, key), dates, fates, key)
    places = place_points(table, labels, fates)
    _ask_about_the_rest(table, columns, fates)

    days = dates.dt.days_in_month if monthly else None if spans is None else spans["days"]
    step_days = 1 / 24 if hourly else 1 if days is None else days.mean()
    written = pd.DataFrame({variable: as_written(table, variable, column) for variable, column in columns.items()})
    timing = Timing(dates, step_days, places["lat"].median())
    rows, columns, notes = _in_our_units(table, columns, written, timing, fates, known)
    if days is not None:
        rows = _as_periods(table, rows, columns, days, notes)
    rows["date"] = dates
    if labels is not None:
        rows[key] = labels
    if spans is not None:
        rows = rows.assign(**spans)
        fates |= {column: used_as("the length of each period") for column in table.columns if column == "days"}
    elif hourly:
        rows = _days_from_hours(table, rows, key, notes)
        fates[table.find("hour", "hr")] = used_as("hour")
    elif not monthly and known is None:
        _fill_dry_days(table, rows, notes)

    if MEAN in rows and "tmin_c" not in rows and "tmax_c" not in rows and days is not None:
        notes.append(f"{table.name} gives only the mean temperature, which stands for both minimum and maximum.")
    weather = check_weather(rows, table.name, key=key, monthly=days is not None, is_fragment=known is not None)
    left_out = pd.concat([table.left_out, weather.left_out], ignore_index=True)
    weather = replace(weather, places=places, left_out=left_out, ledger=account(table, fates, left_out=left_out))
    return _described(weather, table, pd.Series("", table.cells.index) if labels is None else labels, notes)


def _from_parts(first: Table, key: str, known: KnownWeather | None) -> Weather:
    """`weather_from_table` for long daily weather. Its first part shows which columns hold what."""
    when = date_columns(first)
    fates: Fates = {column: used_as(part) for part, column in when.items()}
    columns = _variables(first, False, fates)
    early_dates = row_dates(replace(first, options=first.options.changed(day_first=True)))
    label_column = column_of_labels(first, early_dates, fates, key)
    where = [label_column, first.find(*PARENTS), first.find(*LATITUDES), first.find(*LONGITUDES)]
    place_points(first, place_labels(first, label_column, early_dates, fates, key), fates)
    _ask_about_the_rest(first, columns, fates)

    whole = read_on(first, columns, list(when.values()), list(dict.fromkeys(filter(None, where))))
    distinct = whole.where.distinct
    first = replace(first, remarks=whole.remarks)
    # With one date for them all, labels that are spelt alike stay apart until their own dates are known.
    one_date = pd.Series(early_dates.iloc[0], distinct.cells.index)
    names = place_labels(distinct, label_column, one_date, fates, key)
    if names is None:
        raise first.lacks("column of places", "A file this long must have one. Say which it is (--column).")
    dates = whole.when.dates(row_dates(whole.when.distinct, when), whole.written.index)
    if label_column:
        names = whole.usual_spellings(names, dates)
    places = place_points(distinct, names, fates)
    labels = whole.where.labels(names, whole.written.index)
    written, set_aside = whole.written, whole.left_out
    del whole
    timing = Timing(dates, 1, places["lat"].median())
    rows, columns, notes = _in_our_units(first, columns, written, timing, fates, known)
    del written, timing
    rows = rows.assign(date=dates, **{key: labels})
    if known is None:
        _fill_dry_days(first, rows, notes)

    weather = check_weather(rows, first.name, key=key, is_fragment=known is not None)
    del rows, dates
    left_out = pd.concat([set_aside, weather.left_out], ignore_index=True)
    later_rows = len(labels) + len(set_aside) - len(first) - len(first.left_out)
    later_left_out = left_out[left_out["row"] > first.as_given.cells.index[-1]]
    ledger = with_more_rows(account(first, fates, left_out=left_out), later_rows, later_left_out)
    return _described(replace(weather, places=places, left_out=left_out, ledger=ledger), first, labels, notes)


def _fill_dry_days(table: Table, rows: pd.DataFrame, notes: list[str]) -> None:
    if "rain_mm" in rows and blanks_are_dry(rain := rows["rain_mm"]):
        notes.append(f"{table.name}: rain is hardly ever 0, so its {rain.isna().sum():,} empty cells are dry days.")
        rows["rain_mm"] = rain.fillna(0)


def _described(weather: Weather, table: Table, labels: pd.Series, notes: list[str]) -> Weather:
    """The weather with what its file says of it, and how many of the file's rows each place has."""
    if RADIATION not in weather.table and "tmin_c" in weather.table and not (weather.monthly or weather.is_fragment):
        notes.append(_no_radiation(table, weather.ledger))
    labels = labels if labels.index.is_unique else labels[~labels.index.duplicated()]
    left_out = labels[np.isin(labels.index.to_numpy(), weather.left_out["row"].to_numpy(np.int32), kind="table")]
    used = labels.value_counts().sub(left_out.value_counts(), fill_value=0).astype(int)
    return replace(
        weather,
        source=source_of(table),
        station=station_of(table),
        constants=constants_of(table),
        notes=(*table.notes, *notes, *weather.notes),
        file_rows=used.to_dict(),
    )


def _variables(table: Table, monthly: bool, fates: Fates) -> dict[str, WeatherColumn]:
    columns = find_columns(table)
    if monthly and source_of(table) == POWER:
        for name in [name for name, column in columns.items() if column.heading.upper().endswith(EXTREMES)]:
            fates[columns.pop(name).heading] = NOT_USED + "it is the month's extreme, not the mean of its days"
    if {"tmin_c", "tmax_c", MEAN} <= set(columns):
        fates[columns.pop(MEAN).heading] = NOT_USED + "the minimum and maximum are given"
    return columns


def lacking_roles(table: Table, columns: dict[str, WeatherColumn], taken: Collection[str | None]) -> dict[str, str]:
    """The columns whose values look like the temperature or rain that the table's known `columns` lack."""
    if set(WEATHER) <= set(columns):
        return {}
    return {heading: role for heading, role in likely_roles(table, taken).items() if ROLES[role] not in columns}


def _ask_about_the_rest(table: Table, columns: dict[str, WeatherColumn], fates: Fates) -> None:
    """Refuses a table that seems to hold, under headings that Tiller does not know, what it would otherwise lack."""
    if wanted := lacking_roles(table, columns, [*fates, *(column.heading for column in columns.values())]):
        guesses = listed(f"'{heading}' could be {role}" for heading, role in wanted.items())
        flags = " ".join(f'--column "{heading}={role}"' for heading, role in wanted.items())
        fix = f"By its values it is weather, and {guesses}. Give each column its role, or mark it unused ({flags})."
        raise table.lacks(" and no ".join(describe(ROLES[role]).label.lower() for role in wanted.values()), fix)
    if not columns:
        raise table.lacks("weather", "Say which columns are tmin, tmax and rain (--column).")


def _not_understood(ledger: pd.DataFrame) -> list[str]:
    return list(ledger["column"][ledger["fate"] == NOT_USED + NOT_UNDERSTOOD])


def _no_radiation(table: Table, ledger: pd.DataFrame) -> str:
    estimated = "Where it is needed, it is estimated from the temperature range."
    if unknown := _not_understood(ledger):
        hint = f"If one of {some(unknown, 8)} holds it, say so (--column)."
        return f"{table.name}: no column was recognised as radiation. {estimated} {hint}"
    return f"{table.name} has no radiation. {estimated}"


def lack_notes(weather: Weather) -> list[str]:
    """What a record that lacks temperatures or rain is good for."""
    lacking = [describe(column).label.lower() for column in WEATHER if column not in weather.table]
    if not lacking or (weather.monthly and {MEAN, "rain_mm"} <= set(weather.variables)):
        return []
    held = listed(describe(column).label.lower() for column in weather.variables)
    note = f"{weather.name} gives {held}, and is used for that. Tiller recognises no {' and no '.join(lacking)} in it."
    if unknown := _not_understood(weather.ledger):
        note += f" If one of {some(unknown, 8)} holds what is lacking, say so (--column)."
    return [note]


def _in_our_units(
    table: Table,
    columns: dict[str, WeatherColumn],
    written: pd.DataFrame,
    timing: Timing,
    fates: Fates,
    known: KnownWeather | None,
) -> tuple[pd.DataFrame, dict[str, WeatherColumn], list[str]]:
    evident = {}
    if known is not None:
        evident = known.units(columns, written, timing.dates)
        timing = replace(timing, lat=known.lat) if pd.isna(timing.lat) else timing
    evident |= evident_units(table, columns | evident, written, timing)
    columns = columns | evident
    rows = written.assign(**{name: converted(written[name], name, column) for name, column in columns.items()})
    for variable, column in columns.items():
        fates[column.heading] = used_as(describe(variable).label.lower(), column.said if column.converts else "")
    notes = [
        f"{table.name}: '{table.own(column.heading)}' was converted to {describe(variable).unit}"
        + (f" from {column.said}, the only unit that fits its values." if variable in evident else ".")
        for variable, column in columns.items()
        if column.converts
    ]
    return rows, columns, notes


def _as_periods(
    table: Table, rows: pd.DataFrame, columns: dict[str, WeatherColumn], days: pd.Series, notes: list[str]
) -> pd.DataFrame:
    """Mean temperatures, total rain and the mean day's radiation, of months or shorter periods."""
    coded = rows.isin(WEATHER_CODES)
    rain, sun = columns.get("rain_mm"), columns.get(RADIATION)
    if rain and rain.unit.endswith(("d", "day", "1", "m2s")) and "sum" not in key(rain.heading):
        rows["rain_mm"] = rows["rain_mm"].where(coded["rain_mm"], (rows["rain_mm"] * days).round(2))
        notes.append(f"{table.name}: rain in mm a day was multiplied by the days of each period.")
    if sun and sun.unit and rows[RADIATION].median() > describe(RADIATION).plausible[1]:
        rows[RADIATION] = rows[RADIATION].where(coded[RADIATION], (rows[RADIATION] / days).round(2))
        notes.append(f"{table.name}: each period's total radiation was divided by its days.")
    return rows


def _days_from_hours(table: Table, rows: pd.DataFrame, key: str, notes: list[str]) -> pd.DataFrame:
    """Days from readings through the day. A day that lacks any of its readings is missing."""
    by = [column for column in (key, "date") if column in rows]
    readings = rows.drop(columns=by)
    readings = readings.mask(readings.isin(WEATHER_CODES))
    if MEAN in readings:
        readings = readings.assign(tmin_c=readings[MEAN], tmax_c=readings[MEAN]).drop(columns=MEAN)
    days = readings.groupby([rows[column] for column in by])
    in_watts = RADIATION in readings and find_columns(table)[RADIATION].unit == "wm2"
    summary = {"tmin_c": "min", "tmax_c": "max", "rain_mm": "sum", RADIATION: "mean" if in_watts else "sum"}
    daily = days.agg({column: summary[column] for column in readings}).where(days.count() >= days.size().median() - 1)
    notes.append(f"{table.name}: {days.size().median():.0f} readings a day were turned into daily values.")
    first_rows = rows.index.to_series().groupby([rows[column] for column in by]).first()
    return daily.round(3).reset_index().set_axis(first_rows.to_numpy())
