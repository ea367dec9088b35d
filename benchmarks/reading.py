"""Reading tables as a European spreadsheet saves them, the largest real yield table, and a refusal."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.files import File
from core.data.load import load_dataset
from core.data.tables import read_table
from core.data.tables.grid import MAX_ROWS
from core.errors import DataError

from .harness import SHARED, Figure, python, seconds
from .weather import DAYS, LOAD


def write_european(folder: Path, rows: int) -> None:
    """Made-up weather in Windows-1252, with semicolons, decimal commas, dotted dates, a title and a footnote."""
    random = np.random.default_rng(0)
    low = random.normal(6, 7, DAYS).round(1)
    days = {
        "region": "@",
        "date": pd.date_range("1995-01-01", periods=DAYS).strftime("%d.%m.%Y"),
        "Tmin (°C)": low,
        "Tmax (°C)": (low + random.uniform(2, 15, DAYS)).round(1),
        "Rain (mm)": (random.exponential(5, DAYS) * (random.random(DAYS) < 0.3)).round(1),
    }
    heading, _, block = (
        pd.DataFrame(days).to_csv(index=False, sep=";", decimal=",", lineterminator="\n").partition("\n")
    )
    regions = [f"Région {number}" for number in range(rows // DAYS)]
    with (folder / "weather.csv").open("w", encoding="cp1252", newline="\r\n") as file:
        file.write(f"Daily weather\n\n{heading}\n")
        file.writelines(block.replace("@", region) for region in regions)
        file.write("\nSource: made up\n")
    lines = (f"{region};{year};4,{year % 10}\n" for region in regions for year in range(1996, 2022))
    (folder / "yields.csv").write_text("region;year;yield_t_ha\n" + "".join(lines), encoding="cp1252")


def _weather() -> Iterator[Figure]:
    costs = []
    for rows in (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder:
            write_european(Path(folder), rows)
            costs.append(python("-c", LOAD.format(rows), folder))
    one, ten = costs
    yield Figure("Load a million weather rows with decimal commas, start-up included", one.seconds, "s", at_most=3)
    yield Figure("Peak memory for those million rows", one.peak_mb, "MB", at_most=1000)
    yield Figure("Time for ten million such rows, against one million", ten.seconds / one.seconds, "×", at_most=10)
    yield Figure(
        "Peak memory for ten million such rows, against one million", ten.peak_mb / one.peak_mb, "×", at_most=10
    )


def _refuse(file: File) -> None:
    with suppress(DataError):
        read_table(file)
        raise AssertionError("a table past the limit was read")


def measure() -> Iterator[Figure]:
    yield from _weather()
    too_long = File("long.csv", b"a,b\n" + b"1,2\n" * MAX_ROWS)
    yield Figure("Refuse a table of more than 20 million rows", seconds(lambda: _refuse(too_long)), "s")
    if SHARED.is_dir():
        us = SHARED / "data" / "us"
        yield Figure("Load 97,010 US county yields with their boundaries", seconds(lambda: load_dataset(us), 2), "s")
