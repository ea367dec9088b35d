"""`study.json`: when and with what a report was made, and which files are its own."""

import platform
import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib import metadata
from typing import Self

from pydantic import BaseModel, ValidationError

from ..data.files import File
from ..errors import DataError
from ..runs.fingerprint import code_fingerprint, fingerprint, library_versions
from ..runs.folders import ROOT

FORMAT = 1
RECORD, SETTINGS, METHODS, PAGE = "study.json", "settings.json", "methods.md", "report.html"
DATA, FIGURES = "data/", "figures/"


def software_versions() -> dict[str, str]:
    """Of Tiller, Python, and the libraries on which results depend."""
    tiller = f"{_own_version()} (code {code_fingerprint()})"
    return {"Tiller": tiller, "Python": platform.python_version(), **library_versions()}


def _own_version() -> str:
    """A checkout's own, which may be newer than the one that was installed from it."""
    project = ROOT / "pyproject.toml"
    if project.is_file():
        return tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"]
    return metadata.version("tiller")


class StudyRecord(BaseModel):
    format: int = FORMAT
    created: datetime
    versions: dict[str, str]
    digests: dict[str, str]
    """Of each file, by its name in the folder."""

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Self:
        digests = {name: fingerprint(content) for name, content in files.items()}
        return cls(created=datetime.now(UTC), versions=software_versions(), digests=digests)

    @classmethod
    def read(cls, file: File) -> Self:
        try:
            record = cls.model_validate_json(file.text())
        except ValidationError as error:
            raise DataError(f"{file.name} is damaged, or is not the record of a Tiller report.") from error
        if record.format > FORMAT:
            raise DataError(f"{file.name}: a newer Tiller wrote this report. Upgrade Tiller to replay it.")
        return record

    def has(self, name: str, content: bytes) -> bool:
        """Whether a file is as the report wrote it."""
        return self.digests.get(name) == fingerprint(content)
