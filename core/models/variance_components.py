"""A linear mixed model for a panel of regions and years, at a cost that grows in step with the number of regions.

    y = Σ block · coefficients + each region's own path through the years

The coefficients of a block share one variance. A region's path is Gaussian, with a covariance between years that is a
weighted sum of kernels. All the variances maximise the restricted likelihood, by the fixed point of Fellner and Schall
(Wood and Fasiolo 2017), so a block that carries no signal shrinks away.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

FLAT = 1e6
MOST_REGIONS_FOR_VARIANCES = 150
MOST_COLUMNS = 80


@dataclass(frozen=True, eq=False)
class Term:
    """A block of columns (a row for each observation) or a kernel (years by years), and a first guess at its variance.

    `belief` is the weight of that guess in degrees of freedom: 0 leaves it to the data, and infinity fixes it.
    """

    matrix: np.ndarray
    variance: float
    belief: float = 0.0


@dataclass(frozen=True, eq=False)
class MixedFit:
    coefficients: dict[str, np.ndarray]
    variances: dict[str, float]
    loadings: np.ndarray
    """Regions by years. A region's path in any year is its row times that year's covariance with these years."""


def fit_mixed(
    region: np.ndarray, year: np.ndarray, y: np.ndarray, blocks: dict[str, Term], kernels: dict[str, Term], rounds: int
) -> MixedFit:
    """Fit to rows whose `region` and `year` are numbered from 0. Some of the kernels must include the noise."""
    axes = {name: _leading_axes(term.matrix) for name, term in blocks.items() if term.matrix.shape[1] > MOST_COLUMNS}
    columns = {name: term.matrix @ axes[name] if name in axes else term.matrix for name, term in blocks.items()}
    panel = _Panel(region, year, y, columns, {name: term.matrix for name, term in kernels.items()})
    sample = panel.sample(MOST_REGIONS_FOR_VARIANCES)
    terms = blocks | kernels
    variances = {name: term.variance for name, term in terms.items()}
    for _ in range(rounds):
        evidence = sample.evidence(variances)
        variances = {name: _updated(term, *evidence[name]) for name, term in terms.items()}
    coefficients, loadings = panel.solve(variances)
    return MixedFit(
        {name: axes[name] @ values if name in axes else values for name, values in coefficients.items()},
        variances,
        loadings,
    )


def _updated(term: Term, squares: float, freedom: float) -> float:
    if np.isinf(term.belief) or freedom + term.belief < 1e-9:
        return term.variance
    return max((squares + term.belief * term.variance) / (freedom + term.belief), 1e-6 * term.variance)


def _leading_axes(matrix: np.ndarray) -> np.ndarray:
    """The principal axes of a wide block. With no more rows than MOST_COLUMNS they lose nothing."""
    spaced = matrix[:: max(1, len(matrix) // 1000)]
    return np.linalg.svd(spaced, full_matrices=False)[2][:MOST_COLUMNS].T


class _Panel:
    """The rows laid out as regions by years, with zeros where a region has no yield."""

    def __init__(
        self,
        region: np.ndarray,
        year: np.ndarray,
        y: np.ndarray,
        blocks: dict[str, np.ndarray],
        kernels: dict[str, np.ndarray],
    ) -> None:
        self.rows, self.blocks, self.kernels = (region, year, y), blocks, kernels
        ends = np.cumsum([block.shape[1] for block in blocks.values()])
        self.spans = {name: slice(end - blocks[name].shape[1], end) for name, end in zip(blocks, ends, strict=True)}
        shape = (region.max() + 1, len(next(iter(kernels.values()))))
        self.y, self.z, present = np.zeros(shape), np.zeros((*shape, ends[-1])), np.zeros(shape, dtype=bool)
        self.y[region, year], present[region, year] = y, True
        for name, block in blocks.items():
            self.z[region, year, self.spans[name]] = block
        patterns, pattern = np.unique(present, axis=0, return_inverse=True)
        self.pairs, self.pattern = patterns[:, :, None] & patterns[:, None, :], pattern.ravel()

    def sample(self, most: int) -> "_Panel":
        """Evenly spaced regions, which are enough to estimate a dozen variances."""
        region, year, y = self.rows
        step = -(-len(self.y) // most)
        if step == 1:
            return self
        kept = region % step == 0
        blocks = {name: block[kept] for name, block in self.blocks.items()}
        return _Panel(region[kept] // step, year[kept], y[kept], blocks, self.kernels)

    def solve(self, variances: dict[str, float]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        *_, coefficients, loadings = self._posterior(variances)
        return {name: coefficients[span] for name, span in self.spans.items()}, loadings

    def evidence(self, variances: dict[str, float]) -> dict[str, tuple[float, float]]:
        """Each term's sum of squared effects and effective degrees of freedom. Their ratio is its next variance."""
        precision, weighted, factor, coefficients, loadings = self._posterior(variances)
        root = np.triu(lapack.dtrtri(factor)[0])
        doubt = (root**2).sum(axis=1)
        spread = (weighted.reshape(-1, len(root)) @ root).reshape(weighted.shape)
        projection = (precision - spread @ spread.transpose(0, 2, 1)).sum(axis=0)
        products = loadings.T @ loadings
        return {
            name: ((coefficients[span] ** 2).sum(), (1 - doubt[span] / variances[name]).sum())
            for name, span in self.spans.items()
        } | {
            name: (variances[name] ** 2 * (products * kernel).sum(), variances[name] * (projection * kernel).sum())
            for name, kernel in self.kernels.items()
        }

    def _posterior(self, variances: dict[str, float]) -> tuple[np.ndarray, ...]:
        covariance = sum(variances[name] * kernel for name, kernel in self.kernels.items())
        precision = (np.linalg.inv(np.where(self.pairs, covariance, np.eye(self.y.shape[1]))) * self.pairs)[
            self.pattern
        ]
        weighted = precision @ self.z
        flat = weighted.reshape(self.y.size, -1)
        prior = np.concatenate([np.full(span.stop - span.start, variances[name]) for name, span in self.spans.items()])
        factor = cho_factor(self.z.reshape(flat.shape).T @ flat + np.diag(1 / prior), check_finite=False)
        coefficients = cho_solve(factor, flat.T @ self.y.ravel(), check_finite=False)
        loadings = (precision @ (self.y - self.z @ coefficients)[:, :, None])[:, :, 0]
        return precision, weighted, factor[0], coefficients, loadings
