"""Adding files on the Data page: what is shown, what is saved, and what stays."""

from dataclasses import replace

import pytest

from tests.updating.made_up import SHIRES, days, file, harvests
from tiller.core.data.belongings import Belongings
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.data.pending import PendingFiles
from tiller.core.data.siblings import sibling_folders
from tiller.core.data.store import save_dataset
from tiller.core.evaluation.evaluate import EvaluationSettings

DATASET = Dataset(name="Shires", yields=harvests(), regions=SHIRES, weather=days("2020-12-01", "2020-12-31"))
JANUARY = file(days("2021-01-01", "2021-01-31")).content


@pytest.fixture
def tiller(dashboard):
    tiller = dashboard(DATASET)
    tiller.store(**{"data-view": "Notes and rows left out"})
    return tiller.open("data")


def test_added_files_change_the_same_dataset_after_a_preview_and_its_choices_stay(tiller):
    Belongings(DATASET.id, tiller.workspace).keep_settings(EvaluationSettings(models=("ridge",)))
    menu = tiller.widget("Dataset").options
    tiller.upload("january.csv", JANUARY).upload("harvest.csv", b"region,year,yield_t_ha\nAldmoor,2020,4.4\n")
    shown = tiller.open("data").text()
    assert "Weather: added 93 rows" in shown and "corrected 1 value of yield" in shown
    assert not tiller.workspace.datasets.exists()

    tiller.click("Update this dataset").widget("Name").set_value("Midlands")
    tiller.click("Save")
    (folder,) = tiller.workspace.datasets.iterdir()
    saved = load_dataset(folder)
    assert (saved.name, saved.id, len(saved.weather)) == ("Midlands", DATASET.id, 3 * 62)
    assert tiller.widget("Dataset").options == ["Midlands", *menu[1:]]
    assert Belongings(saved.id, tiller.workspace).settings(EvaluationSettings).models == ("ridge",)
    assert not PendingFiles(tiller.workspace, "import").folder.exists()

    for _ in range(2):
        tiller.screen_after_click("Undo")
        tiller.click("Undo this change")
    assert tiller.widget("Dataset").options == menu and tiller.errors() == []


def test_undoing_the_first_change_to_an_offered_dataset_goes_back_to_that_dataset(dashboard, tmp_path):
    tiller = dashboard(DATASET)
    save_dataset(replace(DATASET, name="Fens", id="fens"), tmp_path / "data" / "fens")
    tiller.store(**{"dataset": "offered:fens", "data-view": "Notes and rows left out"})
    tiller.open("data").widget("Name").set_value("Marshes")
    tiller.click("Save").screen_after_click("Undo")
    assert tiller.click("Undo this change").widget("Name").value == "Fens"


def test_several_crops_become_datasets_that_share_one_upload_of_weather(tiller):
    rows = harvests().replace("Aldmoor", "Eastfen").replace("Brackwell", "Westfen")
    both = rows.assign(crop="Rye").to_csv(index=False) + rows.assign(crop="Oats").to_csv(index=False, header=False)
    tiller.upload("grain.csv", both.encode()).set("Import several crops at once", ["Rye", "Oats"])
    tiller.click("Use these 2 datasets")
    assert "shared with “Grain, oats”" in tiller.text()
    tiller.upload("january.csv", JANUARY).click("Update this dataset")
    crops = list(map(load_dataset, sibling_folders(tiller.workspace.datasets / "Grain rye")))
    assert [(dataset.crop, len(dataset.weather)) for dataset in crops] == [("rye", 31), ("oats", 31)]


def test_a_file_uploaded_during_an_update_waits_for_its_own_preview(tiller, monkeypatch):
    monkeypatch.setattr("tiller.pages.parts.data.outcome.QUICK_BYTES", 0)
    tiller.upload("january.csv", JANUARY)
    tiller.workers.are_held = True
    tiller.click("Update this dataset").upload("february.csv", file(days("2021-02-01", "2021-02-28")).content)
    tiller.workers.are_held = False
    assert "Weather: added 84 rows" in tiller.settle().text()
    assert PendingFiles(tiller.workspace, "import").names() == ["february.csv"]
    (folder,) = tiller.workspace.datasets.iterdir()
    assert len(load_dataset(folder).weather) == 3 * 62
