"""Simulated inputs of any size, which nothing in Tiller was tuned on. They serve for timing, never for accuracy."""

import gzip
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from tiller.core.data.dataset import Dataset
from tiller.core.field.simulated import Pattern

FIRST_YEAR, LAST_YEAR = 2005, 2020
REGIONS_AT_ONCE = 100


def dataset(regions: int, first_year: int = FIRST_YEAR) -> Dataset:
    """Counties of a temperate plain, with daily weather and yields that follow spring rain."""
    places = _places(regions)
    weather = pd.concat(_weather(places, first_year), ignore_index=True)
    yields = _yields(weather, first_year)
    return Dataset(name=f"Made up {regions}", yields=yields, regions=places, weather=weather, simulated="Made up.")


def write_belt(folder: Path, regions: int, first_year: int, suffix: str) -> Path:
    """`dataset` as a user's files, with the weather as "csv.gz" or "parquet". It is never in memory at once."""
    folder.mkdir(parents=True)
    places = _places(regions)
    places.to_csv(folder / "regions.csv", index=False)
    yields = []
    with ExitStack() as files:
        writer = None
        for block in _weather(places, first_year):
            yields.append(_yields(block, first_year))
            rows = pa.Table.from_pandas(block.astype({"date": "date32[pyarrow]"}), preserve_index=False)
            writer = writer or files.enter_context(_writer(folder / f"weather.{suffix}", rows.schema, files))
            writer.write_table(rows)
    pd.concat(yields).to_csv(folder / "yields.csv", index=False)
    return folder


def _writer(path: Path, schema: pa.Schema, files: ExitStack) -> parquet.ParquetWriter | csv.CSVWriter:
    if path.suffix == ".parquet":
        return parquet.ParquetWriter(path, schema)
    packed = files.enter_context(gzip.open(path, "wb", compresslevel=1))  # noqa: SIM115
    return csv.CSVWriter(packed, schema, write_options=csv.WriteOptions(quoting_style="none"))


def _places(regions: int) -> pd.DataFrame:
    rng = np.random.default_rng(regions)
    codes = [f"R{number:04}" for number in range(regions)]
    places = pd.DataFrame({"region": codes, "name": codes, "lat": rng.uniform(48, 52, regions)})
    return places.assign(lon=rng.uniform(25, 35, regions), clay_pct=rng.uniform(10, 45, regions).round())


def _weather(places: pd.DataFrame, first_year: int) -> Iterator[pd.DataFrame]:
    """In blocks of regions. All regions share their warm spells and their wet days."""
    rng = np.random.default_rng([len(places), 1])
    days = pd.date_range(f"{first_year - 1}-01-01", f"{LAST_YEAR}-12-31", unit="us")
    shared_c = 9 - 12 * np.cos((days.day_of_year.to_numpy() - 15) / 58.1) + rng.normal(0, 3, len(days))
    is_wet = rng.random(len(days)) < 0.28
    for first in range(0, len(places), REGIONS_AT_ONCE):
        codes = places["region"][first : first + REGIONS_AT_ONCE]
        shape = (len(codes), len(days))
        mean_c = shared_c + rng.normal(0, 1, shape)
        half_range_c = rng.uniform(3, 7, shape)
        measures = [mean_c - half_range_c, mean_c + half_range_c, rng.exponential(6, shape) * is_wet]
        weather = pd.MultiIndex.from_product([codes, days], names=["region", "date"]).to_frame(index=False)
        weather[["tmin_c", "tmax_c", "rain_mm"]] = np.dstack(measures).reshape(-1, 3).round(1)
        yield weather


def _yields(weather: pd.DataFrame, first_year: int) -> pd.DataFrame:
    rng = np.random.default_rng(list(weather["region"].iloc[0].encode()))
    spring = weather[weather["date"].dt.month.between(3, 5) & (weather["date"].dt.year >= first_year)]
    rain = spring.groupby(["region", spring["date"].dt.year.astype(int).rename("year")])["rain_mm"].sum()
    return (3 + 0.01 * rain + rng.normal(0, 0.3, len(rain))).round(2).reset_index(name="yield_t_ha")


def write_field(folder: Path, side_m: int) -> tuple[Path, Path]:
    """A square field: passes 10 m apart with a point every 2 m, and a soil sample to the hectare."""
    rng = np.random.default_rng(0)
    patterns = [Pattern(300, rng) for _ in range(10)]
    track = np.mgrid[0:side_m:10, 0:side_m:2].reshape(2, -1).T
    track = track + rng.normal(0, 0.2, track.shape)
    logged = 7 + 0.8 * patterns[0](track) - 0.3 * patterns[1](track) ** 2 + rng.normal(0, 0.5, len(track))
    logged *= rng.choice([1, 0, 2], size=len(track), p=[0.98, 0.01, 0.01])
    spots = rng.uniform(0, side_m, (side_m**2 // 10_000, 2))
    soil = {f"nutrient_{n}_ppm": 30 + 5 * at(spots) + rng.normal(size=len(spots)) for n, at in enumerate(patterns)}
    folder.mkdir(exist_ok=True)
    for name, xy, columns in (("soil.csv", spots, soil), ("yields.csv", track, {"yield_t_ha": logged})):
        degrees = {"lon": 11.7 + xy[:, 0] / 66_800, "lat": 53.1 + xy[:, 1] / 111_300}
        pd.DataFrame(degrees | columns).round(7).to_csv(folder / name, index=False)
    return folder / "soil.csv", folder / "yields.csv"
