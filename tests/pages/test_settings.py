"""What a page shows, what is stored and what runs are one and the same."""

import random
import re

from tests.panels import panel
from tiller.core.evaluation.evaluate import EvaluationSettings
from tiller.core.evaluation.recipes import RECIPES
from tiller.pages.parts.common.choices import setting_at

RUN = "Test the models with my settings"
DATASET = panel()
STORED = f"EvaluationSettings-{DATASET.id}"


def stored(tiller):
    return EvaluationSettings.model_validate(tiller.workspace.read("choices").get(STORED, {}))


def test_a_recipe_keeps_the_test_that_was_chosen_and_both_are_named(dashboard):
    tiller = dashboard().open("models").set("Test", "random_years").click("Published: APSIM-ML")
    assert tiller.widget("Test").value == stored(tiller).protocol == "random_years"
    for page in ("models", "overview", "compare", "counties", "explain"):
        assert tiller.go(page).changes() == ["Recipe: APSIM-ML ensemble", "Test: Three random years"]
    assert tiller.click("Recipe: APSIM-ML").changes() == ["Test: Three random years"]
    assert stored(tiller) == EvaluationSettings(protocol="random_years")


def test_learners_are_tuned_after_a_recipe_that_fixed_their_parameters(dashboard):
    tiller = dashboard().open("models").click("Published: NSGA-III")
    tiller.set("Models", ["lasso", "ridge"]).set("Feature selection", "none").set("Tuning", "bayesian").set("Trials", 2)
    assert any(change.startswith("Set parameters: ridge alpha 1") for change in tiller.changes())
    tiller.click(RUN).set("View", "Splits")
    assert {"ML: Lasso", "ML: Ridge"} <= set(tiller.screen.dataframe[-1].value["label"])


def test_a_recipe_puts_its_own_model_in_the_headline(dashboard):
    tiller = dashboard()
    recipe = RECIPES["selection"].apply(EvaluationSettings(protocol="chronological")).changed(tuning="none")
    quick = recipe.changed(parameters=[("forest", "n_estimators", 10), ("lightgbm", "n_estimators", 10)])
    tiller.store(**{STORED: quick.model_dump(mode="json")})
    assert "#### ML (LightGBM + network stack)" in tiller.open("overview").click(RUN).text()


def test_going_back_during_a_run_stops_it_and_holds_on_every_page(dashboard, workers):
    tiller = dashboard().open("models")
    workers.are_held = True
    tiller.click("Published: APSIM-ML").click(RUN).go("compare").click("Go back to the usual settings")
    assert workers.under_way() == []
    for page in ("compare", "models", "overview"):
        assert tiller.go(page).changes() == []
        assert tiller.charts()


def test_a_job_is_listed_on_every_page_and_stops_when_its_settings_change(dashboard, workers):
    tiller = dashboard().open("models")
    workers.are_held = True
    for seed in (11, 12, 13):
        tiller.set("Seed", seed)
        assert workers.under_way() == []
        (job,) = tiller.click(RUN).workers.under_way()
        assert workers.settings_of(job).seed == seed
    assert "Test of the models: Made up" in tiller.go("runs").text()
    tiller.click("Cancel")
    assert job.state == "cancelled"
    assert "Cancelled" in tiller.go("models").text()


def test_a_change_on_another_page_stops_a_job_unless_somebody_else_waits(dashboard, workers):
    tiller = dashboard().open("features").go("models")
    workers.are_held = True
    (job,) = tiller.set("Seed", 21).click(RUN).workers.under_way()
    job.owners.append("a classmate")
    tiller.go("features").set("View", "Pick one by one")
    tiller.screen.pills[0].unselect("soil")
    tiller.settle()
    assert (job.state, job.owners) == ("running", ["a classmate"])


def test_no_page_trains_a_network_unasked(dashboard, workers):
    tiller = dashboard(panel(years=24)).open("data")
    workers.are_held = True
    assert tiller.go("transfer").buttons("Compare the networks")
    tiller.screen.query_params.update(dataset="offered:panel", settings='{"models": ["lstm"]}')
    assert tiller.go("models").buttons(RUN)
    assert workers.under_way() == []


def test_a_flattering_test_is_called_so_wherever_its_scores_are(dashboard):
    tiller = dashboard().open("models").set("Models", ["ridge"]).set("Test", "random_rows").click(RUN)
    for page in ("models", "compare", "counties", "overview"):
        assert "Random rows" in tiller.go(page).screen.warning[0].value
        assert "more than chance" not in tiller.text()


