"""Parameters that do nothing, and pairs that do the very same thing, found by changing one at a time."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

FACTORS = (0.8, 1.2)
NO_EFFECT = 1e-7
SAME_EFFECT = 0.01


def one_at_a_time(start: np.ndarray) -> np.ndarray:
    """For each parameter in turn, the sets in which it alone is multiplied by each of `FACTORS`."""
    changed = np.eye(len(start))[:, None] * (np.array(FACTORS) - 1)[:, None]
    return (start * (1 + changed)).reshape(-1, len(start))


def without_effect(changes: Mapping[str, np.ndarray]) -> list[str]:
    """`changes` holds, for each parameter, the relative change of every output in every season under each factor."""
    return [name for name, change in changes.items() if not (np.abs(change) > NO_EFFECT).any()]


def only_as_product(changes: Mapping[str, np.ndarray]) -> list[tuple[str, str]]:
    """The pairs in which multiplying either by a factor does the same as multiplying the other by it."""
    inert = without_effect(changes)
    return [
        (first, second)
        for first, second in combinations([name for name in changes if name not in inert], 2)
        if np.nansum((changes[first] - changes[second]) ** 2) < SAME_EFFECT**2 * np.nansum(changes[first] ** 2)
    ]
