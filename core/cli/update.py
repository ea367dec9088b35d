"""`tiller update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DataError
from .tables import given

if TYPE_CHECKING:
    from ..data.updating import Updated

MOST_CORRECTIONS_SHOWN = 20
OWN_VERSION = "The example stays as it was. Use your version of it from now on: {}"


def update(
    folder: Annotated[Path, typer.Argument(metavar="DATASET", help="The dataset's folder.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Tables, weather, map layers, zips or folders.")
    ] = None,
    weather: Annotated[bool, typer.Option("--weather", help="Bring the weather up to date from NASA POWER.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last change.")] = False,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Rename the dataset.")] = None,
    replace_weather: Annotated[
        bool, typer.Option("--replace-weather", help="The files' weather takes the place of all that there is.")
    ] = False,
    same: Annotated[
        list[str] | None, typer.Option("--same", metavar="NAME=REGION", help="A region under another name.")
    ] = None,
    new_region: Annotated[
        list[str] | None, typer.Option("--new-region", metavar="NAME", help="A name that only resembles a region's.")
    ] = None,
) -> None:
    """Merge files into a dataset's folder: new rows are added, and corrected values replace old ones."""
    from ..data import updating
    from . import reading, shared

    if undo:
        if files or weather or name:
            raise DataError("--undo takes back the last change, and makes no other. Give it alone.")
        step = updating.undo_update(folder, dry_run=dry_run)
        shared.say("\n  ".join(["An undo would take back:" if dry_run else "Took back:", *step.changes]))
        return
    said = given()
    with shared.progress_bar() as progress:
        updated = updating.update(
            folder,
            files or [],
            said.answer.changed(confirmed=_confirmed(same or [], new_region or [])),
            weather=weather,
            replace_weather=replace_weather,
            keep_doubtful=said.keep_doubtful,
            name=name,
            known_ahead=said.known_ahead,
            region_word=said.region_word,
            dry_run=dry_run,
            progress=progress,
        )
    for line in reading.account_lines(updated.notes, updated.ledger, updated.left_out):
        shared.note(line)
    shared.say(repr(updated))
    _show_corrections(updated)
    if updated.changes or updated.siblings:
        shared.say(_ending(updated, folder, dry_run))


def _confirmed(same: list[str], new_regions: list[str]) -> list[tuple[str, str]]:
    pairs = [("", label) for label in new_regions]
    for rule in same:
        label, _, region = rule.rpartition("=")
        if not (label and region):
            raise DataError(f"--same needs the file's name for a region and the dataset's, as in Gyor=Győr: '{rule}'.")
        pairs.append((region.strip(), label.strip()))
    return pairs


def _show_corrections(updated: "Updated") -> None:
    from . import shared

    if len(updated.corrections):
        shared.show(updated.corrections.head(MOST_CORRECTIONS_SHOWN))
    if len(updated.corrections) > MOST_CORRECTIONS_SHOWN:
        shared.say(f"These are the first {MOST_CORRECTIONS_SHOWN} corrections.")


def _ending(updated: "Updated", asked: Path, dry_run: bool) -> str:
    if dry_run:
        return "This was a dry run, so nothing is changed."
    if updated.folder != asked.resolve():
        return OWN_VERSION.format(updated.folder)
    return f"Updated {asked}. To take this back, add --undo in place of the files."
