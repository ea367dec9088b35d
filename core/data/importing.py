"""Waiting uploads as an update or as new datasets: a try, with all that their owner needs to correct it, and the save.

A try keeps little in memory. The new datasets that it makes wait on disk, beside the uploads.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import pandas as pd

from ..errors import DataError, reported
from ..runs.analysis import Options, Progress, quiet
from ..runs.fingerprint import fingerprint
from ..runs.folders import delete_folder
from ..scoring.years import FEWEST_TRAINING_YEARS
from ..text import without_flags
from .about import ABOUT
from .contents import LEFT_OUT, no_ledger
from .crops import crop_named
from .dataset import Dataset
from .files import File, files_at
from .gather import having, records
from .ledger import joined
from .load import build_dataset, name_from
from .matching import RegionIndex
from .memory import layout_of, remember
from .merging.merge import FileMerge
from .merging.yields import NewYields, as_for, read_new_yields
from .parts import parts_of
from .pending import PendingFiles
from .review import Review, review
from .rewriting import earlier_files
from .siblings import build_crops, crops_on_offer
from .sources import BELONGINGS_FILE, Answer, Source
from .store import dataset_files, described_anew, keep_together, write_folder
from .tables.options import Layout
from .updating import Updated, apply_change

Target = Literal["update", "new"]
FIRST_BYTES = 200
"""How much of a file a try keeps: enough to tell what kind of file it is."""


class ImportChoices(Options):
    """What the user has said about their waiting uploads."""

    answers: dict[str, Answer] = {}  # noqa: RUF012 (pydantic copies it)
    target: Target | None = None
    """None leaves it to the files."""
    crops: tuple[str, ...] = ()
    """Of a table of several crops, those that each become a new dataset."""
    keep_doubtful: bool = False
    replace_weather: bool = False


@dataclass(frozen=True, eq=False)
class ImportRequest:
    """All that decides what becomes of the uploads."""

    waiting: PendingFiles
    uploads: Mapping[str, Path]
    """The files that waited when this was asked. A job neither uses nor drops any that come later."""
    choices: ImportChoices
    layouts: tuple[Layout, ...]
    """What the user said of earlier tables."""
    path: Path
    current: Dataset
    """The dataset in use, which lies at `path`."""

    @cached_property
    def state(self) -> str:
        """Differs whenever the outcome may."""
        about_files = [list(map(str, self.uploads.values())), self.choices, self.layouts]
        return fingerprint([*about_files, str(self.path), self.current])

    @property
    def staged(self) -> Path:
        return self.waiting.folder / "staged" / self.state

    def merge(self) -> FileMerge:
        try:
            files = [File(name, path.read_bytes()) for name, path in self.uploads.items()]
        except FileNotFoundError:
            raise DataError("A file has been replaced or taken off meanwhile. Check the files again.") from None
        return FileMerge(
            files,
            {label: answer.changed(layouts=self.layouts) for label, answer in self.choices.answers.items()},
            Answer(layouts=self.layouts),
            replace_weather=self.choices.replace_weather,
            keep_doubtful=self.choices.keep_doubtful,
            alike_are_new=True,
            earlier_files=partial(earlier_files, self.path, self.waiting.workspace),
        )


@dataclass(frozen=True, eq=False)
class NewDataset:
    outline: Dataset
    """Without its weather, series and APSIM output, which can be large."""
    parts: dict[str, bool]
    """What the whole has, as `parts_of` tells it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Attempt:
    target: Target = "new"
    has_yields: bool = True
    """Files without any can only update a dataset."""
    sources: list[Source] = field(default_factory=list)
    """Without their tables and content."""
    reviews: dict[str, Review] = field(default_factory=dict)
    layouts: dict[str, Layout] = field(default_factory=dict)
    """For each table, all that the user has said of it, now or earlier."""
    crops: tuple[str, ...] = ()
    """All that the tables have figures for."""
    problem: str = ""
    """Why the files cannot be used."""
    name: str = ""
    """What to call the new datasets."""
    new: tuple[NewDataset, ...] = ()
    update: Updated | None = None
    """What an update would do. Its datasets are outlines."""
    notes: tuple[str, ...] = ()
    ledger: pd.DataFrame = field(default_factory=no_ledger)
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT))


