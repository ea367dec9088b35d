"""Make the atlas in assets/atlas: `python scripts/make_atlas.py COUNTRIES DIVISIONS COUNTIES ISO_CODES`.

COUNTRIES and DIVISIONS are Natural Earth's 1:10m shapefiles of version 5, `ne_10m_admin_0_countries_lakes.shp` and
`ne_10m_admin_1_states_provinces_lakes.shp`. COUNTIES is `counties-10m.json` of us-atlas 3, the Census Bureau's
cartographic boundaries. All three are in the public domain. ISO_CODES is `iso_3166-2.json` of Debian's iso-codes.
Only codes are taken from it: those that Natural Earth lacks, and which of its own ISO has since given to another place.

The tables in scripts/atlas add names and codes that the sources lack, and mend their mistakes.
"""

import difflib
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import shapely

from tiller.core.data.atlas.gazetteer import COUNTRIES, FOLDER, US_COUNTIES, extents, key_table
from tiller.core.data.atlas.names import Kind, core_key, kind_of, own_words
from tiller.core.data.files import File
from tiller.core.data.layers import read_shapes

TABLES = Path(__file__).parent / "atlas"
LANGUAGES = ["ar", "bn", "de", "es", "fa", "fr", "el", "he", "hi", "hu", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru",
             "sv", "tr", "uk", "ur", "vi", "zh", "zht"]  # fmt: skip
DIVISION_DETAIL_DEG, COUNTRY_DETAIL_DEG, GRID_DEG = 0.012, 0.06, 0.001
# Natural Earth draws who holds a place. Statistics follow ISO 3166, and so does the atlas.
COUNTED_WITH = {"SOL": "SOM", "CYN": "CYP", "KOS": "XKX", "KAB": "KAZ", "RUS-283": "UKR", "RUS-5482": "UKR"}
# Where Natural Earth's divisions lie below a level that statistics also use, the column that names that level.
REGION_COLUMNS = dict.fromkeys(["FRA", "ESP", "ITA", "BEL", "HUN", "PHL", "BFA", "GIN", "SVN", "UGA"], "region")
REGION_COLUMNS["GBR"] = "geonunit"
FRENCH_REGIONS_UNTIL_2015 = {
    "Alsace": "67 68",
    "Aquitaine": "24 33 40 47 64",
    "Auvergne": "03 15 43 63",
    "Basse-Normandie": "14 50 61",
    "Bourgogne": "21 58 71 89",
    "Bretagne": "22 29 35 56",
    "Centre": "18 28 36 37 41 45",
    "Champagne-Ardenne": "08 10 51 52",
    "Corse": "2A 2B",
    "Franche-Comté": "25 39 70 90",
    "Haute-Normandie": "27 76",
    "Île-de-France": "75 77 78 91 92 93 94 95",
    "Languedoc-Roussillon": "11 30 34 48 66",
    "Limousin": "19 23 87",
    "Lorraine": "54 55 57 88",
    "Midi-Pyrénées": "09 12 31 32 46 65 81 82",
    "Nord-Pas-de-Calais": "59 62",
    "Pays de la Loire": "44 49 53 72 85",
    "Picardie": "02 60 80",
    "Poitou-Charentes": "16 17 79 86",
    "Provence-Alpes-Côte d'Azur": "04 05 06 13 83 84",
    "Rhône-Alpes": "01 07 26 38 42 69 73 74",
}
# Where people write the second half of a division's ISO code by itself, as in "Wichita, KS".
ABBREVIATING = ("USA", "CAN", "AUS", "BRA", "DEU", "CHE", "ITA", "IND", "MEX")
# Where Natural Earth's own names are old or have lost their accents.
SHOWN_IN_ENGLISH = ("UKR", "RUS", "KAZ", "CHN", "ROU", "TUR", "PAK", "EGY")
FIRST_CITY_FIPS = 500  # in a state, independent cities are numbered from here
STATES_WITH_CITIES = ("24", "29", "32", "51")
CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґ"
RUSSIAN = "a b v g d e e zh z i y k l m n o p r s t u f kh ts ch sh shch ' y ' e yu ya i i e g"
RUSSIAN_AS_SCHOLARS = "a b v g d e e z z i j k l m n o p r s t u f h c c s sc ' y ' e ju ja i i e g"
UKRAINIAN = "a b v h d e e zh z y i k l m n o p r s t u f kh ts ch sh shch ' y ' e iu ia i i ie g"
ROMANISED = {country: [("ru", RUSSIAN), ("ru", RUSSIAN_AS_SCHOLARS)] for country in ("RUS", "BLR", "KAZ", "KGZ")}
ROMANISED["UKR"] = [("uk", UKRAINIAN)]
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
ALIKE = 0.6


