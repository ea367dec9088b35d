"""Which "regions" of a table are really totals of others."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..tables import key
from ..tables.cells import TOTAL

WORLD_TOTAL = re.compile(
    r"world|eu\d*(_\d+)*|ea\d+|efta|euro_area.*|european_union.*|oecd|.*_countries|.*_developing_states|.*_fao|"
    r"(north|south|central|latin|northern)_america|americas|caribbean|oceania|melanesia|polynesia|"
    r"australia_and_new_zealand|((north|south|east|west)ern_|south_eastern_|middle_|central_)?(africa|asia|europe)|"
    r"(high|low|.*middle)_income|.*_excluding_high_income|(ida|ibrd)_.*|oecd_members|arab_world|.*small_states|"
    r".*_demographic_dividend|fragile_and_conflict.*|.*_countries_(hipc|un_classification)|africa_.*ern_and_.*|"
    r"(east|south)_asia(_.*)?|(sub_saharan|middle_east.*)_africa.*|europe_.*central_asia.*|latin_america_.*|"
    r"central_europe_and_the_baltics|"
    r"national|nationwide|dg|全国|россииская_федерация|.*_федеральныи_округ"
)
NUTS = r"[A-Z]{2}([0-9A-Z]{1,3})?"
ROUNDING = 0.005
FEWEST_AGREEING_YEARS = 3
# Among many sets of regions one comes near by chance, so an arbitrary set must add up more closely than a run does.
ANY_SET_ROUNDING = 0.001
FEWEST_YEARS_FOR_ROUNDING = 8
MOST_TRIED_IN_FULL = 12
MOST_SOLVED_FOR = 150


def totals(rows: pd.DataFrame) -> set[str]:
    """The regions that add up others: by their name, by a code that others extend, or by their very figures."""
    names = rows.groupby("region")["name"].last()
    found = totals_by_label(names)
    while subtotals := _sums_of_neighbours(rows[~rows["region"].isin(found)]):
        found |= subtotals
    found |= _sums_of_any(rows[~rows["region"].isin(found)])
    return found if len(found) < len(names) else set()


def totals_by_label(names: pd.Series) -> set[str]:
    """The regions whose name, or a code that others extend, shows them to be totals. `names` is indexed by region."""
    found = {region for region, name in names.items() if _named_as_total(str(region)) or _named_as_total(name)}
    if "china_mainland" in set(map(key, names.index)):
        found |= {region for region in names.index if key(region) == "china"}
    found |= _extended_codes(names.index.to_series())
    found |= _extended_leading_codes(names.index.to_series())
    return found


def _named_as_total(label: str) -> bool:
    bare = key(re.sub(r"\s*\([A-Z]+s\)$", "", label))
    return bool(TOTAL.fullmatch(label.lower()) or WORLD_TOTAL.fullmatch(bare))


def _extended_codes(codes: pd.Series) -> set[str]:
    """HU and HU1 beside HU12 (NUTS), or 00000, 07 and 071 beside 07111."""
    nuts = codes[codes.str.fullmatch(NUTS)]
    nuts = nuts[nuts.str[:2].isin(nuts[nuts.str.contains(r"\d")].str[:2]) & nuts.str[:2].isin(nuts)]
    numbered = codes[codes.str.fullmatch(r"\d{5,}")] if not codes.str.fullmatch(r"\d|\d{4}").any() else []
    nation = {code for code in numbered if not code.strip("0") and f"{code[1:]}1" not in set(numbered)}
    return nation | ({code[:length] for code in (*nuts, *numbered) for length in range(2, len(code))} & set(codes))


def _extended_leading_codes(labels: pd.Series) -> set[str]:
    """Labels that start with their code: "00 Sweden" and "01 Stockholm county" beside "0114 Upplands Väsby"."""
    codes = labels.str.extract(r"^(\d{2,}) +\D", expand=False).dropna()
    if not codes.str.startswith("0").any():
        return set()  # without leading zeros, 10 may be a neighbour of 101
    wider = {code[:length] for code in codes for length in range(2, len(code) - 1)}
    return set(codes.index[codes.isin(wider) | codes.str.fullmatch("0+")])


def _sums_of_any(rows: pd.DataFrame) -> set[str]:
    """Totals in any order and nested to any depth. Each region is tried as a sum of smaller ones."""
    measures = [measure for measure in ("production", "area") if rows[measure].count() > len(rows) / 2]
    if not measures:
        return set()
    table = rows.pivot(index="region", columns="year", values=[*measures, "yield"]).astype(float)
    table = table.loc[table[measures[0]].mean(axis=1).sort_values().index]
    amounts, yields = table[measures].fillna(0).to_numpy(), table["yield"].to_numpy()
    years, step = yields.shape[1], _last_digit(amounts)
    is_part = np.zeros(len(table), bool)
    for position, total in enumerate(amounts):
        given, parts = total > 0, np.flatnonzero(is_part)
        is_part[position] = True
        is_tried = len(table) <= MOST_SOLVED_FOR or position == len(table) - 1
        if not is_tried or len(parts) < 2 or given[:years].sum() < FEWEST_AGREEING_YEARS:
            continue
        for chosen in _likely_sets(amounts[parts][:, given] / total[given], solve=len(table) <= MOST_SOLVED_FOR):
            members = parts[chosen]
            miss = np.abs(amounts[members].sum(axis=0) - total)[given] / total[given]
            allowed = np.minimum(step * (len(members) + 1) / 2 / total[given], ROUNDING)
            is_grand_total = len(members) == len(parts) > 2 and position == len(table) - 1
            if is_grand_total:
                allowed = np.maximum(allowed, ROUNDING)
            elif given[:years].sum() >= FEWEST_YEARS_FOR_ROUNDING:
                allowed = np.maximum(allowed, ANY_SET_ROUNDING)
            adds_up = len(members) > 1 and (miss <= allowed).mean() > 0.75
            if adds_up and (is_grand_total or _lies_among(yields[position], yields[members])):
                is_part[position] = False
                break
    return set(table.index[~is_part])


def _last_digit(amounts: np.ndarray) -> float:
    """What the figures are rounded to, 100 at most."""
    return next((step for step in (100, 10, 1) if (amounts % step == 0).all()), 0.1)


def _likely_sets(shares: np.ndarray, *, solve: bool) -> Iterator[np.ndarray]:
    """Masks of the rows that may add up to 1 in every column: all of them, then the set that comes nearest."""
    count = len(shares)
    yield np.ones(count, bool)
    if not solve or np.median(shares.sum(axis=0)) < 1:
        return
    if count <= MOST_TRIED_IN_FULL:
        masks = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
        yield masks[np.abs(masks @ shares - 1).mean(axis=1).argmin()].astype(bool)
    elif shares.shape[1] > 2 * count:  # so many figures fix the answer by themselves
        yield np.linalg.lstsq(shares.T, np.ones(shares.shape[1]))[0] > 0.5
    else:
        from scipy.optimize import nnls

        yield nnls(shares.T, np.ones(shares.shape[1]), maxiter=30 * count)[0] > 0.5


def _lies_among(total: np.ndarray, parts: np.ndarray) -> bool:
    """A total's yield is a mean of its parts' yields. Parts that all have the same yield prove nothing."""
    known = np.isfinite(total) & np.isfinite(parts).any(axis=0)
    low, high = np.nanmin(parts[:, known], axis=0), np.nanmax(parts[:, known], axis=0)
    inside = (total[known] > 0.98 * low) & (total[known] < 1.02 * high)
    return bool((high > low).any() and inside.mean() > 0.75)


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
