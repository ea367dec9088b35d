"""Thirty browser sessions on one shared server. The browsers run on the server's own cores."""

import json
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .browser import MemoryWatch, Visitor, chromium, server
from .harness import Figure, seconds
from .stream import stream_to, visit

VISITORS = 30
WITH_OWN_JOB = 10


def _server_answers(url: str) -> list[float]:
    """The server's own share of a page change, timed by a client that draws nothing."""
    with stream_to(url) as stream:
        visit(stream, "overview")
        return [seconds(partial(visit, stream, page)) for page in ("models", "compare", "data") * 7]


def measure() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as home,
        chromium() as browser,
        server(Path(home), "--shared") as running,
        MemoryWatch(running) as memory,
    ):
        visitors = [Visitor(browser, running.url, 1100, 700) for _ in range(VISITORS)]
        for visitor in visitors:
            visitor.page.goto(running.url)
        for visitor in visitors:
            visitor.wait_for_headline()
        computed = len(list((running.home / "recent").glob("evaluate-*")))
        yield Figure(f"Evaluations computed when {VISITORS} open the example", computed, at_most=1)

        busy, reading = visitors[:WITH_OWN_JOB], visitors[WITH_OWN_JOB:]
        for seed, visitor in enumerate(busy, 1):
            settings = json.dumps({"seed": seed, "models": ["auto", "forest", "boosting", "stack"]})
            visitor.page.goto(f"{running.url}/compare?dataset=example:loess&settings={settings}")
            visitor.main.get_by_role("button", name="Cancel").wait_for()
        places = {place for visitor in busy for place in re.findall(r"number (\d+) in", visitor.main.inner_text())}
        yield Figure(f"Distinct places in the queue shown to {WITH_OWN_JOB} with their own job", len(places))

        waits = [visitor.time_to(title) for title in ("Models", "Compare") for visitor in reading]
        answers = _server_answers(running.url)
        yield Figure(
            "Jobs still going after those page changes", sum(v.main.get_by_text("Cancel").count() for v in busy)
        )
        yield Figure("Page change while jobs run, median", float(np.median(waits)), "s", at_most=2)
        yield Figure("Page change while jobs run, slowest", max(waits), "s", at_most=2)
        yield Figure("The server's answer alone, median", float(np.median(answers)), "s", at_most=2)
        yield Figure("The server's answer alone, slowest", max(answers), "s", at_most=2)
        yield Figure("Server and workers", memory.peak_mb, "MB", at_most=4000)
