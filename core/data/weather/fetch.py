"""Giving a dataset weather from NASA POWER, as its one source or as a corrected continuation of its own."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...text import some
from ..compact import ByRegion
from ..dataset import Dataset
from ..tables.parts import MAX_ROWS_IN_PARTS
from .blocks import first_and_last_days, side_by_side, stacked
from .header import POWER
from .record import Weather
from .splice import KEYS, spliced_in_blocks

FIRST_YEAR = 1984  # temperature and rain start in 1981, but radiation only now
OVERLAP_YEARS = 10  # of a dataset's own weather, by which a continuation is corrected
CREDIT = (
    "Weather: the Prediction Of Worldwide Energy Resources (POWER) project of NASA Langley Research Center, funded"
    " through the NASA Earth Science Division."
)
SPAN_NOTE, LACK_NOTE = "Daily weather runs from", "No weather was fetched for"
SPLICE_NOTE = f"rows of weather come from {POWER}"


def first_year_needed(dataset: Dataset) -> int:
    """The year in which the first crop was sown, or the first that the service has."""
    return min(max(int(dataset.yields["year"].min()) - 1, FIRST_YEAR), date.today().year)


def is_from_power(dataset: Dataset) -> bool:
    """Whether Tiller fetched all of the dataset's daily weather. An uploaded POWER file may be for other points."""
    if dataset.weather is None or CREDIT not in dataset.credit or any(SPLICE_NOTE in note for note in dataset.notes):
        return False
    if dataset.weather_source:
        return dataset.weather_source == POWER
    # An earlier version did not record the source, but its note tells whether the weather is still what it fetched.
    return any(note.startswith(_span_note(dataset.weather)) for note in dataset.notes)


def _span_note(weather: pd.DataFrame) -> str:
    return f"{SPAN_NOTE} {weather['date'].min():%Y-%m-%d} to {weather['date'].max():%Y-%m-%d}"


def why_not_updatable(dataset: Dataset) -> str:
    """Why `with_latest_weather` would refuse a dataset, or "" if it would not."""
    if not dataset.has_places:
        return "No region has coordinates. Add boundaries, or a regions table with 'lat' and 'lon'."
    own = dataset.weather
    is_partial = own is not None and (own["tmin_c"].equals(own["tmax_c"]) or own["rain_mm"].isna().all())
    if is_partial or dataset.monthly_weather is not None:
        return "Only daily weather with both temperatures and rain can be continued. Use NASA POWER throughout."
    return ""


def with_power_weather(
    dataset: Dataset, progress: Progress = quiet, *, first_year: int | None = None, keep_own: bool = False
) -> Dataset:
    """The dataset with daily weather up to the present for each region's point.

    With `keep_own`, the dataset's own weather stays, and NASA POWER fills only the days that it lacks, corrected on
    the days that both have. Otherwise NASA POWER is the one source throughout.
    """
    from .power import fetch_power

    first = date(max(first_year or first_year_needed(dataset), FIRST_YEAR), 1, 1)
    regions = dataset.regions.dropna(subset=["lat", "lon"])
    if not keep_own or dataset.weather is None:
        _check_room(dataset, regions, first)
        weather = fetch_power(regions, first, date.today(), progress)
        if dataset.apsim is not None:
            weather = replace(weather, notes=(*weather.notes, "The stored APSIM runs were made with other weather."))
        return _with(dataset, weather, weather.filled_days, regions, "no coordinates")

    if problem := why_not_updatable(dataset):
        raise DataError(problem)
    own = Weather(name="The dataset's weather", table=dataset.weather, source=dataset.weather_source)
    regions = regions[regions["region"].isin(ByRegion(own.table).regions)]
    _check_room(dataset, regions, first)
    weather = spliced_in_blocks(own, fetch_power(regions, first, date.today(), progress))
    filled = pd.concat([dataset.filled_days, weather.filled_days]).drop_duplicates(ignore_index=True)
    return _with(dataset, weather, filled, regions, "no coordinates, or no weather of their own to correct it by")


