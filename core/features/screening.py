"""Three ways to rank features. Each is given training rows only, and returns the most useful feature first."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import mutual_info_regression

from ..runs.parallel import parallel_map
from ..scoring.permutation import swapped_predictions
from ..scoring.years import year_folds
from .scorer import RowNumbers, boosted

NEIGHBOURS = 3
ELIMINATION_TREES = 200
ELIMINATION = {"learning_rate": 0.05, "max_depth": 5, "min_child_samples": 10}
FOREST_TREES = 100
FOREST_FOLDS = 5
SHUFFLES = 3


def mutual_information(values: pd.DataFrame, target: np.ndarray, years: np.ndarray, seed: int) -> pd.Series:
    """Each feature's mutual information with the target, in nats (Kraskov et al. 2004)."""
    neighbours = min(NEIGHBOURS, len(target) - 1)
    nats = mutual_info_regression(_filled(values), target, n_neighbors=neighbours, random_state=seed)
    return _best_first(nats, values)


def elimination(values: pd.DataFrame, target: np.ndarray, keep: int) -> list[str]:
    """Recursive elimination: refit LightGBM and drop what it gains least from, until `keep` features are left.

    The survivors come first, then the others, the last to go first. Far from `keep`, several go at a time.
    """
    left = list(values)
    dropped: list[str] = []
    while left:
        booster = boosted(values[left].to_numpy(dtype=float), target, _elimination(len(target)), ELIMINATION_TREES)
        ranked = list(_best_first(booster.feature_importance("gain"), values[left]).index)
        if len(left) <= keep:
            return ranked + dropped
        stay = len(left) - max(1, (len(left) - keep) // 3)
        left, dropped = [name for name in left if name in ranked[:stay]], ranked[stay:] + dropped
    return dropped


def _elimination(rows: int) -> dict[str, float]:
    """The published settings, with smaller leaves where a short record would otherwise allow no split."""
    return ELIMINATION | {"min_child_samples": min(ELIMINATION["min_child_samples"], max(1, rows // 5))}


def permutation_importance(values: pd.DataFrame, target: np.ndarray, years: np.ndarray, seed: int) -> pd.Series:
    """How much a random forest's mean squared error grows when a feature is shuffled.

    The 100 trees are dealt out over folds of whole years, and each is judged on the years that it did not see.
    """
    splits = year_folds(years, FOREST_FOLDS)
    one_fold = partial(_shuffled_errors, _filled(values), np.asarray(target), FOREST_TREES // len(splits), seed)
    return _best_first(np.mean(parallel_map(one_fold, splits), axis=0), values)


def _shuffled_errors(matrix: np.ndarray, target: np.ndarray, trees: int, seed: int, split: RowNumbers) -> np.ndarray:
    train, test = split
    forest = RandomForestRegressor(trees, max_features=1 / 3, random_state=seed).fit(matrix[train], target[train])
    # Values are drawn from the training years: a single held-out year has too little variety to shuffle.
    rows = np.tile(test, SHUFFLES)
    donors = matrix[np.random.default_rng(seed).choice(train, len(rows))]
    predicted = swapped_predictions(forest.predict, matrix[rows], donors)
    shuffled_error = np.mean((predicted - target[rows]) ** 2, axis=1)
    usual_error = np.mean((forest.predict(matrix[test]) - target[test]) ** 2)
    return shuffled_error - usual_error


def _filled(values: pd.DataFrame) -> np.ndarray:
    return values.fillna(values.median()).fillna(0).to_numpy(dtype=float)


def _best_first(scores: np.ndarray, values: pd.DataFrame) -> pd.Series:
    return pd.Series(scores, index=values.columns, dtype=float).sort_values(ascending=False, kind="stable")


SCREENS = {"mutual_information": mutual_information, "permutation": permutation_importance}
