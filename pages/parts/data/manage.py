"""The dataset in use as a whole: what it has, what can be added to it, its download and its deletion."""

from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from tiller.core.data.about import About
from tiller.core.data.dataset import Dataset
from tiller.core.data.parts import parts_of
from tiller.core.data.siblings import sibling_folders
from tiller.core.data.store import dataset_zip, folder_name
from tiller.core.text import capitalised, listed
from tiller.pages.parts.common import datasets, show, visitor

from . import apsim_import, last_change


def title(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show.section(dataset.name)
        show.download(
            "Download as zip", partial(dataset_zip, dataset, visitor.workspace()), f"{folder_name(dataset.name)}.zip"
        )
        datasets.delete_button(datasets.current_key(), type="tertiary")
        look: Literal["primary", "secondary"] = "secondary" if dataset.any_weather is None else "primary"
        if st.button("Compare models", type=look, icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page("pages/compare.py")
    badges(parts_of(dataset))
    show.simulated(dataset.simulated)
    if dataset.credit:
        st.caption(show.plain(dataset.credit))
    _other_crops(datasets.current_path())
    last_change.draw()


def _other_crops(path: Path) -> None:
    names = [About.at(folder).name for folder in sibling_folders(path) if folder != path]
    if names:
        show.notes(f"Its weather and places are shared with {listed(f'“{name}”' for name in names)}.")


def badges(parts: dict[str, bool]) -> None:
    """A badge for each part that a dataset has or lacks."""
    drawn = (
        f":green-badge[:material/check: {capitalised(part)}]" if has else f":gray-badge[No {part}]"
        for part, has in parts.items()
    )
    st.markdown(" ".join(drawn))


def attach_apsim(dataset: Dataset) -> None:
    with st.expander("Attach output of real APSIM", icon=":material/psychiatry:"), show.problems():
        apsim_import.attach_apsim(dataset)
