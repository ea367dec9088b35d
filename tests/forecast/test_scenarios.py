from dataclasses import replace

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tiller.core.data.terms import Terms
from tiller.core.figures import forecast as figures
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.scenario_words import as_now, beyond_training, engine_label
from tiller.core.forecast.scenarios import (
    Change,
    ScenarioSettings,
    responded,
    scenario_finding,
    scenarios,
)

CHANGES = {
    "nothing": Change(),
    "a little drier": Change(rain_change_pct=-10),
    "desert": Change(rain_change_pct=-60),
    "no rain": Change(rain_change_pct=-100),
    "co2": Change(co2_ppm=700),
    "unfed": Change(nitrogen_kg_ha=0),
    "irrigated": Change(irrigation="automatic"),
    "late": Change(sowing_shift_days=40),
    "cultivar": Change(cultivar="Hartog"),
}
CASE = {name: number for number, name in enumerate(CHANGES, start=1)}


@pytest.fixture(scope="module")
def result(small, spring):
    return scenarios((small, spring), ScenarioSettings(changes=tuple(CHANGES.values())))


def test_responses_go_the_way_that_agronomy_says(result):
    change = {name: result.change_pct(case).mean() for name, case in CASE.items()}
    assert change["nothing"] == 0
    assert change["no rain"] == pytest.approx(-100, abs=0.1)
    assert change["no rain"] < change["desert"] < change["a little drier"] < 0
    assert change["unfed"] < 0 < change["co2"] < change["irrigated"]
    assert abs(change["late"]) > 0.5 and abs(change["cultivar"]) > 0.5
    assert (result.members["predicted"] >= 0).all()


def test_no_change_is_the_bulletins_forecast_and_the_crop_as_it_is_grown(small, spring, result):
    bulletin = Bulletin(small, spring)
    assert result.total(CASE["nothing"], bulletin.weights).mean() == pytest.approx(bulletin.total["predicted"])
    assert_allclose(result.of(0).mean(axis=1), spring.counties["predicted"])
    lacking_one = replace(result, members=result.members.query("region != 'C100'"))
    assert lacking_one.total(0, bulletin.weights).mean() == pytest.approx(bulletin.total["predicted"])

    crop = spring.settings.features.crop.assuming(sowing="10-03", nitrogen_kg_ha=125)
    now = as_now(small, replace(spring, settings=spring.settings.with_keywords({"crop": crop})))
    assert (now["sowing_shift_days"], now["nitrogen_kg_ha"], now["co2_ppm"]) == ("3 Oct", "125", "409")  # Mauna Loa


def test_it_says_what_lies_outside_the_training_range(result, spring):
    assert beyond_training(result, CASE["a little drier"]) == ""
    assert "outside the training range" in beyond_training(result, CASE["desert"])
    assert "from the crop model" in beyond_training(result, CASE["co2"])
    assert "not calibrated" in engine_label(result)
    weights = spring.counties.set_index("region")["area_ha"]
    assert "(−60% rain) the expected yield falls by" in scenario_finding(result, weights, CASE["desert"])


def test_the_rest_of_the_season_starts_from_the_forecast(small, spring, result):
    rest = scenarios((small, spring), ScenarioSettings(changes=(CHANGES["desert"],), whole_season=False))
    assert_allclose(rest.of(0), spring.by_weather_year)
    assert result.change_pct(CASE["desert"]).mean() < rest.change_pct(1).mean() < 0


def test_a_simulated_loss_is_scaled_to_the_county_and_a_gain_is_never_scaled_up():
    predicted, before, after = (pd.DataFrame(values) for values in ([6.0, 6.0, 4.0], [2.0, 2.0, 8.0], [1.0, 5.0, 10.0]))
    assert_allclose(responded(predicted, before, after)[0], [3.0, 9.0, 5.0], atol=1e-4)


def test_a_scenario_is_told_and_drawn_in_the_owners_unit(small, spring, result):
    usual = Bulletin(small, spring)
    own = Bulletin(replace(small, unit="dt/ha"), replace(spring, terms=Terms(unit="dt/ha")))
    finding = scenario_finding(result, own.weights, numbers=own.in_own_unit)
    assert f"from {10 * own.total['predicted']:.1f} to" in finding and " t/ha" not in finding
    assert_allclose(figures.probabilities(result, own).data[0].x, 10 * figures.probabilities(result, usual).data[0].x)
