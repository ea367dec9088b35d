"""Where each row of a weather table was taken: its place's label, and that place's coordinates."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ..ledger import Fates, used_as
from ..matching import usual_spelling
from ..tables import Table
from ..yields.places import is_place_heading
from .header import constants_of, location_label, open_meteo_places

PLACES = (
    "region", "region_id", "region_code", "adm_id", "nuts_id", "nuts", "fips", "geoid", "county", "district",
    "province", "prefecture", "site", "site_id", "location", "station", "station_id", "station_name", "place", "state",
    "country", "name", "id",
)  # fmt: skip
PARENTS = ("province", "state", "country")
LATITUDES = ("lat", "latitude")
LONGITUDES = ("lon", "longitude", "long")


def column_of_labels(table: Table, dates: pd.Series | None, taken: Collection[str | None], key: str) -> str | None:
    return table.find("location_id") or place_column(table, dates, taken, key)


def place_labels(table: Table, column: str | None, dates: pd.Series, fates: Fates, key: str) -> pd.Series | None:
    """Each row's place, where the table names any."""
    lat, lon = table.find(*LATITUDES), table.find(*LONGITUDES)
    if column and column == table.find("location_id"):
        labels = table.text(column, required=True).map(location_label)
    elif column:
        labels = table.text(column, required=True)
        if (parent := table.find(*PARENTS)) and parent != column:
            parents = usual_spelling(table.text(parent))
            labels = labels.mask(parents.groupby(labels).transform("nunique") > 1, labels + ", " + parents)
            fates[parent] = used_as("the wider place, which tells namesakes apart")
        labels = usual_spelling(labels, dates.to_frame("date"))
    elif lat and lon and (points := table.text(lat) + "° N " + table.text(lon) + "° E").nunique() > 1:
        return points
    else:
        return None
    fates[column] = used_as(key)
    return labels


def place_column(table: Table, dates: pd.Series | None, taken: Collection[str | None], key: str) -> str | None:
    """The column of places: by its heading or, where dates repeat, the first whose labels tell their rows apart."""
    if column := table.find(key, "region", *PLACES):
        return column
    free = [column for column in table.columns if column not in taken]
    named = [column for column in free if is_place_heading(column) and not table.is_numeric(column)]
    if named or dates is None or dates.duplicated().mean() < 0.3:
        return max(named, key=lambda column: table.cells[column].nunique(), default=None)
    for column in sorted(free, key=table.is_numeric):
        labels = table.cells[column]
        if labels.nunique() <= dates.value_counts().max() and not pd.concat([labels, dates], axis=1).duplicated().any():
            return None if column in (table.find(*LATITUDES), table.find(*LONGITUDES)) else column
    return None


def place_points(table: Table, labels: pd.Series | None, fates: Fates) -> pd.DataFrame:
    """Where each label's weather was taken. A file with no labels has the one label ""."""
    labels = pd.Series("", table.cells.index[:1]) if labels is None else labels.drop_duplicates()
    lat, lon = table.find(*LATITUDES), table.find(*LONGITUDES)
    if lat and lon:
        fates |= {lat: used_as("latitude"), lon: used_as("longitude")}
        first = replace(table, cells=table.cells[~table.cells.index.duplicated()].loc[labels.index])
        points = {"lat": first.numbers(lat, (-90, 90)), "lon": first.numbers(lon, (-180, 180))}
        return pd.DataFrame({"region": labels, **points}).reset_index(drop=True)
    if len(labels) > 1:
        return open_meteo_places(table)[["region", "lat", "lon"]]
    return pd.DataFrame([{"region": labels.iloc[0], **constants_of(table)}]).reindex(columns=["region", "lat", "lon"])
