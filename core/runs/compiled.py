"""Numba compilation that releases the interpreter lock and is kept on disk between runs."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Numba names its cache after the file and the function, yet stores the module's name inside it. Commands and
    pages import the same files under different package names, so each name is given a cache of its own."""
    function.__qualname__ = f"{function.__module__.replace('.', '_')}_{function.__qualname__}"
    return cast(Function, numba.njit(cache=True, nogil=True)(function))
