"""From a weather file of any format to checked `Weather`."""

from dataclasses import replace

import pandas as pd

from ..files import File
from ..tables import Table, TableOptions, key
from ..tables.dates import month_number
from ..variables import describe
from .checks import MISSING_CODES, check_weather
from .columns import Column, as_written, converted, find_columns
from .days import YEAR, check_daily, has_dates, has_hours, is_monthly, row_dates
from .formats import weather_table
from .header import POWER, constants_of, location_label, open_meteo_places, source_of, station_of
from .record import MEAN, RADIATION, Weather
from .units import blanks_are_dry, evident_units

PLACES = (
    "region", "region_id", "region_code", "adm_id", "nuts_id", "nuts", "fips", "geoid", "county", "district",
    "province", "prefecture", "site", "site_id", "location", "station", "station_id", "station_name", "place", "state",
    "country", "name", "id",
)  # fmt: skip
PARENTS = ("province", "state", "country")
EXTREMES = ("_MAX", "_MIN")
DAYS_A_MONTH = 30.4


def read_weather(file: File, options: TableOptions | None = None, *, key: str = "region") -> Weather:
    """Daily or monthly weather. `key` is what the column of places is called in the result, if the file has one."""
    return weather_from_table(weather_table(file, options), key=key)


def is_weather_table(table: Table) -> bool:
    return (has_dates(table) and len(find_columns(table)) >= 2) or _months_across(table) is not None


def weather_from_table(table: Table, *, key: str = "region") -> Weather:
    table = _one_row_a_month(table)
    columns = find_columns(table)
    if not columns:
        raise table.lacks("weather", "Head its columns 'date', 'tmin_c', 'tmax_c' and 'rain_mm'.")
    dates = row_dates(table)
    monthly = is_monthly(dates)
    if monthly and source_of(table) == POWER:
        # There, a month's T2M_MAX and T2M_MIN are its extremes, not the means of its days.
        columns = {name: column for name, column in columns.items() if not column.heading.upper().endswith(EXTREMES)}
    if "tmin_c" in columns and "tmax_c" in columns:
        columns.pop(MEAN, None)
    hourly = not monthly and has_hours(table)
    if not (monthly or hourly):
        check_daily(table, dates)
    step_days = DAYS_A_MONTH if monthly else 1 / 24 if hourly else 1
    rows, columns, notes = _in_our_units(table, columns, dates, step_days)
    rows["date"] = dates
    labels = _labels(table, key)
    if labels is not None:
        rows[key] = labels
    if monthly:
        rows = _as_monthly(table, rows, columns, notes)
    elif hourly:
        rows = _days_from_hours(table, rows, key, notes)
    elif "rain_mm" in rows and blanks_are_dry(rain := rows["rain_mm"]):
        notes.append(f"{table.name}: rain is hardly ever 0, so its {rain.isna().sum():,} empty cells are dry days.")
        rows["rain_mm"] = rain.fillna(0)

    weather = check_weather(rows, table.name, key=key, monthly=monthly)
    if RADIATION not in weather.table and not monthly:
        notes.append(f"{table.name} has no radiation. Where it is needed, it is estimated from the temperature range.")
    constants = constants_of(table)
    return replace(
        weather,
        source=source_of(table),
        station=station_of(table),
        constants=constants,
        places=_places(table, labels, constants),
        notes=(*notes, *weather.notes),
        left_out=pd.concat([table.left_out, weather.left_out], ignore_index=True),
    )


def _in_our_units(
    table: Table, columns: dict[str, Column], dates: pd.Series, step_days: float
) -> tuple[pd.DataFrame, dict[str, Column], list[str]]:
    rows = pd.DataFrame({variable: as_written(table, variable, column) for variable, column in columns.items()})
    evident = evident_units(table, columns, rows, dates, days_in_a_row=step_days)
    columns = columns | {variable: column for variable, (column, _) in evident.items()}
    rows = pd.DataFrame({variable: converted(rows[variable], variable, column) for variable, column in columns.items()})
    notes = [
        f"{table.name}: '{column.heading}' was converted to {describe(variable).unit or '°C'}"
        + (f" from {evident[variable][1]}, the only unit that fits its values." if variable in evident else ".")
        for variable, column in columns.items()
        if (column.factor, column.offset) != (1, 0)
    ]
    return rows, columns, notes


def _labels(table: Table, key: str) -> pd.Series | None:
    if column := table.find(key, *PLACES):
        labels, parent = table.text(column, required=True), table.find(*PARENTS)
        if parent is None or parent == column:
            return labels
        parents = table.text(parent)
        return labels.mask(parents.groupby(labels).transform("nunique") > 1, labels + ", " + parents)
    if column := table.find("location_id"):
        return table.text(column, required=True).map(location_label)
    lat, lon = table.find("lat", "latitude"), table.find("lon", "longitude")
    if lat and lon and (points := table.text(lat) + "° N " + table.text(lon) + "° E").nunique() > 1:
        return points
    return None


