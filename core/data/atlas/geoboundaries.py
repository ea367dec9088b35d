"""Provinces and districts from geoBoundaries' open release (https://www.geoboundaries.org/api.html).

`gbOpen/{ISO}/ALL/` describes each level of a country, with its source, its licence and the address of its file.
"""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

import pandas as pd

from ...errors import DataError
from ..files import File
from ..layers import read_shapes
from .downloaded import FetchedLayer, Replies

ADDRESS = "https://www.geoboundaries.org/api/current"
TERMS_PAGE = "https://www.geoboundaries.org/index.html#usage"
TERMS = "geoBoundaries is free to use with credit. Each country's file has its own licence, which the credit names."
LEVELS = ("ADM1", "ADM2", "ADM3")
MOST_PLACES = 12_000  # files of more take minutes to fetch and read
FEWEST_PLACES_SHARE = 0.5  # of the table's regions: a level with fewer cannot be the table's


@dataclass(frozen=True)
class AdminLevel:
    name: str
    places: int
    url: str
    credit: str


def layers(regions: Collection[str], country: str, replies: Replies) -> Iterator[FetchedLayer]:
    """Each level of the country that the regions may belong to, the coarsest first."""
    address = (os.environ.get("TILLER_GEOBOUNDARIES_URL") or ADDRESS).rstrip("/")
    for level in replies.read(f"{address}/gbOpen/{country}/ALL/", _levels):
        if level.name not in LEVELS or not FEWEST_PLACES_SHARE * len(regions) <= level.places <= MOST_PLACES:
            continue
        if urlsplit(level.url).scheme != "https" and urlsplit(level.url)[:2] != urlsplit(address)[:2]:
            raise DataError("geoBoundaries names a file at an address that is not secure, so it was not fetched.")
        rows = replies.read(level.url, _rows)
        rows = rows.assign(id=[f"{country}-{level.name}-{number}" for number in rows.index + 1], country=country)
        yield FetchedLayer(f"{country}/{level.name}", rows[rows["name"] != ""], "ISO 3166-2", level.credit)


def _levels(file: File) -> list[AdminLevel]:
    described = json.loads(file.content)
    levels = []
    for entry in described if isinstance(described, list) else [described]:
        source = f"{entry['boundarySource']}, {entry['boundaryYearRepresented']}; {entry['boundaryLicense']}"
        credit = f"Boundaries: geoBoundaries (www.geoboundaries.org; Runfola et al. 2020), from {source}."
        count = str(entry["admUnitCount"])
        places = int(count) if count.isdecimal() else MOST_PLACES
        levels.append(AdminLevel(entry["boundaryType"], places, entry["simplifiedGeometryGeoJSON"], credit))
    return sorted(levels, key=lambda level: level.name)


def _rows(file: File) -> pd.DataFrame:
    shapes = read_shapes(file)
    rows = pd.DataFrame({"name": shapes.labels("shapeName"), "other_name": "", "polygon": shapes.geometry})
    codes = shapes.labels("shapeISO") if "shapeISO" in shapes.properties else pd.Series("", rows.index)
    return rows.assign(code=codes.where(codes.str.fullmatch(r"[A-Z]{2}-\w+"), ""))
