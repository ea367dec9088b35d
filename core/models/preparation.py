"""From training rows to the columns that a plain regressor needs. Every step is learnt from those rows alone."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.dataset import KEYS
from ..data.trends import ROUNDING
from ..errors import DataError
from ..features.catalogue import REGION_ENCODING, feature_names
from ..features.rows import FeatureRows, group_means
from .anomalies import Anomalies
from .baselines import RegionTrend
from .options import Preparation
from .parts import Part, SumOfParts, total

FAR_OUT = 3.0


def without_outliers(rows: pd.DataFrame, yields_t_ha: np.ndarray, how: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Training rows with far-out yields kept, clipped or dropped.

    Far out is three interquartile ranges beyond the quartiles of the departures from trend (Tukey 1977), which
    catches a slipped decimal point and spares an ordinary drought.
    """
    if how == "keep":
        return rows, yields_t_ha
    line = RegionTrend().fit(rows, yields_t_ha).predict(rows)
    low, high = np.quantile(yields_t_ha - line, [0.25, 0.75])
    fenced = np.clip(yields_t_ha, line + low - FAR_OUT * (high - low), line + high + FAR_OUT * (high - low))
    kept = np.isclose(fenced, yields_t_ha) | (how == "clip")
    return rows[kept], fenced[kept]


class Prepared:
    """The training `inputs` and `target`, and the same steps for new rows. All the learners of a fold share one."""

    def __init__(
        self, rows: pd.DataFrame, yields_t_ha: np.ndarray, learnt: Sequence[str], options: Preparation
    ) -> None:
        self.keys = rows[KEYS]
        given = FeatureRows.of(rows, feature_names(rows))
        self.features = list(compress(given.names, ~np.isnan(given.values).all(axis=0)))
        if not self.features and not learnt:
            raise DataError("It has no features to learn from. Switch on at least one on the Features page.")
        given = replace(given, names=self.features, values=given.columns(self.features))
        self._regions = given.regions
        self._fill = _statistic(given.values, options.imputation)
        self._usual = None
        if options.imputation == "region":
            self._usual = group_means(given.values, given.region, len(given.regions))
        filled = self._filled(given)
        trend = RegionTrend(tuple(learnt)).fit(rows, yields_t_ha)
        self._trend = trend.line_
        self.line = trend if options.departures else None
        """What was taken out of the yields to give the `target`."""
        self._anomalies = Anomalies(filled) if options.departures else None
        if self._anomalies:
            self.target = yields_t_ha - self._trend.predict(filled)
            unscaled = self._unscaled(filled)
        else:
            self.target = yields_t_ha
            unscaled = np.hstack([filled.values, self._trend.training_features()])
        self._columns = pd.Index([*(self._anomalies.names if self._anomalies else self.features), *learnt])
        self._origin, self._unit = _scale(unscaled, options.scaling)
        self.inputs = self._scaled(unscaled, rows.index)

    def keeping(self, names: Sequence[str]) -> Self:
        narrowed = copy(self)
        narrowed.inputs = self.inputs[[name for name in self.inputs if name in names]]
        return narrowed

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        inputs = self._scaled(self._unscaled(self._filled(FeatureRows.of(rows, self.features))), rows.index)
        return inputs if inputs.shape[1] == self.inputs.shape[1] else inputs[self.inputs.columns]

    def train(self, estimator: Any, keys: Sequence[str] = ()) -> "Learner":
        """`keys` are those of `Model`."""
        labels = [self.keys[key].to_numpy() for key in keys]
        return Learner(self, estimator.fit(self.inputs.to_numpy(), self.target, *labels))

    def _filled(self, rows: FeatureRows) -> FeatureRows:
        values = rows.values
        if not np.isnan(values).any():
            return rows
        if self._usual is not None:
            values = np.where(np.isnan(values), rows.look_up(self._regions, self._usual, np.nan), values)
        return replace(rows, values=np.where(np.isnan(values), self._fill, values))

    def _unscaled(self, filled: FeatureRows) -> np.ndarray:
        features = self._anomalies.one_each(filled) if self._anomalies else filled.values
        return np.hstack([features, self._trend.features(filled)])

    def _scaled(self, unscaled: np.ndarray, index: pd.Index) -> pd.DataFrame:
        """It overwrites `unscaled`."""
        unscaled -= self._origin
        unscaled /= self._unit
        return pd.DataFrame(unscaled, index, self._columns, copy=False)


def _statistic(values: np.ndarray, imputation: str) -> np.ndarray:
    """What stands in for each column's missing values."""
    if imputation == "mode" and values.size:
        return pd.DataFrame(values).mode().iloc[0].to_numpy()
    if imputation == "median":
        return pd.DataFrame(values, copy=False).median().to_numpy(dtype=float)
    return group_means(values, np.zeros(len(values), dtype=int), 1)[0]


def _scale(values: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    """Each column's origin and unit. One that varies by no more than rounding keeps the unit 1."""
    if scaling == "minmax":
        origin, unit = values.min(axis=0), np.ptp(values, axis=0)
    else:
        origin, unit = values.mean(axis=0), values.std(axis=0)
    return origin, np.where(unit > ROUNDING * np.abs(origin), unit, 1.0)


@dataclass(frozen=True, eq=False)
class Learner(SumOfParts):
    """A fitted regressor behind its preparation."""

    prepared: Prepared
    estimator: Any

    def parts(self) -> list[Part]:
        parts = [Part(1.0, self.prepared.transform, self.estimator)]
        if hasattr(self.estimator, "region_effects_"):
            parts.append(total(self._region_effects, 1))
        return parts + (self.prepared.line.parts() if self.prepared.line else [])

    def _region_effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        effects = self.estimator.region_effects_.reindex(rows["region"], fill_value=0.0)
        return pd.DataFrame({REGION_ENCODING.name: effects.to_numpy()}, rows.index)
