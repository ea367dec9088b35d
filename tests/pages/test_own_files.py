"""Uploads, cultivars, and files that are damaged."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.panels import panel
from tiller.core.calibration.cultivars import CalibratedCultivar, save_cultivar
from tiller.core.calibration.workbook import trial_workbook
from tiller.core.crop.engine import BUILTIN_LABEL
from tiller.core.crop.scenarios import Scenario
from tiller.core.data.store import keep_dataset, save_dataset
from tiller.core.evaluation.evaluate import EvaluationSettings
from tiller.pages.parts.common.cultivars import is_grown

RED = CalibratedCultivar(name="Red", engine=BUILTIN_LABEL, values=(("rue", 1.4),))


@pytest.fixture
def tiller(dashboard, workers):
    """Its jobs never end, so that these tests see what would be run without growing a crop."""
    workers.are_held = True
    return dashboard()


def scenarios_run(workers):
    (job,) = workers.under_way()
    return workers.settings_of(job).scenarios


def test_a_new_scenario_has_the_cultivar_of_the_first_until_it_goes_back_to_the_sites_own(tiller, workers):
    save_cultivar(RED, tiller.workspace)
    tiller.open("crop_model").set("Calibrated cultivar", "Red").click("Add a scenario")
    red = Scenario(parameters=RED.values, calibration="Red")
    assert scenarios_run(workers) == (red, red.changed(warming_c=2))
    tiller.click("Back to the site's own")
    assert scenarios_run(workers) == (Scenario(), red.changed(warming_c=2))
    assert tiller.widget("Calibrated cultivar").value == ""


def test_a_crop_can_be_grown_for_its_harvest_alone(dashboard):
    tiller = dashboard()
    tiller.open("crop_model").set("Keep the daily output as well as the harvest", False)
    assert "kept only the harvest" in tiller.text()


def test_loose_choices_of_the_first_release_become_settings(tiller, workers):
    save_cultivar(RED, tiller.workspace)
    scenarios = {"crop-scenario-count": 2, "Scenario-B": {"warming_c": 3}, "crop-calibrated-B": "Red"}
    target = {f"transfer-target-{panel().id}": "R002", f"transfer-sources-{panel().id}-R002": ["R004"]}
    tiller.store(
        **scenarios, **target, **{"transfer-own-sources": True, "field-source": "own", "field-crs": "EPSG:32611"}
    )
    tiller.open("crop_model")
    assert scenarios_run(workers) == (Scenario(), Scenario(warming_c=3, parameters=RED.values, calibration="Red"))
    assert tiller.go("field_soil").changes() == ["Coordinate system: EPSG:32611"]
    assert tiller.go("transfer").changes() == ["Target: R002", "Sources: R004"]
    assert tiller.click("usual settings").open("transfer").changes() == []


def test_a_deleted_cultivar_leaves_the_models_and_scenarios_and_its_namesake_is_not_in_use(tiller, workers):
    save_cultivar(RED, tiller.workspace)
    grown = EvaluationSettings().with_keywords({"crop": RED.apply()})
    tiller.store(**{f"EvaluationSettings-{panel().id}": grown.model_dump(mode="json"), "calibration-step": "5 Use"})
    assert tiller.open("compare").changes() == ["Calibrated cultivar: Red"]
    tiller.go("crop_model").set("Calibrated cultivar", "Red")
    assert "In use by the models" in tiller.go("calibration").text()
    tiller.screen_after_click("Delete")
    assert "Deleted the cultivar “Red”" in tiller.confirm().text()

    namesake = RED.changed(values=(("rue", 1.1),))
    save_cultivar(namesake, tiller.workspace)
    assert "In use by the models" not in tiller.settle().text()
    assert not is_grown(namesake, grown.features.crop)
    assert tiller.go("compare").changes() == []
    assert tiller.go("crop_model").widget("Calibrated cultivar").value == ""


def test_uploaded_seasons_survive_a_reload_and_a_bad_upload(tiller):
    tiller.open("crop_model").set("Site", "My own seasons").upload("Farm.xlsx", trial_workbook())
    assert "In use: “Farm”" in tiller.open("crop_model").text()
    tiller.screen.file_uploader[0].upload("notes.csv", b"a,b\n1,2\n")
    tiller.screen.run()
    assert len(tiller.errors()) == 1 and "In use: “Farm”" in tiller.text()


def test_a_revised_trial_replaces_the_first(tiller):
    tiller.open("calibration").set("Observations", "My own trial").upload("Farm.xlsx", trial_workbook())
    tiller.upload("Farm revised.xlsx", trial_workbook())
    assert tiller.errors() == []
    assert "Farm revised: 12 measurements" in tiller.text()


def samples(yield_heading):
    numbers = np.random.default_rng(0).uniform(1, 90, (60, 4)).round(1)
    return pd.DataFrame(numbers, columns=["x", "y", "clay_pct", yield_heading]).to_csv(index=False).encode()


def test_a_typed_yield_column_goes_with_its_file(tiller, workers):
    tiller.store(**{"field-source": "own"})
    tiller.open("field_soil").upload("first.csv", samples("hozam")).set("Yield column", "hozam")
    assert tiller.changes() == ["Yield column: hozam"]
    tiller.click("Remove").upload("second.csv", samples("yield"))
    assert tiller.errors() == tiller.changes() == []
    assert workers.requests[-1].data.name == "second.csv"


def test_a_monitor_file_alone_gets_its_map_and_its_cleaning(dashboard, shared):
    tiller = dashboard()
    tiller.store(**{"field-source": "own"})
    tiller.open("field_soil").upload("monitor.csv", (shared / "uploads" / "yield_monitor.csv").read_bytes())
    assert "of 1,543 yield points" in tiller.text() and "explain none" not in tiller.text()
    assert tiller.maps()


def test_a_damaged_dataset_can_be_deleted(tiller):
    folder = keep_dataset(replace(panel(seed=1), name="Broken"), tiller.workspace)
    (folder / "weather.parquet").write_bytes(b"PAR1 and then nothing")
    tiller.open("runs").set("Dataset", "saved:Broken").go("overview")
    assert "weather.parquet" in tiller.errors()[0]
    tiller.screen_after_click("Delete")
    assert "Deleted the dataset “Broken”" in tiller.confirm().text()
    assert tiller.errors() == [] and not folder.exists()


def test_damaged_choices_give_the_defaults(tiller):
    names = ["dataset", "county", "opened-run", "lesson", "runs-ticked", "data-view", "field-files", "field-source"]
    names += ["crop-scenario-count", f"EvaluationSettings-{panel().id}", f"Issue-{panel().id}"]
    for nonsense in (["x"], {"x": []}, 7):
        tiller.store(**dict.fromkeys(names, nonsense))
        tiller.open("data")
        for page in ("data", "overview", "forecast", "runs"):
            assert tiller.go(page).errors() == [], (nonsense, page)


def test_real_data_is_offered_first_and_is_the_default_once_downloaded(dashboard, workers, monkeypatch, tmp_path):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "home"))
    workers.are_held = True
    tiller = dashboard(replace(panel(), simulated="Made up for a test."), real=True)
    assert tiller.open("overview").buttons("Use real data")
    save_dataset(replace(panel(seed=2), name="Hungary"), tmp_path / "home" / "examples" / "hungary")
    assert "Wheat yield: Hungary" in tiller.open("overview").text()
    assert not tiller.buttons("Use real data")


def test_datasets_go_by_their_own_names_and_examples_fold_away(tiller):
    assert "Examples" not in [folded.label for folded in tiller.open("data").screen.get("expander")]
    keep_dataset(replace(panel(), name="France, soft wheat (2024)"), tiller.workspace)
    assert tiller.settle().widget("Dataset").options[:2] == ["France, soft wheat (2024)", "Made up"]
    assert "Examples" in [folded.label for folded in [*tiller.screen.expander, *tiller.screen.status]]


def test_a_refusal_stays_until_the_next_upload_or_another_page(tiller, monkeypatch):
    monkeypatch.setenv("TILLER_STORAGE_MB", "1")
    tiller.open("data").upload("large.csv", bytes(2_000_000)).settle()
    assert ["no room for these 2 MB" in error for error in tiller.errors()] == [True]
    assert not tiller.go("runs").go("data").errors()
    tiller.upload("large.csv", bytes(2_000_000)).upload("small.csv", b"region,year,yield_t_ha\nA,2020,4\n")
    assert not any("no room" in error for error in tiller.errors())


def test_a_link_that_cannot_be_followed_keeps_saying_so(tiller):
    tiller.open("runs").screen.query_params.update(dataset="offered:gone")
    assert ["offered:gone" in error for error in tiller.settle().settle().errors()] == [True]
