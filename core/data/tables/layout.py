"""Tells a grid's headings and data from its titles, footnotes, blank rows and totals."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from typing import cast

import pandas as pd

from ...errors import DataError
from ..missing import MARKS
from .cells import TOTAL, as_text, key, text_of
from .dates import YEAR, harvest_year
from .numbers import without_flag
from .options import TableOptions
from .table import NoRows, Table

BLOCK_TITLE = "Title of the block"
HEAD_ROWS = 200
MOST_HEADING_ROWS = 4
FEWEST_DATES_ACROSS = 3
UNITS_LABEL = re.compile(r"(?i)\W*(units?|einheit|unit[eé]s?|unidad(es)?|text|code|name|id)?\W*")
NEEDS_ITS_GROUP = re.compile(r"(?i)\W*(min|max|mm|in|(mj|k?j|k?wh?)/\S+)\W*( \(.*\))?")
FIGURE = re.compile(r"[-+−(]?[.,]?\d[\d\s.,:/'TZ+eE)-]*")


def lay_out(name: str, grid: pd.DataFrame, options: TableOptions, separator: str = "") -> Table:
    filled = pd.DataFrame({column: cells != "" for column, cells in grid.items()}, index=grid.index)
    in_use = filled.to_numpy().any(axis=1)
    if not in_use.any():
        raise NoRows(f"{name} is empty.")
    head = _written(grid, grid.index[in_use][:HEAD_ROWS])
    first, last, headings = _headings(name, head, options.header_row)
    body = in_use & (grid.index > _past_column_numbers(head, last))
    end = _last_data_row(
        _written(grid, grid.index[body][-HEAD_ROWS:]), len([heading for heading in headings if heading])
    )
    footnotes = tuple(map(_line, _written(grid, grid.index[body & (grid.index > end)]).values()))
    body &= grid.index <= end
    if not body.any():
        raise NoRows(f"{name} has headings but no rows under them.")
    used = [column for column, heading in enumerate(headings) if heading or filled.loc[body, column].any()]
    cells = grid.loc[body, used].set_axis(distinct_headings([headings[c] or f"Column {c + 1}" for c in used]), axis=1)
    titles = tuple(_line(head[row]) for row in head if row < first)
    stacked = _parts([head[row] for row in range(first, last + 1)])
    levels = {column: tuple(stacked[position]) for column, position in zip(cells.columns, used, strict=True)}
    table = Table(name, cells, titles, footnotes, separator, options, levels=levels, as_read=cells)
    above = [[head[row][column] for row in head if row <= last] for column in used]
    table = _without_interruptions(table, above)
    if separator:
        _check_spill(table, [column for column, c in zip(cells.columns, used, strict=True) if not any(headings[c:])])
    return table


def _written(grid: pd.DataFrame, rows: pd.Index) -> dict[int, list[str]]:
    return {row: list(map(as_text, cells)) for row, cells in zip(rows, grid.loc[rows].to_numpy(), strict=True)}


def _line(cells: list[str]) -> str:
    return " ".join(filter(None, cells))


def _is_figure(cell: str) -> bool:
    return bool(FIGURE.fullmatch(without_flag(cell)))


def _could_head(cells: list[str]) -> bool:
    """Whether a row holds only words, or words and a run of years."""
    given = [cell for cell in cells if cell]
    if sum(cell.lower() in MARKS - {"x", "na"} for cell in given) > len(given) / 3:
        return False
    figures = list(filter(_is_figure, given))
    all_years = all(harvest_year(figure) or YEAR.fullmatch(figure) for figure in figures)
    return not figures or (all_years and sum(bool(harvest_year(cell) or YEAR.match(cell)) for cell in given) > 1)


def _past_column_numbers(head: dict[int, list[str]], last: int) -> int:
    """The last row above the data. Yearbooks number their columns under the headings: (1), (2), (3)."""
    below = [row for row in head if row > last][:2]
    if len(below) < 2:
        return last
    cells, following = ([cell.strip("()-") for cell in head[row]] for row in below)
    counted = [cell for cell in cells if cell and cell not in "ABАБ"]
    counts = len(cells) > 2 and len(counted) > 1 and counted == [str(number + 1) for number in range(len(counted))]
    over_names = any(
        len(own) == 1 and len(under) > 2 and not _is_figure(under) for own, under in zip(cells, following, strict=True)
    )
    return below[0] if counts and over_names else last


def _headings(name: str, head: dict[int, list[str]], chosen: int | None) -> tuple[int, int, list[str]]:
    """The first and last heading rows, and one heading for each column."""
    if chosen is not None and chosen not in head:
        raise DataError(f"{name} has no headings in row {chosen}. Choose another row.")
    first = last = chosen or _main_heading_row(name, head)
    while last - first < MOST_HEADING_ROWS and _continues_headings(head, last + 1):
        last += 1
    headings = _stacked([head[row] for row in range(first, last + 1)])
    while not chosen and last - first < MOST_HEADING_ROWS and _heads_groups(head.get(first - 1), headings):
        first -= 1
        # A heading that is already its own needs nothing from the row above.
        repeated, stacked = Counter(filter(None, headings)), _stacked([head[row] for row in range(first, last + 1)])
        headings = [
            own if repeated[own] == 1 and not NEEDS_ITS_GROUP.fullmatch(own) else both
            for own, both in zip(headings, stacked, strict=True)
        ]
    return first, last, [" ".join(heading.split()) for heading in (headings[0].lstrip("#\ufeff "), *headings[1:])]


def _heads_groups(above: list[str] | None, headings: list[str]) -> bool:
    """Whether the row above the headings is needed to tell columns apart, and is no mere title."""
    named = list(filter(None, headings))
    incomplete = len(set(named)) < len(named) or not headings[0]
    return bool(above and incomplete and any(above[1:]) and _could_head(above))


def _main_heading_row(name: str, head: dict[int, list[str]]) -> int:
    """The first row of words that is about as wide as the table."""
    widths = {row: sum(map(bool, cells)) for row, cells in head.items()}
    of_data = Counter(widths[row] for row, cells in head.items() if not _could_head(cells)) or Counter(widths.values())
    usual = max(of_data, key=lambda width: (of_data[width] * width, width))
    candidates: dict[int, int] = {}
    for row, cells in head.items():
        if _could_head(cells):
            candidates[row] = widths[row] + (not cells[0] and widths[row] > 1)
        elif widths[row] >= usual and max(candidates.values(), default=0) >= usual:
            break
    if not candidates or max(candidates.values()) < usual / 2:
        for row, below in pairwise(head):
            if _dates_in(head[row]) >= FEWEST_DATES_ACROSS and not _dates_in(head[below]):
                return row
        raise DataError(f"{name} has no row of headings. Put each column's name above it.")
    widest = min(max(candidates.values()), max(widths.values()))
    return next(row for row, width in candidates.items() if width >= widest)


def _dates_in(cells: list[str]) -> int:
    return sum(bool(re.fullmatch(r"(19|20)\d\d[-/.]?[01]\d([-/.]?[0-3]\d)?", cell)) for cell in cells)


def _continues_headings(head: dict[int, list[str]], row: int) -> bool:
    """Whether a row has only words (units, sub-headings) where the rows after it have figures."""
    if row not in head:
        return False
    cells, later = head[row], [cells for number, cells in head.items() if number > row and not _could_head(cells)]
    numeric = [
        column
        for column in range(len(cells))
        if sum(_is_figure(row[column]) for row in later) > sum(row[column].lower() not in MARKS for row in later) / 2
    ]
    if not any(cells[1:]) or not _could_head([cell for cell in cells if cell != "-"]):
        return False
    words = [cells[column] for column in numeric if cells[column].lower() not in MARKS]
    above = [head[row - 1][column] for column in numeric]
    if words and len(set(above)) < len(above):
        return True
    # A row that has a label of its own is data with a slip in it.
    is_labelled = 0 not in numeric and not (cells[0] == head[row - 1][0] or UNITS_LABEL.fullmatch(cells[0]))
    return not is_labelled and any(re.search(r"[^\W\d]|%", word) for word in words)


def _stacked(rows: list[list[str]]) -> list[str]:
    """Heading rows as one: "Wheat (Yield, t/ha)"."""
    return [f"{parts[0]} ({', '.join(parts[1:])})" if len(parts) > 1 else "".join(parts) for parts in _parts(rows)]


def _parts(rows: list[list[str]]) -> list[list[str]]:
    """What the heading rows say of each column. A merged cell reaches over the sub-headings to its right."""
    spread = [list(cells) for cells in rows]
    for level, column in product(range(len(rows)), range(1, len(rows[0]))):
        if not any(cells[column] for cells in rows[: level + 1]):
            spread[level][column] = spread[level][column - 1]
    headings = []
    for column, own in enumerate(zip(*rows, strict=True)):
        given = [level for level, cell in enumerate(own) if cell and (level == 0 or cell.lower() not in MARKS)]
        parts: list[str] = []
        for cells in spread[: max(given, default=-1) + 1]:
            part = re.sub(r"^[(\[]([^()]*)[)\]]$", r"\1", cells[column]) if parts else cells[column]
            if part and not (parts and f"_{key(parts[-1])}".endswith(f"_{key(part)}")):
                parts.append(part)
        headings.append(parts)
    return headings


def distinct_headings(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for heading in headings:
        seen[heading] += 1
        names.append(heading if seen[heading] == 1 else f"{heading} #{seen[heading]}")
    return names


def _last_data_row(last_rows: dict[int, list[str]], width: int) -> int:
    """The last row before the footnotes."""
    tail = {row: list(filter(None, cells)) for row, cells in last_rows.items()}
    numeric = sum(any(map(_is_figure, cells)) for cells in tail.values()) > len(tail) / 4
    rows = [row for row in tail if width == 1 or not _is_footnote(tail[row], numeric)]
    # Under a blank row and a line of words, such as "Symbols:", all is a legend unless figures follow.
    with_figures = [row for row in tail if any(map(_is_figure, tail[row][1:]))]
    for before, row in pairwise(tail if numeric and with_figures else ()):
        if row > with_figures[-1] and row - before > 1 and len(tail[row]) == 1:
            rows = [kept for kept in rows if kept < row]
            break
    # A narrow closing block of words, set off by a blank row, is a legend.
    for before, row in zip(rows[-2::-1], rows[::-1], strict=False):
        if not numeric or len(tail[row]) >= width or any(map(_is_figure, tail[row])):
            break
        if row - before > 1:
            return before
    return rows[-1] if rows else 0


def _is_footnote(cells: list[str], among_figures: bool) -> bool:
    if cells[0].endswith(":") or cells[0].startswith(("#", "*", "©")):
        return True
    if re.match(r"(?i)(notes?|sources?|quelle|fuente)\b", cells[0]):
        return sum(map(_is_figure, cells)) < 2  # a row of figures is for a place such as Fuente Álamo
    is_prose = len(cells) == 1 or (len(cells[0].split()) > 2 and cells[1].lower() not in MARKS)
    return among_figures and is_prose and not any(map(_is_figure, cells))


def _without_interruptions(table: Table, above: list[list[str]]) -> Table:
    """Sets aside comments, rules, repeated headings and totals. `above` has each column's cells over the data."""
    first_heading = above[0][-1]
    label = text_of(table.cells.iloc[:, 0])
    for position in range(1, min(3, len(table.columns))):
        if (label == "").any():
            label = label.mask(label == "", text_of(table.cells.iloc[:, position]))
    reasons = {text: reason for text in label.unique() if (reason := _interruption(text, first_heading))}
    if not reasons:
        return table
    drop = label.isin(list(reasons))
    if drop.all():
        return table
    if (label == first_heading).any():
        _check_same_headings(table, drop & (label == first_heading), above)
        table, between = _with_block_titles(table, label == first_heading)
        drop |= between
    shorter = table.without(drop, label[drop].map(reasons).reindex(label.index).fillna("decoration"))
    return replace(shorter, left_out=shorter.left_out.query("reason != 'decoration'"))


