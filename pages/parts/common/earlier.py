"""Bringing back the choices that an earlier version of Tiller stored for an input."""

from typing import Any

import streamlit as st

from tiller.core.data.belongings import CHOICES
from tiller.core.data.dataset import Dataset
from tiller.core.data.migration import earlier_choices

from . import choices, upgrade, visitor


def scope_of(data: Any) -> str:
    """What the choices for a dataset, a field or a trial are stored under. Its earlier ones are found once a visit."""
    dataset = data if isinstance(data, Dataset) else None
    scope = data.fingerprint if dataset is None else dataset.id
    looked_up = st.session_state.setdefault("earlier-choices", set())
    if scope not in looked_up:
        looked_up.add(scope)
        workspace = visitor.workspace()
        for name, value in earlier_choices(workspace.read(CHOICES), workspace, scope, data.name, dataset).items():
            choices.remember(name, value)
        for name, value in upgrade.gathered(workspace.read(CHOICES), workspace, scope).items():
            choices.remember(name, value)
    return scope
