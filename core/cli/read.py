"""`tiller read`."""

from pathlib import Path
from typing import Annotated

import typer

from .tables import given


def read(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Tables, weather, map layers, zips or folders.")
    ],
    save: Annotated[
        Path | None, typer.Option("--save", metavar="DIR", help="Also save a dataset, in a new folder or .zip.")
    ] = None,
    crop: Annotated[
        list[str] | None,
        typer.Option(
            "--crop",
            metavar="NAME",
            help="The crop. By default what the file says, or wheat. Repeat it, or say 'all', for a dataset of each.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Print a file as Tiller understands it, as CSV. What became of each column and row goes to standard error."""
    import sys

    from ..runs.export import to_csv
    from . import reading, shared

    understood = reading.understand(files, given(), save, crop or [])
    for line in understood.report():
        shared.note(line)
    sys.stdout.buffer.write(to_csv(understood.rows, for_excel=False))
