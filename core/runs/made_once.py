"""Costly tables that several analyses need, such as a dataset's features, made once for the same inputs.

The latest are kept in memory. Inside `kept_in(folder)`, large ones are also kept on disk, for other processes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import pandas as pd
import pyarrow as pa

from .fingerprint import code_fingerprint, fingerprint
from .folders import write_atomically

MOST_IN_MEMORY = 16
MOST_CELLS_IN_MEMORY = 2_000_000
MOST_ON_DISK = 12
FEWEST_ROWS_ON_DISK = 2000
"""A smaller table is made again about as quickly as it is read."""

_latest: dict[str, pd.DataFrame] = {}
_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    entered = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(entered)


def reused(inputs: object, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The table that `make` gives, which must depend on nothing but `inputs` and Tiller's own code."""
    key = fingerprint(inputs)
    table = _latest.pop(key, None)
    if table is None:
        table = _from_disk(key)
    if table is None:
        table = make()
        _to_disk(key, table)
    _remember(key, table)
    return table.copy(deep=False)


def forget() -> None:
    """Free the memory of the tables that are kept."""
    _latest.clear()


def _remember(key: str, table: pd.DataFrame) -> None:
    """The last three stay whatever their size, as one analysis may need them all."""
    _latest[key] = table
    cells = 0
    for age, (other, older) in enumerate(reversed(list(_latest.items()))):
        cells += older.size
        if age >= 3 and (age >= MOST_IN_MEMORY or cells > MOST_CELLS_IN_MEMORY):
            _latest.pop(other, None)


def _path(key: str) -> Path | None:
    folder = _folder.get()
    return None if folder is None else folder / f"{fingerprint([key, code_fingerprint()])}.parquet"


def _from_disk(key: str) -> pd.DataFrame | None:
    """A file that is missing or damaged is simply made again."""
    if (path := _path(key)) is None:
        return None
    with suppress(OSError, pa.ArrowException):
        table = pd.read_parquet(path, page_checksum_verification=True)
        path.touch()
        return table
    return None


def _to_disk(key: str, table: pd.DataFrame) -> None:
    if len(table) < FEWEST_ROWS_ON_DISK or (path := _path(key)) is None:
        return
    with suppress(OSError):  # a full disk only means that it is made again
        write_atomically(path, table.to_parquet(use_dictionary=False, write_page_checksum=True))
        newest_first = sorted(path.parent.glob("*.parquet"), key=lambda file: file.stat().st_mtime, reverse=True)
        for stale in newest_first[MOST_ON_DISK:]:
            stale.unlink()
