"""`tiller report`."""

from pathlib import Path
from typing import Annotated

import typer

from .engines import CalibratedOption
from .options import (
    Borrow,
    ChangedEngine,
    ChangedSeed,
    Exclude,
    FirstTestYear,
    Include,
    Models,
    Out,
    Scheduler,
    SettingsFile,
    model_names,
)

Source = Annotated[
    Path, typer.Argument(metavar="DATASET", help="A dataset, or the folder or zip of a report, which is replayed.")
]


def report(
    dataset: Source,
    out: Out,
    settings_file: SettingsFile = None,
    first_test_year: FirstTestYear = None,
    engine: ChangedEngine = None,
    calibrated: CalibratedOption = None,
    models: Models = None,
    include: Include = "",
    exclude: Exclude = "",
    borrow: Borrow = None,
    no_search: Annotated[bool, typer.Option("--no-search", help="Leave out the Pareto search.")] = False,
    seed: ChangedSeed = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a study as one folder: report, figures, tables, methods, data and settings. Or replay such a folder."""
    from ..data.files import File
    from ..report.settings import ReportSettings, read_settings
    from ..report.writing import to_replay, write_report
    from ..runs.parallel import cluster
    from . import regional, shared

    earlier, named = to_replay(dataset, out), model_names(models)
    if settings_file is not None:
        chosen = read_settings(File.at(settings_file), named)
    else:
        chosen = ReportSettings() if earlier is None else earlier.settings(named)
    features = regional.changed_features(chosen.evaluation.features, engine, calibrated, include, exclude)
    given = {"first_test_year": first_test_year, "models": named, "features": features, "borrow": borrow, "seed": seed}
    chosen = chosen.with_keywords({name: value for name, value in given.items() if value is not None})
    if no_search:
        chosen = chosen.changed(pareto=None)
    data = regional.load(dataset) if earlier is None else earlier.dataset()
    with cluster(scheduler), shared.progress_bar() as progress:
        written = write_report(data, chosen, out, earlier, shared.listed_run, progress)
    for line in written.lines():
        shared.say(line)
    if written.replay is not None and not written.replay.matches:
        raise typer.Exit(1)
