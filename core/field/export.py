"""The grid for a GIS."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from .result import FieldResult


def geopackage(result: FieldResult) -> bytes:
    """One square polygon for each cell, with every column of the grid. A local grid has no coordinate system."""
    import pyogrio.raw

    grid, half = result.grid, result.cell_m / 2
    squares = shapely.to_wkb(shapely.box(grid["x"] - half, grid["y"] - half, grid["x"] + half, grid["y"] + half))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        path = Path(folder, "grid.gpkg")
        pyogrio.raw.write(
            str(path),
            np.asarray(squares),
            [grid[column].to_numpy() for column in grid],
            _field_names(grid.columns),
            layer="grid",
            driver="GPKG",
            geometry_type="Polygon",
            crs=result.crs,
        )
        return path.read_bytes()


def _field_names(columns: pd.Index) -> np.ndarray:
    """A GeoPackage ignores case, so `K` after `k` becomes `K_2`."""
    repeat = columns.to_series().groupby(columns.str.lower()).cumcount()
    return np.array([f"{name}_{count + 1}" if count else name for name, count in repeat.items()], dtype=object)
