"""The analyses behind a lesson. They take the usual settings, so that a class sees one result, computed once."""

from dataclasses import dataclass
from typing import Any, Protocol

from ..data.dataset import Dataset
from ..errors import DataError
from ..evaluation.evaluate import EvaluationSettings, evaluate
from ..evaluation.explain import ExplainSettings, explain
from ..evaluation.moran import Moran, MoranSettings, moran
from ..evaluation.random_split import TwoTests, flattery
from ..evaluation.result import Evaluation
from ..explain.explanation import Explanation
from ..features.selection import SelectionSettings, select_features
from ..forecast.outlook import ForecastSettings, forecast
from ..forecast.scenarios import Scenarios, ScenarioSettings, scenarios, why_no_scenarios
from ..runs.analysis import Analysis, R, Settings
from ..selection.result import Selection


class ResultSource(Protocol):
    """Gets the result of an analysis: a command computes it, and a page waits for a job."""

    def __call__(self, analysis: Analysis[R], data: Any, settings: Settings, /) -> R: ...


@dataclass(frozen=True)
class LessonResults:
    dataset: Dataset
    run: ResultSource

    def evaluation(self) -> Evaluation:
        return self.run(evaluate, self.dataset, EvaluationSettings())

    def two_tests(self) -> TwoTests:
        return self.run(flattery, self.dataset, Settings())

    def selection(self) -> Selection:
        return self.run(select_features, self.dataset, SelectionSettings())

    def explanation(self) -> Explanation:
        return self.run(explain, self.dataset, ExplainSettings())

    def pattern(self) -> Moran:
        if not self.dataset.has_places:
            region = self.dataset.terms.region
            raise DataError(f"This exercise needs boundaries, or a latitude and longitude for each {region}.")
        return self.run(moran, (self.dataset, self.evaluation()), MoranSettings())

    def response(self, lever: str) -> Scenarios:
        """The harvest at each value of one of `scenarios.LEVERS`."""
        settings = ScenarioSettings().along(lever)
        if reason := why_no_scenarios(self.dataset, settings.changes):
            raise DataError(reason)
        outlook = self.run(forecast, self.dataset, ForecastSettings())
        return self.run(scenarios, (self.dataset, outlook), settings)
