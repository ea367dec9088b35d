"""Changing the files of a dataset's folder whole or not at all, and taking a change back.

A hidden folder inside it holds a lock, and the last few steps, each with the files as they were before it. A change
and its step are written together. Readers take the lock too, so nobody sees part of a change.
"""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ..errors import DataError
from ..runs.folders import delete_folder, sweep_drafts, write_together

HIDDEN = ".tiller"
STEPS, ORIGINALS = f"{HIDDEN}/undo", f"{HIDDEN}/originals"
STEP, BEFORE = "step.json", "before"
STEPS_KEPT = 3


class Step(BaseModel):
    """One change that can be undone."""

    token: str
    """Shared by the steps that one update made in sibling crops."""
    made: datetime
    changes: tuple[str, ...]
    written: dict[str, int] = {}
    """The CRC-32 of each file that it wrote, by name."""
    is_first: bool = False
    """Whether it made the folder, as the user's version of a dataset that Tiller does not write to."""


def has_history(folder: Path) -> bool:
    return (folder / HIDDEN).is_dir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps every other thread and process out of the folder, and ends any change that a killed one left."""
    (folder / HIDDEN).mkdir(exist_ok=True)
    with FileLock(folder / HIDDEN / "lock"):
        sweep_drafts(folder, is_locked=True)
        yield


@contextmanager
def at_rest(folder: Path) -> Iterator[None]:
    """For a reader: holds off changes. Nothing is written into a folder that has never been changed."""
    if has_history(folder) and os.access(folder / HIDDEN, os.W_OK):
        with locked(folder):
            yield
    else:
        yield


def version_of(folder: Path) -> tuple[tuple[str, int, int, int], ...]:
    """Differs whenever a file directly in the folder has been written, added or removed."""
    files = []
    for path in sorted(folder.glob("[!.]*")):
        with suppress(FileNotFoundError):  # it is being replaced
            state = path.stat()
            files.append((path.name, state.st_size, state.st_mtime_ns, state.st_ino))
    return tuple(files)


def last_step(folder: Path) -> Step | None:
    """The change that an undo would take back. A damaged record offers none."""
    steps = _step_folders(folder)
    with suppress(OSError, ValidationError):
        return Step.model_validate_json((steps[-1] / STEP).read_bytes()) if steps else None
    return None


def originals(folder: Path) -> list[Path]:
    """The folders that hold the user's own files which changes have taken the place of, the newest first."""
    return sorted((path for path in (folder / ORIGINALS).glob("*") if path.is_dir()), reverse=True)


def first_step_files(step: Step, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """What a new folder holds beside its `files`, if making it is to be undone."""
    return {f"{STEPS}/1/{STEP}": _record(step, files)}


def _record(step: Step, files: Mapping[str, bytes | None]) -> bytes:
    written = {name: zlib.crc32(content) for name, content in files.items() if content is not None}
    return step.model_copy(update={"written": written}).model_dump_json().encode()


def rewrite(folder: Path, files: Mapping[str, bytes | None], step: Step, *, keep_originals: bool) -> None:
    """Write files into a `locked` folder, and delete those whose content is None, as one step.

    With `keep_originals`, the files that go are the user's own work, and a copy of them stays for good.
    """
    old = {name: (folder / name).read_bytes() for name in files if (folder / name).is_file()}
    changed = {name: content for name, content in files.items() if content != old.get(name)}
    replaced = {name: content for name, content in old.items() if name in changed}
    earlier = _step_folders(folder)
    place = f"{STEPS}/{int(earlier[-1].name) + 1 if earlier else 1}"
    records = {f"{place}/{BEFORE}/{name}": content for name, content in replaced.items()}
    records[f"{place}/{STEP}"] = _record(step, changed)
    if keep_originals:
        kept_in = f"{ORIGINALS}/{step.made:%Y-%m-%d %H.%M.%S}"
        records |= {f"{kept_in}/{name}": content for name, content in replaced.items()}
    write_together(folder, changed | records)
    for forgotten in earlier[: max(len(earlier) + 1 - STEPS_KEPT, 0)]:
        with suppress(OSError):  # the change is made, and the next one will try again
            delete_folder(forgotten)


def check_untouched(folder: Path, step: Step) -> None:
    """Refuse to undo a step whose files somebody has edited or added since, because that work would be lost."""
    for name, crc in step.written.items():
        path = folder / Path(name).name
        if path.is_file() and zlib.crc32(path.read_bytes()) != crc:
            raise DataError(f"{path} has been edited since the last change, and an undo would lose that edit.")
    # An undo deletes a folder that the step made, and otherwise puts back the files that the step took away.
    at_risk = folder.glob("[!.]*") if step.is_first else (_step_folders(folder)[-1] / BEFORE).glob("*")
    written = {name.casefold() for name in step.written}
    for path in (folder / file.name for file in at_risk):
        if path.exists() and path.name.casefold() not in written:
            raise DataError(f"{path} has been added since the last change, and an undo would lose it. Move it first.")


def undo_step(folder: Path, step: Step) -> None:
    """Put back the files of a `locked` folder as they were before its last step."""
    place = _step_folders(folder)[-1]
    files: dict[str, bytes | None] = {Path(name).name: None for name in step.written}
    files |= {path.name: path.read_bytes() for path in (place / BEFORE).glob("*")}
    files |= {path.relative_to(folder).as_posix(): None for path in place.rglob("*") if path.is_file()}
    write_together(folder, files)
    with suppress(OSError):  # without its record it is no step any more
        delete_folder(place)


def _step_folders(folder: Path) -> list[Path]:
    steps = [record.parent for record in (folder / STEPS).glob(f"*/{STEP}") if record.parent.name.isdecimal()]
    return sorted(steps, key=lambda step: int(step.name))
