"""Every figure of one crop in a table, as one long list in t/ha, ha and t."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ...errors import DataError
from ...text import some
from ..contents import YIELD
from ..crops import crop_named
from ..tables import Table
from ..tables.dates import year_in
from ..units import Unit, yield_unit
from .plan import FigureColumn, Plan
from .wording import MEASURES, Wording, is_wheat, wording

WHOLE_AREA = "Whole area"
USUAL_T_HA = (0.05, 20.0)


@dataclass(frozen=True, eq=False)
class Figures:
    plan: Plan
    crop: str
    rows: pd.DataFrame
    """`file`, `row`, `heading`, `region`, `name`, `parent`, `year`, `measure`, `sown`, `unit`, the figure as `written`
    and its `value`. Where the file gives no unit, `unit` is "" and the value is as written; it is `foreign`
    where the file gives one that Tiller does not know."""
    notes: tuple[str, ...]


def read_figures(plan: Plan) -> Figures:
    if not plan.figures:
        raise plan.table.lacks(
            "yield column", "Head one like 'Yield (t/ha)', choose it (--yield), or give both production and area."
        )
    crop = plan.crop()
    of_crop = plan.row_crops.isin([crop, ""]) if plan.row_crops.isin([crop]).any() else plan.row_crops == ""
    parts = []
    for label in plan.row_measures[of_crop].unique():
        table = plan.table.rows(of_crop & (plan.row_measures == label))
        columns = [column for column in _columns_of(plan, crop) if _measure(plan, column, label)]
        parts += [_part(plan, table, column, label, crop) for column in columns]
    if not parts:
        raise DataError(f"{plan.table.name} has no yield, production or area for {crop or 'its crop'}. Add a yield.")
    rows = pd.concat(parts, ignore_index=True)
    return Figures(plan, crop, rows, tuple(_notes(plan, crop, of_crop, rows)))


def _columns_of(plan: Plan, crop: str) -> list[FigureColumn]:
    own = {column.measure for column in plan.figures if crop and column.crop == crop}
    return [c for c in plan.figures if (c.crop == crop and crop) or (not c.crop and c.measure not in own)]


def _measure(plan: Plan, column: FigureColumn, label: str) -> str:
    """What a figure measures, by its heading, its row or the titles. A figure that nothing explains may be a yield."""
    is_chosen = plan.options.value or column.heading in plan.table.roles
    if plan.measure_column and (is_chosen or not column.measure):
        if (proved := label.partition(": ")[0]) in MEASURES:
            return proved
        said = wording(label)
        is_other = label.startswith("other:") or (said.units and not said.unit_of(said.measure))
        return "" if is_other or _is_derived(said) else said.measure
    around = (words.measure for words in (wording(label), wording(column.heading), *plan.context))
    return column.measure or plan.options.measure or next(filter(None, around), "yield")


def _is_derived(said: Wording) -> bool:
    return bool(
        {"pct", "index", "change", "price", "valor", "reais", "usd", "eur", "dollars", "share"} & set(said.other_words)
    )


def _unit(plan: Plan, column: FigureColumn, label: str, measure: str) -> Unit | None:
    if measure == "yield" and plan.options.unit:
        return yield_unit(plan.options.unit)
    places = (wording(label), wording(column.heading), *plan.context)
    if measure != "yield" and _has_unknown_scale(plan.table, column):
        return None
    said = next(filter(None, (words.unit_of(measure) for words in places)), None)
    if said is None and measure == "yield" and plan.options.usual_unit:
        return yield_unit(plan.options.usual_unit)
    return said


def _has_unknown_scale(table: Table, column: FigureColumn) -> bool:
    """In a heading of a language that Tiller does not know, a word before "ha" may well mean thousands."""
    return not wording(column.heading).measures and bool(wording(table.unit_of(column.heading)).other_words)


def _part(plan: Plan, table: Table, column: FigureColumn, label: str, crop: str) -> pd.DataFrame:
    measure = _measure(plan, column, label)
    unit = _unit(plan, column, label, measure)
    size = unit.size_for(crop) if unit else 1.0
    plausible = (USUAL_T_HA[0] / size, USUAL_T_HA[1] / size) if unit and measure == "yield" else None
    written = table.numbers(column.heading, plausible)
    usual = plan.options.usual_unit
    if usual and column.heading == YIELD and written.median() > crop_named(crop or "wheat").highest_t_ha:
        unit = yield_unit(usual)  # the heading was only copied from the contract
        size = unit.size_for(crop)
    labels = plan.places.labels(table)
    if plan.places.region is None:
        labels["region"] = column.region or _sheet_region(table)
    elif (unplaced := (labels["region"] == "") & written.notna()).any():
        raise table.error(
            unplaced.idxmax(), plan.places.region, "the region is missing. Fill it in, or delete the row."
        )
    placed = labels["region"] != ""
    figures = labels[placed].assign(
        year=_years(plan, table.rows(placed), column), written=written, value=written * size
    )
    # Half a unit, as in "kg/plot" or "maunds/acre", rules out t/ha.
    figures["foreign"] = unit is None and any(wording(words).units for words in (label, column.heading))
    sown = wording(label).sown or wording(column.heading).sown
    about = {"file": table.name, "heading": column.heading, "measure": measure, "unit": unit.label if unit else ""}
    return figures.assign(sown=sown and measure == "area", **about).rename_axis("row").reset_index()


def _years(plan: Plan, table: Table, column: FigureColumn) -> pd.Series | int:
    if column.year:
        is_first_of_two = plan.harvests_first and column.heading in plan.seasons
        return column.year - 1 if is_first_of_two else column.year
    if plan.year:
        return plan.years(table, plan.year)
    year = year_in(table.options.sheet or "")
    if year is None:
        raise table.lacks(
            "year column", "Head one 'year', say which it is (--column), or put the years across the columns."
        )
    return year


def _sheet_region(table: Table) -> str:
    """In a workbook with a sheet for each region, the sheet's name."""
    sheet = table.options.sheet or ""
    is_place = table.name.endswith(f"'{sheet}'") and not (wording(sheet).measure or wording(sheet).crop)
    return sheet if is_place else WHOLE_AREA


