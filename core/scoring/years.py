"""Which years are held out. Rows of one year share their weather, so a year is never split."""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import DataError
from ..text import counted

FEWEST_TRAINING_YEARS = 3
MOST_DEFAULT_TEST_YEARS = 10
AVERAGE_YEARS = 5
"""Of the recent average, as a baseline and in a bulletin."""


def first_test_year(years: ArrayLike, chosen: int | None = None) -> int:
    """The chosen year once checked, or else the start of the last third of the years, ten at most."""
    distinct = np.unique(np.asarray(years, dtype=int))
    if len(distinct) <= FEWEST_TRAINING_YEARS:
        raise DataError(
            f"The yields cover only {counted(len(distinct), 'year')}: {', '.join(map(str, distinct))}. Testing a "
            f"model needs at least {FEWEST_TRAINING_YEARS + 1}, to learn from earlier years. Add more years."
        )
    if chosen is None:
        return int(distinct[-min(len(distinct) // 3, MOST_DEFAULT_TEST_YEARS)])
    earliest, latest = distinct[FEWEST_TRAINING_YEARS], distinct[-1]
    if not earliest <= chosen <= latest:
        raise DataError(
            f"The first test year cannot be {chosen}: the yields run from {distinct[0]} to {latest}, and the first "
            f"{FEWEST_TRAINING_YEARS} years are needed for training. Choose a year from {earliest} to {latest}."
        )
    return chosen


def year_folds(years: ArrayLike, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and held-out row numbers for folds of whole years, dealt out in turn."""
    distinct, rank = np.unique(np.asarray(years), return_inverse=True)
    fold = rank % min(folds, len(distinct))
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]
