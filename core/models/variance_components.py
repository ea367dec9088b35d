"""A linear mixed model for a panel of regions and years, at a cost that grows in step with the number of regions.

    y = Σ block · coefficients + each region's own path through the years

The coefficients of a block share one variance. A region's path is Gaussian, with a covariance between years that is a
weighted sum of kernels. All the variances maximise the restricted likelihood, by the fixed point of Fellner and Schall
(Wood and Fasiolo 2017), so a block that carries no signal shrinks away.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

FLAT = 1e6
MOST_REGIONS_FOR_VARIANCES = 150
REGIONS_AT_ONCE = 150
MOST_COLUMNS = 80


@dataclass(frozen=True, eq=False)
class Term:
    """A block of columns or a kernel (years by years), and a first guess at its variance.

    `belief` is the weight of that guess in degrees of freedom: 0 leaves it to the data, and infinity fixes it.
    """

    matrix: np.ndarray
    variance: float
    belief: float = 0.0
    row: np.ndarray | None = None
    """Each observation's row of the block, where many share one. By default each has its own."""


@dataclass(frozen=True, eq=False)
class MixedFit:
    coefficients: dict[str, np.ndarray]
    variances: dict[str, float]
    loadings: np.ndarray
    """Regions by years. A region's path in any year is its row times that year's covariance with these years."""


class MixedModel:
    """For rows whose `region` and `year` are numbered from 0. The kernels must include the noise."""

    def __init__(
        self, region: np.ndarray, year: np.ndarray, y: np.ndarray, blocks: dict[str, Term], kernels: dict[str, Term]
    ) -> None:
        self._terms = blocks | kernels
        self._kernels = {name: term.matrix for name, term in kernels.items()}
        wide = {name: term.matrix for name, term in blocks.items() if _has_spare_columns(term.matrix)}
        self._axes = {name: leading_axes(matrix, MOST_COLUMNS) for name, matrix in wide.items()}
        self._columns = {
            name: term.matrix @ self._axes[name] if name in wide else term.matrix for name, term in blocks.items()
        }
        self._spans: dict[str, slice] = {}
        end = 0
        for name, block in self._columns.items():
            self._spans[name] = slice(end, end + block.shape[1])
            end += block.shape[1]
        self._width = end
        shape = (region.max() + 1, len(kernels["noise"].matrix))
        self._y = np.zeros(shape)
        self._y[region, year] = y
        self._observation = np.full(shape, -1)
        self._observation[region, year] = np.arange(len(y))

    def variances(self, rounds: int) -> dict[str, float]:
        """Estimated from evenly spaced regions where there are very many: 150 are enough for a dozen variances."""
        sample = self._panel(slice(None, None, ceil(len(self._y) / MOST_REGIONS_FOR_VARIANCES)))
        variances = {name: term.variance for name, term in self._terms.items()}
        for _ in range(rounds):
            evidence = self._evidence(sample, variances)
            variances = {name: _updated(term, *evidence[name]) for name, term in self._terms.items()}
        return variances

    def solve(self, variances: dict[str, float]) -> MixedFit:
        covariance = self._covariance(variances)
        groups = [slice(first, first + REGIONS_AT_ONCE) for first in range(0, len(self._y), REGIONS_AT_ONCE)]
        gram = np.zeros((self._width, self._width))
        products = np.zeros(self._width)
        precisions = []
        for regions in groups:
            panel = self._panel(regions)
            precisions.append(panel.precision(covariance))
            _, own_gram, own_products = panel.normal_equations(precisions[-1])
            gram += own_gram
            products += own_products
        values = cho_solve(self._factor(gram, variances), products, check_finite=False)
        coefficients = {name: values[span] for name, span in self._spans.items()}
        left = self._y.copy()
        for name, block in self._columns.items():
            left -= (block @ coefficients[name])[self._rows(name, self._observation)]
        coefficients |= {name: axes @ coefficients[name] for name, axes in self._axes.items()}
        return MixedFit(coefficients, variances, _each_times(np.concatenate(precisions), left))

    def _rows(self, name: str, observation: np.ndarray) -> np.ndarray:
        row = self._terms[name].row
        return observation if row is None else row[observation]

    def _panel(self, regions: slice) -> "_Panel":
        """A year that is not on record takes any row, which its precision of 0 then cancels."""
        observation = self._observation[regions]
        blocks = [block[self._rows(name, observation)] for name, block in self._columns.items()]
        return _Panel(self._y[regions], np.concatenate(blocks, axis=2), observation >= 0)

    def _covariance(self, variances: dict[str, float]) -> np.ndarray:
        return np.sum([variances[name] * kernel for name, kernel in self._kernels.items()], axis=0)

    def _factor(self, gram: np.ndarray, variances: dict[str, float]) -> tuple[np.ndarray, bool]:
        """The Cholesky factor of the coefficients' posterior precision."""
        prior = np.empty(self._width)
        for name, span in self._spans.items():
            prior[span] = variances[name]
        return cho_factor(gram + np.diag(1 / prior), check_finite=False)

    def _evidence(self, panel: "_Panel", variances: dict[str, float]) -> dict[str, tuple[float, float]]:
        """Each term's sum of squared effects and effective degrees of freedom. Their ratio is its next variance."""
        precision = panel.precision(self._covariance(variances))
        weighted, gram, products = panel.normal_equations(precision)
        root = np.triu(lapack.dtrtri(self._factor(gram, variances)[0])[0])
        coefficients = root @ (products @ root)
        loadings = _each_times(precision, panel.y - panel.z @ coefficients)
        doubt = (root**2).sum(axis=1)
        spread = (weighted.reshape(-1, len(root)) @ root).reshape(weighted.shape)
        projection = (precision - spread @ spread.transpose(0, 2, 1)).sum(axis=0)
        squares = loadings.T @ loadings
        of_blocks = {
            name: (coefficients[span] @ coefficients[span], (1 - doubt[span] / variances[name]).sum())
            for name, span in self._spans.items()
        }
        of_kernels = {
            name: (variances[name] ** 2 * np.vdot(squares, kernel), variances[name] * np.vdot(projection, kernel))
            for name, kernel in self._kernels.items()
        }
        return of_blocks | of_kernels


