import os
import subprocess
import sys
import zlib
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMRegressor
from pandas.testing import assert_frame_equal
from pymoo.indicators.hv import HV
from pytest import approx
from scipy.stats import pearsonr
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict

from tiller.core.errors import DataError
from tiller.core.evaluation.evaluate import EvaluationSettings, evaluate
from tiller.core.features.front import Search, best_by_size, hypervolume
from tiller.core.features.scorer import Scorer, plain_fold
from tiller.core.features.search import pareto_search
from tiller.core.features.selection import SelectionSettings, finding, select_features
from tiller.core.features.selectors import SELECTORS
from tiller.core.features.table import FeatureSettings
from tiller.core.runs.folders import ROOT
from tiller.core.scoring.years import year_folds

POOL = list("abcdefghijkl")
QUICK = SelectionSettings(pool=4, folds=3)


def rugged(subset):
    """A score with a pair that forward selection misses, and noise."""
    signal = 0.2 * ("a" in subset) + 0.1 * ("b" in subset) + 0.2 * {"k", "l"}.issubset(subset)
    return 0.3 + signal - 0.01 * len(subset) + 0.02 * zlib.crc32("".join(subset).encode()) / 2**32


@pytest.fixture(scope="module")
def selection(panel):
    return select_features(panel(), QUICK)


def test_the_scorer_is_the_published_lightgbm_under_cross_validation(panel):
    rows = panel().yields
    values, target, folds = rows[["wet", "hot"]], rows["yield_t_ha"].to_numpy(), year_folds(rows["year"], 5)
    published = LGBMRegressor(
        n_estimators=100, learning_rate=0.05, max_depth=5, num_leaves=7, min_child_samples=3, n_jobs=1, verbose=-1
    )
    expected = r2_score(target, cross_val_predict(published, values, target, cv=folds))
    assert Scorer([plain_fold(values, target, split) for split in folds])(("wet", "hot")) == approx(expected)


