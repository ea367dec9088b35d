"""How a file was read, in the terms that its owner can confirm or correct."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from ..errors import DataError
from ..text import capitalised, counted
from .dataset import Dataset
from .gather import in_hemisphere, join_layer
from .sources import Source
from .tables import Table
from .tables.dates import year_in
from .tables.options import Columns
from .variables import describe
from .weather.columns import find_columns
from .weather.days import date_columns
from .weather.formats import is_weather_format
from .weather.read import lacking_roles
from .yields.figures import read_figures
from .yields.plan import Plan

PREVIEW_ROWS = 8
MOST_KINDS = 12
SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


@dataclass(frozen=True, eq=False)
class Review:
    summary: str = ""
    preview: pd.DataFrame | None = None
    columns: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    """The file's own, which the user can give roles."""
    likely_roles: Columns = ()
    """What the values of a weather table suggest for the columns that Tiller does not know."""
    is_remembered: bool = False
    remark: str = ""
    region: str | None = None
    year: str | None = None
    value: str | None = None
    years_across: bool = False
    season_ends: int | None = None
    """The later year of its last season, where seasons span two years."""
    harvest: str | None = None
    value_hint: str = "Choose a column"
    """What stands for the yield where no one column is it."""
    unit: str | None = None
    crop: str | None = None
    crops: tuple[str, ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()
    """Columns and values by which rows could be picked, such as irrigated and rainfed."""
    rain_lacks_unit: bool = False
    near_misses: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The names of the regions, by which near misses are shown."""


def review(source: Source, dataset: Dataset | None) -> Review:
    """As much as can be told, even of a file that stops the import. `dataset` is what the import has made, if any."""
    found = _of_table(source)
    with suppress(DataError):
        if source.role == "boundaries":
            shapes = source.layer()
            found = Review(f"{len(shapes.geometry):,} shapes", _head(shapes.properties), tuple(shapes.properties))
            if dataset is not None:
                joined = join_layer(source, dataset.regions)
                matched = f"{len(joined.places):,} of {len(dataset.regions):,} regions matched"
                found = replace(found, summary=f"{found.summary}, {matched}", region=joined.column)
                found = replace(found, near_misses=joined.near_misses, names=dataset.names.to_dict())
        elif source.role == "weather":
            found = _with_weather(found, source.readable())
        elif source.role in ("yields", "regions", "yearly"):
            plan = (source if dataset is None else in_hemisphere(source, dataset)).plan()
            found = _with_plan(found, plan)
            found = _with_figures(found, plan) if source.role == "yields" else found
    return found


def _head(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.head(PREVIEW_ROWS).astype("str")


def _of_table(source: Source) -> Review:
    table = source.table
    if table is None:
        return Review()
    facts = [counted(len(table), "row"), counted(len(table.columns), "column")]
    if table.separator and not is_weather_format(source.file):
        facts.append(f"separated by {SEPARATOR_NAMES.get(table.separator, table.separator)}")
    if table.titles or table.footnotes:
        facts.append("titles and footnotes set aside")
    given = table.as_given
    found = Review(", ".join(facts), _head(given.cells), tuple(table.columns), tuple(given.columns))
    return replace(found, is_remembered=table.layout is not None, remark=" ".join(map(capitalised, table.remarks)))


def _with_weather(found: Review, table: Table) -> Review:
    columns = find_columns(table)
    taken = (f"'{table.own(column.heading)}' is {describe(name).label.lower()}" for name, column in columns.items())
    lacks_unit = "rain_mm" in columns and not columns["rain_mm"].unit
    known = [*date_columns(table).values(), *(column.heading for column in columns.values())]
    likely = lacking_roles(table, columns, known)
    remark = f"{'; '.join(taken)}. {found.remark}".strip(" .")
    return replace(found, remark=remark, rain_lacks_unit=lacks_unit, likely_roles=tuple(likely.items()))


def _with_plan(found: Review, plan: Plan) -> Review:
    table = plan.table
    others = [column for column in table.columns if column not in plan.label_columns and not table.is_numeric(column)]
    values = {column: table.text(column).unique() for column in others}
    kinds = [(column, value) for column in others if 1 < len(values[column]) <= MOST_KINDS for value in values[column]]
    return replace(
        found,
        summary=f"An export of {plan.office}: {found.summary}" if plan.office else found.summary,
        columns=tuple(map(table.own, table.columns)),
        region=plan.places.region and table.own(plan.places.region),
        year=plan.year and table.own(plan.year),
        years_across=any(figure.year for figure in plan.figures),
        season_ends=year_in(plan.seasons[-1]) if plan.seasons else None,
        harvest="first" if plan.harvests_first else "second",
        crops=tuple(plan.crops),
        kinds=tuple(dict.fromkeys([*plan.options.only, *kinds])),
    )


def _with_figures(found: Review, plan: Plan) -> Review:
    figures = read_figures(plan)
    yields = figures.rows[figures.rows["measure"] == "yield"]
    headings, units = yields["heading"].unique(), yields["unit"].unique()
    measures = " and ".join(figures.rows["measure"].unique())
    return replace(
        found,
        value=plan.table.own(headings[0]) if len(headings) == 1 else None,
        value_hint="Across the columns" if len(headings) else f"None: it has {measures}",
        unit=units[0] if len(units) and units[0] else None,
        crop=figures.crop,
    )
