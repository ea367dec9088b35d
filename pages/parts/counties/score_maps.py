"""Maps of an evaluation's scores and residuals."""

from functools import partial

import pandas as pd
import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.moran import ALL_YEARS, WEIGHTS, MoranSettings
from tiller.core.evaluation.result import Evaluation
from tiller.core.figures.score_maps import cluster_map, residual_map, score_map
from tiller.core.hindcast.family import Key
from tiller.pages.parts.common import choices, maps
from tiller.pages.parts.common.choices import ChosenSettings


def ask_pattern(dataset: Dataset, evaluation: Evaluation, chosen: ChosenSettings[MoranSettings]) -> str:
    """Who counts as a neighbour, and the year to map, which is returned."""
    periods = {ALL_YEARS: "All test years"} | {str(year): str(year) for year in evaluation.test_years}
    year = choices.pick("Year", "counties-year", periods)
    kinds = {kind: label for kind, label in WEIGHTS.items() if kind != "contiguity" or dataset.shapes is not None}
    weights = chosen.ask(st.selectbox, "Neighbours", "weights", options=kinds)
    if weights == "distance":
        limits = {"min_value": 1.0, "step": 50.0, "value": None, "placeholder": "No limit"}
        chosen.ask(st.number_input, "Cut-off (km)", "cutoff_km", **limits)
    elif weights == "nearest":
        chosen.ask(st.number_input, "How many", "neighbours", min_value=1, max_value=50)
    return year


def score(dataset: Dataset, evaluation: Evaluation, key: Key, metric: str, name: str, height: int = 440) -> None:
    maps.draw(partial(score_map, dataset, evaluation, key, metric), name, height)


def residuals(dataset: Dataset, local: pd.DataFrame, as_clusters: bool) -> None:
    maps.draw(partial(cluster_map if as_clusters else residual_map, dataset, local), "residual-map")
