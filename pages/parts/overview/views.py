"""What stands under the Overview's ways in: the headline result or, until there is one, the yields."""

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.findings import finding
from tiller.core.evaluation.result import Evaluation
from tiller.core.figures import scores
from tiller.core.figures.dataset import recorded_yields
from tiller.pages.parts.common import scorecards, show
from tiller.pages.parts.counties import score_maps

FIGURE_HEIGHT = 290


def meanwhile(dataset: Dataset) -> None:
    """Something to read, for which the browser also loads the charts' code that the result will need."""
    show.section("The harvests on record")
    show.chart(recorded_yields(dataset, FIGURE_HEIGHT), "recorded-yields")


def headline(dataset: Dataset, result: Evaluation) -> None:
    show.finding(finding(result))

    left, right = st.columns([5, 4], gap="medium") if dataset.has_places else (st.container(), None)
    with left:
        show.chart(scores.mean_yields(result, height=FIGURE_HEIGHT + 30), "mean-yields")
    if right is not None:
        with right:
            score_maps.score(dataset, result, result.recommended, "skill", "skill-map", FIGURE_HEIGHT)
    scorecards.headline(result, result.recommended)

    show.how_to_read(scorecards.GLOSSARY, dataset.terms)
    if dataset.credit:
        show.notes(f"Data: {dataset.credit}")
