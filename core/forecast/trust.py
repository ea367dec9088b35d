"""How far the total can be trusted: its error in earlier seasons, at the date of the forecast."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..crop.assumptions import day_and_month
from ..scoring.no_skill import BASELINE_NAMES
from ..text import counted, year_span
from .bulletin import Bulletin
from .numbers import Numbers
from .outlook import Forecast
from .season_findings import unseen
from .settings import ModelSettings
from .skill import SkillSettings

GRADES = {"Good": 0.75, "Fair": 0.95}
"""The most that the error may be, as a share of that of the best forecast which needs nothing of the season."""
LOW = "Low"
FEWEST_YEARS_FOR_GOOD = 5
FEWEST_YEARS_TO_REPLAY = 9
"""Of yields and of weather. The last third of them are replayed."""


@dataclass(frozen=True)
class PastError:
    """Root mean squares of the total's errors."""

    t_ha: float
    rival: str
    rival_t_ha: float
    first_year: int
    last_year: int
    years: int
    source: Literal["replay", "hindcast", "estimate"]
    """A replay of earlier seasons on this date; the hindcast, where no weather is to come; or else the hindcast's
    error joined with the spread of the weather to come."""


def replay_settings(result: Forecast) -> SkillSettings | None:
    """What replays the seasons before a forecast's on its date. None where that would tell nothing new."""
    if not result.awaits_weather or result.as_of is None or result.so_far.empty:
        return None
    if min(result.history["year"].nunique(), result.members["weather_year"].nunique()) < FEWEST_YEARS_TO_REPLAY:
        return None
    day = f"{result.as_of:%m-%d}".replace("02-29", "02-28")
    model = {name: getattr(result.settings, name) for name in ModelSettings.model_fields}
    return SkillSettings(days=(day,), before_year=result.year, **model)


def past_error(bulletin: Bulletin) -> PastError | None:
    """None for a forecast that was saved without the errors of its total."""
    return _replayed(bulletin) or _from_hindcast(bulletin)


def _replayed(bulletin: Bulletin) -> PastError | None:
    if bulletin.replay is None or (settings := replay_settings(bulletin.forecast)) is None:
        return None
    scores = bulletin.replay.of("total")
    scores = scores[scores["issued"] == day_and_month(settings.days[0])]
    if scores.empty:
        return None
    row, years = scores.iloc[0], bulletin.replay.predictions["year"]
    rival = BASELINE_NAMES.get(row["baseline"], "the same model with nothing of the season")
    return PastError(row["rmse"], rival, row["baseline_rmse"], years.min(), years.max(), row["years"], "replay")


def _from_hindcast(bulletin: Bulletin) -> PastError | None:
    result = bulletin.forecast
    if "total_rmse" not in result.record or result.record["total_rmse"].isna().any():
        return None
    rival, own = result.record.iloc[0], result.record.iloc[-1]
    return PastError(
        t_ha=float(np.hypot(own["total_rmse"], bulletin.weather_sd)),
        rival=BASELINE_NAMES[rival["model"]],
        rival_t_ha=rival["total_rmse"],
        first_year=own["first_year"],
        last_year=own["last_tested"],
        years=own["total_years"],
        source="estimate" if result.awaits_weather else "hindcast",
    )


def grade(bulletin: Bulletin) -> str:
    """One of `GRADES`, or `LOW`; "" where the total's errors are not known."""
    if (error := past_error(bulletin)) is None:
        return ""
    if unseen(bulletin):
        return LOW
    earned = [name for name, most in GRADES.items() if error.t_ha < most * error.rival_t_ha]
    if not earned:
        return LOW
    return earned[0] if error.years >= FEWEST_YEARS_FOR_GOOD else earned[-1]


def verdict(bulletin: Bulletin, numbers: Numbers) -> str:
    if (error := past_error(bulletin)) is None:
        return ""
    as_of = bulletin.forecast.as_of
    seasons = f"{counted(error.years, 'earlier season')} ({year_span(error.first_year, error.last_year)})"
    share = f" ({error.t_ha / bulletin.total['predicted']:.0%})" if bulletin.total["predicted"] > 0 else ""
    size = numbers.amount(error.t_ha) + share
    if error.source == "estimate":
        at_harvest = numbers.amount(bulletin.forecast.record["total_rmse"].iloc[-1])
        words = (
            f"In {seasons} the total was typically off by {at_harvest} at harvest. With the weather still to come, its "
            f"error at this date is estimated at {size}"
        )
    elif error.source == "replay" and as_of is not None:
        words = f"Forecast again on {as_of.day} {as_of:%B} of {seasons}, the total was typically off by {size}"
    else:
        words = f"Forecast with as much to go on in {seasons}, the total was typically off by {size}"
    reason = ", because this season is unlike the model's years" if unseen(bulletin) else ""
    return (
        f"Trust is {grade(bulletin).lower()}{reason}. {words}, against {numbers.amount(error.rival_t_ha)} for "
        f"{error.rival}."
    )
