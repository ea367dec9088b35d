"""A user's file as bytes in memory, and the limits on what Tiller opens.

Readers take a `File`, never a path, so nothing inside a file can lead them to another file or address.
"""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

import chardet

from ..errors import DataError
from .history import at_rest

MAX_FILE_MB = 1000
MAX_UNPACKED_MB = 2000
MAX_FILES = 5000
MB = 1_000_000
LONG_MB = 100
"""Daily weather that is longer than this, unpacked, is read in parts."""
GZIP = b"\x1f\x8b"

# What Windows, spreadsheets and statistics offices write.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251",
             "cp1253", "cp1254", "cp1256", "gb18030", "cp932", "cp949"]  # fmt: skip
DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class File:
    name: str
    """What messages call it. Inside a zip this is its path there, with forward slashes."""
    content: bytes = field(repr=False)

    def __post_init__(self) -> None:
        _check_size(self.name, len(self.content))

    @classmethod
    def at(cls, path: str | Path) -> Self:
        path = Path(path)
        if not path.is_file():
            raise DataError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
        _check_size(path.name, path.stat().st_size)
        return cls(path.name, path.read_bytes())

    @property
    def suffix(self) -> str:
        """The ending in lower case: ".csv" for both `a.CSV` and `a.csv.gz`."""
        return self._path.suffix.lower()

    @property
    def stem(self) -> str:
        return self._path.stem

    @property
    def _path(self) -> PurePosixPath:
        return PurePosixPath(self.name[:-3] if self.name.lower().endswith(".gz") else self.name)

    @property
    def is_long(self) -> bool:
        return self._content_if_short is None

    def unpacked(self) -> bytes:
        """The content, out of its gzip wrapping if it has one."""
        content = self._content_if_short or self._start(MAX_FILE_MB)
        _check_size(f"{self.name}, unpacked,", len(content))
        return content

    @cached_property
    def _content_if_short(self) -> bytes | None:
        start = self._start(LONG_MB)
        return start if len(start) <= LONG_MB * MB else None

    def _start(self, most_mb: float) -> bytes:
        """The content, unpacked no further than a byte past a limit."""
        if not self.content.startswith(GZIP):
            return self.content
        try:
            with gzip.open(io.BytesIO(self.content)) as stream:
                return stream.read(int(most_mb * MB) + 1)
        except DAMAGED as error:
            raise damaged(self) from error

    def text(self, encoding: str | None = None) -> str:
        return self.decoded(encoding)[0]

    def decoded(self, encoding: str | None = None) -> tuple[str, str]:
        """The text, and the name of its encoding where that is a guess. Unicode and plain ASCII leave no doubt."""
        content = self.unpacked()
        try:
            if encoding:
                return content.decode(encoding), ""
            found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"] or ""
            return content.decode(found), "" if found.lower().startswith(("utf", "ascii")) else found
        except (LookupError, UnicodeError) as error:
            kind = f"text in the encoding '{encoding}'" if encoding else "text that Tiller can read"
            raise DataError(f"{self.name} is not {kind}. Save it as CSV in UTF-8, or as xlsx.") from error


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_MB * MB:
        fix = "Keep only the rows and columns you need. Longer daily weather can be read as UTF-8 .csv.gz or parquet."
        raise DataError(f"{name} is over the limit of {MAX_FILE_MB:,} MB. {fix}")


def damaged(file: File) -> DataError:
    return DataError(f"{file.name} is damaged, cut short or not what its name says. Download or save it again.")


def open_zip(file: File) -> zipfile.ZipFile:
    """An archive whose size is within the limits. Python never unpacks more than the size that a member declares."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.content))
    except DAMAGED as error:
        raise damaged(file) from error
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise DataError(f"{file.name} holds {len(members):,} files, and the limit is {MAX_FILES:,}. Zip fewer.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_MB * MB:
        raise DataError(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_MB:,} MB. Zip less data.")
    if any(member.flag_bits & 1 for member in members):
        raise DataError(f"{file.name} is locked with a password. Unpack it, and load its files.")
    return archive


def unzip(file: File) -> list[File]:
    """The files of a zip, unpacked in memory. Their names are relative, and never hold `..` or a drive."""
    with open_zip(file) as archive:
        members = [(_safe_name(file, member.filename), member) for member in archive.infolist() if not member.is_dir()]
        try:
            return [File(name, archive.read(member)) for name, member in members if not _is_litter(name)]
        except DAMAGED as error:
            raise damaged(file) from error


def _safe_name(file: File, name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in name:
        raise DataError(f"{file.name} holds '{name}', which points outside the zip. Zip the files again.")
    return str(path)


def _is_litter(name: str) -> bool:
    """What operating systems and spreadsheets leave beside people's files."""
    parts = name.lower().split("/")
    return any(part.startswith((".", "~$", "__macosx")) or part in ("thumbs.db", "desktop.ini") for part in parts)


def files_at(path: str | Path) -> list[File]:
    """The files directly in a folder, the files of a zip, or the one file."""
    path = Path(path)
    if not path.exists():
        raise DataError(f"There is no file or folder {path}.")
    if path.is_dir():
        with at_rest(path):
            children = sorted(path.iterdir())
            return [File.at(child) for child in children if child.is_file() and not _is_litter(child.name)]
    file = File.at(path)
    return unzip(file) if file.suffix == ".zip" else [file]


def given_files(paths: Iterable[Path]) -> list[File]:
    """The files that some paths name, and those directly in the folders that they name. Zips stay whole."""
    files = []
    for path in paths:
        files += files_at(path) if path.is_dir() else [File.at(path)]
    return files


def to_zip(files: Iterable[File] | Mapping[str, bytes]) -> bytes:
    contents = files if isinstance(files, Mapping) else {file.name: file.content for file in files}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
