"""The library regressors, with cautious defaults: a regional panel has many rows but few independent years."""

from typing import Any, Self

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from .forests import ExtraTrees, RandomForest

MOST_ROWS_A_TREE = 4000
MOST_ROWS_A_ROUND = 10_000
"""Of boosting. Each round draws its own, so a hundred rounds still see every row."""
MOST_SUPPORT_ROWS = 3000
ROWS_FOR_FULL_LEAVES = 100
QUIET_LIGHTGBM: dict[str, Any] = {"n_jobs": 1, "force_col_wise": True, "verbose": -1}


class SampledSVR(SVR):
    """An exact kernel machine slows with the square of its rows, so a large table is thinned evenly."""

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> Self:
        kept = np.linspace(0, len(target) - 1, min(len(target), MOST_SUPPORT_ROWS)).astype(int)
        return super().fit(inputs[kept], target[kept])


def sized(estimator: Any, rows: int) -> Any:
    """The estimator with its defaults suited to the table: smaller leaves for few rows, sampled trees for many."""
    values = estimator.get_params()
    leaves = [name for name in ("min_samples_leaf", "min_child_samples", "min_child_weight") if values.get(name)]
    if rows < ROWS_FOR_FULL_LEAVES:
        estimator.set_params(**{name: min(values[name], max(2, rows // 10)) for name in leaves})
    if rows > MOST_ROWS_A_TREE and "max_samples" in values:
        estimator.set_params(bootstrap=True, max_samples=MOST_ROWS_A_TREE)
    if rows * values.get("subsample", 0) > MOST_ROWS_A_ROUND:
        estimator.set_params(subsample=MOST_ROWS_A_ROUND / rows)
    if rows > MOST_ROWS_A_ROUND and "subsample_for_bin" in values:
        estimator.set_params(subsample_for_bin=MOST_ROWS_A_ROUND)
    return estimator


def linear(seed: int) -> LinearRegression:
    return LinearRegression()


def lasso(seed: int) -> Lasso:
    return Lasso(alpha=0.05, max_iter=50_000, tol=1e-3, precompute=True)


def ridge(seed: int) -> Ridge:
    return Ridge(alpha=300.0)


def svr(seed: int) -> SVR:
    return SampledSVR(C=0.5, epsilon=0.2)


def tree(seed: int) -> DecisionTreeRegressor:
    return DecisionTreeRegressor(max_depth=4, min_samples_leaf=15, random_state=seed)


def forest(seed: int) -> RandomForest:
    return RandomForest(100, min_samples_leaf=4, max_features=0.2, random_state=seed)


def extra_trees(seed: int) -> ExtraTrees:
    return ExtraTrees(50, min_samples_leaf=4, max_features=0.3, random_state=seed)


def boosting(seed: int) -> GradientBoostingRegressor:
    return GradientBoostingRegressor(
        learning_rate=0.04, min_samples_leaf=8, subsample=0.7, max_features=0.3, random_state=seed
    )


def xgboost(seed: int) -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(
        n_estimators=100, learning_rate=0.04, max_depth=3, min_child_weight=8, subsample=0.7, colsample_bytree=0.3,
        max_bin=32, n_jobs=1, random_state=seed,
    )  # fmt: skip


def lightgbm(seed: int) -> LGBMRegressor:
    return LGBMRegressor(
        n_estimators=100, learning_rate=0.04, max_depth=3, min_child_samples=8, subsample=0.7, subsample_freq=1,
        colsample_bytree=0.3, max_bin=31, random_state=seed, **QUIET_LIGHTGBM,
    )  # fmt: skip


def quantile(share: float, seed: int) -> LGBMRegressor:
    """Predicts the value that `share` of the target lies under."""
    return lightgbm(seed).set_params(objective="quantile", alpha=share, max_depth=2, min_child_samples=20)
