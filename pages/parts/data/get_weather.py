"""“Get weather for my regions” on the Data page."""

from datetime import date
from functools import partial

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.data.updating import change_dataset
from tiller.core.data.weather.fetch import FIRST_YEAR, first_year_needed, with_power_weather
from tiller.core.text import counted
from tiller.pages.parts.common import datasets, running, show, visitor

KEEP, REPLACE = "Continue my weather to the present", "Use NASA POWER throughout"
SAVED_BYTES_A_DAY = 8


def get_weather(dataset: Dataset) -> None:
    """Offer to fetch NASA POWER weather into the dataset and its sibling crops, in a background job."""
    located = int(dataset.regions["lat"].notna().sum())
    if not located:
        st.info("To get weather, add boundaries, or a regions table with lat and lon.", icon=":material/info:")
        return
    st.caption(
        f"Daily temperature, rain and radiation from NASA POWER, {FIRST_YEAR} to the present. This sends the"
        f" coordinates of {show.plain(counted(located, dataset.terms.region))} to NASA, and takes a few seconds for"
        " each. If you cancel, the next try goes on from there."
    )
    keep_own, first_year = _ask(dataset)
    fetch = partial(with_power_weather, first_year=first_year, keep_own=keep_own)
    work = partial(change_dataset, datasets.current_path(), fetch, workspace=visitor.workspace())
    visitor.workspace().check_room(located * (date.today().year + 1 - first_year) * 366 * SAVED_BYTES_A_DAY)
    if updated := running.task(f"weather-{dataset.fingerprint}", work, "Get weather for my regions"):
        datasets.follow(updated.folder)
        st.rerun()


def _ask(dataset: Dataset) -> tuple[bool, int]:
    with st.container(horizontal=True, gap="large"):
        first_year = st.number_input(
            "First year",
            FIRST_YEAR,
            date.today().year,
            first_year_needed(dataset),
            help="A winter crop needs the autumn before its first harvest.",
            key=f"weather-year-{dataset.fingerprint}",
            persist_state="session",
            width=160,
        )
        if dataset.weather is None:
            return False, first_year
        source = st.radio(
            "This dataset has weather already",
            [KEEP, REPLACE],
            captions=["NASA POWER fills the days it lacks, corrected to match yours.", "Yours is left aside."],
            horizontal=True,
            key="weather-source",
            persist_state="session",
        )
    return source == KEEP, first_year
