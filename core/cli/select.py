"""`tiller select`."""

from typing import Annotated, Literal

import typer

from .engines import CalibratedOption
from .options import DatasetPath, Exclude, FirstTestYear, Include, Out, RegionalEngine, Scheduler, Seed, names


def select(
    dataset: DatasetPath,
    out: Out,
    first_test_year: FirstTestYear = None,
    published: Annotated[bool, typer.Option("--published", help="The paper's 200 × 200 search: minutes.")] = False,
    screen: Annotated[
        Literal["mutual_information", "permutation"], typer.Option(help="How features are first ranked.")
    ] = "mutual_information",
    pool: Annotated[int, typer.Option(help="How many features feed the search.")] = 15,
    keep: Annotated[str, typer.Option(metavar="NAMES", help="Features to keep in every subset, with commas.")] = "",
    include: Include = "",
    exclude: Exclude = "",
    engine: RegionalEngine = "auto",
    calibrated: CalibratedOption = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
) -> None:
    """Search for the few features that predict yield best."""
    from ..features.selection import SelectionSettings, finding, select_features
    from . import regional, shared

    regional.check_out(dataset, out)
    data, features = regional.load(dataset), regional.feature_settings(engine, calibrated, f"{include},{keep}", exclude)
    settings = SelectionSettings(seed=seed, features=features, first_test_year=first_test_year)
    settings = settings.published() if published else settings
    settings = settings.changed(screen=screen, pool=pool, always_keep=(*settings.always_keep, *names(keep)))
    selection = shared.run(select_features, data, settings, scheduler)
    for note in selection.notes:
        shared.note(note)
    shared.say(f"{finding(selection)} {selection.simulated}".strip())
    shared.show(selection.front.drop(columns="features"))
    shared.say(f"Recommended: {', '.join(selection.subset(selection.chosen))}")
    tables = {name: getattr(selection, name) for name in ("front", "sizes", "screening", "frequency", "correlations")}
    shared.write(out, {f"{name}.csv": table for name, table in tables.items()})
