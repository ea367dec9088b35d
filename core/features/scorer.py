"""Scores a subset of features with a small LightGBM model on held-out years."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
import pandas as pd

from ..data.dataset import YIELD
from ..data.trends import varies_yearly
from ..scoring.metrics import r2
from .catalogue import LEARNT, REGION_ENCODING
from .learnt import TrendLine
from .rows import FeatureRows, group_means

# The scorer of the feature-selection paper.
TREES = 100
SCORER = {"learning_rate": 0.05, "max_depth": 5, "num_leaves": 7, "min_child_samples": 3}
ROUGH_TREES = 12
ROUGH_RATE = 0.35
"""With these, an eighth of the trees learn about as much: (1 − 0.35)¹² is close to (1 − 0.05)¹⁰⁰."""
REPEATABLE = {"objective": "regression", "num_threads": 1, "force_col_wise": True, "deterministic": True, "verbose": -1}

RowNumbers = tuple[np.ndarray, np.ndarray]
"""Of the training rows and of the held-out rows."""


def boosted(values: np.ndarray, target: np.ndarray, parameters: Mapping[str, float], trees: int) -> lightgbm.Booster:
    """LightGBM through its native interface, which spares the checks and copies of the scikit-learn one."""
    settings = {**REPEATABLE, **parameters}
    booster = lightgbm.Booster(settings, lightgbm.Dataset(values, target, params=settings))
    for _ in range(trees):
        if booster.update():
            break
    return booster


@dataclass(frozen=True, eq=False)
class ScoringFold:
    """Training and held-out rows, prepared once for all the subsets that will be tried on them."""

    columns: tuple[str, ...]
    train: np.ndarray
    target: np.ndarray
    test: np.ndarray
    observed: np.ndarray
    level: np.ndarray | float = 0.0
    """What was taken out of the target, to be added back to the held-out predictions."""

    def predict(self, subset: Iterable[str], *, rough: bool = False) -> np.ndarray:
        names = set(subset)
        chosen = [place for place, name in enumerate(self.columns) if name in names]
        if not chosen:
            return np.full(len(self.test), self.target.mean()) + self.level
        parameters, trees = (SCORER | {"learning_rate": ROUGH_RATE}, ROUGH_TREES) if rough else (SCORER, TREES)
        booster = boosted(self.train[:, chosen], self.target, parameters, trees)
        return np.asarray(booster.predict(self.test[:, chosen], num_threads=1)) + self.level


@dataclass(frozen=True, eq=False)
class Scorer:
    """R² of a subset's held-out predictions, all folds together."""

    folds: Sequence[ScoringFold]

    @property
    def observed(self) -> np.ndarray:
        return np.concatenate([fold.observed for fold in self.folds])

    def __call__(self, subset: Iterable[str], *, rough: bool = False) -> float:
        """A `rough` score takes a quarter of the time, and is mostly within 0.02 of the true one."""
        predicted = np.concatenate([fold.predict(subset, rough=rough) for fold in self.folds])
        return float(np.nan_to_num(r2(self.observed, predicted)))


def plain_fold(values: pd.DataFrame, target: np.ndarray, split: RowNumbers) -> ScoringFold:
    """A fold of columns that are ready as they are."""
    (train, test), matrix = split, values.to_numpy(dtype=float)
    return ScoringFold(tuple(values), matrix[train], target[train], matrix[test], target[test])


def panel_fold(rows: pd.DataFrame, features: Sequence[str], split: RowNumbers, *, departures: bool) -> ScoringFold:
    """A fold of a feature table's rows. Trend, region encoding and regions' means come from its training rows.

    With `departures`, the trend and the encoding are taken out of the yields instead of being given to the trees,
    and a feature that varies from year to year counts from its region's mean.
    """
    train_table, test_table = (rows.iloc[part] for part in split)
    target, observed = train_table[YIELD].to_numpy(), test_table[YIELD].to_numpy()
    columns = [name for name in features if name not in LEARNT]
    train, test = FeatureRows.of(train_table, columns), FeatureRows.of(test_table, columns)
    line = TrendLine(train, target, [name for name in features if name in LEARNT])
    if not departures:
        order = [[*columns, *line.names].index(name) for name in features]
        train_values = np.hstack([train.values, line.training_features()])[:, order]
        test_values = np.hstack([test.values, line.features(test)])[:, order]
        return ScoringFold(tuple(features), train_values, target, test_values, observed)
    train_values, test_values = train.values, test.values
    if REGION_ENCODING.name in features and columns:
        yearly = varies_yearly(train_table, columns)
        train_values, test_values = _departures(train, train, yearly), _departures(test, train, yearly)
    departures_t_ha = target - line.predict(train)
    return ScoringFold(tuple(columns), train_values, departures_t_ha, test_values, observed, line.predict(test))


def _departures(rows: FeatureRows, train: FeatureRows, yearly: np.ndarray) -> np.ndarray:
    """The `yearly` features less their training mean in the row's region, or failing that in all regions."""
    usual = rows.look_up(train.regions, group_means(train.values, train.region, len(train.regions)), np.nan)
    overall = group_means(train.values, np.zeros(len(train), dtype=int), 1)
    return np.where(yearly, rows.values - np.where(np.isnan(usual), overall, usual), rows.values)
