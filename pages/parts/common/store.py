"""The user's choices on disk: one note in their workspace, which all their tabs share."""

from typing import Any

import streamlit as st

from tiller.core.data.belongings import CHOICES

from . import visitor


def _unsaved() -> dict[str, Any]:
    """What a full disk refused. It still holds until the page is reloaded."""
    return st.session_state.setdefault("unsaved-choices", {})


def read() -> dict[str, Any]:
    return visitor.workspace().read(CHOICES) | _unsaved()


def write(name: str, value: Any) -> None:
    """Keep a value that JSON can hold."""
    try:
        visitor.workspace().update(CHOICES, {name: value})
    except OSError:
        _unsaved()[name] = value
    else:
        _unsaved().pop(name, None)
