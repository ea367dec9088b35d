"""Datasets that Tiller never writes to, and the user's own changed version of one.

Examples, and the datasets that a server offers under `--data`, are the same for everyone. The first change to one
makes the user's version among their own datasets. It has the same id, and takes the original's place in their list.
"""

import os
from contextlib import suppress
from pathlib import Path

from ..runs.workspace import Workspace
from .history import HIDDEN
from .load import example_id, is_example

ORIGIN = f"{HIDDEN}/origin.txt"


def is_lent(path: Path, workspace: Workspace) -> bool:
    """Whether a dataset is an example, or one that the running server offers."""
    place, offered = path.resolve(), os.environ.get("TILLER_DATA")
    if place.parent == workspace.datasets.resolve():
        return False
    return is_example(place) or bool(offered and place.is_relative_to(Path(offered).resolve()))


def origin_file(original: Path) -> dict[str, bytes]:
    """What marks a new folder as the user's version of `original`."""
    return {ORIGIN: _address(original).encode()}


def own_version(original: Path, datasets: Path) -> Path | None:
    """The user's version of a dataset, if their folder of `datasets` holds one."""
    address = _address(original)
    return next((folder for folder in sorted(datasets.glob("[!.]*")) if _origin(folder) == address), None)


def original_of(folder: Path) -> Path | None:
    """The offered dataset of which a folder is the user's version."""
    origin = Path(_origin(folder))
    return origin if origin.is_absolute() else None


def _address(original: Path) -> str:
    """An example goes by its id, because a new release of Tiller may lie elsewhere."""
    place = original.resolve()
    return example_id(place.name) if is_example(place) else str(place)


def _origin(folder: Path) -> str:
    with suppress(OSError, UnicodeError):
        return (folder / ORIGIN).read_text(encoding="utf-8")
    return ""
