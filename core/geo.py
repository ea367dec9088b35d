"""Distances and hemispheres on the globe. Latitudes and longitudes are in degrees."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371
METRES_PER_DEGREE = 111_320
"""Of longitude on the equator, and within 1% of latitude anywhere."""


def distance_km(lat: ArrayLike, lon: ArrayLike, other_lat: ArrayLike, other_lon: ArrayLike) -> np.ndarray:
    """The distance along the Earth's surface, by the haversine formula. The arguments broadcast."""
    lat, other_lat = np.radians(lat), np.radians(other_lat)
    north = other_lat - lat
    east = np.radians(other_lon) - np.radians(lon)
    haversine = np.sin(north / 2) ** 2 + np.cos(lat) * np.cos(other_lat) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def is_southern(latitudes: ArrayLike) -> bool:
    """Whether a place, or the middle one of several, lies south of the equator. Unknown latitudes do not count."""
    values = np.asarray(latitudes, dtype=float)
    known = values[~np.isnan(values)]
    return bool(len(known) and np.median(known) < 0)
