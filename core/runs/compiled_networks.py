"""JAX's own store of compiled programs, for Tiller's processes. A program that imports Tiller keeps its own."""

import os
import warnings
from contextlib import suppress
from pathlib import Path

from .folders import home

MOST_BYTES = 50_000_000


def keep_compiled_networks() -> None:
    """Compiling is half of a small transfer. JAX reads these when it is imported, here or in a worker."""
    folder = home() / "compiled"
    _drop_unfinished(folder)
    # A full or read-only disk only means that they are compiled again.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache entry")
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(MOST_BYTES))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")


def _drop_unfinished(folder: Path) -> None:
    """JAX writes a program and then its time of use. One that was cut short makes every later write fail."""
    with suppress(OSError):
        for program in folder.glob("*-cache"):
            time_of_use = folder / f"{program.name.removesuffix('-cache')}-atime"
            if not time_of_use.exists():
                program.unlink()
