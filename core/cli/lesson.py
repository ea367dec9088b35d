"""`tiller lesson`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Out, Scheduler


def lesson(
    out: Out,
    dataset: Annotated[
        Path | None, typer.Argument(metavar="[DATASET]", help="By default the example with planted effects.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--lesson", metavar="FILE", help="Your own lesson, as a workbook or CSV.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a lesson's worksheet and its key, with the answers computed."""
    from ..data.examples import load_example
    from ..lessons.library import SHIPPED, open_lesson
    from ..lessons.plan import EXAMPLE
    from ..lessons.worksheet import prepare_worksheets
    from ..runs.parallel import cluster
    from ..text import counted
    from . import regional, shared

    plan = open_lesson(file or SHIPPED)
    data = load_example(EXAMPLE) if dataset is None else regional.load(dataset)
    with cluster(scheduler), shared.progress_bar() as progress:
        sheets = prepare_worksheets(plan, data, progress)
    for reason in sheets.left_out:
        shared.note(reason)
    shared.say(f"“{plan.title}” on {data.name}: {counted(len(plan.steps), 'step')}, {counted(plan.minutes, 'minute')}.")
    shared.write(out, {"worksheet.html": sheets.students, "key.html": sheets.key})
