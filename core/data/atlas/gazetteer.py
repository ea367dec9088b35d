"""Places with their names, codes and polygons: those that ship with Tiller, and any that were downloaded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from ...runs.folders import ASSETS
from .names import Kind, code_key, core_key, full_key, kind_of

FOLDER = ASSETS / "atlas"
COUNTRIES, US_COUNTIES = "countries", "USA/counties"
FULL_NAME, CORE_NAME = "full name", "core name"
NATURAL_EARTH = "Boundaries: Natural Earth (public domain)."
US_CENSUS = "Boundaries: US Census Bureau (public domain)."


class Place(NamedTuple):
    id: str
    layer: str
    """`countries`, or a country's ISO code and a level, such as `FRA/divisions`. A layer's places do not overlap."""
    country: str
    """The id of its country, which is the ISO 3166 code of three letters."""
    name: str
    parent: str
    """The name of the state or province that it lies in, or ""."""
    within: str
    """The ids of all the places that it lies in, with "|" between."""
    kind: Kind
    area_km2: float
    west: float
    south: float
    east: float
    north: float

    @property
    def title(self) -> str:
        """Its name, with what tells it from its namesakes."""
        is_unmarked_city = self.kind == "city" and kind_of(self.name) != "city"
        name = f"{self.name} (city)" if is_unmarked_city else self.name
        return f"{name}, {self.parent}" if self.parent else name


class Entry(NamedTuple):
    system: str
    """`FULL_NAME`, `CORE_NAME`, or a system of codes."""
    place: Place


@dataclass(frozen=True, eq=False)
class Gazetteer:
    places: Mapping[str, Place]
    keys: pd.DataFrame
    """`key`, `system` and `place`: every way to find a place."""
    downloaded: Mapping[str, shapely.Geometry] = field(default_factory=dict)
    """The polygons of the places that do not ship with Tiller."""
    credits: Mapping[str, str] = field(default_factory=dict)
    """For each downloaded layer, the notice that its terms ask for."""

    @cached_property
    def layers(self) -> dict[str, list[Place]]:
        layers = defaultdict(list)
        for place in self.places.values():
            layers[place.layer].append(place)
        return dict(layers)

    @property
    def searched(self) -> list[str]:
        """The layers to look for regions in: the downloaded ones, if there are any."""
        return list(self.credits or self.layers)

    def look_up(self, keys: Collection[str]) -> dict[str, list[Entry]]:
        """The entries under each of the keys. One that has none gives an empty list."""
        entries = defaultdict(list)
        rows = self.keys[self.keys["key"].isin(list(keys))]
        for key, system, place in zip(*(rows[column].tolist() for column in ("key", "system", "place")), strict=True):
            entries[key].append(Entry(system, self.places[place]))
        return entries

    def keys_of(self, layers: Collection[str], system: str) -> pd.DataFrame:
        """The rows of `keys` for the places of some layers, in one system."""
        ids = [place.id for layer in layers for place in self.layers[layer]]
        return self.keys[(self.keys["system"] == system) & self.keys["place"].isin(ids)]

    def polygons(self, places: Iterable[Place]) -> np.ndarray:
        """A shapely polygon for each place, in longitude and latitude."""
        found = [self.downloaded.get(place.id) or shapely.from_wkb(_shipped_shapes()[place.id]) for place in places]
        return np.array(found, dtype=object)

    def credit(self, layer: str) -> str:
        return self.credits.get(layer, US_CENSUS if layer == US_COUNTIES else NATURAL_EARTH)

    def layer_title(self, layer: str) -> str:
        """A layer in words, such as "France: divisions, such as Ain"."""
        if layer == COUNTRIES:
            return "Countries of the world"
        country, _, level = layer.rpartition("/")
        example = min(place.name for place in self.layers[layer])
        kind = f"{self.places[country].name}: {level}" if country else f"{level} regions"
        return f"{kind}, such as {example}"


@cache
def shipped() -> Gazetteer:
    """Countries, their first-level divisions and the counties of the United States."""
    rows = pd.read_parquet(FOLDER / "places.parquet")
    columns = (rows[name].tolist() for name in Place._fields)
    places = [Place(*values) for values in zip(*columns, strict=True)]
    return Gazetteer({place.id: place for place in places}, pd.read_parquet(FOLDER / "keys.parquet"))


@cache
def _shipped_shapes() -> dict[str, bytes]:
    rows = pd.read_parquet(FOLDER / "shapes.parquet")
    return dict(zip(rows["id"].tolist(), rows["wkb"].tolist(), strict=True))


def key_table(names: Iterable[tuple[str, str]], codes: Iterable[tuple[str, str, str]]) -> pd.DataFrame:
    """A gazetteer's `keys`, from (place, name) and (place, system, code)."""
    rows = [(code_key(code), system, place) for place, system, code in codes]
    for place, name in names:
        rows += [(full_key(name), FULL_NAME, place), (core_key(name), CORE_NAME, place)]
    table = pd.DataFrame(rows, columns=["key", "system", "place"], dtype="str")
    return table[table["key"] != ""].drop_duplicates(ignore_index=True)


def extents(polygons: np.ndarray) -> pd.DataFrame:
    """The `area_km2` of each polygon, roughly, and its `west`, `south`, `east` and `north`."""
    km_per_degree = 111.2
    table = pd.DataFrame(shapely.bounds(polygons), columns=["west", "south", "east", "north"])
    narrowing = np.cos(np.radians((table["south"] + table["north"]) / 2))
    return table.assign(area_km2=shapely.area(polygons) * km_per_degree**2 * narrowing).round(2)
