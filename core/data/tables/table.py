"""A table with its headings found, and its columns as numbers, dates, years or text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import inf
from typing import Self

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from ...errors import DataError
from ..contents import LEFT_OUT
from ..missing import MARKS
from ..variables import describe, unit_factor
from .cells import Ambiguous, CellError, as_text, key, text_of
from .dates import DAY, GROUPED_YEAR, harvest_year, parse_dates, parse_years
from .numbers import LOOKS_NUMERIC, marks_shown, parse_numbers, tidy, without_flag, without_sentinels
from .options import Layout, TableOptions

SAMPLE_ROWS = 500
UNIT_AFTER = re.compile(r"\d\s*([^\d\s.,+-][^.,]*)$")


LaterPart = Callable[[], "Table | None"]
"""Reads one part of a long file. None if it has no rows."""


class NoRows(DataError):
    """A file or sheet that is empty, or has only its headings."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """The file, with its sheet if it has several."""
    cells: pd.DataFrame
    """The cells under the file's own headings, indexed by the row number that a spreadsheet shows."""
    titles: tuple[str, ...] = ()
    footnotes: tuple[str, ...] = ()
    separator: str = ""
    options: TableOptions = field(default_factory=TableOptions)
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT))
    """Rows among the data that were set aside, such as totals."""
    whole: "Table | None" = None
    """The table that these rows were picked from, whose other rows still show how it writes its numbers."""
    as_read: pd.DataFrame | None = None
    """The cells before any was renamed or set aside, which the ledger must account for."""
    originals: Mapping[str, str] = field(default_factory=dict)
    """The file's own heading of each column that has been given another."""
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The parts of each heading that spans several rows."""
    fates: Mapping[str, str] = field(default_factory=dict)
    """What became of the columns that are gone, by the file's own headings."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The role of each column that the user gave one."""
    layout: Layout | None = None
    """What is remembered of these headings."""
    remarks: tuple[str, ...] = ()
    """What was assumed in order to read the file at all, such as its encoding."""
    later_parts: Callable[[], Iterator[LaterPart]] | None = None
    """Where `cells` are only the start of a long table of daily weather, the rest of it."""

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def notes(self) -> list[str]:
        return [f"{self.name}: {remark}" for remark in self.remarks]

    @property
    def as_given(self) -> "Table":
        """The cells under the file's own headings, before any was set aside."""
        return Table(self.name, self.cells if self.as_read is None else self.as_read)

    @property
    def headings(self) -> tuple[str, ...]:
        """What a layout is remembered by: the file's headings in any order, case and punctuation."""
        return tuple(sorted(map(key, self.as_given.columns)))

    def own(self, column: str) -> str:
        """A column's heading as the file has it."""
        return self.originals.get(column, column)

    def unit_of(self, column: str) -> str:
        """The unit in brackets at the end of a heading, or nothing."""
        found = re.search(r"[(\[]([^()]+)[)\]]$", column)
        return found[1].strip() if found else ""

    def factor(self, column: str, name: str, unit: str = "") -> float:
        """What brings a column from the unit in its heading to `unit`, by default that of the variable `name`."""
        own, wanted = self.unit_of(column), unit or describe(name).unit
        factor = unit_factor(own, wanted)
        if factor is None and own and wanted and column in self.roles and key(own) != key(wanted):
            raise self.lacks(f"way from '{own}' to {wanted}", f"Give '{self.own(column)}' in {wanted}.")
        return factor or 1.0

    def renamed(self, headings: Mapping[str, str]) -> Self:
        originals = {**self.originals, **{new: self.own(old) for old, new in headings.items()}}
        return replace(self, cells=self.cells.rename(columns=headings), originals=originals)

    def less(self, columns: Iterable[str], reason: str) -> Self:
        """The table without some columns, which the ledger lists with the reason."""
        if not (gone := list(columns)):
            return self
        fates = {**self.fates, **dict.fromkeys(map(self.own, gone), f"not used, because {reason}")}
        return replace(self, cells=self.cells.drop(columns=gone), fates=fates)

    def rows(self, keep: pd.Series) -> Self:
        return replace(self, cells=self.cells[keep], whole=self if self.whole is None else self.whole)

    def without(self, drop: pd.Series, reason: str | pd.Series) -> Self:
        """The table less some rows, which join `left_out` with their reason."""
        if not drop.any():
            return self
        reasons = reason if isinstance(reason, str) else reason[drop].to_numpy()
        listed = pd.DataFrame({"file": self.name, "row": self.cells.index[drop], "reason": reasons})
        return replace(self, cells=self.cells[~drop], left_out=pd.concat([self.left_out, listed], ignore_index=True))

    def find(self, *aliases: str) -> str | None:
        """The column with the first of these names, ignoring case, accents, punctuation and a bracketed ending."""
        for column, role in self.roles.items():
            if role in aliases and column in self.cells:
                return column
        wanted = [key(alias).replace("_", "") for alias in aliases]
        return next((columns[name] for columns in self._by_key for name in wanted if name in columns), None)

    @cached_property
    def _by_key(self) -> list[dict[str, str]]:
        """The first column of each key: by whole headings, then by headings without their bracketed ending."""
        whole = {column: column for column in reversed(self.columns)}
        bare = {column: re.sub(r"\s*[(\[].*[)\]]$", "", column) for column in whole}
        return [{key(name).replace("_", ""): column for column, name in names.items()} for names in (whole, bare)]

    def require(self, *aliases: str) -> str:
        column = self.find(*aliases)
        if column is None:
            raise self.lacks(f"'{aliases[0]}' column", f"Head one '{aliases[0]}', or say which it is (--column).")
        return column

    def lacks(self, what: str, fix: str) -> DataError:
        """The file may well have it under a heading that Tiller does not know, so the message does not deny that."""
        shown = ", ".join(map(self.own, self.columns[:15])) + (", …" if len(self.columns) > 15 else "")
        return DataError(f"{self.name}: Tiller recognises no {what}. Its columns are: {shown}. {fix}")

    def error(self, row: int, column: str | None, problem: str) -> DataError:
        place = f"{self.name}, row {row}" + (f", column '{self.own(column)}'" if column else "")
        return DataError(f"{place}: {problem}")

    def text(self, column: str, *, required: bool = False) -> pd.Series:
        """Trimmed text, leading zeros kept, with "" for an empty cell."""
        text = text_of(self.cells[column])
        self._check_filled(column, text == "", required)
        if text.str.startswith('="').any():  # how exports keep a spreadsheet from dropping leading zeros
            text = text.str.replace(r'^="(\d+)"$', r"\1", regex=True)
        # An apostrophe before a formula sign only marks the cell as text, as in Tiller's own downloads.
        return text.str.replace(r"^'([=+@-])", r"\1", regex=True) if text.str.startswith("'").any() else text

    def numbers(
        self, column: str, plausible: tuple[float, float] | None = None, *, required: bool = False
    ) -> pd.Series:
        """Floats, with NaN for missing marks. The `plausible` range only helps to settle a figure such as 1.234."""
        cells = self.cells[column]
        limits = plausible or describe(key(column)).plausible
        if is_numeric_dtype(cells):
            values = cells.astype(float)
            is_sound = not values.abs().eq(inf).any()  # only a fault needs the slower way, which finds its row
            values = without_sentinels(values) if is_sound else self._parse(column, values, without_sentinels)
        else:
            stored = _stored_numbers(cells)
            typed = text_of(cells).mask(stored.notna(), "") if cells.dtype == object else text_of(cells)
            values = self._parse(column, typed, lambda text: self._figures(_less_unit(text, column), limits))
            values = values.fillna(without_sentinels(stored)) if cells.dtype == object else values
        self._check_filled(column, values.isna(), required)
        return values

    def dates(self, column: str, *, required: bool = False) -> pd.Series:
        """Days as datetime64[us], with NaT for missing marks."""
        cells = self.cells[column]
        if is_datetime64_any_dtype(cells):
            days = cells.dt.tz_localize(None).dt.normalize().astype(DAY)
        else:
            days = self._parse(column, text_of(cells), self._days)
        self._check_filled(column, days.isna(), required)
        return days

    def years(self, column: str) -> pd.Series:
        """Harvest years as integers. The season 1969/70 is 1970."""
        years = self._parse(column, self.text(column), parse_years)
        self._check_filled(column, years.isna(), True)
        return years.astype(int)

    def is_numeric(self, column: str) -> bool:
        """Whether most of what is written in a column is numbers, so that other text in it is a slip."""
        cells = self.cells[column]
        if is_numeric_dtype(cells):
            return True
        sample = cells.iloc[:: max(1, len(cells) // SAMPLE_ROWS)].to_list()
        written = Counter(text for text in map(as_text, sample) if text.lower() not in MARKS)
        figures = sum(count for text, count in written.items() if _is_figure(text, column))
        return not written or figures > written.total() / 2

    def is_year(self, column: str) -> bool:
        """Whether nearly all that is written in a column is years or seasons."""
        labels = [label for label in self.text(column).unique()[:200] if label]
        years = [harvest_year(re.sub(GROUPED_YEAR, r"\1\2", label)) for label in labels]
        return sum(year is not None for year in years) > 0.8 * len(labels)

    def _parse(self, column: str, cells: pd.Series, parser: Callable[[pd.Series], pd.Series]) -> pd.Series:
        """Parses each distinct value once, which is what makes long weather tables quick."""
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        try:
            parsed = parser(pd.Series(distinct))
        except CellError as error:
            row = (cells == error.value).idxmax()
            raise self.error(row, column, f"'{as_text(error.value)[:60]}' {error}") from None
        return pd.Series(parsed.to_numpy()[codes], index=cells.index, name=column)

    def _figures(self, text: pd.Series, limits: tuple[float, float]) -> pd.Series:
        try:
            return parse_numbers(text, self.options.decimal)
        except Ambiguous as doubt:
            readings = [parse_numbers(text, mark) for mark in ".,"]
            possible = [values for values in readings if values.dropna().between(*limits).mean() > 0.5]
            if len(possible) == 1 and limits != (-inf, inf):
                return possible[0]
            if self._decimal_elsewhere:
                return readings[".,".index(self._decimal_elsewhere)]
            if self.separator == "," and "." in str(doubt.value):
                return readings[0]
            raise

    @cached_property
    def _decimal_elsewhere(self) -> str | None:
        """The decimal mark of the table's other cells, if they agree."""
        if self.whole is not None:
            return self.whole._decimal_elsewhere
        sample = self.cells.iloc[:: max(1, len(self) // SAMPLE_ROWS)]
        written = [text_of(cells)[_stored_numbers(cells).isna()] for _, cells in sample.items()]
        shown = marks_shown(tidy(pd.Series(pd.concat(written).unique())))
        return next(iter(shown)) if len(shown) == 1 else None

    def _days(self, text: pd.Series) -> pd.Series:
        return parse_dates(text, self.options.day_first)

    def _check_filled(self, column: str, empty: pd.Series, required: bool) -> None:
        if required and empty.any():
            raise self.error(empty.idxmax(), column, "a value is missing. Fill it in, or delete the row.")


def _stored_numbers(cells: pd.Series) -> pd.Series:
    """The cells that a workbook holds as numbers, which no decimal mark can change."""
    if cells.dtype != object:
        return pd.Series(float("nan"), index=cells.index)
    return cells.where(cells.map(lambda cell: isinstance(cell, int | float))).astype(float)


@lru_cache(maxsize=10_000)
def _is_figure(text: str, heading: str) -> bool:
    return bool(LOOKS_NUMERIC.fullmatch(without_flag(text.removesuffix(_unit_after(text, heading)).strip())))


def _unit_after(text: str, heading: str) -> str:
    """The "t/ha" of "3.2 t/ha", where the heading names that same unit."""
    unit = UNIT_AFTER.search(text)
    return unit[1] if unit and key(unit[1]) and f"_{key(heading)}".endswith(f"_{key(unit[1])}") else ""


def _less_unit(text: pd.Series, heading: str) -> pd.Series:
    unit = next(filter(None, (_unit_after(cell, heading) for cell in text.head(20))), "")
    return text.str.removesuffix(unit).str.strip() if unit else text
