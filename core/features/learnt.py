"""The two features that are made from yields, and so are learnt inside each training fold."""

from collections.abc import Sequence

import numpy as np

from ..data.trends import shared_slope
from ..scoring.years import year_folds
from .catalogue import LEARNT, REGION_ENCODING, TREND
from .rows import FeatureRows

ENCODING_FOLDS = 5


class TrendLine:
    """The yield trend and the region encoding, or those of them in `names`, as some training rows show them.

    The trend is a straight line that all regions share, fitted to each region's departures from its own mean, so
    that regions which join or leave the record do not tilt it. The encoding is a region's mean yield with that
    trend taken out; a region never seen gets the overall mean. Both are in t/ha.
    """

    def __init__(self, rows: FeatureRows, yields_t_ha: np.ndarray, names: Sequence[str] = LEARNT) -> None:
        self.names = list(names)
        self.mean_t_ha = float(yields_t_ha.mean())
        self.slope_t_ha = shared_slope(rows.region, rows.year, yields_t_ha)
        self._mean_year = rows.year.mean()
        self._training = rows.keys()
        self._level_t_ha = yields_t_ha - self._rise(rows) if TREND.name in names else yields_t_ha
        self._encoding_t_ha = _means(rows.region, self._level_t_ha, len(rows.regions), self.mean_t_ha)

    def features(self, rows: FeatureRows) -> np.ndarray:
        """Rows by `names`."""
        return self._with_trend(rows, rows.look_up(self._training.regions, self._encoding_t_ha, self.mean_t_ha))

    def training_features(self) -> np.ndarray:
        """`features` of the training rows, each encoded from other years than its own."""
        rows, level = self._training, self._level_t_ha
        encoding = np.empty(len(rows))
        for others, own in year_folds(rows.year, ENCODING_FOLDS):
            overall = level[others].mean() if len(others) else self.mean_t_ha
            encoding[own] = _means(rows.region[others], level[others], len(rows.regions), overall)[rows.region[own]]
        return self._with_trend(rows, encoding)

    def predict(self, rows: FeatureRows) -> np.ndarray:
        """The yield that the features imply."""
        return self.mean_t_ha + (self.features(rows) - self.mean_t_ha).sum(axis=1)

    def _rise(self, rows: FeatureRows) -> np.ndarray:
        return self.slope_t_ha * (rows.year - self._mean_year)

    def _with_trend(self, rows: FeatureRows, encoding: np.ndarray) -> np.ndarray:
        values = {TREND.name: self.mean_t_ha + self._rise(rows), REGION_ENCODING.name: encoding}
        return np.array([values[name] for name in self.names]).reshape(len(self.names), len(rows)).T


def _means(codes: np.ndarray, values: np.ndarray, groups: int, otherwise: float) -> np.ndarray:
    counts = np.bincount(codes, minlength=groups)
    return np.where(counts > 0, np.bincount(codes, values, groups) / np.maximum(counts, 1), otherwise)
