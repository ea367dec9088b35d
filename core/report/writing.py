"""Writing a study into a folder, or replaying one."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset
from ..data.files import File
from ..data.load import id_at, load_dataset
from ..errors import DataError
from ..evaluation.findings import finding
from ..runs.analysis import Progress, between, quiet
from ..runs.folders import write_together
from .contents import result_files, with_data
from .record import DATA, FIGURES, METHODS, PAGE, RECORD, SETTINGS, StudyRecord
from .replay import EarlierReport, Replay, earlier_report
from .settings import ReportSettings
from .study import Run, Study, conduct, run_afresh

USUAL_NAMES = (PAGE, METHODS, SETTINGS, "predictions.csv", "regions.csv", "features.csv")
"""Every report has these, so a folder can be refused for them before the work."""
OWN_NAME = re.compile(rf"({DATA}|{FIGURES})?[\w-][\w.-]*")
IS_THE_DATASET = "{} is the dataset itself, where the report's tables would be read as data. Choose another."


@dataclass(frozen=True, repr=False)
class WrittenReport:
    """A report that has been written."""

    folder: Path
    study: Study
    """Its `evaluation`, `selection`, `moran` and `explanation`."""
    replay: Replay | None
    """If it replayed another report, whether it `matches`."""
    notes: tuple[str, ...]
    """That there was no browser to draw the figures' files, if so."""

    def finding(self) -> str:
        """What the evaluation found, and whether a replay matches its original."""
        found = finding(self.study.evaluation)
        return found if self.replay is None else f"{found} {self.replay.finding()}"

    def lines(self) -> list[str]:
        """All that its author should be told."""
        simulated = [f"Simulated: {self.study.dataset.simulated}"] if self.study.dataset.simulated else []
        omitted = [self.study.why_no(name) for name in self.study.omitted]
        replay = [] if self.replay is None else [self.replay.finding()]
        opening = [*simulated, finding(self.study.evaluation), *omitted, *self.notes]
        return [*opening, f"Wrote {self.folder / PAGE}, with the methods, figures, tables, data and settings.", *replay]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(line)}</p>" for line in self.lines())


def report(
    dataset: Dataset | str | Path,
    out: str | Path,
    settings: ReportSettings | None = None,
    progress: Progress = quiet,
    **keywords: Any,
) -> WrittenReport:
    """Run a whole study, and write it as one folder from which a paper can be written and the study replayed.

    Args:
        dataset: A dataset or its path; or an earlier report's folder or zip, which is replayed and compared.
        out: The folder to write: `report.html`, `methods.md`, the tables, `figures/`, `data/` and `settings.json`.
        settings, **keywords: Those of `evaluate`, `select_features` and `moran`; `model`, the family and model to map
            and explain; and `pareto=None` for no search. A replay starts from the earlier report's settings, and needs
            `models` again if any was a regressor of your own.

    Returns:
        The `folder`, the results as `study`, and for a replay `replay.matches`.

    Example:
        >>> tiller.report(data, "study", first_test_year=2015)
        >>> tiller.report("study", "again").replay.matches
    """
    if not isinstance(dataset, Dataset | str | Path) or not isinstance(out, str | Path):
        raise DataError("report takes a Dataset or a path, and then the folder to write: report(data, 'study').")
    if not isinstance(settings, ReportSettings | None):
        raise DataError(f"report takes ReportSettings, not {type(settings).__name__}. Or give settings as keywords.")
    if isinstance(dataset, Dataset):
        if _was_read_from(dataset, Path(out)):
            raise DataError(IS_THE_DATASET.format(out))
        data, earlier = dataset, None
    else:
        earlier = to_replay(Path(dataset), Path(out))
        data = load_dataset(dataset) if earlier is None else earlier.dataset()
    if settings is None:
        settings = ReportSettings() if earlier is None else earlier.settings(keywords.get("models"))
    return write_report(data, settings.with_keywords(keywords), Path(out), earlier, run_afresh, progress)


def to_replay(source: Path, out: Path) -> EarlierReport | None:
    """The report at `source`, if that is one. Whether it is a report or a dataset, it may not also be `out`."""
    earlier = earlier_report(source)
    if source.resolve() != out.resolve():
        return earlier
    if earlier is None:
        raise DataError(IS_THE_DATASET.format(out))
    raise DataError(f"A replay would write over the report that it checks. Choose another folder than {out}.")


def _was_read_from(dataset: Dataset, folder: Path) -> bool:
    """A dataset does not keep its path. Its id may be made of it, and its ledger names the files."""
    if dataset.id == id_at(folder.resolve()):
        return True
    files = {folder / label.partition(", sheet ")[0] for label in dataset.ledger["file"]}
    if any(dataset.id == id_at(file.resolve()) for file in files):
        return False  # it is that one table, whatever lies beside it
    return bool(files) and all(file.is_file() for file in files)


def write_report(
    dataset: Dataset, settings: ReportSettings, out: Path, earlier: EarlierReport | None, run: Run, progress: Progress
) -> WrittenReport:
    """Conduct a study and write all of its files, or none. A replay reuses no saved result, as it is a check."""
    _check_free(out, USUAL_NAMES)
    study = conduct(dataset, settings, run if earlier is None else run_afresh, between(progress, 0, 0.75))
    results, notes = result_files(study, between(progress, 0.75, 1))
    files = with_data(results, dataset)
    _check_free(out, files)
    outdated: dict[str, bytes | None] = dict.fromkeys(_earlier_files(out))
    write_together(out, outdated | files)
    return WrittenReport(out, study, None if earlier is None else earlier.compared(files), notes)


def _earlier_files(out: Path) -> set[str]:
    """The files in a folder that are still as an earlier report wrote them."""
    if not (out / RECORD).is_file():
        return set()
    record = StudyRecord.read(File.at(out / RECORD))
    present = [name for name in record.digests if OWN_NAME.fullmatch(name) and (out / name).is_file()]
    return {RECORD, *(name for name in present if record.has(name, (out / name).read_bytes()))}


def _check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse to write over a file of the user's own, or to mix the report's data with theirs."""
    if out.is_file():
        raise DataError(f"{out} is a file. Give a folder to write the report into.")
    replaceable = _earlier_files(out)
    data = [f"{DATA}{path.name}" for path in (out / DATA).glob("[!.]*")]
    for name in (*names, *data):
        if (out / name).is_file() and name not in replaceable:
            raise DataError(
                f"{out / name} is your own, or you have changed it, and a report would take its place. "
                "Choose another folder."
            )
