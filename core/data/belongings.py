"""What a user has made for one dataset: choices, commentary, issued forecasts, a logo.

They are filed in the user's workspace under the dataset's id. So they outlast every update, rename and undo, and a
dataset that cannot be written to, such as an example, has them too.
"""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import DataError
from ..runs.analysis import Options
from ..runs.fingerprint import fingerprint
from ..runs.folders import write_atomically
from ..runs.workspace import Workspace
from .files import File, to_zip, unzip

S = TypeVar("S", bound=Options)

CHOICES = "choices"
"""The workspace's note of all choices. A group of settings is stored there as `Kind-id`, or `Kind-id-part`."""
PACKED_CHOICES, PACKED_FILES, ANY_ID = "choices.json", "files/", "{id}"
TILLERS_ID = re.compile(r"[0-9a-f]{20}|example-\w+")


@dataclass(frozen=True)
class Belongings:
    """The settings and files of the dataset with this `id`, the same for a page, a command and Python."""

    id: str
    workspace: Workspace = field(default_factory=Workspace)

    @property
    def folder(self) -> Path:
        """Holds the files. It is named by a digest, because an uploaded dataset brings its own id."""
        return self.workspace.folder / "belongings" / fingerprint(self.id)

    def settings(self, kind: type[S], part: object = "") -> S:
        """The stored settings of one kind, or the defaults. `part` tells several apart, such as by harvest year."""
        try:
            return kind.model_validate(self.workspace.read(CHOICES).get(self._choice_name(kind, part), {}))
        except ValidationError:  # damaged, or chosen in a version that had other settings
            return kind()

    def keep_settings(self, settings: Options, part: object = "") -> None:
        stored = settings.model_dump(mode="json", exclude_defaults=True)
        self.workspace.update(CHOICES, {self._choice_name(type(settings), part): stored})

    def names(self, pattern: str = "**/*") -> list[str]:
        """The files that match a pattern such as "issues/*.json", in order."""
        found = [path.relative_to(self.folder) for path in self.folder.glob(pattern) if path.is_file()]
        return sorted(path.as_posix() for path in found if not any(part.startswith(".") for part in path.parts))

    def read(self, name: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        try:
            return self._path(name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        """Keep a file, whole or not at all. Its name may have folders, as in "issues/2024-07-02.json"."""
        self.workspace.check_room(len(content))
        write_atomically(self._path(name), content)

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def delete_files(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def packed(self) -> bytes:
        """All of them as one file, to go with a download of the dataset. It is empty if there are none."""
        stored = self.workspace.read(CHOICES)
        choices = {name.replace(self.id, ANY_ID): stored[name] for name in stored if f"-{self.id}-" in f"{name}-"}
        files = {PACKED_FILES + name: self.read(name) or b"" for name in self.names()}
        return to_zip({PACKED_CHOICES: json.dumps(choices).encode(), **files}) if choices or files else b""

    def unpack(self, packed: File) -> None:
        """Take in what `packed` made, on this computer or another. What is here already stays as it is."""
        if not TILLERS_ID.fullmatch(self.id):
            return  # a made-up id could spell the name of any choice
        for member in unzip(packed):
            name = member.name.removeprefix(PACKED_FILES)
            if member.name == PACKED_CHOICES:
                self._adopt_choices(member)
            elif self.read(name) is None:
                self.write(name, member.content)

    def _adopt_choices(self, file: File) -> None:
        try:
            choices = TypeAdapter(dict[str, Any]).validate_json(file.content)
        except ValidationError as error:
            raise DataError("The choices that came with the dataset are damaged. Download it again.") from error
        own = {name.replace(ANY_ID, self.id): value for name, value in choices.items() if ANY_ID in name}
        stored = self.workspace.read(CHOICES)
        self.workspace.update(CHOICES, {name: value for name, value in own.items() if name not in stored})

    def _choice_name(self, kind: type[Options], part: object) -> str:
        name = f"{kind.__name__}-{self.id}"
        return name if part == "" else f"{name}-{part}"

    def _path(self, name: str) -> Path:
        parts = PurePosixPath(name).parts
        if not parts or name.startswith("/") or ".." in parts or "\\" in name or ":" in name:
            raise DataError(f"'{name}' cannot be the name of a dataset's file. Give a plain name, such as logo.png.")
        return self.folder.joinpath(*parts)
