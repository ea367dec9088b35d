"""Which columns say where and when."""

import re
from dataclasses import dataclass

import pandas as pd

from ..matching import usual_spelling
from ..tables import Table, key
from ..tables.dates import year_in
from .wording import words_of

YEAR_HEADINGS = ("harvest_year", "year", "crop_year", "yr", "jahr", "erntejahr", "ano", "anio", "annee", "anno", "ev",
                 "rok", "jaar", "yil", "yıl", "год", "рік", "年份", "年")  # fmt: skip
TIME_HEADINGS = ("season", "marketing_year", "campaign", "campagne", "time_period", "time", "period", "ref_date",
                 "date")  # fmt: skip
SOWING = re.compile(r"\b(sow|plant|seed|siembra|semis|aussaat)")
PLACE = re.compile(
    r"\b(regions?|regione|county|counties|dist|districts?|departamento|provinces?|provincia|prefecture|state|country|entity|geo|geoid|"
    r"nuts\d?|adm\d?|admin\d?|fips|ags|iso\d?|location|site|place|zone|municipality|municipio|city|town|village|farm|"
    r"field|territory|department|departement|oblast|governorate|\w*kreis|stadt|bundesland|megye|varmegye|pays|pais|"
    r"регион|область|раион|地区|省份?|县|市)\b"
)
NEVER_PLACE = re.compile(r"\b(season|date|variety|cultivar|source|flag|notes?|comments?|status|type|freq)\b")
COARSE = re.compile(r"\b(state|province|provincia|country|bundesland|省份?)\b")
CODE = re.compile(r"\b(id|code|codigo|cod|kod|key|fips|geoid|ags|iso\d?|ansi|nuts\d?|schlussel)\b")
# What a region is called, by the words of a heading or of a dataset's name.
REGION_WORDS = {
    "county": r"count(y|ies)|\w*megye|fips", "district": r"districts?|\w*kreise?|раион", "state": r"states?|bundesland",
    "province": r"provinc(es?|ias?)|省份?", "département": r"departements?", "department": r"departa?mento?s?",
    "prefecture": r"prefectures?", "municipality": r"municip\w+", "country": r"countr(y|ies)|entity|pays|pais",
    "oblast": r"oblast|область", "governorate": r"governorates?", "village": r"villages?", "farm": r"farms?",
    "field": r"fields?", "site": r"sites?",
}  # fmt: skip


def region_word_in(text: str) -> str:
    """The last word of a text that names a kind of region, such as "state"; or nothing."""
    words = reversed(words_of(text).replace("united states", "").split())
    return next((kind for word in words for kind, pattern in REGION_WORDS.items() if re.fullmatch(pattern, word)), "")


@dataclass(frozen=True)
class Places:
    region: str | None = None
    name: str | None = None
    parent: str | None = None
    """The province or state, which tells namesakes apart."""

    def labels(self, table: Table) -> pd.DataFrame:
        columns = {"region": self.region, "name": self.name, "parent": self.parent}
        text = {role: table.text(column) if column else "" for role, column in columns.items()}
        return pd.DataFrame(text, index=table.cells.index)


def find_year(table: Table) -> str | None:
    """The year of harvest. A column that says so comes first, and a year of sowing is never taken for it."""
    words = {column: words_of(column) for column in table.columns if not SOWING.search(words_of(column))}
    for harvest, heading in words.items():
        if set(heading.split()) - {"of", *YEAR_HEADINGS} == {"harvest"} and table.is_year(harvest):
            return harvest
    if column := table.find(*YEAR_HEADINGS):
        return column if "harvest" in key(column) else _season_column(table, column) or column
    timed = [column for name in TIME_HEADINGS if (column := table.find(name))]
    worded = [column for column, heading in words.items() if set(heading.split()) & set(YEAR_HEADINGS)]
    first = [] if any(map(year_in, table.columns)) else [column for column in table.columns[:6] if column in words]
    return next((column for column in (*timed, *worded, *first) if table.is_year(column)), None)


def _season_column(table: Table, year: str) -> str | None:
    """Where 1969 stands beside 1969/70, it is the year of sowing, and the season gives the harvest."""
    sown = table.text(year).head(20)
    for column in table.columns[:8]:
        seasons = table.text(column).head(20)
        if (
            seasons.str.fullmatch(r"\d{4}[-/]\d{2,4}").all()
            and (seasons.str[:4] == sown).all()
            and table.is_year(column)
        ):
            return column
    return None


def is_place_heading(heading: str) -> bool:
    words = words_of(heading)
    return words in ("name", "nazwa", "id", "code", "cod", "kod", "codigo", "land") or bool(PLACE.search(words))


