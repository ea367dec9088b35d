"""An earlier report: its data and settings, and whether a new one has the same numbers."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.files import File, files_at
from ..data.load import build_dataset
from ..data.sources import recognise
from ..errors import DataError
from ..text import counted, some
from .record import DATA, RECORD, SETTINGS, StudyRecord, software_versions
from .settings import ReportSettings, read_settings

TOLERANCE = 1e-6
"""Numbers match within this, plus this share of their size. Processors round sums differently."""


@dataclass(frozen=True)
class Replay:
    """How a report compares with the one that it replayed."""

    differences: dict[str, float]
    """For each table, the largest difference between numbers; infinite where rows, columns or words differ."""
    unequal: tuple[str, ...]
    """The tables that do not match."""
    causes: tuple[str, ...]
    """What is known to be different this time: files that were edited, settings and versions."""

    @property
    def matches(self) -> bool:
        return not self.unequal

    def finding(self) -> str:
        tables = counted(len(self.differences), "table")
        if self.matches:
            largest = max(self.differences.values(), default=0)
            closeness = f"agree to {largest:.0e}" if largest else "are identical"
            return f"The replay matches the original: its {tables} {closeness}."
        sizes = [f"{name} ({_in_words(self.differences[name])})" for name in self.unequal]
        opening = f"The replay does not match the original in {len(self.unequal)} of {tables}: {some(sizes)}."
        return " ".join([opening, *self.causes])


def _in_words(difference: float) -> str:
    return f"by up to {difference:.2g}" if np.isfinite(difference) else "other rows or columns"


@dataclass(frozen=True)
class EarlierReport:
    record: StudyRecord
    files: dict[str, File]
    """Those at its top and in its data folder, by name."""

    def dataset(self) -> Dataset:
        data = [
            replace(file, name=name.removeprefix(DATA)) for name, file in self.files.items() if name.startswith(DATA)
        ]
        if missing := [name for name in self.record.digests if name.startswith(DATA) and name not in self.files]:
            raise DataError(f"The report cannot be replayed without its {some(missing)}. Copy the whole folder.")
        return build_dataset(recognise(data), "Dataset")

    def settings(self, models: Any = None) -> ReportSettings:
        if SETTINGS not in self.files:
            raise DataError(f"The report cannot be replayed without its {SETTINGS}. Copy the whole folder.")
        return read_settings(self.files[SETTINGS], models)

    def compared(self, new: Mapping[str, bytes]) -> Replay:
        """With the files of a new report."""
        differences, unequal = {}, []
        for name in filter(_is_table, dict.fromkeys([*self.record.digests, *new])):
            differences[name], matches = self._difference(name, new)
            if not matches:
                unequal.append(name)
        return Replay(differences, tuple(unequal), self._causes(new))

    def _difference(self, name: str, new: Mapping[str, bytes]) -> tuple[float, bool]:
        if name in new and name not in self.files:  # it was deleted, so its digest must do
            is_same = self.record.has(name, new[name])
            return 0 if is_same else np.inf, is_same
        if name not in new:
            return np.inf, False
        return table_difference(self.files[name].content, new[name])

    def _causes(self, new: Mapping[str, bytes]) -> tuple[str, ...]:
        causes = []
        deciding = [name for name in self.files if name.startswith(DATA) or name == SETTINGS or _is_table(name)]
        if edited := [name for name in deciding if not self.record.has(name, self.files[name].content)]:
            causes.append(f"Changed since the original was written: {some(edited)}.")
        if not self.record.has(SETTINGS, new[SETTINGS]):
            causes.append("The settings differ.")
        now = software_versions()
        moved = []
        for name, old in self.record.versions.items():
            if now.get(name) != old:
                moved.append(f"{name} {old}, now {now.get(name, 'absent')}")
        if moved:
            causes.append(f"The software differs: {'; '.join(moved)}.")
        return tuple(causes)


def _is_table(name: str) -> bool:
    return name.endswith(".csv") and "/" not in name


def table_difference(first: bytes, second: bytes) -> tuple[float, bool]:
    """The largest difference between the numbers of two CSV files, and whether they match within `TOLERANCE`."""
    if first == second:
        return 0, True
    try:
        old, new = (pd.read_csv(io.BytesIO(content)) for content in (first, second))
    except ValueError:
        return np.inf, False
    if list(old) != list(new) or not old.isna().equals(new.isna()):
        return np.inf, False
    numeric = old.select_dtypes("number").columns.intersection(new.select_dtypes("number").columns)
    if not old.drop(columns=numeric).equals(new.drop(columns=numeric)):
        return np.inf, False
    before, after = (table[numeric].fillna(0).to_numpy(dtype=float) for table in (old, new))
    changed = before != after
    largest = np.abs(before[changed] - after[changed]).max(initial=0)
    return float(largest), np.allclose(before, after, rtol=TOLERANCE, atol=TOLERANCE)


def earlier_report(path: Path) -> EarlierReport | None:
    """The report in a folder or a zip, or None if the path holds none."""
    if (path / RECORD).is_file():
        files = {file.name: file for file in files_at(path)}
        if (path / DATA).is_dir():
            files |= {f"{DATA}{file.name}": file for file in files_at(path / DATA)}
    elif (top := _top_in_zip(path)) is not None:
        files = {file.name.removeprefix(top): file for file in files_at(path) if file.name.startswith(top)}
    else:
        return None
    return EarlierReport(StudyRecord.read(files[RECORD]), files)


def _top_in_zip(path: Path) -> str | None:
    """What the names of a zipped report's files start with: nothing, or the folder that was zipped."""
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        records = [name for name in archive.namelist() if PurePosixPath(name).name == RECORD]
    if not records:
        return None
    outermost = min(records, key=lambda name: name.count("/"))  # a report may hold a replay of itself
    return outermost.removesuffix(RECORD)
