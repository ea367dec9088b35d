"""The teacher's desk: choose a lesson and a dataset, prepare and print, load another lesson, and start."""

from functools import partial

import streamlit as st

from tiller.core.data.files import File
from tiller.core.data.store import folder_name
from tiller.core.lessons.library import SHIPPED_KEY, delete_lesson, keep_lesson, lesson_titles
from tiller.core.lessons.sheet import lesson_workbook
from tiller.core.lessons.worksheet import prepare_worksheets
from tiller.core.runs.fingerprint import fingerprint
from tiller.core.text import counted
from tiller.pages.parts.common import choices, confirm, datasets, running, show, uploads, visitor

from . import inviting, screen
from .sitting import DATASET, LESSON, Sitting, of_teacher, teachers_choice


def draw() -> None:
    heading = st.container()
    _choose()  # first, so that there is a way out of a dataset that cannot be opened
    sitting = of_teacher()
    purpose = "Guess-then-reveal exercises for a class: on the projector, on students' phones and on paper."
    with heading:
        show.heading("Lesson", purpose, sitting.dataset.simulated)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Start the lesson", type="primary", icon=":material/slideshow:", on_click=screen.start, args=[sitting]
        )
        if st.button("Invite the class", icon=":material/qr_code_2:"):
            inviting.ask(sitting, 1)
    left, right = st.columns(2, gap="large")
    with left:
        _outline(sitting)
    with right:
        _worksheets(sitting)
        _own_lessons(sitting)
    inviting.open_links()


def _choose() -> None:
    lesson, dataset = teachers_choice()
    labels = {key: offered.label for key, offered in datasets.sources().items()}
    left, right = st.columns(2, gap="large")
    with left:
        choices.pick("Lesson", LESSON, lesson_titles(visitor.workspace()), lesson)
    with right:
        hint = "The simulated example has planted effects, so its right answers are known."
        choices.pick("Dataset of the lesson", DATASET, labels, dataset, help=hint)


def _outline(sitting: Sitting) -> None:
    plan = sitting.plan
    show.section(f"{counted(len(plan.steps), 'step')}, {counted(plan.minutes, 'minute')}")
    st.markdown("\n".join(f"1. {show.plain(step.title)} :gray[({step.minutes} min)]" for step in plan.steps))


def _worksheets(sitting: Sitting) -> None:
    show.section("Before the class")
    st.caption("Preparing runs every analysis of the lesson, so that no step keeps the class waiting.")
    name = f"worksheets-{fingerprint([repr(sitting.plan), sitting.dataset.fingerprint])}"
    prepared = st.session_state.get("worksheets", {})
    if name not in prepared:
        work = partial(prepare_worksheets, sitting.plan, sitting.dataset)
        sheets = running.task(name, work, "Prepare the lesson and its worksheet", title="Preparing a lesson")
        if sheets is None:
            return
        prepared = st.session_state["worksheets"] = {name: sheets}
    sheets, title = prepared[name], folder_name(sitting.plan.title)
    for reason in sheets.left_out:
        st.warning(show.plain(reason), icon=":material/info:")
    with st.container(horizontal=True):
        show.download("Students' worksheet", sheets.students, f"{title}.html", type="secondary")
        show.download("Teacher's key", sheets.key, f"{title} - key.html", type="secondary")
    st.caption("Open each in a browser and print it. The key has the answers and your notes.")


def _own_lessons(sitting: Sitting) -> None:
    workspace, plan = visitor.workspace(), sitting.plan

    def keep(files: list[File]) -> None:
        choices.remember(LESSON, keep_lesson(workspace, files[0]))

    show.section("Write your own")
    st.caption("A lesson is a spreadsheet with a row for each step. Edit a copy, save it under its title, and load it.")
    with st.container(horizontal=True):
        show.download("Download this lesson", partial(lesson_workbook, plan), f"{folder_name(plan.title)}.xlsx")
        if sitting.lesson_key != SHIPPED_KEY:
            remove = partial(delete_lesson, workspace, sitting.lesson_key)
            confirm.delete("lesson", plan.title, remove, key=sitting.lesson_key, type="tertiary")
    uploads.receive("Load a lesson", "lesson", keep, type=["xlsx", "ods", "xls", "csv"], max_upload_size=1)
