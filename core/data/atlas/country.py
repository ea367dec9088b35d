"""Which country a table is about, where the atlas does not have its regions. It is a guess for the user to confirm."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd
import shapely

from ...errors import DataError
from ..contents import Contents
from ..matching import plain_words
from .gazetteer import COUNTRIES, FULL_NAME, shipped
from .gisco import COUNTRIES as NUTS_COUNTRIES
from .gisco import nuts_codes
from .labels import Label, labels_of
from .match import match_regions
from .names import full_key

# Words for a district that only one country uses.
OWN_WORDS = {"landkreis": "DEU", "kreisfreie": "DEU", "powiat": "POL", "jaras": "HUN", "partido": "ARG",
             "kabupaten": "IDN", "woreda": "ETH", "ilcesi": "TUR"}  # fmt: skip
LONGEST_NAME_WORDS = 3


def country_named(name: str) -> str:
    """The ISO code of a country, from a name in any language or from an ISO code."""
    matches = match_regions(pd.DataFrame({"region": [name]}), heading="country", layers=[COUNTRIES])
    if name not in matches.sure:
        raise DataError(f"Tiller knows no one country called '{name}'. Give its ISO code, such as DEU.")
    return matches.sure[name].id


def likely_country(dataset: Contents) -> str:
    """An ISO code, from the first clue that there is: coordinates, codes, provinces, words, the dataset's name."""
    labels = labels_of(dataset.regions)
    clues = (
        _by_coordinates(dataset.regions),
        (NUTS_COUNTRIES[code[:2]] for code in nuts_codes(list(dataset.regions["region"]))),
        _by_provinces(labels),
        (OWN_WORDS[word] for label in labels for word in plain_words(label.name) if word in OWN_WORDS),
        _by_title(dataset.name),
    )
    for clue in clues:
        if counts := Counter(clue):
            return counts.most_common(1)[0][0]
    return ""


def _by_coordinates(regions: pd.DataFrame) -> Iterator[str]:
    located = regions.dropna(subset=["lat", "lon"])
    if len(located):
        countries = shipped().layers[COUNTRIES]
        tree = shapely.STRtree(shipped().polygons(countries))
        _, inside = tree.query(shapely.points(located["lon"], located["lat"]), predicate="within")
        yield from (countries[position].id for position in inside)


def _by_provinces(labels: list[Label]) -> Iterator[str]:
    provinces = {label.parent for label in labels if label.parent}
    provinces |= {text for label in labels for reading in label.readings for text in reading.qualifiers}
    if provinces:
        matches = match_regions(pd.DataFrame({"region": sorted(provinces)}))
        yield from (place.country for place in matches.sure.values())


def _by_title(title: str) -> Iterator[str]:
    words = plain_words(title)
    lengths = range(LONGEST_NAME_WORDS, 0, -1)
    keys = [full_key(" ".join(words[start : start + length])) for length in lengths for start in range(len(words))]
    entries = shipped().look_up(keys)
    for key in keys:
        yield from (place.id for system, place in entries[key] if system == FULL_NAME and place.layer == COUNTRIES)
