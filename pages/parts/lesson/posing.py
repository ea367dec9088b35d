"""A step's puzzle for a page: made once for the whole class, as soon as its analyses have run.

Those runs are never listed. On a student's Runs page they would give away the teacher's data, even after the class.
"""

from typing import Any

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.lessons.plan import LessonStep
from tiller.core.lessons.puzzle import Puzzle
from tiller.core.lessons.results import LessonResults
from tiller.core.runs.analysis import Analysis, R, Settings
from tiller.pages.parts.common import running


class _NotRunYet(Exception):
    """Its arguments are an analysis, its data and its settings."""


def _saved(analysis: Analysis[R], data: Any, settings: Settings) -> R:
    result = running.saved(analysis, data, settings, listed=False)
    if result is None:
        raise _NotRunYet(analysis, data, settings)
    return result


@st.cache_resource(max_entries=64, show_spinner=False)
def _posed(step: LessonStep, fingerprint: str, _dataset: Dataset) -> Puzzle:
    return step.pose(LessonResults(_dataset, _saved))


def puzzle(step: LessonStep, dataset: Dataset) -> Puzzle | None:
    """The puzzle, or None while a job's progress or its error stands in its place."""
    try:
        return _posed(step, dataset.fingerprint, dataset)
    except _NotRunYet as wanted:
        if running.result(*wanted.args, start=True, listed=False) is not None:
            st.rerun()
        return None
