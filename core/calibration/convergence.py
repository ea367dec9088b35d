"""Whether chains agree, and how many independent draws they are worth (Vehtari et al. 2021).

Draws have the axes iteration, chain and parameter.
"""

import numpy as np
from scipy.special import ndtri


def _split(draws: np.ndarray) -> np.ndarray:
    """Each chain as two, so that a chain that is still drifting disagrees with itself."""
    half = len(draws) // 2
    return np.concatenate([draws[:half], draws[-half:]], axis=1)


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    flat = draws.reshape(-1, draws.shape[2])
    ranks = [
        (np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right") + 1) / 2
        for column, ordered in zip(flat.T, np.sort(flat.T), strict=True)
    ]
    return ndtri((np.transpose(ranks) - 0.375) / (len(flat) + 0.25)).reshape(draws.shape)


def _variances(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Within the chains, and the estimate for all of them together."""
    within = draws.var(axis=0, ddof=1).mean(axis=0)
    return within, within * (1 - 1 / len(draws)) + draws.mean(axis=0).var(axis=0, ddof=1)


def r_hat(draws: np.ndarray) -> np.ndarray:
    """Gelman and Rubin's ratio on split, rank-normalised chains: the worse of that for location and for spread."""
    halves = _split(draws)
    ratios = []
    for values in (halves, np.abs(halves - np.median(halves, axis=(0, 1)))):
        within, total = _variances(_normal_scores(values))
        ratios.append(np.sqrt(np.divide(total, within, out=np.full_like(total, np.inf), where=within > 1e-12)))
    return np.maximum(*ratios)


def effective_size(draws: np.ndarray) -> np.ndarray:
    """The bulk effective sample size, with autocorrelations summed by Geyer's initial monotone sequence."""
    scores = _normal_scores(_split(draws))
    length, chains, _ = scores.shape
    power = np.abs(np.fft.rfft(scores - scores.mean(axis=0), 2 * length, axis=0)) ** 2
    covariance = np.fft.irfft(power, axis=0)[:length].mean(axis=1) / length
    within, total = _variances(scores)
    correlation = 1 - (within - covariance) / np.maximum(total, 1e-12)
    pairs = correlation[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(0).sum(axis=0) - 1
    return length * chains / np.maximum(time, 1)
