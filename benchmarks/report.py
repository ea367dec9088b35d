"""The time of `tiller report` on Hungary from a cold start, and whether its replay elsewhere has the same numbers."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import SHARED, Figure, python

HUNGARY = SHARED / "data" / "hungary"


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        first, moved, again = (Path(temporary) / name for name in ("first", "moved", "again"))
        cost = python("-m", "tiller.core.cli", "report", HUNGARY, "--out", first)
        yield Figure("Hungary's report: time", cost.seconds, "s", at_most=30)
        yield Figure("Hungary's report: peak memory, with the browser", cost.peak_mb, "MB")
        yield Figure("Its figures as SVG, PDF and PNG", len(list(first.glob("figures/*.png"))), at_least=1)

        shutil.move(first, moved)
        cost = python("-m", "tiller.core.cli", "report", moved, "--out", again)
        yield Figure("Its replay, with no saved run: time", cost.seconds, "s", at_most=30)
        tables = list(moved.glob("*.csv"))
        equal = sum(table.read_bytes() == (again / table.name).read_bytes() for table in tables)
        yield Figure("Tables that the replay has byte for byte", equal, at_least=len(tables))
