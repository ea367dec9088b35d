"""The answers of Tiller's own lesson are computed, and they are what scripts/make_loess.py planted."""

import re
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest

from scripts import make_loess as planted
from tiller.core.evaluation.evaluate import evaluate
from tiller.core.features.selection import select_features
from tiller.core.lessons.library import open_lesson
from tiller.core.lessons.on_causes import east_minus_west
from tiller.core.lessons.plan import LessonStep
from tiller.core.lessons.results import LessonResults
from tiller.core.runs.analysis import quiet

STEPS = {step.exercise: step for step in open_lesson().steps}
# No answer reads the other learners, and the front's left end needs no wide search.
QUICKER = {evaluate: {"models": ["auto"]}, select_features: {"pool": 4}}


@pytest.fixture(scope="module")
def results(loess):
    done = {}

    def run(analysis, data, settings):
        if analysis not in done:
            done[analysis] = analysis(data, settings.with_keywords(QUICKER.get(analysis, {})), quiet)
        return done[analysis]

    return LessonResults(loess, run)


@pytest.fixture(scope="module")
def posed(results):
    return cache(lambda exercise: STEPS[exercise].pose(results))


def figure_in(pattern, words):
    return float(re.search(pattern, words)[1].replace("−", "-"))


def test_the_lesson_fills_fifty_minutes_and_states_what_was_planted():
    assert open_lesson().minutes == 50
    luck_t_ha = (planted.PATCH_SD_T_HA**2 + planted.NOISE_SD_T_HA**2) ** 0.5
    stated = {
        "trend": f"{1000 * planted.TREND_T_HA_YEAR:g} kg/ha a year",
        "baseline": f"{luck_t_ha:.1f} t/ha",
        "soil": f"costs {-100 * planted.SALINITY_T_HA_PER_MS_M:g} t/ha for each 100 mS/m",
        "neighbours": f"{planted.PATCH_RANGE_KM} km",
        "drift": f"east, by {1000 * planted.DRIFT_T_HA_YEAR_PER_DEGREE_EAST:g} kg/ha a year",
        "warming": f"above {planted.HOT_DAY_C} °C costs {-planted.HEAT_T_HA_PER_DAY} t/ha",
    }
    for exercise, words in stated.items():
        assert words in STEPS[exercise].planted


@pytest.mark.parametrize(
    ("exercise", "right"),
    [
        ("trend", "20 to 60 kg/ha"),
        ("baseline", "One to two thirds"),
        ("families", "APSIM-ML"),
        ("ranges", "80 to 97%"),
        ("flattering test", "Test A"),
        ("soil", "Soil salinity, EC"),
        ("neighbours", "They err alike"),
        ("drift", "The east"),
        ("warming", "Falls by 3 to 20%"),
    ],
)
def test_the_right_choice_is_the_planted_one(posed, exercise, right):
    assert posed(exercise).right == right
    assert right in posed(exercise).choices


def test_other_yields_give_another_answer(loess):
    falling = loess.yields.assign(yield_t_ha=loess.yields["yield_t_ha"] + 0.1 * (2018 - loess.yields["year"]))
    assert STEPS["trend"].pose(LessonResults(replace(loess, yields=falling), run=None)).right == "They fall"


def test_no_model_beats_the_planted_luck_and_the_random_split_flatters(posed):
    assert figure_in(r"APSIM-ML ([\d.]+)", posed("families").answer) > planted.PATCH_SD_T_HA
    random, honest = map(float, re.findall(r"([\d.]+) t/ha", posed("flattering test").answer))
    assert honest > 1.05 * random


def test_the_front_needs_little_beyond_the_crop_model_the_trend_and_the_level(posed):
    puzzle = posed("front")
    assert int(puzzle.right) <= 5
    assert all(label in puzzle.answer for label in ("Modelled yield", "Yield trend", "Usual local yield"))
    assert set(puzzle.remarks) == set(puzzle.choices)


def test_salinity_has_its_planted_size(posed):
    found_t_ha = figure_in(r"From 20 to 380 mS/m, it changes the prediction by (\S+) t/ha", posed("soil").answer)
    assert found_t_ha == pytest.approx(360 * planted.SALINITY_T_HA_PER_MS_M, rel=0.35)


def test_the_east_leads_by_no_more_than_its_planted_drift(results, loess):
    lon = loess.regions.set_index("region")["lon"]
    degrees = lon[lon > lon.median()].mean() - lon[lon <= lon.median()].mean()
    years = pd.Series(results.evaluation().test_years).mean() - planted.MIDDLE_YEAR
    planted_t_ha = planted.DRIFT_T_HA_YEAR_PER_DEGREE_EAST * degrees * years
    assert 0.3 * planted_t_ha < east_minus_west(results.pattern(), lon).mean() < 1.3 * planted_t_ha


def test_warming_costs_about_what_its_extra_hot_days_were_planted_to_cost(posed):
    apsim, weather = (pd.read_parquet(planted.FOLDER / f"{name}.parquet") for name in ("apsim", "weather"))
    now, warmer = (planted.make_seasons(apsim, weather.assign(tmax_c=weather["tmax_c"] + c)) for c in (0, 2))
    planted_t_ha = planted.HEAT_T_HA_PER_DAY * (warmer["hot_days"] - now["hot_days"]).mean()
    before, after = map(float, re.search(r"from ([\d.]+) to ([\d.]+) t/ha", posed("warming").answer).groups())
    assert 0.5 < (after - before) / planted_t_ha < 2  # the crop model's own response comes on top


def test_the_clues_do_not_hold_the_answers(posed):
    def names(figure):
        return {trace.name for trace in figure.data}

    assert names(posed("trend").proof) - names(posed("trend").clue) == {"Trend"}
    assert names(posed("baseline").proof) - names(posed("baseline").clue) == {"APSIM-ML"}
    assert names(posed("front").proof) - names(posed("front").clue) == {"Later years, never searched"}
    assert names(posed("flattering test").clue) == {"Test A", "Test B"}
    assert max(max(trace.x) for trace in posed("warming").clue.data) == 0


def test_a_setting_changes_the_question_and_its_answer(results):
    cooler = LessonStep(title="t", question="q", exercise="warming", setting=-2).pose(results)
    assert cooler.right == "Rises by over 3%"
    assert min(min(trace.x) for trace in cooler.clue.data) == 0
    earlier = LessonStep(title="t", question="q", exercise="neighbours", setting=2011).pose(results)
    assert earlier.answer.startswith("In 2011")
