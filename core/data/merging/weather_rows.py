"""Laying new rows of weather into a record. Their blanks and gaps are judged only beside the days around them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import counted, listed
from ..compact import ByRegion, plain
from ..contents import FILLED_DAYS, RADIATION, WEATHER
from ..dataset import Dataset
from ..variables import describe
from ..weather.checks import LONGEST_FILLED_DAYS, check_weather
from ..weather.evidence import blanks_are_dry
from ..weather.record import Weather
from .overlay import overlaid

KEYS = ["region", "date"]
MARGIN = pd.Timedelta(days=3 * LONGEST_FILLED_DAYS)
FEWEST_DAYS_TO_JUDGE = 7
FILLING_ROUNDED_BY = 0.011
MORE_THAN_ANY_DAY = np.int64(1_000_000)  # days are counted from 1970, either way
REPLACE = "or have it replace all the dataset's weather (--replace-weather)"


def with_rows(
    dataset: Dataset, new: Weather, stored: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The whole record and its filled days. Only the stretch around the new rows is checked again."""
    rows = new.table.dropna(axis="columns", how="all")
    if rows.empty:
        return stored, dataset.filled_days
    is_near = stored["date"].between(rows["date"].min() - MARGIN, rows["date"].max() + MARGIN)
    is_near &= stored["region"].isin(rows["region"].unique())
    near = plain(stored[is_near]).reset_index(drop=True)
    held = [column for column in WEATHER if stored[column].notna().any()]
    _check_nothing_lacks(new, stored, held)
    filled = _each_day(dataset.filled_days)
    merged = overlaid(_as_measured(near, filled), rows, KEYS)
    if "rain_mm" in rows and not new.monthly:
        is_new = merged.index >= len(near)
        if blanks_are_dry(merged["rain_mm"][is_new]) and (is_new.sum() >= FEWEST_DAYS_TO_JUDGE):
            merged.loc[is_new, "rain_mm"] = merged["rain_mm"][is_new].fillna(0)
            notes.append(f"{new.name}: rain is hardly ever 0, so the empty cells of its new days are dry days.")
    checked = _checked(merged.reindex(columns=merged.columns.union(held, sort=False)), new, held)
    notes.extend(_gap_notes(new.name, rows, checked, filled))
    table = with_stretch(stored, is_near.to_numpy(), overlaid(near, checked.table, KEYS))
    complete = rows.reindex(columns=[*KEYS, *held]).dropna()
    still_filled = filled[~among(filled, complete)]
    return table, _as_spans(pd.concat([still_filled, _each_day(checked.filled_days)]))


def with_stretch(stored: pd.DataFrame, is_replaced: np.ndarray, stretch: pd.DataFrame) -> pd.DataFrame:
    """The record, in order, with other rows in place of some. It is built by column, as a long one is large."""
    by_region = ByRegion(stored)
    regions = by_region.regions.union(stretch["region"].unique())
    own_numbers = regions.get_indexer(by_region.regions).astype(np.int32).repeat(by_region.counts().to_numpy())
    numbers = np.concatenate([own_numbers, regions.get_indexer(stretch["region"])], dtype=np.int32)
    dates = np.concatenate([stored["date"], stretch["date"]])
    order = np.argsort(numbers * MORE_THAN_ANY_DAY + dates.astype("datetime64[D]").astype(np.int64), kind="stable")
    order = order[np.concatenate([~is_replaced, np.ones(len(stretch), dtype=bool)])[order]]
    columns = {"region": pd.Categorical.from_codes(numbers[order], regions), "date": dates[order]}
    for name in (*WEATHER, RADIATION, "days"):
        if name in stored or name in stretch:
            old = stored[name] if name in stored else pd.Series(np.nan, stored.index, stored["rain_mm"].dtype)
            columns[name] = np.concatenate([old, stretch[name].astype(old.dtype)])[order]
    return pd.DataFrame(columns, copy=False)


