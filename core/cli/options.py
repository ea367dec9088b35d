"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DatasetPath = Annotated[Path, typer.Argument(metavar="DATASET", help="A dataset folder, a zip of one, or one table.")]
SeasonsPath = Annotated[Path, typer.Argument(metavar="SEASONS", help="A seasons folder, a zip of one, or a workbook.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", file_okay=False, help="The folder to write into.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