@given(st.dictionaries(st.integers(1, 18), st.floats(-0.5, 1), min_size=1))
def test_hypervolume_matches_pymoo(scores):
    sizes = best_by_size({("x",) * size: score for size, score in scores.items()})
    points = np.array([(-score, size) for size, score in scores.items()])
    assert hypervolume(sizes) == approx(HV(ref_point=np.array([0, 16]))(points), abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_comes_close_to_the_exhaustive_front_and_scores_nothing_twice(seed):
    asked, previews = [], []

    def score(subset):
        asked.append(subset)
        return rugged(subset)

    found = pareto_search(score, POOL, ["kept"], Search(), seed, lambda *report: previews.append(report[2]))
    everything = {("kept", *s): rugged(("kept", *s)) for size in range(2, 13) for s in combinations(POOL, size)}
    assert hypervolume(best_by_size(found)) > 0.99 * hypervolume(best_by_size(everything))
    assert len(asked) == len(set(asked)) < len(everything) / 4
    assert set(found) <= set(everything)
    areas = [round(hypervolume(preview), 9) for preview in previews]
    assert areas == sorted(areas) and areas[0] < areas[-1]


def test_sizes_stay_within_their_limits():
    found = pareto_search(rugged, POOL, [], Search(fewest=4, most=5, generations=5, thrifty=False), 0)
    assert {len(subset) for subset in found} == {4, 5}


def test_one_seed_gives_one_front_in_any_process():
    code = (
        "import zlib; from tiller.core.features.search import pareto_search, Search\n"
        "for thrifty in (True, False): print(pareto_search(lambda s: zlib.crc32(''.join(s).encode()) / 2**32, "
        "list('abcdefghijkl'), ['z'], Search(most=6, generations=6, thrifty=thrifty), 7))"
    )
    runs = [
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": salt})
        for salt in "12"
    ]
    assert runs[0] == runs[1] and len(runs[0]) > 1000


def test_the_search_finds_the_planted_features(selection):
    assert set(selection.subset(selection.chosen)) == {"trend", "region_encoding", "wet", "hot"}
    assert selection.front["score"].is_monotonic_increasing
    assert selection.sizes.set_index("n_features").at[4, "later_skill"] > 0.7
    assert "2000–2009" in finding(selection) and "2010–2014, which the search never saw" in finding(selection)


def test_the_search_sees_no_test_year(panel, selection):
    dataset = panel()
    later = dataset.yields["year"] >= 2010
    spoilt = dataset.yields.assign(yield_t_ha=dataset.yields["yield_t_ha"].mask(later, 9 + dataset.yields["decoy_0"]))
    other = select_features(replace(dataset, yields=spoilt), QUICK)
    assert_frame_equal(other.sizes[["score", "features"]], selection.sizes[["score", "features"]])
    assert_frame_equal(other.screening, selection.screening)
    assert (other.sizes["later_rmse"] != selection.sizes["later_rmse"]).all()


def test_correlations_match_scipy(panel, selection):
    earlier = panel().yields.query("year < 2010")
    pair = selection.correlations.query("n_features == 4 and first == 'Wet' and second == 'Hot'").iloc[0]
    assert (pair["r"], pair["p"]) == approx(tuple(pearsonr(earlier["wet"], earlier["hot"])))


def test_an_adopted_subset_is_used_and_is_never_tested_on_the_years_that_chose_it(panel, selection):
    settings = EvaluationSettings(features=selection.adopted(FeatureSettings(), 4), models=("ridge",))
    assert set(evaluate(panel(), settings).catalogue["feature"]) == set(selection.subset(4))
    with pytest.raises(DataError, match="chosen on yields up to 2009"):
        evaluate(panel(), settings.changed(first_test_year=2008))


def test_the_published_recipe_keeps_the_encoding_and_prefers_a_size(panel):
    published = SelectionSettings().published()
    assert (published.search.population, published.search.generations, published.preferred_size) == (200, 200, 10)
    selection = select_features(panel(), published.changed(pool=4, folds=2, always_keep=("region_encoding", "decoy_1")))
    assert selection.chosen == 6
    assert all({"region_encoding", "decoy_1"} <= set(selection.subset(size)) for size in selection.sizes["n_features"])


def test_one_site_with_more_columns_than_rows(panel):
    selection = select_features(panel(regions=1, years=38, decoys=60), QUICK.changed(screen="permutation"))
    assert "wet" in selection.subset(3)


@pytest.mark.parametrize("name", SELECTORS)
def test_each_selector_picks_the_planted_features(panel, name):
    rows = panel(regions=10, decoys=3).yields
    values = rows.iloc[:, 3:].assign(empty=np.nan)
    values.loc[::10, "wet"] = np.nan
    picked = SELECTORS[name](values, 0.6 * rows["wet"] - 0.5 * rows["hot"], rows["year"], 3, 0)
    assert len(picked) == 3 and {"wet", "hot"} <= set(picked)


@pytest.mark.parametrize(
    ("shape", "changes", "message"),
    [
        ({"years": 3}, {}, "only 3 year"),
        ({"regions": 1, "years": 9}, {}, "only 6 yields before 2006"),
        ({}, {"features": FeatureSettings(groups=("trend", "place"))}, "nothing to choose among"),
        ({}, {"always_keep": ("damp",)}, "'damp' cannot always be kept"),
        ({}, {"search": Search(fewest=1, most=2)}, "leaves no choice"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(panel, shape, changes, message):
    with pytest.raises(DataError, match=message):
        select_features(panel(**shape), QUICK.changed(**changes))


def test_the_command_writes_the_front(panel, tiller, tmp_path):
    panel().yields.to_csv(tmp_path / "yields.csv", index=False)
    done = tiller("select", tmp_path / "yields.csv", "--out", tmp_path / "out", "--pool", 3)
    assert done.code == 0 and "never saw" in done.out
    front = pd.read_csv(tmp_path / "out" / "front.csv")
    assert list(front)[:3] == ["n_features", "score", "features"]
    assert front["features"].str.split(";").str.len().equals(front["n_features"])
    refused = tiller("select", tmp_path / "yields.csv", "--out", tmp_path / "out", "--exclude", "wett")
    assert refused.code == 2 and "Did you mean 'wet'" in refused.err


def test_the_front_has_true_scores_although_the_search_goes_by_rough_ones(panel):
    rows = panel().yields
    random = np.random.default_rng(0)
    values = rows[["wet", "hot"]].assign(**{f"noise_{number}": random.normal(size=len(rows)) for number in range(3)})
    folds = year_folds(rows["year"], 3)
    scorer = Scorer([plain_fold(values, rows["yield_t_ha"].to_numpy(), split) for split in folds])
    front = best_by_size(pareto_search(scorer, list(values), [], Search(fewest=1, most=2), 0))
    truth = best_by_size({subset: scorer(subset) for size in (1, 2) for subset in combinations(values, size)})
    pd.testing.assert_frame_equal(front, truth)
