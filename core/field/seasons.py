"""From the yields of one or many seasons to the one layer that is analysed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import DataError
from .cleaning import faults, is_monitor
from .positions import merge_repeats, place_labels, square_labels, xy_of
from .settings import FieldSettings
from .survey import NO_YEAR, SEASON, YIELD, Survey, season_name

MONITOR_SQUARE_M = 10.0
FEWEST_FOR_A_MEAN = 5
"""Yields relative to the mean of fewer say little: a lone one, such as that of a misspelt crop, is always 100%."""


@dataclass(frozen=True, eq=False)
class Harvest:
    points: pd.DataFrame
    """`x`, `y` and `yield` at distinct positions."""
    label: str
    unit: str
    seasons: dict[str, pd.DataFrame]
    """Each season's own points, by its name."""
    dropped: pd.DataFrame
    notes: tuple[str, ...]


def prepare_harvest(survey: Survey, settings: FieldSettings) -> Harvest:
    """Choose the seasons, clean each, and combine them if there are several."""
    yields = _chosen(survey, settings)
    reasons, seasons, any_monitor = pd.Series("", index=yields.index, dtype="str"), {}, False
    fewest = min(FEWEST_FOR_A_MEAN, yields.groupby(SEASON).size().max())
    for (year, crop), season in yields.groupby(SEASON):
        if len(season) < fewest:
            reasons[season.index] = "Too few yields of its year and crop"
            continue
        monitor = is_monitor(season)
        any_monitor |= monitor
        if settings.cleaning == "always" or (monitor and settings.cleaning == "auto"):
            reasons[season.index] = faults(season)
        kept = season.loc[reasons[season.index] == "", ["x", "y", YIELD]]
        if kept[YIELD].any():
            seasons[season_name(year, crop)] = merge_repeats(kept)
        else:
            reasons[season.index] = "Every yield of its season is zero"
    if not seasons:
        raise DataError(f"{survey.name}: every yield is zero. Check that the right column holds the yield.")

    dropped = yields.assign(reason=reasons).loc[reasons != "", ["file", "row", "reason", "x", "y", YIELD]]
    notes = _notes(yields[reasons == ""], len(dropped), sum(map(len, seasons.values())))
    if len(seasons) > 1:
        label = f"Mean relative yield of {len(seasons)} seasons"
        return Harvest(mean_relative(list(seasons.values()), any_monitor), label, "%", seasons, dropped, notes)
    ((name, points),) = seasons.items()
    return Harvest(points, f"Yield, {name}" if name else "Yield", survey.yield_unit, seasons, dropped, notes)


def mean_relative(seasons: list[pd.DataFrame], monitor: bool) -> pd.DataFrame:
    """Each yield in per cent of its season's mean, averaged over the seasons at each position.

    A combine never logs the same positions twice, so its points are first averaged in 10 m squares.
    """
    relative = [season.assign(**{YIELD: 100 * season[YIELD] / season[YIELD].mean()}) for season in seasons]
    points = pd.concat(relative, ignore_index=True)
    season = np.repeat(np.arange(len(seasons)), [len(part) for part in seasons])
    place = square_labels(xy_of(points), MONITOR_SQUARE_M) if monitor else place_labels(xy_of(points))
    return points.groupby([place, season]).mean().groupby(level=0).mean().reset_index(drop=True)


def _chosen(survey: Survey, settings: FieldSettings) -> pd.DataFrame:
    yields = survey.yields.reset_index(drop=True)
    if settings.year is not None:
        years = sorted(set(yields["year"].unique()) - {NO_YEAR})
        if settings.year not in years:
            fix = f"Choose one of {', '.join(map(str, years))}" if years else "They name no year: leave it out"
            raise DataError(f"{survey.name}: there are no yields for {settings.year}. {fix}.")
        yields = yields[yields["year"] == settings.year]
    if settings.crop is not None:
        crops = sorted(set(yields["crop"].unique()) - {""})
        wanted = settings.crop.strip().lower()
        if wanted not in crops:
            fix = f"Choose one of {', '.join(crops)}" if crops else "They name no crop: leave it out"
            when = f" in {settings.year}" if settings.year else ""
            raise DataError(f"{survey.name}: there are no yields of '{settings.crop}'{when}. {fix}.")
        yields = yields[yields["crop"] == wanted]
    return yields


def _notes(kept: pd.DataFrame, dropped: int, positions: int) -> tuple[str, ...]:
    notes = []
    if dropped:
        notes.append(f"Cleaning dropped {dropped:,} of {len(kept) + dropped:,} yield points.")
    if zeros := int((kept[YIELD] == 0).sum()):
        notes.append(f"{zeros:,} yields of zero were kept as crop failures. Turn cleaning on to drop them.")
    if repeats := len(kept) - positions:
        notes.append(f"{repeats:,} yields repeat a position of their season and were averaged with it.")
    return tuple(notes)
