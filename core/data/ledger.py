"""What became of every column and row of every file."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..text import counted, some
from .contents import LEDGER, no_ledger
from .tables import Table
from .tables.roles import FEATURE

NOT_UNDERSTOOD = "Tiller does not know the heading. If it matters, give it a role (--column)"
Fates = dict[str | None, str]
"""What became of each column, by its heading."""

USED = "used"
NOT_USED = "not used, because "


def used_as(role: str, converted_from: str = "") -> str:
    return f"used as {role}" + (f", converted from {converted_from}" if converted_from else "")


def account(
    table: Table,
    fates: Mapping[str | None, str],
    used_rows: ArrayLike | None = None,
    left_out: pd.DataFrame | None = None,
    other_rows: str = "they hold nothing that is used",
) -> pd.DataFrame:
    """A table's ledger: a line for each of its columns, and for each fate of its rows.

    `fates` go by the table's present headings. Rows are used unless they are `left_out` or, where `used_rows` is given,
    not among those; `other_rows` is then the reason.
    """
    whole = table.as_given.cells
    known = dict(table.fates) | {table.own(column): fate for column, fate in fates.items() if column}
    for column, role in table.roles.items():
        if column not in fates and role != FEATURE:
            problem = f"'{table.own(column)}' cannot be used as '{role}': such a table has no use for that role"
            raise table.lacks(f"role '{role}'", f"{problem}. Give it another (--column).")
    lines = [("", 0, remark) for remark in table.remarks]
    lines += [(column, 0, known.get(column) or _unread(whole[column])) for column in whole.columns]
    rows = _row_fates(table, used_rows, table.left_out if left_out is None else left_out, other_rows)
    lines += [("", count, fate) for fate, count in rows.items() if count]
    if around := len(table.titles) + len(table.footnotes):
        lines.append(("", 0, f"{counted(around, 'line')} above or under the table: titles and footnotes, not data."))
    return pd.DataFrame([(table.name, *line) for line in lines], columns=list(LEDGER))


def _unread(cells: pd.Series) -> str:
    is_empty = (cells.isna() | cells.isin([""])).all()
    return NOT_USED + ("it is empty" if is_empty else NOT_UNDERSTOOD)


def _row_fates(table: Table, used: ArrayLike | None, left_out: pd.DataFrame, other: str) -> dict[str, int]:
    """A row that holds several figures counts as used if any of them is."""
    rows = table.as_given.cells.index.to_numpy()

    def among(numbers: ArrayLike) -> np.ndarray:
        return np.isin(rows, np.asarray(numbers, dtype=int), kind="table")

    is_present, is_left_out = among(table.cells.index), among(left_out["row"])
    is_used = is_present & ~is_left_out if used is None else among(used)
    is_other = ~is_used & ~is_left_out
    fates = {USED: int(is_used.sum())}
    if len(unused := rows[is_left_out & ~is_used]):
        reasons = left_out.drop_duplicates("row").set_index("row")["reason"][unused].astype("str")
        fates |= {f"left out: {kind}": count for kind, count in kind_of(reasons).value_counts().items()}
    fates[NOT_USED + other] = int((is_other & is_present).sum())
    fates[NOT_USED + "they are titles, repeated headings or labels of blocks"] = int((is_other & ~is_present).sum())
    return fates


def kind_of(reasons: pd.Series) -> pd.Series:
    """Reasons without the region, year or label that each is about."""
    return reasons.str.replace(r"^.*, \d{4}: ", "", regex=True).str.replace(r"^'.*' (is|has) ", r"it \1 ", regex=True)


def whole_file(name: str, fate: str) -> pd.DataFrame:
    return pd.DataFrame([(name, "", 0, fate)], columns=list(LEDGER))


def with_rows_unused(ledger: pd.DataFrame, count: int, reason: str) -> pd.DataFrame:
    """One file's ledger, after some rows that were read turn out to have no use."""
    if not count:
        return ledger
    is_used = ledger["fate"] == USED
    fewer = ledger.assign(rows=ledger["rows"].mask(is_used, ledger["rows"] - count))
    return pd.concat([fewer, ledger[is_used].assign(rows=count, fate=NOT_USED + reason)], ignore_index=True)


def with_more_rows(ledger: pd.DataFrame, count: int, left_out: pd.DataFrame) -> pd.DataFrame:
    """The ledger of a long file's first part, with `count` later rows, of which some are `left_out`."""
    kinds = kind_of(left_out["reason"].astype("str")).value_counts()
    fates = {USED: count - len(left_out)} | {f"left out: {kind}": rows for kind, rows in kinds.items()}
    later = pd.DataFrame({"file": ledger["file"].iloc[0], "column": "", "rows": fates.values(), "fate": fates.keys()})
    lines = pd.concat([ledger, later]).groupby(["file", "column", "fate"], sort=False, as_index=False)
    return lines.sum()[list(LEDGER)]


def joined(ledgers: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([ledger for ledger in ledgers if len(ledger)] or [no_ledger()], ignore_index=True)


def ledger_lines(ledger: pd.DataFrame) -> Iterator[str]:
    """The ledger in sentences, with the columns of one fate together."""
    for (file, fate), lines in ledger.groupby(["file", "fate"], sort=False):
        columns = [f"'{column}'" for column in lines["column"] if column]
        if columns:
            yield f"{file}, {'column' if len(columns) == 1 else 'columns'} {some(columns, len(columns))}: {fate}."
        elif count := int(lines["rows"].sum()):
            yield f"{file}, {counted(count, 'row')}: {fate}."
        else:
            yield f"{file}: {fate}"
