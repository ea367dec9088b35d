"""Finding the faults of a weather record, mending the small ones and naming all of them with their dates."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import counted
from ..compact import GrowingColumns, in_blocks, is_long, widened
from ..contents import RADIATION, WEATHER
from ..missing import are_weather_codes
from ..variables import WETTEST_MONTH_MM, describe
from .record import GAP_FILLED, REPAIR_COLUMNS, VARIABLES, Weather

LONGEST_FILLED_DAYS = 5
WRONG_UNIT_SHARE = 0.05
DATES_IN_A_NOTE = 4
ROWS_LOOKED_AT = 100_000


@dataclass
class _Rows:
    """The rows as arrays, sorted by place and time. A `step` counts days, or months, from 1970."""

    name: str
    unit: str
    labels: np.ndarray
    place: np.ndarray
    step: np.ndarray
    row: np.ndarray
    values: dict[str, np.ndarray]
    length: np.ndarray
    """How many steps each row covers."""
    repairs: list[pd.DataFrame] = field(default_factory=list)
    left_out: list[pd.DataFrame] = field(default_factory=list)

    def take(self, index: np.ndarray) -> None:
        self.place, self.step, self.row = self.place[index], self.step[index], self.row[index]
        self.length = self.length[index]
        self.values = {column: values[index] for column, values in self.values.items()}

    def dates(self, step: np.ndarray) -> np.ndarray:
        return step.astype(f"datetime64[{self.unit}]").astype("datetime64[us]")

    def report_spans(self, place: np.ndarray, first: np.ndarray, last: np.ndarray, what: str) -> None:
        if len(place):
            start, end = self.dates(first), self.dates(last + 1) - np.timedelta64(1, "D")
            days = (end - start) // np.timedelta64(1, "D") + 1
            columns = (self.labels[place], start, end, days, what)
            self.repairs.append(pd.DataFrame(dict(zip(REPAIR_COLUMNS, columns, strict=True))))

    def report(self, faulty: np.ndarray, what: str) -> None:
        """List the marked rows as runs of consecutive days."""
        place, step = self.place[faulty], self.step[faulty]
        if len(place):
            breaks = (np.diff(place) != 0) | (np.diff(step) > 1)
            starts, ends = np.r_[True, breaks], np.r_[breaks, True]
            self.report_spans(place[starts], step[starts], step[ends], what)

    def drop(self, unwanted: np.ndarray, reason: str) -> None:
        if unwanted.any():
            rows = self.row[unwanted & (self.row >= 0)]
            self.left_out.append(pd.DataFrame({"file": self.name, "row": rows, "reason": reason}))
            self.take(~unwanted)

    def steps_to_next(self) -> np.ndarray:
        """For each row but the last, how far on the next row is; −1 where that belongs to another place."""
        return np.where(np.diff(self.place) == 0, np.diff(self.step), -1)


def check_weather(
    table: pd.DataFrame, name: str, *, key: str = "region", monthly: bool = False, is_fragment: bool = False
) -> Weather:
    """Checked weather from `date`, variables in our units and perhaps `key`. The index holds the file's row numbers."""
    variables = [column for column in VARIABLES if column in table and _has_values(table[column], monthly)]
    place, labels = _numbered_places(table, key)
    floats = np.float32 if is_long(table) else np.float64
    columns = GrowingColumns()
    repairs: list[pd.DataFrame] = []
    left_out: list[pd.DataFrame] = []
    for block in _whole_places(place):
        record = _sorted_record(table.iloc[block], name, place[block], labels, monthly)
        _mend(record, variables, monthly)
        if not is_fragment:
            if not monthly:
                _fill_short_gaps(record)
            _drop_long_gaps(record)
        values = {column: values.astype(floats) for column, values in record.values.items()}
        lengths = {"days": record.length} if "days" in table else {}
        columns.add({key: record.place, "date": record.dates(record.step)} | values | lengths)
        repairs += record.repairs
        left_out += record.left_out
    if not len(columns.arrays["date"]):
        raise DataError(f"{name} has no row with all of {', '.join(_needed(variables))}. Put each day's on one row.")

    places = pd.Categorical.from_codes(columns.arrays.pop(key), pd.Index(labels, dtype="str"), validate=False)
    checked = pd.DataFrame(columns.arrays, copy=False)
    if key in table:
        checked.insert(0, key, places if is_long(table) else places.categories.array.take(places.codes))
    weather = Weather(name=name, table=checked, monthly=monthly, is_fragment=is_fragment)
    if repairs:
        weather = replace(weather, repairs=pd.concat(repairs, ignore_index=True))
    if left_out:
        weather = replace(weather, left_out=pd.concat(left_out, ignore_index=True))
    return replace(weather, notes=tuple(repair_notes(name, weather.repairs)))


