import json
from pathlib import Path

from scripts import make_api_reference

NOTEBOOK = Path(__file__).parents[2] / "docs" / "own-model.ipynb"


def test_the_notebook_goes_from_frames_to_figures(own_browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["result"].score("hybrid", "PCA + Bayes")["n"] == 22 * 5
    assert len(list(tmp_path.glob("figures/*"))) == 9
    assert "APSIM-ML: PCA + Bayes" in (tmp_path / "figures" / "leaderboard.svg").read_text(encoding="utf-8")


def test_the_api_reference_is_current():
    written = make_api_reference.PAGE.read_text(encoding="utf-8")
    assert written == make_api_reference.reference(), "Run `python scripts/make_api_reference.py`."
