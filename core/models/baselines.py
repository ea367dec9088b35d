"""What every model has to beat: rules that use past yields alone, and the crop model by itself."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from ..errors import DataError
from ..features.catalogue import LEARNT, REGION_ENCODING, SIMULATED_YIELD, TREND
from ..features.learnt import TrendLine
from ..features.rows import FeatureRows
from ..scoring.years import AVERAGE_YEARS
from .parts import Linear, Part, SumOfParts, total

BACKFITTING_ROUNDS = 8


class RecentMeans:
    """The mean of each region's `latest` known values, or of all of them. A region with none gets the overall mean."""

    def __init__(self, rows: FeatureRows, values: np.ndarray, latest: int | None = None) -> None:
        known = ~np.isnan(values)
        rows, values = rows.where(known), values[known]
        newest_first = np.lexsort((-rows.year, rows.region))
        region, values = rows.region[newest_first], values[newest_first]
        if latest:
            age = np.arange(len(region)) - np.searchsorted(region, region)
            region, values = region[age < latest], values[age < latest]
        self._regions = rows.regions
        self._means = np.bincount(region, values) / np.bincount(region)
        self._overall = values.mean()

    def predict(self, rows: FeatureRows) -> np.ndarray:
        return rows.look_up(self._regions, self._means, self._overall)


class RegionMean(SumOfParts, RegressorMixin, BaseEstimator):
    """The mean of each region's yields, or of its `latest` few. A region never seen gets the mean of them all."""

    def __init__(self, latest: int | None = None) -> None:
        self.latest = latest

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        self.means_ = RecentMeans(FeatureRows.of(rows), np.asarray(yields_t_ha, dtype=float), self.latest)
        return self

    def _inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.means_.predict(FeatureRows.of(rows)), rows.index, [REGION_ENCODING.name])

    def parts(self) -> list[Part]:
        return [Part(1.0, self._inputs, Linear(np.ones(1)))]


class RegionTrend(SumOfParts, RegressorMixin, BaseEstimator):
    """Each region's mean plus one straight line that all regions share; `learnt` can switch either off."""

    def __init__(self, learnt: tuple[str, ...] = LEARNT) -> None:
        self.learnt = learnt

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        self.line_ = TrendLine(FeatureRows.of(rows), np.asarray(yields_t_ha, dtype=float), self.learnt)
        return self

    def _inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        values = np.full((len(rows), len(LEARNT)), self.line_.mean_t_ha)
        in_use = np.array([LEARNT.index(name) for name in self.learnt], dtype=int)
        values[:, in_use] = self.line_.features(FeatureRows.of(rows))
        return pd.DataFrame(values, rows.index, list(LEARNT))

    def parts(self) -> list[Part]:
        return [Part(1.0, self._inputs, Linear(np.ones(2), -self.line_.mean_t_ha))]


class YearMean(SumOfParts, RegressorMixin, BaseEstimator):
    """The least-squares fit of an effect for each region and one for each year, about the trend.

    A region or a year that was never seen has no effect.
    """

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        self.trend_ = RegionTrend((TREND.name,)).fit(rows, yields_t_ha)
        left = pd.Series(np.asarray(yields_t_ha) - self.trend_.predict(rows))
        regions, years = rows["region"].to_numpy(), rows["year"].to_numpy()
        self.regions_ = left.groupby(regions).mean()
        for _ in range(BACKFITTING_ROUNDS):
            self.years_ = (left - self.regions_[regions].to_numpy()).groupby(years).mean()
            self.regions_ = (left - self.years_[years].to_numpy()).groupby(regions).mean()
        return self

    def _effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        effects = {
            TREND.name: self.years_.reindex(rows["year"], fill_value=0.0).to_numpy(),
            REGION_ENCODING.name: self.regions_.reindex(rows["region"], fill_value=0.0).to_numpy(),
        }
        return pd.DataFrame(effects, rows.index)

    def parts(self) -> list[Part]:
        return [*self.trend_.parts(), total(self._effects, 2)]


class Simulated(SumOfParts, RegressorMixin, BaseEstimator):
    """The simulated yield as it is."""

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        if rows[SIMULATED_YIELD.name].isna().all():
            raise DataError("The crop model has no finished run in the training years. Supply runs for earlier years.")
        self.usual_ = RegionMean().fit(rows, rows[SIMULATED_YIELD.name])
        return self

    def simulated(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A season with no finished run gets its region's usual simulated yield."""
        values = rows[SIMULATED_YIELD.name]
        return values.where(values.notna(), self.usual_.predict(rows)).to_frame()

    def parts(self) -> list[Part]:
        return [Part(1.0, self.simulated, Linear(np.ones(1)))]


class Corrected(SumOfParts, RegressorMixin, BaseEstimator):
    """The least-squares fit of yield on the simulated yield, a bias for each region and a shared trend."""

    def fit(self, rows: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        self.raw_ = Simulated().fit(rows, yields_t_ha)
        observed, simulated = np.asarray(yields_t_ha), self.raw_.predict(rows)
        swing = simulated - RegionTrend().fit(rows, simulated).predict(rows)
        self.scale_ = max(swing @ observed / (swing @ swing), 0.0) if swing @ swing > 1e-12 else 0.0
        self.bias_ = RegionTrend().fit(rows, observed - self.scale_ * simulated)
        return self

    def parts(self) -> list[Part]:
        return [Part(self.scale_, self.raw_.simulated, Linear(np.ones(1))), *self.bias_.parts()]


def region_mean(seed: int) -> RegionMean:
    return RegionMean()


def recent_mean(seed: int) -> RegionMean:
    return RegionMean(AVERAGE_YEARS)


def trend(seed: int) -> RegionTrend:
    return RegionTrend()


def year_mean(seed: int) -> YearMean:
    return YearMean()


def raw(seed: int) -> Simulated:
    return Simulated()


def corrected(seed: int) -> Corrected:
    return Corrected()
