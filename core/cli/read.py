"""`tiller read`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .tables import DatesOption, DecimalOption, table_options


def _option(flag: str, metavar: str, words: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=words, show_default=False)


def read(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Tables, weather, map layers, zips or folders.")
    ],
    crop: Annotated[str | None, _option("--crop", "NAME", "The crop to take. Wheat by default.")] = None,
    unit: Annotated[str | None, _option("--unit", "UNIT", "t/ha, kg/ha, dt/ha, '100 g/ha', bu/acre or kg/mu.")] = None,
    region: Annotated[str | None, _option("--region", "COLUMN", "The column of regions.")] = None,
    year: Annotated[str | None, _option("--year", "COLUMN", "The column of harvest years.")] = None,
    value: Annotated[str | None, _option("--yield", "COLUMN", "The column of yields.")] = None,
    harvest: Annotated[Literal["first", "second"] | None, typer.Option(help="The year of harvest in 2019/20.")] = None,
    only: Annotated[list[str] | None, _option("--only", "COLUMN=VALUE", "Keep only such rows of yields.")] = None,
    sheet: Annotated[str | None, _option("--sheet", "NAME", "The one sheet of a workbook to read.")] = None,
    header_row: Annotated[int | None, _option("--header-row", "N", "The row that holds the headings.")] = None,
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Such as cp1250, if letters come out wrong.")] = None,
    decimal: DecimalOption = None,
    dates: DatesOption = None,
    rain_unit: Annotated[Literal["mm", "in", "0.1mm"] | None, typer.Option(help="Where its heading has none.")] = None,
    keep_doubtful: Annotated[
        bool, typer.Option("--keep-doubtful", help="Keep impossible yields, and zeros with no harvested area.")
    ] = False,
    save: Annotated[Path | None, _option("--save", "DIR", "Also save a dataset, in a new folder or .zip.")] = None,
) -> None:
    """Print a file as Tiller understands it, as CSV. Notes go to standard error."""
    import sys

    from ..data.sources import Answer
    from ..runs.export import to_csv
    from . import reading, shared

    answer = Answer(
        crop=crop,
        unit=unit,
        region=region,
        year=year,
        value=value,
        harvest=harvest,
        only=tuple((column, wanted) for column, _, wanted in (rule.partition("=") for rule in only or ())),
        rain_unit=rain_unit,
        sheet=sheet,
        header_row=header_row,
        encoding=encoding,
        **table_options(dates, decimal).model_dump(exclude_none=True),
    )
    understood = reading.understand(files, answer, keep_doubtful, save)
    for line in understood.report():
        shared.note(line)
    sys.stdout.buffer.write(to_csv(understood.rows))
