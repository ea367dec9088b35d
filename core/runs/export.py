"""Tables as files for people, in which text stays text when a spreadsheet opens them."""

import io
from collections.abc import Mapping

import pandas as pd

FORMULA_START = r"^(?=[=+\-@\t\r])(?![+-]?\d+(\.\d+)?$)"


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
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs={"options": options}) as workbook:
        for name, table in sheets.items():
            table.to_excel(workbook, sheet_name=name, index=False, freeze_panes=(1, 0))
            workbook.sheets[name].autofit()
    return buffer.getvalue()
