"""Fitting one family's models to some rows of a panel.

scikit-learn is imported only when something is fitted, so that a page can import any analysis to find its saved run.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.dataset import KEYS
from ..features.catalogue import REGION_ENCODING
from ..models.options import Preparation
from ..models.parts import Blend, Made, SumOfParts
from ..models.registry import Model
from .family import Choices
from .panel import LEARNING_FAMILIES, Panel

if TYPE_CHECKING:
    from ..models.preparation import Prepared

NARROWEST_SPREAD = 0.5
"""Of a quantile interval, in standard deviations of the target."""


@dataclass(frozen=True, eq=False)
class FittedModel:
    estimator: Any
    columns: list[str]
    """Those that it was fitted to."""

    def predict(self, rows: pd.DataFrame, made: Made | None = None) -> np.ndarray:
        """Yields in t/ha for any rows that have the feature table's columns.

        Models that predict the very same rows can share `made`, and so prepare those rows once.
        """
        inputs = _only(rows, self.columns)
        if isinstance(self.estimator, SumOfParts):
            return self.estimator.predict(inputs, made)
        return np.asarray(self.estimator.predict(inputs), dtype=float)


class TrainingSet:
    """One family's training rows. Their preparation and selection are done once, whichever models are fitted."""

    def __init__(self, panel: Panel, family: str, train: np.ndarray, choices: Choices = Choices()) -> None:
        from ..models.preparation import without_outliers

        self.settings = panel.settings
        self.catalogue = panel.catalogue
        self.learns = family in LEARNING_FAMILIES
        self._panel = panel
        self._choices = choices
        outliers = self.settings.preparation.outliers if self.learns else "keep"
        self.rows, self.observed = without_outliers(panel.inputs(family, train), panel.observed[train], outliers)

    @cached_property
    def selected(self) -> tuple[str, ...] | None:
        """The features that the selection kept, or None without one."""
        if self._choices.features is not None or self.settings.selection == "none" or not self.learns:
            return self._choices.features
        from ..features.selectors import SELECTORS

        inputs, target = self._everything.inputs, self._everything.target
        keep = self.settings.selected_features
        if inputs.shape[1] <= keep:
            return tuple(inputs)
        select = SELECTORS[self.settings.selection]
        return tuple(select(inputs, target, self.rows["year"].to_numpy(), keep, self.settings.seed))

    @cached_property
    def prepared(self) -> "Prepared":
        return self._everything if self.selected is None else self._everything.keeping(self.selected)

    @cached_property
    def _everything(self) -> "Prepared":
        return self._prepare(self._panel.table.learnt, self.settings.preparation)

    def _prepare(self, learnt: tuple[str, ...], preparation: Preparation) -> "Prepared":
        from ..models.preparation import Prepared

        return Prepared(self.rows, self.observed, learnt, preparation)

    def _prepared_for(self, model: Model, estimator: Any) -> "Prepared":
        if "region" in model.keys:
            # It fits the regions' levels itself, and would find none left after the encoding.
            learnt = tuple(name for name in self._panel.table.learnt if name != REGION_ENCODING.name)
            return self._prepare(learnt, self.settings.preparation).keeping(list(self.prepared.inputs))
        if _needs_positive_target(estimator):
            whole_yields = self.settings.preparation.changed(departures=False)
            return self._prepare(self._panel.table.learnt, whole_yields).keeping(list(self.prepared.inputs))
        return self.prepared

    def fit(self, name: str, parameters: dict[str, float] | None = None) -> FittedModel:
        """A learner takes its fixed values, and over them `parameters` or else those that tuning chose."""
        model = self.catalogue[name]
        if model.kind != "learner":
            return self._fit_to_table(model)
        tuned = self._choices.parameters.get(name, {}) if parameters is None else parameters
        return self._fit_learner(model, self.settings.parameters_of(name) | tuned)

    def _fit_learner(self, model: Model, parameters: dict[str, float]) -> FittedModel:
        """To prepared columns. The defaults of a user's own regressor are left as they are."""
        from ..models.learners import sized

        estimator = model.build(self.settings.seed)
        prepared = self._prepared_for(model, estimator)
        if model.is_built_in:
            estimator = sized(estimator, len(self.observed))
        estimator.set_params(**parameters)
        return FittedModel(prepared.train(estimator, model.keys), list(self.rows))

    def _fit_to_table(self, model: Model) -> FittedModel:
        estimator = model.build(self.settings.seed)
        if model.kind == "panel":
            panel = self._panel
            estimator.set_params(learnt=panel.table.learnt, surroundings=panel.surroundings, lenders=panel.lenders)
        columns = [name for name in self.rows if self.selected is None or name in (*KEYS, *self.selected)]
        return FittedModel(estimator.fit(_only(self.rows, columns), self.observed), columns)

    def blend(self, weights: dict[str, float]) -> FittedModel:
        """An ensemble of the learners that have a weight."""
        members = [(weight, self.fit(name).estimator) for name, weight in weights.items() if weight > 0]
        return FittedModel(Blend(members), list(self.rows))

    def quantile_spreads(self, rows: pd.DataFrame) -> np.ndarray:
        """For each row, how far below and above the median the interval's quantiles lie, in t/ha."""
        from ..models.learners import quantile, sized

        tail = (1 - self.settings.level) / 2
        estimators = [sized(quantile(share, self.settings.seed), len(self.observed)) for share in (tail, 0.5, 1 - tail)]
        low, median, high = (self.prepared.train(estimator).predict(rows) for estimator in estimators)
        narrowest = NARROWEST_SPREAD * self.prepared.target.std() + 1e-9
        return np.maximum(np.column_stack([median - low, high - median]), narrowest)


def _only(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Choosing columns takes as long as a prediction, and mostly the rows have just these."""
    return rows if rows.columns.tolist() == columns else rows[columns]


def _needs_positive_target(estimator: Any) -> bool:
    """As a Poisson or gamma regression does, also inside a pipeline or a search."""
    if hasattr(estimator, "steps"):
        return _needs_positive_target(estimator.steps[-1][1])
    if hasattr(getattr(estimator, "estimator", None), "fit"):
        return _needs_positive_target(estimator.estimator)
    return hasattr(estimator, "__sklearn_tags__") and estimator.__sklearn_tags__().target_tags.positive_only
