"""Buttons that make a file and then save it.

Streamlit's own download button hands over what was there before the click, which lacks any words typed just before.
"""

import base64
import json
import secrets
from collections.abc import Callable

import streamlit as st

from tiller.core.figures.browser import find_browser
from tiller.core.runs.worker import Task
from tiller.pages.parts.common import running, show

ICON = ":material/download:"
SAVE = """<script>/* %s */ (() => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([Uint8Array.from(atob("%s"), letter => letter.charCodeAt(0))]));
    link.download = %s;
    link.click();
})()</script>"""


def _save(content: bytes, file_name: str) -> None:
    """`file_name` has been through `folder_name`. The token makes each click a new script, which the browser runs."""
    script = SAVE % (secrets.token_hex(4), base64.b64encode(content).decode(), json.dumps(file_name))
    st.html(script, unsafe_allow_javascript=True, width="content")


def at_once(label: str, make: Callable[[], bytes], file_name: str, is_main: bool = False) -> None:
    if st.button(label, icon=ICON, type="primary" if is_main else "secondary"):
        _save(make(), file_name)


def for_word(work: Task, subject: str, file_name: str) -> None:
    """A Word document takes a few seconds, so it is a job. `subject` tells it from that of another forecast."""
    content = running.task(f"docx-{subject}", work, "Download for Word", title="Word document", icon=ICON)
    if content is not None:
        _save(content, file_name)
        if find_browser() is None:
            from tiller.core.figures.briefing_word import NO_FIGURES

            st.toast(show.plain(f"The Word document is written. {NO_FIGURES}"), duration="long")
