import gc
import os
from dataclasses import replace
from functools import partial

import pytest
from pandas.testing import assert_frame_equal

from benchmarks import made_up
from tests import toy
from tiller.core.data import compact
from tiller.core.runs.analysis import quiet
from tiller.core.runs.mapped import file_of, mapped, sweep_mapped
from tiller.core.runs.worker import Worker


@pytest.fixture
def long(monkeypatch, tmp_path):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path))
    monkeypatch.setattr(compact, "LONG_ROWS", 2000)
    return made_up.dataset(3, first_year=2017)


def test_a_worker_reads_the_same_weather_from_the_servers_own_files(long, tmp_path):
    shared = replace(long, weather=mapped(long.weather))
    assert (shared.fingerprint, shared.notes) == (long.fingerprint, long.notes)
    worker = Worker()
    try:
        weather, files = worker.run(partial(toy.with_its_files, shared.weather), quiet)
        later_rows, no_files = worker.run(partial(toy.with_its_files, shared.weather[100:]), quiet)
    finally:
        worker.stop()
    assert_frame_equal(weather, long.weather)
    assert files == set((tmp_path / "mapped").iterdir()) and len(files) == weather.shape[1] - 1
    assert_frame_equal(later_rows, long.weather[100:])
    assert not no_files


def test_the_files_go_with_the_table_or_after_a_kill(long, tmp_path):
    (tmp_path / "mapped").mkdir()
    (tmp_path / "mapped" / "99999999-left").touch()
    (tmp_path / "mapped" / f"{os.getpid()}-left_before_a_container_restarted").touch()
    rain = mapped(long.weather)["rain_mm"].to_numpy()
    sweep_mapped()
    gc.collect()
    assert list((tmp_path / "mapped").iterdir()) == [file_of(rain)]
    del rain
    assert list((tmp_path / "mapped").iterdir()) == []


def test_with_no_room_on_disk_the_table_stays_in_memory(long, tmp_path):
    (tmp_path / "mapped").touch()
    assert mapped(long.weather) is long.weather


def test_at_a_shared_servers_limit_the_table_stays_in_memory(long, tmp_path, monkeypatch):
    monkeypatch.setenv("TILLER_TOTAL_MB", "0.01")
    assert file_of(mapped(long.weather)["rain_mm"].to_numpy())
    (tmp_path / "visitors").mkdir()
    assert mapped(long.weather) is long.weather
