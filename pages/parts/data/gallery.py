"""The gallery of examples on the Data page."""

from functools import partial

import streamlit as st

from tiller.core.data.examples import EXAMPLES, Example, example_folder, is_ready
from tiller.pages.parts.common import datasets, running, show


def gallery() -> None:
    """A card for each example, the real ones first, which downloads it if need be and opens it.

    They fold away once the user has data of their own.
    """
    has_own = any(key.startswith("saved:") for key in datasets.sources())
    with st.expander("Examples", icon=":material/dataset:") if has_own else st.container():
        _cards()


def _cards() -> None:
    for column, (name, example) in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES.items(), strict=True):
        with column, show.problems():
            with st.container(height="stretch", gap="xsmall"):
                st.markdown(f"**{example.title.removesuffix(' (simulated yields)')}**", help=example.credit)
                st.markdown(":orange-badge[Simulated yields]" if example.offline else ":green-badge[Real data]")
                st.caption(example.summary)
            _action(name, example)


def download(name: str, button: str) -> bool:
    """Offer an example's download, and open a dataset when it arrives. True if there is nothing to download."""
    example = EXAMPLES[name]
    key, following = f"example:{name}", f"example-following-{name}"
    # The folder is there by the time its job ends, so a card that offered the download looks at the job once more.
    if not is_ready(name) or st.session_state.pop(following, False):
        work = partial(example_folder, name)
        downloaded = running.task(key, work, button, title=f"Download: {example.title}") is not None
        if downloaded and example.kind == "dataset":
            datasets.choose(key)
        if is_ready(name):
            st.rerun()
        st.session_state[following] = True
        return False
    return True


def _action(name: str, example: Example) -> None:
    if not download(name, "Download"):
        return
    key = f"example:{name}"
    if example.kind == "field":
        st.page_link("pages/field_soil.py", label="Open in Field soil", icon=":material/arrow_forward:")
        return
    key = datasets.sources()[key].own_version or key
    if datasets.current_key() == key:
        st.button("In use", icon=":material/check:", disabled=True, key=f"open-{name}")
    elif st.button("Open", key=f"open-{name}"):
        datasets.choose(key)
        st.rerun()
