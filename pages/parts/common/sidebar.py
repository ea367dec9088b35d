"""What stands around the menu on every page: the dataset in use, and the jobs under way."""

from pathlib import Path

import streamlit as st

from . import confirm, datasets, jobs, show
from .mirror import mirror

STYLE = Path(__file__).with_name("style.css")
LONGEST_NAME_IN_THE_BOX = 26


def draw() -> None:
    st.html(STYLE)
    with st.sidebar:
        with st.container(key="dataset-picker"), show.problems():
            labels = datasets.on_menu()
            key = datasets.current_key()
            mirror(st.selectbox, "Dataset", "dataset", key, datasets.switch, options=labels)
            if len(labels[key]) > LONGEST_NAME_IN_THE_BOX:
                show.notes(labels[key])
        with st.container(key="jobs"):
            jobs.draw_list()
    confirm.report()