def try_import(request: ImportRequest, progress: Progress = quiet) -> Attempt:
    """What the uploads would become. No dataset is changed, and a fault is told in `problem`."""
    current = request.current
    attempt, sources, alike = Attempt(), [], {}
    try:
        merge = request.merge()
        sources = merge.sources_for(current, progress)
        new_yields = _yields_for(current, sources)
        has_yields = any(having(found, "yields") for found in (sources, merge.recognised(current.switched_on)))
        attempt = Attempt(target=_target(request, sources, new_yields, has_yields), has_yields=has_yields)
        if attempt.target == "update":
            alike = {} if new_yields is None else new_yields.matches.alike
            attempt = _with_update(attempt, request, merge, progress)
        else:
            sources = merge.recognised((), progress)
            attempt = replace(attempt, crops=tuple(crops_on_offer(sources)))
            attempt = _with_new_datasets(attempt, request, sources, _suggested_name(merge.files, sources))
    except Exception as error:
        attempt = replace(attempt, problem=without_flags(reported(error)))
    return _with_reviews(attempt, [source for source in sources if source.role != "about"], current, alike)


def _yields_for(current: Dataset, sources: list[Source]) -> NewYields | None:
    """The sources' yields as an update would read them, if it can."""
    if tables := having(sources, "yields"):
        with suppress(DataError):  # the try itself reports it, where it matters
            return read_new_yields(current, tables)
    return None


def _target(request: ImportRequest, sources: list[Source], new: NewYields | None, has_yields: bool) -> Target:
    """Yields update the dataset in use if they are of its crop and mostly of its regions."""
    if not has_yields:
        return "update" if _can_only_add(request.current, sources) else "new"
    if request.choices.target:
        return request.choices.target
    if new is None or records(sources, ABOUT):
        return "new"
    if request.current.simulated and new.yields.rows["year"].nunique() > FEWEST_TRAINING_YEARS:
        return "new"  # real yields do not belong among simulated ones
    if not all(_is_of_crop(source, request.current.crop) for source in having(sources, "yields")):
        return "new"
    is_known = pd.Series(new.matches.regions, dtype="str").isin(request.current.names.index)
    return "update" if is_known.mean() > 0.5 else "new"


def _is_of_crop(source: Source, crop: str) -> bool:
    return not source.answer.crop or crop_named(source.answer.crop).species == crop_named(crop).species


def _can_only_add(current: Dataset, sources: list[Source]) -> bool:
    """A table of years for other regions is more often a new table of yields with a fault, such as an odd heading."""
    if all(source.role in ("unused", "about") for source in sources):
        return False
    for source in having(sources, "yearly"):
        labels = source.plan().places.labels(source.readable())["region"].unique()
        if not source.answer.role and not RegionIndex(current.regions).match(labels):
            return False
    return True


def _with_update(attempt: Attempt, request: ImportRequest, merge: FileMerge, progress: Progress) -> Attempt:
    workspace = request.waiting.workspace
    updated = apply_change(request.path, merge.into, merge.into_sibling, workspace, progress, dry_run=True)
    siblings = tuple(replace(sibling, dataset=_outline(sibling.dataset)) for sibling in updated.siblings)
    light = replace(updated, dataset=_outline(updated.dataset), siblings=siblings)
    return replace(attempt, update=light, notes=updated.notes, ledger=updated.ledger, left_out=updated.left_out)


