"""Running an analysis as one part of a larger piece of work."""

import logging
from collections.abc import Callable
from typing import Any

from ..errors import user_message
from .analysis import Analysis, Progress, R, Settings
from .recent import NOT_SAVED, RunRequest
from .saved import DamagedRun


def run_or_reuse(analysis: Analysis[R], data: Any, settings: Settings, progress: Progress) -> R:
    """The saved result of the same work, whichever page or command did it, or else a new one."""
    return saved_or_computed(RunRequest(analysis, data, settings), progress, logging.warning)


def saved_or_computed(request: RunRequest[R], progress: Progress, warn: Callable[[str], None]) -> R:
    """`warn` hears of a saved run that is damaged, and of a disk that refuses the new one."""
    try:
        if (saved := request.saved()) is not None:
            return saved
    except DamagedRun:
        warn("The saved result of this work was damaged, so it is being computed again.")
    return request.compute(progress, lambda error: warn(f"{NOT_SAVED} {user_message(error) or error}"))
