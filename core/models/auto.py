"""`auto`, the recommended model: an additive mixed model and extra trees, each shrunk as far as its evidence asks."""

from typing import Self

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from ..features.catalogue import LEARNT
from ..scoring.years import year_folds
from .additive import Additive
from .parts import Part, SumOfParts, total

MEMORY_YEARS = 40
TREE_SHARE = 0.5
FORESTS = 5
TREES = 24
MOST_TREE_ROWS = 20_000
MOST_STRETCH = 1.5
EXTRA_TREES = {
    "boosting": "rf", "extra_trees": True, "feature_fraction": 0.5, "num_leaves": 24, "min_data_in_leaf": 3,
    "max_bin": 31, "min_data_in_bin": 1, "num_threads": 1, "force_col_wise": True, "verbose": -1,
}  # fmt: skip


class Auto(SumOfParts, RegressorMixin, BaseEstimator):
    """The mixed model gives each region's level. It and the trees then share the departure from that level.

    Each forest is grown without some of the years. How well the forests predict those years sets their weight, so
    with no signal in the features the model falls back on the level alone.
    """

    def __init__(self, seed: int = 0, learnt: tuple[str, ...] = LEARNT) -> None:
        self.seed = seed
        self.learnt = learnt

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        remembered = (rows["year"] >= np.unique(rows["year"])[-MEMORY_YEARS:][0]).to_numpy()
        rows, observed = rows[remembered], np.asarray(yields_t_ha, dtype=float)[remembered]
        self.additive_ = Additive(rows, observed, self.learnt)
        self.forests_: list[lightgbm.Booster] = []
        self.stretch_ = 0.0
        if self.additive_.anomalies.yearly.any() and rows["year"].nunique() >= 3:
            level = self.additive_.effects(rows, yearly_weight=0).to_numpy().sum(axis=1)
            self._grow(self.additive_.anomalies.table(rows).to_numpy(), observed - level, rows["year"].to_numpy())
        return self

    def parts(self) -> list[Part]:
        weight = self.stretch_ * TREE_SHARE / max(len(self.forests_), 1)
        trees = [Part(weight, self.additive_.anomalies.table, forest) for forest in self.forests_ if weight]
        return [total(self._effects, len(self.additive_.names)), *trees]

    def _effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.additive_.effects(rows, yearly_weight=1 - TREE_SHARE * bool(self.forests_))

    def _grow(self, inputs: np.ndarray, departures: np.ndarray, years: np.ndarray) -> None:
        unseen = np.empty(len(years))
        random = np.random.default_rng(self.seed)
        for train, test in year_folds(years, FORESTS):
            train = random.permutation(train)[:MOST_TREE_ROWS]
            options = EXTRA_TREES | {"seed": int(random.integers(2**30))}
            data = lightgbm.Dataset(inputs[train], departures[train] - departures[train].mean(), params=options)
            self.forests_.append(lightgbm.train(options, data, TREES, keep_training_booster=True))
            unseen[test] = self.forests_[-1].predict(inputs[test], num_threads=1)
        self.stretch_ = _trusted_slope(unseen, departures, years)


def _trusted_slope(predicted: np.ndarray, observed: np.ndarray, years: np.ndarray) -> float:
    """The slope of observed on predicted, shrunk by its own doubt, with each year counted as one piece of evidence."""
    size = predicted @ predicted
    slope = predicted @ observed / size if size > 1e-12 else 0.0
    if slope <= 0:
        return 0.0
    by_year = np.bincount(years - years.min(), predicted * (observed - slope * predicted))
    doubt = by_year @ by_year / size**2
    return float(min(slope * slope**2 / (slope**2 + doubt), MOST_STRETCH))


def auto(seed: int) -> Auto:
    return Auto(seed)
