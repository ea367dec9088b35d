"""The additive half of `auto`: each region's moving level, plus a curve for each feature, in one mixed model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..features.catalogue import REGION_ENCODING, SIMULATED_YIELD, TREND
from .anomalies import Anomalies
from .nearby import Nearby
from .variance_components import FLAT, MixedFit, MixedModel, Term

ROUNDS = 8
DECADE = 10
# Each term's first guess at its share of the year-to-year variance, and that guess's weight in degrees of freedom.
# A short record says little about the shared trend, so those two guesses weigh most.
GUESSES = {
    "mean": (FLAT, np.inf),
    "slope": (1.0, 6.0),
    "shared_drift": (0.5, 8.0),
    "year": (0.4, 1.0),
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
SEASON = ("simulated", "departures", "curvature")


@dataclass(frozen=True, eq=False)
class Trial:
    """The model fitted without some years, applied to every training row."""

    held_out: np.ndarray
    level_t_ha: np.ndarray
    season_t_ha: np.ndarray


class Additive:
    """Yield = shared trend + the region's level + feature effects + the luck of the year + noise.

    The trend and each region's level may drift as random walks, so recent years count for more where the data say
    so. The luck of the year is common to all regions. It is never predicted: it is there so that twenty counties in
    one drought count as one drought, not twenty.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        yields_t_ha: np.ndarray,
        surroundings: pd.DataFrame,
        learnt: Sequence[str],
        trials: int,
    ) -> None:
        self.anomalies = Anomalies(rows)
        mapped = self.anomalies.yearly.any() and Nearby.possible(surroundings)
        self.nearby = Nearby(surroundings, self.anomalies) if mapped else None
        self.years, year = np.unique(rows["year"], return_inverse=True)
        region = self.anomalies.regions.get_indexer(rows["region"])
        self.mean_t_ha = yields_t_ha.mean()
        self.paths, self.members = self._paths_in_use(learnt), self._members()
        features = self._feature_blocks(rows)
        model = self._model(region, year, yields_t_ha, features)
        self.fit = model.solve(model.variances(ROUNDS))
        self.trials = []
        folds = min(trials, len(self.years)) if self.anomalies.yearly.any() and len(self.years) >= 3 else 0
        for fold in range(folds):
            fit = model.solve(self.fit.variances, without_years=range(fold, len(self.years), folds))
            effects = {name: block @ fit.coefficients[name] for name, block in features.items()}
            season = np.sum([effects.pop(name) for name in SEASON if name in effects], axis=0)
            level = np.sum([*self._paths(fit, region, rows["year"].to_numpy()), *effects.values()], axis=0)
            self.trials.append(Trial(year % folds == fold, level, season))

    @property
    def names(self) -> list[str]:
        return [TREND.name, REGION_ENCODING.name, *self.anomalies.names]

    def effects(self, rows: pd.DataFrame, season_weight: float = 1.0) -> pd.DataFrame:
        """What each of `names` adds to the yield, in t/ha. `season_weight` scales the effects of departures."""
        features = np.zeros((len(rows), len(self.anomalies.names)))
        for name, block in self._feature_blocks(rows).items():
            weight = season_weight if name in SEASON else 1
            views = (weight * block * self.fit.coefficients[name]).reshape(len(rows), -1, self.members[name].sum())
            features[:, self.members[name]] += views.sum(axis=1)
        paths = self._paths(self.fit, self.anomalies.regions.get_indexer(rows["region"]), rows["year"].to_numpy())
        return pd.DataFrame(np.column_stack([*paths, features]), rows.index, self.names)

    def departures(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each yearly feature's departure in the region, and then, under the same name, around it."""
        both, yearly = self._views(rows, self.anomalies.split(rows)[1]), self.anomalies.yearly
        names = np.array(self.anomalies.names, dtype=object)[yearly].tolist()
        return pd.DataFrame(np.hstack([values[:, yearly] for values in both]), rows.index, names * len(both))

    def _model(
        self, region: np.ndarray, year: np.ndarray, yields_t_ha: np.ndarray, features: dict[str, np.ndarray]
    ) -> MixedModel:
        variance = _yearly_variance(region, year, yields_t_ha)

        def term(name: str, matrix: np.ndarray) -> Term:
            share, belief = GUESSES[name]
            return Term(matrix, share * variance / (matrix.shape[1] if name in features else 1), belief)

        each_year = np.eye(len(self.years))
        shared = self._shared_blocks(self.years) | ({"year": each_year} if region.any() else {})
        blocks = {name: block[year] for name, block in shared.items()} | features
        kernels = self._kernels(self.years) | {"noise": each_year}
        terms = ({name: term(name, matrix) for name, matrix in group.items()} for group in (blocks, kernels))
        return MixedModel(region, year, yields_t_ha - self.mean_t_ha, *terms)

    def _paths(self, fit: MixedFit, region: np.ndarray, years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared trend, and each region's own path about it, which is 0 for a region never seen."""
        distinct, year = np.unique(years, return_inverse=True)
        shared = [block @ fit.coefficients[name] for name, block in self._shared_blocks(distinct).items()]
        covariance = np.zeros((len(distinct), len(self.years)))
        for name, kernel in self._kernels(distinct).items():
            covariance += fit.variances[name] * kernel
        own = np.where(region >= 0, (fit.loadings @ covariance.T)[region, year], 0)
        return self.mean_t_ha + np.sum(shared, axis=0)[year], own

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
        departures = self._views(rows, departure)
        # Too little and too much can both cost yield. This curve straightens in its tails, where data are few; the
        # two constants give it a mean near 0 and a spread near 1.
        bends = [(np.sqrt(1 + values**2) - 1.35) / 0.4 for values in departures]
        views = {"simulated": departures, "departures": departures, "curvature": bends}
        return {
            name: np.hstack([values[:, chosen] for values in views.get(name, [normal])])
            for name, chosen in self.members.items()
        }

    def _views(self, rows: pd.DataFrame, departure: np.ndarray) -> list[np.ndarray]:
        return [departure, self.nearby.average(rows, departure)] if self.nearby else [departure]

    def _shared_blocks(self, years: np.ndarray) -> dict[str, np.ndarray]:
        steps = (years[:, None] >= self.years[1:]) * np.sqrt(np.diff(self.years) / DECADE)
        blocks = {"slope": self._decades(years)[:, None], "shared_drift": steps}
        chosen = {name: block for name, block in blocks.items() if name in self.paths and block.size}
        return {"mean": np.ones((len(years), 1))} | chosen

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
