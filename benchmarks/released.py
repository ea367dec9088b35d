"""Today's Tiller beside version 0.1.0, taken from this checkout's history and run with the same libraries."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from .browser import Visitor, chromium, free_port, serving
from .harness import ROOT, SHARED, Figure, python, seconds

RELEASE = "d0be829"
ROUNDS = 3
HUNGARY = SHARED / "data" / "hungary"
TILLER = ("-P", "-m", "tiller.core.cli")
SECOND_CALL = """
import sys, time
from pathlib import Path
from tiller.core.data.load import load_dataset
from tiller.core.evaluation.evaluate import EvaluationSettings, evaluate
settings = EvaluationSettings().changed(features={"crop": {"engine": "builtin"}})
evaluate(load_dataset(Path(sys.argv[1]).with_name("netherlands")), settings.changed(models=("ridge",)))
start = time.perf_counter()
evaluate(load_dataset(sys.argv[1]), settings)
print(time.perf_counter() - start)
"""


def _unpack_release(folder: Path) -> None:
    """As the package `tiller` in `folder`."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "tiller", filter="data")
    (folder / "tiller" / "__init__.py").touch()


def _command_seconds() -> float:
    with tempfile.TemporaryDirectory() as out:
        return python(*TILLER, "evaluate", HUNGARY, "--engine", "builtin", "--out", out).seconds


def _python_seconds() -> float:
    line = [sys.executable, "-P", "-c", SECOND_CALL, str(HUNGARY)]
    return float(subprocess.run(line, check=True, capture_output=True).stdout)


def _cold_start_seconds() -> float:
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        port = free_port()
        visitor = Visitor(browser, f"http://127.0.0.1:{port}")

        def start_and_wait() -> None:
            with serving([sys.executable, *TILLER, "--no-browser", "--port", port], port, Path(home)) as running:
                visitor.page.goto(running.url, wait_until="commit")
                visitor.wait_for_headline()

        return seconds(start_and_wait)


CASES = (
    ("`tiller evaluate`, Hungary with the built-in model", _command_seconds, 3),
    ("The same in Python, with the libraries loaded", _python_seconds, 3),
    ("From launch to the example's first results", _cold_start_seconds, 2),
)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        _unpack_release(Path(folder))
        for what, timed, least in CASES:
            times: dict[Path, list[float]] = {Path(folder): [], ROOT: []}
            # The first round compiles the sources and the crop model, and does not count.
            for _ in range(1 + ROUNDS):
                for place, taken in times.items():
                    with patch.dict(os.environ, PYTHONPATH=str(place), PYTHONDONTWRITEBYTECODE=""):
                        taken.append(timed())
            before, now = (median(taken[1:]) for taken in times.values())
            yield Figure(f"{what}: version 0.1.0", before, "s")
            yield Figure(f"{what}: today", now, "s")
            yield Figure(f"{what}: faster by", before / now, "times", at_least=least)
