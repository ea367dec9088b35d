"""Why a column must not be a feature: it contains the answer, or it only labels or times the rows.

The one rule for regions and fields, in the readers and in the feature table. Most such columns give themselves away by
name. The rest are found by their numbers, in the earliest years only, so that no verdict depends on a test year.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..scoring.years import FEWEST_TRAINING_YEARS
from ..text import capitalised
from .crops import crop_named
from .units import words_of
from .variables import CATALOGUE, group_of
from .yields.places import PLACE
from .yields.wording import wording

FEWEST_ROWS = 12
MOST_ROWS = 300
MOST_DIVISORS = 40
# A column copies the yield when dividing by it leaves less than this share of the yield's own spread.
SPREAD_LEFT = 0.1
# A near copy, such as the same harvest weighed wet, may leave more, if it also follows the yield's every move.
NEAR_SPREAD_LEFT, NEAR_R = 0.35, 0.95
# A column restates the yield when a straight line leaves less than 3% of its spread. No honest feature comes near.
RESTATES_R = 0.9995
FEWEST_CHANGES = 8
# Whole numbers that never repeat, where chance would give this many repeats, are serial numbers.
EXPECTED_REPEATS = 7

# The patterns match whole words of a name.
NOT_THIS_HARVEST = (
    r"lag\w*|prev\w*|last|prior|past|sim|simulated|modell?ed|apsim|dssat|potential|attainable|fertili[sz]er"
    r"|primary product\w+|(soil|land|dry matter) productivity"
)
OUTPUT = r"output|revenue|sales|tfp|productivity|gva|value added|(agri\w*|farm\w*|crop) (gdp|income|value)"
HARVESTED_AREA = r"^area ha$|harvested|cosechada|colhida"
OF_THE_HARVEST = r"biomass|grains?(?! size| fill)|protein|straw|harvest(?! date)|kernels?|(test|seed) weight|t[kg]w"
SAMPLED = r"point|sample|lab|site|plot|field|station|location|waypoint|probe|punkt|core|object"
IDENTIFIER = rf"(o?f?|g|uu?|gu|geo|{SAMPLED})id\d*|\w*codes?|[ck]od|kode|codigo|fips|(state|county)(fp|ns)|ansi|flag"
NUMBERING = r"no|nr|num|number|ref|name|index|order|seq|row|col|column|unnamed|system|\d+"
LAYOUT = r"strip|block|pass|rep|replicate|treatment|transect|zone|fold"
DRAWING = r"^(shape|perimeter|utm|gps)\b"
CLOCK = (
    r"(date|time|stamp|year|month|week|day|doy|hours?|hr|minutes?|seconds?|secs?|lapse|elapsed|epoch|unix|utc|iso"
    r"|local|julian|of|s|ms)+"
)


@dataclass(frozen=True)
class Objection:
    reason: str
    """In lower case and without a full stop, to follow "because"."""
    has_a_use: bool = False
    """Whether the column is worth keeping all the same, as last year's value or as a weight."""

    @property
    def sentence(self) -> str:
        return f"{capitalised(self.reason)}."


LABEL = Objection("it only labels the rows")
TIME = Objection("it only tells the time")
OTHER_CROP = Objection("it is another crop's harvest, which is known only once this one is")


def objections(
    columns: Mapping[str, np.ndarray], yields: np.ndarray, seasons: pd.DataFrame | None = None, crop: str = "wheat"
) -> dict[str, Objection]:
    """The numeric columns that should stay out, each with the reason.

    `seasons` has each row's `region` and `year`, sorted by both. The points of a field have none.
    """
    years = np.zeros(len(yields)) if seasons is None else seasons["year"].to_numpy()
    regions = None if seasons is None else pd.factorize(seasons["region"])[0]
    found = {}
    for name, values in columns.items():
        objection = objection_to_name(name, crop)
        is_ground = seasons is None and group_of(name) in ("soil", "place")  # measured apart from any harvest
        if (objection is None and not is_ground) or (objection and objection.has_a_use):
            reason = _in_proportion(name, columns, years, yields) or _restated(name, values, yields, years, regions)
            if reason:  # its numbers give it away, so it has no use even as last year's value
                objection = Objection(objection.reason if objection else reason)
        if objection is None and is_counter(name, values, regions):
            objection = LABEL
        if objection is not None:
            found[name] = objection
    return found


def objection_to_name(column: str, crop: str = "wheat") -> Objection | None:
    words = words_of(column)
    if column in CATALOGUE and CATALOGUE[column].group in ("place", "soil", "management", "weather"):
        return None
    if is_label(column):
        return LABEL
    if re.fullmatch(CLOCK, words.replace(" ", "")) or _says("timestamp|datestamp|datetime", words):
        return TIME
    if _says(NOT_THIS_HARVEST, words):
        return None
    said = wording(column)
    is_harvest = said.measure in ("yield", "production") or not (said.other_words or said.measures)
    if said.crop and is_harvest and crop_named(said.crop).species != crop_named(crop).species:
        return OTHER_CROP
    if _says(OUTPUT, words):
        return Objection("it contains the answer: the year's output includes this harvest", has_a_use=True)
    if (
        "yield" in said.measures
        or _says(r"yields?\d+|yld\w+|\w+yield", words)
        or (said.crop and said.measure == "yield")
    ):
        return Objection("it is a yield of the same harvest, so it comes with the answer")
    if "production" in said.measures or _says("tonnage", words):
        return Objection("it contains the answer: production ÷ area is the yield", has_a_use=True)
    if _says(HARVESTED_AREA, words):
        return Objection("it is known only after the harvest, and shrinks when a crop fails", has_a_use=True)
    if _says(OF_THE_HARVEST, words) and group_of(column) != "weather" and not _says("soil|microbial", words):
        return Objection("it describes the harvest, and so may contain the answer", has_a_use=True)
    return None


