"""A lesson as a spreadsheet: a row of headings, then a row for each step. The file's name is its title."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from difflib import get_close_matches

import pandas as pd

from ..data.files import File
from ..data.tables import key
from ..data.tables.cells import as_text
from ..data.tables.grid import check_shape, open_workbook, sheet_grid, text_grid, visible_sheets
from ..data.tables.read import WORKBOOK_STARTS
from ..errors import DataError
from ..runs.export import to_xlsx
from ..text import listed
from .exercises import EXERCISES
from .plan import LessonPlan, LessonStep

COLUMNS = {
    "title": "Needed. A few words over the step.",
    "minutes": "How long the step takes (by default 5).",
    "exercise": "Needed. A name from the sheet Exercises. It gives the charts, and computes the answer.",
    "setting": "A number, for the exercises that take one.",
    "question": "Needed. What the class reads before it guesses.",
    "choices": "Your own, with semicolons between them, in place of the exercise's.",
    "right_choice": "Which of your own choices is right.",
    "explanation": "What students read after the reveal, under the computed answer.",
    "planted": "The known answer. It is shown only on the simulated example.",
    "notes": "For you alone: students never see them.",
}
NEEDED = ("title", "exercise", "question")
# What fits a projector's screen beside a chart.
MOST_CHARACTERS = {"title": 50, "question": 240, "choices": 240, "explanation": 200, "planted": 160, "notes": 1500}
MOST_CHOICES, MOST_STEPS, MOST_MINUTES = 6, 40, 120
MOST_BYTES, MOST_CELLS = 1_000_000, 50_000
LONGEST_TITLE = 80


def read_lesson(file: File) -> LessonPlan:
    """The lesson in a workbook or a CSV file. A `DataError` names the row and the column of the first mistake."""
    if len(file.content) > MOST_BYTES:
        raise DataError(f"{file.name} is larger than {MOST_BYTES / 1e6:g} MB, which is the limit for a lesson.")
    rows = _under_headings(file)
    if not 1 <= len(rows) <= MOST_STEPS:
        raise DataError(f"{file.name} has {len(rows)} rows under its headings. A lesson has 1 to {MOST_STEPS} steps.")
    steps = []
    for number, cells in rows.iterrows():
        try:
            steps.append(_step(cells.to_dict()))
        except DataError as error:
            raise DataError(f"{file.name}, row {number}: {error}") from None
    return LessonPlan(file.stem[:LONGEST_TITLE], tuple(steps))


def lesson_workbook(plan: LessonPlan) -> bytes:
    """A lesson to edit, with a sheet that lists the exercises and one that explains the columns."""
    rows = [asdict(step) | {"choices": "; ".join(step.choices)} for step in plan.steps]
    exercises = [(name, exercise.summary, exercise.setting) for name, exercise in EXERCISES.items()]
    columns = [(_heading(column), meaning, MOST_CHARACTERS.get(column)) for column, meaning in COLUMNS.items()]
    return to_xlsx(
        {
            "Lesson": pd.DataFrame(rows)[list(COLUMNS)].rename(columns=_heading),
            "Exercises": pd.DataFrame(exercises, columns=["Name", "What the class sees and guesses", "Its setting"]),
            "Columns": pd.DataFrame(columns, columns=["Column", "Meaning", "Most characters"]),
        }
    )


def _heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _grids(file: File) -> list[pd.DataFrame]:
    """The cells of each sheet, indexed by row number."""
    if file.content.startswith(WORKBOOK_STARTS):
        workbook = open_workbook(file)
        return [sheet_grid(file, workbook, sheet, with_errors=True) for sheet in visible_sheets(workbook)]
    text = file.text()
    return [text_grid(file.name, text)[0]] if text.strip() else []


def _under_headings(file: File) -> pd.DataFrame:
    """The filled rows under the first row that has two of the needed headings, with all of `COLUMNS`."""
    for given in _grids(file):
        check_shape(file.name, len(given), len(given.columns), MOST_CELLS)
        grid = given.map(as_text)
        for number, cells in grid.iterrows():
            if len(set(map(key, cells)) & set(NEEDED)) >= 2:
                return _named(file.name, cells, grid[grid.index > number])
    raise DataError(
        f"{file.name} is not a lesson: no row has the headings {listed(map(_heading, NEEDED))}. "
        "Start from a copy of Tiller's own lesson."
    )


def _named(name: str, headings: pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    is_filled = rows != ""
    is_used = (headings != "") | is_filled.any()
    columns = [key(heading) for heading in headings[is_used]]
    for heading, column in zip(headings[is_used], columns, strict=True):
        if not heading:
            raise DataError(f"{name} has text in a column with no heading. Move it to Notes, or delete it.")
        if column not in COLUMNS:
            advice = _advice(heading, map(_heading, COLUMNS))
            raise DataError(f"{name} has a column '{heading}', which a lesson cannot use. {advice}")
        if columns.count(column) > 1:
            raise DataError(f"{name} has two columns '{heading}'. Keep one.")
    for column in NEEDED:
        if column not in columns:
            raise DataError(f"{name} has no column '{_heading(column)}'. Add it.")
    filled = rows.loc[is_filled.any(axis=1), is_used].set_axis(columns, axis=1)
    return filled.reindex(columns=list(COLUMNS), fill_value="")


def _advice(found: str, known: Iterable[str]) -> str:
    names = {name.casefold(): name for name in known}
    near = get_close_matches(found.casefold(), names, n=1)
    return f"Did you mean '{names[near[0]]}'?" if near else f"Choose from {', '.join(names.values())}."


def _step(cells: dict[str, str]) -> LessonStep:
    words = {column: " ".join(text.split()) for column, text in cells.items()}
    for column in NEEDED:
        if not words[column]:
            raise DataError(f"the cell under {_heading(column)} is empty. Fill it in.")
    for column, most in MOST_CHARACTERS.items():
        if len(words[column]) > most:
            raise DataError(f"{_heading(column)} has {len(words[column])} characters. Shorten it to {most}.")
    exercise = key(words["exercise"]).replace("_", " ")
    if exercise not in EXERCISES:
        raise DataError(f"there is no exercise '{words['exercise']}'. {_advice(exercise, EXERCISES)}")
    choices = tuple(" ".join(choice.split()) for choice in re.split(r"[;\r\n]", cells["choices"]) if choice.strip())
    return LessonStep(
        title=words["title"],
        exercise=exercise,
        question=words["question"],
        minutes=_minutes(words["minutes"]),
        setting=_setting(words["setting"], exercise),
        choices=choices,
        right_choice=_right_choice(words["right_choice"], choices),
        explanation=words["explanation"],
        planted=words["planted"],
        notes=words["notes"],
    )


def _whole_number(text: str) -> int | None:
    """The number in "5", "5.0", "5 min", "−40%" or "+2 °C"; None for anything else."""
    found = re.fullmatch(r"([+-]?\d{1,4})(?:[.,]0{1,2})? ?(?:min\w*\.?|%|°C)?", text.replace("−", "-"), re.IGNORECASE)
    return int(found[1]) if found else None


def _minutes(text: str) -> int:
    if not text:
        return LessonStep.minutes
    minutes = _whole_number(text)
    if minutes is None or not 1 <= minutes <= MOST_MINUTES:
        raise DataError(f"Minutes is '{text}'. Give a whole number from 1 to {MOST_MINUTES}.")
    return minutes


def _setting(text: str, name: str) -> int | None:
    if not text:
        return None
    exercise, value = EXERCISES[name], _whole_number(text)
    if not exercise.setting:
        raise DataError(f"the exercise '{name}' takes no setting, but has '{text}'. Empty that cell.")
    if value not in exercise.values:
        raise DataError(f"Setting is '{text}'. For '{name}', give {exercise.setting}.")
    return value


def _right_choice(text: str, choices: tuple[str, ...]) -> str:
    if not choices and not text:
        return ""
    by_name = {choice.casefold(): choice for choice in choices}
    if len(by_name) < len(choices) or not 2 <= len(choices) <= MOST_CHOICES:
        raise DataError(f"Choices needs 2 to {MOST_CHOICES} different choices, with semicolons between them.")
    if text.casefold() not in by_name:
        raise DataError(f"Right choice is '{text}'. Give one of your choices: {'; '.join(choices)}.")
    return by_name[text.casefold()]
