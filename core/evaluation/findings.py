"""What an evaluation means, in sentences computed from it. Pages and commands share them."""

from dataclasses import dataclass
from math import isnan

import pandas as pd

from ..hindcast.family import Key
from ..models.registry import label_of
from ..scoring.difference import Difference
from ..scoring.no_skill import BASELINE_NAMES, no_skill
from ..scoring.splits import PROTOCOLS
from ..text import capitalised, counted, number
from .result import Evaluation, rows_of

FEW_YEARS = 10


@dataclass(frozen=True)
class WordedDifference(Difference):
    sentence: str


def difference(evaluation: Evaluation, first: Key, second: Key) -> WordedDifference:
    """Two models on the same rows. The sentence names any protocol but the hindcast."""
    found = Difference.between(evaluation.of(*first), evaluation.of(*second))
    protocol = PROTOCOLS[evaluation.protocol]
    sentences = [found.claim(_subject(evaluation, first), _name(evaluation, second))]
    if protocol.flattering:
        sentences.append(f"The test was “{protocol.label}”, which flatters models: it is no evidence for a forecast.")
    else:
        sentences.append(found.doubt())
        if evaluation.protocol != "hindcast":
            sentences.append(f"The test was “{protocol.label}”. {protocol.summary}")
    return WordedDifference(**vars(found), sentence=" ".join(sentences))


def finding(evaluation: Evaluation, key: Key | None = None) -> str:
    """How a model, the recommended one by default, did against the best baseline."""
    key, baseline = key or evaluation.recommended, ("baseline", evaluation.best_baseline)
    if key == baseline:
        error = evaluation.score(*key)["rmse"]
        return f"{_subject(evaluation, key)} is the best baseline, with an error (RMSE) of {error:.2f} t/ha."
    sentence = difference(evaluation, key, baseline).sentence
    errors = [evaluation.score(*each)["rmse"] for each in (key, baseline)]
    if warning := no_skill("It", errors[0], evaluation.best_baseline, errors[1], "do not rely on it over that"):
        return f"{sentence} {warning}"
    if rivals := evaluation.rivals_in_hindsight(key):
        return f"{sentence} It is the best of {rivals} models in hindsight, so expect a little less of it."
    return sentence


def family_finding(evaluation: Evaluation) -> str:
    """What the crop model adds to ML, and what it does by itself."""
    chosen = evaluation.representatives
    if "hybrid" not in chosen or "ml" not in chosen:
        lacking = "Comparing the families needs both ML and a crop model's output as features."
        return f"{finding(evaluation)} {evaluation.coverage_note or lacking}"
    sentence = difference(evaluation, ("hybrid", chosen["hybrid"]), ("ml", chosen["ml"])).sentence
    errors = [f"{_name(evaluation, key)} {evaluation.score(*key)['rmse']:.2f}" for key in reversed(chosen.items())]
    return f"{sentence} RMSE in t/ha: {', '.join(errors)}. {evaluation.coverage_note}".strip()


def coverage_finding(evaluation: Evaluation, key: Key | None = None) -> str:
    score, level = evaluation.score(*(key or evaluation.recommended)), f"{evaluation.level:.0%}"
    if isnan(score["coverage"]):
        return f"There were too few earlier predictions to give {level} intervals."
    return (
        f"The {level} intervals held {score['coverage']:.0%} of the held-out yields, and were "
        f"{score['interval_width']:.2f} t/ha wide on average."
    )


def regional_finding(evaluation: Evaluation, key: Key, region: str) -> str:
    """One region's scores, with the number of years behind them."""
    row = rows_of(evaluation.regions, key).set_index("region").loc[region]
    return (
        f"Over {counted(row['n'], 'test year')}: RMSE {number(row['rmse'], unit='t/ha')}, R² {number(row['r2'])}, "
        f"Willmott's d {number(row['willmott_d'])}, KGE {number(row['kge'])}."
    )


def regional_caveats(scores: pd.DataFrame) -> list[str]:
    """How far to trust one model's rows of `Evaluation.regions`, and what a gap in them means."""
    caveats = []
    if (scores["n"] <= FEW_YEARS).any():
        caveats.append(f"Over {FEW_YEARS} years or fewer, R², d and KGE are rough: one odd harvest moves them far.")
    if scores[["r2", "willmott_d", "kge"]].isna().any(axis=None):
        caveats.append("R², d and KGE need two years with different yields, and KGE needs different predictions too.")
    return caveats


def hybrid_gain(evaluation: Evaluation) -> pd.DataFrame:
    """The change from ML to the hybrid for each model that ran in both. Below zero, the crop model helped."""
    scores = evaluation.metrics.set_index("model")
    ml, hybrid = (scores[scores["family"] == family] for family in ("ml", "hybrid"))
    entries = []
    for name in hybrid.index.intersection(ml.index, sort=False):
        found = Difference.between(evaluation.of("hybrid", name), evaluation.of("ml", name))
        change = hybrid.at[name, "rrmse"] - ml.at[name, "rrmse"]
        values = (ml.at[name, "rmse"], hybrid.at[name, "rmse"], found.percent, change, found.lower, found.upper)
        entries.append((name, label_of(name), *values))
    columns = ["model", "label", "ml_rmse", "hybrid_rmse", "change_pct", "rrmse_change", "lower", "upper"]
    return pd.DataFrame(entries, columns=columns)


def _name(evaluation: Evaluation, key: Key) -> str:
    family, model = key
    if family == "baseline":
        return BASELINE_NAMES[model]
    label = evaluation.family_labels[family]
    return label if model == "auto" else f"{label} ({label_of(model)})"


def _subject(evaluation: Evaluation, key: Key) -> str:
    return capitalised(_name(evaluation, key))
