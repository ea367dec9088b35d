"""JAX's own store of compiled programs, for Tiller's processes. A program that imports Tiller keeps its own."""

import os

from .folders import home

MOST_BYTES = 50_000_000


def keep_compiled_networks() -> None:
    """Compiling is half of a small transfer. JAX reads these when it is imported, here or in a worker."""
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(home() / "compiled"))
    os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(MOST_BYTES))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
