"""Ordinary kriging: from all samples where they are few, from each place's nearest ones where they are many."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .variogram import Variogram

MOST_GLOBAL_POINTS = 800
NEIGHBOURS = 32
MOST_CHECKED_POINTS = 2000
CHUNK_VALUES = 100_000
"""Places are kriged in chunks whose covariances fit in the processor's cache."""
JITTER = 1e-10


class Kriging:
    """Estimates and their variances from samples at distinct positions, in metres."""

    def __init__(self, xy: np.ndarray, values: np.ndarray, variogram: Variogram, neighbours: int | None = None) -> None:
        self.xy, self.values, self.variogram = xy, values, variogram
        automatic = len(xy) if len(xy) <= MOST_GLOBAL_POINTS else NEIGHBOURS
        self.neighbours = min(neighbours or automatic, len(xy))

    def predict(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The estimate and the kriging variance at each place."""
        if self.variogram.partial_sill == 0:
            return np.full(len(places), self.values.mean()), np.full(len(places), self.variogram.sill)
        everything = self.neighbours == len(self.xy)
        solve = self._from_all if everything else self._from_nearest
        size = max(CHUNK_VALUES // (len(self.xy) if everything else self.neighbours**2), 1)
        estimate, variance = np.empty(len(places)), np.empty(len(places))
        for start in range(0, len(places), size):
            chunk = slice(start, start + size)
            estimate[chunk], variance[chunk] = solve(places[chunk])
        return estimate, np.maximum(variance, 0)

    def leave_one_out(self, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Samples' values, and the estimate of each from the others. Of a dense survey, a random 2,000."""
        count = len(self.values)
        if self.variogram.partial_sill == 0:
            return self.values, (self.values.sum() - self.values) / (count - 1)
        if self.neighbours == count:  # Dubrule (1983): every estimate follows from the one inverse
            inverse = self._inverse[:-1, :-1]
            return self.values, self.values - inverse @ self.values / inverse.diagonal()
        chosen = np.random.default_rng(seed).permutation(count)[:MOST_CHECKED_POINTS]
        return self.values[chosen], self._from_nearest(self.xy[chosen], skip=1)[0]

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self._system(cdist(self.xy, self.xy)))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.xy)

    def _system(self, distances: np.ndarray) -> np.ndarray:
        """Correlations between samples, bordered by the condition that the weights sum to 1."""
        count = distances.shape[-1]
        system = np.ones((*distances.shape[:-2], count + 1, count + 1))
        system[..., :-1, :-1] = self.variogram.covariance(distances) / self.variogram.sill
        system[..., range(count), range(count)] += JITTER
        system[..., -1, -1] = 0
        return system

    def _right_side(self, distances: np.ndarray) -> np.ndarray:
        return np.column_stack([self.variogram.covariance(distances) / self.variogram.sill, np.ones(len(distances))])

    def _variance(self, weights: np.ndarray, right_side: np.ndarray) -> np.ndarray:
        return self.variogram.sill * (1 - np.einsum("ij,ij->i", weights, right_side))

    def _from_all(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        right_side = self._right_side(cdist(places, self.xy))
        weights = right_side @ self._inverse
        return weights[:, :-1] @ self.values, self._variance(weights, right_side)

    def _from_nearest(self, places: np.ndarray, skip: int = 0) -> tuple[np.ndarray, np.ndarray]:
        distances, nearest = self._tree.query(places, k=np.arange(self.neighbours) + 1 + skip)
        x, y = self.xy[nearest, 0], self.xy[nearest, 1]
        between = np.sqrt((x[:, :, None] - x[:, None]) ** 2 + (y[:, :, None] - y[:, None]) ** 2)
        right_side = self._right_side(distances)
        weights = np.linalg.solve(self._system(between), right_side[..., None])[..., 0]
        return np.einsum("ij,ij->i", weights[:, :-1], self.values[nearest]), self._variance(weights, right_side)
