"""Whether the built-in wheat model can grow a dataset, and what must be said of its results."""

import numpy as np
import pandas as pd

from ..data.crops import crop_named
from ..data.dataset import Dataset
from ..text import counted, listed
from .assumptions import CALENDAR, CropSettings
from .climate import YEAR_DAYS, month_of
from .derive import day_number, regional_assumptions
from .site_weather import has_means_only

MOST_SEASONS = 400_000
# The weather may begin this long after the sowing, and end this long before the harvest.
LATE_WEATHER_DAYS = 30
DRYING_DAYS = 20


def why_not_grown(dataset: Dataset) -> str:
    """What stops the built-in model from growing a dataset, as a message for the user; "" if nothing does."""
    if crop_named(dataset.crop).simulator == "cannot":
        return (
            f"The built-in crop model grows wheat and stands in for other small grains, but cannot grow "
            f"{dataset.crop}. {dataset.name} is modelled by ML alone, unless you attach APSIM output for its crop."
        )
    weather = dataset.any_weather
    if weather is None:
        return f"{dataset.name} has no weather, which the built-in crop model needs. Add it under Data."
    for column, what in {"tmax_c": "temperatures", "rain_mm": "rain"}.items():
        if weather[column].isna().all():
            return f"The weather of {dataset.name} has no {what}, which the built-in crop model needs."
    if not _covers_the_season(dataset):
        return f"The weather of {dataset.name} covers part of the season, and the built-in crop model needs all of it."
    if len(dataset.yields) > MOST_SEASONS:
        return (
            f"{dataset.name} has {len(dataset.yields):,} seasons, and the built-in crop model grows {MOST_SEASONS:,} "
            f"at most. It is modelled by ML alone, unless you keep fewer {dataset.terms.regions} or years."
        )
    return ""


def can_grow(dataset: Dataset) -> bool:
    """Whether the built-in model serves the dataset's crop, or stands in for it, and has the weather that it needs."""
    return not why_not_grown(dataset)


def _covers_the_season(dataset: Dataset) -> bool:
    """Whether the months that the record ever holds span the season in some region."""
    months = np.array(dataset.weather_months) - 1
    if len(months) == 12:
        return True
    regions = regional_assumptions(dataset)
    for sowing, length in zip(regions["sowing"], regions["season_days"], strict=True):
        days = day_number(sowing) + np.arange(LATE_WEATHER_DAYS, int(length) - DRYING_DAYS)
        if np.isin(month_of(days % YEAR_DAYS + 1), months).all():
            return True
    return False


def caveat(dataset: Dataset) -> str:
    """What every label of the built-in model's results on this dataset must add; "" if nothing."""
    crop = crop_named(dataset.crop)
    parts = [f"wheat as a stand-in for {crop.species}"] if crop.simulator == "stands in" else []
    weather = dataset.any_weather
    if weather is not None and dataset.weather is None:
        parts.append(f"from {_period_word(weather)} weather")
    if weather is not None and has_means_only(weather):
        parts.append("with a guessed temperature range")
    return ", ".join(parts)


def _period_word(periods: pd.DataFrame) -> str:
    days = periods["days"].median() if "days" in periods else 30
    if days >= 28:
        return "monthly"
    return {7: "weekly", 10: "dekadal"}.get(days, f"{days:.0f}-day")


def uses_stored_output(dataset: Dataset, settings: CropSettings) -> bool:
    """Whether the analyses take the dataset's APSIM output in place of the built-in model's."""
    if settings.engine == "auto":
        return dataset.apsim is not None and not (settings.is_customised and can_grow(dataset))
    return settings.engine == "apsim"


def stored_output_notes(dataset: Dataset, settings: CropSettings) -> list[str]:
    """What must be said where stored APSIM output is used beside settings that a crop model would follow."""
    names = settings.names_set() - {"harvest"}
    if not uses_stored_output(dataset, settings) or not names:
        return []
    sentences = ["APSIM's output is used as it was simulated."]
    if names & CALENDAR:
        sentences.append("A cultivar, sowing date or latitude that is set only places the weather features' season.")
    if unused := sorted(names - CALENDAR):
        sentences.append(f"What is set for {listed(unused)} applies only to the built-in model, as in a forecast.")
    return [" ".join(sentences)]


def assumptions_finding(dataset: Dataset, settings: CropSettings, regions: pd.DataFrame) -> str:
    """What is grown where, and whether the dataset's analyses follow it."""
    counts = regions.groupby("cultivar").size()
    kinds = [f"{cultivar} wheat in {counted(count, dataset.region_word)}" for cultivar, count in counts.items()]
    limits = f" ({caveat(dataset)})" if caveat(dataset) else ""
    grown = f"The built-in crop model grows {listed(kinds)}{limits}."
    if not uses_stored_output(dataset, settings):
        return f"{grown} The models, explanations and forecasts of this dataset all use these assumptions."
    switch = " Change an assumption, and they switch to the built-in model." if settings.engine == "auto" else ""
    return f"{grown} Forecasts use these assumptions, while the models use the dataset's APSIM output.{switch}"
