"""`tiller field`: which soil properties go with yield within one field."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .options import Out, Scheduler, Seed
from .tables import DatesOption, DecimalOption, table_options

if TYPE_CHECKING:
    from ..field.result import FieldResult

SCORE_COLUMNS = ["model", "fit_r2", "heldout_r2", "heldout_r2_lower", "heldout_r2_upper"]


def field(
    points: Annotated[Path, typer.Argument(metavar="POINTS", help="Soil samples, with or without the yields.")],
    out: Out,
    yield_points: Annotated[Path | None, typer.Argument(metavar="[YIELD_POINTS]", help="The yields.")] = None,
    year: Annotated[int | None, typer.Option(help="One season. Several become their mean relative yield.")] = None,
    crop: Annotated[str | None, typer.Option(help="Only this crop.")] = None,
    boundary: Annotated[Path | None, typer.Option(help="The field's outline.")] = None,
    terrain: Annotated[Path | None, typer.Option(help="More properties, at points of their own.")] = None,
    blocks: Annotated[
        Path | None, typer.Option(help="A table of points and the 'block' to hold each out with.")
    ] = None,
    crs: Annotated[str | None, typer.Option(help="The EPSG code of tables in projected coordinates.")] = None,
    yield_column: Annotated[str | None, typer.Option(help="The heading of the yields.")] = None,
    include: Annotated[list[str] | None, typer.Option(help="Use this column as a property. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="Leave this property out. Repeatable.")] = None,
    dates: DatesOption = None,
    decimal: DecimalOption = None,
    cell: Annotated[float, typer.Option(help="The side of a grid cell, in metres.")] = 5.0,
    variogram: Annotated[
        Literal["auto", "spherical", "exponential", "gaussian"],
        typer.Option(help="auto: the shape that fits each layer best."),
    ] = "auto",
    cleaning: Annotated[Literal["auto", "always", "never"], typer.Option(help="auto: monitor data only.")] = "auto",
    published: Annotated[bool, typer.Option("--published", help="Fit the models to the kriged cells.")] = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
) -> None:
    """Map a field's soil and yield, and rank the properties that go with yield."""
    from ..field.analysis import analyse_field
    from ..field.export import geopackage
    from ..field.read import read_survey
    from ..field.settings import PUBLISHED, FieldSettings, ReadOptions
    from . import shared

    settings = (PUBLISHED if published else FieldSettings()).changed(
        year=year, crop=crop, exclude=exclude or (), cell_m=cell, variogram=variogram, cleaning=cleaning, seed=seed
    )
    table = table_options(dates, decimal)
    options = ReadOptions(crs=crs, yield_column=yield_column, include=tuple(include or ()), table=table)
    survey = read_survey(points, yield_points, terrain=terrain, boundary=boundary, blocks=blocks, options=options)
    result = shared.run(analyse_field, survey, settings, scheduler)
    _summarise(result)

    files = {f"{name}.csv": table for name, table in result.tables().items() if name != "variogram_curves"}
    shared.write(out, files | {"grid.gpkg": geopackage(result)})


def _summarise(result: "FieldResult") -> None:
    from ..field.findings import ASSOCIATION, finding, side_by_side, trust
    from ..field.settings import MODELS
    from . import shared

    for note in result.notes:
        shared.note(note)
    shared.say(f"{result.yield_label}, on {len(result.grid):,} cells of {result.cell_m:g} m.")
    shared.say(f"{finding(result)} {trust(result)}".strip())
    shared.show(result.layers[["layer", "model", "range_m", "nugget_pct", "dependence", "loo_r2"]], decimals=2)
    if not result.scores.empty:
        shared.show(result.scores[SCORE_COLUMNS].replace({"model": MODELS}))
    if result.lead:
        shared.say("Contribution to the variation in yield, in per cent:")
        shared.show(side_by_side(result).rename(columns=MODELS), decimals=1)
        shared.say(f"NFIR-LN, in the standardised inputs of inputs.csv: {result.equations['nfir_ln']}")
        shared.say(ASSOCIATION)
