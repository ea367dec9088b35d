"""The one grid that every layer is kriged to."""

import math

import numpy as np
import shapely

from ..errors import DataError
from .positions import spacing_m, thinned
from .settings import CELL_M

MOST_CELLS = 1_000_000
MOST_VALUES = 12_000_000
"""Cells times layers. With its error and the copies that saving makes, a value takes about 80 bytes."""
MOST_BOX_CELLS = 20_000_000
FEWEST_CELLS = 20
OUTLINE_POINTS = 3000


def outline(xy: np.ndarray) -> shapely.Geometry:
    """The ground that points cover: their concave hull, and half their spacing beyond it."""
    spread = xy[thinned(xy, OUTLINE_POINTS)]
    return shapely.concave_hull(shapely.multipoints(spread), ratio=0.4).buffer(spacing_m(spread, 4) / 2)


def cell_size_m(area: shapely.Geometry, wanted_m: float) -> float:
    """The published 5 m, which is the default, gives way to finer cells on a plot that is too small for it."""
    is_too_coarse = wanted_m == CELL_M and area.area < 5 * FEWEST_CELLS * CELL_M**2
    return _fitting_cell_m(area) if is_too_coarse else wanted_m


def _fitting_cell_m(area: shapely.Geometry) -> float:
    return float(f"{math.sqrt(area.area / 1000):.1g}")


def cell_centres(area: shapely.Geometry, cell_m: float, layers: int) -> np.ndarray:
    """Centres of the square cells inside an area, whose edges lie on multiples of the cell size."""
    _check_size(area, cell_m, layers)
    west, south, east, north = (np.array(area.bounds) / cell_m).tolist()
    x = (np.arange(math.floor(west), math.ceil(east)) + 0.5) * cell_m
    y = (np.arange(math.floor(south), math.ceil(north)) + 0.5) * cell_m
    rows, columns = np.nonzero(shapely.contains_xy(area, x[None, :], y[:, None]))
    if len(rows) < FEWEST_CELLS:
        raise DataError(
            f"A {cell_m:g} m grid has only {len(rows)} cells in this field of {area.area:,.0f} m². "
            f"Choose cells of {_fitting_cell_m(area):g} m."
        )
    return np.column_stack([x[columns], y[rows]])


def _check_size(area: shapely.Geometry, cell_m: float, layers: int) -> None:
    most = min(MOST_CELLS, MOST_VALUES // layers)
    finest_m = math.sqrt(max(area.area / most, area.envelope.area / MOST_BOX_CELLS))
    if cell_m < finest_m:
        step = 10.0 ** math.floor(math.log10(finest_m))
        raise DataError(
            f"A {cell_m:g} m grid is too fine for memory: over {area.area / 1e4:,.1f} ha it has "
            f"{area.area / cell_m / cell_m:,.0f} cells for each of {layers} layers. "
            f"Choose cells of {math.ceil(finest_m / step) * step:g} m or more."
        )
