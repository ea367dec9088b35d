"""Which "regions" of a table are really totals of others."""

import re

import numpy as np
import pandas as pd

from ..tables import key
from ..tables.cells import TOTAL

WORLD_TOTAL = re.compile(
    r"world|eu\d*(_\d+)*|ea\d+|efta|euro_area.*|european_union.*|oecd|.*_countries|.*_developing_states|.*_fao|"
    r"(north|south|central|latin|northern)_america|americas|caribbean|oceania|melanesia|polynesia|"
    r"australia_and_new_zealand|((north|south|east|west)ern_|south_eastern_|middle_|central_)?(africa|asia|europe)|"
    r"national|nationwide|dg|全国|россииская_федерация|.*_федеральныи_округ"
)
NUTS = r"[A-Z]{2}([0-9A-Z]{1,3})?"
ROUNDING = 0.005
FEWEST_AGREEING_YEARS = 3


def totals(rows: pd.DataFrame) -> set[str]:
    """The regions that add up others: by their name, by a code that others extend, or by their very figures."""
    names = rows.groupby("region")["name"].last()
    found = {region for region, name in names.items() if _named_as_total(str(region)) or _named_as_total(name)}
    if "china_mainland" in set(map(key, names.index)):
        found |= {region for region in names.index if key(region) == "china"}
    found |= _extended_codes(names.index.to_series())
    while subtotals := _sums_of_neighbours(rows[~rows["region"].isin(found)]):
        found |= subtotals
    found |= _sum_of_the_rest(rows[~rows["region"].isin(found)])
    return found if len(found) < len(names) else set()


def _named_as_total(label: str) -> bool:
    return bool(TOTAL.fullmatch(label.lower()) or WORLD_TOTAL.fullmatch(key(label)))


def _extended_codes(codes: pd.Series) -> set[str]:
    """HU and HU1 beside HU12 (NUTS), or 00000, 07 and 071 beside 07111."""
    nuts = codes[codes.str.fullmatch(NUTS)]
    nuts = nuts[nuts.str[:2].isin(nuts[nuts.str.contains(r"\d")].str[:2]) & nuts.str[:2].isin(nuts)]
    numbered = codes[codes.str.fullmatch(r"\d{5,}")] if not codes.str.fullmatch(r"\d|\d{4}").any() else []
    nation = {code for code in numbered if not code.strip("0") and f"{code[1:]}1" not in set(numbered)}
    return nation | ({code[:length] for code in (*nuts, *numbered) for length in range(2, len(code))} & set(codes))


def _sum_of_the_rest(rows: pd.DataFrame) -> set[str]:
    for measure in ("production", "area"):
        given = rows.dropna(subset=measure)
        by_year = given.groupby("year")[measure]
        half = ((given[measure] / by_year.transform("sum") - 0.5).abs() < 0.002) & (by_year.transform("size") > 3)
        share = half.groupby(given["region"]).agg(["mean", "sum"])
        if len(found := share[(share["mean"] > 0.7) & (share["sum"] > 2)]):
            return set(found.index)
    return set()


def _sums_of_neighbours(rows: pd.DataFrame) -> set[str]:
    """Provinces listed above or below their own counties: year after year, their harvest is that of the run."""
    order = rows.sort_values(["file", "row"])["region"].unique()
    harvests = rows.assign(production=rows["production"].fillna(rows["yield"] * rows["area"]))
    table = harvests.pivot(index="region", columns="year", values="production").reindex(order).fillna(0).clip(lower=0)
    return {*_heads_a_run(table), *_heads_a_run(table[::-1])}


def _heads_a_run(table: pd.DataFrame) -> list[str]:
    own = table.to_numpy(float)
    running, start = own.cumsum(axis=0), np.arange(len(own))
    reached = running.sum(axis=1)
    end = np.searchsorted(reached, reached + own.sum(axis=1) * (1 - ROUNDING)).clip(max=len(own) - 1)
    agrees = np.isclose(running[end] - running, own, rtol=ROUNDING, atol=0).all(axis=1)
    varies = table.where(table > 0).nunique(axis=1).to_numpy() >= FEWEST_AGREEING_YEARS
    has_parts = np.cumsum(own.any(axis=1))
    return list(table.index[agrees & varies & (has_parts[end] - has_parts[start] > 1)])
