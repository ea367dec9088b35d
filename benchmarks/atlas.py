"""Placing four real tables with the shipped atlas: the share of their regions, and the time in a new process."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .harness import ROOT, SHARED, Figure

GONE = ("Czechoslovakia", "Serbia and Montenegro", "Yugoslavia", "46131", "29193")
PLACE = """
import sys, time
import tiller
from tiller.core.data.about import About
from tiller.core.data.files import files_at
from tiller.core.data.gather import gather
from tiller.core.data.sources import recognise
start = time.perf_counter()
bare = tiller.Dataset.of(gather(recognise(files_at(sys.argv[1])), About()))
read = time.perf_counter()
placed = tiller.with_places(bare)
present = placed.names.index.difference(sys.argv[2:])
print(present.isin(placed.shapes.index).mean(), time.perf_counter() - read, time.perf_counter() - start)
"""


def _france_by_name(folder: Path) -> Path:
    france = SHARED / "data" / "france"
    names = pd.read_csv(france / "regions.csv", dtype="str").set_index("region")["name"]
    yields = pd.read_csv(france / "yields.csv", dtype="str")
    yields.assign(region=yields["region"].map(names)).to_csv(folder / "yields.csv", index=False)
    return folder / "yields.csv"


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "NASS states": SHARED / "uploads" / "nass_states.csv",
            "countries": SHARED / "data" / "world",
            "US counties": SHARED / "data" / "us" / "yields.csv.gz",
            "French départements by name": _france_by_name(Path(folder)),
        }
        for what, path in tables.items():
            printed = subprocess.check_output([sys.executable, "-c", PLACE, path, *GONE], cwd=ROOT, text=True)
            share, placing_seconds, all_seconds = map(float, printed.split())
            yield Figure(f"Present-day regions placed: {what}", 100 * share, "%", at_least=97)
            yield Figure(f"Placing them, opening the atlas included: {what}", placing_seconds, "s")
            yield Figure(f"Reading the table and placing them: {what}", all_seconds, "s", at_most=3)
