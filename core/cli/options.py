"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..models.registry import ALL_BUT_NETWORKS, choosable

DatasetPath = Annotated[Path, typer.Argument(metavar="DATASET", help="A dataset folder, a zip of one, or one table.")]
SeasonsPath = Annotated[Path, typer.Argument(metavar="SEASONS", help="A seasons folder, a zip of one, or a workbook.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", file_okay=False, help="The folder to write into.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")]
_SEED = typer.Option("--seed", help="The same seed gives the same result.")
Seed = Annotated[int, _SEED]
FirstTestYear = Annotated[int | None, typer.Option(metavar="YEAR", help="By default the last third, ten at most.")]
EngineName = Literal["auto", "apsim", "builtin"]
_ENGINE = typer.Option("--engine", help="By default the dataset's APSIM output, or else the built-in model.")
RegionalEngine = Annotated[EngineName, _ENGINE]
Include = Annotated[str, typer.Option(metavar="NAMES", help="Features to add, with commas.")]
Exclude = Annotated[str, typer.Option(metavar="NAMES", help="Features to leave out, with commas.")]
Models = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help=f"With commas, or 'all' but the networks: {', '.join(choosable())}."),
]
Borrow = Annotated[
    bool | None, typer.Option("--borrow/--no-borrow", help="Whether auto starts from other countries' earlier years.")
]

# With a file of settings, an option that is not given must change nothing, so these have no default.
SettingsFile = Annotated[
    Path | None,
    typer.Option("--settings", metavar="FILE", help="JSON, such as a report's settings.json. Other options change it."),
]
ChangedSeed = Annotated[int | None, _SEED]
ChangedEngine = Annotated[EngineName | None, _ENGINE]


def names(text: str) -> tuple[str, ...]:
    """The names in an option that lists them with commas."""
    return tuple(name.strip() for name in text.split(",") if name.strip())


def model_names(text: str | None) -> tuple[str, ...] | None:
    """What `--models` asks for, or None if nothing."""
    return ALL_BUT_NETWORKS if text == "all" else names(text or "") or None
