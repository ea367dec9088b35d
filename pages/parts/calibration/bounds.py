"""Choosing parameters and their bounds."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from tiller.core.calibration.settings import Range
from tiller.core.calibration.space import checked_bounds
from tiller.core.crop.engine import Engine
from tiller.core.runs.fingerprint import fingerprint
from tiller.pages.parts.common import show
from tiller.pages.parts.common.choices import ChosenSettings


def edit(chosen: ChosenSettings, engine: Engine, usual: Sequence[Range], when_empty: str) -> None:
    """A table of all the engine's parameters, which sets `parameters`. `usual` is ticked while none is chosen."""
    given = {one.name: one for one in chosen.settings.parameters or usual}
    rows = {}
    for name, parameter in engine.parameters.items():
        lower, upper = checked_bounds(given.get(name, Range(name=name)), parameter)
        rows[name] = (name in given, parameter.title, parameter.code, parameter.default, lower, upper)
    table = pd.DataFrame.from_dict(rows, "index", columns=["vary", "title", "code", "default", "lower", "upper"])
    numbers = {
        name: st.column_config.NumberColumn(name.title(), format="%g", required=True) for name in table.columns[3:]
    }
    with st.form(f"ranges-{type(chosen.settings).__name__}", border=False):
        edited = st.data_editor(
            table,
            hide_index=True,
            disabled=["title", "code", "default"],
            column_config={"vary": "Vary", "title": "Parameter", "code": "Code", **numbers},
            key=f"ranges-{fingerprint(table)}",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            submitted = st.form_submit_button("Use these parameters")
            st.caption(when_empty)
    if submitted:
        with show.problems():
            ranges = [
                Range(name=row.Index, lower=row.lower, upper=row.upper) for row in edited.itertuples() if row.vary
            ]
            for one in ranges:
                checked_bounds(one, engine.parameters[one.name])
            chosen.set("parameters", ranges)
            st.rerun()
