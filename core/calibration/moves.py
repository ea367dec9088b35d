"""The proposals of DREAM-zs (ter Braak and Vrugt 2008; Laloy and Vrugt 2012), for all chains at once.

Parameters are scaled to the unit cube. Each move also returns the log of its Hastings correction.
"""

import numpy as np
from scipy.special import logsumexp

SNOOKER_SHARE = 0.1
MODE_JUMP_SHARE = 0.2
CROSSOVERS = (1 / 3, 2 / 3, 1.0)
MOST_PAIRS = 3


def dream_move(states: np.ndarray, archive: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    snooker = rng.random(len(states)) < SNOOKER_SHARE
    along_line, correction = _snooker(states, archive, rng)
    return np.where(snooker[:, None], along_line, _differential(states, archive, rng)), np.where(snooker, correction, 0)


def _differential(states: np.ndarray, archive: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A step along the summed differences of archived pairs, in a random subspace. It wraps around the bounds."""
    chains, size = states.shape
    jump = rng.random(chains) < MODE_JUMP_SHARE
    pairs = np.where(jump, 1, rng.integers(1, MOST_PAIRS + 1, chains))
    first, second = archive[rng.integers(len(archive), size=(2, chains, MOST_PAIRS))]
    difference = ((first - second) * (np.arange(MOST_PAIRS) < pairs[:, None])[..., None]).sum(axis=1)
    lots = rng.random((chains, size))
    crossed = (lots < rng.choice(CROSSOVERS, (chains, 1))) | (lots == lots.min(axis=1, keepdims=True))
    gamma = np.where(jump, 1, 2.38 / np.sqrt(2 * pairs * crossed.sum(axis=1)))
    step = rng.uniform(0.95, 1.05, states.shape) * gamma[:, None] * difference + rng.normal(0, 1e-6, states.shape)
    return (states + crossed * step) % 1


def _snooker(states: np.ndarray, archive: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A step along the line to an archived state, as long as the shadow of two others on that line."""
    chains, size = states.shape
    anchor, first, second = archive[rng.integers(len(archive), size=(3, chains))]
    distance = np.maximum(np.linalg.norm(states - anchor, axis=1), 1e-300)
    direction = (states - anchor) / distance[:, None]
    length = rng.uniform(1.2, 2.2, chains) * ((first - second) * direction).sum(axis=1)
    correction = (size - 1) * (np.log(np.maximum(np.abs(distance + length), 1e-300)) - np.log(distance))
    return states + length[:, None] * direction, correction


class Leaps:
    """A smooth density fitted to the archive, to draw proposals that do not depend on where a chain is.

    Any number of these can be simulated in one batch, and each accepted one is an independent draw. The density is
    a mixture of Student t kernels, whose centres are drawn towards the mean so that it keeps about the archive's
    spread (Liu and West 2001).
    """

    KERNELS = 200
    FREEDOM = 6

    def __init__(self, archive: np.ndarray, rng: np.random.Generator) -> None:
        size = archive.shape[1]
        width = min(0.9, 1.3 * self.KERNELS ** (-1 / (size + 4)))
        self.mean = archive.mean(axis=0)
        covariance = np.atleast_2d(np.cov(archive.T)) + 1e-12 * np.eye(size)
        self.scale = width * np.linalg.cholesky(covariance)
        self.unscale = np.linalg.inv(self.scale)
        self.centres = np.sqrt(1 - width**2) * self._whitened(archive[rng.integers(len(archive), size=self.KERNELS)])

    def _whitened(self, points: np.ndarray) -> np.ndarray:
        return (points - self.mean) @ self.unscale.T

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Points inside the unit cube. Cutting the density off there changes it only by a constant."""
        points = np.empty((0, len(self.mean)))
        while len(points) < count:
            noise = rng.normal(size=(2 * count, len(self.mean)))
            noise /= np.sqrt(rng.chisquare(self.FREEDOM, (2 * count, 1)) / self.FREEDOM)
            new = self.mean + (self.centres[rng.integers(self.KERNELS, size=2 * count)] + noise) @ self.scale.T
            points = np.concatenate([points, new[inside(new)]])
        return points[:count]

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        squared = ((self._whitened(points)[:, None] - self.centres) ** 2).sum(axis=2)
        return logsumexp(-(self.FREEDOM + len(self.mean)) / 2 * np.log1p(squared / self.FREEDOM), axis=1)


def inside(points: np.ndarray) -> np.ndarray:
    return np.asarray(((points >= 0) & (points <= 1)).all(axis=1))
