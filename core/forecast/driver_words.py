"""An agronomist's name for what a feature tells of this season, such as "A dry May (around flowering)"."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..crop.phases import phase_edges, phase_labels
from ..features.weather import ARIDITY, MEASURES
from .caveats import series_name
from .season_record import HEAT, RAIN, is_greenness
from .so_far import ALL_MONTHS

USUAL_SPREADS = 0.25
"""A departure of fewer standard deviations than this is not called wet or dry, warm or cool."""
WHOLE_SEASON = "season"


@dataclass(frozen=True)
class Cause:
    """Its names when it is below, near and above the normal."""

    low: str
    usual: str
    high: str
    features: tuple[str, ...] = ()
    """Patterns of the names of the features that tell of it, the most telling first."""
    variable: str = ""
    """The weather behind it, whose most unusual month is named where the features have no month of their own."""


# {when} is a time such as "May" or "season", and {the_when} the same with any article that it needs.
# fmt: off
WEATHER_CAUSES = (
    Cause("A dry {when}", "Rain in {the_when}", "A wet {when}", ("rain", "water_balance", "aridity"), RAIN),
    Cause("No long dry spell", "Dry spells", "A long dry spell", ("dry_spell",)),
    Cause("Little heat in {the_when}", "Hot days in {the_when}", "Heat in {the_when}", ("heat_degree", "hot_days")),
    Cause("Little frost in {the_when}", "Frosty days in {the_when}", "Frost in {the_when}", ("frost",)),
    Cause("Cold nights in {the_when}", "The nights in {the_when}", "Mild nights in {the_when}", ("coldest_night",)),
    Cause("A dull {when}", "Sunshine in {the_when}", "A sunny {when}", ("radiation",)),
    Cause("Humid air in {the_when}", "Humidity in {the_when}", "Drying air in {the_when}", ("vpd", "evapotransp")),
    Cause("A cool {when}", "Temperature in {the_when}", "A warm {when}", ("tmean", ""), HEAT),
)
GROWTH = Cause("A weak crop", "The crop's vigour", "A strong crop", ("yield", "biomass", ""))
CROP_CAUSES = (
    Cause("A crop short of water", "Water supply", "A crop well supplied with water",
          ("water_factor", "extractable_water", "transpiration", "evaporation"), RAIN),
    Cause("Little surplus water in the soil", "Drainage", "Sodden soils", ("drainage", "runoff"), RAIN),
    Cause("A crop short of nitrogen", "Nitrogen supply", "A crop well supplied with nitrogen",
          ("nitrogen_factor", "_n_kg", "nitrate")),
    Cause("Early flowering", "The date of flowering", "Late flowering", ("days_to_flowering",)),
    Cause("A short grain filling", "The length of grain filling", "A long grain filling", ("filling_days",)),
    GROWTH,
)
TO_COME = Cause("The rest of the season", "The rest of the season", "The rest of the season")
# fmt: on


class DriverWords:
    """Tells the cause that each feature belongs to, and names it."""

    def __init__(self, catalogue: pd.DataFrame, times: dict[str, str], months: pd.DataFrame) -> None:
        """`times` are as `phase_times` gives them, and `months` as `month_departures` does."""
        self._catalogue = catalogue.set_index("feature")
        self._times = times
        self._months = months

    def phase_of(self, name: str) -> str | None:
        """That of one of Tiller's own weather features; None for any other."""
        if name == ARIDITY.name and self._times:
            return WHOLE_SEASON
        return next(
            (phase for phase in self._times if name.removeprefix(f"{phase}_") in MEASURES.keys() - {name}), None
        )

    def cause(self, name: str) -> tuple[Cause, float]:
        """What a feature tells of, and how well: the lower, the better."""
        label, group, factor = self._catalogue.loc[name, ["label", "group", "first_factor"]]
        if factor:
            return self.cause(factor)[0], np.inf
        if group == "series":
            return _series_cause(series_name(label)), -self._catalogue.index.get_loc(name)  # the latest phase
        if group == "crop":
            return _first_matching(CROP_CAUSES, name)
        if (phase := self.phase_of(name)) is not None:
            cause, rank = _first_matching(WEATHER_CAUSES, name.removeprefix(phase))
            return _in_time(cause, self._times[phase], phase == WHOLE_SEASON), rank
        return _plain_cause(label), 0

    def drivers(self, departures: pd.Series) -> pd.Series:
        """Each feature's driver, from the features' `departures` from their normal in standard deviations."""
        causes = {str(name): self.cause(str(name)) for name in departures.index}
        most_telling: dict[Cause, str] = {}
        for name in sorted(causes, key=lambda name: causes[name][1]):
            most_telling.setdefault(causes[name][0], name)
        names = {cause: self._name(cause, departures[name]) for cause, name in most_telling.items()}
        return pd.Series({name: names[cause] for name, (cause, _) in causes.items()})

    def _name(self, cause: Cause, departure: float) -> str:
        if not abs(departure) >= USUAL_SPREADS:
            return cause.usual
        words = cause.high if departure > 0 else cause.low
        months = np.sign(departure) * self._months.get(cause.variable, pd.Series(dtype=float)).dropna()
        if len(months) < 2 or months.max() <= 0:
            return words
        if cause in CROP_CAUSES:
            return f"{words}, with a {'wet' if departure > 0 else 'dry'} {months.idxmax()}"
        return f"{words}, above all {months.idxmax()}"


