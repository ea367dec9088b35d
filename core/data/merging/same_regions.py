"""Which regions of a new table of yields are the dataset's own, however they are spelt."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ...errors import DataError
from ..contents import KEYS, YIELD
from ..dataset import Dataset
from ..matching import RegionIndex, label_key
from ..tables.cells import FOOTNOTE
from ..yields.figures import WHOLE_AREA
from ..yields.read import Yields
from ..yields.totals import totals_by_label

FEWEST_YEARS_IN_COMMON = 3
LEAST_SHARE_EQUAL = 0.8  # an office revises its last year or two
FEWEST_REGROUPED = 3
LEFT_OUT_AS_TOTAL = r"^(.*), \d{4}: a total of other regions$"


@dataclass(frozen=True)
class SameRegions:
    regions: dict[str, str]
    """For each label of the table that is used, its region: one of the dataset's, or a new one."""
    totals: tuple[str, ...]
    """The labels that only add up other regions."""
    alike: dict[str, str]
    """For regions that the table lacks in the years of its new labels, the label that may be the same place."""


def same_regions(dataset: Dataset, new: Yields, file: str, confirmed: Collection[tuple[str, str]]) -> SameRegions:
    """`confirmed` pairs a region of the dataset with its label in the table, or "" with a label that is new."""
    index = RegionIndex(dataset.regions)
    if list(new.names.index) == [WHOLE_AREA]:
        return SameRegions({WHOLE_AREA: _region_of_file(index, file)}, (), {})
    said = _as_said(index, new, confirmed)
    found = _by_spelling(dataset, index, new)
    found = {label: region for label, region in found.items() if label not in said}
    found |= {label: region for label, region in said.items() if region}
    strangers = [label for label in new.names.index if label not in found and label not in said]
    sums = _totals(dataset, new.names[strangers])
    unknown = new.names[strangers].drop(sums)
    their_years = new.rows["year"][new.rows["region"].isin(unknown.index)]
    beside_them = new.rows["region"][new.rows["year"].isin(their_years)].map(found)
    alike = _alike(index, unknown, set(beside_them))
    for region, label in list(alike.items()):
        if _has_same_yields(dataset, region, new, label):
            found[label] = region
        if label in found or _lie_apart(dataset, region, new.parents.get(label)):
            del alike[region]
    added = [label for label in new.names.index if label not in found and label not in sums]
    return SameRegions(found | {label: _new_key(label, index, new) for label in added}, tuple(sums), alike)


def _region_of_file(index: RegionIndex, file: str) -> str:
    region = next(iter(index.names)) if len(index.names) == 1 else index.find(PurePosixPath(file).stem)
    if region is None:
        raise DataError(f"{file} does not say which region it is about. Add a region column, or name it after one.")
    return region


def _as_said(index: RegionIndex, new: Yields, confirmed: Collection[tuple[str, str]]) -> dict[str, str]:
    labels = RegionIndex(new.names.rename_axis("region").reset_index(name="name"))
    said = {}
    for region, label in confirmed:
        own = index.find(region) if region else ""
        if own is not None and (theirs := labels.find(label)) is not None:
            said[theirs] = own
    return said


def _by_spelling(dataset: Dataset, index: RegionIndex, new: Yields) -> dict[str, str]:
    """By code or name, with or without the province."""
    found: dict[str, str] = {}
    for label in new.names.index:
        if label in index.names:
            found[label] = label
    for label, name in new.names.drop(list(found)).items():
        for spelling in _spellings(str(label), name, new.parents.get(label)):
            region = index.find(spelling)
            if region is not None and not _are_other_codes(str(label), region):
                found[str(label)] = region
                break
    namesakes = _in_other_provinces(dataset, new, found)
    return {label: region for label, region in found.items() if label not in namesakes}


def _spellings(label: str, name: str, parent: object) -> list[str]:
    plain = [label, name, re.sub(f"(?:{FOOTNOTE})$", "", label)]
    if not isinstance(parent, str):
        return plain
    return [f"{label}, {parent}", *plain, f"{name}, {parent}", label.removesuffix(f", {parent}")]


def _is_code(label: str) -> bool:
    return bool(re.fullmatch(r"[A-Z_.-]*\d[\w.-]*", label))


def _are_other_codes(label: str, region: str) -> bool:
    """Two codes that differ are two places, even under one name."""
    return _is_code(label) and _is_code(region) and label_key(label) != label_key(region)


def _in_other_provinces(dataset: Dataset, new: Yields, found: dict[str, str]) -> set[str]:
    """The labels that only share a region's name. A province that most of its regions agree on is only spelt anew."""
    if dataset.parents is None:
        return set()
    pairs = pd.DataFrame({"theirs": new.parents, "ours": pd.Series(found, dtype="str").map(dataset.parents)})
    listed = pairs.groupby("theirs")["theirs"].transform("size")
    pairs = pairs.assign(listed=listed).dropna()
    agreeing = pairs.groupby(["theirs", "ours"])["theirs"].transform("size")
    is_respelt = (agreeing > 1) & (agreeing > pairs["listed"] / 2)
    differs = pairs["theirs"].map(label_key) != pairs["ours"].map(label_key)
    if differs.sum() >= max(FEWEST_REGROUPED, len(new.names) / 2):
        return set()  # the table groups the same regions in another way
    return {label for label in pairs.index[differs & ~is_respelt] if not _is_code(label)}


def _totals(dataset: Dataset, names: pd.Series) -> list[str]:
    """One year is too little to prove a sum, so what the first reading found counts, and so do names and codes."""
    if names.empty:
        return []
    earlier = dataset.left_out["reason"].astype("str").str.extract(LEFT_OUT_AS_TOTAL)[0].dropna()
    known = set(map(label_key, earlier.unique()))
    every = pd.concat([dataset.names, names[~names.index.isin(dataset.names.index)]])
    by_label = totals_by_label(every)
    return [
        str(label)
        for label, name in names.items()
        if label in by_label or label_key(str(label)) in known or label_key(name) in known
    ]


def _alike(index: RegionIndex, names: pd.Series, taken: Collection[str]) -> dict[str, str]:
    labels = {name: str(label) for label, name in names.items()}
    lacking = [region for region in index.names if region not in taken]
    return {region: labels[name] for region, name in index.near_misses(lacking, labels).items()}


def _lie_apart(dataset: Dataset, region: str, parent: object) -> bool:
    own = None if dataset.parents is None else dataset.parents[region]
    return isinstance(own, str) and isinstance(parent, str) and label_key(own) != label_key(parent)


def _has_same_yields(dataset: Dataset, region: str, new: Yields, label: str) -> bool:
    ours = dataset.observed[dataset.observed["region"] == region]
    theirs = new.rows[new.rows["region"] == label].assign(region=region).dropna(subset=YIELD)
    both = ours[[*KEYS, YIELD]].merge(theirs[[*KEYS, YIELD]], on=KEYS, suffixes=("", "_new"))
    if len(both) < FEWEST_YEARS_IN_COMMON:
        return False
    return bool(np.isclose(both[YIELD], both[f"{YIELD}_new"], atol=0.005).mean() >= LEAST_SHARE_EQUAL)


def _new_key(label: str, index: RegionIndex, new: Yields) -> str:
    """A namesake of one of the dataset's regions gets its province."""
    parent = new.parents.get(label)
    if index.find(label) is not None and isinstance(parent, str) and not label.endswith(parent):
        return f"{label}, {parent}"
    return label
