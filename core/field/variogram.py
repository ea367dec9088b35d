"""Semivariograms: how fast a layer's values grow apart with distance (Webster and Oliver 2007)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import pdist

BINS = 15
DENSE_BINS = 25
DENSE_POINTS = 1000
MOST_POINTS = 3000
FEWEST_PAIRS = 5
FEWEST_DENSE_PAIRS = 30
FEWEST_BINS = 4
TRIAL_RANGES = 40
LONGEST_RANGE = 3
"""In multiples of the longest lag. Beyond it the data cannot tell one range from another."""
LEAST_GAUSSIAN_NUGGET = 0.02
"""As a share of the partial sill. Without a nugget, a Gaussian model makes kriging overshoot wildly."""


def _spherical(lag: np.ndarray) -> np.ndarray:
    lag = np.minimum(lag, 1)
    return 1 - lag * (1.5 - 0.5 * lag * lag)


# Correlation at a lag given in ranges. For the last two, the range is where 95% of the sill is reached.
CORRELATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "spherical": _spherical,
    "exponential": lambda lag: np.exp(-3 * lag),
    "gaussian": lambda lag: np.exp(-3 * lag * lag),
}


@dataclass(frozen=True)
class Variogram:
    model: str
    nugget: float
    partial_sill: float
    range_m: float
    fit_error: float = 0.0
    """The weighted sum of squared errors against the sample variogram."""

    @property
    def sill(self) -> float:
        return self.nugget + self.partial_sill

    @property
    def nugget_share(self) -> float:
        return self.nugget / self.sill if self.sill else 1.0

    @property
    def dependence(self) -> str:
        """The class of spatial dependence of Cambardella et al. (1994)."""
        return "strong" if self.nugget_share < 0.25 else "weak" if self.nugget_share > 0.75 else "moderate"

    def covariance(self, distance_m: np.ndarray) -> np.ndarray:
        covariance = self.partial_sill * CORRELATIONS[self.model](distance_m / self.range_m)
        covariance[distance_m == 0] = self.sill
        return covariance

    def semivariance(self, distance_m: np.ndarray) -> np.ndarray:
        return self.sill - self.covariance(distance_m)


def no_structure(values: np.ndarray) -> Variogram:
    """A pure nugget: neighbours are no more alike than distant points."""
    return Variogram("spherical", float(values.var()), 0.0, 1.0)


def sample_variogram(xy: np.ndarray, values: np.ndarray, seed: int = 0, most_points: int = MOST_POINTS) -> pd.DataFrame:
    """`pairs`, mean `distance_m` and `semivariance` in 15 equal bins, up to a third of the bounding diagonal.

    Dense surveys use a random 3,000 points and bins that widen with distance, so that short lags are resolved.
    A survey too small to fill four bins uses the whole diagonal.
    """
    diagonal_m = float(np.hypot(*np.ptp(xy, axis=0)))
    dense = len(xy) > DENSE_POINTS
    if dense:
        chosen = np.random.default_rng(seed).permutation(len(xy))[:most_points]
        xy, values = xy[chosen], values[chosen]
    distances, halves = pdist(xy), pdist(values[:, None], "sqeuclidean") / 2
    bins = _binned(distances, halves, diagonal_m / 3, dense, FEWEST_DENSE_PAIRS if dense else FEWEST_PAIRS)
    return bins if len(bins) >= FEWEST_BINS else _binned(distances, halves, diagonal_m, dense, 1)


def _binned(distances: np.ndarray, halves: np.ndarray, cutoff_m: float, dense: bool, fewest_pairs: int) -> pd.DataFrame:
    near = np.flatnonzero((distances > 0) & (distances <= cutoff_m))
    distances, halves = distances[near], halves[near]
    place = np.ceil(DENSE_BINS * np.sqrt(distances / cutoff_m) if dense else BINS * distances / cutoff_m).astype(int)
    pairs = np.bincount(place)
    full = pairs >= fewest_pairs
    return pd.DataFrame(
        {
            "pairs": pairs[full],
            "distance_m": np.bincount(place, distances)[full] / pairs[full],
            "semivariance": np.bincount(place, halves)[full] / pairs[full],
        }
    )


def fit_variogram(bins: pd.DataFrame, model: str) -> Variogram:
    """Weighted least squares with weights of pairs / distance², as in gstat.

    For a given range the nugget and sill have a closed form, so only the range is searched and no starting
    value is needed.
    """
    lags, observed = bins["distance_m"].to_numpy(), bins["semivariance"].to_numpy()
    weights = bins["pairs"].to_numpy() / lags**2
    least_nugget = LEAST_GAUSSIAN_NUGGET if model == "gaussian" else 0.0

    def at(log_range: float) -> Variogram:
        range_m = float(np.exp(log_range))
        rise = 1 + least_nugget - CORRELATIONS[model](lags / range_m)
        nugget, partial_sill, error = _line(rise, observed, weights)
        return Variogram(model, nugget + least_nugget * partial_sill, partial_sill, range_m, error)

    trials = np.linspace(np.log(lags[0]), np.log(LONGEST_RANGE * lags[-1]), TRIAL_RANGES)
    best = int(np.argmin([at(trial).fit_error for trial in trials]))
    bounds = trials[max(best - 1, 0)], trials[min(best + 1, TRIAL_RANGES - 1)]
    return at(minimize_scalar(lambda trial: at(trial).fit_error, bounds=bounds, method="bounded").x)


def _line(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """The intercept and slope, neither negative, with the least weighted squared error, and that error."""
    mean_x, mean_y = weights @ x / weights.sum(), weights @ y / weights.sum()
    spread = weights @ (x - mean_x) ** 2
    slope = max(weights @ ((x - mean_x) * y) / spread, 0) if spread > 1e-12 * weights.sum() else 0
    intercept = mean_y - slope * mean_x
    if intercept < 0:
        intercept, slope = 0, weights @ (x * y) / (weights @ x**2)
    return float(intercept), float(slope), float(weights @ (y - intercept - slope * x) ** 2)


def fit_models(bins: pd.DataFrame) -> list[Variogram]:
    return [fit_variogram(bins, model) for model in CORRELATIONS]


def choose(fits: list[Variogram], model: str = "auto") -> Variogram:
    """The named model, or the one with the least fit error."""
    return min((fit for fit in fits if model in ("auto", fit.model)), key=lambda fit: fit.fit_error)
