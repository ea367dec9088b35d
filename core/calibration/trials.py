"""A user's own trial: seasons, with two more tables in which field notes are usually kept."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..crop.cells import named, numbers, one_of
from ..crop.reading import read_seasons
from ..crop.seasons import Seasons
from ..data.files import File, files_at, unzip
from ..data.matching import some
from ..data.tables import TABLE_SUFFIXES, NoRows, Table, TableOptions, key, read_table, sheet_names
from ..errors import DataError

LEAF_SHAPE = 0.83
STAGES = ("emergence", "flowering", "maturity")


def leaf_area_index(length_mm: pd.Series, width_mm: pd.Series, plants: int, plants_m2: float) -> float:
    """From all the green leaves of some sampled plants. A leaf's area is 0.83 × its length × its greatest width."""
    return float((LEAF_SHAPE * length_mm * width_mm).sum() / 1e6 / plants * plants_m2)


def load_trial(path: str | Path) -> Seasons:
    return read_trial(files_at(path), Path(path).resolve().stem)


def read_trial(files: Sequence[File], name: str = "Trial") -> Seasons:
    """Seasons whose observations include those of a `leaves` and a `stages` file or sheet."""
    members = [member for file in files for member in (unzip(file) if file.suffix == ".zip" else [file])]
    seasons = read_seasons(members, name)
    readers = {"leaves": _leaves, "stages": _stages}
    more = [read(table, seasons) for role, read in readers.items() for table in _tables(members, role)]
    if not more:
        return seasons
    observed = pd.concat([seasons.observed, *more], ignore_index=True)
    return replace(seasons, observed=observed.astype({"date": "datetime64[us]", "value": float}))


def of_cultivar(seasons: Seasons, cultivar: str) -> Seasons:
    """The seasons that grew one cultivar."""
    grown = seasons.seasons.get("cultivar", pd.Series(dtype="str"))
    own = grown.map(key) == key(cultivar)
    if not own.any():
        raise DataError(f"No season of {seasons.name} grew '{cultivar}'. They grew: {some(grown.unique(), 30) or '–'}.")
    return replace(seasons.select(seasons.seasons["season"][own]), name=f"{seasons.name}, {grown[own].iloc[0]}")


def _tables(files: Sequence[File], role: str) -> Iterator[Table]:
    """The files and sheets of that name that have been filled in."""
    for file in files:
        if key(file.stem) == role and file.suffix in TABLE_SUFFIXES:
            sheets: list[str | None] = [None]
        else:
            sheets = [sheet for sheet in sheet_names(file) if key(sheet) == role]
        for sheet in sheets:
            with suppress(NoRows):
                yield read_table(file, TableOptions(sheet=sheet))


def _season(table: Table, seasons: Seasons) -> pd.Series:
    return one_of(table, table.require("season"), seasons.seasons["season"], "season")


def _leaves(table: Table, seasons: Seasons) -> pd.DataFrame:
    leaves = pd.DataFrame({"season": _season(table, seasons), "plant": named(table, "plant")})
    leaves["date"] = table.dates(table.require("date"), required=True)
    leaves["length"] = numbers(table, table.require("length_mm"), (1, 700), required=True)
    leaves["width"] = numbers(table, table.require("width_mm"), (0.1, 50), required=True)
    if leaves["width"].max() < 2.5 and leaves["length"].max() < 45:
        raise DataError(f"{table.name}: no leaf is longer than {leaves['length'].max():g}. Give mm, not cm.")
    density = seasons.seasons.set_index("season")["plants_m2"]
    rows = [
        (season, date, "lai", leaf_area_index(own["length"], own["width"], own["plant"].nunique(), density[season]))
        for (season, date), own in leaves.groupby(["season", "date"])
    ]
    return pd.DataFrame(rows, columns=["season", "date", "variable", "value"])


def _stages(table: Table, seasons: Seasons) -> pd.DataFrame:
    season = _season(table, seasons)
    sown = season.map(seasons.seasons.set_index("season")["sowing_date"])
    parts = []
    for stage in STAGES:
        if column := table.find(stage, f"{stage}_date"):
            days = (table.dates(column) - sown).dt.days
            for row in days.index[days <= 0][:1]:
                raise table.error(row, column, f"the date is not after the sowing on {sown[row]:%Y-%m-%d}. Correct it.")
            parts.append(pd.DataFrame({"season": season, "date": pd.NaT, "variable": f"{stage}_das", "value": days}))
    if not parts:
        raise table.lacks("stage dates", f"Head its columns with any of: {', '.join(STAGES)}.")
    return pd.concat(parts).dropna(subset="value")
