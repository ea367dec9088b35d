"""Each feature as its region's normal and a departure from it: a wet year in a dry place is not a wet place."""

import numpy as np
import pandas as pd

from .parts import feature_names

MOST_DEVIATIONS = 3.0


class Anomalies:
    """Learnt from training rows. Both parts are in standard deviations, held within ±3; a missing value is 0."""

    def __init__(self, rows: pd.DataFrame) -> None:
        values = rows[feature_names(rows)].astype(float)
        values = values.loc[:, (values.max() > values.min()).to_numpy()]
        self.names = list(values.columns)
        normals = values.groupby(rows["region"].to_numpy()).mean()
        self.regions, self.normals = normals.index, normals.to_numpy()
        self.centre, between = normals.mean().to_numpy(), normals.std(ddof=0).to_numpy()
        departures = values.to_numpy() - self.normals[self.regions.get_indexer(rows["region"])]
        within = np.sqrt(np.nanmean(departures**2, axis=0))
        self.yearly = within > 1e-6 * between
        """Which features change from year to year. The others, such as soil, have only a normal."""
        self.within = np.where(self.yearly, within, np.inf)
        self.between = np.where(between > 1e-6 * within, between, np.inf)
        self.lasting = between**2 / (between**2 + within**2)

    def split(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Normals and departures, a column for each of `names`.

        In a region never seen, the share of a value that counts as normal is the share that lasts in other regions.
        """
        values = rows[self.names].to_numpy(dtype=float)
        place = self.regions.get_indexer(rows["region"])
        known = np.where((place >= 0)[:, None] & self.yearly, self.normals[place], np.nan)
        normal = np.where(np.isnan(known), self.centre + self.lasting * (values - self.centre), known)
        return _bounded((normal - self.centre) / self.between), _bounded((values - normal) / self.within)

    def table(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One column a feature: its departure, or its normal where it never changes."""
        normal, departure = self.split(rows)
        return pd.DataFrame(np.where(self.yearly, departure, normal), rows.index, self.names)


def _bounded(deviations: np.ndarray) -> np.ndarray:
    return np.clip(np.nan_to_num(deviations), -MOST_DEVIATIONS, MOST_DEVIATIONS)
