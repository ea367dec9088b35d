"""What all benchmarks share. Each is a module whose `measure()` yields figures."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> str:
        """A line of a Markdown table: what, value, target and whether it is met."""
        target, met = "", ""
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:,g}", "yes" if self.value <= self.at_most else "**no**"
        elif self.at_least is not None:
            target, met = f"≥ {self.at_least:,g}", "yes" if self.value >= self.at_least else "**no**"
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"| {self.what} | {f'{value} {self.unit}'.strip()} | {target} | {met} |"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall-clock time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def memory_mb(pid: int, *, shared_once: bool = False) -> float:
    """Resident memory of a process and all its children. On Linux, what they share can count once, which is slower."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            memory = process.memory_full_info() if shared_once else process.memory_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 1e6


def python(*arguments: object) -> Cost:
    """The cost of a new Python process, start-up included, with no saved run to reuse."""
    with tempfile.TemporaryDirectory() as home:
        start, peak = time.perf_counter(), 0.0
        line = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(line, cwd=ROOT, env={**os.environ, "TILLER_HOME": home}, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, memory_mb(process.pid))
            time.sleep(0.03)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, line)
        return Cost(time.perf_counter() - start, peak)


def command(*arguments: object) -> Cost:
    """The cost of `tiller ARGUMENTS --out DIR`."""
    with tempfile.TemporaryDirectory() as out:
        return python("-m", "tiller.core.cli", *arguments, "--out", out)
