"""The season of `auto`: how far this year's features move a region's yield from its level."""

from typing import Self

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from ..features.catalogue import SERIES_PREFIX, SIMULATED_YIELD
from ..features.rows import FeatureRows
from .blocks import Block, ColumnBlocks
from .curves import Curves, CurveShapes
from .prior import LentCoefficients
from .ridges import BroadRidge, FocusedRidge, YearFolds

# How large an effect is expected of each shape, beside 1 for the departure itself.
BEND = 1.2
CONTRAST = 0.3
FOCUSED_BEND = 0.5
PENALTY_YEARS = 0.5
PRIOR_TRUST = 0.5
"""The ridges are shrunk towards this share of what other countries suggest, and not towards zero."""
USUAL_WEIGHTS = (0.7, 0.3)
"""Of the broad and the focused ridge, before their held-out years have a say."""
WEIGHT_DOUBT = 0.25
MOST_STRETCH = 1.2
SWING_ROWS = 8
"""A region's own swing outweighs that of all regions once it has this many years."""


class BorrowedEffects:
    """The effects of the season that other countries suggest, at the size of each region's own swings."""

    def __init__(self, curves: Curves, prior: LentCoefficients, rows: FeatureRows, shapes: CurveShapes) -> None:
        """`shapes` are those of the training `rows`."""
        self.curves = curves
        self.prior = prior
        self._regions = rows.regions
        self._region = rows.region
        self._borrowed = prior.effects(shapes).sum(axis=1)

    def fit(self, departures_t_ha: np.ndarray) -> Self:
        """From the training yields' departures from their level. It can be called again with others."""
        self.swings_t_ha_ = swings(departures_t_ha, self._region)
        self._learn(departures_t_ha, self.swings_t_ha_[self._region])
        return self

    def effects(self, rows: FeatureRows) -> np.ndarray:
        """Rows by `curves.names`, in t/ha."""
        swing_t_ha = rows.look_up(self._regions, self.swings_t_ha_, self.swings_t_ha_.mean())
        return swing_t_ha[:, None] * self._in_swings(self.curves.shapes(rows))

    def forget_training_rows(self) -> None:
        """Free the memory that only `fit` needs."""

    def _learn(self, departures_t_ha: np.ndarray, swing_t_ha: np.ndarray) -> None:
        self.fitted_t_ha_ = swing_t_ha * self._borrowed
        self.held_out_t_ha_ = self.fitted_t_ha_
        """Each training row's effect, as predicted without its year."""

    def _in_swings(self, shapes: CurveShapes) -> np.ndarray:
        return self.prior.effects(shapes)


class SeasonEffects(BorrowedEffects):
    """Two ridge regressions on the dataset's own years, which start from what other countries suggest.

    Their weights follow how well they predict training years that they left out. With no signal the weights go to 0.
    """

    def __init__(self, curves: Curves, prior: LentCoefficients, rows: FeatureRows, shapes: CurveShapes) -> None:
        super().__init__(curves, prior, rows, shapes)
        self._sizes = expected_sizes(curves.names)
        self._folds = YearFolds(np.unique(rows.year, return_inverse=True)[1])
        broad, focused = self._columns(shapes)
        self._ridges = (BroadRidge(broad, self._folds, PENALTY_YEARS), FocusedRidge(focused, self._folds))

    def _learn(self, departures_t_ha: np.ndarray, swing_t_ha: np.ndarray) -> None:
        start = PRIOR_TRUST * self._borrowed
        self.estimates_ = [ridge.estimate(departures_t_ha / swing_t_ha - start) for ridge in self._ridges]
        held_out_t_ha = np.column_stack([swing_t_ha * (start + estimate.held_out) for estimate in self.estimates_])
        fitted_t_ha = np.column_stack([swing_t_ha * (start + estimate.fitted) for estimate in self.estimates_])
        self.weights_ = _weights(held_out_t_ha, departures_t_ha, self._folds.year)
        self.held_out_t_ha_ = held_out_t_ha @ self.weights_
        self.fitted_t_ha_ = fitted_t_ha @ self.weights_

    def forget_training_rows(self) -> None:
        del self._ridges

    def _in_swings(self, shapes: CurveShapes) -> np.ndarray:
        effects = self.weights_.sum() * PRIOR_TRUST * self.prior.effects(shapes)
        for columns, estimate, weight in zip(self._columns(shapes), self.estimates_, self.weights_, strict=True):
            effects += columns.by_feature(weight * estimate.coefficients)
        return effects

    def _columns(self, shapes: CurveShapes) -> tuple[ColumnBlocks, ColumnBlocks]:
        """Those of the broad ridge and of the focused one."""
        sizes = self._sizes
        broad = [Block(shapes.around, sizes), Block(shapes.bend, BEND * sizes)]
        if self.curves.nearby.is_possible:
            broad.append(Block(shapes.local, sizes))
        broad += [Block(shapes.around, CONTRAST * sizes, contrast) for contrast in shapes.contrasts.T]
        ones = np.ones(len(sizes))
        return ColumnBlocks(broad), ColumnBlocks([Block(shapes.own, ones), Block(shapes.bend, FOCUSED_BEND * ones)])


def expected_sizes(names: list[str]) -> np.ndarray:
    """As large an effect is expected of the modelled yield as of all the series, or of all the other features."""
    is_modelled = np.array([name == SIMULATED_YIELD.name for name in names])
    is_series = np.array([name.startswith(SERIES_PREFIX) for name in names])
    sizes = np.empty(len(names))
    for kind in (is_modelled, is_series, ~is_modelled & ~is_series):
        sizes[kind] = 1 / np.sqrt(max(kind.sum(), 1))
    return sizes


def swings(departures_t_ha: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Each numbered region's standard deviation about its level, in t/ha, shrunk towards that of all regions."""
    squares = departures_t_ha**2
    typical = max(squares.mean(), 1e-12)
    return np.sqrt((np.bincount(region, squares) + SWING_ROWS * typical) / (np.bincount(region) + SWING_ROWS))


def _weights(held_out: np.ndarray, observed: np.ndarray, year: np.ndarray) -> np.ndarray:
    """A Bayesian regression of `observed` on the held-out predictions, times the probability that they hold a signal.

    The weights start from the usual ones, and move only as far as the evidence goes.
    """
    usual = np.array(USUAL_WEIGHTS)
    noise = _noise(held_out.sum(axis=1), observed, year)
    precision = held_out.T @ held_out / noise + np.eye(len(usual)) / WEIGHT_DOUBT**2
    root = np.linalg.cholesky(precision)
    evidence = np.linalg.solve(root, held_out.T @ observed / noise + usual / WEIGHT_DOUBT**2)
    weights = nnls(root.T, evidence)[0]
    weights *= MOST_STRETCH / max(weights.sum(), MOST_STRETCH)
    fit_gained = (evidence @ evidence - usual @ usual / WEIGHT_DOUBT**2) / 2
    log_bayes_factor = fit_gained - np.log(np.diag(root) * WEIGHT_DOUBT).sum()
    return weights * expit(log_bayes_factor)


def _noise(predicted: np.ndarray, observed: np.ndarray, year: np.ndarray) -> float:
    """The variance of one row, raised as far as the rows of a year err together (a cluster-robust estimate)."""
    size = max(predicted @ predicted, 1e-12)
    left = observed - predicted * (predicted @ observed) / size
    by_year = np.bincount(year, predicted * left)
    clustered = by_year @ by_year / size * len(by_year) / (len(by_year) - 1)
    return float(max(clustered, np.mean(left**2), 1e-12))
