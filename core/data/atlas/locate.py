"""Giving a dataset's regions the polygons, points, names and provinces of their places."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from ...errors import DataError
from ...text import counted, some
from ..boundaries import points_inside
from ..contents import PARENT, PLACE, Contents, distinct_names
from ..ledger import used_as
from ..weather.header import POWER
from .gazetteer import Gazetteer, Place
from .match import Matches, match_regions

D = TypeVar("D", bound=Contents)

NOTE_START = "The atlas placed"
CODE = re.compile(r"[A-Z]{2,3}|[A-Z]{2}[-_.][A-Z]{1,3}|[^a-z]*\d[^a-z ]*")


def match_dataset(dataset: Contents, **options: Any) -> Matches:
    """The sure and the doubtful places of a dataset's regions. `options` are those of `match_regions`."""
    headings = dataset.ledger["column"][dataset.ledger["fate"] == used_as("region")]
    heading = " ".join(headings.dropna().head(1))  # the yields come first
    return match_regions(dataset.regions, heading=heading, region_word=dataset.region_word, **options)


def has_atlas_places(dataset: Contents) -> bool:
    """Whether any of a dataset's polygons came from the atlas or a service."""
    return any(note.startswith(NOTE_START) for note in dataset.notes)


def without_polygon(dataset: Contents) -> list[str]:
    """The regions that have no polygon."""
    regions = dataset.regions["region"]
    return list(regions if dataset.shapes is None else regions[~regions.isin(dataset.shapes.index)])


def with_places(dataset: D, matches: Matches | None = None, answers: Mapping[str, str] | None = None) -> D:
    """The dataset with the places that are sure. Polygons, points and provinces that it has already stay.

    Parameters:
        matches: from `find_places`. By default, those of the shipped atlas.
        answers: by region, the id of its place, or "" for none. An answer also replaces what the region has.
    """
    matches = matches or match_dataset(dataset, suggest=False)
    places = dict(matches.sure)
    for region, answer in (answers or {}).items():
        if region not in dataset.names.index:
            raise DataError(f"The dataset has no region '{region}'. It has {some(dataset.names.index)}.")
        if answer and answer not in matches.gazetteer.places:
            raise DataError(f"No place has the id '{answer}'. Give one of those that are listed with the question.")
        places.pop(region, None)
        if answer:
            places[region] = matches.gazetteer.places[answer]
    return placed(_unplaced(dataset, list(answers or ()), matches.sure), places, matches.gazetteer)


def _unplaced(dataset: D, regions: list[str], old_places: Mapping[str, Place]) -> D:
    """The dataset with some regions off the map, and without the provinces and fetched weather of their old places."""
    if dataset.shapes is None or not dataset.shapes.index.isin(regions).any():
        return dataset
    drawn = dataset.shapes.index.intersection(regions)
    table = dataset.regions.copy()
    table.loc[table["region"].isin(drawn), PLACE] = None
    if PARENT in table:
        old_parents = {region: old_places[region].parent for region in drawn if region in old_places}
        table[PARENT] = table[PARENT].mask(table[PARENT] == table["region"].map(old_parents))
    shapes, weather = dataset.shapes.drop(drawn), dataset.weather
    if weather is not None and dataset.weather_source == POWER:
        weather = weather[~weather["region"].isin(drawn)]
    return replace(
        dataset,
        regions=table,
        shapes=shapes if len(shapes) else None,
        weather=None if weather is None or weather.empty else weather,
    )


def placed(dataset: D, places: Mapping[str, Place], gazetteer: Gazetteer) -> D:
    """The dataset with what its regions lack taken from their `places`."""
    if not places:
        return dataset
    regions = _with_parents(dataset.regions.set_index("region"), places)
    lacking = without_polygon(dataset)
    new = {region: places[region] for region in lacking if region in places}
    if not new:
        return replace(dataset, regions=regions.reset_index())

    polygons = pd.Series(gazetteer.polygons(new.values()), pd.Index(list(new), dtype="str", name="region"))
    regions[PLACE] = regions[PLACE].fillna(points_inside(polygons))
    regions["name"] = _names(regions["name"], new)
    credits = sorted({gazetteer.credit(place.layer) for place in new.values()})
    unplaced = dataset.names[[region for region in lacking if region not in new]]
    note = f"{NOTE_START} {counted(len(new), dataset.region_word)}."
    if len(unplaced):
        note += f" It has no sure place for {some(unplaced)}."
    return replace(
        dataset,
        regions=regions.reset_index(),
        shapes=polygons if dataset.shapes is None else pd.concat([dataset.shapes, polygons]),
        credit=" ".join([dataset.credit, *(credit for credit in credits if credit not in dataset.credit)]).strip(),
        notes=(*(earlier for earlier in dataset.notes if not earlier.startswith(NOTE_START)), note),
    )


def _with_parents(regions: pd.DataFrame, places: Mapping[str, Place]) -> pd.DataFrame:
    """The table's own provinces come first. One of them is spelt its way for the regions that it leaves blank too."""
    known = pd.Series({region: place.parent for region, place in places.items() if place.parent}, dtype="str")
    if known.empty:
        return regions
    own = regions[PARENT] if PARENT in regions else pd.Series(index=regions.index, dtype="str")
    spelling = own.groupby(known).first().dropna()
    return regions.assign(**{PARENT: own.fillna(known.replace(spelling.to_dict()))})


def _names(names: pd.Series, places: Mapping[str, Place]) -> pd.Series:
    """Regions that had only a code get their place's name, with its state where two would be the same."""
    coded = {region: place for region, place in places.items() if names[region] == region and CODE.fullmatch(region)}
    found = pd.Series({region: place.name for region, place in coded.items()}, dtype="str")
    if found.duplicated().any():
        found = pd.Series({region: place.title for region, place in coded.items()}, dtype="str")
    return distinct_names(found.reindex(names.index).fillna(names))
