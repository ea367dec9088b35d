"""What `tiller sensitivity` and `tiller calibrate` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DataError

if TYPE_CHECKING:
    from ..calibration.settings import Range
    from ..crop.seasons import Seasons

ParameterOption = Annotated[
    list[str] | None,
    typer.Option("--parameter", metavar="NAME[=LOWER:UPPER]", help="Vary this parameter. Repeat it for each one."),
]
CultivarOption = Annotated[str | None, typer.Option("--cultivar", help="Use only the seasons of this cultivar.")]


def load(path: Path, cultivar: str | None) -> "Seasons":
    """The word `example` stands for the offline example, unless a file has that name."""
    from ..calibration.example import example_trial
    from ..calibration.trials import load_trial, of_cultivar
    from . import shared

    seasons = example_trial() if str(path) == "example" and not path.exists() else load_trial(path)
    for note in seasons.notes:
        shared.note(note)
    return of_cultivar(seasons, cultivar) if cultivar else seasons


def ranges(texts: list[str] | None) -> "tuple[Range, ...]":
    from ..calibration.settings import Range

    found = []
    for text in texts or ():
        name, _, bounds = text.partition("=")
        try:
            lower, upper = (float(end) if end.strip() else None for end in (bounds or ":").split(":"))
        except ValueError:
            raise DataError(f"--parameter '{text}' cannot be read. Write it as rue, or as rue=1.1:1.6.") from None
        found.append(Range(name=name.strip(), lower=lower, upper=upper))
    return tuple(found)
