"""Deciding which of a file's labels is which region."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from .tables import key
from .tables.cells import FOOTNOTE, FOOTNOTE_SIGN

NEAR = 0.75
MOST_NEAR_MISSES = 300
# Letters that Unicode does not split into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"})


def label_key(label: str) -> str:
    """A code or name without case, accents, punctuation, spaces or leading zeros."""
    if number := re.fullmatch(r"\s*0*(\d+)(\.0)?\s*", label):
        return number[1]
    return "".join(plain_words(label))


def plain_words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return key(text).translate(_PLAIN_LETTERS).replace("_", " ").split()


def usual_spelling(labels: pd.Series, times: pd.DataFrame | None = None) -> pd.Series:
    """Spellings that differ in case, accents, punctuation, leading zeros or a footnote, as the commonest of them.

    Those whose rows share one of their `times` are different places, and stay apart.
    """
    counts = labels.value_counts()
    spellings: dict[str, list[str]] = {}
    bare: dict[str, str] = {}
    for label in counts.index:
        plain = re.sub(f"(?:{FOOTNOTE})$", "", label)
        bare[label] = plain if plain in counts else re.sub(f"(?:{FOOTNOTE_SIGN})$", "", label)
        spellings.setdefault(label_key(bare[label]) or label, []).append(label)
    usual: dict[str, str] = {}
    for first, *others in spellings.values():
        if others and (times is None or not _overlap(labels, [first, *others], times)):
            usual |= dict.fromkeys([first, *others], bare[first])
    return labels.replace(usual) if usual else labels


def _overlap(labels: pd.Series, spellings: list[str], times: pd.DataFrame) -> bool:
    own = labels.isin(spellings)
    return bool(times[own].assign(label=labels[own]).drop_duplicates().duplicated(list(times)).any())


class RegionIndex:
    """Finds a region by its code or, failing that, its name. A spelling that two regions share finds neither."""

    def __init__(self, regions: pd.DataFrame) -> None:
        self.names: dict[str, str] = dict(zip(regions["region"], regions.get("name", regions["region"]), strict=True))
        by_code = _unambiguous((code, code) for code in self.names)
        by_name = _unambiguous((str(name), code) for code, name in self.names.items())
        self._by_key = by_name | by_code

    def find(self, label: str) -> str | None:
        return label if label in self.names else self._by_key.get(label_key(label))

    def match(self, labels: Iterable[str]) -> dict[str, str]:
        """The region of each label that has one."""
        return {label: region for label in labels if (region := self.find(label)) is not None}

    def near_misses(self, regions: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
        """For each region, the label that is most like its name. Similar codes prove nothing and are not offered."""
        spare = {label_key(label): label for label in labels}
        offers = {}
        for region in list(regions)[:MOST_NEAR_MISSES]:
            name = label_key(str(self.names[region]))
            if (found := _nearest(name, spare)) is not None:
                offers[region] = spare.pop(found)
        return offers


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    owners = defaultdict(set)
    for label, region in pairs:
        owners[label_key(label)].add(region)
    return {spelling: regions.pop() for spelling, regions in owners.items() if spelling and len(regions) == 1}


def _nearest(name: str, keys: Mapping[str, str]) -> str | None:
    if re.search(r"\d", name):
        return None
    longer_or_shorter = [other for other in keys if min(len(other), len(name)) > 3 and (other in name or name in other)]
    close = longer_or_shorter if len(longer_or_shorter) == 1 else difflib.get_close_matches(name, keys, 1, NEAR)
    return close[0] if close else None
