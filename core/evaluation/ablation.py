"""Ablation: the same test with and without each feature, or each group of features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Self

import pandas as pd

from ..data.dataset import Dataset
from ..data.terms import Terms
from ..errors import DataError
from ..features.catalogue import GROUPS
from ..features.table import FeatureTable, build_features
from ..hindcast.coverage import fair_contest
from ..hindcast.family import Key
from ..hindcast.panel import Panel
from ..hindcast.panel_models import PanelHindcast
from ..runs.analysis import Progress, Result, between, quiet
from ..runs.arguments import checked
from ..scoring.difference import SAME_ERROR_PCT, Difference, verdict
from ..scoring.metrics import r2, rmse
from .evaluate import EvaluationSettings
from .result import model_label

GROUP_LABELS = {str(group): f"The {label.lower()} group" for group, label in GROUPS.items()}
CHANGES = ["without", "label", "features", "rmse", "r2", "rmse_change", "lower", "upper", "percent", "clear"]


class AblationSettings(EvaluationSettings):
    model: str = "auto"
    without: tuple[str, ...] = ()
    """Features or groups to take out, one at a time. By default each group in use."""

    def with_keywords(self, keywords: Mapping[str, Any]) -> Self:
        """`model` may be a regressor. Without it, one of `models` is taken."""
        settings = super().with_keywords({name: value for name, value in keywords.items() if name != "model"})
        if "model" in keywords:
            settings, model = settings.including(keywords["model"])
            return settings.changed(model=model)
        if "models" in keywords:
            return settings.changed(model=settings.standing_for(settings.model))
        return settings

    @classmethod
    def of(cls, settings: EvaluationSettings, without: tuple[str, ...] = (), key: Key | None = None) -> Self:
        """For one model of an evaluation: by default `auto`, or else the last one chosen, in its richest family."""
        model = settings.standing_for("auto")
        values = {"families": key[:1], "model": key[1]} if key else {"model": model}
        return cls.model_validate(dict(settings) | values | {"without": without, "importance": False})


@dataclass(frozen=True, eq=False, kw_only=True)
class Ablation(Result):
    changes: pd.DataFrame
    """For each thing taken out, most missed first: the scores without it, and the change in RMSE with its interval."""
    label: str
    rmse: float
    r2: float
    simulated: str
    terms: Terms = Terms()


@checked
def ablation(
    dataset: Dataset, settings: AblationSettings = AblationSettings(), progress: Progress = quiet, **keywords: Any
) -> Ablation:
    """Test one model again, on the same splits, without each feature or group of features.

    Args:
        dataset: As for `evaluate`.
        settings, **keywords: Those of `evaluate`, with `model` (a name or a regressor) and `without`
            (features or groups; by default each group in use). A product goes with either of its factors.

    Returns:
        `changes`: the RMSE without each, and its change with a 90% interval, in t/ha.

    Example:
        >>> tiller.ablation(data, model="ridge", without=["weather", "soil"]).changes
    """
    settings = settings.with_keywords(keywords)
    model = settings.catalogue.get(settings.model)
    if model is None or model.kind in ("baseline", "simulator"):
        raise DataError(f"'{settings.model}' uses no features, so none can be taken out. Choose a learning model.")
    table = build_features(dataset, settings.features)
    contest = fair_contest(Panel(table, settings.changed(models=(settings.model,))), settings.scored_rows)
    family = list(contest.models)[-1]
    key = (family, settings.model)
    removals = _removals(table, family, settings.without)
    runs = []
    for number, removed in enumerate([[], *removals.values()]):
        used = table.catalogue["used"] & ~table.catalogue["feature"].isin(removed)
        panel = Panel(replace(table, catalogue=table.catalogue.assign(used=used)), settings)
        step = between(progress, number / (len(removals) + 1), (number + 1) / (len(removals) + 1))
        hindcast = PanelHindcast.of_model(panel, contest.splits, key).without_intervals().run(step)
        if key in hindcast.failures:
            raise DataError(f"{model.label} failed: {hindcast.failures[key]}")
        runs.append(hindcast.scored_errors(key))
    labels = table.labels | GROUP_LABELS
    changes = [
        (name, labels[name], len(removed), *_scores(rows), *_change(rows, runs[0]))
        for (name, removed), rows in zip(removals.items(), runs[1:], strict=True)
    ]
    whole_rmse, whole_r2 = _scores(runs[0])
    return Ablation(
        changes=pd.DataFrame(changes, columns=CHANGES).sort_values("rmse", ascending=False, ignore_index=True),
        label=model_label(table.family_labels, family, settings.model),
        rmse=whole_rmse,
        r2=whole_r2,
        simulated=dataset.simulated,
        terms=dataset.terms,
    )


def _removals(table: FeatureTable, family: str, without: tuple[str, ...]) -> dict[str, list[str]]:
    used = table.catalogue[table.catalogue["used"] & ((table.catalogue["group"] != "crop") | (family == "hybrid"))]
    if used.empty:
        raise DataError("No feature is in use, so none can be taken out. Switch some on.")
    removals = {}
    for name in without or used["group"].unique():
        named = set(used["feature"][(used["feature"] == name) | (used["group"] == name)])
        if not named:
            near = get_close_matches(name, [*used["feature"], *used["group"]], n=1)
            fix = f"Did you mean '{near[0]}'?" if near else f"The groups are {', '.join(used['group'].unique())}."
            raise DataError(f"The model uses no feature or group called '{name}'. {fix}")
        goes = used[["feature", "first_factor", "second_factor"]].isin(named).any(axis=1)
        removals[name] = used.loc[goes, "feature"].tolist()
    return removals


def _scores(rows: pd.DataFrame) -> tuple[float, float]:
    return float(rmse(rows["observed"], rows["predicted"])), float(r2(rows["observed"], rows["predicted"]))


def _change(without: pd.DataFrame, whole: pd.DataFrame) -> tuple[float, float, float, float, bool]:
    found = Difference.between(without, whole)
    return found.rmse, found.lower, found.upper, found.percent, found.clear


def ablation_finding(result: Ablation) -> str:
    top = result.changes.iloc[0]
    if top["percent"] < SAME_ERROR_PCT:
        return f"{result.label} does no worse without any one of these. Other features may carry the same information."
    return (
        f"{top['label']} matters most: without it the error of {result.label} rises by {top['percent']:.0f}%, from "
        f"{result.rmse:.2f} to {top['rmse']:.2f} t/ha. {verdict(top['clear'])}."
    )
