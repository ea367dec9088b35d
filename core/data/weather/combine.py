"""From one or many weather files to the weather of a dataset's regions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ...errors import DataError
from ...geo import distance_km
from ...text import counted, some
from ..compact import ByRegion, end_to_end, is_long, plain
from ..ledger import joined, with_rows_unused
from ..matching import RegionIndex
from ..tables import key
from .checks import check_weather
from .record import Weather
from .splice import spliced

FARTHEST_KM = 75
NO_WEATHER_FOR = "There is no weather for"
# What people put beside a place in a file's name, as in "weather_Pest_2000-2020".
NOT_A_PLACE = r"(?<![^_])(weather|climate|daily|monthly|met|data|nasa|power|(19|20)\d\d)(?![^_])"


def weather_for_regions(parts: Sequence[Weather], regions: pd.DataFrame) -> Weather:
    """The files' weather under the regions' codes.

    A place in a file belongs to the region that its label, its station or the file's name matches. A region left
    without weather takes the nearest place that no name has claimed.
    """
    if len({(part.monthly, "days" in part.table) for part in parts}) > 1:
        monthly = some(part.name for part in parts if part.monthly)
        raise DataError(f"{monthly}: weather by month or dekad cannot be mixed with another step. Load one kind.")
    kinds: dict[tuple[str, ...], list[Weather]] = {}
    for part in parts:
        kinds.setdefault(part.variables, []).append(part)
    if len(kinds) > 1 and len(set(chain(*kinds))) == len(list(chain(*kinds))):
        return _side_by_side([_of_one_kind(kind, regions) for kind in kinds.values()])
    return _of_one_kind(parts, regions)


def _side_by_side(parts: list[Weather]) -> Weather:
    """Records of different variables, such as rain from one service and temperature from another, as one."""
    table = pd.concat([plain(part.table) for part in parts]).groupby(["region", "date"], as_index=False).first()
    places = pd.concat([part.places for part in parts]).drop_duplicates("region")
    return replace(_rechecked(parts, table), places=places, ledger=joined(part.ledger for part in parts))


def _of_one_kind(parts: Sequence[Weather], regions: pd.DataFrame) -> Weather:
    index = RegionIndex(regions)
    stations = pd.concat([_stations(number, part, index) for number, part in enumerate(parts)], ignore_index=True)
    links, notes = _linked(stations, regions)
    if links.empty:
        raise DataError(
            f"{some(part.name for part in parts)}: no weather matches a region. The weather is for"
            f" {some(stations['title'].unique())}, while the yields have {some(index.names.values())}. Add a region"
            " column with the yields' codes or names, or name each file after its region."
        )
    by_source: dict[str, list[Weather]] = {}
    for number, own in links.groupby("part"):
        by_source.setdefault(parts[number].source, []).append(_relabelled(parts[number], own))
    weather, *others = sorted(map(_merged, by_source.values()), key=lambda merged: -len(merged.table))
    for other in others:
        weather = spliced(weather.complete(), other.complete())

    if len(unused := stations[~stations["station"].isin(links["station"])]):
        notes.append(f"The weather of {some(unused['title'].unique())} matches no region, and is not used.")
    served = set(links["region"])
    if lacking := [name for region, name in index.names.items() if region not in served]:
        notes.append(f"{NO_WEATHER_FOR} {len(lacking):,} of {len(index.names):,} regions: {some(lacking)}.")
    places = links.dropna(subset="lat").drop_duplicates("region")[["region", "lat", "lon"]].reset_index(drop=True)
    ledger = joined(_accounted(part, unused["label"][unused["part"] == number]) for number, part in enumerate(parts))
    return replace(weather, places=places, notes=(*weather.notes, *notes), ledger=ledger)


def _accounted(part: Weather, unused_labels: pd.Series) -> pd.DataFrame:
    count = sum(part.file_rows.get(label, 0) for label in unused_labels)
    return with_rows_unused(part.ledger, count, "their place matches no region")


def _stations(number: int, part: Weather, index: RegionIndex) -> pd.DataFrame:
    """A row for each place in a file, with the region that it names."""
    labels = list(ByRegion(part.table).regions) if "region" in part.table else [""]
    stem = PurePosixPath(part.name.removesuffix(".gz")).stem
    other_names = [stem, part.station, re.sub(NOT_A_PLACE, "", key(stem))]
    by_file = next(filter(None, map(index.find, other_names)), None) if len(labels) == 1 else None
    stations = pd.DataFrame({"part": number, "label": labels, "station": [f"{number} {label}" for label in labels]})
    stations["region"] = pd.Series([index.find(label) or by_file for label in labels], dtype="str")
    stations["title"] = [label or part.station or part.name for label in labels]
    points = part.places.set_index("region")[["lat", "lon"]].astype(float)
    return stations.join(points, on="label")


def _linked(stations: pd.DataFrame, regions: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The stations that serve each region, and a note of those that were chosen by distance."""
    named, spare = stations[stations["region"].notna()], stations[stations["region"].isna()]
    waiting = regions[~regions["region"].isin(named["region"])].reindex(columns=["region", "lat", "lon"])
    located = spare.dropna(subset=["lat", "lon"])
    one_place = len(spare[["lat", "lon"]].round(1).drop_duplicates()) == spare["label"].nunique() == 1
    if one_place and len(regions) == len(waiting) == 1 and (located.empty or waiting["lat"].isna().all()):
        note = f"The weather of {spare['title'].iloc[0]} is used for the only region, {waiting['region'].iloc[0]}."
        return spare.assign(region=waiting["region"].iloc[0]), [note]
    links, chosen = [named], []
    for region, lat, lon in waiting.dropna().itertuples(index=False) if len(located) else ():
        distance = distance_km(lat, lon, located["lat"].to_numpy(), located["lon"].to_numpy())
        if distance.min() <= FARTHEST_KM:
            links.append(located[distance <= distance.min() + 0.5].assign(region=region))
            chosen.append(f"{links[-1]['title'].iloc[0]} for {region} ({distance.min():.0f} km)")
    return pd.concat(links), [f"The nearest weather is used: {some(chosen)}."] if chosen else []


