"""Prediction intervals for one model's split, from the errors that it made in earlier splits."""

import numpy as np
import pandas as pd

from ..data.dataset import YIELD
from ..scoring.intervals import conformal_bound, fewest_errors, half_widths, normal_bound, recent, rows_where


def between_regions_t_ha(training: pd.DataFrame) -> float:
    """The standard deviation of the regions' mean yields."""
    return float(training.groupby("region")[YIELD].mean().std(ddof=0))


def bounds(now: pd.DataFrame, past: pd.DataFrame, level: float, spread_t_ha: float) -> np.ndarray:
    """The lower and upper ends for the rows of `now`; NaN where the earlier errors are too few.

    A region that the model never saw is judged by earlier errors in such regions. Failing those, its interval is
    widened by `spread_t_ha`, that between regions' mean yields.
    """
    reach = np.full((len(now), 2), np.nan)
    is_seen = now["seen"].to_numpy()
    for seen in np.unique(is_seen):
        chosen = is_seen == seen
        alike = rows_where(past, past["seen"].to_numpy() == seen)
        if len(alike) >= fewest_errors(level):
            reach[chosen] = _reach(rows_where(now, chosen), alike, level)
        else:
            unknown = 0 if seen else normal_bound(level) * spread_t_ha
            reach[chosen] = np.hypot(_reach(now[chosen], past, level), unknown)
    predicted = now["predicted"].to_numpy()
    lowest = np.minimum(predicted, 0)  # no yield is below zero, but an interval always holds its prediction
    return np.column_stack([np.maximum(predicted - reach[:, 0], lowest), predicted + reach[:, 1]])


def _reach(now: pd.DataFrame, past: pd.DataFrame, level: float) -> np.ndarray:
    """Quantile regression gives the shape and earlier errors the size (Romano et al. 2019; Sesia and Candès 2020)."""
    if "below" not in now or "below" not in past:
        return np.repeat(half_widths(past, now["region"], level)[:, None], 2, axis=1)
    past = recent(past.dropna(subset="below"), level)
    scores = np.maximum(-past["error"] / past["below"], past["error"] / past["above"]).to_numpy()
    return conformal_bound(scores, level) * now[["below", "above"]].to_numpy()
