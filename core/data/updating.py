"""Changing a saved dataset in place: with further files, the latest weather or any other change, and undoing that."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import DataError
from ..runs.analysis import Progress, quiet
from ..runs.folders import delete_folder
from ..runs.workspace import Workspace
from ..text import some
from . import history
from .about import About
from .changes import changes_between
from .dataset import Dataset
from .files import File, given_files
from .matching import RegionIndex
from .merging.merge import FileMerge
from .own_versions import is_lent
from .rewriting import OpenedDataset, Revision, all_locked, earlier_files, in_use, open_dataset, save_all
from .siblings import sibling_folders
from .sources import Answer
from .weather.fetch import with_latest_weather

Change = Callable[[Dataset, Progress], Dataset]
NOTHING_NEW = "Nothing changes: the dataset has all of this already."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Updated:
    """What a change did to a dataset, or would do."""

    dataset: Dataset
    """As it is afterwards."""
    folder: Path
    """Where it lies afterwards. For an example, that is the user's own version."""
    changes: tuple[str, ...]
    """What is new, corrected or gone, in sentences. There are none if nothing changed."""
    cautions: tuple[str, ...]
    """What the change leaves out of date or incomplete."""
    corrections: pd.DataFrame
    """`table`, `region`, `when`, `column`, `old` and `new` of the values that were replaced."""
    notes: tuple[str, ...]
    ledger: pd.DataFrame
    left_out: pd.DataFrame
    """These three tell how the new files were read."""
    siblings: tuple["Updated", ...] = ()
    """The same for each other crop of the same import that changed with it."""

    def __repr__(self) -> str:
        lines = [f"{self.dataset.name}:", *(self.changes or [NOTHING_NEW]), *self.cautions]
        return "\n".join(["\n  ".join(lines), *map(repr, self.siblings)])


def update(
    dataset: str | Path,
    files: Iterable[str | Path | File] | str | Path | File = (),
    answer: Answer | None = None,
    *,
    weather: bool = False,
    replace_weather: bool = False,
    keep_doubtful: bool = False,
    name: str | None = None,
    known_ahead: Iterable[str] = (),
    region_word: str | None = None,
    dry_run: bool = False,
    workspace: Workspace | None = None,
    progress: Progress = quiet,
) -> Updated:
    """Merge files into a dataset's folder, whole or not at all. `undo_update` takes it back.

    New days, regions, years and series are added, given values replace old ones, and a blank erases nothing. Crops
    that were imported together all get the weather and places, and each its own yields from a table of several.

    Parameters:
        dataset: its folder. An example is not written to: the result's `folder` is then the user's own version.
        files: tables, weather, map layers, zips or folders.
        answer: what the files leave open, such as `Answer(unit="dt/ha")`.
        weather: whether to bring the weather up to date from NASA POWER too.
        replace_weather: whether the files' weather takes the place of all that the dataset has.
        keep_doubtful: whether to keep impossible yields, and zeros with no harvested area.
        name: a new name for the dataset.
        known_ahead: further yearly columns that are known from sowing on.
        region_word: what one region is called.
        dry_run: whether only to tell what would change.
    """
    path, workspace = Path(dataset), workspace or Workspace()
    given = _files_to_add(files, path)
    if not (given or weather or name or known_ahead or region_word):
        raise DataError("There is nothing to update with. Give files, or ask for the latest weather (--weather).")
    answer = answer or Answer()
    merge = FileMerge(
        given,
        otherwise=answer,
        replace_weather=replace_weather,
        keep_doubtful=keep_doubtful,
        earlier_files=partial(earlier_files, path, workspace),
    )

    def change(own: Dataset, progress: Progress) -> Dataset:
        own = merge.into(own, progress) if given else own
        _check_confirmed(own, answer)
        own = own.described(name=name, known_ahead=known_ahead, region_word=region_word)
        return with_latest_weather(own, progress) if weather else own

    def change_sibling(sibling: Dataset, progress: Progress) -> Dataset:
        sibling = merge.into_sibling(sibling, progress) if given else sibling
        return with_latest_weather(sibling, progress) if weather else sibling

    return apply_change(path, change, change_sibling, workspace, progress, dry_run=dry_run)


def change_dataset(
    path: Path, change: Change, progress: Progress = quiet, *, siblings: bool = True, workspace: Workspace | None = None
) -> Updated:
    """Save `change(dataset, progress)` in the dataset's place and, with `siblings`, do so for each sibling crop."""
    return apply_change(path, change, change if siblings else None, workspace or Workspace(), progress)


