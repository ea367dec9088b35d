"""Which place each region is. A wrong match is worse than none, so whatever is open becomes a question."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from ..matching import plain_words
from .codes import SELF_EVIDENT, Coding, codings
from .evidence import Candidate, Candidates, Evidence, is_near, likeliest
from .gazetteer import CORE_NAME, Gazetteer, Place, shipped
from .inference import BARE_COUNTIES_SHARE, FEWEST_BARE_COUNTIES, infer_layers
from .labels import Label, labels_of
from .names import Kind, core_key

SMALL_CITY_SHARE = 0.1
SIMILAR, AS_SIMILAR_WITHIN = 0.75, 0.1
MOST_SUGGESTIONS = 300


@dataclass(frozen=True)
class Question:
    options: tuple[Place, ...]
    why: str


@dataclass(frozen=True, eq=False)
class Matches:
    """A region that is in neither `sure` nor `doubtful` has nothing like it in the layers."""

    gazetteer: Gazetteer
    layers: tuple[str, ...] = ()
    """The layer that the table seems to be about, or one for each of its countries."""
    sure: dict[str, Place] = field(default_factory=dict)
    doubtful: dict[str, Question] = field(default_factory=dict)
    rivals: tuple[str, ...] = ()
    """Where the layer itself is in doubt: those that it may be, the likeliest first."""

    def table(self, names: pd.Series) -> pd.DataFrame:
        """For each region of `names`: its `match` (sure, doubtful or none), its `place` or places, and their `id`."""
        rows = []
        for region, name in names.items():
            places: tuple[Place, ...] = ()
            match, why = "none", ""
            if region in self.sure:
                match, places = "sure", (self.sure[region],)
            elif region in self.doubtful:
                match, places, why = "doubtful", self.doubtful[region].options, self.doubtful[region].why
            titles, ids = "; ".join(place.title for place in places), "; ".join(place.id for place in places)
            rows.append((region, name, match, titles, ids, why))
        return pd.DataFrame(rows, columns=["region", "name", "match", "place", "id", "why"])


def match_regions(
    regions: pd.DataFrame,
    *,
    heading: str = "",
    region_word: str = "",
    layers: Collection[str] = (),
    gazetteer: Gazetteer | None = None,
    suggest: bool = True,
) -> Matches:
    """The places of `regions`, a table with `region` and perhaps `name`, `parent`, `lat` and `lon`.

    Parameters:
        heading: what the user's file called the column of regions, which may name a system of codes.
        region_word: what one region is called. It tells Georgia the state from Georgia the country.
        layers: the layers that the user says the regions belong to. By default they are inferred.
        suggest: whether to look for near spellings too, which is slow and only ever gives questions.
    """
    gazetteer = gazetteer or shipped()
    labels = [label for label in labels_of(regions) if not label.is_no_place]
    hints = " ".join(plain_words(f"{heading} {region_word}"))
    found, unproven = _candidates(labels, gazetteer, hints, layers)
    rivals: tuple[str, ...] = ()
    if not layers:
        layers, rivals = infer_layers(labels, found, unproven, heading, region_word)
    joined = _in_layers(found | unproven if rivals else found, layers)
    sure, doubtful = _settle(labels, joined)
    if rivals:
        why = "Too little of the table shows which country or level it is about."
        doubtful |= {region: Question((place,), why) for region, place in sure.items()}
        sure = {}
    if suggest:
        unknown = [label for label in labels if label.region not in joined]
        doubtful |= _suggestions(unknown, gazetteer, layers, taken=set(sure.values()))
    return Matches(gazetteer, tuple(layers), sure, doubtful, rivals)


def _candidates(
    labels: Sequence[Label], gazetteer: Gazetteer, hints: str, chosen: Collection[str]
) -> tuple[dict[str, Candidates], dict[str, Candidates]]:
    """By layer: what names and believed codes point to; and what codes point to that may be valid by chance."""
    evidence = Evidence(labels, gazetteer)
    found: dict[str, Candidates] = defaultdict(dict)
    for label in labels:
        for layer, candidates in evidence.by_name(label).items():
            found[layer][label.region] = candidates
    unproven = {}
    for layer, possible in codings(labels, found, evidence, gazetteer, hints).items():
        best = max(possible, key=lambda coding: (coding.is_believed, len(coding.places)))
        if best.is_believed or (layer in chosen and len(possible) == 1 and best.system not in SELF_EVIDENT):
            found[layer] = _with_codes(labels, found[layer], best)
        elif len(best.places) > len(found[layer]):
            unproven[layer] = _with_codes(labels, {}, best)
    searched = gazetteer.searched
    return _only(found, searched), _only(unproven, searched)


def _only(candidates: Mapping[str, Candidates], layers: Collection[str]) -> dict[str, Candidates]:
    return {layer: candidates[layer] for layer in layers if layer in candidates}


def _with_codes(labels: Sequence[Label], named: Candidates, coding: Coding) -> Candidates:
    """The candidates by name, narrowed, completed or put in doubt by the codes."""
    found = dict(named)
    for label in labels:
        coded = coding.places.get(label.region)
        if not coded:
            continue
        by_name = [candidate.place for candidate in named.get(label.region, ())] if label.has_own_name else []
        agreed = [place for place in coded if place in by_name]
        doubt = ""
        if by_name and not agreed:
            coded, doubt = coded + by_name, "Its code and its name point to different places."
        elif label.has_own_name and not agreed and coding.system not in SELF_EVIDENT and not _is_like(label, coded[0]):
            doubt = f"It has this {coding.system} code, but another name."
        found[label.region] = [
            Candidate(place, is_qualified=True, is_coded=True, doubt=doubt) for place in agreed or coded
        ]
    return found


def _is_like(label: Label, place: Place) -> bool:
    return bool(_most_alike(label.core, [core_key(place.name)]))


def _most_alike(key: str, others: Collection[str]) -> list[str]:
    """The one of `others` that is spelt most like a key, if any is much like it, and those that are nearly as like."""
    close = difflib.get_close_matches(key, others, cutoff=SIMILAR)
    likeness = {other: difflib.SequenceMatcher(None, other, key).ratio() for other in close}
    return [other for other in close if likeness[other] >= likeness[close[0]] - AS_SIMILAR_WITHIN]


def _in_layers(found: Mapping[str, Candidates], layers: Collection[str]) -> Candidates:
    joined: Candidates = defaultdict(list)
    for layer in layers:
        for region, candidates in found.get(layer, {}).items():
            joined[region] += candidates
    return {region: likeliest(options) for region, options in joined.items()}


def _settle(labels: Sequence[Label], candidates: Candidates) -> tuple[dict[str, Place], dict[str, Question]]:
    """Each region's one place, or else its question."""
    candidates = _in_common_parent(candidates)
    kinds = {label.region: label.kind for label in labels}
    candidates = {region: _of_kind(kinds[region], options) for region, options in candidates.items()}
    claimed = {options[0].place for options in candidates.values() if len(options) == 1 and not options[0].doubt}
    chosen: dict[str, Candidate] = {}
    questions = {}
    for label in labels:
        options = candidates.get(label.region)
        if not options:
            continue
        left = _among_namesakes(options, claimed) if len(options) > 1 else options
        if len(left) == 1 and not left[0].doubt:
            chosen[label.region] = left[0]
        else:
            why = options[0].doubt or "Several places have this name."
            questions[label.region] = Question(tuple(candidate.place for candidate in options), why)
    for region in _contested(chosen):
        questions[region] = Question((chosen.pop(region).place,), "Another region of the table matches it too.")
    return {region: candidate.place for region, candidate in chosen.items()}, questions