def find_places(table: Table, taken: set[str | None], chosen: str | None = None) -> Places:
    """The finest column of places, with the columns that hold their names and their provinces."""
    free = [column for column in table.columns if column not in taken and not year_in(column)]
    free = [column for column in free if table.roles.get(column, "name") in ("name", "region")]
    named = [column for column in free if is_place_heading(column) and _could_label(table, column)]
    named += [column for column in table.columns[:3] if column in free and _is_unheaded_label(table, column)]
    worded = [column for column in free if not table.is_numeric(column)]
    unnamed = [column for column in worded if not NEVER_PLACE.search(words_of(column))]
    candidates = [column for column in named if key(column) != "id"] or named or unnamed[:1]
    if chosen is None and not candidates:
        return Places()
    text = {column: table.text(column) for column in {*named, *worded, *filter(None, [chosen])}}
    count = {column: labels[labels != ""].nunique() for column, labels in text.items()}
    if all(COARSE.search(words_of(column)) for column in candidates):
        # Beside states or provinces, a leading column with more names holds their parts, whatever its heading.
        most = max(2, *(count[column] for column in candidates)) if candidates else 0
        candidates += [column for column in unnamed if column in table.columns[:3] and count[column] > most]
    region = chosen or max(
        candidates, key=lambda column: _fineness(column, count, candidates, set(named) - set(worded))
    )
    others = [column for column in named if column != region]
    parents = [column for column in others if 1 < count[column] < 0.8 * count[region] and key(column) != "name"]
    parent = max(parents, key=lambda column: (column in worded, count[column]), default=None)
    within = [text[region], *([text[parent]] if parent else [])]
    names = [c for c in others if c in worded and c not in parents and not CODE.search(words_of(c))]
    if region in worded and not CODE.search(words_of(region)) and not text[region].str.contains(r"\d").any():
        # Districts that have names of their own are not named by their provinces, even if each has only one.
        names = [c for c in names if not COARSE.search(words_of(c)) or COARSE.search(words_of(region))]
    names.sort(key=lambda column: bool(COARSE.search(words_of(column))))
    if region not in worded:  # whatever its heading, a column of words that goes with each code names it
        names += [c for c in unnamed if c not in named and count[c] == count[region] > 2]
    name = next((c for c in names if key(c) == "name" or _names_each(text[c], within, count[region])), None)
    return Places(region, name, parent or next((c for c in others if c in worded and c != name and count[c] > 1), None))


def _could_label(table: Table, column: str) -> bool:
    """Words can name places. Numbers can only under a heading such as "county code", not "field capacity"."""
    if (table.text(column) == "").all():
        return False
    other_words = CODE.sub("", PLACE.sub("", words_of(column))).split()
    return not table.is_numeric(column) or all(len(word) < 3 or word == "number" for word in other_words)


def _is_unheaded_label(table: Table, column: str) -> bool:
    """Names or codes under no heading. Row numbers and figures are neither."""
    if not re.fullmatch(r"Column \d", column):
        return False
    text = table.text(column)
    if not table.is_numeric(column):
        return bool(text.str.len().median() > 1)
    return bool(text.str.fullmatch(r"0\d+|\d{5,}").mean() > 0.5)


def _fineness(column: str, count: dict[str, int], candidates: list[str], numeric: set[str]) -> tuple[int, ...]:
    words, finest = words_of(column), max(count[other] for other in candidates)
    is_fine = count[column] >= 0.8 * finest
    return (
        is_fine,
        words == "region",
        not COARSE.search(words),
        bool(CODE.search(words)) or column in numeric,
        count[column],
    )


def _names_each(names: pd.Series, within: list[pd.Series], regions: int) -> bool:
    return bool(names.nunique() > 0.5 * regions and names.groupby(within).nunique().mean() < 1.2)


def region_keys(figures: pd.DataFrame) -> pd.Series:
    """One key for each place: namesakes get their province, and slips of case or accent are mended."""
    region, parent = usual_spelling(figures["region"], figures[["year", "measure"]]), usual_spelling(figures["parent"])
    namesake = parent.mask(parent == "").groupby(region).transform("nunique") > 1
    return region.mask(namesake, region + ", " + parent)


def unique_names(rows: pd.DataFrame) -> pd.Series:
    """A name for each region that no other has."""
    latest = rows[["name", "parent"]].mask(rows[["name", "parent"]] == "").groupby(rows["region"]).last()
    codes = latest.index.to_series()
    names = latest["name"].fillna(codes)
    if names.duplicated().any():
        names = (names + ", " + latest["parent"]).fillna(names)
    return names.mask(names.duplicated(keep=False), names + " (" + codes + ")")


def parents_of(rows: pd.DataFrame) -> pd.Series:
    """The province that each region was last listed in, in its usual spelling, or NaN."""
    parents = usual_spelling(rows["parent"].astype("str"))
    return parents.mask(parents == "").groupby(rows["region"]).last()
