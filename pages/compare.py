"""The crop model, machine learning and their hybrid, side by side."""

from tiller.core.evaluation.evaluate import evaluate
from tiller.pages.parts.common import datasets, evaluation, kept, show, study
from tiller.pages.parts.compare import views

purpose = "A crop model, machine learning and the two together, tested on the same harvests."
show.heading("Compare", purpose, kept.caveat(evaluate))
kept.stand_in_with_places(evaluate, lambda opened: views.draw(opened.dataset, opened.result, is_current=False))

dataset = datasets.current()
result = evaluation.require(dataset)
views.draw(dataset, result)
study.offer(dataset, result)
