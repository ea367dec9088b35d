"""Starting a worker's process. No library is imported here, so that a server can start one before loading its own."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

IMPORT_ROOT = Path(str(sys.modules["tiller"].__file__)).parents[1]
"""Where `import tiller` found the package. With `streamlit run` in a checkout, a new process would not look there."""
PROGRAM = (
    f"from {__package__}.garbage import collect_less; collect_less(); from {__package__}.worker import serve; serve()"
)

_started_early: list[subprocess.Popen[bytes]] = []


def start_early(scheduler: str | None, modules: Sequence[str]) -> None:
    """Start the first worker before any job is asked for. It imports the `modules` while it waits."""
    _started_early.append(_start(scheduler, modules))


def new_process(scheduler: str | None) -> subprocess.Popen[bytes]:
    """The one that was started early, or else a fresh one."""
    early = _started_early.pop() if _started_early else None
    return early if early is not None and early.poll() is None else _start(scheduler, ())


def _start(scheduler: str | None, modules: Sequence[str]) -> subprocess.Popen[bytes]:
    paths = [str(IMPORT_ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", PROGRAM, scheduler or "", *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
    )
