"""The exercises that a lesson can name, in one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..forecast.scenarios import LEVERS
from . import on_causes, on_scores
from .puzzle import Puzzle


@dataclass(frozen=True)
class Exercise:
    pose: Callable[..., Puzzle]
    """Takes the `LessonResults` and, if the step gives one, its setting."""
    summary: str
    """For a teacher: what the class sees, and what it guesses."""
    setting: str = ""
    """What a step's setting means here, if it may have one."""
    values: Sequence[float] = ()
    """That the setting may take."""


def _changes(lever: str) -> tuple[float, ...]:
    return tuple(value for value in LEVERS[lever].values if value != 0)


EXERCISES = {
    "trend": Exercise(on_scores.trend, "Yields by year. How fast do they rise?"),
    "baseline": Exercise(on_scores.baseline, "The best simple guess. How much of its error does the model remove?"),
    "families": Exercise(on_scores.families, "Crop model, machine learning and their hybrid. Which predicts best?"),
    "ranges": Exercise(on_scores.ranges, "Which years each fit learns from. How many harvests fall in their range?"),
    "flattering test": Exercise(on_scores.flattering_test, "One model's errors in two tests. Which split at random?"),
    "front": Exercise(on_scores.front, "The Pareto front. How few features will do in later years?"),
    "soil": Exercise(on_causes.soil, "What moves the predictions. Which soil property matters most?"),
    "neighbours": Exercise(
        on_causes.neighbours,
        "A map of one year's residuals. Do neighbours err alike?",
        "a test year, such as 2017 (by default the last)",
        range(1800, 2201),
    ),
    "drift": Exercise(on_causes.drift, "A map of mean residuals. Does the east or the west beat its predictions?"),
    "warming": Exercise(
        on_causes.warming,
        "Half of the response to temperature. How does it go on?",
        "a change in °C: −2, −1, 1, 2, 3 or 4 (by default 2)",
        _changes("warming_c"),
    ),
    "rain": Exercise(
        on_causes.rain,
        "Half of the response to rain. How does it go on?",
        "a change in per cent: −60, −40, −20, 20, 40 or 60 (by default −40)",
        _changes("rain_change_pct"),
    ),
}
