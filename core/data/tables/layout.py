"""Tells a grid's headings and data from its titles, footnotes, blank rows and totals."""

import re
from collections import Counter
from dataclasses import replace
from itertools import accumulate

import pandas as pd

from ...errors import DataError
from .cells import MISSING, TOTAL, as_text, key, text_of
from .dates import harvest_year
from .table import Table, TableOptions

HEAD_ROWS = 200
FIGURE = re.compile(r"[-+−(]?[.,]?\d[\d\s.,:/'TZ+eE)-]*")


def lay_out(name: str, grid: pd.DataFrame, options: TableOptions, separator: str = "") -> Table:
    filled = pd.DataFrame({column: cells != "" for column, cells in grid.items()}, index=grid.index)
    counts = filled.sum(axis=1)
    if not counts.any():
        raise DataError(f"{name} is empty.")
    head = {row: [as_text(cell) for cell in grid.loc[row]] for row in grid.index[counts > 0][:HEAD_ROWS]}
    first, last, headings = _headings(name, head, options.header_row)
    body = (counts > 0) & (grid.index > last)
    end = _last_data_row(grid, counts[body], len([heading for heading in headings if heading]))
    footnotes = tuple(_line(grid.loc[row]) for row in grid.index[body & (grid.index > end)][:HEAD_ROWS])
    body &= grid.index <= end
    if not body.any():
        raise DataError(f"{name} has headings but no rows under them.")
    used = [column for column, heading in enumerate(headings) if heading or filled.loc[body, column].any()]
    cells = grid.loc[body, used].set_axis(_distinct([headings[c] or f"Column {c + 1}" for c in used]), axis=1)
    titles = tuple(_line(grid.loc[row]) for row in head if row < first)
    table = _without_interruptions(Table(name, cells, titles, footnotes, separator, options), head[last][used[0]])
    if separator:
        _check_spill(table, [column for column, c in zip(table.columns, used, strict=True) if not any(headings[c:])])
    return table


def _line(cells: pd.Series) -> str:
    return " ".join(text for text in map(as_text, cells) if text)


def _could_head(cells: list[str]) -> bool:
    """Whether a row holds only words, or words and a run of years."""
    given = [cell for cell in cells if cell]
    figures = [cell for cell in given if FIGURE.fullmatch(cell)]
    if sum(cell.lower() in MISSING - {"x", "na"} for cell in given) > len(given) / 3:
        return False
    return not figures or (len(figures) > 1 and all(harvest_year(figure) for figure in figures))


def _headings(name: str, head: dict[int, list[str]], chosen: int | None) -> tuple[int, int, list[str]]:
    """The first and last heading rows, and one heading for each column."""
    if chosen is not None and chosen not in head:
        raise DataError(f"{name} has no headings in row {chosen}. Choose another row.")
    first = last = chosen or _main_heading_row(name, head)
    headings = list(head[first])
    headings[0] = headings[0].lstrip("#\ufeff ")
    above, below = head.get(first - 1), head.get(first + 1)
    named = [heading for heading in headings if heading]
    if below and _continues_headings(below, [cells for row, cells in head.items() if row > first + 1]):
        headings, last = _stacked(headings, below), first + 1
    elif (
        above and sum(map(bool, above)) > 1 and _could_head(above) and (len(set(named)) < len(named) or not headings[0])
    ):
        repeated = Counter(named)
        stacked = _stacked(above, headings)
        headings = [own if repeated[own] == 1 else both for own, both in zip(headings, stacked, strict=True)]
        first -= 1
    return first, last, [" ".join(heading.split()) for heading in headings]


def _main_heading_row(name: str, head: dict[int, list[str]]) -> int:
    """The first row of words that is about as wide as the table."""
    widths = {row: sum(map(bool, cells)) for row, cells in head.items()}
    usual = Counter(widths.values()).most_common(1)[0][0]
    candidates: dict[int, int] = {}
    for row, cells in head.items():
        if _could_head(cells):
            candidates[row] = widths[row] + (not cells[0] and widths[row] > 1)
        elif widths[row] >= usual and max(candidates.values(), default=0) >= usual:
            break
    if not candidates or max(candidates.values()) < usual / 2:
        raise DataError(f"{name} has no row of headings. Put each column's name above it.")
    widest = min(max(candidates.values()), max(widths.values()))
    return next(row for row, width in candidates.items() if width >= widest)


