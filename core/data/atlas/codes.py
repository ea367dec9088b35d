"""Whether a table's codes belong to a system. Row numbers are valid FAOSTAT codes too, so validity is not enough."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from .evidence import Candidate, Evidence
from .gazetteer import Gazetteer, Place
from .labels import Label

# Codes that can hardly be anything else.
SELF_EVIDENT = ("ISO 3166-2", "NUTS")
# The words of a heading that name a system.
HEADINGS = {
    "ISO alpha-2": r"\b(iso\w*|country|geo)\b",
    "ISO alpha-3": r"\b(iso\w*|country|geo)\b",
    "M49": r"\b(m49|iso\w*|un code)\b",
    "FAOSTAT": r"\bfao",
    "state FIPS": r"\bstate ?(fips|ansi|fp)\b|\b(fips|ansi) state\b",
    "county FIPS": r"\b(\w*fips|geoid|ansi)\b",
    "INSEE": r"\binsee\b",
}
# Other countries number their départements too, but few have so many.
FEWEST_FRENCH_DEPARTEMENTS = 40
LETTERS = 26
NEIGHBOURS = (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5)
LEAST_AGREEMENT = 0.8
LEAST_VALID = 0.7
MOST_CHANCE = 0.001
MOST_CODES_TESTED = 200


@dataclass(frozen=True)
class Coding:
    """A system of codes that a table seems to use for one layer."""

    system: str
    places: dict[str, list[Place]]
    """By region, for those whose code is valid."""
    is_believed: bool
    """If not, the codes are only valid, and may be so by chance."""


def codings(
    labels: Sequence[Label],
    named: Mapping[str, Mapping[str, list[Candidate]]],
    evidence: Evidence,
    gazetteer: Gazetteer,
    heading: str,
) -> dict[str, list[Coding]]:
    """For each layer, the systems that the labels' codes may belong to. `named` is by layer, then by region."""
    valid: dict[tuple[str, str], dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for label in labels:
        for system, place in evidence.by_code(label):
            valid[place.layer, system][label.region].append(place)
    with_names = {label.region for label in labels if label.has_own_name}
    found = defaultdict(list)
    for (layer, system), places in valid.items():
        checked = [region for region in places if region in with_names]
        if system in SELF_EVIDENT:
            is_believed = not _names_disagree(checked, places, named.get(layer, {}))
        elif len(checked) > len(places) / 2:
            is_believed = _names_agree(checked, places, named.get(layer, {}))
            if not is_believed:
                continue
        elif len(places) < LEAST_VALID * len(labels):
            continue
        elif _is_named(system, heading, labels):
            is_believed = True
        elif _is_row_numbers(labels):
            continue
        else:
            known = set(gazetteer.keys_of([layer], system)["key"])
            is_believed = _chance(labels, known) < MOST_CHANCE
        found[layer].append(Coding(system, dict(places), is_believed))
    return dict(found)


def _is_named(system: str, heading: str, labels: Sequence[Label]) -> bool:
    """Whether the heading of the codes says which system they belong to."""
    if system == "INSEE" and "departement" in heading and len(labels) >= FEWEST_FRENCH_DEPARTEMENTS:
        return not _is_row_numbers(labels)
    return system in HEADINGS and bool(re.search(HEADINGS[system], heading))


def _agreeing(regions: list[str], coded: Mapping[str, list[Place]], named: Mapping[str, list[Candidate]]) -> int:
    return sum(any(candidate.place in coded[region] for candidate in named.get(region, ())) for region in regions)


def _names_agree(regions: list[str], coded: Mapping[str, list[Place]], named: Mapping[str, list[Candidate]]) -> bool:
    return _agreeing(regions, coded, named) >= LEAST_AGREEMENT * len(regions)


def _names_disagree(regions: list[str], coded: Mapping[str, list[Place]], named: Mapping[str, list[Candidate]]) -> bool:
    """Names that the atlas does not know, as in a language that it lacks, say nothing either way."""
    return not _names_agree([region for region in regions if region in named], coded, named)


def _is_row_numbers(labels: Sequence[Label]) -> bool:
    """Whether the codes count up without a gap."""
    if not all(label.code.isdecimal() for label in labels):
        return False
    numbers = {int(label.code) for label in labels}
    return max(numbers) - min(numbers) < len(numbers)


def _chance(labels: Sequence[Label], known: set[str]) -> float:
    """The probability that so many codes of some other system would be valid in this one (a binomial tail)."""
    step = len(labels) // MOST_CODES_TESTED + 1
    codes = [label.code for label in labels[::step]]
    valid = [code for code in codes if code in known]
    if not valid:
        return 1
    density = fmean(_density(code, known) for code in valid)
    outcomes = range(len(valid), len(codes) + 1)
    return sum(comb(len(codes), hits) * density**hits * (1 - density) ** (len(codes) - hits) for hits in outcomes)


def _density(code: str, known: set[str]) -> float:
    """The share of codes like this one that are valid: its neighbours if it is a number, or any of its length."""
    if code.isdecimal():
        valid = sum(str(int(code) + step) in known for step in NEIGHBOURS)
        return (valid + 1) / (len(NEIGHBOURS) + 1)
    return min(len(known) / LETTERS ** len(code), 1)
