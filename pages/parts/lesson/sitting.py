"""Who follows which lesson on which dataset, and how far they have come."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.errors import DataError
from tiller.core.lessons.invitations import find_invitation
from tiller.core.lessons.library import SHIPPED_KEY, lesson_file, lesson_titles, open_lesson
from tiller.core.lessons.plan import LessonPlan
from tiller.core.runs.workspace import visitors_folder
from tiller.pages.parts.common import choices, datasets, visitor

CODE, STEP = "c", "step"
"""In the address, so that a reload or a link comes back to the same screen."""
LESSON, DATASET = "lesson", "lesson-dataset"
"""The teacher's plain choices."""


@dataclass(frozen=True)
class Sitting:
    plan: LessonPlan
    dataset: Dataset
    lesson_key: str
    dataset_key: str
    is_teacher: bool

    @property
    def number(self) -> int:
        """Of the step on screen, from 1."""
        numbers = {str(number): number for number in range(1, len(self.plan.steps) + 1)}
        return numbers.get(st.query_params.get(STEP, ""), 1)

    @property
    def scope(self) -> str:
        """Keeps apart the guesses of different sittings in one browser."""
        who = "teacher" if self.is_teacher else st.query_params[CODE].strip().lower()
        return f"lesson-{who}-{self.lesson_key}-{self.dataset_key}"


def go_to(number: int) -> None:
    st.query_params[STEP] = str(number)


def leave() -> None:
    st.query_params.clear()


@st.cache_resource(max_entries=32, show_spinner=False)
def _read(path: Path, changed_ns: int) -> LessonPlan:
    return open_lesson(path)


def _plan(path: Path) -> LessonPlan:
    return _read(path, path.stat().st_mtime_ns)


def teachers_choice() -> tuple[str, str]:
    """The keys of the lesson and the dataset that this user chose; at first Tiller's own, on the simulated example."""
    lesson, dataset = choices.recall(LESSON, ""), choices.recall(DATASET, "")
    if lesson not in lesson_titles(visitor.workspace()):
        lesson = SHIPPED_KEY
    if dataset not in datasets.sources():
        dataset = datasets.DEFAULT
    return lesson, dataset


def of_teacher() -> Sitting:
    lesson, dataset = teachers_choice()
    plan = _plan(lesson_file(visitor.workspace(), lesson))
    return Sitting(plan, datasets.load(dataset), lesson, dataset, is_teacher=True)


def of_student(code: str) -> Sitting:
    """What a teacher shared. The student's own choices and datasets are left as they are."""
    workspaces = visitors_folder().glob("*") if visitor.is_shared() else [visitor.workspace().folder]
    invitation = find_invitation(code, workspaces)
    teacher, lesson, dataset = invitation.teacher, invitation.lesson, invitation.dataset
    if lesson not in lesson_titles(teacher) or dataset not in datasets.sources(teacher):
        raise DataError("The lesson or the dataset of this class has been deleted. Ask your teacher for a new link.")
    plan = _plan(lesson_file(teacher, lesson)).for_students()
    return Sitting(plan, datasets.load(dataset, teacher), lesson, dataset, is_teacher=False)
