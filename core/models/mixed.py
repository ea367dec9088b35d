"""The classic linear mixed model: fixed effects of the features and a random intercept for each region."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from .variance_components import FLAT, MixedModel, Term

ROUNDS = 30


class RandomIntercept(RegressorMixin, BaseEstimator):
    """Fitted by restricted maximum likelihood. `predict` is the fixed part; `region_effects_` holds the rest."""

    def fit(self, inputs: np.ndarray, target: np.ndarray, regions: np.ndarray) -> Self:
        region, names = pd.factorize(regions)
        turn = pd.Series(region).groupby(region).cumcount().to_numpy()
        size, variance = turn.max() + 1, max(target.var(), 1e-6)
        blocks = {"mean": np.ones((len(target), 1)), "features": inputs}
        kernels = {"region": np.ones((size, size)), "noise": np.eye(size)}
        model = MixedModel(
            region,
            turn,
            target,
            {name: Term(block, FLAT * variance, np.inf) for name, block in blocks.items()},
            {name: Term(kernel, variance / 2, 1e-3) for name, kernel in kernels.items()},
        )
        fit = model.solve(model.variances(ROUNDS))
        self.coef_, self.intercept_ = fit.coefficients["features"], float(fit.coefficients["mean"][0])
        self.variances_ = fit.variances
        self.region_effects_ = pd.Series(fit.variances["region"] * fit.loadings.sum(axis=1), names)
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.coef_ + self.intercept_


def mixed(seed: int) -> RandomIntercept:
    return RandomIntercept()
