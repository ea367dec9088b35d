"""`report.html`: one page that needs no other file and no network, and prints on A4."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd
from markdown_it import MarkdownIt

from ..evaluation.findings import finding
from ..figures.embedded import drawing_scripts, figure_html, svg_html
from ..figures.printing import Printed
from ..figures.templates import html_template
from ..text import MISSING, date_in_words, number
from .sections import Exhibit, Listing, Section
from .study import Study

MOST_ROWS_PRINTED = 130
SMALLEST_P = 0.001
DECIMALS = {"rrmse": 1, "change_pct": 1, "score": 3, "later_r2": 3, "later_rmse": 3}
"""Of the columns that do not have two."""


@dataclass(frozen=True)
class Column:
    heading: str
    is_text: bool
    cells: list[str]


def report_html(
    study: Study, sections: Sequence[Section], printed: Mapping[str, Printed], methods: str, notes: Sequence[str]
) -> str:
    """The page. A chart that is not among those `printed` is left for the reader's browser to draw."""

    def image(exhibit: Exhibit) -> str:
        if exhibit.name in printed:
            return svg_html(printed[exhibit.name]["svg"], exhibit.caption)
        return figure_html(exhibit.figure, exhibit.width_mm, exhibit.caption)

    template = html_template(__package__, "report.html")
    lacks_images = any(exhibit.name not in printed for section in sections for exhibit in section.exhibits)
    return template.render(
        dataset=study.dataset,
        today=date_in_words(date.today()),
        finding=finding(study.evaluation),
        notes=notes,
        sections=sections,
        printed=printed,
        image=image,
        columns=_columns,
        most_rows=MOST_ROWS_PRINTED,
        methods=MarkdownIt("commonmark", {"html": False}).enable("table").render(methods),
        scripts=drawing_scripts() if lacks_images else "",
    )


def _columns(listing: Listing) -> list[Column]:
    rows = listing.rows.head(MOST_ROWS_PRINTED)
    return [
        Column(heading, not pd.api.types.is_numeric_dtype(rows[name]), _cells(rows[name]))
        for name, heading in listing.headings.items()
    ]


def _cells(values: pd.Series) -> list[str]:
    if values.name == "p":
        return [f"< {SMALLEST_P}" if p < SMALLEST_P else number(p, ".3f") for p in values]
    if pd.api.types.is_float_dtype(values):
        return [number(value, f",.{DECIMALS.get(str(values.name), 2)}f") for value in values]
    return [MISSING if pd.isna(value) else str(value) for value in values]
