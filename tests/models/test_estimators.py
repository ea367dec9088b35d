import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import approx_fprime
from statsmodels.regression.mixed_linear_model import MixedLM

from tests.panels import panel
from tiller.core.models.ensembles import least_absolute_weights, least_squares_weights
from tiller.core.models.mixed import RandomIntercept
from tiller.core.models.options import Preparation
from tiller.core.models.preparation import Prepared, without_outliers
from tiller.core.models.registry import MODELS
from tiller.core.models.stack import DropoutNetwork
from tiller.core.models.variance_components import MixedModel, Term


def test_mixed_model_matches_statsmodels():
    random = np.random.default_rng(0)
    regions, inputs = random.integers(0, 12, 150), random.normal(size=(150, 3))
    target = inputs @ [0.5, -0.2, 0] + random.normal(0, 0.7, 12)[regions] + random.normal(0, 0.4, 150)
    ours = RandomIntercept().fit(inputs, target, regions)
    theirs = MixedLM(target, np.column_stack([np.ones(150), inputs]), regions).fit(reml=True)
    assert_allclose([ours.intercept_, *ours.coef_], theirs.fe_params, atol=1e-3)
    assert (ours.variances_["region"], ours.variances_["noise"]) == approx(
        (theirs.cov_re[0, 0], theirs.scale), rel=0.01
    )
    assert_allclose(ours.region_effects_.sort_index(), [v.iloc[0] for v in theirs.random_effects.values()], atol=1e-3)


def test_panel_solver_equals_the_dense_gaussian_process(monkeypatch):
    monkeypatch.setattr("tiller.core.models.variance_components.REGIONS_AT_ONCE", 4)
    random = np.random.default_rng(0)
    region, year = np.divmod(np.sort(random.choice(48, 40, replace=False)), 8)
    wide, y, walk = random.normal(size=(40, 120)), random.normal(size=40), np.minimum.outer(range(8), range(8))
    model = MixedModel(region, year, y, {"wide": Term(wide, 1)}, {"walk": Term(walk, 1), "noise": Term(np.eye(8), 1)})
    fit = model.solve({"wide": 0.02, "walk": 0.3, "noise": 0.5})
    covariance = 0.02 * wide @ wide.T + 0.3 * walk[year][:, year] * (region[:, None] == region) + 0.5 * np.eye(40)
    loadings = np.linalg.solve(covariance, y)
    assert_allclose(fit.coefficients["wide"], 0.02 * wide.T @ loadings, atol=1e-9)
    assert_allclose(fit.loadings[region, year], loadings, atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from([(least_squares_weights, 2), (least_absolute_weights, 1)]))
def test_no_other_weights_do_better(seed, method):
    (solve, power), random = method, np.random.default_rng(seed)
    errors = random.normal(size=(30, 4)) * random.uniform(0.2, 2, 4) + random.normal(size=(30, 1))
    weights = solve(errors)
    assert weights.min() >= 0 and weights.sum() == approx(1)
    others = np.vstack([np.eye(4), random.dirichlet(np.ones(4), 2000), 0.99 * weights + 0.01 * np.eye(4)])
    assert np.sum(np.abs(errors @ weights) ** power) <= np.sum(np.abs(errors @ others.T) ** power, axis=0).min() + 1e-7


def test_independent_errors_are_weighted_by_inverse_variance():
    assert least_squares_weights(np.array([[1.0, 2], [1, -2], [-1, 2], [-1, -2]])) == approx([0.8, 0.2])


def test_network_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    inputs, target = random.normal(size=(20, 3)), random.normal(size=20)
    network = DropoutNetwork(units=5, epochs=1).fit(inputs, target)
    start = network.weights_.copy()
    exact = network.gradient(np.column_stack([inputs, np.ones(20)]), target, np.ones((20, 5)))

    def loss(weights):
        network.weights_ = weights
        return np.mean((network.predict(inputs) - target) ** 2) + network.l2 * np.sum(weights[:15] ** 2)

    assert_allclose(exact, approx_fprime(start, loss), atol=1e-5)


def test_correction_recovers_scale_bias_and_trend():
    rows = panel().yields[["region", "year"]].assign(crop_yield_t_ha=np.random.default_rng(0).uniform(2, 6, 72))
    truth = 0.6 * rows["crop_yield_t_ha"] + 0.1 * (rows["year"] - 2000) + pd.factorize(rows["region"])[0]
    early = rows["year"] < 2008
    assert_allclose(MODELS["corrected"].build().fit(rows[early], truth[early]).predict(rows), truth)


@pytest.mark.parametrize(("how", "count"), [("keep", 72), ("clip", 72), ("drop", 71)])
def test_a_slipped_decimal_point_is_an_outlier(how, count):
    rows = panel().yields
    yields = rows["yield_t_ha"].to_numpy().copy()
    yields[5] *= 4
    kept, values = without_outliers(rows, yields, how)
    assert len(kept) == len(values) == count
    assert (values.max() == yields[5]) == (how == "keep")


@pytest.mark.parametrize(("imputation", "value"), [("region", 7), ("mean", 4), ("median", 3), ("mode", 1)])
def test_gaps_are_filled_and_scaled_from_training_rows(imputation, value):
    rows = pd.DataFrame({"region": list("aabb"), "year": [1, 2, 1, 2], "x": [1.0, 1, 5, 9]})
    prepared = Prepared(
        rows, np.arange(4.0), (), Preparation(departures=False, imputation=imputation, scaling="minmax")
    )
    new = pd.DataFrame({"region": "b", "year": 3, "x": [np.nan, 17]})
    assert prepared.transform(new)["x"].tolist() == [(value - 1) / 8, 2]
