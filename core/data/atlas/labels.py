"""What a table says of each region, taken apart for looking up."""

import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..contents import PARENT
from .names import PARTICLES, Kind, code_key, core_key, full_key, is_common, kind_of, own_words

# Countries that have been split or joined, and groups of countries. No present-day place may stand in for them.
NO_PLACES = """
    USSR|Soviet Union|Czechoslovakia|Yugoslavia|Yugoslav SFR|Serbia and Montenegro|Belgium-Luxembourg|Ethiopia PDR|
    Ethiopia (former)|Sudan (former)|Former Sudan|East Germany|West Germany|German Democratic Republic|North Yemen|
    South Yemen|Yemen Arab Republic|Yemen People's Republic|North Vietnam|South Vietnam|East Pakistan|West Pakistan|
    Netherlands Antilles|World|Africa|Americas|America|Asia|Europe|Oceania|European Union|Euro area|Caribbean|Melanesia|
    Polynesia|Central America|North America|Northern America|South America|Central Africa|Middle Africa|Southern Africa|
    Northern Africa|Eastern Africa|Western Africa|Australia and New Zealand|URSS|UdSSR|СССР|Tchécoslovaquie|
    Checoslovaquia|Tschechoslowakei|Чехословакия|Yougoslavie|Jugoslawien|Югославия|RDA|DDR|SUN|CSK|YUG|SCG|ANT|WLD
"""
NO_PLACE_KEYS = frozenset(map(full_key, NO_PLACES.split("|")))
GROUP_CODE = re.compile(r"(EU|EA)\d\d(_\d+)?|OWID_\w+")
LONGEST_NAME = 150
QUALIFIED = re.compile(r"(.+?)\s*\(([^()]*)\)|(.+)(?:,\s*|\s[-–]\s)(.+)")
FOOTNOTE_MARK = re.compile(r"\s*(\(\w\)|\[\w\]|\s\d\))$")
ABBREVIATION = re.compile(r"[A-Z]{2}")


@dataclass(frozen=True)
class Reading:
    """One way to read a label: a name, and what else the label says, such as the state."""

    name: str
    qualifiers: tuple[str, ...] = ()
    in_full: bool = False
    """Whether it counts only where the atlas has these very words."""

    @cached_property
    def keys(self) -> tuple[str, str, str]:
        """The name in full; the same without words such as "County"; and its core."""
        if self.in_full:
            return full_key(self.name), "", ""
        return full_key(self.name), "".join(own_words(self.name)), core_key(self.name)


@dataclass(frozen=True)
class Label:
    region: str
    name: str
    """Empty where the table has only a number."""
    parent: str
    lat: float
    lon: float

    @cached_property
    def code(self) -> str:
        return code_key(self.region)

    @property
    def has_own_name(self) -> bool:
        """Whether there is a name beside the code, so that each can be checked against the other."""
        return bool(self.name) and self.name != self.region

    @cached_property
    def kind(self) -> Kind:
        return kind_of(re.sub(r"\W+[A-Z]{2}\)?$", "", self.name))

    @cached_property
    def is_no_place(self) -> bool:
        return full_key(self.name) in NO_PLACE_KEYS or bool(GROUP_CODE.fullmatch(self.name))

    @cached_property
    def is_common(self) -> bool:
        return bool(self.name) and is_common(self.name)

    @property
    def core(self) -> str:
        """The key of the name without its qualifiers."""
        return core_key(self.readings[-1].name) if self.readings else ""

    @cached_property
    def readings(self) -> list[Reading]:
        """The name whole; turned round, as in "Rioja, La"; with its qualifiers set apart; and in each language."""
        if len(self.name) > LONGEST_NAME:
            return []
        name = FOOTNOTE_MARK.sub("", self.name.removesuffix(f" ({self.region})"))
        if self.parent:
            name = name.removesuffix(f", {self.parent}")
        readings = []
        qualifiers: tuple[str, ...] = ()
        while parts := QUALIFIED.fullmatch(name):
            head, tail = (part for part in parts.groups() if part is not None)
            is_state = bool(ABBREVIATION.fullmatch(tail))  # the CO of Colorado does not mean "county"
            readings.append(Reading(name, qualifiers, in_full=is_state))
            readings.append(Reading(f"{tail} {head}", qualifiers, in_full=True))
            name = head
            if is_state or tail.isdecimal() or not PARTICLES.issuperset(own_words(tail)):
                qualifiers = (*qualifiers, tail)
        readings.append(Reading(name, qualifiers))
        if name.count("/") == 1:
            first, second = name.split("/")
            readings += [Reading(first, (*qualifiers, second)), Reading(second, (*qualifiers, first))]
        return readings if name else []


def labels_of(regions: pd.DataFrame) -> list[Label]:
    """A label for each row of a dataset's `regions`. Only its column `region` is needed."""
    table = regions.reindex(columns=["region", "name", PARENT, "lat", "lon"])
    codes = table["region"].astype("str")
    names = table["name"].astype("str").fillna(codes)
    names = names.where(names.map(lambda name: any(map(str.isalpha, name))), "")
    parents = table[PARENT].astype("str").fillna("")
    columns = (codes, names, parents, table["lat"], table["lon"])
    return [Label(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]
