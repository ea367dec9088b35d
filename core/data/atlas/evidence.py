"""What names and codes say about each region, layer by layer. Nothing is decided here."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import isnan

from .gazetteer import CORE_NAME, COUNTRIES, FULL_NAME, Entry, Gazetteer, Place
from .labels import Label, Reading
from .names import code_key, core_key, full_key, is_common, kind_of

NAME_SYSTEMS = (FULL_NAME, CORE_NAME)
# A region's own point may be a weather station outside it, but not further out than this.
MARGIN_DEG = 1.5


@dataclass(frozen=True)
class Candidate:
    place: Place
    is_exact: bool = False
    """Whether the name says what kind of place it is, in the very words that the atlas has."""
    is_qualified: bool = False
    """Whether the table also says where the place lies, and is right."""
    is_coded: bool = False
    """Whether it has the region's code, in a system that the table is believed to use."""
    doubt: str = ""
    """What speaks against it, in words for the user."""


Candidates = dict[str, list[Candidate]]
"""By region."""


class Evidence:
    """Everything that the gazetteer has under the names, qualifiers and codes of some labels."""

    def __init__(self, labels: Collection[Label], gazetteer: Gazetteer) -> None:
        readings = [reading for label in labels for reading in label.readings]
        qualifiers = {text for reading in readings for text in reading.qualifiers} | {label.parent for label in labels}
        keys = {key for reading in readings for key in reading.keys} | {label.code for label in labels}
        keys |= {key for text in qualifiers for key in _keys_of_qualifier(text)}
        self._entries = gazetteer.look_up(keys)
        self._meanings = {text: self._meaning(text) for text in qualifiers}

    def _meaning(self, qualifier: str) -> set[str]:
        """The ids of the places that a qualifier may stand for."""
        return {entry.place.id for key in _keys_of_qualifier(qualifier) for entry in self._entries[key]}

    def by_code(self, label: Label) -> list[Entry]:
        """The places that have the label's code, in any system."""
        entries = [entry for entry in self._entries[label.code] if entry.system not in NAME_SYSTEMS]
        return [entry for entry in entries if is_near(label, entry.place)]

    def by_name(self, label: Label) -> dict[str, list[Candidate]]:
        """For each layer, the places that the label's name may mean: those without a doubt, if there are any."""
        layers: dict[str, dict[str, Candidate]] = defaultdict(dict)
        for reading in label.readings:
            for place, is_exact in self._named(reading):
                candidate = self._weighed(label, reading, place, is_exact)
                earlier = layers[place.layer].get(place.id)
                if earlier is None or (earlier.doubt and not candidate.doubt):
                    layers[place.layer][place.id] = candidate
        return {layer: likeliest(list(found.values())) for layer, found in layers.items()}

    def _named(self, reading: Reading) -> Iterator[tuple[Place, bool]]:
        full, own, core = reading.keys
        yield from ((place, True) for system, place in self._entries[full] if system == FULL_NAME)
        for key in dict.fromkeys([own, core]):
            yield from ((place, False) for system, place in self._entries[key] if system in NAME_SYSTEMS)

    def _weighed(self, label: Label, reading: Reading, place: Place, is_exact: bool) -> Candidate:
        surroundings = {place.id, *place.within.split("|")}
        is_qualified = False
        doubt = ""
        for text in reading.qualifiers:
            if self._meanings[text] & surroundings:
                is_qualified = True
            elif not text.isdecimal():
                doubt = f"The table adds “{text}”."
        if self._meanings[label.parent] & surroundings:
            is_qualified = True
        elif self._meanings[label.parent] and not is_common(label.parent):
            doubt = f"The table puts it in {label.parent}."
        is_own_spelling = is_exact and kind_of(reading.name) == label.kind
        if not is_own_spelling and not _is_of_kind(label, reading, place):
            doubt = "The table calls it another kind of place."
        if not is_near(label, place):
            doubt = "The table's coordinates lie elsewhere."
        full, own, _ = reading.keys
        return Candidate(place, is_exact and full != own, is_qualified, doubt=doubt)


def _keys_of_qualifier(text: str) -> list[str]:
    return [key for key in (full_key(text), core_key(text), code_key(text)) if key]


def _is_of_kind(label: Label, reading: Reading, place: Place) -> bool:
    """Whether a label that says "city", "county" or "province" may mean this place."""
    kind = kind_of(reading.name) if reading.qualifiers else label.kind
    if not kind:
        return True
    if place.layer == COUNTRIES:
        return False
    if kind == "province":
        return place.kind != "city"
    return place.kind in (kind, "")


def likeliest(candidates: list[Candidate]) -> list[Candidate]:
    """Those with nothing against them, and of these the ones with more than a name for them."""
    sound = [candidate for candidate in candidates if not candidate.doubt]
    return [candidate for candidate in sound if candidate.is_qualified] or sound or candidates


def is_near(label: Label, place: Place) -> bool:
    """Whether the table's own coordinates, if it has any, agree with a place."""
    if isnan(label.lat) or isnan(label.lon):
        return True
    in_latitude = place.south - MARGIN_DEG <= label.lat <= place.north + MARGIN_DEG
    return in_latitude and place.west - MARGIN_DEG <= label.lon <= place.east + MARGIN_DEG