@dataclass
class Draft:
    """A place on its way into the atlas. The first of its `names` is the one shown."""

    id: str
    layer: str
    country: str
    shape: shapely.Geometry
    names: list[str]
    translations: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)
    """Older and local names. The source has more mistakes among these than among the translations."""
    codes: list[tuple[str, str]] = field(default_factory=list)
    kind: Kind = ""
    parent: str = ""
    within: list[str] = field(default_factory=list)

    @property
    def all_names(self) -> list[str]:
        return [*self.names, *self.translations, *self.variants]


def main(countries: Path, divisions: Path, counties: Path, iso_codes: Path) -> None:
    nations = read_layer(countries)
    ids = dict(zip(nations["ADM0_A3"], nations["ISO_A3_EH"], strict=True)) | COUNTED_WITH
    rows = read_layer(divisions)
    rows["country"] = rows["adm1_code"].map(COUNTED_WITH).fillna(rows["adm0_a3"].map(ids))
    rows = rows[rows["country"].notna() & ~rows["country"].isin(["-99", "ATA"])]
    rows["geometry"] = shapely.make_valid(rows.geometry.to_numpy(), method="structure", keep_collapsed=False)

    drafts = list(country_drafts(nations, rows))
    rows = without_enclosed_cities(rows)
    rows["geometry"] = simplified(rows.geometry.to_numpy(), DIVISION_DETAIL_DEG)
    iso_entries = json.loads(iso_codes.read_text(encoding="utf-8"))["3166-2"]
    parts = list(division_drafts(rows, names_by_code(iso_entries)))
    add_current_codes(parts, rows, names_by_code(entry for entry in iso_entries if "parent" not in entry))
    drafts += [*parts, *region_drafts(rows, parts), *county_drafts(counties, parts)]
    drop_shared_codes(drafts)
    add_own_tables(drafts)
    drop_borrowed_names(drafts)
    write(drafts)


def read_layer(path: Path) -> pd.DataFrame:
    rows = geopandas.read_file(path)
    return rows.fillna(dict.fromkeys(rows.select_dtypes("str"), ""))


def table(name: str) -> pd.DataFrame:
    return pd.read_csv(TABLES / name, dtype="str", keep_default_na=False, encoding="utf-8")


def simplified(shapes: np.ndarray, detail_deg: float) -> np.ndarray:
    """Fewer points, with each shared border still the same on both sides."""
    coarse = shapely.make_valid(shapely.coverage_simplify(shapes, detail_deg), method="structure", keep_collapsed=False)
    rounded = shapely.set_precision(coarse, GRID_DEG)
    return np.where(shapely.is_empty(rounded), shapes, rounded)


