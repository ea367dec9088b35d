"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DatasetPath = Annotated[Path, typer.Argument(metavar="DATASET", help="A dataset folder, a zip of one, or one table.")]
SeasonsPath = Annotated[Path, typer.Argument(metavar="SEASONS", help="A seasons folder, a zip of one, or a workbook.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", file_okay=False, help="The folder to write into.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
FirstTestYear = Annotated[int | None, typer.Option(metavar="YEAR", help="By default the last third, ten at most.")]
RegionalEngine = Annotated[
    Literal["auto", "apsim", "builtin"],
    typer.Option("--engine", help="By default the dataset's APSIM output, or else the built-in model."),
]
Include = Annotated[str, typer.Option(metavar="NAMES", help="Features to add, with commas.")]
Exclude = Annotated[str, typer.Option(metavar="NAMES", help="Features to leave out, with commas.")]


def names(text: str) -> tuple[str, ...]:
    """The names in an option that lists them with commas."""
    return tuple(name.strip() for name in text.split(",") if name.strip())
