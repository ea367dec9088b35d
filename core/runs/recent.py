"""Every finished analysis, found again by its data, settings and code, so that no work is done twice.

One server's visitors share this store. Only someone who holds the same data can work out a run's key.
"""

import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from ..errors import reported
from .analysis import Analysis, Progress, R, Result, Settings, quiet, result_type
from .fingerprint import code_fingerprint, fingerprint
from .folders import folder_bytes, home, idle_seconds
from .made_once import kept_in
from .room import recent_limit_bytes
from .saved import DamagedRun, open_run, save_run

NOT_SAVED = "This result could not be saved among the recent runs."


def recent_folder() -> Path:
    return home() / "recent"


@dataclass(frozen=True)
class UnsavedRun:
    """A finished result that a full or read-only disk refused, and the reason for the user."""

    result: Result
    reason: str


@dataclass(frozen=True)
class RunRequest(Generic[R]):
    """One call of an analysis."""

    analysis: Analysis[R]
    data: Any
    settings: Settings
    may_be_listed: bool = True
    """False for data that the user may only look at. A run in their list is theirs to keep and to download."""

    @cached_property
    def data_fingerprint(self) -> str:
        return fingerprint(self.data)

    @cached_property
    def key(self) -> str:
        digest = fingerprint([self.data_fingerprint, self.settings, code_fingerprint()])
        return f"{self.analysis.__name__}-{digest}"

    @property
    def folder(self) -> Path:
        return recent_folder() / self.key

    @property
    def parts(self) -> tuple[Any, ...]:
        return self.data if isinstance(self.data, tuple) else (self.data,)

    @property
    def data_name(self) -> str:
        return str(getattr(self.parts[0], "name", ""))

    @property
    def data_id(self) -> str:
        return str(getattr(self.parts[0], "id", ""))

    @property
    def is_listed(self) -> bool:
        """A closer look at another run's result, such as its Moran's I, would only crowd the list of runs."""
        return self.may_be_listed and not any(isinstance(part, Result) for part in self.parts)

    @property
    def is_saved(self) -> bool:
        with suppress(OSError):  # the store may not be looked into
            return self.folder.is_dir()
        return False

    def saved(self) -> R | None:
        """The result, if it has been computed before. A damaged one is thrown away, then reported."""
        if not self.is_saved:
            return None
        try:
            result = open_run(self.folder).result(result_type(self.analysis))
        except DamagedRun:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        with suppress(OSError):  # the store is read-only
            os.utime(self.folder)
        return result

    def compute(self, progress: Progress = quiet, on_unsaved: Callable[[OSError], None] = logging.warning) -> R:
        """Run the analysis and save its result. If the disk refuses it, `on_unsaved` hears why, and it is returned."""
        with kept_in(home() / "reused"):
            result = self.analysis(self.data, self.settings, progress)
        try:
            _make_room()
            save_run(
                self.folder,
                result,
                self.settings,
                analysis=self.analysis.__name__,
                data_name=self.data_name,
                data_id=self.data_id,
                data_fingerprint=self.data_fingerprint,
            )
        except OSError as error:
            if not self.is_saved:  # otherwise another process has just saved the same run
                on_unsaved(error)
        return result


def compute_and_save(request: RunRequest[R], progress: Progress) -> UnsavedRun | None:
    """A job's form of `compute`. The result stays on disk, where the page reads it, unless the disk refuses it."""
    if request.is_saved:
        return None
    errors: list[OSError] = []
    result = request.compute(progress, errors.append)
    return UnsavedRun(result, f"{NOT_SAVED} {reported(errors[0])}") if errors else None


def _make_room() -> None:
    """Drop the runs unused for longest once the store is past its limit. Runs that a user kept are elsewhere."""
    with suppress(FileNotFoundError):  # another process is making room too
        runs = sorted(recent_folder().glob("[!.]*"), key=idle_seconds)
        room = recent_limit_bytes()
        for run in runs:
            room -= folder_bytes(run)
            if room < 0:
                shutil.rmtree(run, ignore_errors=True)
