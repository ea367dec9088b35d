"""What stands under the menu on every page: the dataset in use."""

import streamlit as st

from . import datasets, links, show


def draw() -> None:
    links.follow()
    offered = datasets.sources()
    st.session_state["dataset"] = datasets.current_key()
    with st.sidebar:
        st.selectbox("Dataset", offered, format_func=lambda key: offered[key].label, key="dataset", on_change=_switch)


def _switch() -> None:
    with show.problems():
        datasets.choose(st.session_state["dataset"])
