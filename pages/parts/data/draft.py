"""The uploads that wait on the Data page, and what the user has said about them. Both are on disk."""

from typing import Any

from pydantic import ValidationError

from tiller.core.data.importing import ImportChoices
from tiller.core.data.pending import PendingFiles
from tiller.core.data.sources import Answer
from tiller.pages.parts.common import uploads


def files() -> PendingFiles:
    return uploads.pending("import")


def choices() -> ImportChoices:
    try:
        return ImportChoices.model_validate(files().read_note())
    except ValidationError:  # damaged, or written by another version
        return ImportChoices()


def choose(**values: Any) -> None:
    """A choice that arrives after the files have gone, as from another tab, is dropped."""
    if files().names():
        files().write_note(choices().changed(**values).model_dump(mode="json", exclude_defaults=True))


def answer(label: str, **values: Any) -> None:
    """Change what is said of one file or sheet."""
    answers = choices().answers
    choose(answers=answers | {label: answers.get(label, Answer()).changed(**values)})


def forget(label: str) -> None:
    choose(answers={other: said for other, said in choices().answers.items() if other != label})


def remove(name: str) -> None:
    """Take a file off, with what was said about it and its sheets."""
    files().remove(name)
    answers = choices().answers
    choose(answers={label: said for label, said in answers.items() if label.partition(", sheet ")[0] != name})
    if not files().names():
        files().clear()
