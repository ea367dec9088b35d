"""New and corrected weather. It is read as it is written, and its gaps are judged only beside the days around them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...geo import distance_km
from ...text import counted, listed, some
from ..compact import ByRegion, plain
from ..contents import FILLED_DAYS, PLACE, RADIATION, WEATHER
from ..dataset import Dataset
from ..gather import filled_in, with_weather
from ..sources import Source
from ..variables import describe
from ..weather.checks import LONGEST_FILLED_DAYS, check_weather
from ..weather.combine import NO_WEATHER_FOR, weather_for_regions
from ..weather.evidence import blanks_are_dry
from ..weather.known import EXTREMES, KnownWeather
from ..weather.read import weather_from_table
from ..weather.record import MEAN, Weather
from ..weather.splice import SHORTEST_OVERLAP_DAYS, spliced
from .overlay import amended, overlaid

KEYS = ["region", "date"]
MARGIN = pd.Timedelta(days=3 * LONGEST_FILLED_DAYS)
# No week has been this far from a place's normal for the month, outside the polar winter.
WIDEST_ANOMALY_C, FEWEST_DAYS_TO_JUDGE = 20, 7
MORE_THAN_ANY_DAY = np.int64(1_000_000)  # days are counted from 1970, either way
MIXED = "several sources"
REPLACE = "or have it replace all the dataset's weather (--replace-weather)"


def with_other_weather(dataset: Dataset, sources: Sequence[Source]) -> Dataset:
    """The dataset with this weather alone."""
    parts = [weather_from_table(source.readable()) for source in sources]
    without = replace(dataset, notes=_without_coverage(dataset.notes))
    return Dataset.of(with_weather(without, weather_for_regions(parts, dataset.regions)))


def with_more_weather(dataset: Dataset, sources: Sequence[Source]) -> Dataset:
    stored = dataset.any_weather
    if stored is None:
        return with_other_weather(dataset, sources)
    known = KnownWeather.of(stored, dataset.weather is not None, dataset.ledger, dataset.regions["lat"].median())
    parts = [weather_from_table(source.readable(), known=known) for source in sources]
    new = weather_for_regions(parts, _open_to_nearest(dataset.regions, stored, parts))
    new = replace(new, table=plain(new.table), name=some(source.label for source in sources))
    if _step(new.table, new.monthly) != _step(stored, dataset.weather is None):
        if not new.monthly and _covers(new.table, stored):
            return with_other_weather(dataset, sources)
        new = _in_stored_step(new, stored, is_daily=dataset.weather is not None)
    notes = list(_without_coverage(new.notes))
    new = replace(new, table=_like_stored(new, stored, notes))
    _check_climate(new, known)
    new = _as_one_source(new, dataset, stored, notes)
    table, filled_days = _merged(dataset, new, stored, notes)
    served = set(ByRegion(table).regions)
    if lacking := [name for region, name in dataset.names.items() if region not in served]:
        notes.append(f"{NO_WEATHER_FOR} {len(lacking):,} of {len(dataset.names):,} regions: {some(lacking)}.")
    return amended(
        replace(dataset, notes=_without_coverage(dataset.notes)),
        notes,
        new.ledger,
        new.left_out,
        regions=filled_in(dataset.regions, new.places.set_index("region")[PLACE]),
        filled_days=filled_days,
        weather_source=new.source if new.source and new.source == dataset.weather_source else MIXED,
        **{"weather" if dataset.weather is not None else "monthly_weather": table},
    )


def _without_coverage(notes: Sequence[str]) -> tuple[str, ...]:
    return tuple(note for note in notes if not note.startswith(NO_WEATHER_FOR))


def _open_to_nearest(regions: pd.DataFrame, stored: pd.DataFrame, parts: Sequence[Weather]) -> pd.DataFrame:
    """The regions, with coordinates only for those that may take a nameless place's weather by its distance.

    One station's file must not overwrite its neighbours. It serves its nearest region, those that have always had the
    same weather as that one, and those that have none. A file with as many places as the record serves all.
    """
    places = pd.concat([part.places[PLACE] for part in parts]).astype(float).dropna().drop_duplicates()
    located = regions.dropna(subset=PLACE)
    if places.empty or located.empty:
        return regions
    sums = pd.concat(rows.groupby("region")[list(WEATHER)].sum() for rows in ByRegion(stored).blocks())
    record = sums.sum(axis="columns").round(3)
    if len(places) >= record.nunique():
        return regions
    nearest = [
        located["region"].iloc[distance_km(lat, lon, located["lat"], located["lon"]).argmin()]
        for lat, lon in places.itertuples(index=False)
    ]
    own = regions["region"].map(record)
    is_open = own.isna() | own.isin(record.reindex(nearest))
    return regions.assign(lat=regions["lat"].where(is_open))


def _step(table: pd.DataFrame, is_by_period: bool) -> str:
    if not is_by_period:
        return "daily"
    if "days" not in table:
        return "monthly"
    return "dekadal" if 8 <= table["days"].median() <= 11 else f"{table['days'].median():.0f}-day"


def _months(table: pd.DataFrame) -> pd.MultiIndex:
    months = table["date"].to_numpy().astype("datetime64[M]")
    return pd.MultiIndex.from_arrays([table["region"].astype("str"), months]).unique()


def _covers(new: pd.DataFrame, stored: pd.DataFrame) -> bool:
    """Whether daily weather has all the variables and months that a coarser record has."""
    has_heat = MEAN in new or set(EXTREMES) <= set(new)
    lacks_heat = stored["tmin_c"].notna().any() and not has_heat
    lacks_rain = stored["rain_mm"].notna().any() and "rain_mm" not in new
    return not (lacks_heat or lacks_rain) and bool(_months(stored).isin(_months(new)).all())


def _in_stored_step(new: Weather, stored: pd.DataFrame, *, is_daily: bool) -> Weather:
    """Days can be made into months. No other step can be made into another."""
    ours, theirs = _step(stored, not is_daily), _step(new.table, new.monthly)
    if (theirs, ours) != ("daily", "monthly"):
        raise DataError(f"{new.name} is {theirs} weather, and the dataset's is {ours}. Give {ours} weather, {REPLACE}.")
    checked = check_weather(new.table.set_axis(np.full(len(new.table), -1)), new.name)
    days = checked.table
    months = days.groupby(["region", days["date"].dt.to_period("M").dt.to_timestamp()])
    summary = months.agg({name: "sum" if name == "rain_mm" else "mean" for name in checked.variables}).round(2)
    is_whole = months.size() == summary.index.get_level_values("date").days_in_month
    if not is_whole.any():
        raise DataError(f"{new.name} has no whole month, and the dataset's weather is monthly. Add the other days.")
    note = f"{new.name}: the dataset's weather is monthly, so the days of each whole month are made into one row."
    return replace(new, table=summary[is_whole].reset_index(), monthly=True, notes=(*new.notes, note))


def _like_stored(new: Weather, stored: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The new rows with the record's own kind of temperature and radiation, so that no series changes its nature."""
    table = new.table
    has_means_only = stored["tmin_c"].notna().any() and stored["tmin_c"].equals(stored["tmax_c"])
    if MEAN in table and not set(EXTREMES) <= set(table):
        if stored["tmin_c"].notna().any() and not has_means_only:
            raise DataError(
                f"{new.name} has only the mean temperature, and the dataset has minimum and maximum. Give those, mark "
                f"the mean as unused (--column), {REPLACE}."
            )
        table = table.assign(tmin_c=table[MEAN], tmax_c=table[MEAN])
    elif has_means_only and set(EXTREMES) & set(table) and not _months(stored).isin(_months(table)).all():
        mean = table.reindex(columns=EXTREMES).mean(axis="columns", skipna=False)
        table = table.assign(tmin_c=mean, tmax_c=mean)
        notes.append(f"{new.name}: the dataset has mean temperatures, so minimum and maximum are averaged.")
    if RADIATION in table:
        table = _without_lone_radiation(table, stored, new.name, notes)
    return table.drop(columns=MEAN, errors="ignore")


