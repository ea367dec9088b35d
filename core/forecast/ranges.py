"""A forecast as a distribution: one normal curve of model error around the yield of each possible weather."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.dataset import YIELD
from ..scoring.bootstrap import student_bound
from ..scoring.intervals import effective_count, normal_bound, recency_weights, recent

TOTAL = ""
"""The region code of the total, which no region can have."""

_HALVINGS = 30


def small_sample_sd(errors: pd.Series, level: float, weights: np.ndarray | None = None) -> float:
    """The spread of the normal curve that has the range which Student's t gives to one more such error."""
    weights = np.ones(len(errors)) if weights is None else weights
    typical = float(np.sqrt(np.average(errors**2, weights=weights)))
    return typical * student_bound(level, effective_count(weights)) / normal_bound(level)


def at_training_length(errors: pd.DataFrame, training_years: np.ndarray) -> pd.DataFrame:
    """Earlier `region, year, error` rows, each scaled to a model that has learnt from all of `training_years`.

    An early error was made with fewer years to learn from, so as it stands it overstates the next one.
    """
    then = np.searchsorted(training_years, errors["year"])
    scale = np.sqrt(_variance_factor(np.array(len(training_years))) / _variance_factor(then))
    return errors.assign(error=errors["error"] * scale)


def _variance_factor(years: np.ndarray) -> np.ndarray:
    """The variance of a least-squares line's error one year past its data, as a multiple of the noise's."""
    return 1 + 1 / years + 3 * (years + 1) / (years * (years - 1))


def chance_below(members: pd.DataFrame, error_sd: ArrayLike, threshold_t_ha: ArrayLike) -> np.ndarray:
    """For each row of `members`, the probability of a yield under its threshold."""
    from scipy.special import ndtr

    gap = np.reshape(threshold_t_ha, (-1, 1)) - members.to_numpy()
    shares = ndtr(gap / np.maximum(np.reshape(error_sd, (-1, 1)), 1e-9))
    return pd.DataFrame(shares).mean(axis=1).to_numpy()


def summarise(members: pd.DataFrame, error_sd: ArrayLike, level: float) -> pd.DataFrame:
    """`predicted`, `lower` and `upper` for each row of `members`. None of them is below zero."""
    reach = normal_bound(level) * np.asarray(error_sd)
    ends = {}
    for name, share in {"lower": (1 - level) / 2, "upper": (1 + level) / 2}.items():
        low = members.min(axis=1).to_numpy() - reach
        high = members.max(axis=1).to_numpy() + reach
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            under = chance_below(members, error_sd, middle) < share
            low = np.where(under, middle, low)
            high = np.where(under, high, middle)
        ends[name] = (low + high) / 2
    return members.mean(axis=1).to_frame("predicted").assign(**ends).clip(lower=0)


def areas_ha(rows: pd.DataFrame) -> pd.Series:
    """Each region's last area among some rows of yields; NaN where it has none."""
    return rows.reindex(columns=["area_ha"])["area_ha"].astype(float).groupby(rows["region"]).last()


def area_weights(area_ha: pd.Series) -> pd.Series:
    """Regions count by their area, or all alike where no area is known."""
    return area_ha.fillna(0) if area_ha.sum() > 0 else pd.Series(1.0, area_ha.index)


def weighted_mean(values: pd.DataFrame, weights: pd.Series) -> pd.Series:
    """Each column's mean over the regions that have a value. NaN unless they carry half of the weight."""
    weights = weights.reindex(values.index).fillna(0)
    covered = values.notna().mul(weights, axis=0).sum()
    return values.mul(weights, axis=0).sum() / covered.where((covered > 0) & (covered >= weights.sum() / 2))


def weighted_means(values: pd.DataFrame, weights: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """`weighted_mean` within each group, as a row. `groups` gives each region's."""
    values, weights = values.reindex(groups.index), weights.reindex(groups.index).fillna(0)
    covered = values.notna().mul(weights, axis=0).groupby(groups).sum()
    is_enough = (covered > 0) & covered.ge(weights.groupby(groups).sum() / 2, axis=0)
    return values.mul(weights, axis=0).groupby(groups).sum() / covered.where(is_enough)


def filled_members(members: pd.DataFrame) -> pd.DataFrame:
    """Where a region lacks a weather year that others have, its own mean stands in."""
    members = members.dropna(axis=1, how="all")
    return members.where(members.notna(), members.mean(axis=1), axis=0)


def total_members(members: pd.DataFrame, weights: pd.Series) -> pd.DataFrame:
    """The total in each weather year, as one row. A year's weather falls on all regions together."""
    return weighted_mean(filled_members(members), weights).to_frame(TOTAL).T


def total_error_sd(errors: pd.DataFrame, weights: pd.Series, level: float) -> float:
    """From the errors that the total itself made in past years, so errors that regions share do not cancel."""
    return float(group_error_sds(errors, weights, pd.Series(TOTAL, weights.index), level).iloc[0])


def group_error_sds(errors: pd.DataFrame, weights: pd.Series, groups: pd.Series, level: float) -> pd.Series:
    """`total_error_sd` of each group of regions. One that has no past total takes the error of a single region."""
    by_year = recent(errors, level).pivot(index="region", columns="year", values="error")

    def spread(yearly: pd.Series) -> float:
        if (yearly := yearly.dropna()).empty:
            return small_sample_sd(errors["error"], level)
        return small_sample_sd(yearly, level, recency_weights(yearly.index.to_numpy()))

    return weighted_means(by_year, weights, groups).apply(spread, axis=1)


def harvested_total(harvest: pd.DataFrame, weights: pd.Series) -> float:
    """What the total turned out to be, from one year's rows: by their own areas if all have one."""
    counted = harvest[harvest["region"].map(weights) > 0]
    own = areas_ha(counted)
    if (own > 0).all():
        weights = own.combine_first(weights)
    return float(weighted_mean(counted.set_index("region")[[YIELD]].reindex(weights.index), weights).iloc[0])
