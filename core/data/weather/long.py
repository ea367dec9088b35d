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
from ..matching import usual_spelling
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
    remarks: tuple[str, ...]
    """What was assumed in order to read any of its parts."""

    def usual_spellings(self, names: pd.Series, dates: pd.Series) -> pd.Series:
        """`usual_spelling` of the names of `where.distinct`, given the date of each row of the file."""
        usual = usual_spelling(names)
        has_variants = (names.groupby(usual).transform("nunique") > 1).to_numpy()
        if not has_variants.any():
            return names
        chosen = has_variants[self.where.position]
        position = self.where.position[chosen]
        spellings = {"name": pd.Categorical(names).take(position), "usual": pd.Categorical(usual).take(position)}
        days = pd.DataFrame(spellings | {"date": dates.to_numpy()[chosen]}).drop_duplicates()
        overlapping = days["usual"][days.duplicated(["usual", "date"])].unique()
        return usual.mask(usual.isin(overlapping), names)


@dataclass(frozen=True, eq=False)
class _Digest:
    """What is kept of one part."""

    arrays: dict[str, np.ndarray]
    cells: dict[str, pd.DataFrame]
    left_out: pd.DataFrame
    remarks: tuple[str, ...]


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
    remarks: list[str] = []
    for digest in _digests(table, columns, groups):
        positions = {name: catalogues[name].numbers(digest.cells[name])[digest.arrays[name]] for name in groups}
        grown.add(digest.arrays | positions)
        left_out.append(digest.left_out)
        remarks += [remark for remark in digest.remarks if remark not in remarks]
    pa.default_memory_pool().release_unused()
    arrays = grown.arrays
    repeated = {
        name: Repeated(replace(table, cells=pd.concat(catalogues[name].firsts), as_read=None), arrays.pop(name))
        for name in groups
    }
    rows = pd.Index(arrays.pop("row"), copy=False)
    written = pd.DataFrame(arrays, rows, copy=False)
    set_aside = pd.concat(left_out, ignore_index=True)
    return WholeFile(written, repeated["when"], repeated["where"], set_aside, tuple(remarks))


def _digests(table: Table, columns: Mapping[str, WeatherColumn], groups: dict[str, list[str]]) -> Iterator[_Digest]:
    assert table.later_parts is not None
    parts = chain([lambda: table], table.later_parts())
    digest = partial(_digest, columns, groups)
    while some := list(islice(parts, PARTS_AT_ONCE)):
        yield from filter(None, parallel_map(digest, some, here=True))


def _digest(columns: Mapping[str, WeatherColumn], groups: dict[str, list[str]], read: LaterPart) -> _Digest | None:
    part = read()
    if part is None:
        return None
    needed = {*(column.heading for column in columns.values()), *chain(*groups.values())}
    if not needed <= set(part.columns):
        problem = "the columns from here on are not those of the file's start. Save the table again in one piece."
        raise DataError(f"{part.name}, row {part.cells.index[0]}: {problem}")
    arrays = {name: as_written(part, name, column).to_numpy(np.float32) for name, column in columns.items()}
    arrays["row"] = part.cells.index.to_numpy(np.int32)
    cells = {}
    for name, group in groups.items():
        arrays[name], cells[name] = _distinct(part.cells[group])
    return _Digest(arrays, cells, part.left_out, part.remarks)


def _distinct(cells: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's number among the distinct rows, and those rows."""
    number = np.zeros(len(cells), np.int64)
    for _, column in cells.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        number = pd.factorize(number * len(values) + codes)[0]
    is_first = np.diff(np.maximum.accumulate(number), prepend=-1) > 0
    return number, cells[is_first]
