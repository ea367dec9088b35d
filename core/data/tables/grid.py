"""Every cell of a delimited text, a sheet or a parquet file, before anything is made of them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as parquet
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError
from ..files import MAX_UNPACKED_MB, MB, File, open_zip

MAX_ROWS = 20_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
SEPARATORS = "\t;|,"
SNIFFED_CHARACTERS = 120_000
NOT_PARQUET = "is damaged or is not a parquet file. Save it again."


def check_shape(name: str, rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    check_limit(name, rows, MAX_ROWS, "rows")
    check_limit(name, columns, MAX_COLUMNS, "columns")
    check_limit(name, rows * columns, max_cells, "cells")


def check_limit(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DataError(f"{name} has {count:,} {what}, and the limit is {limit:,}. Keep only what you need.")


def find_separator(text: str) -> tuple[str, int]:
    """The separator that splits the most rows alike, and into how many cells. A space means runs of spaces."""
    head = text[:SNIFFED_CHARACTERS]
    declared = re.match(r'"?sep=(.)', head)
    fits = {mark: _usual_width(head, mark) for mark in (declared[1] if declared else SEPARATORS)}
    best = max(rows for rows, _ in fits.values())
    # Decimal commas split rows as evenly as the true separator does, so the comma comes last.
    mark = next(mark for mark, (rows, _) in fits.items() if rows >= 0.7 * best)
    lines = [line for line in head.splitlines()[:1000] if line.strip()]
    spaced = Counter(len(line.split()) for line in lines).most_common(1)
    if best < 0.3 * len(lines) and spaced[0][0] > 1 and spaced[0][1] > max(2 * best, 0.7 * len(lines)):
        return " ", spaced[0][0]
    return (mark, fits[mark][1]) if best else (",", 1)


def _usual_width(head: str, separator: str) -> tuple[int, int]:
    rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True), 1000)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def text_grid(name: str, text: str) -> tuple[pd.DataFrame, str]:
    """Trimmed text cells, indexed by row number, and the separator."""
    text = _composed(text).replace("\0", "")
    separator, width = find_separator(text)
    lines = max(text.count("\n"), text.count("\r"))
    check_shape(name, lines, width)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r?$)", "", re.sub(r"[ \t]+", " ", text))
    elif f'{separator} "' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
    grid = _split(name, text, separator, width)
    if len(grid) < lines:
        _check_quotes(name, grid, separator, width)
    return grid, separator


def _composed(text: str) -> str:
    """Accents joined to their letters, which macOS stores apart."""
    return unicodedata.normalize("NFC", text)


def _split(name: str, text: str, separator: str, width: int) -> pd.DataFrame:
    """Arrow splits the rows of the usual width; the few others (titles, footnotes) are put back in their places."""
    others: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        ragged = [next(csv.reader(io.StringIO(line, newline=""), delimiter=separator)) for line in others.values()]
    except (pa.ArrowInvalid, csv.Error) as error:
        raise DataError(f"{name} cannot be split into rows. Look for a quotation mark that is not closed.") from error
    grid = table.to_pandas(self_destruct=True).set_axis(range(width), axis=1)
    grid.index = pd.RangeIndex(1, len(grid) + len(others) + 1).delete([row - 1 for row in others])
    if others:
        widest = max(map(len, ragged))
        check_shape(name, len(grid) + len(others), widest)
        padded = [cells + [""] * (widest - len(cells)) for cells in ragged]
        grid = pd.concat([grid, pd.DataFrame(padded, index=list(others), dtype="str")]).sort_index().fillna("")
    for column in grid:
        grid[column] = grid[column].astype("str").str.strip()
    return grid


def _check_quotes(name: str, grid: pd.DataFrame, separator: str, width: int) -> None:
    for _, cells in grid.items():
        broken = cells[cells.str.contains("[\r\n]")]
        swallowed = broken[broken.str.count(re.escape(separator)) >= max(width - 1, 1)]
        if len(swallowed):
            problem = "a quotation mark is not closed, so the rows after it run together. Remove it."
            raise DataError(f"{name}, row {swallowed.index[0]}: {problem}")


def open_workbook(file: File) -> CalamineWorkbook:
    if file.content.startswith(b"PK"):
        open_zip(file).close()
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    except CalamineError as error:
        raise _unreadable_workbook(file, error) from error


def _unreadable_workbook(file: File, error: CalamineError) -> DataError:
    return DataError(
        f"{file.name} cannot be opened ({str(error)[:150]}). If it has a password or stray cells far from its table, "
        "remove them. Then save it again as xlsx or CSV."
    )


def visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def sheet_grid(file: File, workbook: CalamineWorkbook, sheet_name: str, *, with_errors: bool = False) -> pd.DataFrame:
    """Cells as the workbook holds them (text, numbers, dates), indexed by row number.

    A formula's error is an empty cell or, `with_errors`, its text, such as "#REF!".
    """
    try:
        sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
    except CalamineError as error:
        raise _unreadable_workbook(file, error) from error
    check_shape(file.name, sheet.height, sheet.width, MAX_SHEET_CELLS)
    rows = [[_tidied(cell) for cell in row] for row in sheet.to_python(preserve_errors=with_errors)]
    first = (sheet.start or (0, 0))[0] + 1
    return pd.DataFrame(rows, index=range(first, first + len(rows)), dtype=object)


def _tidied(cell: object) -> object:
    if isinstance(cell, str):
        return _composed(cell).strip()
    return cell.value if isinstance(cell, CellError) else cell


def open_parquet(file: File) -> parquet.ParquetFile:
    try:
        return parquet.ParquetFile(pa.BufferReader(file.content))
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{file.name} {NOT_PARQUET}") from error


def parquet_cells(file: File) -> pd.DataFrame:
    source = open_parquet(file)
    check_shape(file.name, source.metadata.num_rows, source.metadata.num_columns)
    groups = map(source.metadata.row_group, range(source.num_row_groups))
    if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_MB * MB:
        raise DataError(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_MB:,} MB. Keep less data.")
    try:
        return arrow_cells(source.read())
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{file.name} {NOT_PARQUET}") from error


def arrow_cells(table: pa.Table) -> pd.DataFrame:
    """The plain columns of a parquet file's rows, numbered from 1."""
    flat = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    kept = table.select([name for name in flat if not name.startswith("__index_level_")])
    cells = kept.replace_schema_metadata().to_pandas(date_as_object=False)
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1))
