"""The three ways into Tiller, and real data for whoever is still on the simulated example."""

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.pages.parts.common import datasets
from tiller.pages.parts.data import gallery

REAL_DATA = "Use real data: Hungary"


def draw(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if st.button("**An outlook** for the harvest", icon=":material/partly_cloudy_day:"):
            st.switch_page("pages/forecast.py")
        if st.button("**A study** of your data", icon=":material/science:"):
            st.switch_page("pages/data.py")
        if st.button("**A class**: a lesson to teach", icon=":material/school:"):
            st.switch_page("pages/lesson.py")
        if dataset.simulated and gallery.download(datasets.REAL.removeprefix("example:"), REAL_DATA):
            st.button(REAL_DATA, type="primary", on_click=datasets.switch, args=(datasets.REAL,))