def _first_matching(causes: tuple[Cause, ...], name: str) -> tuple[Cause, int]:
    return next(
        (cause, rank) for cause in causes for rank, pattern in enumerate(cause.features) if re.search(pattern, name)
    )


def _plain_cause(label: str) -> Cause:
    return Cause(f"{label} below normal", f"{label} near normal", f"{label} above normal")


def _series_cause(name: str) -> Cause:
    if is_greenness(name):
        return Cause(f"A crop less green than usual ({name})", f"Greenness ({name})", f"A green crop ({name})")
    return _plain_cause(name)


def _in_time(cause: Cause, when: str, is_whole_season: bool) -> Cause:
    if not when:
        return TO_COME
    the_when = f"the {when}" if is_whole_season else when
    low, usual, high = (words.format(when=when, the_when=the_when) for words in (cause.low, cause.usual, cause.high))
    return Cause(low, usual, high, variable=cause.variable if is_whole_season else "")


def phase_times(windows: pd.DataFrame, last_day: pd.Timestamp) -> dict[str, str]:
    """The words for as much of each growth phase as has passed in the median region; "" for one still to come."""
    crop = windows["crop"].iloc[0]
    edges = phase_edges(windows["sowing_date"].to_numpy(), windows["harvest_date"].to_numpy(), crop)
    starts = pd.to_datetime(np.median(edges, axis=0).round(), unit="D")
    passed_by = last_day + pd.Timedelta(days=1)
    times = {}
    for (phase, label), start, stop in zip(phase_labels(crop).items(), starts[:-1], starts[1:], strict=True):
        days = pd.date_range(start, min(stop, passed_by), inclusive="left")
        times[phase] = f"{in_months(days)} ({label})" if start < passed_by else ""
    whole = "season" if starts[-1] <= passed_by else "season so far"
    return times | {WHOLE_SEASON: whole if times["establishment"] else ""}


def in_months(days: pd.DatetimeIndex) -> str:
    """A run of days as the months that it mostly fills, such as "May" or "November to March"; or else as "late May"."""
    months = days.to_period("M")
    counts = months.value_counts().sort_index()
    filled = counts.index[counts > counts.index.days_in_month / 2].strftime("%B")
    if len(filled) > 1:
        return f"{filled[0]} {'and' if len(filled) == 2 else 'to'} {filled[-1]}"
    if len(filled):
        return filled[0]
    longest = days[months == counts.idxmax()]
    return f"{'early' if longest[0].day == 1 else 'late'} {longest[0]:%B}"


def month_departures(so_far: pd.DataFrame, weights: pd.Series) -> pd.DataFrame:
    """Months, by name, and variables: how far all regions together lie from their normal."""
    rows = so_far[so_far["period"] != ALL_MONTHS]
    if rows.empty:
        return pd.DataFrame()
    gaps = (rows["value"] - rows["normal"]) * rows["region"].map(weights / weights.sum())
    return gaps.groupby([rows["last_day"].dt.month_name(), rows["variable"]]).sum().unstack()
