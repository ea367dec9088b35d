"""Loading a dataset with a million rows of daily weather, and with ten million."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from .harness import Cost, Figure, python

DAYS = 10_000
LOAD = "import sys; from core.data.load import load_dataset; assert len(load_dataset(sys.argv[1]).weather) == {}"


def write_dataset(folder: Path, rows: int) -> None:
    """Made-up weather as CSV, with a missing-value code in one row of a thousand."""
    random = np.random.default_rng(0)
    regions = [f"R{number:04}" for number in range(rows // DAYS)]
    tmin_c = random.normal(6, 7, rows).round(1)
    rain_mm = (random.exponential(5, rows) * (random.random(rows) < 0.3)).round(1)
    rain_mm[500::1000] = -99
    weather = {
        "region": pa.array(regions).take(np.arange(rows) // DAYS),
        "date": np.tile(np.datetime64("1995-01-01") + np.arange(DAYS), len(regions)),
        "tmin_c": tmin_c,
        "tmax_c": (tmin_c + random.uniform(2, 15, rows)).round(1),
        "rain_mm": rain_mm,
        "radiation_mj_m2": random.uniform(1, 30, rows).round(2),
    }
    pyarrow.csv.write_csv(pa.table(weather), folder / "weather.csv", pyarrow.csv.WriteOptions(quoting_style="none"))
    yields = pd.MultiIndex.from_product([regions, range(1996, 2022)], names=["region", "year"]).to_frame(index=False)
    yields.assign(yield_t_ha=random.uniform(3, 6, len(yields)).round(2)).to_csv(folder / "yields.csv", index=False)


def cost_of(rows: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(Path(folder), rows)
        return python("-c", LOAD.format(rows), folder)


def measure() -> Iterator[Figure]:
    one, ten = cost_of(1_000_000), cost_of(10_000_000)
    yield Figure("Load a million daily weather rows from CSV, start-up included", one.seconds, "s", at_most=3)
    yield Figure("Peak memory for a million rows", one.peak_mb, "MB", at_most=1000)
    yield Figure("Time for ten million rows, against one million", ten.seconds / one.seconds, "×", at_most=10)
    yield Figure("Peak memory for ten million rows, against one million", ten.peak_mb / one.peak_mb, "×", at_most=10)
