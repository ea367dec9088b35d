"""Each feature as its region's normal and a departure from it: a wet year in a dry place is not a wet place."""

from itertools import compress

import numpy as np

from ..features.rows import FeatureRows, group_means

MOST_DEVIATIONS = 3.0


class Anomalies:
    """Learnt from training rows. Both parts are in standard deviations, held within ±3; a missing value is 0."""

    def __init__(self, rows: FeatureRows) -> None:
        varies = np.fmax.reduce(rows.values) > np.fmin.reduce(rows.values)
        self.names = list(compress(rows.names, varies))
        self.regions = rows.regions
        values = rows.columns(self.names)
        self.normals = group_means(values, rows.region, len(rows.regions))
        """Regions by `names`, in the features' own units."""
        self.centre = np.nanmean(self.normals, axis=0)
        between = np.nanstd(self.normals, axis=0)
        within = _root_mean_square(values - self.normals[rows.region])
        self.yearly = within > 1e-6 * between
        """Which features change from year to year. The others, such as soil, have only a normal."""
        self.yearly_names = list(compress(self.names, self.yearly))
        self.within = np.where(self.yearly, within, np.inf)
        self.between = np.where(between > 1e-6 * within, between, np.inf)
        self.lasting = between**2 / (between**2 + within**2)

    def of_regions(self) -> np.ndarray:
        """The normals of the training regions: `regions` by `names`."""
        return _bounded(self.normals - self.centre, self.between)

    def normal(self, rows: FeatureRows) -> np.ndarray:
        """Rows by `names`."""
        return _bounded(self._normal_values(rows, rows.columns(self.names)) - self.centre, self.between)

    def departures(self, rows: FeatureRows) -> np.ndarray:
        """Rows by `yearly_names`."""
        values = rows.columns(self.yearly_names)
        normal = self._normal_values(rows, values, self.yearly)
        return _bounded(np.subtract(values, normal, out=normal), self.within[self.yearly])

    def one_each(self, rows: FeatureRows) -> np.ndarray:
        """Rows by `names`: a feature's departure, or its normal where it never changes."""
        values = rows.columns(self.names)
        origin = self._normal_values(rows, values)
        fixed = ~self.yearly
        fixed_values = origin[:, fixed] - self.centre[fixed]
        deviations = np.subtract(values, origin, out=origin)
        deviations[:, fixed] = fixed_values
        return _bounded(deviations, np.where(self.yearly, self.within, self.between))

    def _normal_values(
        self, rows: FeatureRows, values: np.ndarray, chosen: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """In a region never seen, the share of a value that counts as normal is the share that lasts in others."""
        known = np.where(self.yearly, self.normals, np.nan)[:, chosen]
        normal = rows.look_up(self.regions, np.ascontiguousarray(known), np.nan)
        unknown = np.isnan(normal)
        columns = np.flatnonzero(unknown.any(axis=0))
        centre, lasting = self.centre[chosen][columns], self.lasting[chosen][columns]
        guessed = centre + lasting * (values[:, columns] - centre)
        normal[:, columns] = np.where(unknown[:, columns], guessed, normal[:, columns])
        return normal


def _root_mean_square(values: np.ndarray) -> np.ndarray:
    """Of each column's known values. It overwrites `values`."""
    missing = np.isnan(values)
    values[missing] = 0
    return np.sqrt(np.einsum("ij,ij->j", values, values) / (len(values) - missing.sum(axis=0)))


def _bounded(differences: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Differences in standard deviations. It overwrites them."""
    differences /= spread
    differences[np.isnan(differences)] = 0
    return np.clip(differences, -MOST_DEVIATIONS, MOST_DEVIATIONS, out=differences)