def _in_common_parent(candidates: Candidates) -> Candidates:
    """Where one state, and no other, has a place for nearly every name, its namesakes elsewhere are not meant."""
    counts = Counter(parent for options in candidates.values() for parent in {one.place.parent for one in options})
    common = [parent for parent, count in counts.items() if count >= BARE_COUNTIES_SHARE * len(candidates)]
    if len(common) != 1 or len(candidates) < FEWEST_BARE_COUNTIES:
        return candidates
    narrowed = {}
    for region, options in candidates.items():
        inside = [one for one in options if one.place.parent == common[0]]
        narrowed[region] = inside or [_as_stray(one, common[0]) for one in options]
    return narrowed


def _as_stray(candidate: Candidate, state: str) -> Candidate:
    """A lone county of another state is more often a misspelling of one at home."""
    if not state or candidate.is_qualified or candidate.place.kind == "province":
        return candidate
    return replace(candidate, doubt=candidate.doubt or f"Nearly all the others are in {state}.")


def _of_kind(kind: Kind, options: list[Candidate]) -> list[Candidate]:
    """Of a city and the county of the same name, the one that the label says it is."""
    if not kind:
        return options
    return [one for one in options if (one.place.kind == "city") == (kind == "city")] or options


def _among_namesakes(options: list[Candidate], claimed: set[Place]) -> list[Candidate]:
    """The namesakes that are left when the rest of the table, and the spelling, have had their say."""
    options = [candidate for candidate in options if candidate.place not in claimed] or options
    cities = [candidate for candidate in options if candidate.place.kind == "city"]
    if len(options) == 2 and len(cities) == 1:
        (city,) = cities
        (country_side,) = (candidate for candidate in options if candidate is not city)
        # The crop of "Buenos Aires" is the province's, not that of the city within it.
        is_small = city.place.area_km2 < SMALL_CITY_SHARE * country_side.place.area_km2
        return [country_side] if is_small and city.place.within == country_side.place.within else options
    exact = [candidate for candidate in options if candidate.is_exact]
    is_one_area = len({candidate.place.within for candidate in options}) == 1
    return exact if exact and is_one_area else options


def _contested(chosen: Mapping[str, Candidate]) -> list[str]:
    """The regions that share their place with another, unless one alone has its code."""
    claims = defaultdict(list)
    for region, candidate in chosen.items():
        claims[candidate.place].append(region)
    contested = []
    for regions in claims.values():
        if len(regions) > 1:
            proven = [region for region in regions if chosen[region].is_coded]
            contested += [region for region in regions if [region] != proven]
    return contested


def _suggestions(
    labels: Sequence[Label], gazetteer: Gazetteer, layers: Collection[str], taken: set[Place]
) -> dict[str, Question]:
    """For names that the layers lack, the free places that are spelt most like them."""
    if not labels or not layers:
        return {}
    rows = gazetteer.keys_of(layers, CORE_NAME)
    free = defaultdict(list)
    for key, place in zip(rows["key"].tolist(), rows["place"].tolist(), strict=True):
        if gazetteer.places[place] not in taken:
            free[key].append(gazetteer.places[place])
    questions = {}
    for label in [label for label in labels if label.core][:MOST_SUGGESTIONS]:
        keys = _most_alike(label.core, free)
        places = dict.fromkeys(place for key in keys for place in free[key] if is_near(label, place))
        if places:
            questions[label.region] = Question(tuple(places), "The atlas has only a similar name.")
    return questions
