"""What other countries lend: never the dataset's own country, never a test year."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tiller.core.evaluation.evaluate import evaluate
from tiller.core.models import prior
from tiller.core.models.prior import LentCoefficients, lenders_to

EVERY_PANEL = {"argentina", "france", "france_barley", "high_plains", "hungary", "netherlands", "spain", "us_states"}


def at(*points):
    return pd.DataFrame(points, columns=["lat", "lon"])


@pytest.mark.parametrize(
    ("places", "own"),
    [
        (at((47.5, 19.0)), {"hungary"}),
        (at((40.0, -83.0)), {"high_plains", "us_states"}),  # Ohio, which neither panel holds
        (at((48.9, 2.3), (47.5, 19.0)), {"france", "france_barley", "hungary"}),
        (at((-34.0, 147.0)), set()),
        (at((np.nan, np.nan)), EVERY_PANEL),
    ],
)
def test_no_country_lends_to_itself(places, own):
    assert set(lenders_to("wheat", places)) == EVERY_PANEL - own


@pytest.mark.parametrize("panel", sorted(EVERY_PANEL))
def test_each_real_panel_is_recognised_by_any_one_of_its_regions(shared, panel):
    places = pd.read_csv(shared / "data" / panel / "regions.csv")[["lat", "lon"]].dropna()
    assert not any(panel in lenders_to("wheat", places.iloc[[row]]) for row in range(0, len(places), 7))


def test_small_grains_lend_nothing_to_maize():
    assert lenders_to("maize", at((-34.0, 147.0))) == ()


def test_the_lenders_say_what_agronomy_does():
    names = ["crop_yield_t_ha", "grain_filling_tmean_c"]
    lent = LentCoefficients(tuple(EVERY_PANEL), 2025, names)
    modelled_yield, heat_in_grain_filling = lent.slopes.mean(axis=0)
    assert modelled_yield > 0 > heat_in_grain_filling


@pytest.fixture(scope="module")
def short(loess):
    return replace(loess, yields=loess.yields.query("2004 <= year <= 2011"))


def predicted(dataset, **keywords):
    result = evaluate(dataset, models=["auto", "abroad"], families=["hybrid"], first_test_year=2010, **keywords)
    return result.predictions.query("family == 'hybrid'").pivot(index=["year", "region"], columns="model")["predicted"]


def test_a_test_year_abroad_is_never_lent(short, monkeypatch):
    before, table = predicted(short), prior._coefficients()
    spoilt = table.assign(slope=table["slope"].where(table["last_year"] < 2010, 1.0))
    monkeypatch.setattr(prior, "_coefficients", lambda: spoilt)
    for remembering in ("_by_panel", "_lender"):
        monkeypatch.setattr(prior, remembering, getattr(prior, remembering).__wrapped__)
    after = predicted(short)
    assert_allclose(after.loc[2010], before.loc[2010])
    assert ((after.loc[2011] - before.loc[2011]).abs().max() > 0.01).all()


@pytest.mark.parametrize("keywords", [{"borrow": False}, {"protocol": "random_years"}, {"protocol": "region_folds"}])
def test_nothing_is_lent_when_declined_or_when_training_years_follow_a_test_year(short, keywords):
    result = evaluate(short, models=["abroad"], families=["ml"], folds=2, **keywords)
    assert "No other country" in result.failures["reason"].item()
