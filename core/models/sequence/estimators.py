"""The five networks as estimators for the ordinary hindcast, in which every region is predicted.

A network learns from the windows of all regions together. TPCLA then fine-tunes a copy for each region.
"""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from ...data.dataset import YIELD
from ...errors import DataError
from .design import NETWORKS, Hyperparameters, Training
from .learning import Learnt, fine_tune, learn
from .windows import Encoder


class SequenceRegressor(RegressorMixin, BaseEstimator):
    """Takes rows of `region`, `year` and features. It keeps its training rows, as the past of later windows."""

    def __init__(
        self,
        network: str = "pcla",
        hyper: Hyperparameters = Hyperparameters(),
        recipe: Training = Training(),
        seed: int = 0,
    ) -> None:
        self.network = network
        self.hyper = hyper
        self.recipe = recipe
        self.seed = seed

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        design = NETWORKS[self.network]
        if design.transfers and rows["region"].nunique() < 2:
            raise DataError(f"{design.label} has no source region to learn from: the data hold one region. Use PCLA.")
        self.history_ = rows.assign(**{YIELD: np.asarray(yields_t_ha)}).reset_index(drop=True)
        self.encoder_ = Encoder.fit(self.history_, self.recipe)
        self.windows_ = self.encoder_.windows(self.history_, self.history_)
        self.shared_ = learn(design.architecture, self.hyper, self.recipe, self.windows_.examples(), self.seed)
        self.fine_tuned_: dict[str, Learnt] = {}
        return self

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        windows = self.encoder_.windows(rows.assign(**{YIELD: np.nan}), self.history_)
        if not NETWORKS[self.network].transfers:
            return self.shared_.predict(windows)[0]
        predicted = np.empty(len(rows))
        for region, own in rows.groupby("region").indices.items():
            predicted[own] = self._for_region(str(region)).predict(windows.where(own))[0]
        return predicted

    def _for_region(self, region: str) -> Learnt:
        if region not in self.fine_tuned_:
            is_own = (self.history_["region"] == region).to_numpy()
            examples = self.windows_.where(is_own).examples()
            self.fine_tuned_[region] = fine_tune(self.shared_, self.hyper, self.recipe, examples, self.seed)
        return self.fine_tuned_[region]


def rnn(seed: int) -> SequenceRegressor:
    return SequenceRegressor("rnn", seed=seed)


def lstm(seed: int) -> SequenceRegressor:
    return SequenceRegressor("lstm", seed=seed)


def lstm_attention(seed: int) -> SequenceRegressor:
    return SequenceRegressor("lstm_attention", seed=seed)


def pcla(seed: int) -> SequenceRegressor:
    return SequenceRegressor("pcla", seed=seed)


def tpcla(seed: int) -> SequenceRegressor:
    return SequenceRegressor("tpcla", seed=seed)
