"""How a table whose rows have keys has changed. A long one is compared a few regions at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .compact import ByRegion, in_blocks, is_long, plain

MOST_VALUES_LISTED = 10_000


@dataclass(frozen=True, eq=False)
class TableChange:
    added: pd.DataFrame
    removed: pd.DataFrame
    corrected: pd.DataFrame
    """Each of these three has the keys of its rows."""
    new_columns: list[str]
    filled: Counter[str]
    """For each old column, how many of its blanks have a value now."""
    replaced: Counter[str]
    """For each old column, how many of its values are others now."""
    values: pd.DataFrame
    """The keys, `column`, `old` and `new` of the first of those values."""


def table_change(old: pd.DataFrame | None, new: pd.DataFrame | None, keys: list[str]) -> TableChange:
    """None stands for a table that is not there. The first of the `keys` is the region."""
    no_rows, no_values = pd.DataFrame(columns=keys), pd.DataFrame(columns=[*keys, "column", "old", "new"])
    if old is None or new is None:
        added, removed = (no_rows if table is None else table[keys] for table in (new, old))
        return TableChange(added, removed, no_rows, [], Counter(), Counter(), no_values)
    if old.equals(new):
        return TableChange(no_rows, no_rows, no_rows, [], Counter(), Counter(), no_values)
    columns = [column for column in new.columns.drop(keys) if new[column].notna().any()]
    shared = [column for column in columns if column in old and old[column].notna().any()]
    parts = [_compared(was, now, keys, shared) for was, now in _side_by_side(old, new)]
    return TableChange(
        added=pd.concat([part.added for part in parts]),
        removed=pd.concat([part.removed for part in parts]),
        corrected=pd.concat([part.corrected for part in parts]),
        new_columns=[column for column in columns if column not in shared],
        filled=sum((part.filled for part in parts), Counter()),
        replaced=sum((part.replaced for part in parts), Counter()),
        values=pd.concat([part.values for part in parts], ignore_index=True).head(MOST_VALUES_LISTED),
    )


def _side_by_side(old: pd.DataFrame, new: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Parts of both tables that hold the same regions."""
    if not (is_long(old) or is_long(new)):
        yield old, new
        return
    was, now = ByRegion(old), ByRegion(new)
    sizes = now.counts().combine(was.counts(), max, fill_value=0)
    for block in in_blocks(sizes.to_numpy()):
        yield was.of(sizes.index[block]), now.of(sizes.index[block])


def _compared(old: pd.DataFrame, new: pd.DataFrame, keys: list[str], columns: list[str]) -> TableChange:
    positions = pd.MultiIndex.from_frame(old[keys]).get_indexer(pd.MultiIndex.from_frame(new[keys]))
    is_kept = positions >= 0
    is_gone = np.ones(len(old), dtype=bool)
    is_gone[positions[is_kept]] = False
    was, now = old.iloc[positions[is_kept]].reset_index(drop=True), new[is_kept].reset_index(drop=True)
    differs = pd.DataFrame({column: _differs(was[column], now[column]) for column in columns}, now.index, dtype=bool)
    values = [pd.DataFrame(columns=[*keys, "column", "old", "new"])]
    for column in differs.columns[differs.any()]:
        rows = now.index[differs[column]][:MOST_VALUES_LISTED]
        before, after = plain(was.loc[rows]), plain(now.loc[rows])
        values.append(after[keys].assign(column=column, old=before[column], new=after[column]).astype(object))
    return TableChange(
        added=new.loc[~is_kept, keys],
        removed=old.loc[is_gone, keys],
        corrected=now.loc[differs.any(axis="columns"), keys],
        new_columns=[],
        filled=Counter({column: int((was[column].isna() & now[column].notna()).sum()) for column in columns}),
        replaced=Counter({column: int(differs[column].sum()) for column in columns}),
        values=pd.concat(values),
    )


def _differs(old: pd.Series, new: pd.Series) -> pd.Series:
    """Whether a value that was there has changed by more than the rounding of its storage."""
    if is_numeric_dtype(old) and is_numeric_dtype(new):
        return old.notna() & ~np.isclose(old.to_numpy(float), new.to_numpy(float), rtol=1e-6, atol=1e-9)
    return old.notna() & (old.astype(object) != new.astype(object))