def with_latest_weather(dataset: Dataset, progress: Progress = quiet) -> Dataset:
    """The dataset with the weather that it lacks up to the present, and no more fetched than that takes.

    Weather from NASA POWER gains the new days, the service's revisions of its last months, and whole records for new
    regions. Weather of another source is continued, and never changed. A dataset with none gets all that it needs.
    """
    if problem := why_not_updatable(dataset):
        raise DataError(problem)
    if dataset.weather is None:
        return with_power_weather(dataset, progress)
    if is_from_power(dataset):
        return _with_recent_days(dataset, dataset.weather, progress)
    ends = first_and_last_days(dataset.weather)["last"]
    first_year = max(ends.min().year - OVERLAP_YEARS, dataset.weather["date"].min().year)
    return with_power_weather(dataset, progress, first_year=first_year, keep_own=True)


def _with_recent_days(dataset: Dataset, held: pd.DataFrame, progress: Progress) -> Dataset:
    from .power import REVISED_FOR_DAYS, fetch_power

    regions = dataset.regions.dropna(subset=["lat", "lon"])
    record_start = max(held["date"].min().date(), date(FIRST_YEAR, 1, 1))
    _check_room(dataset, regions, record_start)
    ends = first_and_last_days(held)["last"].dt.date
    starts = dict.fromkeys(regions["region"], record_start)
    starts |= {region: max(end - timedelta(REVISED_FOR_DAYS), record_start) for region, end in ends.items()}
    recent = fetch_power(regions, starts, date.today(), progress)

    table = stacked(_revised(old, new) for old, new in side_by_side(held, recent.table))
    fetched_from = first_and_last_days(recent.table)["first"].reindex(dataset.filled_days["region"]).to_numpy()
    is_fetched_again = dataset.filled_days["first"].to_numpy() >= fetched_from
    filled = pd.concat([dataset.filled_days[~is_fetched_again], recent.filled_days], ignore_index=True)
    return _with(dataset, replace(recent, table=table), filled, regions, "no coordinates")


def _revised(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The days of both, in order. Where both have a day, it is the new one."""
    both = pd.concat([old, new.reindex(columns=old.columns)])
    return both.drop_duplicates(KEYS, keep="last").sort_values(KEYS, ignore_index=True)


def _with(dataset: Dataset, weather: Weather, filled_days: pd.DataFrame, fetched: pd.DataFrame, why: str) -> Dataset:
    """The dataset with new weather. The notes of this fetch take the place of those of the last."""
    notes = [note for note in dataset.notes if not note.startswith((SPAN_NOTE, LACK_NOTE)) and SPLICE_NOTE not in note]
    notes += [f"{_span_note(weather.table)}, with {POWER} as fetched on {date.today()}.", *weather.notes]
    if len(lacking := dataset.names.drop(fetched["region"])):
        notes.append(f"{LACK_NOTE} regions with {why}: {some(lacking)}.")
    return replace(
        dataset,
        weather=weather.table,
        monthly_weather=None,
        weather_source=weather.source,
        filled_days=filled_days,
        credit=dataset.credit if CREDIT in dataset.credit else f"{dataset.credit} {CREDIT}".strip(),
        notes=tuple(dict.fromkeys(notes)),
    )


def _check_room(dataset: Dataset, regions: pd.DataFrame, first: date) -> None:
    if regions.empty:
        raise DataError(why_not_updatable(dataset) or "No region has both coordinates and weather to continue.")
    if first > date.today():
        raise DataError(f"There is no weather for {first.year} yet. Choose an earlier first year.")
    rows = len(regions) * (date.today() - first).days
    if rows > MAX_ROWS_IN_PARTS:
        raise DataError(
            f"{len(regions):,} regions since {first.year} make {rows:,} rows of weather, and the limit is"
            f" {MAX_ROWS_IN_PARTS:,}. Choose a later first year, or load fewer regions."
        )
