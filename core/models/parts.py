"""A fitted model as a weighted sum of plain estimators, which is what makes it cheap to explain exactly."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

Made = dict[Callable[[pd.DataFrame], pd.DataFrame], np.ndarray]
"""The inputs already made from one table of rows, so that parts and models which share them make them once."""

Weighting = Callable[[np.ndarray], np.ndarray]
"""From the members' out-of-sample errors (rows by members) to their weights in an ensemble."""


@dataclass(frozen=True, eq=False)
class Linear:
    """A linear model with given coefficients."""

    coef_: np.ndarray
    intercept_: float = 0.0

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.coef_ + self.intercept_


@dataclass(frozen=True, eq=False)
class Part:
    weight: float
    inputs: Callable[[pd.DataFrame], pd.DataFrame]
    """Rows of the feature table to the estimator's columns, each named after the feature that it comes from."""
    estimator: Any

    def predict(self, rows: pd.DataFrame, made: Made | None = None) -> np.ndarray:
        made = {} if made is None else made
        if self.inputs not in made:
            made[self.inputs] = self.inputs(rows).to_numpy()
        return self.weight * np.asarray(self.estimator.predict(made[self.inputs]), dtype=float).ravel()


def total(effects_t_ha: Callable[[pd.DataFrame], pd.DataFrame], count: int) -> Part:
    """The part that adds up `count` columns which are already in t/ha."""
    return Part(1.0, effects_t_ha, Linear(np.ones(count)))


class SumOfParts:
    """Predicts through its parts, so that an explanation can never drift from the prediction."""

    def parts(self) -> list[Part]:
        raise NotImplementedError

    def predict(self, rows: pd.DataFrame, made: Made | None = None) -> np.ndarray:
        made = {} if made is None else made
        return np.sum([part.predict(rows, made) for part in self.parts()], axis=0)


@dataclass(frozen=True, eq=False)
class Blend(SumOfParts):
    """An ensemble: fitted models, each with its weight."""

    members: list[tuple[float, SumOfParts]]

    def parts(self) -> list[Part]:
        return [replace(part, weight=share * part.weight) for share, model in self.members for part in model.parts()]
