"""One user's own things: datasets, kept runs, the list of their recent runs and their choices."""

import json
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import DataError
from .folders import DAY_SECONDS, atomic_folder, delete_folder, folder_bytes, home, idle_seconds, write_atomically
from .recent import recent_folder
from .room import MB, VISITORS, recent_limit_bytes, storage_limit_bytes, total_limit_bytes
from .saved import SavedRun, write_record

RECENT_RUNS_LISTED = 100
SAVED_WORK = (
    "datasets",
    "runs",
    "field",
    "trial",
    "seasons",
    "cultivars",
    "pending",
    "lessons",
    "classes",
    "belongings",
)
CACHES = ("weather", "downloads")
"""Folders in the home with what Tiller has fetched, and can fetch again."""
PENDING_SECONDS = DAY_SECONDS
# On Windows a file cannot be replaced while another thread reads it.
_NOTES_LOCK = threading.RLock()


def visitors_folder() -> Path:
    """Holds the workspace of each visitor of a shared server."""
    return home() / VISITORS


@dataclass(frozen=True)
class Workspace:
    """By default the local user's. Each visitor of a shared server has a folder of their own."""

    folder: Path = field(default_factory=home)

    @property
    def datasets(self) -> Path:
        return self.folder / "datasets"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def pending(self) -> Path:
        """Holds a folder for each set of uploads that waits to be checked and used."""
        return self.folder / "pending"

    @property
    def is_visitors(self) -> bool:
        return self.folder.parent == visitors_folder()

    def has_saved_work(self) -> bool:
        return any(self.datasets.glob("[!.]*")) or any(self.runs.glob("[!.]*"))

    def check_room(self, new_bytes: int = 0) -> None:
        """Refuse to save more once a limit is reached. No saved work is ever deleted to make room."""
        self.drop_forgotten_uploads()
        used = sum(folder_bytes(self.folder / name) for name in SAVED_WORK)
        if used + new_bytes > storage_limit_bytes():
            who = "ask the server's owner to " if self.is_visitors else ""
            if new_bytes > storage_limit_bytes():
                raise DataError(
                    f"There is no room for these {new_bytes / MB:,.0f} MB: your uploads and kept runs may take "
                    f"{storage_limit_bytes() / MB:,.0f} MB in all. Use less data, or {who}raise TILLER_STORAGE_MB."
                )
            raise DataError(
                f"Your uploads and kept runs take {used / MB:,.0f} MB of the {storage_limit_bytes() / MB:,.0f} MB "
                f"allowed, which leaves no room for this. Delete some on the Data or Runs page, or {who}raise "
                "TILLER_STORAGE_MB."
            )
        if self.is_visitors:
            visitors_folder().mkdir(parents=True, exist_ok=True)
            _check_room_for_all(new_bytes)

    def drop_forgotten_uploads(self) -> None:
        """Delete the pending uploads that their owner has not looked at for a day."""
        for folder in self.pending.glob("[!.]*"):
            with suppress(OSError):
                if idle_seconds(folder) > PENDING_SECONDS:
                    delete_folder(folder)

    def keep(self, run: SavedRun, name: str, beside: Mapping[str, bytes] | None = None) -> None:
        """Copy a run to where it stays until its owner deletes it, with any further files that showing it takes."""
        files = beside or {}
        self.check_room(folder_bytes(run.folder) + sum(map(len, files.values())))
        with atomic_folder(self.runs / run.folder.name) as draft:
            shutil.copytree(run.folder, draft, dirs_exist_ok=True)
            write_record(draft, run.record.model_copy(update={"name": name}))
            for file_name, content in files.items():
                (draft / file_name).write_bytes(content)

    def delete(self, key: str) -> None:
        """Delete a run, kept or not. Its copy among the recent runs stays only while another visitor lists it."""
        with _NOTES_LOCK:
            self.write("history", {"keys": [other for other in self._history() if other != key]})
        folders = [self.runs / key]
        if not any(key in Workspace(folder)._history() for folder in visitors_folder().glob("*")):
            folders.append(recent_folder() / key)
        for folder in folders:
            if folder.is_dir():
                delete_folder(folder)

    def kept_runs(self) -> list[Path]:
        return sorted(self.runs.glob("[!.]*"), key=lambda run: run.stat().st_mtime, reverse=True)

    def recent_runs(self) -> list[Path]:
        """The runs that this user has seen and that are still stored, newest first."""
        folders = (recent_folder() / key for key in self._history())
        return [folder for folder in folders if folder.is_dir()]

    def note_run(self, key: str) -> None:
        with _NOTES_LOCK:
            keys = self._history()
            if key not in keys:
                self.write("history", {"keys": [key, *keys][:RECENT_RUNS_LISTED]})

    def _history(self) -> list[str]:
        keys = self.read("history").get("keys")
        return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []

    def read(self, name: str) -> dict[str, Any]:
        """A small note such as the user's choices. One that is missing, damaged or out of reach counts as empty."""
        try:
            return self._note(name)
        except OSError:
            return {}

    def _note(self, name: str) -> dict[str, Any]:
        """As `read`, but a note that is there and cannot be opened is an OSError, so that it is not written over."""
        try:
            with _NOTES_LOCK:
                note = json.loads((self.folder / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return note if isinstance(note, dict) else {}

    def write(self, name: str, note: dict[str, Any]) -> None:
        with _NOTES_LOCK:
            write_atomically(self.folder / f"{name}.json", json.dumps(note).encode())

    def update(self, name: str, entries: Mapping[str, Any]) -> None:
        """Change some entries of a note, and keep those that another tab has written meanwhile."""
        with _NOTES_LOCK:
            self.write(name, {**self._note(name), **entries})


def has_room_for_all(new_bytes: int) -> bool:
    """Whether this fits in the home with nothing cleared. A home that has had no visitors has no total limit."""
    return not visitors_folder().is_dir() or _lacking_bytes(new_bytes) <= 0


def _lacking_bytes(new_bytes: int) -> int:
    used = folder_bytes(home()) - folder_bytes(recent_folder())
    return used + new_bytes + recent_limit_bytes() - total_limit_bytes()


def _check_room_for_all(new_bytes: int) -> None:
    """Room is made from forgotten uploads and, if that is enough, from the caches. Recent runs have their own."""
    for folder in visitors_folder().glob("*"):
        Workspace(folder).drop_forgotten_uploads()
    lacking = _lacking_bytes(new_bytes)
    if lacking <= 0:
        return
    caches = [home() / name for name in CACHES]
    if lacking > sum(map(folder_bytes, caches)):
        raise DataError(
            f"This server has no room left for this: its visitors share {total_limit_bytes() / MB:,.0f} MB. Delete "
            "some of your own on the Data or Runs page, or ask its owner to raise TILLER_TOTAL_MB."
        )
    for cache in caches:
        shutil.rmtree(cache, ignore_errors=True)
