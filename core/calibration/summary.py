"""A fit as the tables of a calibration."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..crop.seasons import Seasons
from .fitting import INTERVAL, Fit, interval

# A parameter is loose if its interval is this share of what the prior alone would give.
LOOSE_ABOVE = 0.75
# It sits on a bound if its interval reaches this close to one, as a share of the range.
BOUND_WITHIN = 0.02
TIED_ABOVE = 0.85
MOST_CURVES = 24


def parameter_table(fitted: Fit) -> pd.DataFrame:
    """`verdict` is "loose", "lower bound", "upper bound" or "fixed"."""
    lower, upper = np.quantile(fitted.chains.posterior, INTERVAL, axis=0)
    minimum, maximum = fitted.space.bounds.T
    span = maximum - minimum
    verdicts = {
        "loose": upper - lower > LOOSE_ABOVE * _prior_width(fitted),
        "lower bound": lower - minimum < BOUND_WITHIN * span,
        "upper bound": maximum - upper < BOUND_WITHIN * span,
    }
    table = fitted.space.table().assign(
        calibrated=fitted.best,
        lower=lower,
        upper=upper,
        r_hat=fitted.chains.r_hat,
        effective_size=fitted.chains.effective_size,
        verdict=np.select(list(verdicts.values()), list(verdicts), "fixed"),
    )
    first = ["parameter", "default", "calibrated", "lower", "upper", "r_hat"]
    return table[[*first, *table.columns.drop(first)]]


def _prior_width(fitted: Fit) -> np.ndarray:
    """Of each parameter's 90% interval before any measurement."""
    space, shares = fitted.space, np.array(INTERVAL)[:, None]
    if not fitted.target.centred:
        return np.ptp(space.at(shares), axis=0)
    below, within = ndtr((space.bounds.T - space.start) / space.prior_spread)
    return space.prior_spread * np.ptp(ndtri(below + shares * (within - below)), axis=0)


def tied_pairs(fitted: Fit) -> pd.DataFrame:
    """Pairs that the data cannot tell apart, and whether it is their product that the data fix."""
    draws = pd.DataFrame(fitted.chains.posterior, columns=fitted.space.names)
    correlation, rows = draws.corr("spearman"), []
    for first, second in combinations(draws, 2):
        if abs(correlation.at[first, second]) >= TIED_ABOVE:
            logs = np.log(draws[[first, second]].clip(1e-12))
            as_product = bool(logs.sum(axis=1).std() < 0.4 * logs.std().min())
            rows.append((first, second, correlation.at[first, second], as_product))
    return pd.DataFrame(rows, columns=["first", "second", "correlation", "as_product"])


def chain_table(fitted: Fit) -> pd.DataFrame:
    iterations, chains, _ = fitted.chains.draws.shape
    iteration, chain = np.divmod(np.arange(iterations * chains), chains)
    table = pd.DataFrame({"iteration": iteration + 1, "chain": chain + 1, "warm_up": iteration < fitted.chains.warm_up})
    values = dict(zip(fitted.space.names, fitted.chains.draws.reshape(len(table), -1).T, strict=True))
    return table.assign(log_density=fitted.chains.log_density.ravel(), **values)


def error_table(fitted: Fit) -> pd.DataFrame:
    lower, scale, upper = fitted.scales.quantile([INTERVAL[0], 0.5, INTERVAL[1]]).to_numpy()
    return pd.DataFrame({"variable": fitted.scales.columns, "scale": scale, "lower": lower, "upper": upper})


def curve_table(fitted: Fit, seasons: Seasons) -> pd.DataFrame:
    """Daily values with a 90% predictive band, for the seasons with the most dated measurements."""
    observations = fitted.target.observations
    dated = observations.table.dropna(subset="date")
    if dated.empty:
        return pd.DataFrame()
    shown = seasons.select(dated["season"].value_counts().index[:MOST_CURVES])
    simulate, tables = fitted.engine.prepare(shown), []
    default = simulate(daily=observations.daily)
    batch = simulate(fitted.space.names, np.vstack([fitted.best, fitted.draws]), observations.daily)
    for position, season in enumerate(shown.seasons.itertuples()):
        own = dated[dated["season"] == season.season]
        days = np.arange((season.sowing_date - season.start).days, max(batch.days[0, position], own["day"].max() + 1))
        for variable in own["variable"].unique():
            before, after = (runs.on_days(variable, np.full(len(days), position), days) for runs in (default, batch))
            lower, upper = interval(after[1:] + fitted.errors[[variable]].to_numpy()).clip(0)
            curve = {"default": before[0], "calibrated": after[0], "lower": lower, "upper": upper}
            dates = season.start + pd.to_timedelta(days, "D")
            tables.append(pd.DataFrame({"season": season.season, "variable": variable, "date": dates, **curve}))
    return pd.concat(tables, ignore_index=True)
