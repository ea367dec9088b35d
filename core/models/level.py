"""The level of `auto`: what each region would yield in an ordinary season."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..features.catalogue import REGION_ENCODING, SIMULATED_YIELD, TREND
from ..features.learnt import TrendLine
from ..features.rows import FeatureRows
from ..scoring.years import AVERAGE_YEARS
from .anomalies import Anomalies
from .baselines import RecentMeans
from .variance_components import FLAT, MixedModel, Term

ROUNDS = 8
DECADE = 10
# Each term's first guess at its share of the year-to-year variance, and that guess's weight in degrees of freedom.
# A short record says little about the shared trend, so those two guesses weigh most.
GUESSES = {
    "mean": (FLAT, np.inf),
    "slope": (1.0, 6.0),
    "shared_drift": (0.5, 8.0),
    "year": (0.4, 1.0),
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
PLAIN_SHARE = 0.5
"""Of the level in a later year. A short record cannot tell a drift from a run of luck, so plain rules get a say."""
PLAIN_TREND_YEARS = 20


class Level:
    """Yield = shared trend + the region's own path + the effects of its soil and climate + the year's luck + noise.

    It is one mixed model. The trend and each region's path may drift as random walks, so recent years count for more
    where the data say so. The luck of the year is common to all regions. It is no part of the level: it is there so
    that twenty regions in one drought count as one drought, not twenty.
    """

    def __init__(self, anomalies: Anomalies, learnt: Sequence[str]) -> None:
        self.anomalies = anomalies
        self.paths = _paths_in_use(learnt, len(anomalies.regions))
        self.members = _members(anomalies)

    def fit(self, rows: FeatureRows, yields_t_ha: np.ndarray) -> Self:
        """From the rows that `anomalies` learnt from."""
        self.years_, year = np.unique(rows.year, return_inverse=True)
        self.mean_t_ha_ = yields_t_ha.mean()
        features = self._feature_blocks(self.anomalies.of_regions())
        model = self._model(rows.region, year, yields_t_ha, features)
        self.fit_ = model.solve(model.variances(ROUNDS))
        shared, own = self._paths(rows.region, rows.year)
        self.fitted_t_ha_ = shared + own
        for name, block in features.items():
            self.fitted_t_ha_ += (block @ self.fit_.coefficients[name])[rows.region]
        self.plain_rules_: list[TrendLine | RecentMeans] = []
        if {*SHARED_PATH, *OWN_PATH} == self.paths:
            is_recent = rows.year >= self.years_[-PLAIN_TREND_YEARS:][0]
            recent, observed = rows.keys().where(is_recent), yields_t_ha[is_recent]
            self.recent_regions_ = recent.regions
            self.plain_rules_ = [TrendLine(recent, observed), RecentMeans(recent, observed, AVERAGE_YEARS)]
        return self

    def effects(self, rows: FeatureRows) -> np.ndarray:
        """In t/ha: a column for the trend, one for the region's own level, and one for each of `anomalies.names`."""
        effects = np.zeros((len(rows), 2 + len(self.anomalies.names)))
        effects[:, 0], effects[:, 1] = self._paths(rows.positions_in(self.anomalies.regions), rows.year)
        for name, block in self._feature_blocks(self.anomalies.normal(rows)).items():
            effects[:, 2:][:, self.members[name]] += block * self.fit_.coefficients[name]
        is_later = rows.year > self.years_[-1]
        if self.plain_rules_ and is_later.any():
            plain = np.mean([rule.predict(rows) for rule in self.plain_rules_], axis=0)
            share = PLAIN_SHARE * (is_later & (rows.positions_in(self.recent_regions_) >= 0))
            effects[:, 1] += share * (plain - effects.sum(axis=1))
        return effects

    def _model(
        self, region: np.ndarray, year: np.ndarray, yields_t_ha: np.ndarray, features: dict[str, np.ndarray]
    ) -> MixedModel:
        """`features` have a row for each region."""
        variance = _yearly_variance(region, year, yields_t_ha)

        def term(name: str, matrix: np.ndarray, row: np.ndarray | None = None) -> Term:
            share, belief = GUESSES[name]
            columns = matrix.shape[1] if name in features else 1
            return Term(matrix, share * variance / columns, belief, row)

        each_year = np.eye(len(self.years_))
        shared = self._shared_blocks(self.years_)
        if region.any():
            shared["year"] = each_year
        blocks = {name: term(name, block, year) for name, block in shared.items()}
        blocks |= {name: term(name, block, region) for name, block in features.items()}
        kernels = {name: term(name, kernel) for name, kernel in self._kernels(self.years_).items()}
        kernels["noise"] = term("noise", each_year)
        return MixedModel(region, year, yields_t_ha - self.mean_t_ha_, blocks, kernels)

    def _paths(self, region: np.ndarray, years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared trend, and each region's own path about it, which is 0 for a region never seen."""
        distinct, year = np.unique(years, return_inverse=True)
        shared = [block @ self.fit_.coefficients[name] for name, block in self._shared_blocks(distinct).items()]
        covariance = np.zeros((len(distinct), len(self.years_)))
        for name, kernel in self._kernels(distinct).items():
            covariance += self.fit_.variances[name] * kernel
        own = np.where(region >= 0, (self.fit_.loadings @ covariance.T)[region, year], 0)
        return self.mean_t_ha_ + np.sum(shared, axis=0)[year], own

    def _feature_blocks(self, normal: np.ndarray) -> dict[str, np.ndarray]:
        return {name: normal[:, chosen] for name, chosen in self.members.items()}

    def _shared_blocks(self, years: np.ndarray) -> dict[str, np.ndarray]:
        steps = (years[:, None] >= self.years_[1:]) * np.sqrt(np.diff(self.years_) / DECADE)
        blocks = {"slope": self._decades(years)[:, None], "shared_drift": steps}
        chosen = {name: block for name, block in blocks.items() if name in self.paths and block.size}
        return {"mean": np.ones((len(years), 1))} | chosen

    def _kernels(self, years: np.ndarray) -> dict[str, np.ndarray]:
        """The covariance of a region's own path between `years` and the training years."""
        since = np.maximum(np.minimum.outer(years, self.years_) - self.years_[0], 0)
        kernels = {
            "region": np.ones(since.shape),
            "region_slope": np.outer(self._decades(years), self._decades(self.years_)),
            "region_drift": since / DECADE,
        }
        return {name: kernel for name, kernel in kernels.items() if name in self.paths}

    def _decades(self, years: np.ndarray) -> np.ndarray:
        return (years - self.years_.mean()) / DECADE


def _paths_in_use(learnt: Sequence[str], regions: int) -> set[str]:
    is_regional = REGION_ENCODING.name in learnt and regions > 1
    if TREND.name not in learnt:
        return {"region"} if is_regional else set()
    return {*SHARED_PATH, *OWN_PATH} if is_regional else set(SHARED_PATH)


def _members(anomalies: Anomalies) -> dict[str, np.ndarray]:
    """Which features share each variance. The simulated yield has its own, because it sums up all the others."""
    simulated = np.array([name == SIMULATED_YIELD.name for name in anomalies.names], dtype=bool)
    differs = np.isfinite(anomalies.between)
    members = {
        "simulated_normal": differs & simulated,
        "normals": differs & anomalies.yearly & ~simulated,
        "fixed": differs & ~anomalies.yearly & ~simulated,
    }
    return {name: chosen for name, chosen in members.items() if chosen.any()}


def _yearly_variance(region: np.ndarray, year: np.ndarray, yields_t_ha: np.ndarray) -> float:
    """Half the mean squared change between a region's successive yields: a scale that a trend barely touches."""
    order = np.lexsort((year, region))
    changes = np.diff(yields_t_ha[order])[np.diff(region[order]) == 0]
    return max(np.mean(changes**2) / 2 if len(changes) else yields_t_ha.var(), 1e-6)
