"""Intervals on scores from resampling whole years, because the rows of one year share their weather."""

from functools import lru_cache
from math import sqrt
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .metrics import NEGLIGIBLE_SQUARE

RESAMPLES = 4000
FEWEST_YEARS = 5
"""With fewer, even winning every year happens by chance more than once in twenty."""
SCORES = ("skill", "rmse", "mae", "bias", "r2")


def resampled_scores(rows: pd.DataFrame, groups: ArrayLike, seed: int) -> pd.DataFrame:
    """Each of SCORES in each resample of whole groups, from `observed`, `predicted` and, for skill, `baseline`."""
    observed = rows["observed"].to_numpy()
    error = rows["predicted"].to_numpy() - observed
    centred = observed - np.nanmean(observed)
    terms = {
        "error": error,
        "absolute": np.abs(error),
        "square": error**2,
        "baseline": (np.asarray(rows.get("baseline", np.nan)) - observed) ** 2,
        "centred": centred,
        "spread": centred**2,
    }
    mean = resampled_means(pd.DataFrame(terms), groups, seed)
    variance = mean["spread"] - mean["centred"] ** 2
    draws = {
        "skill": 1 - mean["square"] / mean["baseline"].where(mean["baseline"] > NEGLIGIBLE_SQUARE),
        "rmse": np.sqrt(mean["square"]),
        "mae": mean["absolute"],
        "bias": mean["error"],
        "r2": 1 - mean["square"] / variance.where(variance > 1e-12),
    }
    return pd.DataFrame(draws)


def score_intervals(rows: pd.DataFrame, level: float = 0.9, seed: int = 0) -> dict[str, float]:
    """`skill_lower`, `skill_upper` and the like for each of SCORES, from `year, observed, predicted, baseline`."""
    draws = resampled_scores(rows, rows["year"], seed)
    years = rows["year"].nunique()
    return {
        f"{score}_{end}": value
        for score in SCORES
        for end, value in zip(("lower", "upper"), percentile_bounds(draws[score], years, level), strict=True)
    }


def rmse_difference_interval(
    first_errors: pd.Series, second_errors: pd.Series, years: pd.Series, level: float = 0.9, seed: int = 0
) -> tuple[float, float]:
    """Bounds on the first RMSE minus the second. Both models meet the same resampled years."""
    mean = resampled_means(pd.DataFrame({"first": first_errors**2, "second": second_errors**2}), years, seed)
    return percentile_bounds(np.sqrt(mean["first"]) - np.sqrt(mean["second"]), years.nunique(), level)


def resampled_means(terms: pd.DataFrame, groups: ArrayLike, seed: int) -> pd.DataFrame:
    """Each column's mean in each resample of whole groups of rows, such as years or patches of a field."""
    by_group = terms.groupby(np.asarray(groups))
    sums, sizes = by_group.sum().to_numpy(), by_group.size().to_numpy()
    counts = _times_drawn(len(sizes), seed)
    return pd.DataFrame(counts @ sums / (counts @ sizes)[:, None], columns=terms.columns)


@lru_cache(maxsize=1)
def _times_drawn(groups: int, seed: int) -> np.ndarray:
    """Resamples by groups. Every model of a leaderboard meets the same ones."""
    return np.random.default_rng(seed).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES).astype(float)


def percentile_bounds(draws: pd.Series, years: int, level: float) -> tuple[float, float]:
    """The expanded percentile interval (Hesterberg 2015): the plain one is too narrow for a handful of years."""
    if years < FEWEST_YEARS or draws.isna().all():
        return np.nan, np.nan
    tail = NormalDist().cdf(-sqrt(years / (years - 1)) * student_bound(level, years - 1))
    lower, upper = np.nanquantile(draws, [tail, 1 - tail])
    return float(lower), float(upper)


def student_bound(level: float, freedom: float) -> float:
    """The t that encloses `level` of Student's distribution."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))
