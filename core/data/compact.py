"""Long weather tables, which are held in half the memory and worked through a few regions at a time.

A compact table has its regions as categories and its measurements in single precision. `plain` undoes both.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

LONG_ROWS = 3_000_000
"""A weather table with more rows than this is kept compact."""
ROWS_AT_ONCE = 500_000
DECIMALS = 4
"""Single precision holds this many decimals of any day's weather."""


def is_long(table: pd.DataFrame) -> bool:
    return len(table) > LONG_ROWS


def compact(table: pd.DataFrame) -> pd.DataFrame:
    """The table with any `region` as sorted categories, and its floats in single precision."""
    table = table.astype({name: np.float32 for name, dtype in table.dtypes.items() if dtype == np.float64})
    if "region" not in table:
        return table
    regions = table["region"].astype("category")
    return table.assign(region=regions.cat.reorder_categories(regions.cat.categories.sort_values()))


def are_long(tables: Iterable[Sized]) -> bool:
    """Whether they make a long table together."""
    return sum(map(len, tables)) > LONG_ROWS


def end_to_end(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of plain or compact tables as one table, which is compact if it is long."""
    if not are_long(tables):
        return pd.concat([plain(table) for table in tables], ignore_index=True)
    tables = [compact(table) for table in tables]
    regions = sorted({region for table in tables for region in table["region"].cat.categories})
    alike = pd.CategoricalDtype(regions)
    return pd.concat([table.astype({"region": alike}) for table in tables], ignore_index=True)


def widened(values: np.ndarray) -> np.ndarray:
    """In double precision: 3.1 again, and not 3.0999999."""
    return values.astype(float).round(DECIMALS) if values.dtype == np.float32 else values


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """Some rows of a table that may be compact, with text and double precision."""
    restored = {}
    for name, column in table.items():
        if column.dtype == np.float32:
            restored[str(name)] = widened(column.to_numpy())
        elif isinstance(column.dtype, pd.CategoricalDtype):
            restored[str(name)] = column.cat.categories.array.take(column.cat.codes.to_numpy(), allow_fill=True)
    return table.assign(**restored)


def run_starts(labels: pd.Series | np.ndarray) -> np.ndarray:
    """The positions at which a label differs from the one before."""
    values = labels if isinstance(labels, np.ndarray) else comparable(labels)
    changes = np.flatnonzero(np.asarray(values[1:] != values[:-1])) + 1
    return np.r_[0, changes] if len(labels) else changes


def comparable(column: pd.Series) -> Any:
    """Values that compare and sort as the column does, without a copy. A compact table's categories are sorted."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy()
    return column.array if column.dtype == "str" else column.to_numpy()


class ByRegion:
    """Finds the rows of any regions in a table that has each region's rows together, without reading the others."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self._starts = run_starts(table["region"])
        self._stops = np.r_[self._starts[1:], len(table)][: len(self._starts)]
        self.regions = pd.Index(table["region"].take(self._starts).tolist())
        """In the table's order."""

    def counts(self) -> pd.Series:
        """How many rows each region has."""
        return pd.Series(self._stops - self._starts, self.regions)

    def numbers(self) -> np.ndarray:
        """Each row's position in `regions`."""
        return np.repeat(np.arange(len(self.regions)), self._stops - self._starts)

    def of(self, regions: Iterable[object], first: int | None = None) -> pd.DataFrame:
        """The rows of some regions in the order given, or the `first` few of each. They stay compact if they are."""
        found = self.regions.get_indexer(pd.Index(list(regions)))
        starts, stops = self._starts[found[found >= 0]], self._stops[found[found >= 0]]
        if first is not None:
            stops = np.minimum(stops, starts + first)
        if len(starts) and (starts[1:] == stops[:-1]).all():
            return self.table.iloc[starts[0] : stops[-1]]
        lengths = stops - starts
        offsets = starts - (np.cumsum(lengths) - lengths)
        return self.table.take(np.arange(lengths.sum()) + np.repeat(offsets, lengths))

    def blocks(self) -> Iterator[pd.DataFrame]:
        """The whole table, plain, in blocks of whole regions."""
        for block in in_blocks(self.counts().to_numpy()):
            yield plain(self.of(self.regions[block]))


def in_blocks(sizes: np.ndarray, most: int | None = None) -> list[slice]:
    """Runs of neighbouring items whose sizes add up to about `most`, by default `ROWS_AT_ONCE`."""
    block = (np.cumsum(sizes) - sizes) // (most or ROWS_AT_ONCE)
    edges = [0, *(np.flatnonzero(np.diff(block)) + 1).tolist(), len(sizes)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


class GrowingColumns:
    """Columns that grow in place. Joining their parts at the end would take twice the memory."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}

    def add(self, part: Mapping[str, np.ndarray]) -> None:
        for name, values in part.items():
            column = self.arrays.setdefault(name, np.empty(0, values.dtype))
            filled = len(column)
            column.resize(filled + len(values), refcheck=False)
            column[filled:] = values
