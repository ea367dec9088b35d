"""Continuing one weather source with another. A plain change of source would look like a change of climate."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ...errors import DataError
from ...text import some
from ..contents import RADIATION
from ..variables import describe
from .blocks import side_by_side, stacked
from .record import Weather

SHORTEST_OVERLAP_DAYS = 365
SHIFTED = ("tmin_c", "tmax_c")
SCALED = ("rain_mm", RADIATION)
# Added to both totals of a ratio, so that a few mm in a dry month cannot multiply rain many times over.
STEADYING_TOTAL = 10.0
KEYS = ["region", "date"]


def spliced(main: Weather, other: Weather) -> Weather:
    """`main`, and on the days it lacks `other`, corrected to match it on the days that both have.

    For each region and calendar month, temperatures are shifted by the mean difference, and rain and radiation are
    scaled by the ratio of the totals (linear scaling; Teutschbein and Seibert 2012).
    """
    table, shared_rows = _continued(main, other)
    return _with_table(main, other, table, shared_rows)


def spliced_in_blocks(main: Weather, other: Weather) -> Weather:
    """`spliced` for tables that are sorted by region and may be compact."""
    shared_rows = []

    def blocks() -> Iterator[pd.DataFrame]:
        for ours, theirs in side_by_side(main.table, other.table):
            table, shared = _continued(replace(main, table=ours), replace(other, table=theirs))
            shared_rows.append(shared)
            yield table

    table = stacked(blocks())
    return _with_table(main, other, table, sum(shared_rows))


def _continued(main: Weather, other: Weather) -> tuple[pd.DataFrame, int]:
    """The spliced table, and how many rows both sources have."""
    columns = [column for column in (*SHIFTED, *SCALED) if column in main.table]
    both = other.table.reindex(columns=[*KEYS, *columns]).merge(
        main.table, how="left", on=KEYS, suffixes=("", "_main"), indicator=True
    )
    both["month"] = both["date"].dt.month
    overlap, added = both[both["_merge"] == "both"], both[both["_merge"] != "both"].copy()
    _check_overlap(main, other, overlap, added)
    months = pd.MultiIndex.from_frame(added[["region", "month"]])
    for column in columns:
        pairs = overlap.dropna(subset=[column, f"{column}_main"]).groupby(["region", "month"])
        theirs, ours = (pairs[name].sum().reindex(months).to_numpy() for name in (column, f"{column}_main"))
        if column in SHIFTED:
            added[column] += (ours - theirs) / pairs.size().reindex(months).to_numpy()
        else:
            added[column] *= (ours + STEADYING_TOTAL) / (theirs + STEADYING_TOTAL)
    if RADIATION in columns:
        added[RADIATION] = added[RADIATION].clip(upper=describe(RADIATION).plausible[1])
    added["tmax_c"] = added[list(SHIFTED)].max(axis=1)
    table = pd.concat([main.table, added[KEYS].join(added[columns].round(2))]).sort_values(KEYS, ignore_index=True)
    return table, len(overlap)


def _with_table(main: Weather, other: Weather, table: pd.DataFrame, shared_rows: int) -> Weather:
    added_rows = len(table) - len(main.table)
    note = (
        f"{added_rows:,} rows of weather come from {other.source or other.name}, corrected for each region and month"
        f" to match {main.source or main.name} on the {shared_rows:,} rows that both have."
    )
    return replace(
        main,
        table=table,
        notes=(*main.notes, *other.notes, note),
        repairs=pd.concat([main.repairs, other.repairs], ignore_index=True),
        left_out=pd.concat([main.left_out, other.left_out], ignore_index=True),
    )


def _check_overlap(main: Weather, other: Weather, overlap: pd.DataFrame, added: pd.DataFrame) -> None:
    shared = overlap.groupby("region")["month"].agg(["size", "nunique"]).reindex(added["region"].unique(), fill_value=0)
    short = (shared["nunique"] < 12) | (shared["size"] < (12 if main.monthly else SHORTEST_OVERLAP_DAYS))
    if short.any():
        raise DataError(
            f"{main.name} and {other.name} are different sources of weather, and they share less than a year for"
            f" {some(shared.index[short])}, so one cannot be corrected to the other. Use one source for all regions"
            " and years, or let them overlap by a year."
        )
