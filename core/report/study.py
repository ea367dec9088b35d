"""The analyses of a study, each run once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DataError
from ..evaluation.evaluate import evaluate
from ..evaluation.explain import ExplainSettings, explain
from ..evaluation.moran import Moran, moran
from ..evaluation.result import Evaluation, rows_of
from ..explain.explanation import Explanation
from ..features.selection import select_features
from ..hindcast.family import Key
from ..runs.analysis import Analysis, Progress, R, Settings, between
from ..selection.result import Selection
from .settings import ReportSettings

PARTS = {"selection": "Pareto front", "moran": "Moran's I", "explanation": "explanation"}

Run = Callable[[Analysis[Any], Any, Settings, Progress], Any]
"""A way to get the result of an analysis, given its data and settings."""


def run_afresh(analysis: Analysis[R], data: Any, settings: Settings, progress: Progress) -> R:
    return analysis(data, settings, progress)


@dataclass(frozen=True, eq=False)
class Study:
    """The results behind a report. One that the data do not allow is None, and `omitted` says why."""

    dataset: Dataset
    settings: ReportSettings
    """As they ran."""
    evaluation: Evaluation
    selection: Selection | None
    moran: Moran | None
    explanation: Explanation | None
    omitted: dict[str, str]
    """The reason, by the name of the field that is None."""

    def why_no(self, name: str) -> str:
        """A sentence on one of the `omitted` results."""
        return f"There is no {PARTS[name]}. {self.omitted[name]}"

    @property
    def model(self) -> Key:
        """The family and the model that are mapped and explained."""
        return self.settings.model or self.evaluation.recommended

    @property
    def regional_scores(self) -> pd.DataFrame:
        """That model's scores in each region."""
        return rows_of(self.evaluation.regions, self.model)


def conduct(dataset: Dataset, settings: ReportSettings, run: Run, progress: Progress) -> Study:
    """Evaluate the models, and then do the rest of the study."""
    evaluation = run(evaluate, dataset, settings.evaluation, between(progress, 0, 0.4))
    return follow_up(dataset, evaluation, settings, run, between(progress, 0.4, 1))


def follow_up(
    dataset: Dataset, evaluation: Evaluation, settings: ReportSettings, run: Run, progress: Progress
) -> Study:
    """The Pareto search, Moran's I and the explanation that go with an evaluation."""
    family, model = settings.model or settings.moran.model or evaluation.recommended
    evaluation.check_has((family, model))
    settings = settings.resolved((family, model))
    omitted = {}

    def attempt(name: str, analysis: Analysis[R], data: Any, chosen: Settings, share: Progress) -> R | None:
        try:
            return run(analysis, data, chosen, share)
        except DataError as error:
            omitted[name] = str(error)
            return None

    selection = None
    if settings.pareto is None:
        omitted["selection"] = "The search was switched off."
    else:
        selection = attempt("selection", select_features, dataset, settings.pareto, between(progress, 0, 0.7))
    pattern = attempt("moran", moran, (dataset, evaluation), settings.moran, between(progress, 0.7, 0.75))
    explained = ExplainSettings(seed=settings.seed, evaluation=settings.evaluation, family=family, model=model)
    explanation = attempt("explanation", explain, dataset, explained, between(progress, 0.75, 1))
    return Study(dataset, settings, evaluation, selection, pattern, explanation, omitted)
