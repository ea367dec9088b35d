"""How points lie: which share a position, how far apart they are, and which belong together."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq
from scipy.spatial import KDTree

SAME_PLACE_M = 1.0
LEAST_REACH_M = 25.0
MOST_SPACED_POINTS = 2000


def xy_of(points: pd.DataFrame) -> np.ndarray:
    return points[["x", "y"]].to_numpy(dtype=float)


def same_place_m(xy: np.ndarray) -> float:
    """Positions closer than this are one: a metre, or less on a small plot."""
    return float(np.clip(np.hypot(*np.ptp(xy, axis=0)) / 500, 1e-3, SAME_PLACE_M))


def square_labels(xy: np.ndarray, side_m: float) -> np.ndarray:
    """A number for the square that each point lies in, counted from 0 in the order of their coordinates."""
    column, row = np.floor((xy - xy.min(axis=0)) / side_m + 0.5).astype(np.int64).T
    return np.unique(column * (row.max() + 1) + row, return_inverse=True)[1]


def place_labels(xy: np.ndarray) -> np.ndarray:
    """One label for repeated positions. Each point joins its first close neighbour, so a dense track never chains."""
    tolerance_m = same_place_m(xy)
    spots = square_labels(xy, tolerance_m / 10)
    first = np.unique(spots, return_index=True)[1]
    pairs = KDTree(xy[first]).query_pairs(tolerance_m, output_type="ndarray")
    leader = np.arange(len(first))
    np.minimum.at(leader, pairs[:, 1], pairs[:, 0])
    return leader[spots]


def merge_repeats(points: pd.DataFrame) -> pd.DataFrame:
    """The mean of every column at each position."""
    return points.groupby(place_labels(xy_of(points))).mean().reset_index(drop=True)


def spacing_m(xy: np.ndarray, neighbour: int = 1) -> float:
    """The median distance from a point to its nearest neighbour, or to its second nearest and so on."""
    sample = xy[:: len(xy) // MOST_SPACED_POINTS + 1]
    return float(np.median(KDTree(xy).query(sample, k=[min(neighbour + 1, len(xy))])[0]))


def within_reach(xy: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which places lie among the points, and not in a gap or beyond their edge."""
    return nearest(xy, places)[0] <= max(1.5 * spacing_m(xy, 4), LEAST_REACH_M)


def nearest(xy: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance from each place to the nearest point, and that point's row number."""
    return KDTree(xy).query(places)


def thinned(xy: np.ndarray, most: int) -> np.ndarray:
    """Row numbers of at most `most` points, spread evenly over the ground."""
    kept, side_m = np.arange(len(xy)), float(np.ptp(xy, axis=0).max()) / most
    while len(kept) > most:
        side_m = max(side_m * 1.1, 0.5 * float(np.sqrt(np.ptp(xy, axis=0).prod() / most)))
        kept = np.unique(square_labels(xy, side_m), return_index=True)[1]
    return kept


def clusters(xy: np.ndarray, count: int, seed: int, tries: int = 1) -> np.ndarray:
    """A label for each point that divides the field into compact parts (k-means)."""
    centred = xy - xy.mean(axis=0)
    centres, _ = kmeans(centred, count, iter=tries, thresh=0.01, rng=np.random.default_rng(seed))
    return np.unique(vq(centred, centres)[0], return_inverse=True)[1]