def answer_by_name(column: str) -> str:
    """Why a column of this name would give the answer away, or nothing."""
    objection = objection_to_name(column)
    return "" if objection is None or objection in (LABEL, TIME) else objection.sentence


def is_label(column: str) -> bool:
    """Whether a heading names an identifier, or a numbering of places or samples."""
    words = words_of(column)
    if _says(IDENTIFIER, words) or re.search(DRAWING, words) or re.fullmatch(f"id{PLACE.pattern[2:]}", words):
        return True
    if re.fullmatch(rf"(({NUMBERING}|{SAMPLED}|{LAYOUT}) ?)*", words):
        return not re.fullmatch(r"no ?\d|\d[\d ]*", words)  # NO3 and NO2 are nitrate and nitrite
    is_numbered = re.search(r" (no|nr|num|number|ref|field|strip|zone)$", words)
    return bool(is_numbered and (group_of(column) == "other" or _says(SAMPLED, words)))


def _says(pattern: str, words: str) -> bool:
    return re.search(rf"\b({pattern})\b", words) is not None


def is_counter(name: str, values: np.ndarray, regions: np.ndarray | None = None) -> bool:
    """Whether a column counts its rows or regions in any order, or ticks on like a clock."""
    if group_of(name) != "other":
        return False
    if regions is not None:
        firsts = np.r_[True, np.diff(regions) != 0]
        if firsts.sum() == 1:
            return False  # in one region, a steady rise is a trend
        if np.array_equal(values, values[firsts][np.cumsum(firsts) - 1]):
            values = values[firsts]
    values = values[np.isfinite(values)]
    if len(values) < FEWEST_ROWS:
        return False
    steps = np.diff(values).round(6)
    if (steps >= 0).mean() > 0.95 and np.median(steps) > 0 and (steps == np.median(steps)).mean() > 0.8:
        return bool((values % 1 == 0).all() or regions is None)
    packed = len(values) ** 2 > 2 * EXPECTED_REPEATS * np.ptp(values)
    return bool(packed and (values % 1 == 0).all() and len(np.unique(values)) == len(values))


def _in_proportion(column: str, columns: Mapping[str, np.ndarray], years: np.ndarray, yields: np.ndarray) -> str:
    """Why the values of `columns[column]`, alone or divided by another column, are the yield; or nothing."""
    rows = _earliest_rows(years, (columns[column] > 0) & (yields > 0))
    if len(rows) <= FEWEST_TRAINING_YEARS:
        return ""
    log_yield = np.log(yields[rows])
    ratio = np.log(columns[column][rows]) - log_yield
    limit = SPREAD_LEFT * _spread(log_yield)
    if _spread(ratio) < limit:
        return "it is the yield in another unit"
    for name in sorted(columns, key=lambda name: "area" not in name.lower())[:MOST_DIVISORS]:
        divisor = columns[name][rows]
        known = divisor > 0
        if name != column and known.mean() > 0.5 and _spread(ratio[known] - np.log(divisor[known])) < limit:
            return f"it contains the answer: divided by '{name}' it is the yield"
    return ""


def _restated(name: str, values: np.ndarray, yields: np.ndarray, years: np.ndarray, regions: np.ndarray | None) -> str:
    """Why the values are the yield as an index, an anomaly, a logarithm, a change or a near copy; or nothing.

    Changes from a region's row before leave out whatever level or straight trend an anomaly was measured from.
    """

    def change(series: np.ndarray) -> np.ndarray:
        steps = np.r_[np.nan, np.diff(series)]
        return steps if regions is None else np.where(np.r_[False, np.diff(regions) == 0], steps, np.nan)

    log_values, log_yields = (np.log(np.where(series > 0, series, np.nan)) for series in (values, yields))
    rows = _earliest_rows(years, np.isfinite(change(values) + change(yields)))
    own = (values, change(values), change(log_values))
    of_yield = (change(yields), change(log_yields), np.exp(change(log_yields)))
    if any(abs(_correlation(first[rows], second[rows])) > RESTATES_R for first, second in product(own, of_yield)):
        return "it is the yield restated, such as an index, an anomaly or the change on the year before"
    could_be_honest = group_of(name) != "other" or _says(NOT_THIS_HARVEST, words_of(name))
    rows = rows[np.isfinite(log_values[rows] + log_yields[rows])]
    if could_be_honest or _correlation(change(values)[rows], change(yields)[rows]) < NEAR_R:
        return ""
    is_near = _spread(log_values[rows] - log_yields[rows]) < NEAR_SPREAD_LEFT * _spread(log_yields[rows])
    return "it is a near copy of the yield" if is_near else ""


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Few distinct values are no evidence, and give 0: two series that each jump once may do so in the same year."""
    both = np.isfinite(first + second)
    pair = first[both], second[both]
    if any(len(np.unique(side.round(9))) < FEWEST_CHANGES for side in pair):
        return 0.0
    return float(np.corrcoef(*pair)[0, 1])


def _earliest_rows(years: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The usable rows of the first three years, or of as many years as it takes to have a dozen."""
    found = np.sort(years[usable])
    if not len(found):
        return np.flatnonzero(usable)
    last = max(np.unique(found)[:FEWEST_TRAINING_YEARS][-1], found[:FEWEST_ROWS][-1])
    rows = np.flatnonzero(usable & (years <= last))
    return rows[:: len(rows) // MOST_ROWS + 1]


def _spread(values: np.ndarray) -> float:
    """The width of the narrowest range that holds three fifths of the values."""
    ordered, inside = np.sort(values), int(np.ceil(0.6 * len(values)))
    return float(np.min(ordered[inside - 1 :] - ordered[: len(values) - inside + 1]))
