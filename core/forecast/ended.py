"""Which regions no longer report, so that a total does not count their land beside that of their successors."""

import pandas as pd

from ..data.dataset import YIELD

SILENT_YEARS, SILENT_YEARS_AFTER_GAPS = 3, 5
"""A region that misses this many harvests in a row has ended. One that has come back from gaps gets longer."""
LEAST_REPORTED_SHARE = 0.5
"""A year with fewer regions than this share of the year before's is still coming in, and nobody has missed it."""
LEAST_GROWTH = 1.25
"""A region whose area is multiplied by this in one year may have taken over a neighbour."""
MOST_HEIRS = 2
"""For each region that leaves. Where more grow so, areas just swing widely."""
TAKEN_OVER = (0.6, 1.6)
"""The land that appears, as a share of the land that disappears in the same year, if it is the same land."""


def ended_regions(observed: pd.DataFrame) -> pd.Series:
    """The last year of each region that has ended, from rows that all have a yield.

    A region has ended once it has been silent for long, or at once if others take over its land.
    """
    reported = observed.pivot(index="region", columns="year", values=YIELD).notna()
    areas = observed.reindex(columns=["region", "year", "area_ha"]).pivot(index="region", columns="year")["area_ha"]
    years = observed.groupby("region")["year"]
    first, last = years.min(), years.max()
    counts = reported.sum()
    full_years = counts.index[counts >= LEAST_REPORTED_SHARE * counts.shift(fill_value=0)]
    missed = len(full_years) - full_years.searchsorted(last, side="right")
    possible = reported.columns.searchsorted(last, side="right") - reported.columns.searchsorted(first)
    is_unbroken = years.size() == possible
    has_ended = (missed >= SILENT_YEARS_AFTER_GAPS) | (is_unbroken & (missed >= SILENT_YEARS))
    for before, after in zip(reported.columns[:-1], reported.columns[1:], strict=True):
        leaving = is_unbroken & (last == before)
        if leaving.any() and _is_taken_over(leaving, first == after, areas[before], areas[after]):
            has_ended |= leaving
    return last[has_ended]


def _is_taken_over(leaving: pd.Series, arriving: pd.Series, before_ha: pd.Series, after_ha: pd.Series) -> bool:
    """Whether the land of the regions that leave turns up in new ones, or in ones that grow at a stroke."""
    lost_ha = before_ha[leaving].sum()
    if not lost_ha:
        return bool(arriving.sum() >= leaving.sum() / 2)
    new_ha = after_ha[arriving].sum()
    gains_ha = (after_ha - before_ha)[after_ha >= LEAST_GROWTH * before_ha]
    grown_ha = gains_ha.sum() if len(gains_ha) <= MOST_HEIRS * leaving.sum() else 0
    least, most = TAKEN_OVER
    return bool(new_ha >= least * lost_ha or least * lost_ha <= new_ha + grown_ha <= most * lost_ha)
