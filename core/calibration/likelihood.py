"""The likelihood of parameters under shared errors, where the crop model is taken as linear in them.

A trial may be missed by more or by less than is usual, and be measured more or less exactly. So the shared errors and
the noise each have an unknown factor. Both take a few values, over which the likelihood is summed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .misfit import noise_of, shared_covariance
from .prior import Prior

# Each factor with its prior probability. Only a trial that the model follows closely earns a small shared one.
SHARED_FACTORS = {0.02: 0.02, 0.06: 0.02, 0.15: 0.01, 1.0: 0.65, 1.5: 0.3}
NOISE_FACTORS = {0.1: 0.02, 0.17: 0.03, 0.3: 0.05, 0.45: 0.1, 0.7: 0.2, 1.0: 0.3, 1.5: 0.2, 2.3: 0.07, 3.5: 0.03}


def _pairs_of_factors() -> tuple[np.ndarray, np.ndarray]:
    """Each pair as a row, and its log probability.

    The noise factor is never the smaller by much. Otherwise the last detail of a model that misses widely would be
    trusted, because a few measurements, such as leaf areas of zero, happen to be met exactly.
    """
    pairs = [(shared, noise) for shared in SHARED_FACTORS for noise in NOISE_FACTORS if noise >= 0.65 * shared]
    chances = np.array([SHARED_FACTORS[shared] * NOISE_FACTORS[noise] for shared, noise in pairs])
    return np.array(pairs), np.log(chances / chances.sum())


FACTORS, LOG_CHANCES = _pairs_of_factors()


@dataclass(frozen=True, eq=False)
class Likelihood:
    """For each row of `FACTORS`, the log likelihood of a point z is constant + gradient·z − z·curvature·z / 2."""

    constant: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray

    def by_factors(self, points: np.ndarray) -> np.ndarray:
        """The log density of each point (rows) together with each pair of factors (columns)."""
        products = (points[:, :, None] * points[:, None, :]).reshape(len(points), -1)
        squares = products @ self.curvature.reshape(len(FACTORS), -1).T
        return LOG_CHANCES + self.constant + points @ self.gradient.T - 0.5 * squares

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self.by_factors(points), axis=1)


class SharedErrors:
    """The errors of a trial's measurements, turned into combinations that are independent under any factors."""

    def __init__(self, rows: pd.DataFrame, slopes: pd.DataFrame) -> None:
        """The arguments are those of `misfit.patterns` for all the experiments, each row with its `experiment` and
        `record`. Measurements of one record count as one.
        """
        self.noise = noise_of(rows["variable"])
        self.shared_variance = np.empty(len(rows))
        self._rotations = []
        eigenvalues = []
        for members in rows.groupby("experiment").indices.values():
            covariance = shared_covariance(rows.iloc[members], slopes.iloc[members])
            self.shared_variance[members] = np.diag(covariance)
            records = _as_records(rows.iloc[members]) / self.noise[members]
            values, vectors = np.linalg.eigh(records @ covariance @ records.T)
            self._rotations.append((members, vectors.T @ records))
            eigenvalues.append(values.clip(0))
        shared, noise = FACTORS.T[:, :, None]
        self._weights = 1 / (shared**2 * np.concatenate(eigenvalues) + noise**2)

    def _rotated(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([rotation @ values[members] for members, rotation in self._rotations])

    def log_likelihood(self, residuals: np.ndarray) -> float:
        """Of one run of the crop model, which misses the measurements by `residuals`."""
        return float(np.logaddexp.reduce(LOG_CHANCES + self._constants(self._rotated(residuals))))

    def _constants(self, rotated: np.ndarray) -> np.ndarray:
        return 0.5 * (np.log(self._weights).sum(axis=1) - self._weights @ rotated**2)

    def likelihood(self, residuals: np.ndarray, slopes: np.ndarray) -> Likelihood:
        """The likelihood if the measurements are missed by `residuals − slopes @ z` at a point z."""
        residuals, slopes = self._rotated(residuals), self._rotated(slopes)
        return Likelihood(
            constant=self._constants(residuals),
            gradient=(self._weights * residuals) @ slopes,
            curvature=np.stack([(slopes.T * weights) @ slopes for weights in self._weights]),
        )


def _as_records(rows: pd.DataFrame) -> np.ndarray:
    """The matrix that averages the measurements (columns) of each record (rows)."""
    members = pd.get_dummies(rows["record"], dtype=float).to_numpy().T
    return members / members.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class NormalMixture:
    """The posterior without bounds: one normal curve for each part of the prior and each pair of factors."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    log_evidence: float
    """The log likelihood, averaged over the prior."""

    @property
    def follows_closely(self) -> bool:
        """Whether the shared errors are most likely far smaller than usual, so that what is left is mostly noise."""
        by_factors = self.weights.reshape(-1, len(FACTORS)).sum(axis=0)
        return bool(by_factors[FACTORS[:, 0] < 1].sum() > 0.5)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        parts = rng.choice(len(self.weights), count, p=self.weights)
        normal = rng.normal(size=(count, self.means.shape[1], 1))
        return self.means[parts] + (np.linalg.cholesky(self.covariances)[parts] @ normal)[..., 0]


def posterior_of(likelihood: Likelihood, prior: Prior) -> NormalMixture:
    size = likelihood.gradient.shape[1]
    covariances = np.linalg.inv(prior.precisions[:, None] + likelihood.curvature)
    means = (covariances @ likelihood.gradient[..., None])[..., 0]
    peaks = likelihood.constant + 0.5 * (means * likelihood.gradient).sum(axis=2)
    masses = prior.log_constants[:, None] + LOG_CHANCES + peaks + 0.5 * np.linalg.slogdet(covariances)[1]
    total = np.logaddexp.reduce(masses.ravel())
    weights = np.exp(masses - total).ravel()
    return NormalMixture(weights, means.reshape(-1, size), covariances.reshape(-1, size, size), float(total))
