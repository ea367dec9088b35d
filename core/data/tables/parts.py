"""A table that is too long to open at once, as parts that are each read like a small file with the same headings."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import BinaryIO, cast

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from ...errors import DataError
from .. import compact
from ..files import DAMAGED, GZIP, MB, File, damaged
from .grid import NOT_PARQUET, arrow_cells, check_limit, open_parquet
from .layout import BLOCK_TITLE
from .options import TableOptions
from .read import WORKBOOK_STARTS
from .table import LaterPart, NoRows, Table

PART_BYTES = 12 * MB
PART_ROWS = 500_000
MAX_ROWS_IN_PARTS = 120_000_000
MAX_MB_IN_PARTS = 10_000
MOST_LINES_IN_A_CELL = 100
PARQUET_START = b"PAR1"

Reader = Callable[[File, TableOptions], Table]


def first_part(file: File, options: TableOptions, read: Reader) -> Table | None:
    """The start of a long text or parquet file, as `read` has it, with its `later_parts`. None for any other file."""
    if file.content.startswith(PARQUET_START):
        return _start_of_parquet(file, options, read)
    if not file.is_long:
        return None
    start = File(file.name, next(_whole_rows(file)))
    is_wide = b"\0" in start.content[:1000]  # the lines of UTF-16 and UTF-32 cannot be told apart byte by byte
    if is_wide or start.content.startswith((PARQUET_START, *WORKBOOK_STARTS)):
        return None
    table = read(start, options)
    if BLOCK_TITLE in map(table.own, table.columns):
        return None  # a part would not know the title of the block that it starts in
    same_way = options.changed(encoding=options.encoding or start.decoded()[1] or None)
    return replace(table, later_parts=partial(_later_texts, file, start, table, read, same_way))


def check_length(table: Table, file: File) -> None:
    """Refuses a file with too many rows before it is read. Those of a text are reckoned from its first part."""
    if file.content.startswith(PARQUET_START):
        check_limit(file.name, open_parquet(file).metadata.num_rows, MAX_ROWS_IN_PARTS, "rows")
        return
    start = next(_whole_rows(file))
    stored_bytes = len(gzip.compress(start, compresslevel=1)) if file.content.startswith(GZIP) else len(start)
    rows = len(table) * len(file.content) // stored_bytes
    check_limit(file.name, int(float(f"{rows:.2g}")), MAX_ROWS_IN_PARTS, "rows or so")


def _whole_rows(file: File) -> Iterator[bytes]:
    """The unpacked content, cut at the ends of rows. The last part is never so short as to be all footnotes."""
    stream: BinaryIO = io.BytesIO(file.content)
    if file.content.startswith(GZIP):
        stream = cast(BinaryIO, gzip.open(stream))  # noqa: SIM115
    try:
        text = stream.read(PART_BYTES)
        while len(following := stream.read(PART_BYTES)) == PART_BYTES:
            check_limit(f"{file.name}, unpacked,", stream.tell() // MB, MAX_MB_IN_PARTS, "MB or more")
            end = _end_of_last_row(text) or len(text)
            yield text[:end]
            text = text[end:] + following
        yield text + following
    except DAMAGED as error:
        raise damaged(file) from error


def _end_of_last_row(text: bytes) -> int:
    """Just past the last line end that is not inside a quoted cell. A quotation mark that never closes is ignored."""
    last = end = _end_of_line_before(text, len(text) - 1)  # a final \r may be half of \r\n
    quotes = text.count(b'"', 0, end)
    for _ in range(MOST_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end or last
        earlier = _end_of_line_before(text, end - 1)
        quotes -= text.count(b'"', earlier, end)
        end = earlier
    return last


def _end_of_line_before(text: bytes, position: int) -> int:
    """Just past the last whole line end before a position; 0 if there is none."""
    if text[position - 1 : position + 1] == b"\r\n":
        position -= 1
    after_feed = text.rfind(b"\n", 0, position) + 1
    return max(after_feed, text.rfind(b"\r", after_feed, position) + 1)


def _line_count(text: bytes) -> int:
    lone_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + lone_returns


def _head(start: bytes, first: Table) -> bytes:
    """The titles and headings above the first part's data. A quoted heading may run over several lines."""
    lines = start.splitlines(keepends=True)
    rows = csv.reader((line.decode("latin-1") for line in lines), delimiter=first.separator, skipinitialspace=True)
    for _ in range(first.as_given.cells.index[0] - 1):
        next(rows)
    return b"".join(lines[: rows.line_num])


def _later_texts(file: File, start: File, first: Table, read: Reader, options: TableOptions) -> Iterator[LaterPart]:
    """An encoding that must be guessed is guessed once, from the first part that is more than ASCII."""
    head = _head(start.content, first)
    rows_before = _line_count(start.content) - _line_count(head)
    is_settled = bool(options.encoding) or not start.content.isascii()
    for lines in islice(_whole_rows(file), 1, None):
        check_limit(file.name, rows_before, MAX_ROWS_IN_PARTS, "rows or more")
        part = File(file.name, head + lines)
        yield partial(_text_part, part, read, options, rows_before)
        rows_before += _line_count(lines)
        if not is_settled and not lines.isascii():
            options = options.changed(encoding=part.decoded()[1] or None)
            is_settled = True


def _text_part(file: File, read: Reader, options: TableOptions, rows_before: int) -> Table | None:
    """None for a part that holds only blank lines or footnotes."""
    try:
        return _renumbered(read(file, options), rows_before)
    except NoRows:
        return None
    except DataError as error:
        message = re.sub(r"(?<=, row )\d+", lambda row: str(int(row[0]) + rows_before), str(error), count=1)
        raise DataError(message) from error


def _renumbered(table: Table, rows_before: int) -> Table:
    cells = table.cells.set_axis(table.cells.index + rows_before)
    left_out = table.left_out.assign(row=table.left_out["row"] + rows_before)
    return replace(table, cells=cells, left_out=left_out, as_read=None)


def _start_of_parquet(file: File, options: TableOptions, read: Reader) -> Table | None:
    source = open_parquet(file)
    if source.metadata.num_rows <= compact.LONG_ROWS:
        return None
    start = io.BytesIO()
    parquet.write_table(next(_batches(file)), start, compression="none")
    table = read(File(file.name, start.getvalue()), options)
    return replace(table, later_parts=partial(_later_batches, file, table))


def _batches(file: File) -> Iterator[pa.Table]:
    try:
        for batch in open_parquet(file).iter_batches(PART_ROWS):
            yield pa.Table.from_batches([batch])
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{file.name} {NOT_PARQUET}") from error


def _later_batches(file: File, first: Table) -> Iterator[LaterPart]:
    batches = _batches(file)
    rows_before = len(next(batches))
    for batch in batches:
        yield partial(_parquet_part, batch, first, rows_before)
        rows_before += len(batch)


def _parquet_part(batch: pa.Table, first: Table, rows_before: int) -> Table:
    cells: pd.DataFrame = arrow_cells(batch)[list(map(first.own, first.columns))]
    return _renumbered(replace(first, cells=cells.set_axis(first.columns, axis=1)), rows_before)
