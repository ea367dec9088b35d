"""Units of yield, area and production, and how offices spell them."""

import re
from dataclasses import dataclass

from ..tables import key

ACRE_HA = 0.40468564224
POUND_T = 0.00045359237
# Pounds in a bushel (USDA Agricultural Handbook 697). Wheat, and any crop not listed, has 60.
BUSHEL_LB = {"corn": 56, "maize": 56, "rye": 56, "sorghum": 56, "barley": 48, "buckwheat": 48, "oats": 32, "canola": 50}


@dataclass(frozen=True)
class Unit:
    measure: str
    """"yield", "area" or "production"."""
    label: str
    size: float
    """In t/ha, ha or t."""

    def size_for(self, crop: str) -> float:
        pounds = next((BUSHEL_LB[word] for word in key(crop).split("_") if word in BUSHEL_LB), 60)
        return self.size * pounds / 60 if re.search(r"\bbu\b", self.label) else self.size


MASSES = {
    "t": (1.0, "t|mt|tm|mg|tonnes?|tons?|tonnen|tonna|toneladas?|tonnellate|т|тонн"),
    "dt": (0.1, "dt|dz|q|qx|ql|qq|qtl|quintals?|quintaux|quintali|dezitonnen|hkg|centners?|ц|центнер\\w*"),
    "kg": (1e-3, "kgs?|kilos?|[kq]u?ilogram[ao]s|kilogram(?:me)?s?|кг"),
    "jin": (5e-4, "jin"),
    "hg": (1e-4, "hg"),
    "g": (1e-6, "g|grams?"),
    "bu": (60 * POUND_T, "bu|bushels?"),
    "lb": (POUND_T, "lbs?|pounds?"),
}
AREAS = {
    "ha": (1.0, "ha|hect|hectares?|hectareas?|hektare?|ettari|hectar|hm ?2|га|гектар\\w*"),
    "acre": (ACRE_HA, "ac|acres?"),
    "mu": (1 / 15, "mu"),
    "decare": (0.1, "da|decares?|dekar|dunams?|dunums?|10 ?a"),
    "feddan": (0.42, "feddans?"),
    "rai": (0.16, "rai"),
    "m²": (1e-4, "m ?2"),
    "km²": (100.0, "km2"),
}
SCALES = {"k": 1e3, "ths": 1e3, "thsd": 1e3, "thousand": 1e3, "thousands": 1e3, "tsd": 1e3, "mil": 1e3, "miles": 1e3,
          "ezer": 1e3, "тыс": 1e3, "000": 1e3, "000s": 1e3, "lakh": 1e5, "m": 1e6, "mio": 1e6, "million": 1e6,
          "millions": 1e6, **{f"1{'0' * zeros}": 10.0**zeros for zeros in range(1, 7)}}  # fmt: skip

_SCALE = f"(?:(?:{'|'.join(SCALES)}) (?:of |de )?)*"
_MASS = "|".join(words for _, words in MASSES.values())
_AREA = "|".join(words for _, words in AREAS.values())
UNIT = re.compile(
    rf"\b(?P<scale>{_SCALE})(?:metric )?(?:(?P<mass>{_MASS})"
    rf"(?:(?: dm)?(?: per| ?x| je| pro?| por| par| pe| an?)?"
    rf"(?: harvested)? ?(?P<per>{_AREA})(?: 1)?)?|(?P<area>{_AREA}))\b"
    r"(?: (?:x|in) (?P<after>thousands|millions|10+)\b)?"
)
PER_AREA = re.compile(
    rf"\b(?:per|je|pro|por|par|z|з|с|yield)(?: harvested| 1| одного)? (?:{_AREA})\b|\b(?:{_AREA}) yield\b"
)


def units_in(words: str) -> list[Unit]:
    """The units in a text of lower-case words, such as "production 1000 t"."""
    return [_unit(match) for match in UNIT.finditer(words)]


def yield_units_in(words: str) -> list[Unit]:
    """The same, where a mass and an area may stand apart, as in "yield per acre (tonnes)"."""
    units = units_in(words)
    if sorted(unit.measure for unit in units) != ["area", "production"] or not PER_AREA.search(words):
        return units
    area, mass = sorted(units, key=lambda unit: unit.measure)
    return [Unit("yield", f"{mass.label}/{area.label}", mass.size / area.size)]


def _unit(match: re.Match[str]) -> Unit:
    scale = 1.0
    for word in [*match["scale"].split(), match["after"]]:
        scale *= SCALES.get(word, 1)
    prefix = f"{scale:.0f} " if scale > 1 else ""
    if match["area"]:
        area, size = _named(AREAS, match["area"])
        return Unit("area", prefix + area, scale * size)
    mass, size = _named(MASSES, match["mass"])
    if not match["per"]:
        return Unit("production", prefix + mass, scale * size)
    area, per = _named(AREAS, match["per"])
    return Unit("yield", f"{prefix}{mass}/{area}", scale * size / per)


def _named(units: dict[str, tuple[float, str]], word: str) -> tuple[str, float]:
    return next((label, size) for label, (size, words) in units.items() if re.fullmatch(words, word))


YIELD_UNITS = {
    label: units_in(label.replace("/", " "))[0] for label in ("t/ha", "kg/ha", "dt/ha", "100 g/ha", "bu/acre", "kg/mu")
}
