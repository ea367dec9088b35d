"""The published stack: LightGBM under a 50-unit network that also sees the features."""

from math import ceil
from typing import Self

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from ..scoring.years import year_folds
from .learners import QUIET_LIGHTGBM

FOLDS = 5
MOST_BATCHES = 100
ADAM_MOMENTUM, ADAM_MEMORY = 0.9, 0.999


class DropoutNetwork(RegressorMixin, BaseEstimator):
    """One ReLU layer with dropout and a penalty on its weights, trained by Adam (Kingma and Ba 2015) on squared error.

    scikit-learn's own network has no dropout. Batches grow beyond `batch` only where an epoch would pass 100 of them.
    """

    def __init__(
        self,
        units: int = 50,
        rate: float = 0.01,
        epochs: int = 80,
        batch: int = 16,
        dropout: float = 0.3,
        l2: float = 0.01,
        seed: int = 0,
    ) -> None:
        self.units, self.rate, self.epochs, self.batch = units, rate, epochs, batch
        self.dropout, self.l2, self.seed = dropout, l2, seed

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> Self:
        random = np.random.default_rng(self.seed)
        inputs = _with_ones(inputs)
        self.weights_ = random.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1] + 1) * self.units + 1)
        mean, square, step = np.zeros_like(self.weights_), np.zeros_like(self.weights_), 0
        batches = min(ceil(len(target) / self.batch), MOST_BATCHES)
        for _ in range(self.epochs):
            masks = (random.random((len(target), self.units)) >= self.dropout) / (1 - self.dropout)
            for rows in np.array_split(random.permutation(len(target)), batches):
                gradient = self.gradient(inputs[rows], target[rows], masks[rows])
                step += 1
                mean += (1 - ADAM_MOMENTUM) * (gradient - mean)
                square += (1 - ADAM_MEMORY) * (gradient**2 - square)
                rate = self.rate * (1 - ADAM_MEMORY**step) ** 0.5 / (1 - ADAM_MOMENTUM**step)
                self.weights_ -= rate * mean / (np.sqrt(square) + 1e-7)
                # Idle units decay towards denormal numbers, whose arithmetic is many times slower.
                self.weights_[np.abs(self.weights_) < 1e-30] = 0
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        hidden, output, offset = self._layers()
        return np.maximum(_with_ones(inputs) @ hidden, 0) @ output + offset

    def gradient(self, inputs: np.ndarray, target: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Of the mean squared error plus `l2` times the hidden layer's squared weights. `inputs` end in a 1."""
        hidden, output, offset = self._layers()
        active = np.maximum(inputs @ hidden, 0) * mask
        error = 2 * (active @ output + offset - target) / len(target)
        first = inputs.T @ (error[:, None] * output * mask * (active > 0))
        first[:-1] += 2 * self.l2 * hidden[:-1]
        return np.concatenate([first.ravel(), error @ active, [error.sum()]])

    def _layers(self) -> tuple[np.ndarray, np.ndarray, float]:
        edge = -self.units - 1
        return self.weights_[:edge].reshape(-1, self.units), self.weights_[edge:-1], self.weights_[-1]


def _with_ones(inputs: np.ndarray) -> np.ndarray:
    return np.column_stack([inputs, np.ones(len(inputs))])


class Stack(RegressorMixin, BaseEstimator):
    """The network learns from LightGBM's predictions for years that LightGBM did not see."""

    def __init__(self, l2: float = 0.01, seed: int = 0) -> None:
        self.l2, self.seed = l2, seed

    def fit(self, inputs: np.ndarray, target: np.ndarray, years: np.ndarray) -> Self:
        trees = LGBMRegressor(
            n_estimators=200, learning_rate=0.05, max_depth=5, subsample=0.8, subsample_freq=1, colsample_bytree=0.8,
            min_child_samples=8, max_bin=31, random_state=self.seed, **QUIET_LIGHTGBM,
        )  # fmt: skip
        network = TransformedTargetRegressor(
            make_pipeline(MinMaxScaler(), DropoutNetwork(l2=self.l2, seed=self.seed)),
            transformer=StandardScaler(),
            check_inverse=False,
        )
        folds = year_folds(years, FOLDS)
        self.stack_ = StackingRegressor([("trees", trees)], network, cv=folds, passthrough=True).fit(inputs, target)
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.stack_.predict(inputs)


def stack(seed: int) -> Stack:
    return Stack(seed=seed)
