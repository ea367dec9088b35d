"""A lesson: its steps, in the teacher's words."""

from dataclasses import dataclass, replace
from typing import Self

from ..data.dataset import Dataset
from ..data.examples import EXAMPLES
from .exercises import EXERCISES
from .puzzle import Puzzle
from .results import LessonResults

EXAMPLE = "loess"
"""The one whose effects were planted."""


@dataclass(frozen=True, kw_only=True)
class LessonStep:
    """One screen. All its words are plain text."""

    title: str
    exercise: str
    """A name in `EXERCISES`, which gives the charts and computes the answer."""
    question: str
    minutes: int = 5
    setting: float | None = None
    choices: tuple[str, ...] = ()
    """The teacher's own, in place of the exercise's."""
    right_choice: str = ""
    explanation: str = ""
    """Students read it after the reveal."""
    planted: str = ""
    """The known answer, which holds on the simulated example alone."""
    notes: str = ""
    """For the teacher alone."""

    def pose(self, results: LessonResults) -> Puzzle:
        """The exercise on a dataset. A `DataError` says what the dataset lacks for it."""
        settings = () if self.setting is None else (self.setting,)
        puzzle = EXERCISES[self.exercise].pose(results, *settings)
        if not self.choices:
            return puzzle
        return replace(puzzle, prompt="Which is right?", choices=self.choices, right=self.right_choice, remarks={})

    def planted_in(self, dataset: Dataset) -> str:
        is_the_example = dataset.simulated and dataset.name == EXAMPLES[EXAMPLE].title
        return self.planted if is_the_example else ""


@dataclass(frozen=True)
class LessonPlan:
    title: str
    steps: tuple[LessonStep, ...]

    @property
    def minutes(self) -> int:
        return sum(step.minutes for step in self.steps)

    def for_students(self) -> Self:
        """Without the teacher's notes."""
        return replace(self, steps=tuple(replace(step, notes="") for step in self.steps))
