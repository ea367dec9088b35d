"""“Complete my dataset”: the one step from a table of yields to a dataset with a map and weather."""

from functools import partial

import streamlit as st

from tiller.core.data.atlas.locate import without_polygon
from tiller.core.data.completing import Placing, save_weather
from tiller.core.data.dataset import Dataset
from tiller.core.data.weather.fetch import is_from_power
from tiller.pages.parts.common import datasets, running, show, visitor

from . import get_weather, places

# In the page's address while the job runs. It outlasts a reload, and goes when the user leaves for another page.
UNDER_WAY = "completing"


def is_wanted(dataset: Dataset) -> bool:
    return dataset.any_weather is None or st.query_params.get(UNDER_WAY) == dataset.id


def draw(dataset: Dataset) -> None:
    with st.container(border=True), show.problems():
        show.section("Complete my dataset")
        placing, matches = places.matches_of(dataset)
        show.sentence(places.summary(dataset))
        places.draw_map(dataset, matches)
        _offer_weather(dataset, places.ask(dataset, placing, matches))


def offer_more(dataset: Dataset) -> None:
    """For a dataset that has weather: the places that are still open, and other weather."""
    if without_polygon(dataset) or is_from_power(dataset):
        with (
            st.expander(show.worded("Put {regions} on the map", dataset.terms), icon=":material/map:"),
            show.problems(),
        ):
            show.sentence(places.summary(dataset))
            places.ask(dataset, *places.matches_of(dataset))
    with st.expander("Get weather for my regions", icon=":material/cloud_download:"), show.problems():
        get_weather.draw(dataset)


def _offer_weather(dataset: Dataset, placing: Placing | None) -> None:
    if not dataset.has_places and placing is None:
        st.caption(show.worded("Once the {regions} are on the map, Tiller can get their weather.", dataset.terms))
        return
    first_year = get_weather.ask_first_year(dataset)
    task = f"complete-{dataset.id}"
    work = partial(
        save_weather,
        datasets.current_path(),
        visitor.workspace(),
        placing=placing,
        first_year=first_year,
    )
    folder = running.task(task, work, "Complete my dataset")
    if running.is_pending(task):
        st.query_params[UNDER_WAY] = dataset.id
        return
    was_waiting = st.query_params.pop(UNDER_WAY, None)
    if folder is not None:
        datasets.follow(folder)
        if datasets.current().any_weather is not None:
            st.switch_page("pages/compare.py")
    if folder is not None or (was_waiting and dataset.any_weather is not None):
        st.rerun()
