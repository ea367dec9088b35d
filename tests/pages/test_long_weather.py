import gc
import os

from benchmarks import made_up
from tiller.core.data import compact
from tiller.core.data.store import keep_dataset


def test_only_the_present_version_of_a_dataset_has_mapped_files(dashboard, monkeypatch, tmp_path):
    def mapped_files():
        gc.collect()
        return set((tmp_path / "mapped").iterdir())

    monkeypatch.setenv("TILLER_HOME", str(tmp_path))
    (tmp_path / "mapped").mkdir()
    (tmp_path / "mapped" / "99999999-left_by_a_stopped_server").touch()
    board = dashboard().open("runs")
    assert not mapped_files()

    monkeypatch.setattr(compact, "LONG_ROWS", 2000)
    keep_dataset(made_up.dataset(3, first_year=2017), board.workspace)
    folder = next(board.workspace.datasets.glob("[!.]*"))
    board.store(dataset=f"saved:{folder.name}")
    board.open("runs")
    first = mapped_files()
    os.utime(folder / "yields.csv", (0, 0))
    board.open("runs")
    second = mapped_files()
    assert len(second) == len(first) > 0
    assert not first & second

    board.go("data").click("Delete").confirm().go("runs")
    assert not second & mapped_files()
