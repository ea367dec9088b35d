"""The main job: baselines, the crop model, ML and their hybrid, scored on the same held-out rows."""

from typing import Any

from ..data.dataset import Dataset
from ..features.table import build_features
from ..hindcast.coverage import ScoredRows, fair_contest
from ..hindcast.panel import Panel
from ..hindcast.panel_models import PanelHindcast
from ..hindcast.settings import HindcastSettings
from ..runs.analysis import Progress, between, quiet
from ..runs.arguments import checked
from ..scoring.years import first_test_year
from .result import Evaluation
from .tables import evaluation_of


class EvaluationSettings(HindcastSettings):
    """Everything that decides an evaluation."""

    scored_rows: ScoredRows = "auto"
    """Where the crop model has no run for some test harvests: score `all` harvests without it, or only the `simulated`
    ones. `auto` is `simulated` for attached APSIM output that covers half of them or more, and otherwise `all`."""


@checked
def evaluate(
    dataset: Dataset, settings: EvaluationSettings = EvaluationSettings(), progress: Progress = quiet, **keywords: Any
) -> Evaluation:
    """Test models on harvests that they never saw, in every family that the data allow, beside the baselines.

    Args:
        dataset: Yields, and whatever else is known of their regions.
        settings, **keywords: Any setting can be given as a keyword. The usual ones are `models` (names such as "auto",
            and scikit-learn regressors), `first_test_year`, `protocol`, `level` (of the intervals, 0.9) and `engine`.
        progress: Called with the share done, from 0 to 1, and a message.

    Returns:
        `predictions` and `metrics`, in t/ha. A model that fails is listed in `failures`, and the others finish.

    Example:
        >>> result = tiller.evaluate(data, models=["auto", BayesianRidge()], first_test_year=2015)
        >>> print(result.finding())
    """
    settings = settings.with_keywords(keywords)
    first_test_year(dataset.observed["year"], settings.first_test_year)
    progress(0, "Building features")
    panel = Panel(build_features(dataset, settings.features, between(progress, 0, 0.25)), settings)
    contest = fair_contest(panel, settings.scored_rows)
    progress(0.25, "Loading the learners")
    hindcast = PanelHindcast(panel, contest.splits, contest.models).run(between(progress, 0.25, 0.95))
    progress(0.95, "Scoring")
    return evaluation_of(dataset, hindcast, contest.note)
