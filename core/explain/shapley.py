"""Shapley values (Lundberg and Lee 2017) of a fitted model. A row's base value and contributions sum to its prediction.

They are exact for linear models and trees, and sampled for anything else. They add up over a weighted sum of models,
so an ensemble is explained through its members.
"""

from collections.abc import Callable, Sequence
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from ..data.dataset import KEYS
from ..features.catalogue import REGION_ENCODING, TREND, feature_names
from ..models.forests import ExtraTrees, RandomForest
from ..models.parts import Part

SKLEARN_TREES = (DecisionTreeRegressor, RandomForestRegressor, ExtraTreesRegressor, GradientBoostingRegressor)
OUR_TREES = (RandomForest, ExtraTrees)
MOST_DONORS, FEWEST_DONORS = 24, 2
SINGLE_PRECISION_T_HA = 1e-4
MOST_PREDICTIONS = 60_000
VALUES_AT_ONCE = 3_000_000

Explained = tuple[np.ndarray, pd.DataFrame]
"""Each row's base value, and its contributions with a column for each feature."""


def explain_parts(parts: Sequence[Part], rows: pd.DataFrame, training: pd.DataFrame, seed: int) -> Explained:
    """Against the model's average prediction for its training rows."""
    base, tables = np.zeros(len(rows)), []
    for part in parts:
        inputs = part.inputs(rows)
        start, values = _explain(part, inputs.to_numpy(dtype=float), training, seed)
        base += part.weight * start
        tables.append(pd.DataFrame(part.weight * values, rows.index, inputs.columns))
    return base, pd.concat(tables, axis=1).T.groupby(level=0, sort=False).sum().T


def _explain(part: Part, inputs: np.ndarray, training: pd.DataFrame, seed: int) -> tuple[Any, np.ndarray]:
    estimator = part.estimator
    if (trees := _tree_values(estimator, inputs)) is not None and _adds_up(estimator, inputs, trees.sum(axis=1)):
        return trees[:, -1], trees[:, :-1]
    background = part.inputs(training).to_numpy(dtype=float)
    slopes = np.ravel(getattr(estimator, "coef_", ()))
    if len(slopes) == inputs.shape[1]:
        centre = background.mean(axis=0)
        base = np.ravel(estimator.predict(centre[None]))[0]
        values = (inputs - centre) * slopes
        if _adds_up(estimator, inputs, base + values.sum(axis=1)):
            return base, values
    random = np.random.default_rng(seed)
    donors = background[random.permutation(len(background))[: _affordable_donors(inputs)]]

    def predict(_: np.ndarray, mixed: np.ndarray) -> np.ndarray:
        return np.ravel(estimator.predict(mixed))

    return sampled_shapley(predict, inputs, np.broadcast_to(donors, (len(inputs), *donors.shape)), random)


def _adds_up(estimator: Any, inputs: np.ndarray, totals: np.ndarray) -> bool:
    """An exact method misses the prediction of a model with a link function, such as a Poisson regression."""
    return np.allclose(totals, np.ravel(estimator.predict(inputs)), rtol=0, atol=SINGLE_PRECISION_T_HA)


def _tree_values(estimator: Any, inputs: np.ndarray) -> np.ndarray | None:
    """Tree SHAP (Lundberg et al. 2020) with the base value as a last column, or None if the estimator is not trees."""
    booster = getattr(estimator, "booster_", estimator)
    if isinstance(booster, lightgbm.Booster):
        # As a forest, LightGBM averages its trees' predictions but sums their contributions.
        trees = booster.num_trees() if booster.params.get("boosting") == "rf" else 1
        return np.asarray(booster.predict(inputs, pred_contrib=True, num_threads=1)) / trees
    if hasattr(estimator, "get_booster"):
        from xgboost import DMatrix

        return estimator.get_booster().predict(DMatrix(inputs), pred_contribs=True).astype(float)
    if type(estimator) in (*SKLEARN_TREES, *OUR_TREES) and getattr(estimator, "init", None) is None:
        from shap import TreeExplainer

        explainer = TreeExplainer(estimator)
        values = explainer.shap_values(inputs, check_additivity=False)
        return np.column_stack([values, np.full(len(inputs), np.ravel(explainer.expected_value)[0])])
    return None


def explain_network(
    predict: Callable[[pd.DataFrame], np.ndarray], rows: pd.DataFrame, training: pd.DataFrame, seed: int
) -> Explained:
    """For a model that reads a region's history. This year's features are set against the region's other years.

    What it would predict in a usual season, beyond its overall average, counts as the trend where all regions share
    it, and otherwise as the region's level.
    """
    names, random = feature_names(rows), np.random.default_rng(seed)
    inputs, own_rows = rows[names].to_numpy(dtype=float), training.groupby("region").indices
    drawn = [
        random.choice(own_rows.get(region, len(training)), _affordable_donors(inputs)) for region in rows["region"]
    ]

    def predict_mixed(row: np.ndarray, mixed: np.ndarray) -> np.ndarray:
        keys = rows[KEYS].iloc[row].reset_index(drop=True)
        # The true rows go first, because a window may take its earlier years from the rows that it is given.
        asked = pd.concat([rows, keys.join(pd.DataFrame(mixed, columns=names))], ignore_index=True)
        return predict(asked)[len(rows) :]

    usual, values = sampled_shapley(predict_mixed, inputs, training[names].to_numpy(dtype=float)[drawn], random)
    base = predict(training).mean()
    shared = pd.Series(usual, rows.index).groupby(rows["year"]).transform("mean")
    levels = {TREND.name: shared - base, REGION_ENCODING.name: usual - shared}
    return np.full(len(rows), base), pd.DataFrame(values, rows.index, names).assign(**levels)


def _affordable_donors(inputs: np.ndarray) -> int:
    return int(np.clip(MOST_PREDICTIONS // max(2 * inputs.size, 1), FEWEST_DONORS, MOST_DONORS))


def sampled_shapley(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray],
    inputs: np.ndarray,
    donors: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Base values and contributions from random orders of the features (Štrumbelj and Kononenko 2014).

    Each of a row's `donors` (row, donor, feature) turns into the row one feature at a time, in a random order and in
    its reverse, which is exact for interactions of two features. `predict` gets row numbers and the mixed values.
    """
    rows, count, features = donors.shape
    order = random.random(donors.shape).argsort(axis=2)
    turn = np.concatenate([order, features - 1 - order], axis=1).reshape(2 * rows * count, features)
    start = np.concatenate([donors, donors], axis=1).reshape(turn.shape)
    row, steps = np.repeat(np.arange(rows), 2 * count), np.arange(features + 1)
    paths = []
    for walks in np.array_split(range(len(row)), min(len(row), turn.size * len(steps) // VALUES_AT_ONCE + 1)):
        mixed = np.where(turn[walks, None] < steps[:, None], inputs[row[walks], None], start[walks, None])
        paths.append(predict(np.repeat(row[walks], len(steps)), mixed.reshape(len(walks) * len(steps), features)))
    path = np.concatenate(paths).astype(float).reshape(len(row), len(steps))
    gains = np.take_along_axis(np.diff(path, axis=1), turn, axis=1)
    return path[:, 0].reshape(rows, -1).mean(axis=1), gains.reshape(rows, 2 * count, features).mean(axis=1)
