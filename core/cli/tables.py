"""The options that settle what a table leaves open."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from ..data.tables import TableOptions

ANSWERS: dict[str | None, object] = {"day-first": True, "month-first": False, "point": ".", "comma": ","}

DatesOption = Annotated[
    Literal["day-first", "month-first"] | None, typer.Option("--dates", help="The order in 01/02/2024.")
]
DecimalOption = Annotated[
    Literal["point", "comma"] | None, typer.Option("--decimal", help="The decimal mark in 1.234.")
]


def table_options(dates: str | None, decimal: str | None) -> "TableOptions":
    from ..data.tables import TableOptions

    return TableOptions.model_validate({"day_first": ANSWERS.get(dates), "decimal": ANSWERS.get(decimal)})
