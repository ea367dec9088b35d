"""Seasons as the flat records that the compiled model reads."""

import numpy as np
import pandas as pd

from ...data.contents import DAILY_WEATHER, day_numbers
from ...data.weather.solar import day_length_h
from ..climate import YEAR_DAYS, warmest_day
from ..seasons import EVENTS, Seasons
from ..soils import day_of_year
from .state import EVENT, FIELD, PROFILE, WEATHER, Records

TWILIGHT_DEG = 6
# Keys of site and day leave this many days for each site, so that two sites' records never look consecutive.
SITE_SPAN_DAYS = 10**7
SOWING_DEFAULTS = {"sowing_rain_mm": 0, "sowing_rain_days": 7, "must_sow": 0, "seed_life_days": 40}
SOWING_WINDOW_DAYS = 30


def _positions(keys: pd.Series, wanted: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(wanted)
    return pd.Index(keys).get_indexer(distinct)[codes]


def _copy(records: Records, table: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> None:
    """Fill each field of the records that the table has a column for."""
    for name in set(records.dtype.names) & set(table.columns):
        records[name] = table[name].to_numpy()[rows]


def _blocks(owners: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each owner's rows begin in a table sorted by owner, and how many it has."""
    edges = np.searchsorted(owners, np.arange(count + 1))
    return edges[:-1], np.diff(edges)


def pack(seasons: Seasons) -> tuple[Records, Records, Records, Records]:
    """Fields, weather, soil layers and events."""
    fields = np.zeros(len(seasons), FIELD)
    start = day_numbers(seasons.seasons["start"])
    _pack_sowing(fields, seasons.seasons, start)
    weather = _pack_weather(fields, seasons, start)
    profiles = _pack_soils(fields, seasons)
    events = _pack_events(fields, seasons, start)
    return fields, weather, profiles, events


def _optional(table: pd.DataFrame, column: str, default: float | np.ndarray) -> np.ndarray:
    values = table[column].to_numpy(float, na_value=np.nan) if column in table else np.full(len(table), np.nan)
    return np.where(np.isnan(values), default, values)


def _pack_sowing(fields: Records, table: pd.DataFrame, start: np.ndarray) -> None:
    _copy(fields, table[["plants_m2", "sowing_depth_mm"]])
    for column, default in SOWING_DEFAULTS.items():
        fields[column] = _optional(table, column, default)
    window_days = np.where(fields["sowing_rain_mm"] > 0, _optional(table, "sowing_window_days", SOWING_WINDOW_DAYS), 0)
    fields["first_sowing_day"] = day_numbers(table["sowing_date"]) - start
    fields["last_sowing_day"] = fields["first_sowing_day"] + window_days
    fields["harvest_day"] = day_numbers(table["usual_maturity"]) - start if "usual_maturity" in table else np.nan


def _pack_weather(fields: Records, seasons: Seasons, start: np.ndarray) -> Records:
    site = _positions(seasons.sites["site"], seasons.seasons["site"])
    _copy(fields, seasons.sites, site)
    fields["co2_ppm"] = _optional(seasons.seasons, "co2_ppm", fields["co2_ppm"])

    table = seasons.weather
    site_of_day = _positions(seasons.sites["site"], table["site"])
    days = day_numbers(table["date"])
    keys = site_of_day * SITE_SPAN_DAYS + days
    is_whole = np.isfinite(table[DAILY_WEATHER].to_numpy(float)).all(axis=1)
    rows = np.flatnonzero(is_whole & (site_of_day >= 0))
    rows = rows[np.argsort(keys[rows], kind="stable")]

    fields["first_weather"], unbroken_days = _unbroken_from(keys[rows], site * SITE_SPAN_DAYS + start)
    fields["days"] = np.clip(day_numbers(seasons.seasons["end"]) - start + 1, 0, unbroken_days)

    weather = np.zeros(len(rows), WEATHER)
    _copy(weather, table[DAILY_WEATHER], rows)
    weather["tmean_c"] = (weather["tmin_c"] + weather["tmax_c"]) / 2
    _add_calendar(weather, days[rows], seasons.sites["latitude"].to_numpy(float), site_of_day[rows])
    return weather


def _unbroken_from(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each wanted key lies among sorted ones, and how many run on from it without a gap; 0 if it is absent."""
    first = np.searchsorted(keys, wanted)
    found = np.searchsorted(keys, wanted, side="right") > first
    stops = np.append(np.flatnonzero(np.diff(keys) != 1) + 1, len(keys))
    lengths = np.zeros(len(wanted), int)
    lengths[found] = stops[np.searchsorted(stops, first[found], side="right")] - first[found]
    return first, lengths


def _add_calendar(weather: Records, days: np.ndarray, latitudes: np.ndarray, site: np.ndarray) -> None:
    """What follows from the date and the latitude, looked up in tables of distinct latitudes by days of the year."""
    dates = days.astype("datetime64[D]")
    day = (dates - dates.astype("datetime64[Y]")).astype(np.int64)
    distinct, place = np.unique(latitudes, return_inverse=True)
    year = np.arange(1, 367)
    warmest = np.array([warmest_day(latitude) for latitude in distinct])
    angle = 2 * np.pi * (year - warmest[:, None]) / YEAR_DAYS
    cell = place[site] * len(year) + day
    weather["day_of_year"] = day + 1
    weather["day_length_h"] = np.take(day_length_h(distinct[:, None], year, TWILIGHT_DEG), cell)
    weather["year_cos"] = np.take(np.cos(angle), cell)
    weather["year_sin"] = np.take(np.sin(angle), cell)


def _pack_soils(fields: Records, seasons: Seasons) -> Records:
    soils = seasons.soils
    soil = _positions(soils["soil"], seasons.seasons["soil"])
    _copy(fields, soils, soil)
    fields["summer_day"] = np.array([day_of_year(text) for text in soils["summer_date"]], int)[soil]
    fields["winter_day"] = np.array([day_of_year(text) for text in soils["winter_date"]], int)[soil]
    fields["sandy"] = (soils["soil_type"].str.lower() == "sand").to_numpy(bool)[soil]

    owner = _positions(soils["soil"], seasons.soil_layers["soil"])
    order = np.argsort(owner, kind="stable")
    first, count = _blocks(owner[order], len(soils))
    fields["first_layer"] = first[soil]
    fields["layers"] = count[soil]
    # The compiled model does not check its indices, so a season with no layers must not reach it.
    fields["days"][(soil < 0) | (fields["layers"] == 0)] = 0
    profiles = np.zeros(len(order), PROFILE)
    _copy(profiles, seasons.soil_layers, order)
    return profiles


def _pack_events(fields: Records, seasons: Seasons, start: np.ndarray) -> Records:
    table = seasons.events
    owner = _positions(seasons.seasons["season"], table["season"])
    days = day_numbers(table["date"])
    order = np.lexsort((days, owner))
    fields["first_event"], fields["events"] = _blocks(owner[order], len(fields))
    events = np.zeros(len(order), EVENT)
    _copy(events, table, order)
    events["day"] = days[order] - start[owner[order]]
    events["kind"] = _positions(pd.Series(EVENTS), table["event"])[order]
    return events
