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
from .workspace import has_room_for_all

_in_use: set[str] = set()
"""The names of this process's files."""


def mapped(table: pd.DataFrame) -> pd.DataFrame:
    """The same table, with its numbers and dates in files that last as long as it does.

    On a full or read-only disk it stays in memory, and so it does at the limit of a shared server.
    """
    folder = _folder()
    columns = {}
    try:
        if not has_room_for_all(int(table.memory_usage(index=False).sum())):
            return table
        folder.mkdir(parents=True, exist_ok=True)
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


def sweep_mapped() -> None:
    """Remove the files that a stopped server has left."""
    with suppress(OSError):  # the home may not be looked into
        for path in _folder().glob("*-*"):
            if _is_left_behind(path.name):
                _remove(path)


def _folder() -> Path:
    return home() / "mapped"


def _in_file(values: np.ndarray, folder: Path) -> np.ndarray:
    path = folder / f"{os.getpid()}-{secrets.token_hex(8)}"
    _in_use.add(path.name)
    try:
        values.tofile(path)
        opened = np.memmap(path, values.dtype, "r", shape=values.shape)
    except OSError:
        _remove(path)
        raise
    weakref.finalize(opened.base, _remove, path)
    return np.asarray(opened)


def _is_left_behind(name: str) -> bool:
    process = name.partition("-")[0]
    if process == str(os.getpid()):  # in a container, a server has the same number after every restart
        return name not in _in_use
    return process.isdecimal() and not psutil.pid_exists(int(process))


def _remove(path: Path) -> None:
    _in_use.discard(path.name)
    with suppress(OSError):  # Windows keeps a file that a worker still has open, and a later sweep takes it
        path.unlink()
