"""The choice of models and of how they are tested."""

from typing import get_args

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.data.terms import Terms
from tiller.core.evaluation.evaluate import EvaluationSettings
from tiller.core.evaluation.recipes import RECIPES
from tiller.core.forecast.settings import last_year_seen
from tiller.core.hindcast.coverage import SCORED_ROWS
from tiller.core.hindcast.settings import INTERVALS, SELECTIONS, TUNINGS
from tiller.core.models.options import Preparation
from tiller.core.models.registry import ALL_BUT_NETWORKS, MODELS, choosable
from tiller.core.models.sequence.availability import WITHOUT_JAX, has_networks
from tiller.core.scoring.splits import PROTOCOLS
from tiller.core.scoring.years import FEWEST_TRAINING_YEARS, first_test_year
from tiller.core.text import capitalised
from tiller.pages.parts.common import evaluation, links, show
from tiller.pages.parts.common.choices import ChosenSettings

PREPARATION = {"imputation": "Fill gaps with the", "scaling": "Scaling", "outliers": "Outliers in training rows"}


def draw(dataset: Dataset) -> None:
    chosen = evaluation.settings_for(dataset)
    chosen.ask(st.multiselect, "Models", "models", options=choosable(), format_func=lambda name: MODELS[name].label)
    if not has_networks():
        show.notes(WITHOUT_JAX)
    _test(dataset, chosen)
    _presets(chosen)
    with st.expander("Expert settings", icon=":material/settings:"):
        _expert(chosen, dataset.terms)


def _test(dataset: Dataset, chosen: ChosenSettings[EvaluationSettings]) -> None:
    years = sorted(map(int, dataset.observed["year"].unique()))
    usual = first_test_year(years)
    with st.container(horizontal=True):
        hint = PROTOCOLS[chosen.settings.protocol].summary
        chosen.ask(
            st.selectbox,
            "Test",
            "protocol",
            options=PROTOCOLS,
            format_func=lambda name: PROTOCOLS[name].label,
            help=hint,
        )
        seen = last_year_seen(chosen.settings.features)
        options = [year for year in years[FEWEST_TRAINING_YEARS:] if year > seen]
        chosen.ask(
            st.selectbox, "First test year", "first_test_year", options=options, index=None, placeholder=str(usual)
        )
        evaluation.ask_engine(dataset)


def _presets(chosen: ChosenSettings[EvaluationSettings]) -> None:
    with st.container(horizontal=True):
        st.button("Every learner", on_click=chosen.set, args=("models", ALL_BUT_NETWORKS))
        for recipe in RECIPES.values():
            st.button(f"Published: {recipe.label}", on_click=chosen.update, args=(recipe.apply,), help=recipe.summary)
        if link := links.link_to(chosen.settings):
            with st.popover("Link to these settings", icon=":material/link:"):
                st.caption("Whoever opens this link gets the same dataset, features and models.")
                st.code(link, language=None, wrap_lines=True)


def _way(name: str) -> str:
    return {"region": "Local mean", "minmax": "Min–max"}.get(name) or show.words(name)


def _expert(chosen: ChosenSettings[EvaluationSettings], terms: Terms) -> None:
    selection, tuning, preparation, other = st.columns(4)
    with selection:
        chosen.ask(st.selectbox, "Feature selection", "selection", options=SELECTIONS)
        chosen.ask(st.number_input, "Features to keep", "selected_features", min_value=1)
        chosen.ask(st.number_input, "Groups, for grouped tests", "folds", min_value=2, max_value=50)
        chosen.ask(st.toggle, "Measure feature importance", "importance")
        hint = "Auto starts from what earlier years in other countries say of a season, as far as it suits these data."
        chosen.ask(st.toggle, "Borrow from other countries", "borrow", help=hint)
    with tuning:
        chosen.ask(st.selectbox, "Tuning", "tuning", options=TUNINGS)
        chosen.ask(st.number_input, "Trials", "tuning_trials", min_value=2, max_value=500)
        chosen.ask(st.number_input, "Folds", "tuning_folds", min_value=2, max_value=50)
        chosen.ask(
            st.selectbox,
            "Folds hold out a whole",
            "tuning_groups",
            options={"year": "Year", "region": capitalised(terms.region)},
        )
    with preparation:
        for name, label in PREPARATION.items():
            options = get_args(Preparation.model_fields[name].annotation)
            chosen.ask(st.selectbox, label, f"preparation.{name}", options=options, format_func=_way)
        chosen.ask(
            st.toggle, show.worded("Learn departures from each {region}'s level", terms), "preparation.departures"
        )
    with other:
        chosen.ask(st.selectbox, "Prediction ranges", "intervals", options=INTERVALS)
        chosen.ask(st.slider, "Share that they should cover", "level", min_value=0.5, max_value=0.99, format="percent")
        chosen.ask(st.selectbox, "Harvests scored", "scored_rows", options=SCORED_ROWS)
        chosen.ask(st.number_input, "Seed", "seed", min_value=0)
    st.caption("Selection, tuning and preparation are learnt from training rows alone.")
