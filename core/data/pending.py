"""Uploads that wait on disk until their owner has checked and used them, so that they take no memory meanwhile."""

import json
import os
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import DataError
from ..runs.folders import delete_folder, write_atomically, write_together
from ..runs.workspace import Workspace
from .files import MAX_FILES, File

INDEX, NOTE = "index.json", "note.json"
# One upload at a time, so that two cannot both be given the last of the room.
_ADDING = threading.Lock()


@dataclass(frozen=True)
class PendingFiles:
    """One user's waiting uploads for one purpose, and a note of what they have said about them.

    They count towards the limits of `Workspace.check_room`, and are dropped a day after they were last looked at.
    This is only their address, so it is cheap to make and to hand to a job.
    """

    workspace: Workspace
    purpose: str

    @property
    def folder(self) -> Path:
        return self.workspace.pending / self.purpose

    @property
    def version(self) -> str:
        """Changes whenever a file is added, replaced or taken off."""
        return " ".join(self._index().values())

    def names(self) -> list[str]:
        """In the order of their upload."""
        return list(self._index())

    def paths(self) -> dict[str, Path]:
        """Where each file is stored, by its name: for a look at its size or its first bytes."""
        return {name: self.folder / stored for name, stored in self._index().items()}

    def files(self) -> list[File]:
        return [File(name, path.read_bytes()) for name, path in self.paths().items()]

    def add(self, files: Iterable[File]) -> None:
        """A file takes the place of its namesake. If they do not all fit, a DataError says so and nothing changes."""
        new = {file.name: file.content for file in files}
        with _ADDING, self._locked():
            self.workspace.drop_forgotten_uploads()
            before = self.paths()
            if len(before | new) > MAX_FILES:
                raise DataError(f"That makes more than the limit of {MAX_FILES:,} files. Join some of them first.")
            replaced = [path for name, path in before.items() if name in new]
            self.workspace.check_room(sum(map(len, new.values())) - sum(path.stat().st_size for path in replaced))
            # A name from a browser is never used on disk.
            stored = {name: secrets.token_hex(8) for name in new}
            index = json.dumps(self._index() | stored).encode()
            write_together(self.folder, {stored[name]: content for name, content in new.items()})
            write_atomically(self.folder / INDEX, index)
            for path in replaced:
                path.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        with self._locked():
            index = self._index()
            if name not in index:
                return
            stored = index.pop(name)
            write_atomically(self.folder / INDEX, json.dumps(index).encode())
            (self.folder / stored).unlink(missing_ok=True)

    def drop(self, used: Mapping[str, Path]) -> None:
        """Drop the note, and the files that `paths` once gave. Any uploaded since stay, namesakes too."""
        with self._locked():
            later = {name: path.name for name, path in self.paths().items() if path != used.get(name)}
            if later:
                write_atomically(self.folder / INDEX, json.dumps(later).encode())
                for path in used.values():
                    path.unlink(missing_ok=True)
                (self.folder / NOTE).unlink(missing_ok=True)
            elif self.folder.is_dir():
                delete_folder(self.folder)

    def clear(self) -> None:
        """Drop the files and the note."""
        if self.folder.is_dir():
            self.drop(self.paths())

    def read_note(self) -> dict[str, Any]:
        return self._read(NOTE)

    def write_note(self, note: dict[str, Any]) -> None:
        """Keep anything that JSON can hold, for as long as the files."""
        with self._locked():
            write_atomically(self.folder / NOTE, json.dumps(note).encode())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The page adds files while a job, in another process, drops those that it has used."""
        self.workspace.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.workspace.folder / "uploads.lock"):
            yield

    def _index(self) -> dict[str, str]:
        """Each file's name on disk, by the name that it came with. Reading this counts as a look at the files."""
        with suppress(OSError):
            os.utime(self.folder)
        return self._read(INDEX)

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}
