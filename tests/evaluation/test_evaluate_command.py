import pandas as pd
import pytest

from tests.panels import panel


@pytest.fixture
def folder(tmp_path):
    dataset = panel(6, 9, simulator=True)
    for name in ("yields", "regions", "apsim"):
        getattr(dataset, name).to_csv(tmp_path / f"{name}.csv", index=False)
    return tmp_path


def test_the_contract(tiller, folder):
    done = tiller("evaluate", folder, "--out", folder / "out", "--first-test-year", 2007)
    assert done.code == 0 and "APSIM-ML: Auto" in done.out
    predictions = pd.read_csv(folder / "out" / "predictions.csv")
    assert list(predictions)[:8] == ["region", "year", "family", "model", "observed", "predicted", "lower", "upper"]
    assert set(predictions["year"]) == {2007, 2008}
    assert set(predictions["family"]) == {"baseline", "apsim", "ml", "hybrid"}
    assert set(predictions.query("model == 'auto'")["family"]) == {"ml", "hybrid"}
    assert {"metrics.csv", "regions.csv", "moran.csv"} <= {path.name for path in (folder / "out").iterdir()}


def test_further_analyses(tiller, folder):
    options = ("--models", "lasso", "--ablation", "groups", "--daily", "--importance", "--outliers", "clip")
    assert tiller("evaluate", folder, "--out", folder / "out", *options).code == 0
    assert "crop" in set(pd.read_csv(folder / "out" / "ablation.csv")["without"])
    assert "harvest_r2" in pd.read_csv(folder / "out" / "daily_metrics.csv")
    assert set(pd.read_csv(folder / "out" / "importance.csv")["model"]) == {"lasso"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--models", "forrest"), "no model called 'forrest'"),
        (("--first-test-year", 2001), "from 2003 to 2008"),
        (("--exclude", "decoy"), "Did you mean"),
        (("--engine", "builtin"), "weather"),
    ],
)
def test_bad_input_gets_one_message(tiller, folder, options, words):
    done = tiller("evaluate", folder, "--out", folder / "out", *options)
    assert done.code == 2 and words in done.err
    assert not (folder / "out").exists()


def test_scores_never_replace_the_datasets_own_regions(tiller, folder):
    done = tiller("evaluate", folder, "--out", folder)
    assert done.code == 2 and "lat" in pd.read_csv(folder / "regions.csv")


@pytest.mark.parametrize("command", ["evaluate", "explain", "select", "transfer --region A", "forecast"])
def test_no_command_writes_its_results_among_the_data(tiller, tmp_path, command):
    assert "dataset's own folder" in tiller(*command.split(), tmp_path, "--out", tmp_path).err
