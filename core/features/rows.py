"""Rows of a feature table as plain arrays. A hindcast fits hundreds of models, and pandas is slow at small steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array


@dataclass(frozen=True, eq=False)
class FeatureRows:
    regions: pd.Index
    """The distinct regions, sorted."""
    region: np.ndarray
    """Each row's position in `regions`."""
    year: np.ndarray
    names: list[str]
    values: np.ndarray
    """Rows by `names`."""

    @classmethod
    def of(cls, table: pd.DataFrame, names: Sequence[str] = ()) -> Self:
        """The keys of a table, and the values of the named features."""
        region, distinct = pd.factorize(table["region"].array, sort=True)
        regions = pd.Index(np.asarray(distinct, dtype=object), dtype=object)
        values = np.empty((len(table), 0))
        if len(names):
            position = {name: number for number, name in enumerate(table.columns.tolist())}
            values = table.take([position[name] for name in names], axis=1).to_numpy(dtype=float)
        return cls(regions, region, table["year"].to_numpy(), list(names), np.ascontiguousarray(values))

    def __len__(self) -> int:
        return len(self.year)

    def keys(self) -> Self:
        """These rows without their features."""
        return type(self)(self.regions, self.region, self.year, [], self.values[:, :0])

    def where(self, kept: np.ndarray) -> Self:
        """The rows that a mask marks."""
        if kept.all():
            return self
        used, region = np.unique(self.region[kept], return_inverse=True)
        return type(self)(self.regions[used], region, self.year[kept], self.names, self.values[kept])

    def columns(self, names: list[str]) -> np.ndarray:
        """The values of some of the features. Do not change them in place."""
        if names == self.names:
            return self.values
        position = {name: number for number, name in enumerate(self.names)}
        return self.values.take(np.array([position[name] for name in names], dtype=int), axis=1)

    def positions_in(self, regions: pd.Index) -> np.ndarray:
        """Where each row's region stands among other regions; −1 where it does not."""
        if regions is self.regions:
            return self.region
        return regions.get_indexer(self.regions)[self.region]

    def look_up(self, regions: pd.Index, values: np.ndarray, otherwise: float) -> np.ndarray:
        """Each row's entry of `values`, which has one for each of `regions`."""
        position = self.positions_in(regions)
        found = values[position]
        found[position < 0] = otherwise
        return found


def group_sums(values: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """Each column's sum in each of `count` groups. `group` is each row's number, from 0."""
    members = csc_array((np.ones(len(group)), group, np.arange(len(group) + 1)), shape=(count, len(group)))
    return members @ values


def group_means(values: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """As `group_sums`, for the mean of the known values; NaN where a group has none."""
    missing = np.isnan(values)
    sums = group_sums(np.where(missing, 0.0, values) if missing.any() else values, group, count)
    sizes = group_sums(~missing, group, count) if missing.any() else np.bincount(group, minlength=count)[:, None]
    return sums / np.where(sizes > 0, sizes, np.nan)
