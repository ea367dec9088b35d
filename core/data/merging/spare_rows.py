"""What a user's own files held for regions and seasons that had no yields then, taken in once those get some."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import some
from ..compact import plain
from ..contents import KEYS, PARENT, PLACE, YIELD, Contents, no_ledger
from ..dataset import Dataset
from ..files import File
from ..gather import filled_in, having, with_other_parts
from ..sources import recognise
from ..table_change import table_change
from . import weather_rows
from .overlay import amended, overlaid
from .yields import as_for

WEATHER_TABLES = ("weather", "monthly_weather")
DATED_TABLES = {**dict.fromkeys([*WEATHER_TABLES, "series"], weather_rows.KEYS), "apsim": [*KEYS, "date"]}
"""The keys of each."""


def with_spare_rows(dataset: Dataset, before: Dataset, files: Sequence[File]) -> Dataset:
    """The dataset with whatever its regions and seasons that are new since `before` lack, and `files` have."""
    new_regions = dataset.names.index.difference(before.names.index)
    try:
        first = _read_again(dataset, files, is_yearly_enough=new_regions.empty)
    except DataError:  # such as one nameless station, which was that of the only region
        return dataset
    parts = {
        "regions": _with_facts(dataset.regions, _of(first.regions, new_regions)),
        "yields": _with_yearly_columns(dataset.yields, first.yields[~_seasons(first).isin(_seasons(before))]),
        "shapes": _with_polygons(dataset.shapes, first.shapes, new_regions),
    }
    notes = []
    for name, keys in DATED_TABLES.items():
        own, theirs = getattr(dataset, name), getattr(first, name)
        if own is None or theirs is None:
            continue
        rows = plain(_of(theirs, new_regions.difference(own["region"].unique()))).reindex(columns=own.columns)
        if rows.empty or _has_been_replaced(theirs, own, keys):
            continue
        if name in WEATHER_TABLES:
            parts[name] = weather_rows.with_stretch(own, np.zeros(len(own), dtype=bool), rows)
            filled_days = _of(first.filled_days, rows["region"].unique())
            parts["filled_days"] = pd.concat([dataset.filled_days, filled_days], ignore_index=True)
            served = some(parts["regions"].set_index("region")["name"][rows["region"].unique()])
            notes.append(f"The weather of {served} is from the files that the dataset was made from.")
        else:
            parts[name] = pd.concat([own, rows], ignore_index=True)
    return amended(dataset, notes, no_ledger(), **parts)


def _read_again(dataset: Dataset, files: Sequence[File], *, is_yearly_enough: bool) -> Contents:
    """All that the files hold beside yields, for the regions and seasons that the dataset has now."""
    regions = dataset.regions.filter(["region", "name", PARENT]).assign(**dict.fromkeys(PLACE, np.nan))
    bare = Contents(yields=dataset.yields[[*KEYS, YIELD]], regions=regions, crop=dataset.crop)
    sources = recognise(files)
    yearly = [as_for(dataset, source) for source in having(sources, "yearly")]
    others = [] if is_yearly_enough else [source for source in sources if source.role != "yearly"]
    return with_other_parts(bare, [*yearly, *others])


def _seasons(contents: Contents) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(contents.yields[KEYS])


def _of(table: pd.DataFrame, regions: Sequence[str]) -> pd.DataFrame:
    return table[table["region"].isin(regions)]


def _with_facts(regions: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    return filled_in(regions, facts.filter(regions.columns).set_index("region"))


def _with_yearly_columns(yields: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return overlaid(rows.filter(yields.columns), yields, KEYS).reindex(columns=yields.columns)


def _with_polygons(own: pd.Series | None, theirs: pd.Series | None, regions: pd.Index) -> pd.Series | None:
    if own is None or theirs is None:
        return own
    return pd.concat([own, theirs[theirs.index.isin(regions.difference(own.index))]]).sort_index()


def _has_been_replaced(first: pd.DataFrame, own: pd.DataFrame, keys: list[str]) -> bool:
    """Whether most of a table's first rows are others now, so that its spare rows would be of another source."""
    first = _of(first, own["region"].unique())
    change = table_change(first, own, keys)
    return len(change.removed) + len(change.corrected) >= len(first) / 2
