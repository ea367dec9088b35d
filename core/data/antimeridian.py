"""Shapes near 180°, where longitude jumps by 360 and a small country seems as wide as the world."""

import numpy as np
import shapely

TURN, HALF_TURN = 360, 180
# Shapes that would still span more than this are a map of the world, which keeps its usual edges.
WIDEST_DEG = 270


def side_by_side(shapes: np.ndarray) -> np.ndarray:
    """The shapes, with those on one side of 180° moved by a turn to lie beside the others. Longitudes may pass 180."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    west, _, east, _ = shapely.bounds(parts).T
    if len(parts) < 2 or east.max() - west.min() <= HALF_TURN:
        return shapes
    order = np.argsort(west)
    reached = np.maximum.accumulate(east[order])
    gaps = west[order][1:] - reached[:-1]
    if TURN - gaps.max() >= min(WIDEST_DEG, east.max() - west.min()):
        return shapes
    is_western = west <= reached[gaps.argmax()]
    # The larger side stays where it is, so that Alaska's islands come to the United States.
    is_mostly_western = shapely.area(parts[is_western]).sum() > shapely.area(parts[~is_western]).sum()
    moved, step = (~is_western, -TURN) if is_mostly_western else (is_western, TURN)
    parts[moved] = shapely.transform(parts[moved], lambda points: points + np.array([step, 0]))
    joined = shapes.copy()
    for owner in np.unique(owners[moved]):
        joined[owner] = shapely.union_all(parts[owners == owner])
    return joined


def without_jumps(shapes: np.ndarray) -> np.ndarray:
    """The shapes, with each whose outline steps straight across 180° (from 179 to −179) continued past it."""
    west, _, east, _ = shapely.bounds(shapes).T
    mended = shapes.copy()
    for position in np.flatnonzero(east - west > HALF_TURN):
        rings = shapely.get_rings(shapely.get_parts(shapes[position]))
        if any(_jumps(shapely.get_coordinates(ring)[:, 0]) for ring in rings):
            mended[position] = shapely.transform(shapes[position], _eastward)
    return mended


def _jumps(longitudes: np.ndarray) -> bool:
    """A step of a whole turn is no jump: it is the edge of a shape that goes round the world."""
    steps = np.abs(np.diff(longitudes))
    return bool(((steps > WIDEST_DEG) & (steps < TURN - 0.01)).any())


def _eastward(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points[:, 0] % TURN, points[:, 1]])
