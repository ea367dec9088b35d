"""Where Tiller keeps things, and how it writes them whole or not at all.

Everything is first written in a hidden draft folder beside its place. What it replaces is then moved aside into the
draft, and only when all of that has succeeded does anything new move in.
"""

import errno
import json
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
import psutil

ROOT = Path(__file__).parents[2]
ASSETS = ROOT / "assets"
DRAFT = ".draft-"
DRAFT_NAME = re.compile(re.escape(DRAFT) + r"(?P<pid>\d{1,9})-\w{8}")
DAY_SECONDS = 24 * 3600
# A virus scanner or an indexer holds a new file for a moment, during which Windows refuses to rename it.
RENAME_PAUSES_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
IN_USE = "it is open in another program, such as Excel, or you may not change it"

# Inside a draft: what is being written, the same once its places are free, what it replaces, and the names of those.
NEW, READY, OLD, PLAN = "new", "ready", "old", "plan.json"


def home() -> Path:
    """The folder of saved runs and datasets: `TILLER_HOME`, or the user's data folder."""
    return Path(os.environ.get("TILLER_HOME") or platformdirs.user_data_dir("tiller", appauthor=False))


def write_together(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write all the files into a folder or, if one fails, none. Other files there stay as they are.

    A name may lead into a subfolder, as "figures/map.svg" does. A file whose content is None is deleted.
    """
    for name in files:
        if (folder / name).is_dir():
            raise IsADirectoryError(errno.EISDIR, "a folder has that name", str(folder / name))
    with _draft_in(folder) as draft:
        for name, content in files.items():
            if content is None:
                continue
            with _blamed_on(folder / name):
                (draft / NEW / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / NEW / name).write_bytes(content)
        _swap_in(draft, list(files))


def write_atomically(target: Path, content: bytes) -> None:
    """Write one file. Whoever reads it meanwhile finds either the old content or the new."""
    with _draft_in(target.parent) as draft, _blamed_on(target):
        new = draft / NEW / target.name
        new.write_bytes(content)
        _copy_permissions(target, new)
        _move(new, target)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `target` only if the block finishes."""
    target = target.resolve()
    with _draft_in(target.parent) as draft:
        new = draft / NEW / target.name
        with _blamed_on(target):
            new.mkdir()
            yield new
        _swap_in(draft, [target.name])


def delete_folder(folder: Path) -> None:
    """It goes in one step, so that an interruption cannot leave half of it in place."""
    with _draft_in(folder.parent) as draft, _blamed_on(folder):
        _move(folder, draft / OLD / folder.name)


def sweep_drafts(folder: Path, *, is_locked: bool = False) -> None:
    """Remove what killed processes left half-written in a folder, and put back what they had moved aside.

    Every write does this for the folder that it writes in. A caller for whom the folder `is_locked` against other
    writers knows that every draft in it is abandoned.
    """
    for draft in folder.glob(f"{DRAFT}*"):
        with suppress(OSError, ValueError):  # another process is sweeping too, or the draft is another user's
            if (is_locked and DRAFT_NAME.fullmatch(draft.name)) or _is_abandoned(draft):
                _fill_empty_places(draft)
                _discard(draft)


def folder_bytes(folder: Path) -> int:
    """The size of all the files under a folder, which others may be changing."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_size
    return total


def idle_seconds(path: Path) -> float:
    """The time since a file or folder was last changed."""
    return time.time() - path.stat().st_mtime


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """Not a `tempfile` folder, because on Windows whatever is made in one of those keeps its private permissions."""
    draft = folder / f"{DRAFT}{os.getpid()}-{secrets.token_hex(4)}"
    sweep_drafts(folder)
    try:
        with _blamed_on(folder):
            (draft / NEW).mkdir(parents=True)
        yield draft
    finally:
        with suppress(OSError):  # the draft then stays, with what could not be put back, for a later sweep
            _fill_empty_places(draft)
            _discard(draft)


def _swap_in(draft: Path, names: Sequence[str]) -> None:
    """Move the named files or folders from a draft to the folder that holds it. A failure undoes every move."""
    folder = draft.parent
    moves = []
    for name in names:
        if (folder / name).exists():
            _copy_permissions(folder / name, draft / NEW / name)
            moves.append((folder / name, draft / OLD / name, folder / name))
    moves.append((draft / NEW, draft / READY, folder))
    moves += [(draft / READY / name, folder / name, folder / name) for name in names if (draft / NEW / name).exists()]
    with _blamed_on(folder):
        (draft / PLAN).write_text(json.dumps(names), encoding="utf-8")
    with ExitStack() as undo:
        for source, destination, place in moves:
            with _blamed_on(place):
                _move(source, destination)
            undo.callback(_move, destination, source)
        undo.pop_all()


def _fill_empty_places(draft: Path) -> None:
    """End a swap that was cut short: with the new files if their places had all been freed, or else with the old."""
    if not (draft / PLAN).is_file():
        return
    source = draft / READY if (draft / READY).is_dir() else draft / OLD
    for name in json.loads((draft / PLAN).read_bytes() or b"[]"):
        place = draft.parent / name
        is_inside = place.resolve().is_relative_to(draft.parent.resolve())
        if is_inside and (source / name).exists() and not place.exists():
            _move(source / name, place)
    (draft / PLAN).unlink()


def _is_abandoned(draft: Path) -> bool:
    """After a day the number of its process may well belong to another."""
    named = DRAFT_NAME.fullmatch(draft.name)
    if named is None or not draft.is_dir():
        return False
    return not psutil.pid_exists(int(named["pid"])) or idle_seconds(draft) > DAY_SECONDS


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    for pause in RENAME_PAUSES_SECONDS:
        with suppress(PermissionError):
            source.replace(destination)
            return
        time.sleep(pause)
    raise PermissionError(errno.EACCES, IN_USE)


def _copy_permissions(old: Path, new: Path) -> None:
    """What its owner has made private stays so. On Windows a file takes its permissions from its folder."""
    if os.name == "posix":
        with suppress(OSError):  # there is nothing old, or the disk has no permissions
            new.chmod(stat.S_IMODE(old.stat().st_mode) | stat.S_IWUSR)


def _discard(draft: Path) -> None:
    if os.name == "nt":  # it refuses to delete a file that is marked read-only
        for path in draft.rglob("*"):
            path.chmod(stat.S_IWRITE)
    shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _blamed_on(place: Path) -> Iterator[None]:
    """An error in a draft names the user's own file or folder instead."""
    try:
        yield
    except OSError as error:
        if error.filename is None or DRAFT in str(error.filename):
            error.filename = str(place)
        raise
