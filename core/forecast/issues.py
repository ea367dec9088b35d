"""Issued forecasts: what was published, and on which day. They stay with their dataset."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import pandas as pd
from pydantic import ValidationError

from ..data.belongings import Belongings
from ..data.dataset import Dataset
from ..errors import DataError
from ..runs.analysis import Options
from ..runs.workspace import Workspace

FOLDER = "issues"
COLUMNS = ["year", "day", "predicted", "lower", "upper"]


class Issued(Options):
    """The total as it was published, in t/ha."""

    year: int
    """Of the harvest."""
    day: date
    """The as-of date or, where the dataset has nothing dated, the day of issue."""
    predicted: float
    lower: float
    upper: float
    regions: dict[str, float] = {}  # noqa: RUF012 (pydantic copies it)
    """Each region's forecast."""


@dataclass(frozen=True)
class IssueStore:
    """One issue for each harvest and day, with the files that were handed over."""

    belongings: Belongings

    def every(self, year: int | None = None) -> list[Issued]:
        """In the order of their days."""
        names = self.belongings.names(f"{FOLDER}/{'*' if year is None else year}_*.json")
        return sorted(map(self._read, names), key=lambda issued: (issued.year, issued.day))

    def add(self, issued: Issued, files: Mapping[str, bytes]) -> None:
        """It takes the place of any issue of the same day. `files` are by their endings, such as "html"."""
        for ending, content in files.items():
            self.belongings.write(_name(issued, ending), content)
        self.belongings.write(_name(issued, "json"), issued.model_dump_json().encode())

    def file(self, issued: Issued, ending: str) -> bytes | None:
        return self.belongings.read(_name(issued, ending))

    def withdraw(self, issued: Issued) -> None:
        for name in self.belongings.names(_name(issued, "*")):
            self.belongings.delete(name)

    def _read(self, name: str) -> Issued:
        with suppress(ValidationError):
            return Issued.model_validate_json(self.belongings.read(name) or b"")
        raise DataError(f"An issued forecast is damaged. Restore or delete {name} in the dataset's belongings.")


def _name(issued: Issued, ending: str) -> str:
    return f"{FOLDER}/{issued.year}_{issued.day}.{ending}"


def before(issues: Sequence[Issued], day: date) -> tuple[Issued, ...]:
    """In the order of their days."""
    return tuple(sorted((issued for issued in issues if issued.day < day), key=lambda issued: issued.day))


def issue_table(issues: list[Issued]) -> pd.DataFrame:
    """`year, day, predicted, lower, upper`, and the `change` from the harvest's issue before."""
    table = pd.DataFrame([issued.model_dump() for issued in issues], columns=COLUMNS)
    return table.assign(change=table["predicted"].astype(float).groupby(table["year"]).diff())


def issued_forecasts(dataset: Dataset, workspace: Workspace | None = None) -> pd.DataFrame:
    """The forecasts of a dataset's total that have been issued, on the page, by the command or in Python.

    Returns:
        `year, day, predicted, lower, upper` and the `change` from the issue before, in t/ha.

    Example:
        >>> tiller.issued_forecasts(data)
    """
    return issue_table(IssueStore(Belongings(dataset.id, workspace or Workspace())).every())
