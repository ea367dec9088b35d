"""What a forecast rests on, and what it had to do without."""

from collections.abc import Iterator

import pandas as pd

from ..text import capitalised, date_in_words, listed, some
from .ended import ended_regions
from .forecaster import Forecaster, Members
from .settings import last_year_seen


def series_in_use(model: Forecaster) -> list[str]:
    """The name for people of each series that the model reads."""
    labels = model.table.catalogue.query("used and group == 'series'")["label"]
    return list(dict.fromkeys(series_name(label) for label in labels))


def series_name(label: str) -> str:
    """From the label of one of its features, which ends with the growth phase."""
    return label.rpartition(", ")[0] or label


def basis_of(model: Forecaster, members: Members) -> str:
    """To follow "It comes from"."""
    series = series_in_use(model)
    level = f"each {model.known.terms.region}'s trend and level"
    if model.ensemble is None and series:
        return f"the season's {listed(series)} and {level}"
    if model.ensemble is None:
        return f"the features known for this year and {level}" if len(model.seasonal) else f"{level} alone"
    sources = "the season's weather"
    if not members.harvested_by:
        sources += f", completed with that of each of {len(model.weather_years)} earlier years"
    if series:
        sources += f", and its {listed(series)}"
    return f"{sources}, through {model.table.family_labels[model.family]}"


def notes_on(model: Forecaster, members: Members) -> Iterator[str]:
    """What the user should know before relying on the forecast."""
    in_season = model.as_of is not None and members.harvested_by is None
    if in_season and (undated := _undated(model)):
        yield (
            f"This year's {some(undated)} cannot count before the harvest. If a column is known from sowing on, "
            "say so under Data."
        )
    if model.inputs.unsimulated:
        yield f"Left out, because a forecast cannot use stored APSIM output: {some(model.inputs.unsimulated)}."
    if last_year_seen(model.features) >= model.training["year"].max():
        yield (
            "Every earlier year helped to choose the features or to calibrate the cultivar, so the track record and "
            "the ranges are optimistic."
        )
    regions = capitalised(model.known.terms.regions)
    left = model.known.names.drop(model.regions)
    last_years = ended_regions(model.known.observed).reindex(left.index).dropna().sort_values(ascending=False)
    if len(last_years):
        ended = some(f"{left[region]} ({year:.0f})" for region, year in last_years.items())
        yield f"{regions} whose yields have ended are not forecast, and are not in the total: {ended}."
    if len(left := left.drop(last_years.index)):
        yield f"{regions} with no recent yield, or no features for {model.year}, are not forecast: {some(left)}."
    yield from _notes_on_weather(model)


def _undated(model: Forecaster) -> list[str]:
    """The labels of the user's features that are switched on, and not known until the harvest."""
    entries = model.table.catalogue.query("undated")
    return [row.label for row in entries.itertuples() if model.features.uses(row.feature, row.group, row.default)]


def _notes_on_weather(model: Forecaster) -> Iterator[str]:
    ensemble, as_of, names = model.ensemble, model.as_of, model.known.names
    if ensemble is None or as_of is None:
        return
    if pd.Timestamp(as_of) < ensemble.windows["sowing_date"].min():
        day = date_in_words(as_of)
        yield f"The weather stops on {day}, before sowing, so earlier years stand in for the whole season."
    if len(lacking := model.regions.difference(ensemble.regions)):
        regions = capitalised(model.known.terms.regions)
        sources = "series, trend and level" if series_in_use(model) else "trend and level"
        yield f"{regions} with no weather are forecast from their {sources}: {some(names[lacking])}."
    missing = ensemble.missing_days(as_of)
    if missing.any():
        days = some(f"{names[region]} ({count})" for region, count in missing[missing > 0].items())
        yield f"The weather stops early or has gaps, and earlier years stand in for these numbers of days: {days}."
