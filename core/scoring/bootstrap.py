"""Intervals on scores from resampling whole years, because the rows of one year share their weather."""

from functools import cache
from math import pi, sqrt
from statistics import NormalDist

import numpy as np
import pandas as pd

RESAMPLES = 4000
FEWEST_YEARS = 5
"""With fewer, even winning every year happens by chance more than once in twenty."""
SCORES = ("skill", "rmse", "mae", "bias", "r2")


def score_intervals(rows: pd.DataFrame, level: float = 0.9, seed: int = 0) -> dict[str, float]:
    """`skill_lower`, `skill_upper` and the like for each of SCORES, from `year, observed, predicted, baseline`."""
    error, centred = rows["predicted"] - rows["observed"], rows["observed"] - rows["observed"].mean()
    terms = {
        "error": error,
        "absolute": error.abs(),
        "square": error**2,
        "baseline": (rows["baseline"] - rows["observed"]) ** 2,
        "centred": centred,
        "spread": centred**2,
    }
    mean = resampled_means(pd.DataFrame(terms), rows["year"], seed)
    variance = mean["spread"] - mean["centred"] ** 2
    draws = {
        "skill": 1 - mean["square"] / mean["baseline"].where(mean["baseline"] > 1e-24),
        "rmse": np.sqrt(mean["square"]),
        "mae": mean["absolute"],
        "bias": mean["error"],
        "r2": 1 - mean["square"] / variance.where(variance > 1e-12),
    }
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


def resampled_means(terms: pd.DataFrame, years: pd.Series, seed: int) -> pd.DataFrame:
    """Each column's mean over the rows of each resample of years."""
    by_year = terms.groupby(years.to_numpy())
    sums, sizes = by_year.sum().to_numpy(), by_year.size().to_numpy()
    counts = np.random.default_rng(seed).multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), RESAMPLES)
    return pd.DataFrame(counts @ sums / (counts @ sizes)[:, None], columns=terms.columns)


def percentile_bounds(draws: pd.Series, years: int, level: float) -> tuple[float, float]:
    """The expanded percentile interval (Hesterberg 2015): the plain one is too narrow for a handful of years."""
    if years < FEWEST_YEARS or draws.isna().all():
        return np.nan, np.nan
    tail = NormalDist().cdf(-sqrt(years / (years - 1)) * student_bound(level, years - 1))
    lower, upper = np.nanquantile(draws, [tail, 1 - tail])
    return float(lower), float(upper)


@cache
def student_bound(level: float, freedom: int) -> float:
    """The t that encloses `level` of Student's distribution. Pages need it, and scipy.stats is too slow to import."""
    angles = np.linspace(0, pi / 2, 20_001)
    density = np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)
    enclosed = np.concatenate([[0], np.cumsum(density)]) / density.sum()
    return sqrt(freedom) * float(np.tan(np.interp(level, enclosed, angles)))
