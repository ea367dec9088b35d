"""Why the model predicts what it does."""

import streamlit as st

from tiller.core.evaluation.explain import ExplainSettings, explain
from tiller.core.explain.explanation import Explanation
from tiller.pages.parts.common import datasets, evaluation, kept, running, show, study
from tiller.pages.parts.explain import views

show.heading("Explain", "What pushed each held-out prediction up or down, in tonnes a hectare.", kept.caveat(explain))
kept.stand_in_with_places(explain, lambda opened: views.draw(opened.dataset, opened.result))

dataset = datasets.current()
tested, chosen = evaluation.require(dataset), evaluation.settings_for(dataset)
with st.container(width=480):
    family, model = evaluation.pick_model(tested)
settings = ExplainSettings(evaluation=chosen.settings, family=family, model=model)
is_quick = evaluation.is_quick(chosen.settings, [model])


def explained(wanted: ExplainSettings, button: str, title: str = "") -> Explanation | None:
    return running.result(
        explain, dataset, wanted, button, start=is_quick, follows=lambda: chosen.settings, title=title
    )


def one_harvest(region: str, year: int) -> Explanation | None:
    return explained(settings.changed(harvests=[(region, year)]), "Explain this harvest", "Explanation of one harvest")


if (explanation := explained(settings, "Explain this model")) is not None:
    views.draw(dataset, explanation, views.ExplainOne(tested.of(family, model), one_harvest))
study.offer(dataset, tested)
