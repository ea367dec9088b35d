"""What sets a season apart from earlier ones, in t/ha."""

import numpy as np
import pandas as pd

from .driver_words import GROWTH, DriverWords, month_departures, phase_times
from .forecaster import Forecaster, Members
from .ranges import weighted_mean
from .season_record import last_weather_day

RIDGE = 0.1
"""Of the regression of the crop's growth on the weather, for each row and in standard deviations."""


def drivers_of(model: Forecaster, members: Members, weights: pd.Series, so_far: pd.DataFrame) -> pd.DataFrame:
    """`region, driver, t_ha`. They add up to the forecast less the mean prediction for the earlier seasons.

    `auto` is a sum of one term for each feature, so a driver is the change in its features' terms. It is named for how
    the regions, at `weights`, depart from their normal together.
    """
    names = model.seasonal.index
    if names.empty:
        return pd.DataFrame({"region": [], "driver": [], "t_ha": []}).astype({"region": "str", "driver": "str"})
    past = model.past_seasons()[names]
    now = members.rows.loc[members.rows.index.repeat(len(past) // len(members.rows))].reset_index(drop=True)
    regions = now["region"]
    past_terms = _terms(model, now.assign(**past))
    effects = (_terms(model, now) - past_terms).groupby(regions).mean()

    normals, spreads = past.groupby(regions).mean(), past.groupby(regions).std().replace(0, np.nan)
    departures = (now[names].groupby(regions).mean() - normals) / spreads
    words = _words(model, month_departures(so_far, weights))
    drivers = words.drivers(weighted_mean(departures, weights).fillna(departures.mean()))

    growth = [name for name in names if words.cause(name)[0] == GROWTH]
    weather = [name for name in names if words.phase_of(name)]
    if growth and weather:
        by_region = past[weather].groupby(regions)
        past_departures = (past[weather] - by_region.transform("mean")) / by_region.transform("std").replace(0, np.nan)
        slopes = _slopes(past_departures, past_terms[growth].sum(axis=1), regions)
        through_growth = _accounting_for(effects[growth].sum(axis=1), departures[weather].fillna(0) * slopes)
        effects[weather] += through_growth
        effects[growth[0]] -= through_growth.sum(axis=1)
    by_driver = effects.T.groupby(drivers).sum().T
    return by_driver.reset_index().melt("region", var_name="driver", value_name="t_ha").astype({"driver": "str"})


def _terms(model: Forecaster, rows: pd.DataFrame) -> pd.DataFrame:
    """What each seasonal feature adds to each row's prediction."""
    (part,) = model.fitted.estimator.parts()
    return part.inputs(rows[model.fitted.columns]).reindex(columns=model.seasonal.index, fill_value=0.0)


def _words(model: Forecaster, months: pd.DataFrame) -> DriverWords:
    windows, last_day = model.inputs.windows, last_weather_day(model.known)
    if windows is None or last_day is None:
        return DriverWords(model.table.catalogue, {}, months)
    times = phase_times(windows[windows["year"] == model.year], pd.Timestamp(last_day))
    return DriverWords(model.table.catalogue, times, months)


def _slopes(weather: pd.DataFrame, growth_t_ha: pd.Series, regions: pd.Series) -> np.ndarray:
    """What a standard deviation of each weather feature did to the term of the crop's growth, in earlier seasons.

    The modelled yield and canopy are results of the weather, so their effect is handed back to it by these slopes.
    """
    inputs = weather.fillna(0).to_numpy()
    outcome = (growth_t_ha - growth_t_ha.groupby(regions).transform("mean")).to_numpy()
    penalty = RIDGE * len(inputs) * np.eye(inputs.shape[1])
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ outcome)


def _accounting_for(effect_t_ha: pd.Series, parts_t_ha: pd.DataFrame) -> pd.DataFrame:
    """Each region's parts that go the same way as its effect, scaled down if together they exceed it."""
    along = parts_t_ha.where(parts_t_ha.mul(effect_t_ha, axis=0) > 0, 0)
    total_t_ha = along.sum(axis=1)
    scale = (effect_t_ha / total_t_ha.where(total_t_ha != 0)).clip(upper=1).fillna(0)
    return along.mul(scale, axis=0)
