"""What every command does: run an analysis with a progress bar, print a summary and write tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import rich.progress
from rich.console import Console

from ..runs.analysis import Analysis, Progress, R, Settings
from ..runs.export import to_csv
from ..runs.folders import write_together
from ..runs.parallel import cluster
from ..runs.recent import RunRequest
from ..runs.reuse import saved_or_computed
from ..runs.workspace import Workspace

CONTROL_CHARACTERS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def say(words: str) -> None:
    """A line of the summary, on standard output."""
    print(words.translate(CONTROL_CHARACTERS))


def note(words: str) -> None:
    """A line about how the input was understood, on standard error."""
    Console(stderr=True).out(words.translate(CONTROL_CHARACTERS), highlight=False)


def show(table: pd.DataFrame, decimals: int = 3) -> None:
    say("\n" + table.to_string(index=False, na_rep="–", float_format=lambda value: f"{value:z,.{decimals}f}") + "\n")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (rich.progress.BarColumn(), rich.progress.TextColumn("{task.description}", markup=False))
    with rich.progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def report(fraction: float, message: str, preview: pd.DataFrame | None = None) -> None:
            bar.update(task, completed=fraction, description=message)

        yield report


def run(analysis: Analysis[R], data: Any, settings: Settings, scheduler: str | None = None) -> R:
    """As `listed_run`, under a progress bar and on the cluster, if there is one."""
    with cluster(scheduler), progress_bar() as progress:
        return listed_run(analysis, data, settings, progress)


def listed_run(analysis: Analysis[R], data: Any, settings: Settings, progress: Progress) -> R:
    """The saved result of the same work, or else a new one, which the dashboard's Runs page then lists."""
    request = RunRequest(analysis, data, settings)
    result = saved_or_computed(request, progress, warn=note)
    if request.is_listed:
        with suppress(OSError):  # a full disk should not hide a finished result
            Workspace().note_run(request.key)
    return result


def write(out: Path, files: Mapping[str, pd.DataFrame | bytes]) -> None:
    """Write each table (as .csv or .parquet, by its name) or ready content into the folder: all of them, or none."""
    write_together(out, {name: _content(name, given) for name, given in files.items()})
    say(f"Wrote {', '.join(files)} to {out}")


def _content(name: str, given: pd.DataFrame | bytes) -> bytes:
    if isinstance(given, bytes):
        return given
    return given.to_parquet(index=False) if name.endswith(".parquet") else to_csv(given, for_excel=False)
