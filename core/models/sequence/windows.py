"""Rows of `region`, `year`, `yield_t_ha` and factors, as the scaled windows that the networks read.

Each year of a window holds that year's factors and the yield of the year before it, and the window predicts the
yield of its last year. A window stays within one region and stops at a missing year: earlier places are left blank.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ...data.dataset import KEYS, YIELD
from .design import Training
from .trend import local_trend

FURTHEST_DEPARTURE = 0.5  # of the training range, either way; a network has no experience beyond it


class Examples(NamedTuple):
    """Windows (window, year, input), and what each should predict."""

    inputs: np.ndarray
    targets: np.ndarray


class Windows(NamedTuple):
    """One window for each row. A network's output becomes a yield as `centre_t_ha + output × gain_t_ha`."""

    inputs: np.ndarray
    targets: np.ndarray
    complete: np.ndarray
    """Whether none of the window's years is missing."""
    centre_t_ha: np.ndarray
    gain_t_ha: np.ndarray

    def where(self, chosen: np.ndarray) -> "Windows":
        return Windows(*(part[chosen] for part in self))

    def examples(self) -> Examples:
        """The windows that can be learnt from: no year is missing, and the yield is known."""
        usable = self.complete & ~np.isnan(self.targets)
        return Examples(self.inputs[usable], self.targets[usable])

    def yields_t_ha(self, outputs: np.ndarray) -> np.ndarray:
        return np.maximum(self.centre_t_ha + outputs * self.gain_t_ha, 0)


class Grid:
    """Columns as an array (year, region, column), with `lead` blank years in front."""

    def __init__(self, rows: pd.DataFrame, columns: list[str], lead: int = 0) -> None:
        self.regions = pd.Index(rows["region"].unique())
        self.first_year = rows["year"].min() - lead
        shape = (rows["year"].max() - self.first_year + 1, len(self.regions))
        self.values = np.full((*shape, len(columns)), np.nan)
        self.present = np.zeros(shape, bool)
        self.values[self.places(rows)] = rows[columns].to_numpy(float)
        self.present[self.places(rows)] = True

    def places(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return rows["year"].to_numpy() - self.first_year, self.regions.get_indexer(rows["region"])


def departures(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Each value less its local trend."""
    grid = Grid(rows, columns)
    return pd.DataFrame((grid.values - local_trend(grid.values))[grid.places(rows)], rows.index, columns)


@dataclass(frozen=True)
class Encoder:
    """All that is learnt from training rows before a network is: the factors to use, and each region's scale."""

    recipe: Training
    factors: list[str]
    means: pd.DataFrame
    ranges: pd.DataFrame
    """For min–max scaling, by region. NaN where a column never changes, which blanks it."""

    @classmethod
    def fit(cls, training: pd.DataFrame, recipe: Training) -> Self:
        columns = [YIELD, *training.columns.drop([*KEYS, YIELD])]
        region = training["region"]
        values = departures(training, columns) if recipe.detrend else training[columns]
        varies = training.groupby(region)[columns].nunique() > 1
        ranges = (values.groupby(region).max() - values.groupby(region).min()).where(varies)
        ranges = ranges.where(ranges > 0)
        scaled = (values - values.groupby(region).transform("mean")) / ranges.loc[region].to_numpy()
        factors = _closest_to_yield(scaled.fillna(0))[: recipe.most_factors]
        used = [YIELD, *factors]
        return cls(recipe, factors, training.groupby(region)[used].mean(), ranges[used])

    def windows(self, rows: pd.DataFrame, history: pd.DataFrame) -> Windows:
        """A window for each of `rows`, which may repeat. Its earlier years come from `history`, or else from `rows`."""
        columns = [YIELD, *self.factors]
        years = self.recipe.window_years
        relevant = history[history["region"].isin(rows["region"])]
        grid = Grid(pd.concat([relevant, rows]).drop_duplicates(KEYS), columns, lead=years)
        ranges = self.ranges.reindex(grid.regions).to_numpy()
        means = self.means.reindex(grid.regions).to_numpy()
        centres = local_trend(grid.values) if self.recipe.detrend else np.broadcast_to(means, grid.values.shape)
        year, region = grid.places(rows)

        # Each window's years, and the one before them, whose yield is the first input. The yield is column 0.
        span = year[:, None] + np.arange(-years, 1), region[:, None]
        values = grid.values[span]
        values[:, -1] = rows[columns].to_numpy(float)
        scaled = (values - centres[span]) / ranges[region, None]
        unbroken = _unbroken_to_last(grid.present[span][:, 1:])

        inputs = self._inputs(scaled, unbroken)
        gain_t_ha = np.nan_to_num(ranges[region, 0])
        if self.recipe.detrend:
            inputs = inputs.clip(-FURTHEST_DEPARTURE, FURTHEST_DEPARTURE)
            gain_t_ha = gain_t_ha * self.recipe.trust
        usual_t_ha = np.nan_to_num(means[region, 0], nan=self.means[YIELD].mean())
        centre_t_ha = centres[year, region, 0]
        return Windows(
            inputs=inputs,
            targets=scaled[:, -1, 0],
            complete=unbroken[:, 0],
            centre_t_ha=np.where(np.isnan(centre_t_ha), usual_t_ha, centre_t_ha),
            gain_t_ha=gain_t_ha,
        )

    def _inputs(self, scaled: np.ndarray, unbroken: np.ndarray) -> np.ndarray:
        """(window, year, input): the yield of the year before, then the year's factors. What is not known is 0."""
        inputs = np.zeros((*unbroken.shape, 1 + self.recipe.most_factors), np.float32)
        inputs[..., 0] = scaled[:, :-1, 0]
        inputs[..., 1 : 1 + len(self.factors)] = scaled[:, 1:, 1:]
        return np.nan_to_num(inputs) * unbroken[..., None]


def _unbroken_to_last(present: np.ndarray) -> np.ndarray:
    """(window, year): whether that year and every later one of the window is present."""
    backwards = present[:, ::-1]
    return np.logical_and.accumulate(backwards, axis=1)[:, ::-1]


def _closest_to_yield(centred: pd.DataFrame) -> list[str]:
    """The factors that vary, in order of the size of their correlation with the yield."""
    factors = centred.drop(columns=YIELD)
    size = np.sqrt((factors**2).sum())
    closeness = (factors.T @ centred[YIELD]).abs()[size > 0] / size[size > 0]
    return list(closeness.sort_values(ascending=False, kind="stable").index)