def _has_spare_columns(block: np.ndarray) -> bool:
    return block.shape[1] > min(len(block), MOST_COLUMNS)


def _each_times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _updated(term: Term, squares: float, freedom: float) -> float:
    if np.isinf(term.belief) or freedom + term.belief < 1e-9:
        return term.variance
    return max((squares + term.belief * term.variance) / (freedom + term.belief), 1e-6 * term.variance)


def leading_axes(matrix: np.ndarray, most: int) -> np.ndarray:
    """The principal axes of a wide block. With no more rows than `most` they lose nothing."""
    spaced = matrix[:: max(1, len(matrix) // 1000)]
    return np.linalg.svd(spaced, full_matrices=False)[2][:most].T


@dataclass(frozen=True, eq=False)
class _Panel:
    """The rows laid out as regions by years. `z` holds all the blocks side by side."""

    y: np.ndarray
    z: np.ndarray
    present: np.ndarray

    @cached_property
    def _patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of years on record, for each distinct record, and which record each region has."""
        _, first, pattern = np.unique(_as_keys(self.present), return_index=True, return_inverse=True)
        patterns = self.present[first]
        return patterns[:, :, None] & patterns[:, None, :], pattern

    def precision(self, covariance: np.ndarray) -> np.ndarray:
        """For each region, the inverse of the covariance between its years on record, and 0 for the other years."""
        pairs, pattern = self._patterns
        return (np.linalg.inv(np.where(pairs, covariance, np.eye(len(covariance)))) * pairs)[pattern]

    def normal_equations(self, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With P the precision: PZ, Z'PZ and Z'Py."""
        weighted = precision @ self.z
        flat = weighted.reshape(self.y.size, -1)
        return weighted, self.z.reshape(flat.shape).T @ flat, self.y.ravel() @ flat


def _as_keys(masks: np.ndarray) -> np.ndarray:
    """Each row as one value, which is much quicker to sort than the row."""
    return np.ascontiguousarray(masks).view(f"V{masks.shape[1]}")[:, 0]
