"""The additive half of `auto`: each region's moving level, plus a curve for each feature, in one mixed model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..features.catalogue import REGION_ENCODING, SIMULATED_YIELD, TREND
from .anomalies import Anomalies
from .variance_components import FLAT, Term, fit_mixed

ROUNDS = 10
DECADE = 10
# Each term's first guess at its share of the year-to-year variance, and that guess's weight in degrees of freedom.
GUESSES = {
    "mean": (FLAT, np.inf),
    "slope": (1.0, 0.5),
    "shared_drift": (0.1, 1.0),
    "year": (0.4, 1.0),
    "year_by_place": (0.1, 1.0),
    "simulated": (0.2, 0.5),
    "departures": (0.2, 0.5),
    "curvature": (0.05, 0.5),
    "simulated_normal": (0.5, 0.5),
    "normals": (0.3, 1.0),
    "fixed": (0.5, 1.0),
    "region": (2.0, 1.0),
    "region_slope": (0.05, 1.0),
    "region_drift": (0.1, 1.0),
    "noise": (0.3, 1.0),
}
SHARED_PATH = ("slope", "shared_drift")
OWN_PATH = ("region", "region_slope", "region_drift")


class Additive:
    """Yield = shared trend + the region's level + feature effects + the luck of the year + noise.

    The trend and each region's level may drift as random walks, so recent years count for more where the data say
    so. The luck of the year is common to all regions, with a gradient across the map. It is never predicted: it is
    there so that twenty counties in one drought count as one drought, not twenty.
    """

    def __init__(self, rows: pd.DataFrame, yields_t_ha: np.ndarray, learnt: Sequence[str]) -> None:
        self.anomalies = Anomalies(rows)
        self.years, year = np.unique(rows["year"], return_inverse=True)
        region = self.anomalies.regions.get_indexer(rows["region"])
        self.mean_t_ha = yields_t_ha.mean()
        self.paths = self._paths_in_use(learnt)
        self.members = self._members()
        variance = _yearly_variance(region, year, yields_t_ha)

        def term(name: str, matrix: np.ndarray, columns: int = 1) -> Term:
            share, belief = GUESSES[name]
            return Term(matrix, share * variance / columns, belief)

        features = self._feature_blocks(rows)
        shared = self._shared_blocks(rows["year"].to_numpy()) | self._luck_blocks(rows, year)
        blocks = {name: term(name, block) for name, block in shared.items()}
        blocks |= {name: term(name, block, block.shape[1]) for name, block in features.items()}
        kernels = self._kernels(self.years) | {"noise": np.eye(len(self.years))}
        self.fit = fit_mixed(
            region, year, yields_t_ha - self.mean_t_ha, blocks, {k: term(k, v) for k, v in kernels.items()}, ROUNDS
        )

    @property
    def names(self) -> list[str]:
        return [TREND.name, REGION_ENCODING.name, *self.anomalies.names]

    def effects(self, rows: pd.DataFrame, yearly_weight: float = 1.0) -> pd.DataFrame:
        """What each of `names` adds to the yield, in t/ha. `yearly_weight` scales the effects of departures."""
        coefficients = self.fit.coefficients
        years, year = np.unique(rows["year"], return_inverse=True)
        shared = sum(block @ coefficients[name] for name, block in self._shared_blocks(years).items())
        covariance = np.zeros((len(years), len(self.years)))
        for name, kernel in self._kernels(years).items():
            covariance += self.fit.variances[name] * kernel
        place = self.anomalies.regions.get_indexer(rows["region"])
        own = np.where(place >= 0, (self.fit.loadings @ covariance.T)[place, year], 0)
        features = np.zeros((len(rows), len(self.anomalies.names)))
        for name, block in self._feature_blocks(rows).items():
            weight = yearly_weight if name in ("simulated", "departures", "curvature") else 1
            features[:, self.members[name]] += weight * block * coefficients[name]
        values = np.column_stack([self.mean_t_ha + np.asarray(shared)[year], own, features])
        return pd.DataFrame(values, rows.index, self.names)

    def _paths_in_use(self, learnt: Sequence[str]) -> set[str]:
        regional = REGION_ENCODING.name in learnt and len(self.anomalies.regions) > 1
        if TREND.name not in learnt:
            return {"region"} if regional else set()
        return {*SHARED_PATH, *OWN_PATH} if regional else set(SHARED_PATH)

    def _members(self) -> dict[str, np.ndarray]:
        """Which features share each variance. The simulated yield has its own, because it sums up all the others."""
        simulated = np.array([name == SIMULATED_YIELD.name for name in self.anomalies.names], dtype=bool)
        yearly, regional = self.anomalies.yearly, np.isfinite(self.anomalies.between)
        members = {
            "simulated": yearly & simulated,
            "departures": yearly & ~simulated,
            "curvature": yearly,
            "simulated_normal": regional & simulated,
            "normals": regional & yearly & ~simulated,
            "fixed": regional & ~yearly & ~simulated,
        }
        return {name: chosen for name, chosen in members.items() if chosen.any()}

    def _feature_blocks(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        normal, departure = self.anomalies.split(rows)
        # Too little and too much can both cost yield. The curve straightens in its tails, where data are few.
        bend = np.sqrt(1 + departure**2)
        values = {"simulated": departure, "departures": departure, "curvature": (bend - 1.35) / 0.4}
        return {name: values.get(name, normal)[:, chosen] for name, chosen in self.members.items()}

    def _shared_blocks(self, years: np.ndarray) -> dict[str, np.ndarray]:
        steps = (years[:, None] >= self.years[1:]) * np.sqrt(np.diff(self.years) / DECADE)
        blocks = {"slope": self._decades(years)[:, None], "shared_drift": steps}
        chosen = {name: block for name, block in blocks.items() if name in self.paths and block.size}
        return {"mean": np.ones((len(years), 1))} | chosen

    def _luck_blocks(self, rows: pd.DataFrame, year: np.ndarray) -> dict[str, np.ndarray]:
        if len(self.anomalies.regions) == 1:
            return {}
        which = np.eye(len(self.years))[year]
        places = [number for number, name in enumerate(self.anomalies.names) if name in ("lat", "lon")]
        gradients = [which * axis[:, None] for axis in self.anomalies.split(rows)[0][:, places].T]
        return {"year": which} | ({"year_by_place": np.hstack(gradients)} if gradients else {})

    def _kernels(self, years: np.ndarray) -> dict[str, np.ndarray]:
        """The covariance of a region's own path between `years` and the training years."""
        since = np.maximum(np.minimum.outer(years, self.years) - self.years[0], 0)
        kernels = {
            "region": np.ones(since.shape),
            "region_slope": np.outer(self._decades(years), self._decades(self.years)),
            "region_drift": since / DECADE,
        }
        return {name: kernel for name, kernel in kernels.items() if name in self.paths}

    def _decades(self, years: np.ndarray) -> np.ndarray:
        return (years - self.years.mean()) / DECADE


def _yearly_variance(region: np.ndarray, year: np.ndarray, yields_t_ha: np.ndarray) -> float:
    """Half the mean squared change between a region's successive yields: a scale that a trend barely touches."""
    order = np.lexsort((year, region))
    changes = np.diff(yields_t_ha[order])[np.diff(region[order]) == 0]
    return max(np.mean(changes**2) / 2 if len(changes) else yields_t_ha.var(), 1e-6)
