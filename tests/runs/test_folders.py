import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tiller.core.errors import user_message
from tiller.core.runs import folders
from tiller.core.runs.folders import atomic_folder, sweep_drafts, write_atomically, write_together

OLD = {"forecast.csv": b"old table", "briefing.html": b"old page", "figures/mine.svg": b"the user's own"}
NEW = {"forecast.csv": b"new table", "briefing.html": b"new page", "figures/map.svg": b"new map"}
MOVES = 6  # two old files go aside, the draft is marked ready, three new files move in
KILLED_AT_A_MOVE = """
import os, pathlib, sys
from tiller.core.runs import folders
out, moves, move = pathlib.Path(sys.argv[1]), iter(range(int(sys.argv[2]))), folders._move
folders._move = lambda *places: os._exit(9) if next(moves, None) is None else move(*places)
"""


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def killed(folder, moves, code):
    assert subprocess.call([sys.executable, "-c", KILLED_AT_A_MOVE + code, folder, str(moves)], cwd=folders.ROOT) == 9


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "RENAME_PAUSES_SECONDS", (0, 0, 0))
    write_together(tmp_path / "out", OLD)
    return tmp_path / "out"


def refuse_renames(monkeypatch, is_refused, code=errno.EACCES):
    replace = Path.replace

    def guarded(source, destination):
        if is_refused(source):
            raise OSError(code, os.strerror(code), str(source), None, str(destination))
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", guarded)


def test_a_set_of_files_replaces_its_namesakes_and_nothing_else(out):
    write_together(out, NEW)
    assert contents(out) == OLD | NEW


@pytest.mark.parametrize("failing", range(MOVES))
def test_a_failure_at_any_step_leaves_the_old_set(out, monkeypatch, failing):
    steps = iter(range(100))
    refuse_renames(monkeypatch, lambda source: next(steps) == failing, errno.EIO)
    with pytest.raises(OSError) as raised:
        write_together(out, NEW)
    assert contents(out) == OLD
    assert folders.DRAFT not in user_message(raised.value)


def test_a_file_that_is_open_in_excel_is_named(out, monkeypatch):
    refuse_renames(monkeypatch, lambda source: source == out / "briefing.html")
    with pytest.raises(PermissionError) as raised:
        write_together(out, NEW)
    assert f"such as Excel, or you may not change it ({out / 'briefing.html'})" in user_message(raised.value)
    assert contents(out) == OLD


def test_a_rename_that_is_blocked_for_a_moment_is_tried_again(out, monkeypatch):
    tries = iter(range(100))
    refuse_renames(monkeypatch, lambda source: next(tries) % 3 < 2)
    write_together(out, NEW)
    write_atomically(out / "one.txt", b"1")
    assert contents(out) == OLD | NEW | {"one.txt": b"1"}


def test_a_folder_in_a_files_place_is_not_replaced(out):
    with pytest.raises(IsADirectoryError):
        write_together(out, {"forecast.csv": b"new", "figures": b"a file"})
    assert contents(out) == OLD


@pytest.mark.parametrize(("moves", "whole"), [(1, OLD), (2, OLD), (3, OLD | NEW), (5, OLD | NEW)])
def test_after_a_kill_the_next_write_finds_one_whole_set(out, moves, whole):
    killed(out, moves, f"folders.write_together(out, {NEW})")
    write_atomically(out / "next.txt", b"")
    assert contents(out) == whole | {"next.txt": b""}


def test_a_folder_that_a_kill_caught_moved_aside_comes_back(out):
    killed(out, 1, "with folders.atomic_folder(out): pass")
    assert not out.exists()
    sweep_drafts(out.parent)
    assert list(out.parent.iterdir()) == [out]
    assert contents(out) == OLD


def test_a_sweep_spares_live_drafts_and_lookalikes(out):
    (out / ".draft-notes").mkdir()
    with atomic_folder(out / "live") as draft:
        sweep_drafts(out)
        assert draft.is_dir()
    assert (out / ".draft-notes").is_dir()


def test_results_have_the_permissions_of_any_new_file_or_of_the_one_they_replace(out):
    (out / "plain").mkdir()
    (out / "plain.txt").touch()
    (out / "forecast.csv").chmod(0o600)
    private = (out / "forecast.csv").stat().st_mode
    write_together(out, NEW)
    with atomic_folder(out / "made") as draft:
        assert {parent.stat().st_mode for parent in draft.parents[:2]} == {(out / "plain").stat().st_mode}
    assert (out / "made").stat().st_mode == (out / "plain").stat().st_mode
    assert (out / "briefing.html").stat().st_mode == (out / "plain.txt").stat().st_mode
    assert (out / "forecast.csv").stat().st_mode == private
