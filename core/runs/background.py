"""One background job: who waits for it, how far it has come and how it ended."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from .worker import Task

State = Literal["waiting", "running", "done", "failed", "cancelled"]

LOCAL = "local"
"""The owner of a job who is also the owner of the computer, and so has no limits."""


@dataclass(eq=False)
class BackgroundJob:
    key: str
    title: str
    task: Task | None
    owners: list[str]
    """Everyone who waits for it, starting with who asked first."""
    is_wanted: dict[str, Callable[[], bool]] = field(default_factory=dict)
    """By owner, whether the settings that they started it with are still theirs."""
    state: State = "waiting"
    fraction: float = 0.0
    message: str = "Starting"
    preview: pd.DataFrame | None = None
    value: Any = None
    error: str = ""
    may_pass: bool = False
    """Whether the error was a mishap, which another try may not meet."""
    ended: threading.Event = field(default_factory=threading.Event)
    submitted: float = field(default_factory=time.monotonic)
    started: float = 0.0
    is_long: bool = False
    """Whether it has outlasted a turn, so that it runs only in one of the places for long jobs."""

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self.submitted

    @property
    def run_seconds(self) -> float:
        """How long a running job has had its worker."""
        return time.monotonic() - self.started

    def report(self, fraction: float, message: str, preview: pd.DataFrame | None = None) -> None:
        self.fraction, self.message = min(max(fraction, 0.0), 1.0), message
        if preview is not None:
            self.preview = preview
