"""What stands under the Overview's title: the ways in and the headline result."""

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.findings import finding
from tiller.core.figures import scores
from tiller.pages.parts.common import evaluation, scorecards, show
from tiller.pages.parts.counties import score_maps

from . import ways_in

FIGURE_HEIGHT = 290


def draw(dataset: Dataset) -> None:
    ways_in.draw(dataset)

    result = evaluation.require(dataset)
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
