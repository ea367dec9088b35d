import errno
import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.panels import panel
from tests.toy import Scaled, ScaleSettings, scale
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.runs.analysis import quiet
from tiller.core.runs.export import to_csv, to_xlsx
from tiller.core.runs.folders import DRAFT, atomic_folder, sweep_drafts
from tiller.core.runs.recent import RunRequest, compute_and_save, recent_folder
from tiller.core.runs.saved import open_run
from tiller.core.runs.workspace import Workspace

DATA = pd.DataFrame({"region": ["01001", "=A"], "value": [1.0, 2.5]})


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path))


def computed(data=DATA, **settings):
    request = RunRequest(scale, data, ScaleSettings(**settings))
    request.compute()
    return request


def test_the_same_data_and_settings_find_the_saved_run():
    computed()
    again = RunRequest(scale, DATA.copy(), ScaleSettings()).saved()
    assert again.rows.to_dict("list") == {"region": ["01001", "=A"], "value": [2.0, 5.0]}
    assert (again.total, again.labels) == (7.0, ("a", "b"))


def test_other_data_settings_or_code_do_not(monkeypatch):
    computed()
    assert RunRequest(scale, DATA.assign(value=[1.0, 2.6]), ScaleSettings()).saved() is None
    assert RunRequest(scale, DATA, ScaleSettings(seed=1)).saved() is None
    monkeypatch.setattr("tiller.core.runs.recent.code_fingerprint", lambda: "edited")
    assert RunRequest(scale, DATA, ScaleSettings()).saved() is None


def test_a_missing_number_survives_saving():
    assert np.isnan(computed(DATA.assign(value=np.nan)).saved().total)


@pytest.mark.parametrize("file", ["run.json", "rows.parquet"])
def test_a_damaged_run_is_named_and_others_still_open(file):
    good, bad = computed(), computed(factor=3)
    (bad.folder / file).write_bytes((bad.folder / file).read_bytes()[:-9])
    with pytest.raises(DataError, match=f"damaged: its {file}"):
        bad.saved()
    assert bad.saved() is None
    assert good.saved().total == 7


def test_a_run_from_a_newer_format_is_refused():
    folder = computed().folder
    (folder / "run.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(DataError, match="newer Tiller"):
        open_run(folder)


def test_a_full_disk_leaves_no_half_written_run_and_loses_no_result(monkeypatch):
    finished = computed()

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    unsaved = compute_and_save(RunRequest(scale, finished.data, ScaleSettings(factor=3)), quiet)
    assert unsaved.result.total == 10.5
    assert "No space left" in unsaved.reason
    assert list(recent_folder().iterdir()) == [finished.folder]
    assert finished.saved().total == 7


def test_a_command_writes_its_results_although_the_home_cannot_be_written(tiller, tmp_path, monkeypatch):
    save_dataset(panel(), tmp_path / "panel")
    (tmp_path / "file").touch()
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "file" / "home"))
    done = tiller("evaluate", tmp_path / "panel", "--models", "ridge", "--out", tmp_path / "out")
    assert done.code == 0
    assert "could not be saved among the recent runs" in done.err
    assert len(pd.read_csv(tmp_path / "out" / "predictions.csv")) > 0


def test_a_page_is_not_told_the_servers_folders(tmp_path, monkeypatch, caplog):
    (tmp_path / "private").touch()
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "private" / "home"))
    unsaved = compute_and_save(RunRequest(scale, DATA, ScaleSettings(factor=3)), quiet)
    assert "could not be read or written" in unsaved.reason
    assert tmp_path.name not in unsaved.reason
    assert tmp_path.name in caplog.text


def test_choices_that_cannot_be_read_just_now_are_not_written_over(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(errno.EACCES, "in use")

    workspace = Workspace(tmp_path)
    workspace.update("choices", {"commentary": "Rust in the south."})
    with monkeypatch.context() as busy, pytest.raises(PermissionError):
        busy.setattr(Path, "read_bytes", refuse)
        workspace.update("choices", {"view": "Issues"})
    assert workspace.read("choices") == {"commentary": "Rust in the south."}


def test_a_failed_replacement_keeps_the_old_folder(tmp_path):
    with atomic_folder(tmp_path / "kept") as draft:
        (draft / "a").write_text("old")
    with pytest.raises(RuntimeError), atomic_folder(tmp_path / "kept") as draft:
        (draft / "a").write_text("new")
        raise RuntimeError
    assert (tmp_path / "kept" / "a").read_text() == "old"


def test_only_the_drafts_of_dead_processes_are_swept(tmp_path):
    dead, live = tmp_path / f"{DRAFT}99999999-k2x_9qzt", tmp_path / f"{DRAFT}{os.getpid()}-k2x_9qzt"
    dead.mkdir()
    live.mkdir()
    sweep_drafts(tmp_path)
    assert (dead.exists(), live.exists()) == (False, True)


def test_the_size_limit_clears_old_runs_but_never_kept_ones(monkeypatch):
    workspace, first = Workspace(), computed()
    workspace.keep(open_run(first.folder), "My run")
    monkeypatch.setenv("TILLER_STORAGE_MB", "0.001")
    second = computed(factor=3)
    assert first.saved() is None
    with pytest.raises(DataError, match="no room"):
        workspace.keep(open_run(second.folder), "One too many")
    (kept,) = map(open_run, workspace.kept_runs())
    assert (kept.record.name, kept.result(Scaled).total) == ("My run", 7)


def test_downloads_keep_text_as_text():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "-2", None], "value": [-1.5, 2, 3, 4]})
    assert to_csv(table).decode("utf-8-sig").splitlines() == ["'=name,value", "'=1+1,-1.5", "'@x,2.0", "-2,3.0", ",4.0"]
    sheet = pd.read_excel(io.BytesIO(to_xlsx({"Table": table})), engine="calamine")
    assert sheet["=name"][0] == "=1+1"


def test_a_csv_for_excel_starts_with_a_byte_order_mark():
    table = pd.DataFrame({"name": ["Győr"]})
    assert to_csv(table) == b"\xef\xbb\xbfname\nGy\xc5\x91r\n"
    assert to_csv(table, for_excel=False) == b"name\nGy\xc5\x91r\n"
