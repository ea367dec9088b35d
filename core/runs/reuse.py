"""Running an analysis as one part of a larger piece of work."""

from contextlib import suppress
from typing import Any

from .analysis import Analysis, Progress, R, Settings
from .recent import RunRequest
from .saved import DamagedRun


def run_or_reuse(analysis: Analysis[R], data: Any, settings: Settings, progress: Progress) -> R:
    """The saved result of the same work, whichever page or command did it, or else a new one."""
    request = RunRequest(analysis, data, settings)
    with suppress(DamagedRun):
        if (saved := request.saved()) is not None:
            return saved
    return request.compute(progress)