def _numbered_places(table: pd.DataFrame, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place as a number, and the sorted labels that the numbers stand for."""
    if key not in table:
        return np.zeros(len(table), np.int8), np.array([""], dtype=object)
    places = table[key].astype("category")
    places = places.cat.reorder_categories(places.cat.categories.sort_values())
    return places.cat.codes.to_numpy(), places.cat.categories.to_numpy(object)


def _whole_places(place: np.ndarray) -> Iterator[slice | np.ndarray]:
    """The rows in blocks of whole places, so that a long table is never copied at once."""
    counts = pd.Series(place, copy=False).value_counts().reindex(range(int(place.max()) + 1), fill_value=0).to_numpy()
    is_sorted = (place[1:] >= place[:-1]).all()
    for places in in_blocks(counts):
        if is_sorted:
            yield slice(counts[: places.start].sum(), counts[: places.stop].sum())
        else:
            yield np.flatnonzero((place >= places.start) & (place <= places.stop - 1))


def _sorted_record(table: pd.DataFrame, name: str, place: np.ndarray, labels: np.ndarray, monthly: bool) -> _Rows:
    unit = "M" if monthly and "days" not in table else "D"
    step = table["date"].to_numpy().astype(f"datetime64[{unit}]").astype(np.int64)
    values = {column: widened(table[column].to_numpy()).astype(float) for column in VARIABLES if column in table}
    length = table["days"].to_numpy(np.int64) if "days" in table else np.ones(len(table), np.int8)
    record = _Rows(name, unit, labels, place, step, table.index.to_numpy(np.int64), values, length)
    places_on, steps_on = np.diff(place), np.diff(step)
    if ((places_on < 0) | ((places_on == 0) & (steps_on < 0))).any():
        record.take(np.lexsort((step, place)))
    return record


def _mend(record: _Rows, variables: list[str], monthly: bool) -> None:
    """`variables` are those of which the whole table has any value."""
    for column in record.values:
        _blank_impossible(record, column, monthly)
    if not variables:
        raise DataError(f"{record.name} has no weather values. Check that its columns hold numbers.")
    record.values = {column: record.values[column] for column in variables}
    _drop_repeats(record)
    record.report(_swap_crossed(record), "minimum and maximum temperature swapped, and put right")


def _limits(column: str, monthly: bool) -> tuple[float, float]:
    return (0, WETTEST_MONTH_MM) if column == "rain_mm" and monthly else describe(column).plausible


def _are_codes(values: np.ndarray, highest: float) -> np.ndarray:
    """A month's rain can really be 999 mm."""
    coded = are_weather_codes(values)
    return coded & ~((values > 0) & (values < highest)) if highest == WETTEST_MONTH_MM else coded


def _has_values(column: pd.Series, monthly: bool) -> bool:
    low, high = _limits(str(column.name), monthly)
    for first in range(0, len(column), ROWS_LOOKED_AT):
        values = widened(column.to_numpy()[first : first + ROWS_LOOKED_AT])
        if ((values >= low) & (values <= high) & ~_are_codes(values, high)).any():
            return True
    return False


def _blank_impossible(record: _Rows, column: str, monthly: bool) -> None:
    """Codes and stray impossible values become missing. Many impossible values mean another unit."""
    values, variable = record.values[column], describe(column)
    label = variable.label.lower()
    low, high = _limits(column, monthly)
    coded = _are_codes(values, high)
    too_high = (values > high) & ~coded
    if too_high.sum() > max(2, WRONG_UNIT_SHARE * len(values)):
        first = int(too_high.argmax())
        raise DataError(
            f"{record.name}, row {record.row[first]}: a {label} of {values[first]:g} cannot be in {variable.unit}, nor"
            f" can {too_high.sum() - 1:,} other values. Give the column's unit (--column), or head it like"
            " 'tmax (F)' or 'radiation (kJ/m2)'."
        )
    impossible = (too_high | (values < low)) & ~coded
    for code in np.unique(values[coded]):
        record.report(values == code, f"the missing-value code {code:g} in place of {label}")
    record.report(impossible, f"impossible {label} (outside {low:g} to {high:g} {variable.unit}) taken as missing")
    values[coded | impossible] = np.nan


def _drop_repeats(record: _Rows) -> None:
    repeat = np.r_[False, record.steps_to_next() == 0]
    later = np.flatnonzero(repeat)
    for values in record.values.values():
        differs = ~np.isclose(values[later], values[later - 1], equal_nan=True)
        if differs.any():
            at = later[differs.argmax()]
            region = record.labels[record.place[at]]
            rows = f", rows {record.row[at - 1]} and {record.row[at]}" if record.row[at] >= 0 else ""
            raise DataError(
                f"{record.name}{rows}:"
                f" {record.step[at].astype(f'M8[{record.unit}]')} appears twice{f' for {region}' if region else ''}"
                " with different weather. Keep one of the rows or, if they are different places, add a region column."
            )
    record.report(repeat, "a duplicate day with the same weather, used once")
    record.drop(repeat, "repeats an earlier row")


def _swap_crossed(record: _Rows) -> np.ndarray:
    """Puts right the rows whose minimum is above their maximum, and marks them."""
    if not {"tmin_c", "tmax_c"} <= set(record.values):
        return np.zeros(len(record.step), bool)
    low, high = record.values["tmin_c"], record.values["tmax_c"]
    crossed = low > high
    low[crossed], high[crossed] = high[crossed], low[crossed]
    return crossed


def _add_absent_days(record: _Rows) -> None:
    """Give each day of a short gap an empty row, numbered −1."""
    absent = np.r_[record.steps_to_next() - 1, 0]
    copies = 1 + np.where((absent > 0) & (absent <= LONGEST_FILLED_DAYS), absent, 0)
    if copies.max() > 1:
        offset = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
        record.take(np.repeat(np.arange(len(copies)), copies))
        record.step += offset
        record.row[offset > 0] = -1
        for values in record.values.values():
            values[offset > 0] = np.nan


def _fill_short_gaps(record: _Rows) -> None:
    """Temperature and radiation follow a straight line between the gap's ends. Rain is taken as none."""
    _add_absent_days(record)
    filled = np.zeros(len(record.step), bool)
    for column, values in record.values.items():
        empty = np.isnan(values)
        if empty.all() or not empty.any():
            continue
        known, missing = np.flatnonzero(~empty), np.flatnonzero(empty)
        following = np.searchsorted(known, missing)
        before, after = known[np.maximum(following - 1, 0)], known[np.minimum(following, len(known) - 1)]
        span = record.step[after] - record.step[before]
        short = (before < after) & (record.place[before] == record.place[after]) & (span <= LONGEST_FILLED_DAYS + 1)
        values[missing[short]] = 0 if column == "rain_mm" else np.interp(missing[short], known, values[known]).round(2)
        filled[missing[short]] = True
    _swap_crossed(record)
    record.report(filled, GAP_FILLED)


def _needed(variables: Iterable[str]) -> list[str]:
    return [column for column in variables if column != RADIATION] or [RADIATION]


def _drop_long_gaps(record: _Rows) -> None:
    """A row of a full record needs both temperatures and rain. One of a part may yet be joined by the rest."""
    needed = _needed(record.values)
    empty = [np.isnan(record.values[column]) for column in needed]
    incomplete = np.logical_or.reduce(empty) & (set(WEATHER) <= set(needed))
    gaps = np.flatnonzero(record.steps_to_next() > record.length[:-1])
    first, last = record.step[gaps] + record.length[gaps], record.step[gaps + 1] - 1
    record.report_spans(record.place[gaps], first, last, "a gap too long to fill")
    reason = "temperature or rain missing where it cannot be filled"
    record.report(incomplete, f"{reason}, so left out")
    record.drop(incomplete, reason)
    if RADIATION in record.values:
        record.report(np.isnan(record.values[RADIATION]), "no radiation, so it is estimated from temperature")


def repair_notes(name: str, repairs: pd.DataFrame) -> list[str]:
    """One sentence for each kind of fault, with its first few dates."""
    notes = []
    for what, runs in repairs.groupby("what", sort=False):
        spans = [
            f"{run.region} {run.first:%Y-%m-%d}".strip() + (f" to {run.last:%Y-%m-%d}" if run.days > 1 else "")
            for run in runs.head(DATES_IN_A_NOTE).itertuples()
        ]
        more = f" and {len(runs) - len(spans):,} more" if len(runs) > len(spans) else ""
        days = runs["days"].sum()
        notes.append(f"{name}: {what}, on {counted(days, 'day')} ({', '.join(spans)}{more}).")
    return notes