def _notes(plan: Plan, crop: str, of_crop: pd.Series, rows: pd.DataFrame) -> Iterator[str]:
    name = plan.table.name
    yield from plan.table.notes
    if plan.office:
        yield f"{name} is read as an export of {plan.office}."
    if plan.table.footnotes:
        lines = some((line[:80] for line in plan.table.footnotes), 3)
        yield f"{name}: the lines under the table are taken as footnotes: {lines}"
    if plan.seasons:
        season = plan.seasons[-1]
        second_year = year_in(season) or 0
        year = second_year - 1 if plan.harvests_first else second_year
        yield f"{name}: '{season}' is read as the harvest of {year}. If wrong, choose its other year (--harvest)."
    used = {figure.heading for figure in plan.figures if figure.year}
    if used and (unused_years := [c for c in plan.table.columns if year_in(c) and c not in used]):
        yield f"{name}: these columns are not read as a year's harvest: {some(unused_years)}."
    if crop and not is_wheat(crop) and not plan.options.crop and len(plan.crops) <= 1:
        yield f"{name}: the crop is taken to be {crop_named(crop).name}. If it is another, name it (--crop)."
    if len(plan.crops) > 1 and crop:
        unused = f" ({(~of_crop).sum():,} rows)" if not of_crop.all() else ""
        yield f"{name}: the crop is '{crop}'. The other crops{unused} are not used."
    unused_rows = int(of_crop.sum()) - rows["row"].nunique()
    if plan.measure_column and unused_rows:
        yield f"{name}: {unused_rows:,} rows of other measures than yield, harvested area and production are not used."
    if set(rows["region"]) == {WHOLE_AREA}:
        yield f"{name} has no region column, so it is read as one region."
