"""Tables as files for people, in which text stays text when a spreadsheet opens them."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd

FORMULA_START = r"^(?=[=+\-@\t\r])(?![+-]?\d+(\.\d+)?$)"
WIDEST_COLUMN = 60
"""In characters. Longer text is wrapped."""


def to_csv(table: pd.DataFrame, *, for_excel: bool = True) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text.

    Excel reads UTF-8 only after a byte-order mark. Output for other programs, not `for_excel`, has none.
    """
    safe = table.copy()
    for column in table.select_dtypes(include=["str", "object", "category"]):
        safe[column] = _as_text(table[column])
    safe.columns = pd.Index(_as_text(table.columns.to_series()))
    return safe.to_csv(index=False, lineterminator="\n").encode("utf-8-sig" if for_excel else "utf-8")


def _as_text(values: pd.Series) -> pd.Series:
    return values.astype("str").str.replace(FORMULA_START, "'", regex=True)


def to_xlsx(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with one sheet for each table."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as workbook:
        wrapped = workbook.book.add_format({"text_wrap": True, "valign": "top"})
        for name, table in sheets.items():
            sheet = workbook.book.add_worksheet(name)
            sheet.add_write_handler(str, _write_as_text)
            table.to_excel(workbook, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.autofit()
            for place, (_, cells) in enumerate(table.items()):
                if any(isinstance(cell, str) and len(cell) > WIDEST_COLUMN for cell in cells):
                    sheet.set_column(place, place, WIDEST_COLUMN, wrapped)
    return buffer.getvalue()


def _write_as_text(sheet: Any, row: int, column: int, words: str, *look: Any) -> int | None:
    """Whatever its options say, XlsxWriter would write {=1+1} as a formula. An empty cell is left to it."""
    return sheet.write_string(row, column, words, *look) if words else None
