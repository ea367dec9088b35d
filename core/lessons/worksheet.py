"""A lesson on paper: the students' worksheet, and the teacher's key with the computed answers."""

from dataclasses import dataclass
from functools import partial

import plotly.graph_objects as go

from ..data.dataset import Dataset
from ..errors import DataError
from ..figures.embedded import drawing_scripts, figure_html
from ..figures.printed_charts import Figure
from ..figures.templates import html_template
from ..runs.analysis import Progress, between, quiet
from ..runs.reuse import run_or_reuse
from ..text import counted
from .plan import LessonPlan, LessonStep
from .puzzle import Puzzle
from .results import LessonResults

CHART_WIDTH_MM, MAP_WIDTH_MM = 115, 70
CHART_HEIGHT_PX = 290


@dataclass(frozen=True)
class Worksheets:
    students: bytes
    key: bytes
    """Like `students`, an HTML page that needs no network and prints on A4."""
    left_out: tuple[str, ...]
    """A sentence for each step that the dataset does not allow."""


@dataclass(frozen=True)
class _Task:
    number: int
    step: LessonStep
    puzzle: Puzzle


def prepare_worksheets(plan: LessonPlan, dataset: Dataset, progress: Progress = quiet) -> Worksheets:
    """Write both pages. The analyses behind them are saved as runs, where the lesson's screens then find them."""
    tasks, left_out, count = [], [], len(plan.steps)
    for number, step in enumerate(plan.steps, start=1):
        share = between(progress, (number - 1) / count, number / count)
        share(0, step.title)
        results = LessonResults(dataset, partial(run_or_reuse, progress=share))
        try:
            tasks.append(_Task(number, step, step.pose(results)))
        except DataError as error:
            left_out.append(f"Step {number}, “{step.title}”, is left out. {error}")
    if not tasks:
        raise DataError(f"No step of this lesson can be done on {dataset.name}. {left_out[0]}")
    students, key = (_page(plan, dataset, tasks, left_out, is_key) for is_key in (False, True))
    return Worksheets(students, key, tuple(left_out))


def _page(plan: LessonPlan, dataset: Dataset, tasks: list[_Task], left_out: list[str], is_key: bool) -> bytes:
    template = html_template(__package__, "worksheet.html")
    return template.render(
        plan=plan,
        dataset=dataset,
        tasks=tasks,
        left_out=left_out,
        is_key=is_key,
        counted=counted,
        picture=_picture,
        scripts=drawing_scripts(),
    ).encode()


def _picture(figure: Figure, description: str) -> str:
    """A figure as HTML. A chart keeps its own height only where its rows need it."""
    if not isinstance(figure, go.Figure):
        return f'<div class="map">{figure_html(figure, MAP_WIDTH_MM, description)}</div>'
    if figure.layout.yaxis.type != "category":
        figure = go.Figure(figure).update_layout(height=CHART_HEIGHT_PX)
    return f"<div>{figure_html(figure, CHART_WIDTH_MM, description)}</div>"
