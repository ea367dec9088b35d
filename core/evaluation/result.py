"""What an evaluation found: all that the pages draw, as plain tables."""

from dataclasses import dataclass

import pandas as pd

from ..data.terms import Terms
from ..errors import DataError
from ..hindcast.family import Key
from ..models.registry import label_of
from ..runs.analysis import Result


def model_label(family_labels: dict[str, str], family: str, model: str) -> str:
    label = label_of(model)
    return label if family == "baseline" else f"{family_labels[family]}: {label}"


def rows_of(table: pd.DataFrame, key: Key) -> pd.DataFrame:
    """One model's part of a table with a `family` and a `model`."""
    return table[(table["family"] == key[0]) & (table["model"] == key[1])]


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Result):
    """How each model did on harvests that it never saw. Yields and errors are in t/ha."""

    predictions: pd.DataFrame
    """Held-out rows: `region, year, family, model, observed, predicted, lower, upper`, the best `baseline`'s and the
    `trend`'s prediction, whether the region was `seen` in training, and the `split`."""
    metrics: pd.DataFrame
    """One row a model, lowest RMSE first. `_lower` and `_upper` bound a score at 90%, by resampling years."""
    years: pd.DataFrame
    """Each model's scores in each test year."""
    regions: pd.DataFrame
    """Each model's scores in each region, over its `n` test years. A score that is not defined there is NaN."""
    weights: pd.DataFrame
    """Each ensemble's `weight` for each `member`, in each split."""
    splits: pd.DataFrame
    """The `role` of each year or region in each split."""
    features: pd.DataFrame
    """`region`, `year`, `yield_t_ha` and the features in use, which `catalogue` describes."""
    catalogue: pd.DataFrame
    failures: pd.DataFrame
    """The models that could not be fitted, each with its `reason`."""
    selected: pd.DataFrame
    """Each `feature` that the selection kept, by `family` and `split`. Empty without selection."""
    tuned: pd.DataFrame
    """The `value` that tuning chose for each `parameter`, by `family`, `model` and `split`. Empty without tuning."""
    importance: pd.DataFrame
    """Each model's `rmse_increase` when a `feature` is shuffled. Empty unless `importance` was asked for."""
    family_labels: dict[str, str]
    engine: str
    best_baseline: str
    protocol: str
    level: float
    simulated: str
    """Where the yields are not real, the caveat to show beside every result."""
    notes: tuple[str, ...]
    terms: Terms = Terms()
    coverage_note: str = ""
    """Which rows or families were left out because the crop model has no run for some seasons."""
    headline: Key | None = None
    """The model that a published recipe puts forward, if the models are a recipe's."""
    lenders: tuple[str, ...] = ()
    """The other countries' panels from which `auto` could borrow."""

    @property
    def test_years(self) -> list[int]:
        return sorted(self.years["year"].unique().tolist())

    @property
    def representatives(self) -> dict[str, str]:
        """The model that stands for each family: fixed beforehand where it can be, so that it is no lucky pick."""
        chosen = {}
        for family in self.family_labels:
            ranked = self.metrics.loc[self.metrics["family"] == family, "model"].tolist()
            chosen[family] = next((name for name in self._named_beforehand if name in ranked), ranked[0])
        return chosen

    @property
    def _named_beforehand(self) -> tuple[str, ...]:
        return (self.headline[1], "corrected") if self.headline else ("auto", "corrected")

    @property
    def recommended(self) -> Key:
        """A recipe's own model, or else the one that stands for the richest family that ran."""
        keys = list(self.representatives.items())
        return self.headline if self.headline in keys else keys[-1]

    def rivals_in_hindsight(self, key: Key) -> int:
        """Among how many models this one stands for its family only because it scored best; 0 if it does not."""
        family, model = key
        count = int((self.metrics["family"] == family).sum())
        is_picked = self.representatives.get(family) == model and model not in self._named_beforehand
        return count if is_picked and count > 1 and family != "baseline" else 0

    def check_has(self, key: Key) -> None:
        """Refuse a family and a model that did not run."""
        if rows_of(self.metrics, key).empty:
            offered = ", ".join(self.metrics["family"] + "/" + self.metrics["model"])
            raise DataError(f"The evaluation has no model '{key[1]}' in the family '{key[0]}'. It has {offered}.")

    def label(self, family: str, model: str) -> str:
        return model_label(self.family_labels, family, model)

    def of(self, family: str, model: str) -> pd.DataFrame:
        """One model's held-out rows. Every model has the same rows in the same order."""
        return rows_of(self.predictions, (family, model)).reset_index(drop=True)

    def score(self, family: str, model: str) -> pd.Series:
        return self.metrics.set_index(["family", "model"], drop=False).loc[(family, model)]
