"""Layouts made for the eye: a label that heads a block of rows, or that is written once for several rows."""

from dataclasses import replace

import pandas as pd

from ..tables import Table
from ..tables.dates import year_in
from ..tables.layout import BLOCK_TITLE
from .places import find_year, is_place_heading
from .wording import wording


def unfold(table: Table) -> Table:
    """The table with every row carrying its own labels."""
    if BLOCK_TITLE in table.cells:
        kind = _kind_of_label(table.cells[BLOCK_TITLE].iloc[0])
        table = table if table.find(kind) else table.renamed({BLOCK_TITLE: kind})
    return _without_remarks(_fill_merged(_spread_block_labels(table)))


def _without_remarks(table: Table) -> Table:
    """Among rows that each have a year, a row with one cell of words is a remark."""
    year = find_year(table)
    if year is None or not (yearless := table.text(year) == "").any():
        return table
    filled = sum(table.text(column) != "" for column in table.columns)
    return table.without(
        yearless & (filled == 1) & (table.text(table.columns[0]) != ""), "a label with no year or figures"
    )


def _spread_block_labels(table: Table) -> Table:
    """A year, crop, measure or province alone in its row becomes a column of the rows under it."""
    if len(table.columns) < 2 or (table.text(table.columns[1]) != "").all():
        return table
    numeric = [position for position, column in enumerate(table.columns) if table.is_numeric(column)]
    before_remarks = table.columns[: max([*numeric, 1]) + 1]
    text = pd.DataFrame({column: table.text(column) for column in before_remarks})
    alone = (text != "").sum(axis=1) == 1
    if not alone.iloc[0] or alone.mean() > 0.5:
        return table
    labels = text[alone].max(axis=1)
    kinds = labels.map(_kind_of_label)
    cells = table.cells.copy()
    for kind, found in labels.groupby(kinds):
        if not table.find(str(kind)) and (kind != "province" or len(found) > 1):
            cells[kind] = found.reindex(cells.index).ffill().fillna("")
    return replace(table, cells=cells[~alone])


def _kind_of_label(label: str) -> str:
    said = wording(label)
    if year_in(label) and not said.measures:
        return "year"
    if said.measure or said.measures:
        return "measure"
    return "crop" if said.crop else "province"


def _fill_merged(table: Table) -> Table:
    """Fills down the leading columns in which each label stands once, over a run of blank cells."""
    cells = table.cells.copy()
    for column in table.columns[: min(4, len(table.columns) - 2)]:
        text = table.text(column)
        given = text[text != ""]
        if len(given) == len(text):
            continue
        is_label = not table.is_numeric(column) or is_place_heading(column) or column == find_year(table)
        stands_once = not (given == given.shift()).any() and len(given) < 0.7 * len(text)
        if not (is_label and stands_once and text.iloc[0]):
            break
        cells[column] = given.reindex(text.index).ffill()
    return replace(table, cells=cells)
