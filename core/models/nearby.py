"""The season around a region. One weather station is a noisy sample of it, and its neighbours cancel the noise."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ..data.contents import PLACE
from ..features.rows import FeatureRows, group_means
from ..geo import distance_km
from .anomalies import Anomalies

REACH_KM = 165
"""A neighbour this far away counts 1/e as much as the region itself: about the size of a rain system."""
MOST_NEIGHBOURS = 24


class Nearby:
    """Averages departures over each region and its neighbours in the same year. No yield is involved.

    A neighbour's values come from the rows being predicted, or failing that from `surroundings`, so a county has the
    same prediction alone as among the others. Where rows repeat a region and year, as the members of a forecast do,
    the first of each go together, then the second of each, and so on.
    """

    def __init__(self, surroundings: pd.DataFrame, anomalies: Anomalies) -> None:
        self._surroundings = surroundings
        self._anomalies = anomalies
        has_places = all(name in surroundings.columns for name in PLACE)
        keys = FeatureRows.of(surroundings, PLACE if has_places else ())
        places = group_means(keys.values, keys.region, len(keys.regions))
        is_placed = np.isfinite(places).all(axis=1) & has_places
        self.regions = keys.regions[is_placed]
        self._places = places[is_placed]
        self._place = keys.positions_in(self.regions)
        self._year = keys.year

    @property
    def is_possible(self) -> bool:
        return len(self.regions) > 1

    def average(self, rows: FeatureRows, departures: np.ndarray) -> np.ndarray:
        """From the rows' own `Anomalies.departures`, those of each row's neighbourhood."""
        weights = _weights(self._places.round(6).tobytes())
        place = rows.positions_in(self.regions)
        groups = _together(place, rows.year)
        beside, beside_departures = self._left_out(groups, place, rows.year)
        averaged = departures.copy()
        for given in groups:
            values = np.zeros((len(self.regions), departures.shape[1]))
            present = np.zeros(len(self.regions))
            same_year = self._year[beside] == rows.year[given[0]]
            values[self._place[beside[same_year]]] = beside_departures[same_year]
            present[self._place[beside[same_year]]] = 1
            values[place[given]] = departures[given]
            present[place[given]] = 1
            means = (values + weights @ values) / (1 + weights @ present)[:, None]
            averaged[given] = means[place[given]]
        return averaged

    def _left_out(self, groups: list[np.ndarray], place: np.ndarray, year: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the surrounding rows that some group lacks, and their departures."""
        wanted = np.zeros(len(self._year), dtype=bool)
        for given in groups:
            same_year = np.flatnonzero((self._year == year[given[0]]) & (self._place >= 0))
            is_given = np.zeros(len(self.regions), dtype=bool)
            is_given[place[given]] = True
            wanted[same_year] |= ~is_given[self._place[same_year]]
        numbers = np.flatnonzero(wanted)
        names = self._anomalies.yearly_names
        if not len(numbers):
            return numbers, np.empty((0, len(names)))
        return numbers, self._anomalies.departures(FeatureRows.of(self._surroundings.take(numbers), names))


def _together(place: np.ndarray, year: np.ndarray) -> list[np.ndarray]:
    """The numbers of the rows that have a place, in groups of one year that hold no place twice."""
    placed = np.flatnonzero(place >= 0)
    order = placed[np.lexsort((place[placed], year[placed]))]
    if not len(order):
        return []
    position = np.arange(len(order))
    repeats = np.r_[False, (np.diff(place[order]) == 0) & (np.diff(year[order]) == 0)]
    turn = position - np.maximum.accumulate(np.where(repeats, 0, position))
    group = year[order] * len(order) + turn
    by_group = np.argsort(group, kind="stable")
    return np.split(order[by_group], np.flatnonzero(np.diff(group[by_group])) + 1)


@lru_cache(maxsize=4)
def _weights(places: bytes) -> csr_array:
    """Each place's weight on its nearest others. The places are latitudes and longitudes, as bytes for the cache."""
    lat, lon = np.frombuffer(places).reshape(-1, 2).T
    north, east = np.radians(lat), np.radians(lon)
    on_sphere = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    count = min(MOST_NEIGHBOURS, len(lat) - 1)
    nearest = KDTree(on_sphere).query(on_sphere, count + 1)[1]
    itself_last = np.argsort(nearest == np.arange(len(lat))[:, None], axis=1, kind="stable")
    neighbours = np.take_along_axis(nearest, itself_last, axis=1)[:, :count]
    weights = np.exp(-distance_km(lat[:, None], lon[:, None], lat[neighbours], lon[neighbours]) / REACH_KM)
    starts = np.arange(len(lat) + 1) * count
    return csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(len(lat), len(lat)))
