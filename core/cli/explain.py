"""`tiller explain`."""

from typing import Annotated

import typer

from .engines import CalibratedOption
from .options import DatasetPath, Exclude, FirstTestYear, Include, Out, RegionalEngine, Scheduler, Seed

SHOWN = 12


def explain(
    dataset: DatasetPath,
    out: Out,
    model: Annotated[str, typer.Option(help="Any model that `tiller evaluate` can run.")] = "auto",
    family: Annotated[str | None, typer.Option(help="baseline, apsim, ml or hybrid. By default the richest.")] = None,
    first_test_year: FirstTestYear = None,
    include: Include = "",
    exclude: Exclude = "",
    engine: RegionalEngine = "auto",
    calibrated: CalibratedOption = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
) -> None:
    """Say what pushed each held-out prediction up or down (SHAP), in t/ha."""
    from ..evaluation import explain as analysis
    from ..evaluation.evaluate import EvaluationSettings
    from ..models.registry import DEFAULT_MODELS
    from . import regional, shared

    regional.check_out(dataset, out)
    data = regional.load(dataset)
    features = regional.feature_settings(engine, calibrated, include, exclude)
    evaluation = EvaluationSettings(
        seed=seed, features=features, first_test_year=first_test_year, models=(*DEFAULT_MODELS, model)
    )
    settings = analysis.ExplainSettings(seed=seed, evaluation=evaluation, family=family, model=model)
    explanation = shared.run(analysis.explain, data, settings, scheduler)
    for note in explanation.notes:
        shared.note(note)
    shared.say(f"{explanation.label}. {analysis.finding(explanation)} {explanation.simulated}".strip())
    shared.show(explanation.importance[["label", "group", "importance_t_ha", "direction"]].head(SHOWN))
    tables = {
        "importance.csv": explanation.importance,
        "groups.csv": explanation.groups,
        "contributions.csv": explanation.long(),
        "explained.csv": explanation.rows,
        "drivers.csv": explanation.drivers(),
        "extremes.csv": explanation.extremes,
    }
    shared.write(out, tables)