def split(texts: Iterable[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split("|") if name.strip()]


def country_drafts(nations: pd.DataFrame, divisions: pd.DataFrame) -> Iterator[Draft]:
    outlines = divisions.groupby("country")["geometry"].agg(lambda parts: shapely.union_all(parts.to_numpy()))
    shapes = dict(zip(outlines.index, simplified(outlines.to_numpy(), COUNTRY_DETAIL_DEG), strict=True))
    nations = nations.assign(id=nations["ISO_A3_EH"].mask(nations["ADM0_A3"] == "KOS", "XKX"))
    # Outlying islands share their country's code. The most populous row is the country.
    for row in nations.sort_values("POP_EST").drop_duplicates("id", keep="last").to_dict("records"):
        if row["id"] not in shapes:
            continue
        names = split(row[column] for column in ("NAME_LONG", "NAME_EN", "NAME", "ADMIN", "FORMAL_EN", "NAME_SORT"))
        foreign = split(row[f"NAME_{language.upper()}"] for language in LANGUAGES)
        written = {"ISO alpha-2": row["ISO_A2_EH"], "ISO alpha-3": row["ISO_A3_EH"], "M49": row["ISO_N3_EH"]}
        codes = [(system, code) for system, code in written.items() if code != "-99"]
        yield Draft(row["id"], COUNTRIES, row["id"], shapes[row["id"]], names, foreign, codes=codes)


def without_enclosed_cities(rows: pd.DataFrame) -> pd.DataFrame:
    """The divisions, with the cities that statistics count in the county around them merged into it."""
    rows = rows.set_index("adm1_code", drop=False)
    corrections = table("corrections.csv").query("merge_into != ''")
    merges = dict(zip(corrections["place"], corrections["merge_into"], strict=True))
    hungary = rows[rows["country"] == "HUN"]
    counties = hungary[hungary["type_en"] == "County"]
    for city, shape in hungary[hungary["type_en"] == "Urban county"].geometry.items():
        shared_border = shapely.length(shapely.intersection(counties.geometry.to_numpy(), shape))
        merges[city] = counties.index[shared_border.argmax()]
    for city, county in merges.items():
        rows.loc[county, "geometry"] = shapely.union(rows.geometry[county], rows.geometry[city])
    return rows.drop(index=list(merges)).reset_index(drop=True)


def names_by_code(iso_entries: Iterable[dict[str, str]]) -> dict[str, str]:
    """A second spelling, in square brackets, is left out."""
    return {entry["code"]: entry["name"].partition(" [")[0] for entry in iso_entries}


def division_drafts(rows: pd.DataFrame, iso_names: dict[str, str]) -> Iterator[Draft]:
    corrections = table("corrections.csv").set_index("place").to_dict("index")
    named = rows[rows["name"] != ""]
    for row in named[named.duplicated("country", keep=False)].to_dict("records"):
        correction = corrections.get(row["adm1_code"], {})
        names = split([correction.get("name", "")])
        draft = Draft(row["adm1_code"], f"{row['country']}/divisions", row["country"], row["geometry"], names)
        if not names:
            columns = ("name_en", "name") if row["country"] in SHOWN_IN_ENGLISH else ("name", "name_en")
            draft.names = split(row[column] for column in columns)
            draft.translations = translations(row)
            draft.variants = variants(row, draft.all_names)
        draft.kind = correction.get("kind") or division_kind(row)
        draft.within = [row["country"]]
        draft.codes = list(division_codes(row, draft.all_names, iso_names))
        yield draft


def translations(row: dict[str, Any]) -> list[str]:
    """A division's name in other languages, and as it is written where its own letters are not to hand."""
    names = split(row[f"name_{language}"] for language in LANGUAGES)
    for language, letters in ROMANISED.get(row["country"], []):
        latin = str.maketrans(dict(zip(CYRILLIC, letters.split(), strict=True)))
        names.append(row[f"name_{language}"].lower().translate(latin).replace("'", ""))
    if row["country"] in ("DEU", "AUT", "CHE"):
        names.append(row["name"].translate(UMLAUTS))
    return names


def variants(row: dict[str, Any], known: list[str]) -> list[str]:
    names = split([row["name_alt"], row["name_local"]])
    # This name comes from a join that sometimes took a neighbour's, so it must be like one of the others.
    if any(likeness(row["gn_name"], name) >= ALIKE for name in [*known, *names]):
        names.append(row["gn_name"])
    return names


def division_kind(row: dict[str, Any]) -> Kind:
    if re.search(r"City|Federal District|Capital|Town", row["type_en"]) or kind_of(row["name"]) == "city":
        return "city"
    types = f"{row['type_en']} {row['type']}".replace("|", " ").split()
    is_district = any(kind_of(word) == "district" for word in types) or kind_of(row["name_en"]) == "district"
    return "district" if is_district or row["country"] == "GBR" else "province"


def division_codes(row: dict[str, Any], names: list[str], iso_names: dict[str, str]) -> Iterator[tuple[str, str]]:
    code = row["iso_3166_2"].strip()
    if not re.fullmatch(r"[A-Z]{2}-\w+", code):
        return
    if code in iso_names and not is_still_its_code(code, names, iso_names):
        return
    yield "ISO 3166-2", code
    own_half = code[3:]
    if row["country"] in ABBREVIATING and own_half.isalpha():
        yield "abbreviation", own_half
    if row["country"] == "USA":
        yield "state FIPS", row["fips"].removeprefix("US")
    if row["country"] == "FRA" and own_half[0].isdecimal():
        yield "INSEE", own_half


def is_still_its_code(code: str, names: list[str], iso_names: dict[str, str]) -> bool:
    """Whether ISO gives a code to a place of one of these names, or of a like name when no other code has theirs."""
    keys = set(map(core_key, names)) - {""}
    named = [other for other, name in iso_names.items() if other[:2] == code[:2] and core_key(name) in keys]
    if named:
        return code in named
    return any(likeness(name, iso_names[code]) >= ALIKE for name in names)


def add_current_codes(drafts: list[Draft], rows: pd.DataFrame, iso_names: dict[str, str]) -> None:
    """Give ISO's newer codes to the places of their names. One that once meant another place stays out."""
    prefixes = rows.groupby("country")["iso_a2"].agg(lambda codes: codes.mode()[0])
    holders = defaultdict(list)
    for draft in drafts:
        for key in set(map(core_key, draft.all_names)) - {""}:
            holders[prefixes[draft.country], key].append(draft)
    keys = {code: (code[:2], core_key(name)) for code, name in iso_names.items()}
    uses = Counter(keys.values())
    old_codes = set(rows["iso_3166_2"].str.strip())
    for code, named in keys.items():
        if code in old_codes or uses[named] > 1 or len(holders[named]) != 1:
            continue
        (draft,) = holders[named]
        if draft.country not in REGION_COLUMNS and not any(own in iso_names for _, own in draft.codes):
            draft.codes.append(("ISO 3166-2", code))


def likeness(name: str, other: str) -> float:
    ours, theirs = core_key(name), core_key(other)
    return difflib.SequenceMatcher(None, ours, theirs).ratio() if ours and theirs else 0


def region_drafts(rows: pd.DataFrame, divisions: list[Draft]) -> Iterator[Draft]:
    """Groups of divisions, such as the regions of Italy. Each division learns which it lies in."""
    by_id = {draft.id: draft for draft in divisions}
    for country, column in REGION_COLUMNS.items():
        for name, members in rows[(rows["country"] == country) & (rows[column] != "")].groupby(column):
            region = united(f"{country}/regions", str(name), [by_id[code] for code in members["adm1_code"]])
            if country in ("FRA", "ITA"):
                region.codes = [("ISO 3166-2", members["region_cod"].iloc[0].strip())]
            yield region
    departments = {code: draft for draft in divisions for system, code in draft.codes if system == "INSEE"}
    for name, numbers in FRENCH_REGIONS_UNTIL_2015.items():
        yield united("FRA/regions until 2015", name, [departments[number] for number in numbers.split()])


def united(layer: str, name: str, members: list[Draft]) -> Draft:
    country = members[0].country
    shape = shapely.union_all([member.shape for member in members])
    shown = {"Canary Is.": "Canarias", "Foral de Navarra": "Navarra", "Valenciana": "Comunitat Valenciana",
             "Flemish": "Flanders", "Walloon": "Wallonia", "Capital Region": "Brussels", "Apulia": "Puglia",
             "Sicily": "Sicilia", "Great Southern Plain": "Southern Great Plain"}.get(name, name)  # fmt: skip
    short_names = [part for part in re.split(r" ?[()]", name) if part]
    region = Draft(f"{layer}/{name}", layer, country, shape, [shown, *short_names], kind="province", within=[country])
    for member in members:
        member.parent = member.parent or shown
        member.within.append(region.id)
    return region


def county_drafts(path: Path, divisions: list[Draft]) -> Iterator[Draft]:
    states = {code: draft for draft in divisions for system, code in draft.codes if system == "state FIPS"}
    layer = read_shapes(File.at(path))
    shapes = shapely.set_precision(layer.geometry, GRID_DEG)
    for fips, name, shape in zip(layer.labels("id"), layer.labels("name"), shapes, strict=True):
        state = states.get(fips[:2])
        if state is None or shape.area == 0:
            continue
        is_city = fips[:2] in STATES_WITH_CITIES and int(fips[2:]) >= FIRST_CITY_FIPS
        draft = Draft(f"USA-{fips}", US_COUNTIES, "USA", shape, [name], codes=[("county FIPS", fips)])
        draft.kind = "city" if is_city else "district"
        draft.parent, draft.within = state.names[0], ["USA", state.id]
        yield draft


def add_own_tables(drafts: list[Draft]) -> None:
    by_id = {draft.id: draft for draft in drafts}
    for place, names in table("names.csv").itertuples(index=False):
        by_id[place].names += split([names])
    for place, system, code in table("codes.csv").itertuples(index=False):
        by_id[place].codes.append((system, code))


def drop_borrowed_names(drafts: list[Draft]) -> None:
    """Take from each division the names that another place of its country has a better claim to.

    Natural Earth gives some provinces their region's name, or a neighbour's, among their variants.
    """
    divisions = [draft for draft in drafts if draft.layer not in (COUNTRIES, US_COUNTIES)]
    claims = defaultdict(set)
    for draft in divisions:
        for name in draft.names:
            for key in (core_key(name), *own_words(name)):
                claims[draft.country, key].add(draft.id)
    for kind in ("translations", "variants"):
        for draft in divisions:
            own = {core_key(name) for name in draft.names}
            keys = {name: core_key(name) for name in getattr(draft, kind)}
            free = [name for name, key in keys.items() if key in own or claims[draft.country, key] <= {draft.id}]
            setattr(draft, kind, free)
        for draft in divisions:
            for name in getattr(draft, kind):
                claims[draft.country, core_key(name)].add(draft.id)


def drop_shared_codes(drafts: list[Draft]) -> None:
    """A code that the source gives to two places of one layer is wrong for one of them."""
    uses = Counter((draft.layer, code) for draft in drafts for code in set(draft.codes))
    for draft in drafts:
        draft.codes = [code for code in draft.codes if uses[draft.layer, code] == 1]


def polygons_of(shape: shapely.Geometry) -> shapely.Geometry:
    """The shape without the lines that rounding makes of its slivers."""
    if shape.geom_type != "GeometryCollection":
        return shape
    return shapely.union_all([part for part in shape.geoms if part.area > 0])


def write(drafts: list[Draft]) -> None:
    shapes = np.array([polygons_of(draft.shape) for draft in drafts], dtype=object)
    facts = [
        (draft.id, draft.layer, draft.country, draft.names[0], draft.parent, "|".join(draft.within), draft.kind)
        for draft in drafts
    ]
    places = pd.DataFrame(facts, columns=["id", "layer", "country", "name", "parent", "within", "kind"])
    names = ((draft.id, name) for draft in drafts for name in draft.all_names)
    codes = ((draft.id, system, code) for draft in drafts for system, code in draft.codes)
    tables = {
        "places": places.join(extents(shapes)),
        "keys": key_table(names, codes).sort_values(["key", "system", "place"]),
        "shapes": places[["id"]].assign(wkb=shapely.to_wkb(shapes)),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, rows in tables.items():
        rows.to_parquet(FOLDER / f"{name}.parquet", index=False, compression="zstd", compression_level=15)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
