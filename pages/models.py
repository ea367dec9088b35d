"""Choose models, and see how each does on harvests that it never saw."""

from tiller.core.evaluation.ablation import ablation
from tiller.core.evaluation.daily import daily_mode
from tiller.core.evaluation.evaluate import evaluate
from tiller.pages.parts.common import datasets, evaluation, kept, show, study
from tiller.pages.parts.models import ablation_view, controls, daily_view, views

show.heading(
    "Models",
    "Choose models, and see how each does on harvests that it never saw.",
    kept.caveat(evaluate, ablation, daily_mode),
)
kept.stand_in_with_places(evaluate, lambda opened: views.draw(opened.dataset, opened.result))
kept.stand_in(ablation, ablation_view.changes)
kept.stand_in_with_places(daily_mode, lambda opened: daily_view.scores(opened.dataset, opened.result))

dataset = datasets.current()
controls.draw(dataset)
result = evaluation.require(dataset)
views.draw(dataset, result, {"Ablation": ablation_view.draw, "Daily mode": daily_view.draw})
study.offer(dataset, result)
