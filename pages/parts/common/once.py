"""What pages derive from a result, worked out once for everyone who looks at that result."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from tiller.core.runs.fingerprint import fingerprint

T = TypeVar("T")


def once(function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """The value of a function of results, tables and plain values. It is shared, so it must not be changed."""
    parts = [_named(part) if callable(part) else part for part in (function, *arguments)]
    return _value(fingerprint([parts, keywords]), lambda: function(*arguments, **keywords))


def _named(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


@st.cache_resource(max_entries=200, show_spinner=False)
def _value(key: str, _work: Callable[[], T]) -> T:
    return _work()
