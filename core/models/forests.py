"""scikit-learn's forests, grown in a plain loop.

On a table of a few hundred rows, its own loop spends longer on cloning, checking and dispatching a tree than on growing
it. On a large one, it hands every tree all the rows, with a weight of 0 for those not drawn.
"""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.utils import check_array


class _PlainLoop:
    """For one thread and one target. `max_samples` is a number of rows."""

    estimator: Any
    estimator_params: tuple[str, ...]
    n_estimators: int
    bootstrap: bool
    max_samples: int | None
    random_state: int | None

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> Self:
        values = check_array(inputs, dtype=np.float32)
        self.n_features_in_ = values.shape[1]
        self.n_outputs_ = 1
        random = np.random.RandomState(self.random_state)
        parameters = {name: getattr(self, name) for name in self.estimator_params} | {"random_state": random}
        self.estimators_ = [type(self.estimator)(**parameters) for _ in range(self.n_estimators)]
        first, *others = self.estimators_
        self._grow(first, values, target, random)
        with config_context(skip_parameter_validation=True):
            for tree in others:
                self._grow(tree, values, target, random)
        return self

    def _grow(self, tree: Any, values: np.ndarray, target: np.ndarray, random: np.random.RandomState) -> None:
        if not self.bootstrap:
            tree.fit(values, target, check_input=False)
            return
        drawn, counts = np.unique(random.randint(len(target), size=self.max_samples or len(target)), return_counts=True)
        tree.fit(np.asfortranarray(values[drawn]), target[drawn], counts.astype(float), check_input=False)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        values = check_array(inputs, dtype=np.float32)
        return np.mean([tree.tree_.predict(values)[:, 0] for tree in self.estimators_], axis=0)


class RandomForest(_PlainLoop, RandomForestRegressor):
    pass


class ExtraTrees(_PlainLoop, ExtraTreesRegressor):
    pass
