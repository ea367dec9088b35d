"""The transfer study: five networks on one region beside the baselines and `auto`, on years that none has seen."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.dataset import YIELD, Dataset
from ...data.terms import Terms
from ...hindcast.leaderboard import Leaderboard
from ...hindcast.settings import HindcastSettings
from ...models.sequence.availability import check_networks
from ...models.sequence.design import NETWORKS, Hyperparameters
from ...runs.analysis import Progress, Result, between, quiet
from ...runs.arguments import checked
from ...text import some
from ...transfer import scores
from ...transfer.factors import Factors, build_factors, correlations
from ...transfer.sources import choose_sources, compare_regions
from ...transfer.target import Target, choose_target
from .settings import TransferSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class Transfer(Result):
    target: Target
    best_baseline: str
    level: float
    simulated: str
    notes: tuple[str, ...]
    predictions: pd.DataFrame
    """`region`, `year`, `family`, `model`, `observed`, `predicted` (a network's mean over seeds), `lower`, `upper`."""
    metrics: pd.DataFrame
    """One row for each model, the best first."""
    seeds: pd.DataFrame
    """The `rmse` and `mae` of each network under each `seed`."""
    shared_misses: pd.DataFrame
    """The years in which all five networks miss the same way, with their mean `residual`."""
    history: pd.DataFrame
    """The target's `year` and `observed` yield."""
    sources: pd.DataFrame
    """The regions that were learnt from, with their `similarity` to the target and `why` in words."""
    factors: pd.DataFrame
    """Each factor's correlations with the target's yield in the training years, and whether TPCLA `used` it."""
    curves: pd.DataFrame
    """`model`, `epoch`, `unfrozen`, and the `training` and `validation` loss as a share of the yield's range."""
    attention: pd.DataFrame
    """`model`, test `year`, `years_before` it, and `weight`."""
    hyperparameters: pd.DataFrame
    """Each network's learning `rate`, `width`, `kernel`, `activation` and `epochs`."""
    trials: pd.DataFrame
    """Every particle of the swarms; empty without tuning."""
    terms: Terms = Terms()


@checked
def transfer(
    dataset: Dataset, settings: TransferSettings = TransferSettings(), progress: Progress = quiet, **keywords: Any
) -> Transfer:
    """Pre-train on regions like the target, fine-tune on it, and compare with networks that saw the target alone.

    Args:
        dataset: As for `evaluate`, with at least two regions.
        settings, **keywords: `region` (the target's code or name), `sources`, `first_test_year`, `seeds`, `tune` and
            others.

    Returns:
        `predictions` and `metrics` of the five networks, the baselines and `auto`, in t/ha.

    Example:
        >>> tiller.transfer(data, region="Baranya", seeds=2).metrics
    """
    check_networks()
    from ...transfer import networks

    settings = settings.with_keywords(keywords)
    target = choose_target(dataset, settings)
    compared = compare_regions(dataset, target, settings.recipe.window_years)
    sources = choose_sources(dataset, target, compared, settings)
    progress(0.02, "Preparing the factors")
    factors = build_factors(dataset, settings.lag_indirect)
    rows = factors.rows[factors.rows["region"].isin([target.region, *sources])]
    series = rows[rows["region"] == target.region]

    courses = networks.plan_courses(rows, target, sources, settings)
    hypers = {model: settings.hyperparameters(model) for model in NETWORKS}
    trials = pd.DataFrame(columns=["round", *Hyperparameters.model_fields, "mae", "model"])
    if settings.tune:
        hypers, trials = networks.tune(courses, settings.swarm, settings.seed, between(progress, 0.05, 0.8))
    rest = between(progress, 0.8 if settings.tune else 0.05, 1)
    rest(0, "Compiling the networks")
    seed_numbers = range(settings.seed, settings.seed + settings.seeds)
    outcome = networks.train_all(courses, hypers, seed_numbers, between(rest, 0, 0.8))
    as_evaluated = HindcastSettings(
        seed=settings.seed, features=settings.features, first_test_year=target.first_test_year, level=settings.level
    )
    models = scores.network_predictions(outcome.predictions, series, target, settings.level)
    models += scores.rival_predictions(dataset, as_evaluated, target, between(rest, 0.8, 1))
    board = Leaderboard.of(models, settings.seed)
    predictions = board.predictions[scores.COLUMNS]
    seeds = scores.seed_scores(outcome.predictions, predictions)
    ranked = correlations(target.training(series), factors.catalogue)
    return Transfer(
        target=target,
        best_baseline=board.best_baseline,
        level=settings.level,
        simulated=dataset.simulated,
        terms=dataset.terms,
        notes=_notes(factors, target, predictions),
        predictions=predictions,
        metrics=scores.model_scores(board, seeds),
        seeds=seeds,
        shared_misses=scores.shared_misses(predictions),
        history=pd.DataFrame({"year": series["year"].to_numpy(), "observed": series[YIELD].to_numpy()}),
        sources=compared[compared["region"].isin(sources)].reset_index(drop=True),
        factors=ranked.assign(used=ranked["factor"].isin(courses["tpcla"].test.factors)),
        curves=outcome.curves,
        attention=outcome.attention,
        hyperparameters=_without_unused_kernels(
            pd.DataFrame([{"model": model, **dict(h)} for model, h in hypers.items()])
        ),
        trials=_without_unused_kernels(trials),
    )


def _without_unused_kernels(table: pd.DataFrame) -> pd.DataFrame:
    convolves = table["model"].isin([model for model, design in NETWORKS.items() if design.architecture == "pcla"])
    return table.assign(kernel=table["kernel"].astype("Int64").where(convolves))


def _notes(factors: Factors, target: Target, predictions: pd.DataFrame) -> tuple[str, ...]:
    training = target.training(factors.rows[factors.rows["region"] == target.region])
    labels = factors.catalogue.set_index("factor")["label"]
    constant = labels[training[labels.index].nunique() < 2]
    notes = []
    if labels.empty:
        notes.append("The data have no weather and no other yearly column, so the networks read past yields alone.")
    if not constant.empty:
        notes.append(
            f"Constant or empty in the training years of {target.name}, so there is nothing to learn from: "
            f"{some(constant)}."
        )
    if predictions["lower"].isna().any():
        notes.append("Some test years have no interval: the record before them is too short to support one.")
    return tuple(notes)
