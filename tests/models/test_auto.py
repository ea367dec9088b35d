import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from tests.panels import RAIN_T_HA_PER_MM, SALT_T_HA_PER_MS_M, TREND_T_HA_YEAR, panel
from tiller.core.features.rows import FeatureRows
from tiller.core.features.table import build_features
from tiller.core.models.auto import Auto
from tiller.core.scoring.metrics import rmse


def table(*size, **options):
    rows = build_features(panel(*size, **options)).rows
    return rows.drop(columns="yield_t_ha"), rows["yield_t_ha"]


@pytest.fixture(scope="module")
def learnt():
    rows, yields = table(20, 20)
    early = rows["year"] < 2019
    return Auto(surroundings=rows).fit(rows[early], yields[early]), rows[~early]


def test_planted_effects_are_recovered(learnt):
    model, rows = learnt
    wetter = rows.assign(spring_rain_mm=450)
    assert np.mean(model.predict(wetter) - model.predict(rows.assign(spring_rain_mm=350))) == approx(
        100 * RAIN_T_HA_PER_MM, rel=0.2
    )
    rise = np.mean(model.predict(rows.assign(year=2029)) - model.predict(rows))
    assert rise == approx(0.75 * 10 * TREND_T_HA_YEAR, rel=0.2)  # a quarter of the level is the five-year average
    salt = model.parts()[0].inputs(rows)["ec_ms_m"]
    assert np.polyfit(rows["ec_ms_m"], salt, 1)[0] == approx(SALT_T_HA_PER_MS_M, rel=0.2)


def test_a_county_has_the_same_prediction_alone_in_company_and_in_a_stack_of_members(learnt):
    model, rows = learnt
    together, dry = model.predict(rows), rows.assign(spring_rain_mm=250)
    assert_allclose(model.predict(rows.iloc[3:4]), together[3])
    assert_allclose(model.predict(pd.concat([dry, rows])), np.concatenate([model.predict(dry), together]))


def test_a_region_never_seen_is_predicted_from_its_soil_and_weather():
    rows, yields = table(24, 10)
    known = rows["region"] < "R016"
    assert rmse(yields[~known], Auto().fit(rows[known], yields[known]).predict(rows[~known])) < 0.5 * yields.std()


def test_neighbours_cancel_the_noise_of_a_station():
    rows, yields = table(30, 14, noise=0.05)
    shared_rain = rows.groupby("year")["spring_rain_mm"].transform("mean")
    yields = yields - RAIN_T_HA_PER_MM * (rows["spring_rain_mm"] - shared_rain)
    early = rows["year"] < 2010

    def error(columns):
        return rmse(yields[~early], Auto().fit(columns[early], yields[early]).predict(columns[~early]))

    assert error(rows) < 0.85 * error(rows.drop(columns=["lat", "lon"]))


def test_features_with_no_signal_get_next_to_no_say():
    swings = []
    for seed in range(5):
        rows, yields = table(10, 12, signal=0, noise=0.5, decoys=20, seed=seed)
        model = Auto().fit(rows, yields)
        swings.append(np.std(model.season_.effects(FeatureRows.of(rows, model.anomalies_.names)).sum(axis=1)))
    assert np.median(swings) < 0.02


def test_constant_yields_and_empty_columns_are_harmless():
    rows, _ = table(3, 5)
    rows = rows.assign(decoy_0=np.nan, decoy_1=1.0)
    assert_allclose(Auto().fit(rows, np.full(15, 3.0)).predict(rows.assign(year=2010)), 3)