def apply_change(
    path: Path,
    change: Change,
    change_sibling: Change | None,
    workspace: Workspace,
    progress: Progress = quiet,
    *,
    dry_run: bool = False,
) -> Updated:
    """Work out a change with no lock held, and save it if nobody else has meanwhile. If one has, start again."""
    while True:
        own = open_dataset(path, workspace)
        results = {own: _updated(own, change(own.dataset, progress))}
        cautions = []
        if change_sibling is not None:
            for folder in _other_crops(own.path):
                try:
                    sibling = open_dataset(folder, workspace)
                    results[sibling] = _updated(sibling, change_sibling(sibling.dataset, progress))
                except DataError as error:
                    cautions.append(f"{About.at(folder).name or folder.name} is not changed. {error}")
        revisions = [Revision(opened, new.dataset, new.changes) for opened, new in results.items() if new.changes]
        folders = [revision.opened.path for revision in revisions] if dry_run else save_all(revisions, workspace)
        if folders is not None:
            break
    for revision, folder in zip(revisions, folders, strict=True):
        results[revision.opened] = replace(results[revision.opened], folder=folder)
    result, *others = results.values()
    siblings = tuple(other for other in others if other.changes)
    return replace(result, cautions=(*result.cautions, *cautions), siblings=siblings)


def undo_update(
    dataset: str | Path, *, token: str | None = None, dry_run: bool = False, workspace: Workspace | None = None
) -> history.Step:
    """Take back the last change to a dataset's folder, in its sibling crops too, and tell which that was.

    Given the `token` of a step, it refuses to undo any other, as a second click would.
    """
    workspace = workspace or Workspace()
    folder = in_use(Path(dataset), workspace)
    family = [other for other in sibling_folders(folder) if history.has_history(other)]
    with all_locked([other for other in family if not is_lent(other, workspace)]):
        step = None if is_lent(folder, workspace) else history.last_step(folder)
        if step is None:
            raise DataError(f"{folder.name} has no change to undo.")
        if token not in (None, step.token):
            raise DataError(f"That is no longer the last change to {folder.name}, so it is not undone.")
        last = {other: history.last_step(other) for other in family}
        steps = {other: own for other, own in last.items() if own is not None and own.token == step.token}
        for other, own in steps.items():
            history.check_untouched(other, own)
        if dry_run:
            return step
        for other, own in steps.items():
            if not own.is_first:
                history.undo_step(other, own)
    for other, own in steps.items():
        if own.is_first:
            delete_folder(other)  # Windows moves no folder while its lock is open
    return step


def _files_to_add(files: Iterable[str | Path | File] | str | Path | File, dataset: Path) -> list[File]:
    found = []
    for file in [files] if isinstance(files, str | Path | File) else files:
        if isinstance(file, File):
            found.append(file)
        elif not isinstance(file, str | Path):
            raise DataError(f"A {type(file).__name__} is not a file. Give paths, and save a table with to_csv first.")
        elif dataset.resolve() in (Path(file).resolve(), Path(file).resolve().parent):
            raise DataError(f"{file} is in the dataset's own folder, where it counts as part of it. Move it out first.")
        else:
            found += given_files([Path(file)])
    return found


def _check_confirmed(dataset: Dataset, answer: Answer) -> None:
    """With a slip in the name of its region, a respelt name would be added as a new region."""
    index = RegionIndex(dataset.regions)
    for region, _ in answer.confirmed:
        if region and index.find(region) is None:
            raise DataError(
                f"The dataset has no {dataset.region_word} '{region}' (--same). It has {some(dataset.names)}."
            )


def _other_crops(path: Path) -> list[Path]:
    return [folder for folder in sibling_folders(path) if folder != path]


def _updated(opened: OpenedDataset, after: Dataset) -> Updated:
    """The account of the new files follows the dataset's own. What it only repeats is kept once."""
    before = opened.dataset
    changes = changes_between(before, after)
    once = {
        "notes": tuple(dict.fromkeys(after.notes)),
        "ledger": after.ledger.drop_duplicates(keep="last", ignore_index=True),
        "left_out": after.left_out.drop_duplicates(ignore_index=True),
    }
    return Updated(
        dataset=replace(after, id=before.id, **once) if changes.sentences else before,
        folder=opened.path,
        changes=changes.sentences,
        cautions=changes.cautions,
        corrections=changes.corrections,
        notes=tuple(Counter(after.notes) - Counter(before.notes)),
        ledger=after.ledger.iloc[len(before.ledger) :],
        left_out=after.left_out.iloc[len(before.left_out) :],
    )
