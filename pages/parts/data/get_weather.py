"""“Get weather for my regions” on the Data page."""

from datetime import date
from functools import partial

import streamlit as st

from tiller.core.data.completing import save_weather
from tiller.core.data.dataset import Dataset
from tiller.core.data.weather.fetch import FIRST_YEAR, first_year_needed, is_from_power, why_not_updatable
from tiller.core.text import counted, some
from tiller.pages.parts.common import datasets, running, show, visitor

KEEP, REPLACE = "Continue my weather to the present", "Use NASA POWER throughout"
SAVED_BYTES_A_DAY = 8
WIDE_SQUARE_DEG = 50  # about the size of Spain: a larger region has several climates


def draw(dataset: Dataset) -> None:
    """For a dataset that has weather already: NASA POWER's, to continue it or in its place."""
    if not dataset.has_places:
        st.info("To get weather, add boundaries, or a regions table with lat and lon.", icon=":material/info:")
        return
    first_year = ask_first_year(dataset)
    keep_own = _ask_keep_own(dataset)
    work = partial(save_weather, datasets.current_path(), visitor.workspace(), first_year=first_year, keep_own=keep_own)
    if (folder := running.task(f"weather-{dataset.id}", work, "Get weather for my regions")) is not None:
        datasets.follow(folder)
        st.rerun()


def ask_first_year(dataset: Dataset) -> int:
    """Says what a fetch does, and refuses one that there is no room for."""
    located = int(dataset.regions["lat"].notna().sum())
    st.caption(
        f"Daily temperature, rain and radiation come from NASA POWER, {FIRST_YEAR} to the present. This sends the"
        f" coordinates of {show.plain(counted(located, dataset.terms.region))} to NASA, and takes a few seconds for"
        " each. If you cancel, the next try goes on from there."
    )
    if wide := _wide_regions(dataset):
        show.notes(
            f"One point stands for each {dataset.terms.region}, and in {some(wide, 3)} it may be far from the crop."
            " To choose the points, add a table with region, lat and lon first."
        )
    first_year = st.number_input(
        "First year of weather",
        FIRST_YEAR,
        date.today().year,
        first_year_needed(dataset),
        help="A winter crop needs the autumn before its first harvest.",
        key=f"weather-year-{dataset.id}",
        persist_state="session",
        width=180,
    )
    visitor.workspace().check_room(located * (date.today().year + 1 - first_year) * 366 * SAVED_BYTES_A_DAY)
    return first_year


def _wide_regions(dataset: Dataset) -> list[str]:
    """The names of the regions that are too large for one point, the largest first."""
    if dataset.shapes is None:
        return []
    areas = dataset.shapes.map(lambda shape: shape.area).sort_values(ascending=False)
    return list(dataset.names[areas.index[areas > WIDE_SQUARE_DEG]])


def _ask_keep_own(dataset: Dataset) -> bool:
    if is_from_power(dataset):
        return False
    if why_not_updatable(dataset):
        st.caption("NASA POWER's weather takes the place of the dataset's own. You can undo that.")
        return False
    source = st.radio(
        "This dataset has weather already",
        [KEEP, REPLACE],
        captions=["NASA POWER fills the days it lacks, corrected to match yours.", "Yours goes, unless you undo it."],
        horizontal=True,
        key="weather-source",
        persist_state="session",
    )
    return source == KEEP