def _with_new_datasets(attempt: Attempt, request: ImportRequest, sources: list[Source], name: str) -> Attempt:
    keep_doubtful = request.choices.keep_doubtful
    crops = [crop for crop in request.choices.crops if crop in attempt.crops]
    if crops:
        datasets, _ = build_crops(sources, crops, name, keep_doubtful=keep_doubtful)
    else:
        datasets = [build_dataset(sources, name, keep_doubtful=keep_doubtful)]
    _stage(datasets, records(sources, BELONGINGS_FILE), request)
    return replace(
        attempt,
        name=name if crops else datasets[0].name,
        new=tuple(NewDataset(_outline(dataset), parts_of(dataset)) for dataset in datasets),
        notes=tuple(dict.fromkeys(note for dataset in datasets for note in dataset.notes)),
        ledger=joined(dataset.ledger for dataset in datasets).drop_duplicates(),
        left_out=pd.concat([dataset.left_out for dataset in datasets]).drop_duplicates(ignore_index=True),
    )


def _stage(datasets: Sequence[Dataset], belongings: list[File], request: ImportRequest) -> None:
    """Write the new datasets beside the uploads, in place of an earlier try's, so that nothing is read twice."""
    files = {f"0/{BELONGINGS_FILE}": packed.content for packed in belongings[:1]}
    for number, dataset in enumerate(datasets):
        files |= {f"{number}/{name}": content for name, content in dataset_files(dataset).items()}
    for earlier in request.staged.parent.glob("[!.]*"):
        with suppress(FileNotFoundError):  # another try has just removed it
            delete_folder(earlier)
    request.waiting.workspace.check_room(sum(map(len, files.values())))
    write_folder(files, request.staged)


def _outline(dataset: Dataset) -> Dataset:
    return replace(dataset, weather=None, monthly_weather=None, series=None, apsim=None)


def _with_reviews(attempt: Attempt, sources: list[Source], current: Dataset, alike: dict[str, str]) -> Attempt:
    outcome: Dataset | None
    if attempt.target == "update":
        outcome = current if attempt.update is None else attempt.update.dataset
    else:
        outcome = attempt.new[0].outline if attempt.new else None
    reviews = {}
    for source in sources:
        is_added_yields = attempt.target == "update" and source.role == "yields" and source.table is not None
        found = review(_as_read_for(current, source) if is_added_yields else source, outcome)
        if is_added_yields:
            found = replace(found, near_misses=alike, names=current.names.to_dict())
        reviews[source.label] = found
    return replace(
        attempt,
        sources=[replace(s, table=None, file=File(s.file.name, s.file.content[:FIRST_BYTES])) for s in sources],
        reviews=reviews,
        layouts={s.label: layout_of(s.table, s.answer) for s in sources if s.table is not None},
    )


def _as_read_for(current: Dataset, source: Source) -> Source:
    with suppress(DataError):  # its card then shows what can be told
        return as_for(current, source)
    return source


def _suggested_name(files: Sequence[File], sources: list[Source]) -> str:
    with_yields = [source.file.name for source in sources if source.role == "yields"]
    return name_from(with_yields[0] if with_yields and len(files) > 1 else files[0].name)


def save_update(request: ImportRequest, layouts: Sequence[Layout], progress: Progress = quiet) -> Path:
    """Merge the uploads into the dataset, remember the tables' `layouts`, and tell where the dataset now lies."""
    merge, workspace = request.merge(), request.waiting.workspace
    updated = apply_change(request.path, merge.into, merge.into_sibling, workspace, progress)
    remember(workspace, layouts)
    request.waiting.drop(request.uploads)
    return updated.folder


def save_new(request: ImportRequest, attempt: Attempt, name: str) -> list[Path]:
    """Move the datasets that a try has made among the user's own, under a name. Several add their crop to it."""
    datasets = []
    for number, new in enumerate(attempt.new):
        files = {file.name: file.content for file in files_at(request.staged / str(number))}
        own_name = (" ".join(name.split()) or attempt.name) + new.outline.name.removeprefix(attempt.name)
        datasets.append(described_anew(files, name=own_name))
    workspace = request.waiting.workspace
    delete_folder(request.staged)  # its room is needed. If the save fails, the next try stages them again
    folders = keep_together(datasets, workspace)
    remember(workspace, attempt.layouts.values())
    request.waiting.drop(request.uploads)
    return folders
