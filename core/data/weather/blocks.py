"""Making a weather table a few regions at a time, so that a long one is never whole in its plain form."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from .. import compact
from ..compact import ByRegion, GrowingColumns, in_blocks, plain


def side_by_side(one: pd.DataFrame, other: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Plain parts of two tables that hold the same regions, in sorted order. Either part may be empty."""
    left, right = ByRegion(one), ByRegion(other)
    sizes = left.counts().combine(right.counts(), max, fill_value=0).sort_index()
    for block in in_blocks(sizes.to_numpy()):
        regions = sizes.index[block]
        yield plain(left.of(regions)), plain(right.of(regions))


def stacked(blocks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table, compact if it is long, from plain blocks of whole regions in sorted order with the same columns."""
    remaining = iter(blocks)
    first = []
    rows = 0
    for block in remaining:
        first.append(block)
        rows += len(block)
        if rows > compact.LONG_ROWS:
            return _stacked_compactly(chain(first, remaining))
    return pd.concat(first, ignore_index=True)


def _stacked_compactly(blocks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    regions: list[str] = []
    columns = GrowingColumns()
    for block in blocks:
        by_region = ByRegion(block)
        numbers = len(regions) + by_region.numbers()
        part = {"region": numbers.astype(np.int32), "date": block["date"].to_numpy()}
        for name in block.columns.drop(["region", "date"]):
            values = block[name].to_numpy()
            part[name] = values.astype(np.float32) if values.dtype == np.float64 else values
        columns.add(part)
        regions.extend(by_region.regions)
    categories = pd.Categorical.from_codes(columns.arrays["region"], pd.Index(regions))
    return pd.DataFrame({**columns.arrays, "region": categories}, copy=False)


def first_and_last_days(table: pd.DataFrame) -> pd.DataFrame:
    """The `first` and `last` date of each region, in a table that is sorted by region and date."""
    counts = ByRegion(table).counts()
    stops = counts.cumsum().to_numpy()
    dates = table["date"].to_numpy()
    return pd.DataFrame({"first": dates[stops - counts.to_numpy()], "last": dates[stops - 1]}, counts.index)
