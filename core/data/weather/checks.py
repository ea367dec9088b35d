"""Finding the faults of a weather record, mending the small ones and naming all of them with their dates."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import counted
from ..contents import RADIATION, WEATHER
from ..missing import WEATHER_CODES
from ..variables import WETTEST_MONTH_MM, describe
from .record import GAP_FILLED, REPAIR_COLUMNS, VARIABLES, Weather

LONGEST_FILLED_DAYS = 5
WRONG_UNIT_SHARE = 0.05
DATES_IN_A_NOTE = 4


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
    record = _sorted_record(table, name, key, monthly)
    for column in list(record.values):
        _blank_impossible(record, column, monthly)
    _drop_repeats(record)
    record.report(_swap_crossed(record), "minimum and maximum temperature swapped, and put right")
    if not record.values:
        raise DataError(f"{name} has no weather values. Check that its columns hold numbers.")
    if not is_fragment:
        if not monthly:
            _fill_short_gaps(record)
        _drop_long_gaps(record)

    checked = pd.DataFrame({"date": record.dates(record.step), **record.values})
    if "days" in table:
        checked["days"] = record.length
    if key in table:
        checked.insert(0, key, pd.array(record.labels, dtype="str").take(record.place))
    empty = Weather(name=name, table=checked)
    repairs = pd.concat(record.repairs, ignore_index=True) if record.repairs else empty.repairs
    notes = repair_notes(name, repairs)
    left_out = pd.concat(record.left_out, ignore_index=True) if record.left_out else empty.left_out
    return Weather(
        name=name,
        table=checked,
        monthly=monthly,
        is_fragment=is_fragment,
        notes=tuple(notes),
        repairs=repairs,
        left_out=left_out,
    )


def _sorted_record(table: pd.DataFrame, name: str, key: str, monthly: bool) -> _Rows:
    unit = "M" if monthly and "days" not in table else "D"
    place, labels = pd.factorize(table[key], sort=True) if key in table else (np.zeros(len(table), int), [""])
    step = table["date"].to_numpy().astype(f"datetime64[{unit}]").astype(np.int64)
    values = {column: table[column].to_numpy(float) for column in VARIABLES if column in table}
    length = table["days"].to_numpy(np.int64) if "days" in table else np.ones(len(table), np.int8)
    record = _Rows(name, unit, np.asarray(labels, dtype=object), place, step, table.index.to_numpy(), values, length)
    record.take(np.lexsort((step, place)))
    return record


def _blank_impossible(record: _Rows, column: str, monthly: bool) -> None:
    """Codes and stray impossible values become missing. Many impossible values mean another unit."""
    values, variable = record.values[column], describe(column)
    label = variable.label.lower()
    low, high = (0, WETTEST_MONTH_MM) if column == "rain_mm" and monthly else variable.plausible
    coded = np.isin(values, WEATHER_CODES) & ~((high == WETTEST_MONTH_MM) & (values > 0) & (values < high))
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
    if np.isnan(values).all():
        del record.values[column]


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
        if not empty.any():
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


def _drop_long_gaps(record: _Rows) -> None:
    """A row of a full record needs both temperatures and rain. One of a part may yet be joined by the rest."""
    needed = [column for column in record.values if column != RADIATION] or [RADIATION]
    empty = [np.isnan(record.values[column]) for column in needed]
    incomplete = np.logical_or.reduce(empty) & (set(WEATHER) <= set(needed))
    if incomplete.all():
        raise DataError(f"{record.name} has no row with all of {', '.join(needed)}. Put each day's on one row.")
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
