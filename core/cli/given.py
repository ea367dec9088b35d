"""What a command's options say about its tables: checked before it runs, and remembered once it has succeeded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset
from ..data.files import given_files
from ..data.memory import layout_of, remember, remembered, tables_in
from ..data.sources import Answer
from ..data.tables import Table
from ..data.tables.roles import column_headed
from ..errors import DataError
from ..runs.workspace import Workspace
from ..text import some

ORDERS: dict[str | None, bool] = {"day-first": True, "month-first": False}
MARKS: dict[str | None, str] = {"point": ".", "comma": ","}
REMEMBERED = ("holds", "columns", "region", "year", "value", "unit", "rain_unit", "afresh")


@dataclass(frozen=True)
class Given:
    answer: Answer
    keep_doubtful: bool = False
    known_ahead: tuple[str, ...] = ()
    region_word: str | None = None

    def described(self, dataset: Dataset) -> Dataset:
        """The dataset with what the options say of it as a whole."""
        return dataset.described(known_ahead=self.known_ahead, region_word=self.region_word)


@contextmanager
def answering(said: dict[str, Any], paths: list[Path], *, is_remembered: bool = True) -> Iterator[Given]:
    workspace = Workspace()
    given = _given(dict(said), workspace)
    tables = []
    if any(name in said for name in REMEMBERED):
        files = given_files(path for path in paths if path.exists())
        tables = list(tables_in(files, given.answer.table_options()))
    _check_named(tables, given.answer)
    yield given
    if is_remembered:
        remember(workspace, (layout_of(table, given.answer) for table in tables))


def _given(said: dict[str, Any], workspace: Workspace) -> Given:
    whole = {name: said.pop(name) for name in ("keep_doubtful", "known_ahead", "region_word") if name in said}
    whole["known_ahead"] = tuple(name.strip() for names in whole.get("known_ahead", ()) for name in names.split(","))
    said["layouts"] = () if said.pop("afresh", False) else remembered(workspace)
    said["day_first"] = ORDERS.get(said.pop("dates", None))
    said["decimal"] = MARKS.get(said.get("decimal"))
    said["only"] = [_sides(rule.partition("=")) for rule in said.get("only", ())]
    said["holds"] = [_sides(rule.rpartition("=")) for rule in said.get("holds", ())]
    said["columns"] = [_sides(rule.rpartition("=")) for rule in said.get("columns", ())]
    if not all(heading and role for heading, role in said["columns"]):
        raise DataError("--column needs a heading and a role. Write it like --column RR=rain, or --column RR=rain:in.")
    return Given(Answer(**said), **whole)


def _sides(partitioned: tuple[str, str, str]) -> tuple[str, str]:
    left, _, right = partitioned
    return left, right


def _check_named(tables: list[Table], answer: Answer) -> None:
    """A misspelt heading or file must not pass as an option that had nothing to do."""
    wholes = [table.as_given for table in tables]
    for heading, _ in answer.columns if tables else ():
        if not any(column_headed(table, heading) for table in wholes):
            headings = some(dict.fromkeys(column for table in wholes for column in table.columns), 20)
            raise DataError(f"No table has a column '{heading}' (--column). Their columns are: {headings}.")
    for name, role in answer.holds if tables else ():
        if not any(Answer(holds=((name, role),)).role_of(table.name) for table in tables):
            raise DataError(f"There is no table '{name}' (--holds). There are: {some(t.name for t in tables)}.")
