import io
import json
import zipfile

from tests.panels import panel
from tiller.core.figures.theme import OBSERVED
from tiller.pages.parts.common import figure_files, show


def test_the_export_has_the_users_choices_and_figures_keep_their_ink(dashboard, monkeypatch):
    files, figures = {}, {}
    monkeypatch.setattr("tiller.core.figures.browser.find_browser", lambda: None)
    monkeypatch.setattr(show, "download", lambda label, content, name, **options: files.update({label: content}))
    monkeypatch.setattr(figure_files, "offer", lambda make, name, *rest: figures.update({name: make}))
    dataset = panel(6, 9, decoys=0)
    tiller = dashboard(dataset)
    choices = {
        f"EvaluationSettings-{dataset.id}": {"models": ["ridge"], "borrow": False},
        f"SelectionSettings-{dataset.id}": {"pool": 2, "search": {"most": 3, "population": 8, "generations": 1}},
        f"MoranSettings-{dataset.id}": {"weights": "nearest"},
    }
    tiller.store(**choices, model="baseline/trend")
    tiller.open("counties").click("Test the models")
    assert "Over 3 test years" in tiller.text() and "Download the study" not in files
    assert OBSERVED in [trace.line.color for trace in figures["county-history"]().data]

    tiller.click("Export this study")
    assert tiller.errors() == []
    assert "none was found" in tiller.text()
    study = zipfile.ZipFile(io.BytesIO(files["Download the study"]()))
    assert {"report.html", "methods.md", "predictions.csv", "front.csv", "data/yields.csv"} <= set(study.namelist())
    settings = json.loads(study.read("settings.json"))
    assert settings["model"] == ["baseline", "trend"] and settings["evaluation"]["borrow"] is False
    assert settings["pareto"]["pool"] == 2 and settings["moran"]["weights"] == "nearest"
