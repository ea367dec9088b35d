import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tiller.core.calibration.effects import only_as_product, without_effect
from tiller.core.calibration.indices import efast_indices, morris_indices
from tiller.core.calibration.settings import SensitivitySettings
from tiller.core.errors import DataError


def ishigami(points):
    x, y, z = (2 * np.pi * points - np.pi).T
    return (np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x))[:, None]


def test_efast_matches_the_closed_form_of_ishigami():
    a, b = 7, 0.1
    of_x, of_y, of_x_and_z = (1 + b * np.pi**4 / 5) ** 2 / 2, a**2 / 8, 8 * b**2 * np.pi**8 / 225
    variance = of_x + of_y + of_x_and_z
    (found,) = efast_indices(ishigami, 3, SensitivitySettings(samples=10_000))
    assert found["first_order"].tolist() == approx(np.array([of_x, of_y, 0]) / variance, abs=0.01)
    assert found["total"].tolist() == approx(np.array([of_x + of_x_and_z, of_y, of_x_and_z]) / variance, abs=0.05)
    assert found["sensitive"].tolist() == [True, True, False]


def test_efast_matches_the_closed_form_of_sobols_g():
    a = np.array([78, 12, 0.5, 2, 97, 33])
    alone = 1 / (3 * (1 + a) ** 2)
    variance = (1 + alone).prod() - 1

    def sobol_g(points):
        return ((np.abs(4 * points - 2) + a) / (1 + a)).prod(axis=1, keepdims=True)

    (found,) = efast_indices(sobol_g, 6, SensitivitySettings(samples=10_000))
    assert found["first_order"].tolist() == approx(alone / variance, abs=0.025)
    assert found["total"].tolist() == approx(alone * (1 + alone).prod() / (1 + alone) / variance, abs=0.025)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=6), st.integers(0, 99))
def test_morris_returns_the_slopes_of_a_plane(slopes, seed):
    (found,) = morris_indices(lambda x: (x @ slopes)[:, None], len(slopes), SensitivitySettings(seed=seed))
    assert found["mu"].tolist() == approx(slopes, abs=1e-9)
    assert found["mu_star"].tolist() == approx(np.abs(slopes), abs=1e-9)
    assert found["sigma"].max() < 1e-9


@pytest.mark.parametrize("method", [morris_indices, efast_indices])
def test_failed_runs_do_not_enter_as_zeros(method):
    def model(points, failing):
        values = 1000 + points @ [[3.0], [1.0], [0.0]]
        values[failing] = np.nan
        return values

    (whole,) = method(lambda points: model(points, []), 3, SensitivitySettings())
    (holed,) = method(lambda points: model(points, [5, 22]), 3, SensitivitySettings())
    assert holed.iloc[:, 0].tolist() == approx(whole.iloc[:, 0].tolist(), abs=0.01)
    with pytest.raises(DataError, match="Too many simulations failed"):
        method(lambda points: model(points, slice(None, None, 2)), 3, SensitivitySettings())


def test_the_product_and_the_idle_parameters_of_real_apsim_are_detected(shared):
    runs = pd.read_csv(shared / "crop" / "reference" / "nextgen_parameter_runs.csv").set_index("base_season")
    runs = runs[~runs["value"].isin([0.0375, 0.0625, 1.125, 1.875, 0.375, 0.625])]  # only three have these steps
    outputs = runs[["yield_kg_ha", "lai_max"]]
    base = outputs[runs["code"] == "base"]
    changes = {
        code: own[outputs.columns].to_numpy() / base.loc[own.index].to_numpy() - 1
        for code, own in runs[runs["code"] != "base"].sort_values(["value", "base_season"]).groupby("code")
    }
    assert only_as_product(changes) == [("G1", "G3")]
    assert {"G7", "L4"} <= set(without_effect(changes))
    assert not {"G1", "L1", "L2", "L3"} & set(without_effect(changes))
