"""Layers from a boundary service: keeping its replies, and adding their places to the gazetteer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
import requests
import shapely

from ...errors import DataError
from ...runs.analysis import Progress
from ...runs.fingerprint import fingerprint
from ...runs.folders import home, write_atomically
from ..files import File
from ..network import download, failure, new_session
from .gazetteer import Gazetteer, Place, extents, key_table, shipped
from .names import kind_of

T = TypeVar("T")
# Outlines from two sources never agree exactly, so a place lies in another if most of it does.
LEAST_SHARE_INSIDE = 0.6
LEAST_PARENT_RATIO = 1.5


@dataclass(frozen=True)
class Replies:
    """What a service says. Each reply is kept, so a second look needs no network."""

    service: str
    progress: Progress
    may_download: bool = True

    def read(self, url: str, reader: Callable[[File], T]) -> T:
        """The reply at an address, as `reader` reads it. One that it refuses is not kept."""
        path = home() / "downloads" / "boundaries" / f"{fingerprint(url)}.json"
        is_kept = path.is_file()
        content = path.read_bytes() if is_kept else self._download(url)
        try:
            found = reader(File(f"{self.service}.json", content))
        except (ValueError, LookupError, TypeError) as error:
            path.unlink(missing_ok=True)
            raise DataError(
                f"{self.service} sent something other than its boundaries. If this network has a sign-in page, sign"
                " in and try again."
            ) from error
        if not is_kept:
            with suppress(OSError):  # a full disk should not cost the reply
                write_atomically(path, content)
        return found

    def _download(self, url: str) -> bytes:
        if not self.may_download:
            raise DataError(f"The boundaries of {self.service} are not on this computer. Fetch them again.")
        self.progress(0.5, f"Downloading boundaries from {self.service}")
        try:
            with new_session() as session:
                return download(session, url)
        except requests.RequestException as error:
            raise DataError(failure(self.service, error)) from error


@dataclass(frozen=True, eq=False)
class FetchedLayer:
    id: str
    """As `Place.layer` has it."""
    rows: pd.DataFrame
    """`id`, `country`, `name`, `other_name`, `code` and `polygon` of each place. What is not known is ""."""
    system: str
    """The system of its codes."""
    credit: str


def gazetteer_with(layer: FetchedLayer) -> Gazetteer:
    """The shipped gazetteer and a downloaded layer, whose places learn which provinces they lie in."""
    atlas, rows = shipped(), layer.rows.reset_index(drop=True)
    polygons = rows["polygon"].to_numpy()
    around = _surroundings(atlas, set(rows["country"]), polygons)
    places = {}
    for row, extent, wider in zip(rows.itertuples(), extents(polygons).to_dict("records"), around, strict=True):
        larger = [place for place in wider if place.area_km2 > LEAST_PARENT_RATIO * extent["area_km2"]]
        parent = min(larger, key=lambda place: place.area_km2).name if larger else ""
        within = "|".join([row.country, *(place.id for place in wider)])
        places[row.id] = Place(row.id, layer.id, row.country, row.name, parent, within, kind_of(row.name), **extent)
    names = [*zip(rows["id"], rows["name"], strict=True), *zip(rows["id"], rows["other_name"], strict=True)]
    codes = [(place, layer.system, code) for place, code in zip(rows["id"], rows["code"], strict=True)]
    return Gazetteer(
        places={**atlas.places, **places},
        keys=pd.concat([atlas.keys, key_table(names, codes)], ignore_index=True),
        downloaded=dict(zip(rows["id"], polygons, strict=True)),
        credits={layer.id: layer.credit},
    )


def _surroundings(atlas: Gazetteer, countries: set[str], polygons: np.ndarray) -> Sequence[list[Place]]:
    """For each polygon, the present-day divisions and regions that it lies in."""
    levels = [f"{country}/{level}" for country in sorted(countries) for level in ("divisions", "regions")]
    wider = [place for layer in levels for place in atlas.layers.get(layer, [])]
    found: list[list[Place]] = [[] for _ in polygons]
    if not wider:
        return found
    outlines = atlas.polygons(wider)
    inner, outer = shapely.STRtree(outlines).query(polygons, predicate="intersects")
    shared = shapely.area(shapely.intersection(polygons[inner], outlines[outer]))
    is_inside = shared >= LEAST_SHARE_INSIDE * shapely.area(polygons[inner])
    for polygon, place in zip(inner[is_inside], outer[is_inside], strict=True):
        found[polygon].append(wider[place])
    return found