def _check_same_headings(table: Table, is_heading: pd.Series, above: list[list[str]]) -> None:
    """Tables that were joined end to end are read under the first one's headings, so theirs must agree."""
    for row, cells in table.cells[is_heading].drop_duplicates().iterrows():
        for own, again in zip(above, map(as_text, cells), strict=True):
            first = own[-1]
            if first and again and key(again) not in map(key, own):
                problem = f"the headings come again, but with '{again}' in place of '{first}'."
                fix = "Give every part the same columns in the same order, or save each as a file of its own."
                raise table.error(cast(int, row), None, f"{problem} {fix}")


def _with_block_titles(table: Table, is_heading: pd.Series) -> tuple[Table, pd.Series]:
    """Tables set one under another become one, with a column for what their titles differ in.

    It also marks the lines of words between them.
    """
    text = table.cells.apply(text_of)
    lines = text.iloc[:, 0].str.lstrip("\ufeff")
    is_line = (lines != "") & ((text != "").sum(axis=1) == 1) & ~is_heading
    is_data = ~is_line & ~is_heading
    gap = is_data.cumsum()
    between = is_line & gap.isin(gap[is_heading])
    block = (is_data & gap.isin(gap[is_heading] + 1)).cumsum()
    titles = [list(table.titles), *([] for _ in range(block.max()))]
    for number, found in lines[between].groupby(block[between] + 1):
        titles[number] = list(found)[-len(table.titles) :]
    shared = set.intersection(*map(set, titles))
    own = {number: " ".join(line for line in found if line not in shared) for number, found in enumerate(titles)}
    if not table.titles or not all(own.values()):
        return table, between & lines.isin([*table.titles, *table.footnotes])
    cells = table.cells.assign(**{BLOCK_TITLE: block.map(own).astype("str")})
    return replace(table, cells=cells, titles=tuple(line for line in table.titles if line in shared)), between


def _interruption(label: str, first_heading: str) -> str | None:
    if label[:1].isdigit() or not label:
        return None
    if label == first_heading or re.fullmatch(r"[-=_*]{3,}|#( .*)?", label):
        return "decoration"
    return f"'{label}' is a total" if TOTAL.fullmatch(label.lower().rstrip(":")) else None


def _check_spill(table: Table, unheaded: list[str]) -> None:
    """A figure beyond the last heading means that a separator inside a value has pushed the row out of line."""
    for column in unheaded:
        spilt = table.text(column).str.fullmatch(FIGURE.pattern)
        if spilt.any():
            fix = f"If a value holds '{table.separator}', put it in quotation marks; otherwise add the missing heading."
            raise table.error(spilt.idxmax(), None, f"there are more values than headings. {fix}")
