"""A study's files as the result of an analysis, so that a page can make them in a job and find them after a reload."""

from dataclasses import dataclass

import pandas as pd

from ..data.dataset import Dataset
from ..data.files import to_zip
from ..evaluation.result import Evaluation
from ..runs.analysis import Progress, Result, Settings, between, quiet
from ..runs.reuse import run_or_reuse
from .settings import ReportSettings
from .study import follow_up


class ExportSettings(Settings):
    report: ReportSettings = ReportSettings()
    attempt: int = 0
    """A saved export that lacks its figures' files, for want of a browser, is made again under a new number."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyExport(Result):
    files: pd.DataFrame
    """`name` and `content`. The data, which may be large, join them only in `zipped`."""
    notes: tuple[str, ...]

    def zipped(self, dataset: Dataset) -> bytes:
        from .contents import with_data

        return to_zip(with_data(dict(zip(self.files["name"], self.files["content"], strict=True)), dataset))


def export_study(data: tuple[Dataset, Evaluation], settings: ExportSettings, progress: Progress = quiet) -> StudyExport:
    """The report of a dataset and its evaluation. Whatever a page has computed already is reused."""
    from .contents import result_files

    study = follow_up(*data, settings.report, run_or_reuse, between(progress, 0, 0.6))
    files, notes = result_files(study, between(progress, 0.6, 1))
    return StudyExport(files=pd.DataFrame(files.items(), columns=["name", "content"]), notes=notes)
