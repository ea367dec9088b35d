"""Prediction intervals from earlier out-of-sample errors (split conformal prediction, scaled for each region)."""

from math import ceil
from statistics import NormalDist

import numpy as np
import pandas as pd

RECENT_YEARS = 15
PRIOR_ROWS = 6
"""A region's own errors outweigh those of all regions once it has this many."""


def fewest_errors(level: float) -> int:
    """How many earlier errors an interval at this level needs: 9 for 90%."""
    return ceil(round(level / (1 - level), 6))


def normal_bound(level: float) -> float:
    """The number of standard deviations that encloses `level` of a normal curve."""
    return NormalDist().inv_cdf((1 + level) / 2)


def conformal_bound(scores: np.ndarray, level: float) -> float:
    """The value that one more score stays under with probability `level`; NaN if the sample cannot support it."""
    rank = ceil(round((len(scores) + 1) * level, 6))
    return float(np.sort(scores)[rank - 1]) if rank <= len(scores) else np.nan


def recent(past: pd.DataFrame, level: float = 0.9) -> pd.DataFrame:
    """The errors that still describe the model: the latest RECENT_YEARS years', or more if the level needs them."""
    years = past["year"].to_numpy()
    kept = np.concatenate([np.unique(years)[-RECENT_YEARS:], np.sort(years)[-fewest_errors(level) :]])
    return past[np.isin(years, kept)]


def half_widths(past: pd.DataFrame, regions: pd.Series, level: float = 0.9) -> np.ndarray:
    """Half the width of the interval for each of `regions`, from earlier `region, year, error` rows.

    Each region has its own scale of error, shrunk towards that of all regions. An earlier error is measured against a
    scale that it had no part in, as the next error will be.
    """
    past = recent(past, level)
    square = past["error"].to_numpy() ** 2
    if len(square) < fewest_errors(level):
        return np.full(len(regions), np.nan)
    codes, known = pd.factorize(past["region"])
    typical = max(square.mean(), 1e-12)
    prior = PRIOR_ROWS if len(known) > 1 else 1e9
    total, count = np.bincount(codes, square) + prior * typical, np.bincount(codes) + prior
    scores = np.sqrt(square * (count[codes] - 1) / (total[codes] - square))
    scale = np.sqrt(np.append(total / count, typical))
    return conformal_bound(scores, level) * scale[known.get_indexer(regions)]
