"""Prediction intervals from earlier out-of-sample errors (split conformal prediction, scaled for each region)."""

from math import ceil
from statistics import NormalDist

import numpy as np
import pandas as pd

RECENT_YEARS = 15
PRIOR_ROWS = 12
"""A region's own errors outweigh those of all regions once it has this many."""
HALF_LIFE_YEARS = 3
"""An error this much older counts half: errors shrink as a record grows, and grow as yields do."""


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
    return rows_where(past, np.isin(years, kept))


def rows_where(rows: pd.DataFrame, chosen: np.ndarray) -> pd.DataFrame:
    """A leaderboard has hundreds of intervals to make, and mostly all their rows are chosen."""
    return rows if chosen.all() else rows[chosen]


def recency_weights(years: np.ndarray) -> np.ndarray:
    """How much each year's errors count, beside 1 for the latest."""
    return 0.5 ** ((years.max() - years) / HALF_LIFE_YEARS)


def effective_count(weights: np.ndarray) -> float:
    """How many equally weighted values would say as much as these (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def half_widths(past: pd.DataFrame, regions: pd.Series, level: float = 0.9) -> np.ndarray:
    """Half the width of the interval for each of `regions`, from earlier `region, year, error` rows.

    Each region has its own scale of error, shrunk towards that of all regions. An earlier error is measured against a
    scale that it had no part in, as the next error will be. One site has too few errors to weight them by age.
    """
    past = recent(past, level)
    if len(past) < fewest_errors(level):
        return np.full(len(regions), np.nan)
    codes, known = pd.factorize(past["region"].to_numpy())
    if len(known) == 1:
        return np.full(len(regions), conformal_bound(past["error"].abs().to_numpy(), level))
    years, year = np.unique(past["year"].to_numpy(), return_inverse=True)
    year_weights = recency_weights(years)
    weights = year_weights[year]
    square = past["error"].to_numpy() ** 2
    typical = max(np.average(square, weights=weights), 1e-12)
    prior = PRIOR_ROWS * weights.mean()
    total = np.bincount(codes, weights * square) + prior * typical
    count = np.bincount(codes, weights) + prior
    scores = np.sqrt(square * (count[codes] - weights) / (total[codes] - weights * square))
    position = pd.Index(known).get_indexer(regions)
    scales = np.sqrt(np.where(position >= 0, (total / count)[position], typical))
    # The regions of a year err together, so the bound rests on a handful of years, and is widened for that.
    effective_years = effective_count(year_weights)
    return _weighted_bound(scores, weights, level) * np.sqrt(1 + 1 / effective_years) * scales


def _weighted_bound(scores: np.ndarray, weights: np.ndarray, level: float) -> float:
    """As `conformal_bound`, where the next score weighs 1. It stops at the largest score."""
    order = np.argsort(scores)
    shares = np.cumsum(weights[order]) / (weights.sum() + 1)
    return float(scores[order][min(int(np.searchsorted(shares, level)), len(scores) - 1)])
