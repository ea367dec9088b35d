"""Opening saved datasets to change them, and writing their new versions back unless somebody else has been first."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ..errors import DataError
from ..runs.folders import delete_folder
from ..runs.workspace import Workspace
from . import history
from .about import About
from .dataset import Dataset
from .files import File, files_at
from .load import dataset_in
from .own_versions import is_lent, origin_file, original_of, own_version
from .sources import BELONGINGS_FILE, recognise, unpack
from .store import DATASET_FILES, dataset_files, keep_files, own_datasets_locked


@dataclass(frozen=True, eq=False)
class OpenedDataset:
    """A dataset as it was read, with what it takes to write it back."""

    path: Path
    dataset: Dataset
    version: object
    read_files: list[str]
    """The files that the dataset was made from. Any others in its folder are left alone."""
    is_lent: bool


@dataclass(frozen=True, eq=False)
class Revision:
    """A new version of an opened dataset, and what has changed in it."""

    opened: OpenedDataset
    dataset: Dataset
    changes: tuple[str, ...]


def in_use(path: Path, workspace: Workspace) -> Path:
    """The user's own version of a dataset, where there is one."""
    if not path.exists():
        raise DataError(f"There is no dataset {path}.")
    return (own_version(path, workspace.datasets) if is_lent(path, workspace) else None) or path.resolve()


def open_dataset(path: Path, workspace: Workspace) -> OpenedDataset:
    path = in_use(path, workspace)
    lent = is_lent(path, workspace)
    if not (lent or path.is_dir()):
        raise DataError(f"{path} is a file, and only a dataset's folder can be updated. Make one: tiller read --save.")
    version = history.version_of(path)
    try:
        files = files_at(path)
        sources = recognise(files)
        dataset = dataset_in(sources, path)
    except (DataError, FileNotFoundError):
        if history.version_of(path) == version:
            raise
        return open_dataset(path, workspace)  # its first change came while it was being read
    used = {source.file.name for source in sources if source.role != "unused"}
    unused = {source.file.name for source in sources} - used
    read_files = [file.name for file in files if not _source_names(file) <= {*unused, BELONGINGS_FILE}]
    return OpenedDataset(path, dataset, version, read_files, lent)


def _source_names(file: File) -> set[str]:
    """The names that a file goes by among the sources. A zip goes by those of its members."""
    return {member.name for member in unpack([file])} if file.suffix == ".zip" else {file.name}


def earlier_files(path: Path, workspace: Workspace) -> Iterator[list[File]]:
    """Each set of files that a dataset has been made from and Tiller did not write, the newest first."""
    path = in_use(path, workspace)
    if not _has_only_tillers_files(path):
        yield files_at(path)
    yield from map(files_at, history.originals(path))
    original = original_of(path)
    if original is not None and original.exists() and not _has_only_tillers_files(original):
        yield files_at(original)


def _has_only_tillers_files(path: Path) -> bool:
    return About.at(path).is_saved and all(file.name in DATASET_FILES for file in path.glob("[!.]*"))


@contextmanager
def all_locked(folders: Iterable[Path]) -> Iterator[None]:
    """Always in the same order, so that two updates of sibling crops cannot wait for each other."""
    with ExitStack() as locks:
        for folder in sorted(folders):
            locks.enter_context(history.locked(folder))
        yield


def save_all(revisions: Sequence[Revision], workspace: Workspace) -> list[Path] | None:
    """The folders that now hold the revisions; or None, with nothing written, if a dataset has changed meanwhile."""
    files = {revision.opened: dataset_files(revision.dataset) for revision in revisions}
    in_workspace = [opened for opened in files if opened.is_lent or opened.path.parent == workspace.datasets.resolve()]
    if in_workspace:
        workspace.check_room(sum(len(content) for opened in in_workspace for content in files[opened].values()))
    token, now = secrets.token_hex(8), datetime.now(UTC)
    folders = []
    with ExitStack() as held:
        if any(opened.is_lent for opened in files):
            held.enter_context(own_datasets_locked(workspace))
        held.enter_context(all_locked(opened.path for opened in files if not opened.is_lent))
        if any(_has_changed(opened, workspace) for opened in files):
            return None
        with ExitStack() as undo:
            for revision in revisions:
                opened = revision.opened
                step = history.Step(token=token, made=now, changes=revision.changes, is_first=opened.is_lent)
                folders.append(_write(opened, files[opened], step, workspace, undo))
            undo.pop_all()
    return folders


def _has_changed(opened: OpenedDataset, workspace: Workspace) -> bool:
    if opened.is_lent:
        return own_version(opened.path, workspace.datasets) is not None
    return history.version_of(opened.path) != opened.version


def _write(
    opened: OpenedDataset, files: dict[str, bytes], step: history.Step, workspace: Workspace, undo: ExitStack
) -> Path:
    """Write one dataset, and tell `undo` how to take that back if a sibling's write fails."""
    if opened.is_lent:
        folder = keep_files(files | origin_file(opened.path) | history.first_step_files(step, files), workspace)
        undo.callback(delete_folder, folder)
        return folder
    folder = opened.path
    gone = [name for name in opened.read_files if not any(_is_same_file(folder, name, new) for new in files)]
    in_the_way = [name for name in files if name not in opened.read_files and (folder / name).exists()]
    is_tillers = About.at(folder).is_saved and set(gone) <= set(DATASET_FILES) and not in_the_way
    history.rewrite(folder, dict.fromkeys(gone) | files, step, keep_originals=not is_tillers)
    undo.callback(lambda: history.undo_step(folder, history.last_step(folder) or step))
    return folder


def _is_same_file(folder: Path, name: str, other: str) -> bool:
    """On Windows and macOS, Yields.csv is yields.csv."""
    return (folder / other).exists() and (folder / name).samefile(folder / other)
