"""Where a model is right and wrong: scores for each county, the residual map and Moran's I."""

from tiller.core.evaluation.evaluate import evaluate
from tiller.pages.parts.common import datasets, evaluation, kept, show, study
from tiller.pages.parts.counties import views

purpose = "Where the model is right, where it errs, and whether neighbours err together."
show.heading(show.worded("{Regions}", datasets.current_terms()), purpose, kept.caveat(evaluate))
kept.stand_in_with_places(evaluate, lambda opened: views.draw(opened.dataset, opened.result))

dataset = datasets.current()
result = evaluation.require(dataset)
views.draw(dataset, result)
study.offer(dataset, result)
