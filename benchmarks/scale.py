"""A continent: 3,000 made-up regions with 30 years of daily weather, beside a tenth of it and the plain way."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tiller.core.scoring.years import first_test_year

from . import made_up
from .browser import MemoryWatch, Visitor, chromium, server
from .harness import ROOT, Figure, command, seconds

REGIONS = 3000
FIRST_YEAR = made_up.LAST_YEAR - 29
# Each command's options, and its limits in seconds and megabytes.
COMMANDS = {
    "evaluate": ((), 120, 3000),
    "forecast": (("--year", made_up.LAST_YEAR, "--as-of", f"{made_up.LAST_YEAR}-05-01"), 180, 4000),
}
PAGES = {"evaluate": "compare", "forecast": "forecast"}


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        tenth = made_up.write_belt(folder / "tenth", REGIONS // 10, FIRST_YEAR, "csv.gz")
        belts = {
            suffix: made_up.write_belt(folder / suffix / "belt", REGIONS, FIRST_YEAR, suffix)
            for suffix in ("csv.gz", "parquet")
        }
        taken = {}
        for name, (options, most_seconds, most_mb) in COMMANDS.items():
            for suffix, belt in belts.items():
                cost = command(name, belt, *options)
                taken[name, suffix] = cost.seconds
                yield Figure(f"`tiller {name}` from {suffix}: time", cost.seconds, "s", at_most=most_seconds)
                yield Figure(f"`tiller {name}` from {suffix}: memory", cost.peak_mb, "MB", at_most=most_mb)
            growth = taken[name, "csv.gz"] / command(name, tenth, *options).seconds
            yield Figure(f"`tiller {name}`: time for ten times the regions", growth, "times", at_most=11)
        plain = _plain_seconds(belts["csv.gz"])
        yield Figure("The plain way, from its smallest fold", plain, "s")
        yield Figure("`tiller evaluate` is faster by", plain / taken["evaluate", "csv.gz"], "times", at_least=2)
        for name in COMMANDS:
            yield from on_the_page(name, belts["parquet"], folder / f"home-{name}")


def _plain_seconds(belt: Path) -> float:
    first = first_test_year(range(FIRST_YEAR, made_up.LAST_YEAR + 1))
    line = [sys.executable, "-m", "benchmarks.plain_way", str(belt), str(first), "1"]
    return float(subprocess.run(line, cwd=ROOT, check=True, capture_output=True).stdout)


def on_the_page(name: str, belt: Path, home: Path) -> Iterator[Figure]:
    """From opening the page on a new server, reading of the files included, until its charts are drawn."""
    _, most_seconds, most_mb = COMMANDS[name]
    with server(home, "--data", belt.parent) as running, chromium() as browser, MemoryWatch(running) as memory:
        visitor = Visitor(browser, running.url)
        visitor.page.set_default_timeout(5000 * most_seconds)

        def open_and_wait() -> None:
            visitor.page.goto(f"{running.url}/{PAGES[name]}?dataset=offered:{belt.name}")
            visitor.main.locator(".js-plotly-plot, iframe").first.wait_for()

        yield Figure(f"{name} on its page: time", seconds(open_and_wait), "s", at_most=most_seconds)
        visitor.settle()
        if problems := visitor.errors():
            raise RuntimeError(problems[0])
        yield Figure(f"{name} on its page: server and workers", memory.peak_mb, "MB", at_most=most_mb)
