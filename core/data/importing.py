"""One try at making a dataset of uploads, with all that their owner needs to correct it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import reported
from ..runs.analysis import Progress, quiet
from .dataset import Dataset
from .files import File
from .load import build_dataset, extend_dataset, name_from
from .review import Review, review
from .sources import Answer, Source, recognise


@dataclass(frozen=True, eq=False)
class Attempt:
    sources: list[Source]
    """Without the tables and content of those that were read, which can be large."""
    reviews: dict[str, Review]
    dataset: Dataset | None
    problem: str
    """Why there is no dataset."""
    extends: bool
    """Whether the files hold no yields, and so add to the dataset in use."""


def try_import(
    files: Sequence[File],
    answers: Mapping[str, Answer],
    current: Dataset,
    keep_doubtful: bool,
    progress: Progress = quiet,
) -> Attempt:
    sources: list[Source] = []
    dataset, problem, extends = None, "", False
    try:
        sources = recognise(files, answers, progress=progress)
        if extends := _only_add(sources):
            dataset = extend_dataset(current, sources)
        else:
            dataset = build_dataset(sources, _suggested_name(files, sources), keep_doubtful=keep_doubtful)
    except Exception as error:
        problem = _without_flags(reported(error))
    if dataset is not None:
        dataset = replace(dataset, notes=tuple(map(_without_flags, dataset.notes)))
    shown = [source for source in sources if source.role != "about"]
    reviews = {source.label: review(source, dataset) for source in shown}
    light = [s if s.role == "unused" else replace(s, table=None, file=File(s.file.name, b"")) for s in shown]
    return Attempt(light, reviews, dataset, problem, extends)


def _without_flags(message: str) -> str:
    """A page has choices where a command has options such as (--unit)."""
    return re.sub(r" \(--[a-z-]+\)", "", message)


def _only_add(sources: list[Source]) -> bool:
    """A table of years with no yield is more often a yield table with a fault, unless the user says otherwise."""
    roles = {source.role for source in sources}
    doubtful = any(source.role == "yearly" and not source.answer.role for source in sources)
    return "yields" not in roles and not roles <= {"unused", "about"} and not doubtful


def _suggested_name(files: Sequence[File], sources: list[Source]) -> str:
    with_yields = [source.file.name for source in sources if source.role == "yields"]
    return name_from(with_yields[0] if with_yields and len(files) > 1 else files[0].name)
