"""The last change to the dataset in use, and its undo."""

import streamlit as st

from tiller.core.data.history import Step, last_step
from tiller.core.data.updating import undo_update
from tiller.core.lessons.invitations import withdraw_all
from tiller.core.text import date_in_words
from tiller.pages.parts.common import datasets, show, visitor


def draw() -> None:
    step = last_step(datasets.current_path()) if datasets.current_key().startswith("saved:") else None
    if step is None:
        return
    made = step.made.astimezone()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Last change**, {date_in_words(made)} at {made:%H:%M}. {show.plain(' '.join(step.changes))}")
        if st.button("Undo", icon=":material/undo:", key=f"take-back-{step.token}"):
            st.dialog("Undo this change?")(_ask)(step)


def _ask(step: Step) -> None:
    show.bullets(step.changes)
    show.notes("The dataset goes back to how it was before. Your choices, commentary and forecasts stay.")
    with st.container(horizontal=True):
        is_undone = st.button("Undo this change", type="primary")
        is_kept = st.button("Keep it")
    if is_undone:
        with show.problems():
            _undo(step)
            st.rerun()
    if is_kept:
        st.rerun()


def _undo(step: Step) -> None:
    """Where that deletes the user's version of an example or an offered dataset, the original is in use again."""
    in_use = datasets.current_key()
    original = next((key for key, one in datasets.sources().items() if one.own_version == in_use), None)
    undo_update(datasets.current_path(), token=step.token, workspace=visitor.workspace())
    if step.is_first:
        withdraw_all(visitor.workspace(), in_use)
    if step.is_first and original is not None:
        datasets.switch(original)
