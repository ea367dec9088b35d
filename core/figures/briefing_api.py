"""Briefings from Python: of one crop, of several, and after bringing the weather up to date."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.belongings import Belongings
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..data.siblings import sibling_folders
from ..forecast import findings
from ..forecast.bulletin import Bulletin, BulletinSettings, Masthead
from ..forecast.issues import IssueStore
from ..forecast.outlook import ForecastSettings
from ..forecast.preparing import logo_png, prepared_bulletin, with_replay
from ..forecast.summary import CropOutlook, crop_outlooks, summary_finding, summary_table
from ..runs.analysis import Analysis, Progress, Settings, quiet
from ..runs.export import to_csv
from ..runs.folders import write_together
from .briefing import briefing_docx, briefing_html, briefing_xlsx, issue, summary_docx, summary_html


@dataclass(frozen=True, eq=False)
class Briefing:
    bulletin: Bulletin

    def finding(self) -> str:
        return findings.headline(self.bulletin)

    def files(self, docx: bool = False) -> dict[str, bytes]:
        """What `tiller forecast` writes, by name."""
        counties = self.bulletin.forecast.counties
        files = {
            "forecast.csv": to_csv(
                counties[["region", "predicted", "lower", "upper", "name", "trend"]], for_excel=False
            ),
            "bulletin.csv": to_csv(self.bulletin.rows, for_excel=False),
            "briefing.html": briefing_html(self.bulletin),
            "briefing.xlsx": briefing_xlsx(self.bulletin),
        }
        if len(self.bulletin.subtotals):
            files["subtotals.csv"] = to_csv(self.bulletin.subtotals, for_excel=False)
        if docx:
            files["briefing.docx"] = briefing_docx(self.bulletin)
        return files

    def save(self, folder: Path | str, docx: bool = True) -> None:
        """Write all of `files` into a folder, or none."""
        write_together(Path(folder), self.files(docx))

    def issue(self) -> None:
        """Keep it as the dataset's issue of its day. Later briefings of the same harvest are compared with it."""
        issue(self.bulletin, IssueStore(Belongings(self.bulletin.dataset.id)))

    def __repr__(self) -> str:
        return f"Briefing. {self.finding()}"


@dataclass(frozen=True, eq=False)
class CropSummary:
    outlooks: list[CropOutlook]

    @property
    def table(self) -> pd.DataFrame:
        return summary_table(self.outlooks)

    def finding(self) -> str:
        return summary_finding(self.outlooks)

    def files(self, docx: bool = False) -> dict[str, bytes]:
        files = {"summary.csv": to_csv(self.table, for_excel=False), "summary.html": summary_html(self.outlooks)}
        if docx:
            files["summary.docx"] = summary_docx(self.outlooks)
        return files

    def save(self, folder: Path | str, docx: bool = True) -> None:
        """Write all of `files` into a folder, or none."""
        write_together(Path(folder), self.files(docx))

    def __repr__(self) -> str:
        return f"Summary. {self.finding()}"


def briefing(
    dataset: Dataset,
    *,
    title: str | None = None,
    logo: Path | str | None = None,
    replay: bool = True,
    progress: Progress = quiet,
    **keywords: Any,
) -> Briefing:
    """Forecast a harvest, and set it beside the dataset's earlier issues in a briefing.

    Args:
        dataset: As for `forecast`. The commentary, title and logo that it keeps are used unless others are given.
        title, logo: The briefing's own title, and a PNG or JPEG file.
        replay: Whether to measure the total's past error at this date by replaying earlier seasons, which takes
            longer than the forecast itself. Otherwise that error is estimated.
        **keywords: Those of `forecast`; and `commentary`, `threshold_t_ha`, `other_agency` and `other_t_ha`.

    Returns:
        `save(folder)` writes it as HTML, for Word and as tables, `issue()` keeps it as an issue, and `bulletin.rows`
        has its figures.

    Example:
        >>> tiller.briefing(data, year=2018, as_of="2018-05-01", commentary="Rust in the south.").save("outlook")
    """

    def run(analysis: Analysis[Any], data: Dataset, settings: Settings) -> Any:
        return analysis(data, settings, progress)

    own = {name: keywords.pop(name) for name in BulletinSettings.model_fields if name in keywords}
    picture = None if logo is None else logo_png(Path(logo).read_bytes())
    bulletin = prepared_bulletin(dataset, ForecastSettings().with_keywords(keywords), own, run)
    bulletin = replace(
        bulletin,
        masthead=bulletin.masthead if title is None else Masthead().with_keywords({"title": title}),
        logo_png=picture or bulletin.logo_png,
    )
    return Briefing(with_replay(bulletin, run) if replay else bulletin)


def crop_summary(path: Path | str, **keywords: Any) -> CropSummary:
    """One summary of the forecasts of all the crops that were imported from one table.

    Args:
        path: The saved dataset of any one of them.
        **keywords: As for `briefing`. By default each crop's harvest is its season under way.

    Returns:
        `table` has a row for each crop, and `save(folder)` writes the summary as HTML, for Word and as CSV.

    Example:
        >>> tiller.crop_summary("crops/Wheat").table
    """
    datasets = [load_dataset(folder) for folder in sibling_folders(Path(path))]
    return CropSummary(crop_outlooks(datasets, lambda dataset: briefing(dataset, **keywords).bulletin))
