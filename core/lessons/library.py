"""The lessons on offer: Tiller's own, and those that a teacher has loaded into their workspace."""

from pathlib import Path

from ..data.files import File
from ..data.store import folder_name
from ..runs.folders import ASSETS, write_atomically
from ..runs.workspace import Workspace
from .invitations import withdraw_all
from .plan import LessonPlan
from .sheet import lesson_workbook, read_lesson

SHIPPED = ASSETS / "lessons" / "trust.csv"
SHIPPED_KEY = "tiller:trust"
SHIPPED_TITLE = "Can you trust a yield model?"


def lesson_titles(workspace: Workspace) -> dict[str, str]:
    """By key: `SHIPPED_KEY`, and `own:NAME` for each of the teacher's."""
    own = sorted(_folder(workspace).glob("*.xlsx"))
    return {SHIPPED_KEY: SHIPPED_TITLE} | {f"own:{path.stem}": path.stem for path in own}


def lesson_file(workspace: Workspace, key: str) -> Path:
    return SHIPPED if key == SHIPPED_KEY else _folder(workspace) / f"{key.removeprefix('own:')}.xlsx"


def open_lesson(path: Path = SHIPPED) -> LessonPlan:
    plan = read_lesson(File.at(path))
    return LessonPlan(SHIPPED_TITLE, plan.steps) if path == SHIPPED else plan


def keep_lesson(workspace: Workspace, file: File) -> str:
    """Check a lesson and store it in place of any of the same name. Returns its key."""
    plan = read_lesson(file)
    content, key = lesson_workbook(plan), f"own:{folder_name(plan.title)}"
    workspace.check_room(len(content))
    write_atomically(lesson_file(workspace, key), content)
    return key


def delete_lesson(workspace: Workspace, key: str) -> None:
    """Delete one of the teacher's own, and close the links to it."""
    withdraw_all(workspace, key)
    lesson_file(workspace, key).unlink(missing_ok=True)


def _folder(workspace: Workspace) -> Path:
    return workspace.folder / "lessons"
