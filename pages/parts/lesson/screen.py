"""One step of a lesson, with one question and one chart, on a projector or a phone. screen.css makes it fit."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from tiller.core.errors import DataError
from tiller.core.figures.maps import DataMap
from tiller.core.figures.printed_charts import Figure
from tiller.core.figures.printed_maps import map_svg
from tiller.core.lessons.plan import LessonStep
from tiller.core.lessons.puzzle import Puzzle
from tiller.core.text import counted
from tiller.pages.parts.common import choices, show
from tiller.pages.parts.common.mirror import mirror

from . import inviting, posing
from .sitting import Sitting, go_to, leave

STYLE = Path(__file__).with_name("screen.css")
MAP_WIDTH_MM = 100
PROJECTOR_FONT_PX, PHONE_FONT_PX = 17, 12


@dataclass(frozen=True)
class _Turn:
    """This user's guess at one step, and whether they have seen its answer. Both outlast a reload."""

    scope: str
    step: str

    def get(self, what: str) -> Any:
        return choices.recall(self.scope, {}).get(f"{self.step}-{what}")

    def set(self, what: str, value: Any) -> None:
        choices.remember(self.scope, choices.recall(self.scope, {}) | {f"{self.step}-{what}": value})


def start(sitting: Sitting) -> None:
    """From the first step, with every answer hidden again."""
    choices.remember(sitting.scope, {})
    go_to(1)


def draw(sitting: Sitting) -> None:
    step = sitting.plan.steps[sitting.number - 1]
    turn = _Turn(sitting.scope, f"{sitting.number}-{step.exercise}")
    st.html(STYLE)
    with st.container(key="lesson-screen", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.title(show.plain(step.title), anchor=False, width="content")
            show.simulated(sitting.dataset.simulated)
        with st.container(key="lesson-question"):
            show.sentence(step.question)
        # With a key of its own, each step's body starts unscrolled.
        with st.container(key=f"lesson-body-{sitting.number}"):
            puzzle = _puzzle(sitting, step)
            if puzzle is not None:
                _exercise(sitting, step, puzzle, turn)
        _controls(sitting, step, None if puzzle is None else turn)


def _controls(sitting: Sitting, step: LessonStep, turn: _Turn | None) -> None:
    """There is no `turn` until the step's puzzle is ready."""
    number, count = sitting.number, len(sitting.plan.steps)
    with st.container(key="lesson-controls", horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, target, key in (("Back", number - 1, "Left"), ("Next", number + 1, "Right")):
            st.button(
                label,
                key=f"lesson-{label}-{number}",
                on_click=go_to,
                args=(target,),
                disabled=not 1 <= target <= count,
                shortcut=key if sitting.is_teacher else None,
            )
        st.caption(f"{number} of {count}", width="stretch")
        if turn is not None and not turn.get("revealed"):
            _offer_answer(turn, must_guess=not sitting.is_teacher)
        if not sitting.is_teacher:
            return
        if st.button("Invite the class", icon=":material/qr_code_2:", type="tertiary"):
            inviting.ask(sitting, number)
        if st.button("Notes", icon=":material/notes:", type="tertiary"):
            st.dialog("Notes for the teacher", width="medium")(_notes)(step)
        st.button("End", icon=":material/close:", type="tertiary", on_click=leave)


def _notes(step: LessonStep) -> None:
    show.sentence(step.notes or "This step has no notes.")
    st.caption(f"Allow {counted(step.minutes, 'minute')}.")


def _puzzle(sitting: Sitting, step: LessonStep) -> Puzzle | None:
    """Whatever goes wrong with one step, the class can go on to the next."""
    try:
        return posing.puzzle(step, sitting.dataset)
    except DataError as error:
        show.info(f"This step cannot be done on {sitting.dataset.name}. {error}")
    except Exception as error:
        show.problem(error)
    return None


def _exercise(sitting: Sitting, step: LessonStep, puzzle: Puzzle, turn: _Turn) -> None:
    is_revealed = turn.get("revealed")
    font_px = PROJECTOR_FONT_PX if sitting.is_teacher else PHONE_FONT_PX
    with st.container(key="lesson-figure"):
        if is_revealed:
            _figure(puzzle.proof, f"lesson-{sitting.number}-proof", font_px)
        else:
            _figure(puzzle.clue, f"lesson-{sitting.number}-clue", font_px)
    with st.container(key="lesson-panel", gap="xsmall"):
        st.markdown(f"**{show.plain(puzzle.prompt)}**")
        if is_revealed:
            _answer(puzzle, turn, step.explanation, step.planted_in(sitting.dataset))
        else:
            _guess(puzzle, turn)


def _figure(figure: Figure, name: str, font_px: int) -> None:
    if isinstance(figure, DataMap):
        st.image(map_svg(figure, MAP_WIDTH_MM), width="stretch")
        return
    chart = go.Figure(figure)  # the whole class shares the original
    chart.update_layout(height=None, dragmode=False, legend_font_size=font_px)
    lettering = {"tickfont_size": font_px, "title_font_size": font_px}
    chart.update_xaxes(**lettering).update_yaxes(**lettering)
    show.chart(chart, name, height="stretch", downloads=False)


def _guess(puzzle: Puzzle, turn: _Turn) -> None:
    guess = turn.get("guess") if turn.get("guess") in puzzle.choices else None
    labels = {choice: show.plain(choice) for choice in puzzle.choices}
    look = {"options": labels, "label_visibility": "collapsed", "wrap": True}
    mirror(st.pills, "Your guess", f"{turn.scope}-{turn.step}", guess, partial(turn.set, "guess"), **look)


def _offer_answer(turn: _Turn, must_guess: bool) -> None:
    is_waiting = must_guess and turn.get("guess") is None
    st.button(
        "Guess first" if is_waiting else "Reveal",
        key=f"lesson-reveal-{turn.step}",
        type="primary",
        disabled=is_waiting,
        on_click=turn.set,
        args=("revealed", True),
    )


def _answer(puzzle: Puzzle, turn: _Turn, explanation: str, planted: str) -> None:
    st.markdown(f"### {show.plain(puzzle.right)}", anchors=False)
    guess = turn.get("guess")
    if guess == puzzle.right:
        st.markdown(":green[:material/check:] You guessed right.")
    elif guess in puzzle.choices:
        show.sentence(f"You guessed “{guess}”. {puzzle.remarks.get(guess, '')}")
    show.sentence(puzzle.answer)
    if explanation:
        show.sentence(explanation)
    if planted:
        st.markdown(f"**Planted:** {show.plain(planted)}")