def _relabelled(part: Weather, links: pd.DataFrame) -> Weather:
    table = part.table
    stations = ByRegion(table if "region" in table else table.assign(region=""))
    if "region" in table and links["label"].equals(links["region"]) and len(links) == len(stations.regions):
        return part
    links = links.sort_values("region", kind="stable")
    regions = pd.Categorical(links["region"]).repeat(stations.counts()[links["label"]].to_numpy())
    table = stations.of(links["label"]).drop(columns="region").reset_index(drop=True)
    table.insert(0, "region", regions)
    repairs = links[["label", "region"]].merge(part.repairs.rename(columns={"region": "label"})).drop(columns="label")
    renamed = replace(part, table=table, repairs=repairs)
    return _rechecked([renamed]) if links["region"].duplicated().any() else renamed


def _merged(parts: list[Weather]) -> Weather:
    if len(parts) > 1:
        return _rechecked(parts)
    only = parts[0]
    return only if is_long(only.table) else replace(only, table=plain(only.table))


def _rechecked(parts: list[Weather], table: pd.DataFrame | None = None) -> Weather:
    """Files of one source as one record, checked for overlaps and for gaps between the files."""
    table = end_to_end([part.table for part in parts]) if table is None else table
    table.index = pd.Index(np.full(len(table), -1, np.int8))
    whole = check_weather(
        table, some((part.name for part in parts), 3), monthly=parts[0].monthly, is_fragment=parts[0].is_fragment
    )
    return replace(
        whole,
        source=parts[0].source,
        notes=tuple(dict.fromkeys([*_notes_of(parts), *whole.notes])),
        repairs=pd.concat([part.repairs for part in (*parts, whole)], ignore_index=True),
        left_out=pd.concat([part.left_out for part in parts], ignore_index=True),
    )


def _notes_of(parts: list[Weather]) -> list[str]:
    """What is said of many files in the same words is said once."""
    names_by_remark: dict[str, list[str]] = {}
    for part in parts:
        for note in part.notes:
            name = part.name if note.startswith(part.name) else ""
            names_by_remark.setdefault(note.removeprefix(name), []).append(name)
    notes = []
    for remark, (first, *others) in names_by_remark.items():
        also = f" (like {counted(len(others), 'other file')})" if first and others else ""
        notes.append(f"{first}{also}{remark}")
    return notes
