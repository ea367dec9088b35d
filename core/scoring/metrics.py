"""Scores of predictions against observations.

Each works along the last axis and skips pairs with a missing value, so one call scores many groups or resamples.
A score that is undefined, such as R² of constant observations, is NaN.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

NEGLIGIBLE_SQUARE = 1e-24
"""What rounding leaves of the variance of a constant."""


def _paired(observed: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    o, p = np.asarray(observed, dtype=float), np.asarray(predicted, dtype=float)
    missing = np.isnan(o) | np.isnan(p)
    return np.where(missing, np.nan, o), np.where(missing, np.nan, p)


def _ratio(top: ArrayLike, bottom: ArrayLike) -> Any:
    return np.divide(top, np.where(np.abs(bottom) > NEGLIGIBLE_SQUARE, bottom, np.nan))


def _mean(values: np.ndarray) -> Any:
    return _ratio(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.expand_dims(_mean(values), -1)


def _variance(values: np.ndarray) -> Any:
    """NaN for a constant or a single value, as no score that compares variation is defined there."""
    variance = _mean(_centred(values) ** 2)
    return np.where(variance > NEGLIGIBLE_SQUARE, variance, np.nan)


def mse(observed: ArrayLike, predicted: ArrayLike) -> Any:
    return _mean(np.subtract(*_paired(observed, predicted)) ** 2)


def rmse(observed: ArrayLike, predicted: ArrayLike) -> Any:
    return np.sqrt(mse(observed, predicted))


def rrmse(observed: ArrayLike, predicted: ArrayLike) -> Any:
    """RMSE in per cent of the mean observation."""
    o, p = _paired(observed, predicted)
    return 100 * _ratio(rmse(o, p), _mean(o))


def mae(observed: ArrayLike, predicted: ArrayLike) -> Any:
    return _mean(np.abs(np.subtract(*_paired(observed, predicted))))


def bias(observed: ArrayLike, predicted: ArrayLike) -> Any:
    """Mean bias error: predicted − observed."""
    o, p = _paired(observed, predicted)
    return _mean(p - o)


def r2(observed: ArrayLike, predicted: ArrayLike) -> Any:
    """R² about the 1:1 line, also called modelling efficiency."""
    o, p = _paired(observed, predicted)
    return 1 - mse(o, p) / _variance(o)


def willmott_d(observed: ArrayLike, predicted: ArrayLike) -> Any:
    """Index of agreement, 0 to 1 (Willmott 1981). Against constant observations it would be 0 whatever is predicted."""
    o, p = _paired(observed, predicted)
    potential = np.abs(p - np.expand_dims(_mean(o), -1)) + np.abs(_centred(o))
    agreement = 1 - _ratio(mse(o, p), _mean(potential**2))
    return np.where(np.isnan(_variance(o)), np.nan, agreement)


def kge(observed: ArrayLike, predicted: ArrayLike) -> Any:
    """Kling-Gupta efficiency (Gupta et al. 2009): 1 when correlation, spread and mean all agree."""
    o, p = _paired(observed, predicted)
    spread_o, spread_p = np.sqrt(_variance(o)), np.sqrt(_variance(p))
    correlation = _ratio(_mean(_centred(o) * _centred(p)), spread_o * spread_p)
    parts = (correlation, _ratio(spread_p, spread_o), _ratio(_mean(p), _mean(o)))
    return 1 - np.sqrt(sum((part - 1) ** 2 for part in parts))


def skill(observed: ArrayLike, predicted: ArrayLike, baseline: ArrayLike) -> Any:
    """1 − MSE / MSE of the baseline, on the rows that both predict. Above 0 beats the baseline."""
    p, b = _paired(predicted, baseline)
    return 1 - _ratio(mse(observed, p), mse(observed, b))


@dataclass(frozen=True)
class Metric:
    label: str
    score: Callable[[ArrayLike, ArrayLike], Any]


METRICS = {
    "rmse": Metric("RMSE (t/ha)", rmse),
    "rrmse": Metric("RMSE (% of mean yield)", rrmse),
    "mae": Metric("MAE (t/ha)", mae),
    "bias": Metric("Bias (t/ha)", bias),
    "r2": Metric("R²", r2),
    "willmott_d": Metric("Willmott's d", willmott_d),
    "kge": Metric("KGE", kge),
}


def score_table(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`n` and every metric of `observed` against `predicted` for each group; `skill` too, given a `baseline` column."""
    groups = rows.groupby(list(by), sort=False, observed=True)
    table = groups.size().reset_index()[list(by)]
    group, place = groups.ngroup().to_numpy(), groups.cumcount().to_numpy()

    def padded(column: str) -> np.ndarray:
        matrix = np.full((len(table), place.max(initial=0) + 1), np.nan)
        matrix[group, place] = rows[column].to_numpy(dtype=float)
        return matrix

    observed, predicted = _paired(padded("observed"), padded("predicted"))
    table["n"] = np.sum(~np.isnan(observed), axis=1)
    if "baseline" in rows:
        table["skill"] = skill(observed, predicted, padded("baseline"))
    for name, metric in METRICS.items():
        table[name] = metric.score(observed, predicted)
    return table