def _places(table: Table, labels: pd.Series | None, constants: dict[str, float]) -> pd.DataFrame:
    """Where each label's weather was taken. A file with no labels has the one label ""."""
    labels = pd.Series("", table.cells.index[:1]) if labels is None else labels.drop_duplicates()
    lat, lon = table.find("lat", "latitude"), table.find("lon", "longitude", "long")
    if lat and lon:
        first = replace(table, cells=table.cells.loc[labels.index])
        points = {"lat": first.numbers(lat, (-90, 90)), "lon": first.numbers(lon, (-180, 180))}
        return pd.DataFrame({"region": labels, **points}).reset_index(drop=True)
    if len(labels) > 1:
        return open_meteo_places(table)[["region", "lat", "lon"]]
    return pd.DataFrame([{"region": labels.iloc[0], **constants}]).reindex(columns=["region", "lat", "lon"])


def _months_across(table: Table) -> list[str] | None:
    """The twelve month columns of a table that has a row for each variable and year, as NASA POWER's monthly one."""
    months = [column for column in table.columns if len(key(column)) == 3 and month_number(column)]
    return months if len(months) == 12 and table.find("parameter") and table.find(*YEAR) else None


def _one_row_a_month(table: Table) -> Table:
    months = _months_across(table)
    if months is None:
        return table
    parameter, year = table.require("parameter"), table.require(*YEAR)
    places = [column for column in (table.find(*PLACES), table.find("lat"), table.find("lon")) if column]
    if (repeated := table.cells.duplicated([*places, year, parameter])).any():
        raise table.error(repeated.idxmax(), None, "this variable and year appear twice. Keep one of the rows.")
    cells = table.cells.melt([*places, year, parameter], months, "month")
    cells = cells.pivot(index=[*places, year, "month"], columns=parameter, values="value").reset_index()
    rows = cells[year].map(table.cells.index.to_series().groupby(table.cells[year]).first())
    return replace(table, cells=cells.set_axis(rows.to_numpy()))


def _as_monthly(table: Table, rows: pd.DataFrame, columns: dict[str, Column], notes: list[str]) -> pd.DataFrame:
    """Mean temperatures, total rain and the mean day's radiation."""
    days = rows["date"].dt.days_in_month
    coded = rows.drop(columns="date").isin(MISSING_CODES)
    rain, sun = columns.get("rain_mm"), columns.get(RADIATION)
    if rain and rain.unit.endswith(("d", "day", "1", "s")) and "sum" not in key(rain.heading):
        rows["rain_mm"] = rows["rain_mm"].where(coded["rain_mm"], (rows["rain_mm"] * days).round(2))
        notes.append(f"{table.name}: rain in mm a day was multiplied by the days of each month.")
    if sun and sun.unit and rows[RADIATION].median() > describe(RADIATION).plausible[1]:
        rows[RADIATION] = rows[RADIATION].where(coded[RADIATION], (rows[RADIATION] / days).round(2))
        notes.append(f"{table.name}: each month's total radiation was divided by its days.")
    if MEAN in rows and "tmin_c" not in rows and "tmax_c" not in rows:
        notes.append(f"{table.name} gives only the mean temperature, which stands for both minimum and maximum.")
        return rows.assign(tmin_c=rows[MEAN], tmax_c=rows[MEAN]).drop(columns=MEAN)
    return rows


def _days_from_hours(table: Table, rows: pd.DataFrame, key: str, notes: list[str]) -> pd.DataFrame:
    """Days from readings through the day. A day that lacks any of its readings is missing."""
    by = [column for column in (key, "date") if column in rows]
    readings = rows.drop(columns=by)
    readings = readings.mask(readings.isin(MISSING_CODES))
    if MEAN in readings:
        readings = readings.assign(tmin_c=readings[MEAN], tmax_c=readings[MEAN]).drop(columns=MEAN)
    days = readings.groupby([rows[column] for column in by])
    in_watts = RADIATION in readings and find_columns(table)[RADIATION].unit == "wm2"
    summary = {"tmin_c": "min", "tmax_c": "max", "rain_mm": "sum", RADIATION: "mean" if in_watts else "sum"}
    daily = days.agg({column: summary[column] for column in readings}).where(days.count() >= days.size().median() - 1)
    notes.append(f"{table.name}: {days.size().median():.0f} readings a day were turned into daily values.")
    first_rows = rows.index.to_series().groupby([rows[column] for column in by]).first()
    return daily.round(3).reset_index().set_axis(first_rows.to_numpy())