def _continues_headings(cells: list[str], later: list[list[str]]) -> bool:
    """Whether a row has only words (units, sub-headings) where the rows after it have figures."""
    numeric = [
        column
        for column in range(len(cells))
        if sum(bool(FIGURE.fullmatch(row[column])) for row in later) > sum(bool(row[column]) for row in later) / 2
    ]
    words = [cells[column] for column in numeric if cells[column].lower() not in MISSING]
    is_unit = any(re.search(r"[^\W\d]|%", word) for word in words) and _could_head([c for c in cells if c != "-"])
    return is_unit and sum(map(bool, cells[1:])) > 0


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Two heading rows as one. A merged cell above reaches over the columns to its right."""
    spread = accumulate(upper, lambda left, cell: cell or left)
    subs = [sub.strip("()[]") if sub.lower() not in MISSING else "" for sub in lower]
    subs = ["" if f"_{key(own)}".endswith(f"_{key(sub)}") else sub for own, sub in zip(upper, subs, strict=True)]
    return [f"{top} ({sub})" if top and sub else own or sub for own, top, sub in zip(upper, spread, subs, strict=True)]


def _distinct(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for heading in headings:
        seen[heading] += 1
        names.append(heading if seen[heading] == 1 else f"{heading} #{seen[heading]}")
    return names


def _last_data_row(grid: pd.DataFrame, counts: pd.Series, width: int) -> int:
    """The last row before the footnotes: lone sentences, or a narrower block of words after the figures."""
    tail = {row: [as_text(cell) for cell in grid.loc[row] if cell != ""] for row in counts.index[-HEAD_ROWS:]}
    with_figures = [row for row, cells in tail.items() if any(FIGURE.fullmatch(cell) for cell in cells)]
    numeric = len(with_figures) > len(tail) / 4
    for row, cells in reversed(tail.items()):
        labelled = cells[0].endswith(":") or re.match(r"(?i)(notes?|sources?|quelle|fuente)\b|[#*©]", cells[0])
        wordy = numeric and row not in with_figures and not any(cell.lower() in MISSING for cell in cells[1:])
        if not (width > 1 and (labelled or (wordy and len(cells) < width))):
            return _before_legend(tail, row, width)
    return int(counts.index[0]) - 1 if len(counts) else 0


def _before_legend(tail: dict[int, list[str]], end: int, width: int) -> int:
    """A closing block that starts, after a blank row, with a lone label is a legend whatever else it holds."""
    rows = [row for row in tail if row <= end]
    for before, row in zip(rows[-2::-1], rows[::-1], strict=False):
        if len(tail[row]) > min(2, width - 1):
            break
        if row - before > 1 and len(tail[row]) == 1 and not FIGURE.fullmatch(tail[row][0]):
            return before
    return end


def _without_interruptions(table: Table, first_heading: str) -> Table:
    """Sets aside comments, rules, repeated headings and totals."""
    label = text_of(table.cells.iloc[:, 0])
    for position in range(1, min(3, len(table.columns))):
        if (label == "").any():
            label = label.mask(label == "", text_of(table.cells.iloc[:, position]))
    reasons = {text: reason for text in label.unique() if (reason := _interruption(text, first_heading))}
    drop = label.isin(list(reasons))
    if drop.all():
        return table
    shorter = table.without(drop, label[drop].map(reasons).reindex(label.index))
    return replace(shorter, left_out=shorter.left_out.query("reason != 'decoration'"))


def _interruption(label: str, first_heading: str) -> str | None:
    if label[:1].isdigit() or not label:
        return None
    if label == first_heading or re.fullmatch(r"[-=_*]{3,}|#( .*)?", label):
        return "decoration"
    return f"'{label}' is a total" if TOTAL.fullmatch(label.lower().rstrip(":")) else None


def _check_spill(table: Table, unheaded: list[str]) -> None:
    """A cell beyond the last heading means that a separator inside a value has pushed the row out of line."""
    for column in unheaded:
        spilt = table.text(column) != ""
        if spilt.any():
            fix = f"If a value holds '{table.separator}', put it in quotation marks; otherwise add the missing heading."
            raise table.error(spilt.idxmax(), None, f"there are more values than headings. {fix}")
