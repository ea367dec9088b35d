"""What an evaluation means, in sentences computed from it. Pages and commands share them."""

from dataclasses import dataclass
from math import isnan

import pandas as pd

from ..models.registry import MODELS
from ..scoring.difference import Difference
from .result import Evaluation, Key

BASELINE_NAMES = {"region_mean": "the county average", "trend": "the trend", "recent_mean": "the five-year average"}


@dataclass(frozen=True)
class Comparison(Difference):
    sentence: str


def difference(evaluation: Evaluation, first: Key, second: Key) -> Comparison:
    found = Difference.between(evaluation.of(*first), evaluation.of(*second))
    return Comparison(**vars(found), sentence=found.words(_subject(evaluation, first), _name(evaluation, second)))


def finding(evaluation: Evaluation, key: Key | None = None) -> str:
    """How a model, the recommended one by default, did against the best baseline."""
    key, baseline = key or evaluation.recommended, ("baseline", evaluation.best_baseline)
    if key == baseline:
        error = evaluation.score(*key)["rmse"]
        return f"{_subject(evaluation, key)} is the best baseline, with an error (RMSE) of {error:.2f} t/ha."
    return difference(evaluation, key, baseline).sentence


def family_finding(evaluation: Evaluation) -> str:
    """What the crop model adds to ML, and what it does by itself."""
    chosen = evaluation.representatives
    if "hybrid" not in chosen or "ml" not in chosen:
        return f"{finding(evaluation)} Comparing the families needs both ML and a crop model's output as features."
    sentence = difference(evaluation, ("hybrid", chosen["hybrid"]), ("ml", chosen["ml"])).sentence
    errors = [f"{_name(evaluation, key)} {evaluation.score(*key)['rmse']:.2f}" for key in reversed(chosen.items())]
    return f"{sentence} RMSE in t/ha: {', '.join(errors)}."


def coverage_finding(evaluation: Evaluation, key: Key | None = None) -> str:
    score, level = evaluation.score(*(key or evaluation.recommended)), f"{evaluation.level:.0%}"
    if isnan(score["coverage"]):
        return f"There were too few earlier predictions to give {level} intervals."
    return (
        f"The {level} intervals held {score['coverage']:.0%} of the held-out yields, and were "
        f"{score['interval_width']:.2f} t/ha wide on average."
    )


def hybrid_gain(evaluation: Evaluation) -> pd.DataFrame:
    """The change from ML to the hybrid for each model that ran in both. Below zero, the crop model helped."""
    scores = evaluation.metrics.set_index("model")
    ml, hybrid = (scores[scores["family"] == family] for family in ("ml", "hybrid"))
    entries = []
    for name in hybrid.index.intersection(ml.index, sort=False):
        found = Difference.between(evaluation.of("hybrid", name), evaluation.of("ml", name))
        change = hybrid.at[name, "rrmse"] - ml.at[name, "rrmse"]
        values = (ml.at[name, "rmse"], hybrid.at[name, "rmse"], found.percent, change, found.lower, found.upper)
        entries.append((name, MODELS[name].label, *values))
    columns = ["model", "label", "ml_rmse", "hybrid_rmse", "change_pct", "rrmse_change", "lower", "upper"]
    return pd.DataFrame(entries, columns=columns)


def _name(evaluation: Evaluation, key: Key) -> str:
    family, model = key
    if family == "baseline":
        return BASELINE_NAMES[model]
    label = evaluation.family_labels[family]
    return label if model == "auto" else f"{label} ({MODELS[model].label})"


def _subject(evaluation: Evaluation, key: Key) -> str:
    name = _name(evaluation, key)
    return name[0].upper() + name[1:]
