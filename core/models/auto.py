"""`auto`, the recommended model: each region's level, plus the effects of the season as far as their evidence goes."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from ..errors import DataError
from ..features.catalogue import LEARNT, REGION_ENCODING, TREND, feature_names
from ..features.rows import FeatureRows
from .anomalies import Anomalies
from .curves import Curves
from .level import Level
from .parts import Part, SumOfParts, total
from .prior import LentCoefficients
from .season import BorrowedEffects, SeasonEffects

MEMORY_YEARS = 40
FEWEST_YEARS_FOR_SEASON = 3
LUCK_ROWS = 1
"""A training year's mean error is shrunk as if this many more regions had had none."""


class Auto(SumOfParts, RegressorMixin, BaseEstimator):
    """A sum of one term for each feature, so it is explained exactly. It draws no random numbers.

    Args:
        learnt: Which of the trend and the region's own level it may use.
        surroundings: Feature rows with no yields, of any regions and years, from which neighbours are read.
        lenders: The other countries' panels that it may borrow from; see `prior.lenders_to`.
        learns_season: If false, the season's effects are the lenders' alone.
    """

    def __init__(
        self,
        learnt: tuple[str, ...] = LEARNT,
        surroundings: pd.DataFrame | None = None,
        lenders: tuple[str, ...] = (),
        learns_season: bool = True,
    ) -> None:
        self.learnt = learnt
        self.surroundings = surroundings
        self.lenders = lenders
        self.learns_season = learns_season

    def fit(self, table: pd.DataFrame, yields_t_ha: ArrayLike) -> Self:
        rows = FeatureRows.of(table, feature_names(table))
        remembered = rows.year >= np.unique(rows.year)[-MEMORY_YEARS:][0]
        rows = rows.where(remembered)
        observed = np.asarray(yields_t_ha, dtype=float)[remembered]
        self.anomalies_ = Anomalies(rows)
        self.level_ = Level(self.anomalies_, self.learnt).fit(rows, observed)
        self.season_ = self._season(rows, observed, table if self.surroundings is None else self.surroundings)
        left = observed - self.level_.fitted_t_ha_
        if self.season_ is not None:
            # A run of good seasons is no rise in level, so both are fitted again with the other taken out.
            self.level_.fit(rows, observed - self.season_.fit(left).held_out_t_ha_)
            left = observed - self.level_.fitted_t_ha_
            left = left - self.season_.fit(left).fitted_t_ha_
            self.season_.forget_training_rows()
        years, year = np.unique(rows.year, return_inverse=True)
        self.luck_t_ha_ = pd.Series(np.bincount(year, left) / (np.bincount(year) + LUCK_ROWS), years)
        """What is left of each training year. It counts only where other regions' harvests of a year are known."""
        return self

    def _season(self, rows: FeatureRows, observed: np.ndarray, surroundings: pd.DataFrame) -> BorrowedEffects | None:
        has_seasons = self.anomalies_.yearly.any() and len(np.unique(rows.year)) >= FEWEST_YEARS_FOR_SEASON
        prior = LentCoefficients(self.lenders, int(rows.year.max()), self.anomalies_.yearly_names)
        if not self.learns_season and not (has_seasons and prior.has_a_say):
            raise DataError(
                "No other country has anything to lend. That takes a small grain with weather and places, a test that "
                "moves forward in time, and earlier years on record abroad."
            )
        if not has_seasons:
            return None
        curves = Curves(self.anomalies_, surroundings)
        shapes = curves.fit_shapes(rows, observed)
        return (SeasonEffects if self.learns_season else BorrowedEffects)(curves, prior, rows, shapes)

    def parts(self) -> list[Part]:
        return [total(self._effects, 2 + len(self.anomalies_.names))]

    def _effects(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = FeatureRows.of(table, self.anomalies_.names)
        effects = self.level_.effects(rows)
        effects[:, 0] += self.luck_t_ha_.reindex(rows.year, fill_value=0.0).to_numpy()
        if self.season_ is not None:
            effects[:, 2:][:, self.anomalies_.yearly] += self.season_.effects(rows)
        names = [TREND.name, REGION_ENCODING.name, *self.anomalies_.names]
        return pd.DataFrame(effects, table.index, names, copy=False)


def auto(seed: int) -> Auto:
    return Auto()


def abroad(seed: int) -> Auto:
    return Auto(learns_season=False)