def _without_lone_radiation(table: pd.DataFrame, stored: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """A measured month after years of estimates would look like a change in the weather."""
    estimated_rows = ByRegion(stored).counts()
    if RADIATION in stored:
        estimated_rows = estimated_rows.drop(stored["region"][stored[RADIATION].notna()].unique())
    given_rows = table.groupby("region")[RADIATION].transform("count")
    is_lone = given_rows < table["region"].map(estimated_rows).astype(float) / 2
    if is_lone.any():
        notes.append(
            f"{name}: its radiation is not used, because that of the earlier years is estimated from temperature. "
            "To use measured radiation, add it for most of the record."
        )
    return table.assign(**{RADIATION: table[RADIATION].mask(is_lone)})


def _check_climate(new: Weather, known: KnownWeather) -> None:
    """Degrees Fahrenheit under a heading that says Celsius are possible numbers, but not in that place and month."""
    months = pd.MultiIndex.from_arrays([new.table["region"], new.table["date"].dt.month])
    for column in new.table.columns.intersection(EXTREMES):
        anomalies = (new.table[column] - known.normals[column].reindex(months).to_numpy()).groupby(new.table["region"])
        means = anomalies.mean()[anomalies.count() >= (1 if new.monthly else FEWEST_DAYS_TO_JUDGE)]
        if (means.abs() > WIDEST_ANOMALY_C).any():
            region = means.abs().idxmax()
            raise DataError(
                f"{new.name}: the {describe(column).label.lower()} of {region} is {abs(means[region]):.0f} °C from "
                f"its normal for that time of year. Check its region, its dates and its unit (--column), {REPLACE}."
            )


def _as_one_source(new: Weather, dataset: Dataset, stored: pd.DataFrame, notes: list[str]) -> Weather:
    """Another service's weather only continues the record, corrected to it, where a year in common allows that."""
    if not new.source or new.source == dataset.weather_source or not set(WEATHER) <= set(new.variables):
        return new
    own = plain(ByRegion(stored).of(new.table["region"].unique()))
    common = own[KEYS].merge(new.table[KEYS]).groupby("region").size().reindex(new.table["region"].unique())
    has_a_year = (common >= (12 if new.monthly else SHORTEST_OVERLAP_DAYS)).all()
    if own.empty or own[list(WEATHER)].isna().all().any():
        return new
    if not has_a_year and dataset.weather_source in ("", MIXED):
        notes.append(
            f"{new.name} is from {new.source}, and is added as it is. If the dataset's weather is from elsewhere, "
            "give a file that overlaps it by a year, so that one can be corrected to the other."
        )
        return new
    record = Weather(name="the dataset's weather", table=own, monthly=new.monthly, source=dataset.weather_source)
    whole = spliced(record, new)
    notes.append(whole.notes[-1])
    is_added = ~pd.MultiIndex.from_frame(whole.table[KEYS]).isin(pd.MultiIndex.from_frame(own[KEYS]))
    return replace(new, table=whole.table[is_added], source=dataset.weather_source)


def _merged(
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
    table = _with_stretch(stored, is_near.to_numpy(), overlaid(near, checked.table, KEYS))
    given = rows.dropna(subset=rows.columns.intersection(held))[KEYS] if set(held) <= set(rows) else rows[KEYS][:0]
    still_filled = filled[~_among(filled, given)]
    return table, _as_spans(pd.concat([still_filled, _each_day(checked.filled_days)]))


def _with_stretch(stored: pd.DataFrame, is_replaced: np.ndarray, stretch: pd.DataFrame) -> pd.DataFrame:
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


def _among(days: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(days[KEYS]).isin(pd.MultiIndex.from_frame(others[KEYS]))


def _check_nothing_lacks(new: Weather, stored: pd.DataFrame, held: list[str]) -> None:
    """A record holds a variable throughout or not at all, so one that is new to it must come for all of its rows."""
    added = [column for column in WEATHER if column not in held and column in new.table]
    if not added:
        return
    lacking = stored[~_among(stored.astype({"region": "str"}), new.table.dropna(subset=added))]
    if len(lacking):
        first = lacking.iloc[0]
        raise DataError(
            f"{new.name} adds {listed(describe(column).label.lower() for column in added)}, but not for "
            f"{len(lacking):,} rows of the dataset's weather, such as {first['region']} on {first['date']:%Y-%m-%d}. "
            f"Give it for all of them, {REPLACE}."
        )


def _as_measured(near: pd.DataFrame, filled: pd.DataFrame) -> pd.DataFrame:
    """The rows without the values that filled their gaps, so that those are worked out anew from the days around."""
    is_filled = _among(near, filled)
    if not is_filled.any() or is_filled.all():
        return near
    others = near[~is_filled].dropna(axis="columns", how="all")
    refilled = check_weather(others.set_axis(np.full(len(others), -1)), "").table
    estimates = near[KEYS].merge(refilled, how="left").drop(columns=KEYS)
    is_estimate = (near[estimates.columns] - estimates).abs().lt(0.011).mul(is_filled, axis="index")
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
    if len(unused := given[~_among(given, checked.table)]):
        first = unused.iloc[0]
        notes.append(
            f"{name}: temperature or rain is missing in {counted(len(unused), 'new row')}, which cannot be added "
            f"(the first is {first['region']} on {first['date']:%Y-%m-%d})."
        )
    filled = _each_day(checked.filled_days)
    if count := (~_among(filled, filled_before)).sum():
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
