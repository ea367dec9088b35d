import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as reference

from tiller.core.scoring import metrics
from tiller.core.scoring.bootstrap import rmse_difference_interval, score_intervals, student_bound
from tiller.core.scoring.intervals import half_widths

seeds = st.integers(0, 10_000)


@given(seeds)
def test_scores_agree_with_scikit_learn(seed):
    observed, predicted = np.random.default_rng(seed).normal(4, 1, (2, 20))
    assert metrics.rmse(observed, predicted) == approx(reference.root_mean_squared_error(observed, predicted))
    assert metrics.mae(observed, predicted) == approx(reference.mean_absolute_error(observed, predicted))
    assert metrics.r2(observed, predicted) == approx(reference.r2_score(observed, predicted))


def test_scores_worked_by_hand():
    observed, predicted = [1, 2, 3], [2, 4, 6]
    assert metrics.bias(observed, predicted) == 2
    assert metrics.willmott_d(observed, predicted) == approx(1 - 14 / (1 + 4 + 25))
    assert metrics.kge(observed, predicted) == approx(1 - 2**0.5)
    assert metrics.skill(observed, [2, 3, 4], [3, 4, 5]) == 0.75


def test_a_region_has_each_score_wherever_it_is_defined():
    regions = {
        "two years": ([1, 3], [1, 2]),
        "one year": ([4], [5]),
        "steady yields": ([0.1, 0.1, 0.1], [1, 2, 3]),
        "steady predictions": ([1, 2, 4], [0.1, 0.1, 0.1]),
    }
    rows = pd.concat(pd.DataFrame({"region": name, "observed": o, "predicted": p}) for name, (o, p) in regions.items())
    scores = metrics.score_table(rows, ["region"]).set_index("region")[["n", "r2", "willmott_d", "kge"]]
    assert scores.loc["two years"].tolist() == approx([2, 0.5, 0.8, 1 - (0.5**2 + 0.25**2) ** 0.5])
    assert scores.isna().sum(axis=1).tolist() == [0, 3, 3, 1]


@pytest.mark.parametrize(("level", "freedom"), [(0.9, 4), (0.9, 14), (0.95, 1), (0.5, 100)])
def test_student_bound_matches_scipy(level, freedom):
    assert student_bound(level, freedom) == approx(stats.t.ppf((1 + level) / 2, freedom), rel=1e-4)


def _shared_errors(random, years, regions):
    return pd.Series(np.repeat(random.normal(size=years), regions) + random.normal(0, 0.5, years * regions))


def test_equal_models_are_seldom_told_apart_although_regions_err_together():
    random, years = np.random.default_rng(0), pd.Series(np.repeat(range(8), 20))
    ends = [
        rmse_difference_interval(_shared_errors(random, 8, 20), _shared_errors(random, 8, 20), years)
        for _ in range(200)
    ]
    assert 0.04 < np.mean([lower > 0 or upper < 0 for lower, upper in ends]) < 0.16


def test_copies_of_a_region_do_not_narrow_a_score_interval():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(9, 3)), columns=["observed", "predicted", "baseline"]).assign(year=range(9))
    assert score_intervals(pd.concat([rows] * 30, ignore_index=True)) == approx(score_intervals(rows))
    assert np.isnan(score_intervals(rows.head(4))["skill_lower"])


def test_intervals_cover_calm_and_erratic_regions_alike():
    random, scale = np.random.default_rng(0), np.repeat([0.5, 1.0], 300)
    past = pd.MultiIndex.from_product([range(12), range(600)], names=["year", "region"]).to_frame(False)
    widths = half_widths(past.assign(error=random.normal(0, scale[past["region"]])), pd.Series(range(600)))
    coverage = 2 * stats.norm.cdf(widths / scale) - 1
    assert 0.9 < coverage.mean() < 0.93  # these years are independent, so the allowance for shared ones is spare
    assert coverage[300:].mean() > 0.85


@pytest.mark.parametrize(("errors", "width"), [(8, np.nan), (9, 9.0)])
def test_an_interval_needs_enough_errors(errors, width):
    past = pd.DataFrame({"region": "a", "year": range(errors), "error": np.arange(1.0, errors + 1)})
    assert half_widths(past, pd.Series(["a"]))[0] == approx(width, nan_ok=True)


def test_one_site_looks_further_back_for_a_higher_level():
    past = pd.DataFrame({"region": "a", "year": range(30), "error": np.arange(30.0, 0, -1)})
    assert [half_widths(past, pd.Series(["a"]), level)[0] for level in (0.9, 0.95)] == approx([15, 19])


def test_intervals_follow_errors_that_have_grown():
    random = np.random.default_rng(0)
    past = pd.MultiIndex.from_product([range(15), range(200)], names=["year", "region"]).to_frame(False)
    scale = 1 + past["year"] / 14
    widths = half_widths(past.assign(error=random.normal(0, scale)), pd.Series(range(200)))
    assert (2 * stats.norm.cdf(widths / 2) - 1).mean() > 0.86
