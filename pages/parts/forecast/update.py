"""“Update”: one click that fetches the latest weather, forecasts from it and opens the briefing."""

from functools import partial

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.data.weather.fetch import why_not_updatable
from tiller.core.forecast.preparing import with_new_weather
from tiller.pages.parts.common import choices, datasets, running, show, visitor
from tiller.pages.parts.common.choices import ChosenSettings

from .inputs import Issue

LABEL = "Update"


def button(dataset: Dataset) -> None:
    """The harvest stays as it was chosen, and the as-of date moves to the latest day."""
    if reason := why_not_updatable(dataset):
        st.button(LABEL, disabled=True, help=show.plain(reason))
        return
    work = partial(with_new_weather, datasets.current_path(), visitor.workspace())
    updated = running.task(f"update-{dataset.id}", work, LABEL, title="Update from NASA POWER")
    if updated is None:
        st.caption("Sends the coordinates to NASA POWER for the latest weather, forecasts, and writes the briefing.")
        return
    folder, changes = updated
    datasets.follow(folder)
    ChosenSettings(Issue, dataset.id).set("as_of", None)
    choices.remember("forecast-view", "Briefing")
    st.session_state["forecast-news"] = changes or ["The weather was up to date already."]
    st.rerun()


def news() -> None:
    """Say what an update, or an issue, has just done."""
    for line in st.session_state.pop("forecast-news", ()):
        st.toast(show.plain(line), icon=":material/check:", duration="long")
