"""The tables of an Evaluation, from a finished hindcast."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.dataset import KEYS, YIELD, Dataset
from ..hindcast.family import SplitOutcome
from ..hindcast.leaderboard import MODEL
from ..hindcast.panel import Panel
from ..hindcast.panel_models import PanelHindcast
from ..models.registry import label_of
from ..scoring.bootstrap import FEWEST_YEARS
from ..scoring.intervals import fewest_errors
from ..scoring.metrics import rmse, score_table
from ..scoring.splits import PROTOCOLS, Split
from ..text import listed
from .recipes import recipe_of
from .result import Evaluation, model_label

PREDICTIONS = [*KEYS, *MODEL, "observed", "predicted", "lower", "upper", "baseline", "trend", "seen", "split"]


def evaluation_of(dataset: Dataset, hindcast: PanelHindcast, coverage_note: str) -> Evaluation:
    panel, settings = hindcast.panel, hindcast.panel.settings
    labels = {"baseline": "Baseline"} | panel.table.family_labels
    board = hindcast.leaderboard(settings.seed)
    metrics = board.metrics.copy()
    metrics.insert(2, "label", [model_label(labels, *key) for key in metrics[MODEL].to_numpy()])
    regions = score_table(board.predictions, ["region", *MODEL])
    regions.insert(1, "name", regions["region"].map(dataset.names))
    catalogue = panel.table.catalogue.query("used")[["feature", "label", "unit", "group"]].reset_index(drop=True)
    failures = [(*key, model_label(labels, *key), reason) for key, reason in hindcast.failures.items()]
    selected = [(family, number, name) for family, number, outcome in _scored(hindcast) for name in outcome.selected]
    notes = (
        coverage_note,
        *panel.table.notes,
        *_notes(panel, board.predictions[board.predictions["model"] == "trend"]),
    )
    recipe = recipe_of(settings)
    return Evaluation(
        predictions=board.predictions[PREDICTIONS],
        metrics=metrics,
        years=board.years,
        regions=regions,
        weights=_weights(hindcast),
        splits=split_table(panel.rows, hindcast.splits, PROTOCOLS[settings.protocol].axes),
        features=panel.rows[[*KEYS, YIELD, *panel.table.features()]],
        catalogue=catalogue,
        failures=pd.DataFrame(failures, columns=[*MODEL, "label", "reason"]),
        selected=pd.DataFrame(selected, columns=["family", "split", "feature"]),
        tuned=_tuned(hindcast),
        importance=_importance(hindcast).merge(catalogue.drop(columns="unit"), on="feature"),
        family_labels={family: labels[family] for family, _ in hindcast.finished},
        engine=panel.table.engine,
        best_baseline=board.best_baseline,
        protocol=settings.protocol,
        level=settings.level,
        simulated=dataset.simulated,
        terms=dataset.terms,
        notes=tuple(filter(None, notes)),
        coverage_note=coverage_note,
        headline=(recipe.family, recipe.headline) if recipe else None,
        lenders=panel.lenders,
    )


def _scored(hindcast: PanelHindcast) -> Iterator[tuple[str, int, SplitOutcome]]:
    """Each family's outcome in each scored split, with that split's number."""
    for family, outcomes in hindcast.outcomes.items():
        for number in hindcast.scored:
            yield family, number, outcomes[number]


def _weights(hindcast: PanelHindcast) -> pd.DataFrame:
    entries = []
    for family, number, outcome in _scored(hindcast):
        year = hindcast.rows["year"].iloc[hindcast.splits[number].test].min()
        for ensemble, weights in outcome.weights.items():
            entries += [(family, ensemble, number, year, member, weight) for member, weight in weights.items()]
    return pd.DataFrame(entries, columns=[*MODEL, "split", "year", "member", "weight"])


def _tuned(hindcast: PanelHindcast) -> pd.DataFrame:
    entries = []
    for (family, anchor), choices in hindcast.choices.items():
        for model, parameters in choices.parameters.items():
            entries += [(family, model, anchor, name, f"{value:.4g}") for name, value in parameters.items()]
    return pd.DataFrame(entries, columns=[*MODEL, "split", "parameter", "value"])


def _importance(hindcast: PanelHindcast) -> pd.DataFrame:
    """How much each model's RMSE rises, in t/ha, when each feature is swapped."""
    entries = []
    for family, model in hindcast.finished:
        outcomes = [hindcast.outcomes[family][number] for number in hindcast.scored]
        if model not in outcomes[0].swapped:
            continue
        rows = hindcast.scored_errors((family, model))
        swapped = np.concatenate([outcome.swapped[model] for outcome in outcomes], axis=2)
        swapped_rmse = np.sqrt(np.mean((swapped - rows["observed"].to_numpy()) ** 2, axis=(1, 2)))
        increases = swapped_rmse - rmse(rows["observed"], rows["predicted"])
        features = hindcast.panel.columns[family][len(KEYS) :]
        entries += [(family, model, *increase) for increase in zip(features, increases, strict=True)]
    return pd.DataFrame(entries, columns=[*MODEL, "feature", "rmse_increase"])


def split_table(rows: pd.DataFrame, splits: list[Split], axes: tuple[str, ...]) -> pd.DataFrame:
    """Each year's or region's role in each split, to draw. Inner folds are part of training and are not shown."""
    entries = []
    for axis in axes:
        codes, values = pd.factorize(rows[axis], sort=True)
        for number, split in enumerate(splits):
            if split.role == "inner":
                continue
            train, test = set(codes[split.train].tolist()), set(codes[split.test].tolist())
            held = "validation" if split.role == "validation" else "test"
            roles = dict.fromkeys(train, "train") | dict.fromkeys(test, held) | dict.fromkeys(train & test, "both")
            for code in sorted(roles):
                entries.append((number, split.label, axis, str(values[code]), roles[code], split.role != "test"))
    return pd.DataFrame(entries, columns=["split", "label", "axis", "value", "role", "warm_up"])


def _notes(panel: Panel, rows: pd.DataFrame) -> Iterator[str]:
    """From the scored rows of any one model."""
    settings = panel.settings
    protocol = PROTOCOLS[settings.protocol]
    if protocol.flattering:
        yield f"These scores are better than a real forecast would get. {protocol.summary}"
    if protocol.shares_years:
        yield "The models learn from other regions' harvests of the year that they predict, so one baseline does too."
    if rows["year"].nunique() < FEWEST_YEARS:
        yield f"With fewer than {FEWEST_YEARS} test years, scores have no intervals and no model is said to have skill."
    if rows["lower"].isna().any():
        yield (
            f"{rows['lower'].isna().sum():,} of {len(rows):,} test rows have no interval: one of {settings.level:.0%} "
            f"needs {fewest_errors(settings.level)} earlier out-of-sample errors."
        )
    if "region" not in protocol.axes and not rows["seen"].all():
        yield f"{(~rows['seen']).sum():,} of {len(rows):,} test rows are in regions with no yield to learn from."
    fixed = [name for name in settings.models if panel.catalogue[name].grid and not settings.is_tuned(name)]
    if fixed and settings.tuning != "none":
        yield f"The grid search left the fixed values of {listed(map(label_of, fixed))} as they are."
