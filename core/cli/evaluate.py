"""`tiller evaluate`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..text import counted
from .engines import ApsimOption, CalibratedOption, ProgramOption, TemplateOption, load_apsim
from .options import (
    Borrow,
    ChangedEngine,
    ChangedSeed,
    DatasetPath,
    Exclude,
    FirstTestYear,
    Include,
    Models,
    Out,
    Scheduler,
    SettingsFile,
    model_names,
    names,
)

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..evaluation.evaluate import EvaluationSettings
    from ..evaluation.result import Evaluation

Protocol = Literal[
    "hindcast", "rolling_blocks", "chronological", "random_years", "leave_region_out", "region_folds",
    "region_and_time", "random_rows",
]  # fmt: skip
Selection = Literal["none", "mutual_information", "elimination", "permutation", "pareto"]
SHOWN = {
    "label": "Model", "rmse": "RMSE (t/ha)", "skill": "Skill", "skill_lower": "90% from", "skill_upper": "to",
    "r2": "R²", "r2_departures": "R² off trend", "bias": "Bias", "coverage": "Coverage",
}  # fmt: skip


def _option(words: str, metavar: str | None = None) -> Any:
    return typer.Option(help=words, metavar=metavar, show_default=False)


def evaluate(
    dataset: DatasetPath,
    out: Out,
    settings_file: SettingsFile = None,
    first_test_year: FirstTestYear = None,
    engine: ChangedEngine = None,
    calibrated: CalibratedOption = None,
    template: TemplateOption = None,
    apsim_program: ProgramOption = None,
    apsim_settings: ApsimOption = None,
    models: Models = None,
    recipe: Annotated[Literal["hybrid", "selection"] | None, _option("Start from a paper's published recipe.")] = None,
    protocol: Annotated[Protocol | None, _option("How rows are held out; by default the hindcast.")] = None,
    selection: Annotated[Selection | None, _option("Choose features from the training rows.")] = None,
    keep: Annotated[int | None, _option("How many features the selection keeps.", "N")] = None,
    tuning: Annotated[Literal["none", "bayesian", "grid"] | None, _option("Tune the learners.")] = None,
    intervals: Annotated[Literal["errors", "quantile"] | None, _option("How intervals get their shape.")] = None,
    outliers: Annotated[Literal["keep", "clip", "drop"] | None, _option("For far-out training yields.")] = None,
    scored_rows: Annotated[
        Literal["all", "simulated"] | None, _option("Where the crop model lacks runs: score every harvest, or its own.")
    ] = None,
    include: Include = "",
    exclude: Exclude = "",
    borrow: Borrow = None,
    importance: Annotated[bool, typer.Option("--importance", help="Also write importance.csv.")] = False,
    ablation: Annotated[
        str | None, _option("Also test without each of these groups or features, or 'groups' for all.", "NAMES")
    ] = None,
    daily: Annotated[bool, typer.Option("--daily", help="Also score the daily grain curve.")] = False,
    seed: ChangedSeed = None,
    scheduler: Scheduler = None,
) -> None:
    """Test the baselines, the crop model, ML and their hybrid on years that they never saw."""
    from ..data.files import File
    from ..evaluation import evaluate as analysis
    from ..evaluation.moran import moran, moran_finding
    from ..evaluation.recipes import RECIPES
    from ..report.settings import ReportSettings, read_settings
    from . import apsim_regions, regional, shared

    regional.check_out(dataset, out)
    runs_apsim = bool(template or apsim_program or apsim_settings)
    study = read_settings(File.at(settings_file), model_names(models)) if settings_file else ReportSettings()
    settings = study.evaluation
    features = regional.changed_features(
        settings.features, engine, None if runs_apsim else calibrated, include, exclude
    )
    if recipe:
        settings = RECIPES[recipe].apply(settings)
    given = {
        "models": model_names(models),
        "first_test_year": first_test_year,
        "protocol": protocol,
        "selection": selection,
        "selected_features": keep,
        "tuning": tuning,
        "intervals": intervals,
        "scored_rows": scored_rows,
        "preparation": outliers and settings.preparation.changed(outliers=outliers),
        "features": features,
        "borrow": borrow,
        "importance": importance or None,
        "seed": seed,
    }
    settings = settings.changed(**{name: value for name, value in given.items() if value is not None})
    data = regional.load(dataset)
    if runs_apsim:
        own_apsim = load_apsim(template, apsim_program, apsim_settings, engine)
        data, features = apsim_regions.simulated(data, features, own_apsim, calibrated, out, scheduler)
        settings = settings.changed(features=features)
    extras = _extras(data, settings, ablation, daily, scheduler)
    evaluation = shared.run(analysis.evaluate, data, settings, scheduler)
    pattern = shared.run(moran, (data, evaluation), study.moran.changed(seed=settings.seed, model=None), scheduler)
    _summarise(data, evaluation)
    for sentence in (moran_finding(pattern), *(sentence for sentence, _ in extras)):
        shared.say(sentence)
    files = _files(evaluation) | {"moran.csv": pattern.periods}
    shared.write(out, files | {name: table for _, tables in extras for name, table in tables.items()})


def _extras(
    data: "Dataset", settings: "EvaluationSettings", without: str | None, daily: bool, scheduler: str | None
) -> list[tuple[str, dict[str, Any]]]:
    """The finding and the files of each further analysis that was asked for."""
    from ..evaluation.ablation import AblationSettings, ablation, ablation_finding
    from ..evaluation.daily import daily_finding, daily_mode
    from . import shared

    extras: list[tuple[str, dict[str, Any]]] = []
    if without is not None:
        chosen = AblationSettings.of(settings, without=() if without == "groups" else names(without))
        dropped = shared.run(ablation, data, chosen, scheduler)
        extras.append((ablation_finding(dropped), {"ablation.csv": dropped.changes}))
    if daily:
        curves = shared.run(daily_mode, data, settings, scheduler)
        extras.append((daily_finding(curves), {"daily_metrics.csv": curves.metrics, "daily.csv": curves.days}))
    return extras


def _summarise(data: "Dataset", evaluation: "Evaluation") -> None:
    from ..evaluation.findings import coverage_finding, family_finding, finding
    from ..scoring.splits import PROTOCOLS
    from . import shared

    for line in evaluation.notes:
        shared.note(line)
    years, rows = evaluation.test_years, evaluation.metrics["n"].iloc[0]
    span = f"{counted(len(years), 'year')}, {years[0]} to {years[-1]}"
    protocol = PROTOCOLS[evaluation.protocol].label
    shared.say(f"{data.name}. {protocol}: {rows:,} held-out yields in {span}.")
    if evaluation.simulated:
        shared.say(f"Simulated: {evaluation.simulated}")
    shared.say(finding(evaluation))
    shared.show(evaluation.metrics[list(SHOWN)].rename(columns=SHOWN))
    for failure in evaluation.failures.itertuples():
        shared.say(f"{failure.label} failed: {failure.reason}")
    if {"ml", "hybrid"} <= set(evaluation.family_labels):
        shared.say(family_finding(evaluation))
    shared.say(coverage_finding(evaluation))


def _files(evaluation: "Evaluation") -> dict[str, Any]:
    tables = evaluation.tables()
    if evaluation.simulated:
        tables = {name: table.assign(simulated_yields=True) for name, table in tables.items()}
    optional = [name for name in ("weights", "failures", "selected", "tuned", "importance") if len(tables[name])]
    return {f"{name}.csv": tables[name] for name in ("predictions", "metrics", "regions", "years", *optional)}
