"""New and corrected weather, brought to the places, step, variables and source of the record that it joins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...geo import distance_km
from ...text import some
from ..compact import ByRegion, plain
from ..contents import PLACE, RADIATION, WEATHER
from ..dataset import Dataset
from ..gather import filled_in, with_weather
from ..sources import Source
from ..variables import describe
from ..weather.checks import check_weather
from ..weather.combine import NO_WEATHER_FOR, weather_for_regions
from ..weather.known import EXTREMES, KnownWeather
from ..weather.read import weather_from_table
from ..weather.record import MEAN, Weather
from ..weather.splice import SHORTEST_OVERLAP_DAYS, spliced
from .overlay import amended
from .weather_rows import FEWEST_DAYS_TO_JUDGE, KEYS, REPLACE, among, with_rows

WIDEST_ANOMALY_C = 20  # a week's mean that lies further from its normal is taken for a fault
ROUNDING_C = 0.051
MIXED = "several sources"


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
    table, filled_days = with_rows(dataset, new, stored, notes)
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
        weather=None if new.monthly else table,
        monthly_weather=table if new.monthly else None,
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
    is_same_region = stored["region"].isin(new.table["region"].unique())
    if not all((stored[column].notna() & is_same_region).any() for column in WEATHER):
        return new
    is_same_time = stored["date"].between(new.table["date"].min(), new.table["date"].max())
    own = plain(stored[is_same_region & is_same_time])
    both = own.merge(new.table, on=KEYS, suffixes=("", "_new"))
    agrees = (both["tmax_c"] - both["tmax_c_new"]).abs() <= ROUNDING_C
    if len(both) >= FEWEST_DAYS_TO_JUDGE and agrees.mean() > 0.5:
        return new  # the record is from this service too, and the rest are its revisions
    common = both.groupby("region").size().reindex(new.table["region"].unique())
    has_a_year = (common >= (12 if new.monthly else SHORTEST_OVERLAP_DAYS)).all()
    if not has_a_year and dataset.weather_source in ("", MIXED):
        notes.append(
            f"{new.name} is from {new.source}, and is added as it is. If the dataset's weather is from elsewhere, "
            "give a file that overlaps it by a year, so that one can be corrected to the other."
        )
        return new
    record = Weather(name="the dataset's weather", table=own, monthly=new.monthly, source=dataset.weather_source)
    whole = spliced(record, new)
    notes.append(whole.notes[-1])
    return replace(new, table=whole.table[~among(whole.table, own)], source=dataset.weather_source)