def among(days: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(days[KEYS]).isin(pd.MultiIndex.from_frame(others[KEYS]))


def _check_nothing_lacks(new: Weather, stored: pd.DataFrame, held: list[str]) -> None:
    """A record holds a variable throughout or not at all, so one that is new to it must come for all of its rows."""
    added = [column for column in WEATHER if column not in held and column in new.table]
    if not added:
        return
    lacking = stored[~among(stored.astype({"region": "str"}), new.table.dropna(subset=added))]
    if len(lacking):
        first = lacking.iloc[0]
        raise DataError(
            f"{new.name} adds {listed(describe(column).label.lower() for column in added)}, but not for "
            f"{len(lacking):,} rows of the dataset's weather, such as {first['region']} on {first['date']:%Y-%m-%d}. "
            f"Give it for all of them, {REPLACE}."
        )


def _as_measured(near: pd.DataFrame, filled: pd.DataFrame) -> pd.DataFrame:
    """The rows without the values that filled their gaps, so that those are worked out anew from the days around."""
    is_filled = among(near, filled)
    if not is_filled.any() or is_filled.all():
        return near
    others = near[~is_filled].dropna(axis="columns", how="all")
    refilled = check_weather(others.set_axis(np.full(len(others), -1)), "").table
    estimates = near[KEYS].merge(refilled, how="left").drop(columns=KEYS)
    is_estimate = (near[estimates.columns] - estimates).abs().lt(FILLING_ROUNDED_BY).mul(is_filled, axis="index")
    return near.assign(**{column: near[column].mask(is_estimate[column]) for column in estimates})


def _checked(rows: pd.DataFrame, new: Weather, held: list[str]) -> Weather:
    """The rows with their short gaps filled, and without those that still lack part of what the record holds."""
    if rows[held].isna().all().any():
        lacking = listed(describe(column).label.lower() for column in held if rows[column].isna().all())
        raise DataError(f"{new.name} has no {lacking}, which the dataset's weather has. Add that to it, {REPLACE}.")
    rows = rows.dropna(axis="columns", how="all")
    checked = check_weather(rows.set_axis(np.full(len(rows), -1)), new.name, monthly=new.monthly)
    return replace(checked, table=checked.table.dropna(subset=held))


def _gap_notes(name: str, given: pd.DataFrame, checked: Weather, filled_before: pd.DataFrame) -> list[str]:
    notes = []
    if len(unused := given[~among(given, checked.table)]):
        first = unused.iloc[0]
        notes.append(
            f"{name}: temperature or rain is missing in {counted(len(unused), 'new row')}, which cannot be added "
            f"(the first is {first['region']} on {first['date']:%Y-%m-%d})."
        )
    filled = _each_day(checked.filled_days)
    if count := (~among(filled, filled_before)).sum():
        notes.append(f"{name}: short gaps were filled from the days around them, on {counted(count, 'day')}.")
    return notes


def _each_day(spans: pd.DataFrame) -> pd.DataFrame:
    """A row of `region` and `date` for each day from each span's `first` to its `last`."""
    spans = spans.astype(FILLED_DAYS).reset_index(drop=True)
    days = spans.loc[spans.index.repeat((spans["last"] - spans["first"]).dt.days + 1)]
    dates = days["first"] + pd.to_timedelta(days.groupby(level=0).cumcount(), unit="D")
    return pd.DataFrame({"region": days["region"], "date": dates}).reset_index(drop=True)


def _as_spans(days: pd.DataFrame) -> pd.DataFrame:
    days = days.drop_duplicates().sort_values(KEYS, ignore_index=True)
    is_start = days.groupby("region")["date"].diff() != pd.Timedelta(days=1)
    spans = days.groupby(is_start.cumsum()).agg(region=("region", "first"), first=("date", "min"), last=("date", "max"))
    return spans.reset_index(drop=True).astype(FILLED_DAYS)
