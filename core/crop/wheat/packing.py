"""Seasons as the flat records that the compiled model reads."""

import numpy as np
import pandas as pd

from ...data.weather.solar import day_length_h
from ..seasons import EVENTS, Seasons
from ..soils import day_of_year
from .state import EVENT, FIELD, PROFILE, WEATHER, Records

TWILIGHT_DEG = 6
WARMEST_DAY_NORTH, WARMEST_DAY_SOUTH = 200, 20
# Keys of site and day leave this many days for each site, so that two sites' records never look consecutive.
SITE_SPAN_DAYS = 10**7
SOWING_DEFAULTS = {"sowing_rain_mm": 0, "sowing_rain_days": 7, "must_sow": 0, "seed_life_days": 40}
MEASURES = ["tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2"]


def _day_numbers(dates: pd.Series) -> np.ndarray:
    return dates.to_numpy("datetime64[D]").astype(np.int64)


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
    start = _day_numbers(seasons.seasons["start"])
    _pack_sowing(fields, seasons.seasons, start)
    weather = _pack_weather(fields, seasons, start)
    return fields, weather, _pack_soils(fields, seasons), _pack_events(fields, seasons, start)


def _optional(table: pd.DataFrame, column: str, default: float | np.ndarray) -> np.ndarray:
    values = table[column].to_numpy(float, na_value=np.nan) if column in table else np.full(len(table), np.nan)
    return np.where(np.isnan(values), default, values)


def _pack_sowing(fields: Records, table: pd.DataFrame, start: np.ndarray) -> None:
    _copy(fields, table[["plants_m2", "sowing_depth_mm"]])
    for column, default in SOWING_DEFAULTS.items():
        fields[column] = _optional(table, column, default)
    window_days = np.where(fields["sowing_rain_mm"] > 0, _optional(table, "sowing_window_days", 30), 0)
    fields["first_sowing_day"] = _day_numbers(table["sowing_date"]) - start
    fields["last_sowing_day"] = fields["first_sowing_day"] + window_days


def _pack_weather(fields: Records, seasons: Seasons, start: np.ndarray) -> Records:
    site = _positions(seasons.sites["site"], seasons.seasons["site"])
    _copy(fields, seasons.sites, site)
    fields["co2_ppm"] = _optional(seasons.seasons, "co2_ppm", fields["co2_ppm"])

    table = seasons.weather
    site_of_day, days = _positions(seasons.sites["site"], table["site"]), _day_numbers(table["date"])
    keys = site_of_day * SITE_SPAN_DAYS + days
    rows = np.flatnonzero(np.isfinite(table[MEASURES].to_numpy(float)).all(axis=1) & (site_of_day >= 0))
    rows = rows[np.argsort(keys[rows], kind="stable")]
    keys = np.append(keys[rows], np.iinfo(np.int64).max)

    wanted = site * SITE_SPAN_DAYS + start
    first = np.searchsorted(keys, wanted)
    gaps = np.append(np.flatnonzero(np.diff(keys) != 1) + 1, len(keys))
    unbroken = np.where(keys[first] == wanted, gaps[np.searchsorted(gaps, first, side="right")] - first, 0)
    fields["first_weather"] = first
    fields["days"] = np.clip(_day_numbers(seasons.seasons["end"]) - start + 1, 0, unbroken)

    weather = np.zeros(len(rows), WEATHER)
    _copy(weather, table[MEASURES], rows)
    _add_calendar(weather, days[rows], seasons.sites["latitude"].to_numpy(float), site_of_day[rows])
    return weather


def _add_calendar(weather: Records, days: np.ndarray, latitudes: np.ndarray, site: np.ndarray) -> None:
    dates = days.astype("datetime64[D]")
    day = (dates - dates.astype("datetime64[Y]")).astype(np.int64)
    distinct, place = np.unique(latitudes, return_inverse=True)
    latitude, year = distinct[:, None], np.arange(1, 367)
    angle = 2 * np.pi * (year - np.where(latitude >= 0, WARMEST_DAY_NORTH, WARMEST_DAY_SOUTH)) / 365
    cell = place[site] * len(year) + day
    weather["day_of_year"] = day + 1
    weather["tmean_c"] = (weather["tmin_c"] + weather["tmax_c"]) / 2
    weather["day_length_h"] = np.take(day_length_h(latitude, year, TWILIGHT_DEG), cell)
    weather["year_cos"], weather["year_sin"] = np.take(np.cos(angle), cell), np.take(np.sin(angle), cell)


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
    fields["first_layer"], fields["layers"] = first[soil], count[soil]
    # The compiled model does not check its indices, so a season with no layers must not reach it.
    fields["days"][(soil < 0) | (fields["layers"] == 0)] = 0
    profiles = np.zeros(len(order), PROFILE)
    _copy(profiles, seasons.soil_layers, order)
    return profiles


def _pack_events(fields: Records, seasons: Seasons, start: np.ndarray) -> Records:
    table = seasons.events
    owner, days = _positions(seasons.seasons["season"], table["season"]), _day_numbers(table["date"])
    order = np.lexsort((days, owner))
    fields["first_event"], fields["events"] = _blocks(owner[order], len(fields))
    events = np.zeros(len(order), EVENT)
    _copy(events, table, order)
    events["day"] = days[order] - start[owner[order]]
    events["kind"] = _positions(pd.Series(EVENTS), table["event"])[order]
    return events
