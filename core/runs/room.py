"""The limits on what Tiller stores: for each user, and for all the visitors of a shared server together."""

import os

from ..errors import DataError
from .folders import home

MB = 1_000_000
VISITORS = "visitors"
RECENT_SHARE = 0.25
"""The most of a shared server's room that is set aside for recent runs."""


def number_from(variable: str, default: float) -> float:
    """The positive number that an environment variable holds, or the default if it is not set."""
    text = os.environ.get(variable) or str(default)
    try:
        number = float(text)
    except ValueError:
        number = 0
    if not 0 < number < float("inf"):
        raise DataError(f"{variable} is set to '{text}'. Set it to a number above zero, such as {default:g}.")
    return number


def storage_limit_bytes() -> int:
    """The room for each user's own uploads and saved work."""
    return int(number_from("TILLER_STORAGE_MB", 2000) * MB)


def total_limit_bytes() -> int:
    """The room for everything in the home of a shared server."""
    return int(number_from("TILLER_TOTAL_MB", 20_000) * MB)


def recent_limit_bytes() -> int:
    """The room for recent runs: as much as one user has, but within the total once the home has had visitors."""
    if (home() / VISITORS).is_dir():
        return min(storage_limit_bytes(), int(RECENT_SHARE * total_limit_bytes()))
    return storage_limit_bytes()
