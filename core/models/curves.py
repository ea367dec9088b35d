"""The shapes in which a feature's departure from normal may move the yield."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..features.rows import FeatureRows, group_sums
from .anomalies import Anomalies
from .nearby import Nearby

LEAST_SPREAD = 0.3
FEWEST_REGIONS_TO_DIFFER = 4


@dataclass(frozen=True, eq=False)
class CurveShapes:
    """The first four are rows by yearly features, in standard deviations, and 0 where the feature is missing."""

    own: np.ndarray
    """The region's departure from its normal."""
    around: np.ndarray
    """The same averaged with its neighbours', which cancels the noise of one weather station."""
    local: np.ndarray
    """How far the region differs from its neighbours."""
    bend: np.ndarray
    """How unusual `around` is, on either side: too little and too much can both cost yield."""
    contrasts: np.ndarray
    """Rows by ways in which regions differ. With these, rain may help a dry region and harm a wet one."""
    usual_t_ha: np.ndarray
    """Each row's region's mean training yield."""


class Curves:
    """Makes `CurveShapes` for any rows, from what the training rows show to be normal."""

    def __init__(self, anomalies: Anomalies, surroundings: pd.DataFrame) -> None:
        self.anomalies = anomalies
        self.names = anomalies.yearly_names
        self.nearby = Nearby(surroundings, anomalies)

    def fit_shapes(self, rows: FeatureRows, yields_t_ha: np.ndarray) -> CurveShapes:
        """Learn what is usual from the rows that `anomalies` learnt from, and return their shapes."""
        missing = self._missing(rows)
        years = group_sums(~missing, rows.region, len(rows.regions))
        counts = years.sum(axis=0)
        typical = np.maximum((years**2).sum(axis=0) / counts, 2)
        self.widening_ = np.sqrt((typical + 1) / (typical - 1))
        """A training year is part of its own normal, and so departs less from it than a new year will."""
        self.years_ = np.unique(rows.year)
        self.usual_t_ha_ = np.bincount(rows.region, yields_t_ha) / np.bincount(rows.region)
        self.contrasts_ = self._contrasts()
        own, around = self._departures(rows, missing)
        self.spread_ = np.maximum(np.sqrt(np.einsum("ij,ij->j", around, around) / counts), LEAST_SPREAD)
        bend = _bend(around / self.spread_)
        self.usual_bend_ = bend.sum(axis=0, where=~missing) / counts
        return self._shapes(rows, missing, own, around, bend)

    def shapes(self, rows: FeatureRows) -> CurveShapes:
        missing = self._missing(rows)
        own, around = self._departures(rows, missing)
        return self._shapes(rows, missing, own, around, _bend(around / self.spread_))

    def _shapes(
        self, rows: FeatureRows, missing: np.ndarray, own: np.ndarray, around: np.ndarray, bend: np.ndarray
    ) -> CurveShapes:
        """It overwrites `around` and `bend`, as they are large."""
        local = own - around
        around /= self.spread_
        bend -= self.usual_bend_
        bend[missing] = 0
        regions = self.anomalies.regions
        return CurveShapes(
            own=own,
            around=around,
            local=local,
            bend=bend,
            contrasts=rows.look_up(regions, self.contrasts_, 0.0),
            usual_t_ha=rows.look_up(regions, self.usual_t_ha_, self.usual_t_ha_.mean()),
        )

    def _missing(self, rows: FeatureRows) -> np.ndarray:
        return np.isnan(rows.columns(self.names))

    def _departures(self, rows: FeatureRows, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's own departures, and their mean with its neighbourhood's."""
        own = self.anomalies.departures(rows)
        around = self.nearby.average(rows, own) if self.nearby.is_possible else own.copy()
        around += own
        around /= 2
        around[missing] = 0
        is_training = np.isin(rows.year, self.years_)[:, None]
        for departures in (own, around):
            np.multiply(departures, self.widening_, out=departures, where=is_training)
        return own, around

    def _contrasts(self) -> np.ndarray:
        """Each region's mean yield, and its place on the main axis of the regions' climates, standardised."""
        count = len(self.anomalies.regions)
        if count < FEWEST_REGIONS_TO_DIFFER:
            return np.empty((count, 0))
        normals = _standardised(self.anomalies.normals[:, self.anomalies.yearly])
        climate = np.linalg.svd(normals, full_matrices=False)[0][:, 0]
        return _standardised(np.column_stack([self.usual_t_ha_, climate]))


def _bend(deviations: np.ndarray) -> np.ndarray:
    """√(1 + x²) ÷ 0.4, in place: a parabola that straightens in its tails, where data are few.

    For normal values its spread is about 1.
    """
    deviations **= 2
    deviations += 1
    np.sqrt(deviations, out=deviations)
    deviations /= 0.4
    return deviations


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - np.nanmean(values, axis=0)
    spread = np.nanstd(values, axis=0)
    return np.nan_to_num(centred / np.where(spread > 1e-9, spread, np.inf))
