"""The local trend: what earlier years alone suggest for a year. The networks learn the departures from it."""

import numpy as np

HALF_LIFE_YEARS = 2
SLOPE_SHARE = 0.5  # trends flatten, so half of the past slope is carried forward
SLOPE_PRIOR = 80  # Σ(year − mean year)² of ten years: the slope of a ten-year record is halved once more


def local_trend(values: np.ndarray) -> np.ndarray:
    """A recent mean moved along the slope so far, for an array whose first axis is consecutive years.

    Missing values are skipped, and a year with nothing before it is NaN. One linear filter serves yields and factors
    alike, so a straight-line relation between them holds between their departures too.
    """
    known = ~np.isnan(values)
    year = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
    value = np.where(known, values, 0)
    when = np.where(known, year, 0)
    age = year.reshape(-1, 1) - year.ravel()
    earlier = (age > 0).astype(float)
    recent = earlier * 0.5 ** (np.abs(age) / HALF_LIFE_YEARS)

    def mean(weights: np.ndarray, terms: np.ndarray) -> np.ndarray:
        total = np.tensordot(weights, known, 1)
        return np.tensordot(weights, terms, 1) / np.where(total > 0, total, np.nan)

    middle = mean(earlier, when)
    covariance = mean(earlier, when * value) - middle * mean(earlier, value)
    variance = mean(earlier, when**2) - middle**2
    years_known = np.maximum(np.tensordot(earlier, known, 1), 1)
    slope = covariance / (variance + SLOPE_PRIOR / years_known)
    return mean(recent, value) + SLOPE_SHARE * slope * (year - mean(recent, when))
