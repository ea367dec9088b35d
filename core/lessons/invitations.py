"""Codes by which a class opens its teacher's lesson and dataset.

An invitation is a note in the teacher's workspace that names the two. Nothing is copied, so students see the teacher's
later edits, and lose sight of whatever the teacher deletes.
"""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import DataError
from ..runs.workspace import Workspace

LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that is easily taken for another
CODE_LENGTH = 8  # nearly 40 bits
FOLDER = "classes"


@dataclass(frozen=True)
class Invitation:
    code: str
    teacher: Workspace
    lesson: str
    dataset: str
    """Like `lesson`, a key among those on offer to the teacher."""

    def withdraw(self) -> None:
        (self.teacher.folder / FOLDER / f"{self.code}.json").unlink(missing_ok=True)


def invitations(teacher: Workspace) -> list[Invitation]:
    found = (_read(teacher, path.stem) for path in sorted((teacher.folder / FOLDER).glob("*.json")))
    return [invitation for invitation in found if invitation is not None]


def invitation_to(teacher: Workspace, lesson: str, dataset: str) -> Invitation | None:
    return next((one for one in invitations(teacher) if (one.lesson, one.dataset) == (lesson, dataset)), None)


def invite(teacher: Workspace, lesson: str, dataset: str) -> Invitation:
    """The invitation to this lesson on this dataset, which is made if there is none yet."""
    if (standing := invitation_to(teacher, lesson, dataset)) is not None:
        return standing
    code = "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTH))
    teacher.write(f"{FOLDER}/{code}", {"lesson": lesson, "dataset": dataset})
    return Invitation(code, teacher, lesson, dataset)


def withdraw_all(teacher: Workspace, key: str) -> None:
    """Close the links to a lesson or a dataset that is deleted. They would open the next one to take its name."""
    for invitation in invitations(teacher):
        if key in (invitation.lesson, invitation.dataset):
            invitation.withdraw()


def find_invitation(typed: str, workspaces: Iterable[Path]) -> Invitation:
    """The invitation with this code, in whichever of these folders it is."""
    code = typed.strip().lower()
    if re.fullmatch(f"[{LETTERS}]{{{CODE_LENGTH}}}", code):
        for folder in workspaces:
            if (invitation := _read(Workspace(folder), code)) is not None:
                return invitation
    raise DataError("No class has this link. Check how it is spelt, or ask your teacher for a new one.")


def _read(teacher: Workspace, code: str) -> Invitation | None:
    note = teacher.read(f"{FOLDER}/{code}")
    if not {"lesson", "dataset"} <= note.keys():
        return None
    return Invitation(code, teacher, note["lesson"], note["dataset"])
