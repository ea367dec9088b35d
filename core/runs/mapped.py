"""Long tables that lie in files which are mapped into memory, so that a server and its workers share one copy.

The system reads in the parts that are used, and drops them again when memory is short.
"""

import os
import secrets
import weakref
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from .folders import home


def mapped(table: pd.DataFrame) -> pd.DataFrame:
    """The same table, with its numbers and dates in files that last as long as it does.

    On a full or read-only disk it stays in memory.
    """
    folder = home() / "mapped"
    columns = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _sweep(folder)
        for name, column in table.items():
            is_plain = isinstance(column.dtype, np.dtype) and column.dtype != object
            columns[name] = _in_file(column.to_numpy(), folder) if is_plain else column
    except OSError:
        return table
    return pd.DataFrame(columns, table.index, copy=False)


def file_of(values: np.ndarray) -> Path | None:
    """The file that `open_mapped` would give these very values from, if there is one."""
    owner: object = values
    while isinstance(owner, np.ndarray) and not isinstance(owner, np.memmap):
        owner = owner.base
    if not isinstance(owner, np.memmap) or owner.mode != "r" or owner.filename is None:
        return None
    path = Path(owner.filename)
    is_whole = values.flags.c_contiguous and path.is_file() and values.nbytes == path.stat().st_size
    return path if is_whole else None


def open_mapped(path: Path, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    """Read-only values."""
    return np.asarray(np.memmap(path, dtype, "r", shape=shape))


def _in_file(values: np.ndarray, folder: Path) -> np.ndarray:
    path = folder / f"{os.getpid()}-{secrets.token_hex(8)}"
    try:
        values.tofile(path)
        opened = np.memmap(path, values.dtype, "r", shape=values.shape)
    except OSError:
        _remove(path)
        raise
    weakref.finalize(opened.base, _remove, path)
    return np.asarray(opened)


def _sweep(folder: Path) -> None:
    """Remove the files of processes that were killed."""
    for path in folder.glob("*-*"):
        process = path.name.partition("-")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a file that a worker still has open, and a later sweep takes it
        path.unlink()
