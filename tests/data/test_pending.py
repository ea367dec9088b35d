import os
import time

import pytest

from tiller.core.data.files import File
from tiller.core.data.pending import PendingFiles
from tiller.core.errors import DataError
from tiller.core.runs.workspace import Workspace, visitors_folder


@pytest.fixture(autouse=True)
def small_server(tmp_path, monkeypatch):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path))
    monkeypatch.setenv("TILLER_STORAGE_MB", "0.01")
    monkeypatch.setenv("TILLER_TOTAL_MB", "0.028")  # a quarter is set aside for recent runs


def uploads_of(visitor):
    return PendingFiles(Workspace(visitors_folder() / visitor), "import")


def test_files_and_note_outlast_their_handle_and_a_mended_file_takes_its_namesakes_place(tmp_path):
    uploads_of("anna").add([File("a.csv", b"1" * 6000), File("../../../b.csv", b"2")])
    uploads_of("anna").write_note({"unit": "kg/ha"})
    version = uploads_of("anna").version
    uploads_of("anna").add([File("a.csv", b"3" * 6000)])
    anna = uploads_of("anna")
    assert anna.files() == [File("a.csv", b"3" * 6000), File("../../../b.csv", b"2")]
    assert anna.version != version
    assert anna.read_note() == {"unit": "kg/ha"}
    assert uploads_of("ben").names() == []
    anna.remove("a.csv")
    assert anna.names() == ["../../../b.csv"]
    anna.clear()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_only_the_files_that_were_used_are_dropped():
    anna = uploads_of("anna")
    anna.add([File("a.csv", b"1"), File("b.csv", b"2")])
    used = anna.paths()
    later = [File("b.csv", b"mended"), File("c.csv", b"3")]
    anna.add(later)
    anna.drop(used)
    assert anna.files() == later


def test_an_upload_past_either_limit_is_refused_and_takes_nobodys_place():
    for visitor in ("anna", "ben"):
        uploads_of(visitor).add([File("a.csv", bytes(8000))])
    with pytest.raises(DataError, match="TILLER_STORAGE_MB"):
        uploads_of("anna").add([File("b.csv", bytes(3000))])
    with pytest.raises(DataError, match="TILLER_TOTAL_MB"):
        uploads_of("cleo").add([File("a.csv", bytes(8000))])
    assert [uploads_of(visitor).names() for visitor in ("anna", "ben", "cleo")] == [["a.csv"], ["a.csv"], []]


def test_uploads_forgotten_for_a_day_give_up_their_room():
    two_days_ago = time.time() - 48 * 3600
    for visitor in ("anna", "ben"):
        uploads_of(visitor).add([File("a.csv", bytes(8000))])
        os.utime(uploads_of(visitor).folder, (two_days_ago, two_days_ago))
    assert uploads_of("ben").names() == ["a.csv"]
    uploads_of("cleo").add([File("a.csv", bytes(8000))])
    assert [uploads_of(visitor).names() for visitor in ("anna", "ben", "cleo")] == [[], ["a.csv"], ["a.csv"]]


def test_fetched_weather_gives_way_to_an_upload(tmp_path):
    (tmp_path / "weather").mkdir()
    (tmp_path / "weather" / "cell.csv").write_bytes(bytes(12_000))
    uploads_of("anna").add([File("a.csv", bytes(8000))])
    assert (tmp_path / "weather").exists()
    uploads_of("ben").add([File("a.csv", bytes(8000))])
    assert not (tmp_path / "weather").exists()
