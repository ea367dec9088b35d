"""“Get weather for my regions” on the Data page."""

from dataclasses import replace
from datetime import date
from functools import partial

import streamlit as st

from core.data.dataset import Dataset
from core.data.store import keep_dataset
from core.data.weather.fetch import FIRST_YEAR, first_year_needed, with_power_weather

from . import datasets, running, show, visitor

KEEP, REPLACE = "Continue my weather to the present", "Use NASA POWER throughout"
ENDING = " with NASA weather"
SAVED_BYTES_A_DAY = 8


def get_weather(dataset: Dataset) -> None:
    """Fetches NASA POWER weather as a background job, saves the result as a new dataset and opens it."""
    located = int(dataset.regions["lat"].notna().sum())
    if not located:
        st.info("To get weather, add boundaries, or a regions table with lat and lon.", icon=":material/info:")
        return
    st.caption(
        f"Daily temperature, rain and radiation from NASA POWER, {FIRST_YEAR} to the present. This sends the"
        f" coordinates of {located:,} {'county' if located == 1 else 'counties'} to NASA, and takes a few seconds for"
        " each. If you cancel, the next try goes on from there. The result is saved as a new dataset."
    )
    keep_own, first_year = _ask(dataset)
    work = partial(with_power_weather, dataset, first_year=first_year, keep_own=keep_own)
    with show.problems():
        visitor.workspace().check_room(located * (date.today().year + 1 - first_year) * 366 * SAVED_BYTES_A_DAY)
        fetched = running.task(f"weather-{dataset.fingerprint}", work, "Get weather for my regions")
        if fetched is not None:
            renamed = replace(fetched, name=dataset.name.removesuffix(ENDING) + ENDING)
            datasets.choose(f"saved:{keep_dataset(renamed, visitor.workspace()).name}")
            st.rerun()


def _ask(dataset: Dataset) -> tuple[bool, int]:
    with st.container(horizontal=True, gap="large"):
        first_year = st.number_input(
            "First year",
            FIRST_YEAR,
            date.today().year,
            first_year_needed(dataset),
            help="Winter wheat needs the autumn before its first harvest.",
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
