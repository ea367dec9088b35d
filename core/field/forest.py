"""Breiman's regression forest with out-of-bag permutation importance.

scikit-learn has no out-of-bag importance, and spends far longer setting up a tree than growing it on a few hundred
samples. A field needs 100,000 such trees, so they are grown in one compiled loop. Each input is cut into at most
256 levels, which loses nothing for up to 256 samples.
"""

from typing import Self

import numpy as np

from ..runs.compiled import compiled
from .settings import ForestSettings

LEVELS = 256
NODE = np.dtype([("value", "f4"), ("left", "i4"), ("feature", "i2"), ("cut", "i2")])
"""Levels up to `cut` go to the node `left`, and the others to the one after it. A leaf has no `left`: it is 0."""


class Forest:
    """A forest of up to 63 inputs.

    After `fit`, `importance_` holds how much shuffling each input raises the out-of-bag MSE, as a share of the
    target's variance (equations 3 and 4 of the paper).
    """

    def __init__(self, settings: ForestSettings, seed: int) -> None:
        self.settings, self.seed = settings, seed

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> Self:
        self._edges = [_edges(column) for column in inputs.T]
        self._mean = target.mean()
        self._roots = np.empty(self.settings.trees, dtype=np.int64)
        self._nodes = np.empty(2 * len(target) * self.settings.trees, dtype=NODE)  # only the part used takes memory
        rise = np.zeros(inputs.shape[1])
        tries = self.settings.features_per_split or max(inputs.shape[1] // 3, 1)
        shape = min(tries, inputs.shape[1]), self.settings.node_size
        rng = np.random.default_rng(self.seed)
        _grow_forest(self._levels(inputs), target - self._mean, *shape, rng, self._nodes, self._roots, rise)
        self.importance_ = rise / self.settings.trees / (target.var() or 1.0)
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        total = np.zeros(len(inputs))
        _add_predictions(self._nodes, self._roots, self._levels(inputs), total)
        return self._mean + total / len(self._roots)

    def _levels(self, inputs: np.ndarray) -> np.ndarray:
        levels = [np.searchsorted(edges, column) for edges, column in zip(self._edges, inputs.T, strict=True)]
        return np.ascontiguousarray(np.transpose(levels), dtype=np.uint8)


def _edges(column: np.ndarray) -> np.ndarray:
    distinct = np.unique(column)
    if len(distinct) <= LEVELS:
        return (distinct[1:] + distinct[:-1]) / 2
    return np.quantile(column, np.arange(1, LEVELS) / LEVELS)


@compiled
def _grow_forest(
    levels: np.ndarray,
    target: np.ndarray,
    tries: int,
    node_size: int,
    rng: np.random.Generator,
    nodes: np.ndarray,
    roots: np.ndarray,
    rise: np.ndarray,
) -> None:
    count, width = levels.shape
    rows, drawn = np.empty(count, np.int64), np.empty(count, np.int64)
    starts, ends = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64)
    features, tally = np.arange(width), np.zeros((LEVELS, 2))
    used = 0
    for tree in range(len(roots)):
        drawn[:] = 0
        for place in range(count):
            rows[place] = int(rng.random() * count)
            drawn[rows[place]] += 1
        root = roots[tree] = node = used
        starts[0], ends[0], used = 0, count, used + 1
        while node < used:
            start, end = starts[node - root], ends[node - root]
            _shuffle_front(features, tries, rng)
            middle = start + _split(levels, target, rows[start:end], features[:tries], node_size, tally, nodes, node)
            nodes[node]["left"] = used if middle > start else 0
            if middle > start:
                starts[used - root], ends[used - root] = start, middle
                starts[used - root + 1], ends[used - root + 1] = middle, end
                used += 2
            node += 1
        _add_importance(nodes, root, levels, target, drawn, rng, rise)


@compiled
def _shuffle_front(items: np.ndarray, count: int, rng: np.random.Generator) -> None:
    for place in range(count):
        other = place + int(rng.random() * (len(items) - place))
        items[place], items[other] = items[other], items[place]


@compiled
def _split(
    levels: np.ndarray,
    target: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    node_size: int,
    tally: np.ndarray,
    nodes: np.ndarray,
    node: int,
) -> int:
    """Give a node its mean and its best cut, move the rows that go left to the front, and count them."""
    total = 0.0
    for row in rows:
        total += target[row]
    nodes[node]["value"] = total / len(rows)
    if len(rows) <= node_size:
        return 0
    best = -1.0
    for feature in features:
        lowest, highest = LEVELS, 0
        for row in rows:
            level = int(levels[row, feature])
            tally[level, 0] += 1
            tally[level, 1] += target[row]
            lowest, highest = min(lowest, level), max(highest, level)
        left, left_total, previous = 0.0, 0.0, 0
        for level in range(lowest, highest + 1):
            if tally[level, 0] == 0:
                continue
            gain = left_total**2 / left + (total - left_total) ** 2 / (len(rows) - left) if left else -1.0
            if gain > best:
                best = gain
                nodes[node]["feature"], nodes[node]["cut"] = feature, (previous + level) // 2
            left, left_total, previous = left + tally[level, 0], left_total + tally[level, 1], level
            tally[level, 0] = tally[level, 1] = 0
    moved = 0
    for place in range(len(rows) if best >= 0 else 0):
        if levels[rows[place], nodes[node]["feature"]] <= nodes[node]["cut"]:
            rows[place], rows[moved] = rows[moved], rows[place]
            moved += 1
    return moved


@compiled
def _add_importance(
    nodes: np.ndarray,
    root: int,
    levels: np.ndarray,
    target: np.ndarray,
    drawn: np.ndarray,
    rng: np.random.Generator,
    rise: np.ndarray,
) -> None:
    """Add one tree's rise in out-of-bag MSE when each input in turn is taken from another out-of-bag row."""
    out_of_bag, count = np.empty(len(drawn), np.int64), 0
    for row in range(len(drawn)):
        if drawn[row] == 0:
            out_of_bag[count] = row
            count += 1
    donors = out_of_bag[:count].copy()
    _shuffle_front(donors, count, rng)
    for place in range(count):
        row, donor, node, seen = out_of_bag[place], donors[place], root, 0
        error = (target[row] - _leaf_value(nodes, root, levels, row, -1, row)) ** 2
        while nodes[node]["left"]:  # only an input on the row's own path can change its leaf, from its first use on
            feature = nodes[node]["feature"]
            if not seen >> feature & 1:
                seen |= 1 << feature
                rise[feature] += (
                    (target[row] - _leaf_value(nodes, node, levels, row, feature, donor)) ** 2 - error
                ) / count
            node = nodes[node]["left"] + (levels[row, feature] > nodes[node]["cut"])


@compiled
def _leaf_value(nodes: np.ndarray, node: int, levels: np.ndarray, row: int, swapped: int, donor: int) -> float:
    while nodes[node]["left"]:
        feature = nodes[node]["feature"]
        node = nodes[node]["left"] + (levels[donor if feature == swapped else row, feature] > nodes[node]["cut"])
    return nodes[node]["value"]


@compiled
def _add_predictions(nodes: np.ndarray, roots: np.ndarray, levels: np.ndarray, total: np.ndarray) -> None:
    for root in roots:
        for row in range(len(total)):
            total[row] += _leaf_value(nodes, root, levels, row, -1, row)
