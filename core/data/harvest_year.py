"""Which year of a season such as 2008/09 is its harvest: the second in the north, the first in the south.

Yields often arrive before their places, so a dataset remembers that the question is open until coordinates answer it.
"""

import re
from collections.abc import Sequence

import pandas as pd

from ..geo import is_southern
from .about import About
from .contents import Harvest
from .tables.dates import year_in
from .yields.plan import Plan

READING_NOTE = re.compile(r"'([^']+)' is read as the harvest of (\d{4})\. If wrong")


def harvest_of(plans: Sequence[Plan], about: About, latitudes: pd.Series) -> Harvest:
    """How the seasons of these tables of yields were read."""
    split = [plan for plan in plans if plan.seasons]
    if not split:
        return _as_noted(about.notes, latitudes) if about.harvest is None else about.harvest
    if split[0].harvests_first:
        return "first"
    return "second" if split[0].options.harvest or len(split) < len(plans) else "open"


def _as_noted(notes: Sequence[str], latitudes: pd.Series) -> Harvest:
    """A dataset that an earlier version saved tells only by its reader's note."""
    found = next(filter(None, map(READING_NOTE.search, notes)), None)
    if found is None:
        return ""
    if year_in(found[1]) != int(found[2]):
        return "first"
    return "open" if latitudes.isna().all() else "second"


def in_their_hemisphere(
    yields: pd.DataFrame, harvest: Harvest, latitudes: pd.Series, notes: list[str]
) -> tuple[pd.DataFrame, Harvest]:
    """The yields and their `harvest`, once latitudes have settled an open one. `notes` is corrected to match."""
    if harvest != "open" or latitudes.isna().all():
        return yields, harvest
    if not is_southern(latitudes):
        return yields, "second"
    notes[:] = [note for note in notes if not READING_NOTE.search(note)]
    notes.append("The regions lie south of the equator, so a season such as 2019/20 is the harvest of its first year.")
    return yields.assign(year=yields["year"] - 1), "first"
