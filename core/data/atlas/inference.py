"""Which country and level a table is about.

A name proves little by itself: there are Córdobas in three countries. So the table is set against each layer as a
whole, and a layer is sure only if it explains most of the table, and clearly more of it than any other does.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from ..matching import plain_words
from .evidence import Candidates
from .gazetteer import COUNTRIES, US_COUNTIES
from .labels import Label
from .names import kind_of

SURE_SHARE = 0.7
POSSIBLE_SHARE = 0.4
RIVAL_SHARE = 0.85
LEAST_TELLING_SHARE = 1 / 3  # of the names, that are not such as "North"
# Many countries have a Lincoln or a Kent, so counties that do not name their state must fit better.
BARE_COUNTIES_SHARE, FEWEST_BARE_COUNTIES = 0.9, 5
NAMESAKE_WEIGHT = 0.8
FEWEST_IN_FURTHER_COUNTRY = 3
PROVINCE_WORDS = ("state", "province", "oblast", "département", "governorate", "prefecture")
# Trial sites and towns often bear the name of their province.
SPOT = re.compile(r"\b(farm|field|site|village|town|city|station|location|locality|trial)s?\b")

Weights = dict[str, float]
"""By region: how well a layer explains it, from 0 to 1."""


def infer_layers(
    labels: Sequence[Label],
    found: Mapping[str, Candidates],
    unproven: Mapping[str, Candidates],
    heading: str,
    region_word: str,
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The layers that a table is about; and, if that is not sure, all those that it may be about.

    Parameters:
        found: by layer, the candidates by name and by believed codes.
        unproven: by layer, those by codes that may be valid by chance.
    """
    weights = {layer: _weights(candidates) for layer, candidates in found.items()}
    scores = _ranked(weights, region_word)
    common = {label.region for label in labels if label.is_common}
    layers = _with_further_countries(list(scores), weights, found, common)
    explained = {region for layer in layers for region in weights[layer]}
    totals = _wider_places(found, layers) - explained
    labels = [label for label in labels if label.region not in totals]
    if not layers or len(explained) < POSSIBLE_SHARE * len(labels):
        by_codes = tuple(sorted(unproven, key=lambda layer: -len(unproven[layer])))
        return by_codes[:1], by_codes

    best = layers[0]
    rivals = [layer for layer in scores if layer not in layers and _is_close(layer, scores[layer], len(explained))]
    qualified = {region for region in explained & found[best].keys() if found[best][region][0].is_qualified}
    is_proven = len(qualified) >= SURE_SHARE * len(labels)
    is_enough = is_proven or _are_names_enough(labels, explained, best)
    is_coded = any(options[0].is_coded for options in found[best].values())
    is_other_kind = not is_coded and _is_called_otherwise(found[best], heading, region_word)
    is_sure = is_enough and not rivals and not is_other_kind
    return layers, () if is_sure else (best, *rivals)


def _weights(candidates: Candidates) -> Weights:
    weights = {}
    for region, options in candidates.items():
        if not options[0].doubt:
            parents = {candidate.place.parent for candidate in options}
            weights[region] = 1.0 if len(parents) == 1 else NAMESAKE_WEIGHT
    return weights


def _ranked(weights: Mapping[str, Weights], region_word: str) -> dict[str, float]:
    """Each layer's score, the best first. Among those that fit alike, the user's word for a region decides."""
    scores = {layer: sum(weights[layer].values()) for layer in sorted(weights) if weights[layer]}
    suited = {layer: score for layer, score in scores.items() if _suits(layer, region_word)}
    if suited and max(suited.values()) > RIVAL_SHARE * max(scores.values()):
        scores = suited
    return dict(sorted(scores.items(), key=lambda entry: -entry[1]))


def _suits(layer: str, region_word: str) -> bool:
    if region_word == "country":
        return layer == COUNTRIES
    return region_word not in PROVINCE_WORDS or layer not in (COUNTRIES, US_COUNTIES)


def _with_further_countries(
    ranked: list[str], weights: Mapping[str, Weights], found: Mapping[str, Candidates], common: set[str]
) -> tuple[str, ...]:
    """The best layer, and those of other countries that have several more regions, or one with its code or country.

    The `common` regions, such as "North", do not count: beside a country's provinces they are its own totals.
    """
    layers = ranked[:1]
    if not layers or layers[0] in (COUNTRIES, US_COUNTIES):
        return tuple(layers)
    explained = set(weights[layers[0]])
    for layer in ranked[1:]:
        if layer in (COUNTRIES, US_COUNTIES) or _country_of(layer) in map(_country_of, layers):
            continue
        gain = set(weights[layer]) - explained - common
        if len(gain) >= FEWEST_IN_FURTHER_COUNTRY or any(found[layer][region][0].is_qualified for region in gain):
            layers.append(layer)
            explained |= gain
    return tuple(layers)


def _country_of(layer: str) -> str:
    return layer.partition("/")[0]


def _wider_places(found: Mapping[str, Candidates], layers: Collection[str]) -> set[str]:
    """The regions that are the country of these layers, or its larger regions. Tables list them among their parts."""
    countries = set(map(_country_of, layers))
    wider = set()
    for layer, candidates in found.items():
        if layer == COUNTRIES or "/regions" in layer:
            wider |= {region for region, options in candidates.items() if options[0].place.country in countries}
    return wider


def _is_close(layer: str, score: float, explained: int) -> bool:
    """Whether a layer is a rival to the best. Many a state has lent its name to a county somewhere."""
    return score >= explained if layer == US_COUNTIES else score > RIVAL_SHARE * explained


def _are_names_enough(labels: Sequence[Label], explained: set[str], layer: str) -> bool:
    share = len(explained) / len(labels)
    if layer == US_COUNTIES:
        return share >= BARE_COUNTIES_SHARE and len(explained) >= FEWEST_BARE_COUNTIES
    telling = [label for label in labels if label.region in explained and not label.is_common]
    return share >= SURE_SHARE and len(telling) >= LEAST_TELLING_SHARE * len(explained)


def _is_called_otherwise(candidates: Candidates, heading: str, region_word: str) -> bool:
    """Whether the table calls its regions sites, or calls districts what the layer has as provinces."""
    if SPOT.search(" ".join(plain_words(f"{heading} {region_word}"))):
        return True
    says_district = kind_of(heading) == "district" or region_word in ("district", "municipality")
    provinces = sum(options[0].place.kind == "province" for options in candidates.values())
    return says_district and provinces > len(candidates) / 2
