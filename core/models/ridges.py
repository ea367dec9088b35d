"""Ridge regressions on rows that come in years. Each is also fitted without each fold of years, to show its worth."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from ..features.rows import group_sums
from .blocks import ColumnBlocks
from .variance_components import leading_axes

FOLDS = 6
YEAR_SHARE = 0.7
"""How much of what the regions of a year have in common is put down to luck. Differences between them say more."""
FOCUSED_PENALTY_YEARS = 0.1
"""A penalty is counted as the weight of so many years of data."""
FEWEST_ROWS_A_YEAR = 3
MOST_COLUMNS = 500
ROWS_FOR_AXES = 1000
MOST_FOCUSED_COLUMNS = 40


@dataclass(frozen=True, eq=False)
class RidgeFit:
    coefficients: np.ndarray
    fitted: np.ndarray
    held_out: np.ndarray
    """Each training row's prediction by the fit that left its year out."""


class YearFolds:
    """The rows' years, numbered from 0, dealt out in turn."""

    def __init__(self, year: np.ndarray) -> None:
        self.year = year
        self.sizes = np.bincount(year)
        self.fold = year % FOLDS
        self.held = [np.flatnonzero(self.fold == fold) for fold in range(min(FOLDS, len(self.sizes)))]
        self.rows_a_year = max(self.sizes.mean(), FEWEST_ROWS_A_YEAR)
        self._year_share = YEAR_SHARE if self.sizes.max() > 1 else 0.0

    def whiten(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Take part of each year's mean out, in place, as generalised least squares does for a random year effect.

        `values` are those of `rows`, which hold whole years.
        """
        year = self.year[rows]
        means = group_sums(values, year, len(self.sizes)) / self.sizes[:, None]
        values -= ((1 - np.sqrt(1 - self._year_share)) * means)[year]
        return values

    def products(self, columns: ColumnBlocks, target: np.ndarray) -> np.ndarray:
        """The whitened columns times the whitened target, over each fit's rows. Whitening the target twice does it."""
        means = np.bincount(self.year, target) / self.sizes
        by_fold = np.zeros((len(target), len(self.held)))
        by_fold[np.arange(len(target)), self.fold] = target - self._year_share * means[self.year]
        return of_each_fit(columns.transposed_times(by_fold).T)

    def fit_of(self, columns: ColumnBlocks, coefficients: np.ndarray) -> RidgeFit:
        """From the coefficients of each fit, a row each."""
        predicted = columns.times(coefficients.T)
        return RidgeFit(coefficients[-1], predicted[:, -1], predicted[np.arange(len(predicted)), self.fold])


def of_each_fit(by_fold: np.ndarray | list[np.ndarray]) -> np.ndarray:
    """From sums over each fold's rows, the sums over the rows of each fit: without each fold, and lastly with all."""
    sums = np.empty((len(by_fold) + 1, *by_fold[0].shape))
    whole = sums[-1]
    whole[:] = 0
    for own in by_fold:
        whole += own
    for fold, own in enumerate(by_fold):
        np.subtract(whole, own, out=sums[fold])
    return sums


class BroadRidge:
    """Every column gets a small effect. A column's scale says how large an effect is expected of it."""

    def __init__(self, columns: ColumnBlocks, folds: YearFolds, penalty_years: float) -> None:
        self._columns = columns
        self._folds = folds
        self._axes = None
        if columns.count > MOST_COLUMNS:
            spaced = np.arange(0, len(folds.year), max(1, len(folds.year) // ROWS_FOR_AXES))
            self._axes = leading_axes(columns.of_rows(spaced), MOST_COLUMNS)
        grams = of_each_fit([self._gram(rows) for rows in folds.held])
        diagonal = np.arange(grams.shape[1])
        grams[:, diagonal, diagonal] += penalty_years * folds.rows_a_year
        self._roots = np.linalg.cholesky(grams)

    def _gram(self, rows: np.ndarray) -> np.ndarray:
        values = self._columns.of_rows(rows)
        whitened = self._folds.whiten(values if self._axes is None else values @ self._axes, rows)
        return whitened.T @ whitened

    def estimate(self, target: np.ndarray) -> RidgeFit:
        products = self._folds.products(self._columns, target)
        if self._axes is not None:
            products = products @ self._axes
        pairs = zip(self._roots, products, strict=True)
        coefficients = np.array([cho_solve((root.T, False), product, check_finite=False) for root, product in pairs])
        if self._axes is not None:
            coefficients = coefficients @ self._axes.T
        return self._folds.fit_of(self._columns, coefficients)


class FocusedRidge:
    """The few columns that follow the target most closely may get large effects, and the others next to none."""

    def __init__(self, columns: ColumnBlocks, folds: YearFolds) -> None:
        self._columns = columns
        self._folds = folds
        whitened = (folds.whiten(columns.of_rows(rows), rows) for rows in folds.held)
        self._squares = of_each_fit([np.einsum("ij,ij->j", values, values) for values in whitened])

    def estimate(self, target: np.ndarray) -> RidgeFit:
        products = self._folds.products(self._columns, target)
        shares = _prior_shares(products**2 / (self._squares + 1e-9))
        kept_by_fit = np.argsort(-shares, axis=1, kind="stable")[:, :MOST_FOCUSED_COLUMNS]
        wanted = np.unique(kept_by_fit)
        whitened = (self._folds.whiten(self._columns.of_rows(rows, wanted), rows) for rows in self._folds.held)
        grams = of_each_fit([values.T @ values for values in whitened])
        coefficients = np.zeros(products.shape)
        for fit, kept in enumerate(kept_by_fit):
            among_wanted = np.searchsorted(wanted, kept)
            penalty = np.diag(FOCUSED_PENALTY_YEARS * self._folds.rows_a_year / shares[fit, kept])
            gram = grams[fit][np.ix_(among_wanted, among_wanted)]
            coefficients[fit, kept] = np.linalg.solve(gram + penalty, products[fit, kept])
        return self._folds.fit_of(self._columns, coefficients)


def _prior_shares(explained: np.ndarray) -> np.ndarray:
    """A column's share of the prior variance goes with the square of what it explains by itself. A row for each fit."""
    return explained**2 / np.maximum((explained**2).sum(axis=1, keepdims=True), 1e-300) + 1e-9
