"""Twenty new visitors open Compare on the example at the same moment, once its evaluation has been computed."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from .browser import Server, server
from .harness import Figure
from .stream import stream_to, visit

VISITORS = 20


def _charts_seen(running: Server) -> int:
    with stream_to(running.url) as stream:
        return sum(element.HasField("plotly_chart") for element in visit(stream, "compare"))


def _cpu_seconds(running: Server) -> float:
    used = psutil.Process(running.process.pid).cpu_times()
    return used.user + used.system


def _wait_for_the_evaluation(running: Server) -> None:
    with stream_to(running.url) as stream:
        while any(element.HasField("progress") for element in visit(stream, "compare")):
            time.sleep(1)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home, server(Path(home), "--shared") as running:
        _wait_for_the_evaluation(running)
        cpu_before, start = _cpu_seconds(running), time.perf_counter()
        with ThreadPoolExecutor(VISITORS) as crowd:
            charts = list(crowd.map(_charts_seen, [running] * VISITORS))
        waited, cpu = time.perf_counter() - start, _cpu_seconds(running) - cpu_before
        yield Figure("Fewest charts that a visitor was sent", min(charts), at_least=1)
        yield Figure(f"{VISITORS} first visits to Compare at once, the server's CPU time", cpu, "s", at_most=2)
        yield Figure("Until the last had the whole page", waited, "s", at_most=2)
