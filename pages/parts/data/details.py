"""What the owner says of the dataset as a whole: its name, crop, regions, unit and what is known before harvest."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tiller.core.data.crops import CROPS
from tiller.core.data.dataset import Dataset
from tiller.core.data.units import YIELD_UNITS
from tiller.core.data.variables import describe
from tiller.core.data.yields.places import REGION_WORDS
from tiller.pages.parts.common import datasets, show

WIDTH = 220


def draw(dataset: Dataset) -> None:
    label = f"{dataset.crop}, by {dataset.region_word}, in {dataset.unit}"
    with st.expander(show.plain(f"Details: {label}"), icon=":material/edit:"), show.problems():
        with st.form(f"details-{dataset.fingerprint}", border=False):
            edited = _ask(dataset)
            is_sent = st.form_submit_button("Save", type="primary")
        if is_sent:
            changed = {field: value for field, value in edited.items() if value != getattr(dataset, field)}
            datasets.change(lambda current, _: replace(current, **changed))
            st.rerun()


def _ask(dataset: Dataset) -> dict[str, Any]:
    def pick(label: str, value: str, usual: list[str], help: str) -> str:
        options = list(dict.fromkeys([value, *usual]))
        return st.selectbox(label, options, accept_new_options=True, width=WIDTH, help=help) or value

    with st.container(horizontal=True):
        edited: dict[str, Any] = {
            "name": st.text_input("Name", dataset.name, max_chars=80, width=WIDTH).strip() or dataset.name,
            "crop": pick("Crop", dataset.crop, list(CROPS), "Or type another. The yields stay as they are, in t/ha."),
            "region_word": pick("One region is a", dataset.region_word, ["region", *REGION_WORDS], "Or type another."),
            "unit": pick(
                "Your unit of yield", dataset.unit, list(YIELD_UNITS), "Tables hold t/ha whatever you choose."
            ),
        }
    if dataset.yearly_columns:
        known_ahead = st.multiselect(
            "Yearly columns that are known from sowing on",
            dataset.yearly_columns,
            dataset.known_ahead,
            format_func=lambda column: describe(column).title,
            placeholder="None",
            help="A forecast uses this year's value of these columns only. All others are unknown until harvest.",
        )
        edited["known_ahead"] = tuple(known_ahead)
    return edited
