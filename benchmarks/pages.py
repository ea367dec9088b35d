"""How long a person waits in the browser: the first page, the first results, and each change of page."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .browser import MemoryWatch, Visitor, chromium, server
from .harness import SHARED, Figure, seconds

PAGES = (
    "Data", "Features", "Models", "Compare", "Counties", "Explain", "Forecast", "Crop model", "Calibration",
    "Field soil", "Transfer", "Runs", "Overview",
)  # fmt: skip
MAIN_JOB = PAGES[:5]


def _opening(visitor: Visitor, path: str = "") -> tuple[float, float]:
    """Seconds until the page's title is painted, and until its first figure is."""
    start = time.perf_counter()
    visitor.page.goto(f"{visitor.url}/{path}", wait_until="commit")
    visitor.page.wait_for_function("document.querySelector('[data-testid=stMain] h1')")
    painted = time.perf_counter() - start
    visitor.wait_for_headline()
    return painted, time.perf_counter() - start


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        with server(Path(home), "--data", SHARED / "data") as running, MemoryWatch(running) as memory:
            visitor = Visitor(browser, running.url)
            painted, results = _opening(visitor)
            yield Figure("First page painted, cold start", painted, "s", at_most=3)
            yield Figure("Example's first results, cold start", results, "s", at_most=20)
            visitor.settle()
            yield Figure("Example's results, opened again", _opening(visitor)[1], "s", at_most=2)
            for title in PAGES:
                waited = seconds(lambda: visitor.go(title))  # noqa: B023
                yield Figure(f"{title} page, first visit until its jobs end", waited, "s")
                if title == MAIN_JOB[-1]:
                    yield Figure("Server and workers, main job", memory.peak_mb, "MB", at_most=1500)
            visitor.go("Transfer")
            visitor.click("Compare the networks")
            visitor.go("Overview")
            for title in PAGES:
                yield Figure(f"Change to the {title} page", visitor.time_to(title), "s", at_most=0.5)
            yield Figure("Server and workers, every page, networks included", memory.peak_mb, "MB", at_most=2000)
        with server(Path(home), "--data", SHARED / "data") as running, MemoryWatch(running) as memory:
            visitor = Visitor(browser, running.url)
            yield Figure("US counties: first results", _opening(visitor, "?dataset=offered:us")[1], "s", at_most=120)
            visitor.go("Counties")
            visitor.go("Models")
            yield Figure("US counties: change to the Counties page", visitor.time_to("Counties"), "s")
            zoom = visitor.map().locator(".leaflet-control-zoom-in")
            zoom.wait_for()
            timed = "b => new Promise(done => { const t = performance.now(); map.once('zoomend', () => "
            timed += "requestAnimationFrame(() => done(performance.now() - t))); b.click(); })"
            yield Figure("US counties: zoom the map, animation included", zoom.evaluate(timed) / 1000, "s")
            yield Figure("US counties: server and workers", memory.peak_mb, "MB", at_most=3000)
