import io

import pandas as pd
import pytest
from pytest import approx

from core.calibration.example import FOLDER, example_trial
from core.calibration.trials import read_trial
from core.calibration.workbook import trial_workbook
from core.crop.builtin import BuiltinEngine
from core.crop.engine import run_seasons
from core.data.files import File, files_at
from core.errors import DataError
from core.runs.export import to_xlsx

SEASON = "Durum wheat 2001"


def filled_in(**sheets):
    template = pd.read_excel(io.BytesIO(trial_workbook()), sheet_name=None, engine="calamine")
    return read_trial(
        [File("mine.xlsx", to_xlsx(template | {name: pd.DataFrame(rows) for name, rows in sheets.items()}))]
    )


def test_the_example_holds_what_was_measured():
    counts = example_trial().observed.groupby(["season", "variable"]).size()
    assert counts["Common wheat 1995"][["lai", "biomass_kg_ha"]].tolist() == [14, 19]
    assert counts[SEASON][["lai", "biomass_kg_ha", "yield_kg_ha"]].tolist() == [3, 4, 1]
    assert set(run_seasons(BuiltinEngine(), example_trial()).harvest["status"]) == {"harvested"}


def test_the_example_is_what_its_script_writes(shared, tmp_path, monkeypatch):
    from scripts import make_trial

    monkeypatch.setattr(make_trial, "FOLDER", tmp_path)
    make_trial.main(shared / "examples" / "trials")
    assert [file.text().splitlines() for file in files_at(tmp_path)] == [
        file.text().splitlines() for file in files_at(FOLDER)
    ]


def test_the_workbook_runs_as_it_is_on_a_preset_soil():
    trial = read_trial([File("trial.xlsx", trial_workbook())])
    assert trial.seasons["soil"].tolist() == ["loam"]
    assert run_seasons(BuiltinEngine(), trial).harvest["status"].tolist() == ["harvested"]


def test_leaves_become_leaf_area_and_dates_become_days():
    leaves = {"season": SEASON, "date": "2001-03-20", "plant": [1, 1, 2], "length_mm": 200, "width_mm": [10, 15, 20]}
    trial = filled_in(leaves=leaves, stages={"season": [SEASON], "flowering": "2001-05-04"})
    added = trial.observed.tail(2).set_index("variable")["value"]
    assert added["lai"] == approx(0.83 * 0.2 * 0.045 / 2 * 268)
    assert added["flowering_das"] == 190


def test_slips_in_the_field_notes_are_named():
    with pytest.raises(DataError, match="not after the sowing on 2000-10-26"):
        filled_in(stages={"season": [SEASON], "flowering": "2000-05-04"})
    with pytest.raises(DataError, match="Give mm, not cm"):
        filled_in(leaves={"season": [SEASON], "date": "2001-03-20", "plant": 1, "length_mm": 20, "width_mm": 1.5})
