"""A table that is too long to open at once, as parts that are each read like a small file with the same headings."""

import gzip
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, cast

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from ...errors import DataError
from .. import compact
from ..files import DAMAGED, GZIP, MB, File, damaged
from .grid import NOT_PARQUET, arrow_cells, check_limit, open_parquet
from .options import TableOptions
from .read import WORKBOOK_STARTS
from .table import LaterPart, NoRows, Table

PART_BYTES = 12 * MB
PART_ROWS = 500_000
MAX_ROWS_IN_PARTS = 120_000_000
MAX_MB_IN_PARTS = 10_000
WIDE_ENCODINGS = (b"\xff\xfe", b"\xfe\xff", b"\x00")
"""How UTF-16 and UTF-32 begin. Their lines cannot be told apart byte by byte."""

Reader = Callable[[File, TableOptions], Table]


def first_part(file: File, options: TableOptions, read: Reader) -> Table | None:
    """The start of a long text or parquet file, as `read` has it, with its `later_parts`. None for any other file."""
    if file.content.startswith(b"PAR1"):
        return _start_of_parquet(file, options, read)
    if not file.is_long or file.content.startswith(WORKBOOK_STARTS):
        return None
    start = next(_whole_lines(file))
    if start.startswith(WIDE_ENCODINGS):
        return None
    table = read(File(file.name, start), options)
    head = b"".join(start.splitlines(keepends=True)[: table.as_given.cells.index[0] - 1])
    same_way = options.changed(encoding=options.encoding or File(file.name, start).decoded()[1] or None)
    return replace(table, later_parts=partial(_later_texts, file, head, partial(read, options=same_way)))


def check_length(table: Table, file: File) -> None:
    """Refuses a file with too many rows before it is read. Those of a text are reckoned from its first part."""
    if file.content.startswith(b"PAR1"):
        check_limit(file.name, open_parquet(file).metadata.num_rows, MAX_ROWS_IN_PARTS, "rows")
        return
    start = next(_whole_lines(file))
    stored_bytes = len(gzip.compress(start, compresslevel=1)) if file.content.startswith(GZIP) else len(start)
    rows = len(table) * len(file.content) // stored_bytes
    check_limit(file.name, int(float(f"{rows:.2g}")), MAX_ROWS_IN_PARTS, "rows or so")


def _whole_lines(file: File) -> Iterator[bytes]:
    """The unpacked content, cut at the ends of lines."""
    stream: BinaryIO = io.BytesIO(file.content)
    if file.content.startswith(GZIP):
        stream = cast(BinaryIO, gzip.open(stream))  # noqa: SIM115
    try:
        while lines := stream.read(PART_BYTES):
            check_limit(f"{file.name}, unpacked,", stream.tell() // MB, MAX_MB_IN_PARTS, "MB or more")
            yield lines + stream.readline(PART_BYTES)
    except DAMAGED as error:
        raise damaged(file) from error


def _later_texts(file: File, head: bytes, read: Callable[[File], Table]) -> Iterator[LaterPart]:
    parts = _whole_lines(file)
    lines_before = next(parts).count(b"\n")
    for lines in parts:
        check_limit(file.name, lines_before, MAX_ROWS_IN_PARTS, "rows or more")
        yield partial(_text_part, File(file.name, head + lines), read, lines_before - head.count(b"\n"))
        lines_before += lines.count(b"\n")


def _text_part(file: File, read: Callable[[File], Table], rows_before: int) -> Table | None:
    """None for a part that holds only blank lines or footnotes."""
    try:
        return _renumbered(read(file), rows_before)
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
