"""Every score of every model against the best baseline, with its doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from ..models.registry import of_kind
from ..scoring.bootstrap import score_intervals
from ..scoring.metrics import r2, rmse, score_table

MODEL = ["family", "model"]
FIRST_COLUMNS = [*MODEL, "n", "skill", "skill_lower", "skill_upper", "has_skill"]


class Baseline(NamedTuple):
    name: str
    rmse: float
    """In t/ha."""


def lowest_error(baselines: Mapping[str, pd.DataFrame]) -> Baseline:
    """The best of some baselines, from each one's `observed` and `predicted` yields of the same rows."""
    scores = [Baseline(name, float(rmse(rows["observed"], rows["predicted"]))) for name, rows in baselines.items()]
    return min(scores, key=lambda baseline: baseline.rmse)


@dataclass(frozen=True, eq=False)
class Leaderboard:
    predictions: pd.DataFrame
    """Every model's scored rows, with the best `baseline`'s and the `trend`'s prediction beside each."""
    metrics: pd.DataFrame
    """One row a model, lowest RMSE first. `_lower` and `_upper` bound a score at 90%, by resampling years."""
    years: pd.DataFrame
    """The scores of each model in each year."""
    best_baseline: str
    """The one with the lowest error on the scored rows, so hindsight works against the models."""

    @classmethod
    def of(cls, models: Sequence[pd.DataFrame], seed: int) -> Self:
        """From each model's `Hindcast.predictions`, which are the same rows in the same order."""
        by_name = {rows["model"].iloc[0]: rows for rows in models}
        baselines = {name: by_name[name] for name in of_kind("baseline") if name in by_name}
        best = lowest_error(baselines).name
        beside = {
            "baseline": baselines[best]["predicted"].to_numpy(),
            "trend": baselines["trend"]["predicted"].to_numpy(),
        }
        models = [rows.assign(**beside) for rows in models]
        predictions = pd.concat(models, ignore_index=True)
        years = score_table(predictions, [*MODEL, "year"])
        details = pd.DataFrame([_details(rows, seed) for rows in models])
        metrics = score_table(predictions, MODEL).join(details).join(_years_won(years), on=MODEL)
        metrics["has_skill"] = metrics["skill_lower"] > 0
        metrics = metrics[FIRST_COLUMNS + [name for name in metrics if name not in FIRST_COLUMNS]]
        return cls(predictions, metrics.sort_values("rmse", kind="stable", ignore_index=True), years, best)


def _years_won(years: pd.DataFrame) -> pd.DataFrame:
    won = years.assign(won=years["skill"] > 0)
    return won.groupby(MODEL)["won"].agg(years_won="sum", years="size")


def _details(rows: pd.DataFrame, seed: int) -> dict[str, float]:
    bounded = rows.dropna(subset="lower")
    return score_intervals(rows, seed=seed) | {
        "r2_departures": float(r2(rows["observed"] - rows["trend"], rows["predicted"] - rows["trend"])),
        "coverage": bounded["observed"].between(bounded["lower"], bounded["upper"]).mean(),
        "interval_width": (bounded["upper"] - bounded["lower"]).mean(),
    }
