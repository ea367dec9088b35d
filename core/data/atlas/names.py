"""Place names reduced to keys, so that "Province of Córdoba", "CORDOBA" and "Córdoba (provincia)" meet.

The shipped atlas holds keys made by this module. After a change here, run `scripts/make_atlas.py` again.
"""

import re
from functools import lru_cache
from typing import Literal

from ..matching import plain_words

Kind = Literal["city", "district", "province", ""]
"""What a name says that it is. A district is any unit that usually lies below a province, such as a county."""


def _words(text: str) -> frozenset[str]:
    return frozenset(plain_words(text))


KIND_WORDS: dict[Kind, frozenset[str]] = {
    "city": _words(
        "city municipiul stadt kreisfreie kreisfr krfr stadtkreis ville ciudad cidade città miasto város grad oraș "
        "kota город г горсовет місто м қаласы град"
    ),
    "district": _words(
        "county co parish borough district distrito distretto kreis landkreis lk lkr powiat okres járás raion rayon "
        "raionul arrondissement municipality municipio partido comarca kabupaten ilçe ilçesi tehsil woreda condado "
        "comté район"
    ),
    "province": _words(
        "province provincia provincie provinz provinsi prov state estado état region regione região regiunea "
        "oblast oblasti oblysy obl krai kray kraj territory governorate gouvernorat muhafazat prefecture "
        "department departement departamento depto voivodeship województwo woj bundesland freistaat canton kanton "
        "megye vármegye județul județ județean län lääni fylke maakond apskritis županija ili wilaya wilayat viloyati "
        "aimag ostan comunidad comunitat community principado область обл край облысы вобласць محافظة ولاية استان"
    ),
}
TITLES = _words(
    "republic republica république respublika autonomous autónoma autonome foral sheng shi zizhiqu okrug республика"
)
PARTICLES = _words("of de del della di do da du des d la le l and et y e und")
SHORT_FORMS = {"st": "saint", "ste": "sainte", "sankt": "saint", "dem": "democratic", "rep": "republic"}
# Chinese, Japanese and Korean join the kind to the name.
JOINED_KIND = re.compile(r"(?<=\w\w)((?:壮族|回族|维吾尔)?自治区|特别行政区|省|市|県|府|都)$")
# Every country has a north. Such a name is no evidence of which country a table is about.
COMMON_WORDS = _words(
    "north south east west central centre center middle upper lower northern southern eastern western northeast "
    "northwest southeast southwest northeastern northwestern southeastern southwestern far coast coastal littoral "
    "highlands lowlands plateau plains lakes valley hills islands capital national federal midlands "
    "nord sud est ouest ost ovest norte sur sul este oeste leste centro noord zuid oost mitte oriental occidental"
)
SHORTEST_LATIN_CORE = 3


def _spelt_out(name: str) -> list[str]:
    return [SHORT_FORMS.get(word, word) for word in plain_words(name.replace("&", " and ")) if word != "the"]


def full_key(name: str) -> str:
    """All the words of a name, without case, accents, punctuation or spaces."""
    return "".join(_spelt_out(name))


def own_words(name: str) -> list[str]:
    """The words of a name without a leading number, and without those that say what kind of place it is."""
    words = _spelt_out(JOINED_KIND.sub("", name.strip()))
    if words and words[0].isdecimal():
        words = words[1:]
    return [word for word in words if word not in TITLES and not _kind_of_word(word)]


def core_key(name: str) -> str:
    """A name's own words in alphabetical order, without particles. It is "" where too little is left."""
    words = own_words(name)
    # The last word always stays, as in "Kent, DE".
    kept = [word for word in words[:-1] if word not in PARTICLES] + words[-1:]
    core = "".join(sorted(kept))
    is_too_short = core.isascii() and len(core) < SHORTEST_LATIN_CORE
    return "" if is_too_short or core.isdecimal() else core


@lru_cache(maxsize=10_000)
def kind_of(name: str) -> Kind:
    """What a name says that it is. "Charles City County" is a county, and "Kreisfreie Stadt" a city."""
    kinds = [kind for word in plain_words(name) if (kind := _kind_of_word(word))]
    if "city" in kinds and kinds[-1] != "district":
        return "city"
    return kinds[-1] if kinds else ""


def _kind_of_word(word: str) -> Kind:
    for kind, words in KIND_WORDS.items():
        if word in words:
            return kind
    return ""


@lru_cache(maxsize=10_000)
def is_common(name: str) -> bool:
    """Whether a name is such as "North-West Region", which any country may have."""
    return all(word in COMMON_WORDS or word in PARTICLES for word in own_words(name))


def code_key(code: str) -> str:
    """A code in capitals, without leading zeros. A separator counts: FR-21 is Côte-d'Or, and FR21 is Champagne."""
    written = code.strip().lstrip("'").upper()
    if number := re.fullmatch(r"0*(\d+)(\.0)?", written):
        return number[1]
    return re.sub(r"[-_. ]+", "-", written)
