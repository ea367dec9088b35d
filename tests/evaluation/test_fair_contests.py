"""Models, baselines and the crop model must know the same things, and be scored on the same harvests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.panels import panel
from tiller.core.evaluation.evaluate import EvaluationSettings, evaluate
from tiller.core.evaluation.findings import family_finding
from tiller.core.evaluation.recipes import RECIPES
from tiller.core.models.registry import MODELS
from tiller.core.scoring.splits import PROTOCOLS

SIMULATED = panel(6, 12, simulator=True)


def with_runs(where):
    return replace(SIMULATED, apsim=SIMULATED.apsim.query(where))


@pytest.mark.parametrize("protocol", ["region_folds", "leave_region_out", "random_rows"])
def test_random_numbers_that_only_name_the_year_have_no_skill(loess, protocol):
    years = np.unique(loess.yields["year"])
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(years), 6)), years).add_prefix("noise_")
    yields = loess.yields[["region", "year", "yield_t_ha"]].join(noise, on="year")
    dataset = replace(loess, yields=yields, weather=None, apsim=None, regions=loess.regions[["region", "name"]])
    result = evaluate(dataset, models=["lightgbm"], protocol=protocol)
    assert result.best_baseline == "year_mean"
    assert result.score("ml", "lightgbm")["skill"] < 0.02
    assert PROTOCOLS[protocol].label in result.finding()


def test_the_same_year_baseline_recovers_region_and_year_effects():
    rows = pd.MultiIndex.from_product([list("abcd"), range(2000, 2006)], names=["region", "year"]).to_frame(False)
    truth = rows["region"].map({"a": 3, "b": 4, "c": 4.5, "d": 6}) + np.sin(rows["year"])
    train = rows.index % 5 > 0
    fitted = MODELS["year_mean"].build().fit(rows[train], truth[train])
    assert_allclose(fitted.predict(rows), truth, atol=1e-4)


def test_a_hindcast_has_no_same_year_baseline():
    assert "year_mean" not in set(evaluate(SIMULATED, models=[]).metrics["model"])


def test_a_flattering_test_is_never_called_more_than_chance():
    sentence = evaluate(panel(8, 12), models=["linear"], protocol="random_rows").finding()
    assert "flatters" in sentence and "more than chance" not in sentence


@pytest.mark.parametrize("where", ["region == 'R000' and year < 2003", "region == 'R000'", "year > 2008"])
def test_a_crop_model_that_covers_few_test_harvests_is_not_scored(where):
    result = evaluate(with_runs(where), models=["ridge"], families=["hybrid"])
    assert set(result.metrics["family"]) == {"baseline", "ml"}
    assert set(result.metrics["n"]) == {24}
    assert "neither it nor the hybrid" in family_finding(result)


@pytest.mark.parametrize(
    ("where", "scored_rows"), [("region != 'R005' and year != 2009", "auto"), ("region == 'R000'", "simulated")]
)
def test_families_are_compared_on_the_harvests_that_were_simulated(where, scored_rows):
    dataset = with_runs(where)
    result = evaluate(dataset, models=["ridge"], scored_rows=scored_rows)
    expected = set(dataset.apsim.query("year >= 2008")[["region", "year"]].itertuples(index=False))
    assert set(result.metrics["family"]) == {"baseline", "apsim", "ml", "hybrid"}
    for key in result.metrics[["family", "model"]].to_numpy():
        assert set(result.of(*key)[["region", "year"]].itertuples(index=False)) == expected


def test_on_every_harvest_the_crop_model_alone_is_left_out():
    result = evaluate(with_runs("region != 'R005'"), models=["ridge"], scored_rows="all")
    assert set(result.metrics["family"]) == {"baseline", "ml", "hybrid"}
    assert set(result.metrics["n"]) == {24}


def test_a_recipe_puts_its_own_model_forward_and_a_lucky_pick_is_named():
    recipe = RECIPES["selection"].apply(EvaluationSettings(first_test_year=2011)).changed(tuning="none")
    assert evaluate(panel(6, 12), recipe).recommended == ("ml", "stack")
    assert "best of 2 models in hindsight" in evaluate(panel(6, 12), models=["ridge", "linear"]).finding()


def test_bayesian_tuning_reaches_learners_that_a_recipe_fixed():
    recipe = RECIPES["selection"].apply(EvaluationSettings())
    result = evaluate(panel(6, 8), recipe, models=["lasso", "ridge"], tuning="bayesian", tuning_trials=2)
    assert set(result.tuned["model"]) == {"lasso", "ridge"}