def test_the_years_that_chose_the_features_are_not_offered_for_the_test(dashboard):
    dataset = panel(years=20)
    tiller, name = dashboard(dataset), f"EvaluationSettings-{dataset.id}"
    tiller.store(**{name: {"models": ["ridge"], "features": {"only": ["spring_rain_mm"], "searched_to": 2013}}})
    assert min(map(int, tiller.open("models").widget("First test year").options)) == 2014


def test_settings_that_cannot_be_run_are_shown_and_undone_but_not_tried_again(dashboard):
    tiller = dashboard().open("models")
    tiller.screen.query_params.update(dataset="offered:panel", settings='{"first_test_year": 2050}')
    tiller.settle()
    assert "2050" in tiller.errors()[0]
    assert tiller.widget("First test year").value == 2050
    assert not tiller.buttons("Try again")
    tiller.go("overview").click("First test year: 2050")
    assert "Typical error (RMSE)" in [card.label for card in tiller.screen.metric]


def test_two_tabs_share_one_set_of_settings(dashboard):
    tiller = dashboard().open("models")
    first_tab = tiller.screen
    tiller.open("models").set("Seed", 5)
    tiller.screen = first_tab
    tiller.set("Test", "chronological")
    assert stored(tiller) == EvaluationSettings(seed=5, protocol="chronological")
    assert tiller.widget("Seed").value == 5


def test_transfer_offers_only_years_that_it_accepts(dashboard):
    tiller = dashboard(panel(years=24)).open("transfer").set("Target county", "R003")
    years = tiller.widget("First test year").options
    for year in (years[0], years[-1]):
        assert tiller.set("First test year", int(year)).buttons("Compare the networks")
    tiller.set("Choose the sources myself", True).set("Target county", "R004")
    assert tiller.changes() == ["Target: R004"]


# The random walk

PRESETS = ("Every learner", "Published: APSIM-ML", "Published: NSGA-III")
CONTROLS = {
    "Models": [["ridge"], ["auto", "lasso"], ["auto", "lasso", "ridge", "extra_trees", "lightgbm"]],
    "Test": ["hindcast", "random_years", "region_folds"],
    "First test year": [None, 2007, 2009],
    "Tuning": ["none", "bayesian"],
    "Feature selection": ["none", "elimination"],
    "Scaling": ["standard", "minmax"],
    "Measure feature importance": [False, True],
    "Seed": [0, 1, 2],
}


def take_a_step(tiller, page, chance):
    """Do one thing that a user might, and return the page that they are then on."""
    moves = ["go", "reload", "undo", "run", "run"] + ["set", "set", "set", "preset"] * 2 * (page == "models")
    move = chance.choice(moves)
    if move in ("go", "reload"):
        page = chance.choice(["models", "models", "compare", "overview", "features"])
        (tiller.go if move == "go" else tiller.open)(page)
    elif move == "set":
        label = chance.choice(list(CONTROLS))
        value = chance.choice(CONTROLS[label])
        assert tiller.set(label, value).widget(label).value == value
    elif move == "preset":
        before = stored(tiller)
        tiller.click(chance.choice(PRESETS))
        assert (stored(tiller).protocol, stored(tiller).seed) == (before.protocol, before.seed)
    elif move == "undo" and tiller.changes():
        change = chance.choice(tiller.changes())
        assert change not in tiller.click(change).changes()
    elif move == "run" and tiller.buttons(RUN):
        assert tiller.click(RUN).workers.under_way()
    return page


def shown(tiller):
    """The value of each widget of the evaluation's settings, by its path."""
    values = {}
    for kind in ("selectbox", "multiselect", "number_input", "toggle", "slider"):
        for widget in getattr(tiller.screen, kind):
            if found := re.fullmatch(rf"ask-{STORED}-([a-z_.]+)(-\d+)?", widget.key or ""):
                values[found[1]] = tuple(widget.value) if kind == "multiselect" else widget.value
    return values


def test_the_settings_shown_stored_and_run_agree_along_a_random_walk(dashboard, workers):
    tiller, page, chance = dashboard(), "models", random.Random(0)
    tiller.store(**{"features-view": "Pick one by one"})
    tiller.open("features").go(page)
    workers.are_held = True
    jobs_seen = set()
    for _ in range(100):
        page = take_a_step(tiller, page, chance)
        settings = stored(tiller)
        assert tiller.errors() == []
        assert shown(tiller) == {path: setting_at(settings, path) for path in shown(tiller)}
        if page == "models":
            assert len(shown(tiller)) > 15
        if page != "features":
            assert bool(tiller.changes()) == (settings != EvaluationSettings())
        for job in workers.under_way():
            jobs_seen.add(job)
            assert workers.settings_of(job) == settings
    assert len(jobs_seen) >= 3
    while tiller.go("compare").changes():
        tiller.click(tiller.changes()[0])
    assert stored(tiller) == EvaluationSettings()
