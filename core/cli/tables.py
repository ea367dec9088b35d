"""The options that say how to read tables. Every command that takes a table has them."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from ..data.tables import TableOptions
    from .given import Given

TAKE_DATASETS = ("dataset", "files")
NOT_READ = ("out", "save", "folder")
"""The paths to which the options do not apply."""
TAKE_OTHER_TABLES = ("seasons", "points")
_GIVEN: ContextVar["Given"] = ContextVar("given")


def _option(kind: Any, flag: str, metavar: str | None, words: str) -> Any:
    return Annotated[kind | None, typer.Option(flag, metavar=metavar, help=words, show_default=False)]


DatesOption = Annotated[
    Literal["day-first", "month-first"] | None, typer.Option("--dates", help="The order in 01/02/2024.")
]
DecimalOption = Annotated[
    Literal["point", "comma"] | None, typer.Option("--decimal", help="The decimal mark in 1.234.")
]
OF_YIELDS = {
    "crop": _option(str, "--crop", "NAME", "The crop. By default what the file says, or wheat."),
    "unit": _option(str, "--unit", "UNIT", "Of yield: t/ha, kg/ha, dt/ha, bu/acre, '40 kg/acre' and the like."),
    "region": _option(str, "--region", "COLUMN", "The column of regions."),
    "year": _option(str, "--year", "COLUMN", "The column of harvest years."),
    "value": _option(str, "--yield", "COLUMN", "The column of yields."),
    "measure": _option(Literal["yield", "area", "production"], "--measure", None, "What unheaded figures are."),
    "harvest": _option(Literal["first", "second"], "--harvest", None, "The year of harvest in 2019/20."),
    "only": _option(list[str], "--only", "COLUMN=VALUE", "Keep only such rows of yields."),
    "keep_doubtful": _option(
        bool, "--keep-doubtful", None, "Keep impossible yields, and zeros with no harvested area."
    ),
    "known_ahead": _option(list[str], "--known-ahead", "COLUMN", "A yearly column that is known from sowing on."),
    "region_word": _option(str, "--region-word", "WORD", "What one region is called, such as state."),
}
OF_ANY_TABLE = {
    "holds": _option(list[str], "--holds", "[FILE=]WHAT", "yields, weather, series, regions, soil_layers, observed…"),
    "columns": _option(list[str], "--column", "HEADING=ROLE[:UNIT]", "Such as RR=rain:in, hour=feature or x=unused."),
    "afresh": _option(bool, "--afresh", None, "Forget what you said of earlier tables with these headings."),
    "sheet": _option(str, "--sheet", "NAME", "The one sheet of a workbook to read."),
    "header_row": _option(int, "--header-row", "N", "The row that holds the headings."),
    "encoding": _option(str, "--encoding", "NAME", "Such as cp1250, if letters come out wrong."),
    "decimal": DecimalOption,
    "dates": DatesOption,
    "rain_unit": _option(Literal["mm", "in", "0.1mm"], "--rain-unit", None, "Where its heading has none."),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command with those of the options that it has no other use for. It finds their values in `given()`."""
    own = inspect.signature(command).parameters
    inputs = [name for name in own if name in (*TAKE_DATASETS, *TAKE_OTHER_TABLES)]
    if not inputs:
        return command
    offered = (OF_YIELDS if inputs[0] in TAKE_DATASETS or command.__name__ == "calibrate" else {}) | OF_ANY_TABLE
    added = {name: kind for name, kind in offered.items() if name not in own}

    @wraps(command)
    def run(**arguments: Any) -> None:
        from .given import answering

        said = {name: value for name in added if (value := arguments.pop(name)) is not None}
        named = [value for name, value in arguments.items() if name not in NOT_READ]
        paths = [path for value in named for path in (value if isinstance(value, list) else [value])]
        tables = [path for path in paths if isinstance(path, Path)]
        with answering(said, tables, is_remembered=not arguments.get("dry_run")) as answers:
            _GIVEN.set(answers)
            command(**arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added.items()]
    run.__signature__ = inspect.Signature([*own.values(), *parameters])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | added
    return run


def given() -> "Given":
    """What the running command was told about its tables."""
    return _GIVEN.get()


def table_options(dates: str | None, decimal: str | None) -> "TableOptions":
    """For a command that has these two options in its own signature."""
    from .given import MARKS, ORDERS

    return given().answer.table_options().changed(day_first=ORDERS.get(dates), decimal=MARKS.get(decimal))
