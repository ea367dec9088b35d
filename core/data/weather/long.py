"""Reading on through the later parts of a long table of daily weather, and keeping no more than its numbers.

The cells that say when and where are kept once for each distinct value, and are made sense of at the end. So the order
of day and month, and which places are namesakes, is settled for the whole file and not part by part.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import DataError
from ...runs.parallel import parallel_map
from ..compact import GrowingColumns
from ..tables import Table
from ..tables.table import LaterPart
from .columns import WeatherColumn, as_written

PARTS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Repeated:
    """Columns whose cells repeat."""

    distinct: Table
    """Each combination of their cells, under the number of the first row that has it."""
    position: np.ndarray
    """Of each row's cells among those."""

    def dates(self, of_distinct: pd.Series, rows: pd.Index) -> pd.Series:
        return pd.Series(of_distinct.to_numpy()[self.position], rows, copy=False)

    def labels(self, of_distinct: pd.Series, rows: pd.Index) -> pd.Series:
        return pd.Series(pd.Categorical(of_distinct).take(self.position), rows, copy=False)


@dataclass(frozen=True, eq=False)
class WholeFile:
    written: pd.DataFrame
    """Each variable as written, in single precision, indexed by row number."""
    when: Repeated
    where: Repeated
    left_out: pd.DataFrame
    """The rows that were set aside, such as totals."""


@dataclass(frozen=True, eq=False)
class _Digest:
    """What is kept of one part."""

    arrays: dict[str, np.ndarray]
    cells: dict[str, pd.DataFrame]
    left_out: pd.DataFrame


class _Catalogue:
    """Numbers the distinct combinations of some cells as the parts come in."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[object, ...], int] = {}
        self.firsts: list[pd.DataFrame] = []

    def numbers(self, distinct: pd.DataFrame) -> np.ndarray:
        known = len(self._numbers)
        keys = map(tuple, distinct.astype("str").fillna("").to_numpy(object).tolist())
        numbers = np.array([self._numbers.setdefault(key, len(self._numbers)) for key in keys], np.int32)
        self.firsts.append(distinct[(numbers >= known) & ~pd.Index(numbers).duplicated()])
        return numbers


def read_on(table: Table, columns: Mapping[str, WeatherColumn], when: Sequence[str], where: Sequence[str]) -> WholeFile:
    """From the table's first part, its variables, and the headings of the columns that give dates and places."""
    groups = {"when": list(when), "where": list(where)}
    catalogues = {name: _Catalogue() for name in groups}
    grown = GrowingColumns()
    left_out = []
    for digest in _digests(table, columns, groups):
        positions = {name: catalogues[name].numbers(digest.cells[name])[digest.arrays[name]] for name in groups}
        grown.add(digest.arrays | positions)
        left_out.append(digest.left_out)
    pa.default_memory_pool().release_unused()
    arrays = grown.arrays
    repeated = {
        name: Repeated(replace(table, cells=pd.concat(catalogues[name].firsts), as_read=None), arrays.pop(name))
        for name in groups
    }
    rows = pd.Index(arrays.pop("row"), copy=False)
    written = pd.DataFrame(arrays, rows, copy=False)
    return WholeFile(written, repeated["when"], repeated["where"], pd.concat(left_out, ignore_index=True))


def _digests(table: Table, columns: Mapping[str, WeatherColumn], groups: dict[str, list[str]]) -> Iterator[_Digest]:
    assert table.later_parts is not None
    parts = chain([lambda: table], table.later_parts())
    digest = partial(_digest, table.columns, columns, groups)
    while some := list(islice(parts, PARTS_AT_ONCE)):
        yield from filter(None, parallel_map(digest, some, here=True))


def _digest(
    headings: list[str], columns: Mapping[str, WeatherColumn], groups: dict[str, list[str]], read: LaterPart
) -> _Digest | None:
    part = read()
    if part is None:
        return None
    if part.columns[: len(headings)] != headings:
        problem = "the columns from here on are not those of the file's start. Save the table again in one piece."
        raise DataError(f"{part.name}, row {part.cells.index[0]}: {problem}")
    arrays = {name: as_written(part, name, column).to_numpy(np.float32) for name, column in columns.items()}
    arrays["row"] = part.cells.index.to_numpy(np.int32)
    cells = {}
    for name, group in groups.items():
        arrays[name], cells[name] = _distinct(part.cells[group])
    return _Digest(arrays, cells, part.left_out)


def _distinct(cells: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's number among the distinct rows, and those rows."""
    number = np.zeros(len(cells), np.int64)
    for _, column in cells.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        number = pd.factorize(number * len(values) + codes)[0]
    is_first = np.diff(np.maximum.accumulate(number), prepend=-1) > 0
    return number, cells[is_first]
