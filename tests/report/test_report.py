import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.linear_model import BayesianRidge
from sklearn.metrics import r2_score

import tiller as api
from tests.panels import panel
from tiller.core.data.files import to_zip
from tiller.core.data.sources import Answer
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.figures.browser import NO_BROWSER
from tiller.core.figures.scores import leaderboard
from tiller.core.models.registry import choosable, label_of
from tiller.core.report.methods import methods_markdown
from tiller.core.report.replay import earlier_report, table_difference

NAME = "Győr <script>*wheat*</script> | [a](b)"
QUICK = {"models": ["ridge"], "first_test_year": 2007}
SEARCH = {"pool": 3, "most": 4, "population": 8, "generations": 1, "cutoff_km": 900, "level": 0.8, "seed": 3}


@pytest.fixture(scope="module", autouse=True)
def no_browser():
    """Printing has its own tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tiller.core.figures.browser.find_browser", lambda: None)
        yield


@pytest.fixture(scope="module")
def written(no_browser, tmp_path_factory):
    dataset = replace(panel(6, 10, simulator=True), name=NAME, credit="Office of Statistics", simulated="Made up.")
    return api.report(dataset, tmp_path_factory.mktemp("report") / "study", **QUICK, **SEARCH)


@pytest.fixture
def copy(written, tmp_path):
    return shutil.copytree(written.folder, tmp_path / "copy")


def text_of(path):
    return path.read_text(encoding="utf-8")


def test_without_a_browser_it_says_so_and_the_page_has_every_figure(written):
    page = text_of(written.folder / "report.html")
    assert NO_BROWSER in repr(written) and NO_BROWSER in page
    for title in ("Data", "Pareto front", "Leaderboard", "The crop model, ML", "Scores of each", "Moran", "What moves"):
        assert f"<h2>{title}" in page
    assert page.count("<figure") == page.count("<img data-chart") + len(list(written.folder.glob("figures/*.svg"))) > 20
    assert "<script>*wheat*" not in page
    assert "Simulated data" in text_of(written.folder / "figures" / "residual-map.svg")


def test_the_name_of_a_users_own_model_stays_text_in_a_figure(written):
    evaluation = written.study.evaluation
    chart = leaderboard(replace(evaluation, metrics=evaluation.metrics.assign(label="<b>Mine</b>")))
    assert {*chart.data[0].y, *chart.layout.yaxis.categoryarray} == {"&lt;b&gt;Mine&lt;/b&gt;"}


def test_each_regions_scores_follow_from_its_predictions(written):
    rows = pd.read_csv(written.folder / "predictions.csv").query("family == 'hybrid' and region == 'R002'")
    scores = pd.read_csv(written.folder / "region_scores.csv").set_index("region").loc["R002"]
    assert scores["n"] == 3 and scores["simulated_yields"]
    assert scores["r2"] == pytest.approx(r2_score(rows["observed"], rows["predicted"]))


def test_the_methods_are_those_that_ran(written):
    methods = text_of(written.folder / "methods.md")
    facts = ["60 yields", "18 held-out yields", "2007–2009", "harvests of 2000–2006", "80% prediction", "up to 900 km"]
    facts += ["population 8", "seed was 3", "alpha = 300", "Office of Statistics", f"pandas {pd.__version__}"]
    assert [fact for fact in facts if fact not in methods] == []
    assert "Auto has" not in methods and "Optuna" not in methods and "bootstrap" not in methods
    assert "Győr &lt;script&gt;*wheat*&lt;/script&gt; | [a](b)" in MarkdownIt().render(methods)

    crop = {"sowing_shift_days": -5, "nitrogen_factor": 0.8, "calibration": "Mine", "calibration_years": [2003]}
    changes = {"outliers": "drop", "scaling": "minmax", "selection": "elimination", "exclude": ["lat"], **crop}
    tested = written.study.settings.evaluation.with_keywords(changes)
    other = replace(written.study, settings=written.study.settings.changed(evaluation=tested), selection=None)
    methods = methods_markdown(other)
    facts = ["were dropped", "from 0 to 1", "Recursive elimination", "by name: lat", "APSIM runs that came with"]
    assert [fact for fact in facts if fact not in methods] == []
    assert "pymoo:" not in methods

    of_the_built_in_model = ["5 days earlier", "multiplied by 0.8", "up to 2003"]
    assert [fact for fact in of_the_built_in_model if fact in methods] == []
    methods = methods_markdown(replace(other, settings=other.settings.with_keywords({"engine": "builtin"})))
    assert [fact for fact in of_the_built_in_model if fact not in methods] == []


def test_the_methods_can_describe_every_model(written):
    tested = written.study.settings.evaluation.changed(models=choosable())
    evaluation = written.study.evaluation
    metrics = evaluation.metrics.head(1).drop(columns="model").merge(pd.DataFrame({"model": choosable()}), how="cross")
    settings = written.study.settings.changed(evaluation=tested)
    methods = methods_markdown(
        replace(written.study, settings=settings, evaluation=replace(evaluation, metrics=metrics))
    )
    assert [name for name in choosable() if f"| {label_of(name)} |" not in methods] == []
    assert "max_depth = 3" in methods and "n_jobs" not in methods


def test_the_command_replays_a_zip_elsewhere_with_no_saved_run(tiller, written, tmp_path, monkeypatch):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "empty"))
    files = [path for path in written.folder.rglob("*") if path.is_file()]
    zipped = to_zip({path.relative_to(written.folder.parent).as_posix(): path.read_bytes() for path in files})
    (tmp_path / "study.zip").write_bytes(zipped)
    done = tiller("report", tmp_path / "study.zip", "--out", tmp_path / "again")
    assert done.code == 0 and "The replay matches" in done.out
    for name in ("predictions.csv", "front.csv", "contributions.csv", "settings.json", "methods.md"):
        assert (tmp_path / "again" / name).read_bytes() == (written.folder / name).read_bytes()


def test_a_zip_that_also_holds_a_replay_opens_as_the_original(written, tmp_path):
    record = (written.folder / "study.json").read_bytes()
    files = {"study/replay/study.json": record, "study/study.json": record, "study/years.csv": b"original"}
    (tmp_path / "study.zip").write_bytes(to_zip(files))
    assert earlier_report(tmp_path / "study.zip").files["years.csv"].content == b"original"


def test_a_replay_of_edited_data_names_the_file_and_fails(tiller, copy, tmp_path):
    yields = pd.read_csv(copy / "data" / "yields.csv")
    yields.loc[0, "yield_t_ha"] += 0.5
    yields.to_csv(copy / "data" / "yields.csv", index=False)
    done = tiller("report", copy, "--out", tmp_path / "again", "--no-search")
    assert done.code == 1
    assert "does not match" in done.out and "data/yields.csv" in done.out and "The settings differ" in done.out


@pytest.mark.parametrize(
    ("other", "difference", "matches"),
    [
        ("a,b\r\nx,1.50\r\ny,\r\n", 0, True),
        ("a,b\nx,1.5000001\ny,\n", 1e-7, True),
        ("a,b\nx,1.501\ny,\n", 1e-3, False),
        ("a,b\nx,1.5\ny,0\n", float("inf"), False),
        ("a,b\nz,1.5\ny,\n", float("inf"), False),
        ("a,b\nx,1.5\n", float("inf"), False),
        ("", float("inf"), False),
    ],
)
def test_tables_match_only_within_rounding(other, difference, matches):
    assert table_difference(b"a,b\nx,1.5\ny,\n", other.encode()) == (pytest.approx(difference), matches)


def test_a_report_writes_over_nothing_of_the_users_own(written, copy, tmp_path):
    dataset = written.study.dataset
    with pytest.raises(DataError, match="write over the report"):
        api.report(copy, copy)
    (copy / "methods.md").write_text("My own words")
    with pytest.raises(DataError, match=r"methods\.md is your own"):
        api.report(dataset, copy)
    save_dataset(dataset, tmp_path / "data")
    with pytest.raises(DataError, match="is your own"):
        api.report(tmp_path / "data", tmp_path)
    with pytest.raises(DataError, match="is the dataset itself"):
        api.report(tmp_path / "data", tmp_path / "data")


def test_bare_yields_and_an_own_regressor_replace_an_earlier_report(copy):
    (copy / "notes.txt").write_text("Mine")
    bare = api.Dataset(name="Bare", yields=panel(2, 8).yields[["region", "year", "yield_t_ha"]])
    report = api.report(bare, copy, models=[BayesianRidge(tol=0.01)])
    assert "nothing to choose among" in text_of(copy / "report.html")
    assert "BayesianRidge(tol=0.01)" in text_of(copy / "methods.md")
    assert not (copy / "front.csv").exists() and not (copy / "data" / "apsim.parquet").exists()
    assert text_of(copy / "notes.txt") == "Mine"
    with pytest.raises(DataError, match="Give them again in Python"):
        earlier_report(copy).settings()
    again = earlier_report(copy).settings([BayesianRidge(tol=0.01)])
    assert again.model_dump_json() == report.study.settings.model_dump_json()


def test_other_models_take_the_place_of_the_one_that_was_mapped(written):
    ran = written.study.settings
    assert ran.with_keywords({"models": ["ridge", "lasso"]}).model == ("hybrid", "ridge")
    changed = ran.with_keywords({"models": ["lasso"]})
    assert changed.model is None and changed.moran.model is None


def test_evaluate_takes_a_reports_settings_and_options_change_them(tiller, written, tmp_path):
    arguments = ("evaluate", written.folder / "data", "--out", tmp_path, "--settings", written.folder / "settings.json")
    assert tiller(*arguments).code == 0
    original = pd.read_csv(written.folder / "predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "predictions.csv"), original)
    assert tiller(*arguments, "--first-test-year", 2009, "--no-borrow").code == 0
    changed = pd.read_csv(tmp_path / "predictions.csv")
    assert set(changed["year"]) == {2009} and set(changed["model"]) == set(original["model"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{'level': 0.8}", "line 1: this is not JSON"),
        ("[1]", "settings by name"),
        (json.dumps({"levle": 0.8}), "levle"),
        (json.dumps({"evaluation": {"level": 8}}), "level"),
        (json.dumps({"evaluation": 3}), "evaluation"),
        (json.dumps({"format_version": 1, "settings": {"models": ["forrest"]}}), "no model called 'forrest'"),
    ],
)
def test_a_bad_file_of_settings_gets_one_message(tiller, written, tmp_path, content, words):
    (tmp_path / "mine.json").write_text(content, encoding="utf-8-sig")
    done = tiller("evaluate", written.folder / "data", "--out", tmp_path / "out", "--settings", tmp_path / "mine.json")
    assert done.code == 2 and "mine.json" in done.err and words in done.err


@pytest.mark.parametrize("answer", [None, Answer(crop="barley")])
def test_a_loaded_dataset_is_not_reported_into_its_own_folder(tmp_path, answer):
    panel(2, 8).yields.to_csv(tmp_path / "harvests.csv", index=False)
    with pytest.raises(DataError, match="is the dataset itself"):
        api.report(api.load_dataset(tmp_path, answer), tmp_path)
