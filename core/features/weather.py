"""The weather of each season, summarised over the whole season and by growth phase.

Weather of any kind gives the features that it can: rain alone gives those of rain, and months give no counts of days.
A summary over days that are not all on record is missing. But a month of the year that a region's record never holds
is just left out, since the rest can still be compared from year to year.
"""

from calendar import month_name
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..crop.climate import NORMAL_YEARS, YEAR_DAYS
from ..crop.periods import with_usual_months
from ..crop.phases import BEFORE_SOWING_DAYS, phase_edges, phase_labels
from ..crop.site_weather import has_means_only
from ..data.compact import ByRegion, run_starts, widened
from ..data.contents import DAILY_WEATHER
from ..data.dataset import Dataset
from ..data.weather.solar import (
    extraterrestrial_radiation_mj_m2,
    hargreaves_et_mm,
    hargreaves_radiation_mj_m2,
    vapour_pressure_deficit_kpa,
)
from ..runs.analysis import Progress, quiet
from ..runs.parallel import parallel_map
from ..text import counted, listed
from .catalogue import Columns, Feature, joined_columns

RAINY_DAY_MM = 1.0
HOT_DAY_C = 30.0
HARD_FROST_C = -10.0
GROWING_DAY_C = 5.0
LEAST_RECORDED_SHARE = 0.25
SEASONS_AT_ONCE = 500
# Keys of region and day leave this many days for each region.
REGION_SPAN_DAYS = 2**32

Days = dict[str, np.ndarray]


def _dry_run_days(days: Days) -> np.ndarray:
    """For each day, how many days of its season have passed without rain."""
    position = np.arange(len(days["rain"]))
    is_dry = (days["rain"] < RAINY_DAY_MM) & (days["since_sowing"] >= 0)
    return position - np.maximum.accumulate(np.where(is_dry, 0, position))


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    daily: Callable[[Days], np.ndarray]
    over: tuple[str, ...]
    """The phases it is reported for, of those that the crop has; "season" runs from sowing to harvest."""
    summary: str = "sum"
    reads: tuple[str, ...] = ("tmean",)
    """The daily values that must be known."""
    needs_days: bool = False
    """Whether the means of a month or a dekad hide it."""


SEASON = ("season",)
LATE = ("stem_growth", "flowering", "grain_filling")
GROWTH = ("establishment", "tillering", "leaf_growth", *LATE)
RAIN = ("rain",)
RANGE = ("tmin",)

# fmt: off
MEASURES = {
    "tmean_c": Measure("Mean temperature", "°C", lambda d: d["tmean"], SEASON + GROWTH, "mean"),
    "tmin_c": Measure("Mean night temperature", "°C", lambda d: d["tmin"], SEASON, "mean", RANGE),
    "tmax_c": Measure("Mean day temperature", "°C", lambda d: d["tmax"], SEASON, "mean", RANGE),
    "seasonality_c": Measure("Temperature seasonality", "°C", lambda d: d["tmean"], SEASON, "spread"),
    "degree_days": Measure("Degree-days above 0 °C", "°C·d", lambda d: np.maximum(d["tmean"], 0), SEASON),
    "length_days": Measure("Growing days, above 5 °C", "days", lambda d: d["tmean"] > GROWING_DAY_C, SEASON),
    "rain_mm": Measure("Rain", "mm", lambda d: d["rain"], (*SEASON, "before_sowing", *GROWTH), reads=RAIN),
    "evapotranspiration_mm": Measure("Reference evapotranspiration", "mm", lambda d: d["et"], SEASON, reads=RANGE),
    "water_balance_mm": Measure(
        "Water balance", "mm", lambda d: d["rain"] - d["et"], SEASON + LATE, reads=RAIN + RANGE),
    "vpd_kpa": Measure("Vapour pressure deficit", "kPa", lambda d: d["vpd"], LATE, "mean", RANGE),
    "radiation_mj_m2": Measure(
        "Daily solar radiation", "MJ/m²", lambda d: d["radiation"], LATE, "mean", ("radiation",)),
    "rainy_days": Measure(
        "Rainy days", "days", lambda d: d["rain"] >= RAINY_DAY_MM, (*SEASON, "grain_filling"), "sum", RAIN,
        needs_days=True),
    "dry_spell_days": Measure("Longest dry spell", "days", _dry_run_days, SEASON, "max", RAIN, needs_days=True),
    "hot_days": Measure(
        "Days above 30 °C", "days", lambda d: d["tmax"] > HOT_DAY_C, SEASON, "sum", RANGE, needs_days=True),
    "heat_degree_days": Measure(
        "Heat above 30 °C", "°C·d", lambda d: np.maximum(d["tmax"] - HOT_DAY_C, 0), LATE[1:], "sum", RANGE,
        needs_days=True),
    "frost_days": Measure("Frost days", "days", lambda d: d["tmin"] < 0, LATE[:1], "sum", RANGE, needs_days=True),
    "hard_frost_degree_days": Measure(
        "Frost below −10 °C", "°C·d", lambda d: np.maximum(HARD_FROST_C - d["tmin"], 0), SEASON, "sum", RANGE,
        needs_days=True),
    "coldest_night_c": Measure(
        "Coldest night", "°C", lambda d: d["tmin"], ("flowering",), "min", RANGE, needs_days=True),
}
# fmt: on
ARIDITY = Feature("season_aridity_index", "Aridity index (rain ÷ evapotranspiration)", "", "weather")


def weather_features(
    weather: pd.DataFrame,
    seasons: pd.DataFrame,
    *,
    monthly: bool = False,
    months: pd.DataFrame | None = None,
    progress: Progress = quiet,
) -> Columns:
    """The features of each row of `seasons`, which has the columns of `season_windows`.

    `weather` is sorted by region and date, and `monthly` says that its rows are months or other periods. `months` are
    the `usual_months` of a longer record, for weather that is too short to show its own.
    """
    months = usual_months(weather) if months is None else months
    held = _held(weather)
    readable = held | ({"radiation"} if "tmin" in held else set())
    names = [
        name
        for name, measure in MEASURES.items()
        if readable.issuperset(measure.reads) and not (monthly and measure.needs_days)
    ]
    by_region = ByRegion(with_usual_months(weather) if monthly else weather)
    blocks = []
    for first in range(0, len(seasons), SEASONS_AT_ONCE):
        block = seasons.iloc[first : first + SEASONS_AT_ONCE]
        regions = by_region.regions[by_region.regions.isin(block["region"])]
        blocks.append((block, by_region.of(regions), months.loc[regions]))
    summaries = parallel_map(partial(_summarise, names, held), blocks, progress, "Summarising the weather")
    columns = joined_columns(summaries)
    if "water_balance_mm" in names:
        named = {feature.name: values for feature, values in columns.items()}
        demand_mm = named["season_evapotranspiration_mm"]
        columns[ARIDITY] = named["season_rain_mm"] / np.where(demand_mm > 0, demand_mm, np.nan)
    return columns


def weather_notes(dataset: Dataset, windows: pd.DataFrame | None) -> list[str]:
    """What a reader of the features should know of the months that the weather lacks."""
    weather = dataset.any_weather
    if weather is None or windows is None:
        return []
    notes = []
    months = dataset.weather_months
    if len(months) < 12:
        names = listed(month_name[month] for month in months)
        notes.append(f"The weather holds only {names}, so its features cover that part of each season.")
    if dataset.weather is None:
        periods = with_usual_months(weather)
        filled = periods.loc[periods["filled"], ["region", "date"]].merge(windows, on="region")
        filled = filled[filled["date"].between(filled["sowing_date"], filled["harvest_date"])]
        if len(filled):
            missing = counted(len(filled), "missing month")
            seasons = counted(len(filled.drop_duplicates(["region", "year"])), "season")
            notes.append(f"Usual weather for the time of year stands in for {missing} in {seasons}.")
    return notes


def usual_months(weather: pd.DataFrame) -> pd.DataFrame:
    """For each region (row) and month of the year, whether the record is meant to hold it.

    That is judged on a region's first years. A record within one year cannot show a pattern, and means to hold all.
    """
    by_region = ByRegion(weather)
    regions = by_region.regions
    weather = by_region.of(regions, first=NORMAL_YEARS * YEAR_DAYS)
    codes = ByRegion(weather).numbers()
    days = weather["date"].to_numpy("datetime64[D]").astype(int)
    age = days - days[run_starts(weather["region"])][codes]
    early = age < NORMAL_YEARS * YEAR_DAYS
    months = np.zeros((len(regions), 12), bool)
    months[codes[early], _calendar(days[early])[0]] = True
    repeats = np.zeros(len(regions), bool)
    repeats[codes[age >= YEAR_DAYS]] = True
    months[~repeats] = True
    return pd.DataFrame(months, regions)


def _held(weather: pd.DataFrame) -> set[str]:
    """The daily values of which a record has any."""
    sources = {"tmean": "tmax_c", "rain": "rain_mm", "radiation": "radiation_mj_m2"}
    if not has_means_only(weather):
        sources |= {"tmin": "tmin_c", "tmax": "tmax_c"}
    return {name for name, column in sources.items() if column in weather and weather[column].notna().any()}


class _WeatherIndex:
    """A weather table in which any region's day can be looked up. A period's rain is shared evenly among its days."""

    def __init__(self, weather: pd.DataFrame, months: pd.DataFrame, held: set[str]) -> None:
        by_region = ByRegion(weather)
        self.regions = by_region.regions
        days = weather["date"].to_numpy("datetime64[D]").astype(int)
        lengths = weather["days"].to_numpy() if "days" in weather else 1
        self._starts = by_region.numbers() * REGION_SPAN_DAYS + days
        self._stops = self._starts + lengths

        measured = weather.reindex(columns=DAILY_WEATHER)
        tmin, tmax, rain, radiation = (widened(measured[column].to_numpy()) for column in measured)
        values = {
            "tmean": (tmin + tmax) / 2,
            "tmin": tmin,
            "tmax": tmax,
            "rain": rain / lengths,
            "radiation": radiation,
        }
        self._values = {name: column for name, column in values.items() if name in held}
        self.usual_months = months.to_numpy()

    def look_up(self, codes: np.ndarray, days: np.ndarray) -> Days:
        """What is held for each pair of region and day; NaN for a day that is not on record."""
        keys = codes.astype(np.int64) * REGION_SPAN_DAYS + days
        rows = np.searchsorted(self._starts, keys, side="right") - 1
        found = (rows >= 0) & (keys < self._stops[rows])
        return {name: np.where(found, column[rows], np.nan) for name, column in self._values.items()}


def _calendar(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The month and the day of the year, both from 0, of days since 1970."""
    dates = pd.DatetimeIndex(np.arange(days.min(), days.max() + 1).astype("datetime64[D]"))
    offset = days - days.min()
    return dates.month.to_numpy()[offset] - 1, dates.day_of_year.to_numpy()[offset] - 1


def _season_days(index: _WeatherIndex, seasons: pd.DataFrame, edges: np.ndarray) -> Days:
    """The days of all the seasons, end to end."""
    lengths = edges[:, -1] - edges[:, 0]
    season = np.repeat(np.arange(len(seasons)), lengths)
    age = np.arange(len(season)) - (np.cumsum(lengths) - lengths)[season]
    day = edges[season, 0] + age
    month, day_of_year = _calendar(day)
    codes = index.regions.get_indexer(seasons["region"])[season]

    days = index.look_up(codes, day)
    days["since_sowing"] = age - BEFORE_SOWING_DAYS
    days["expected"] = index.usual_months[codes, month]
    if "tmin" in days:
        latitudes, place = np.unique(seasons["latitude"].to_numpy(float), return_inverse=True)
        sun_mj_m2 = extraterrestrial_radiation_mj_m2(latitudes[:, None], np.arange(1, 367))[place[season], day_of_year]
        estimated = hargreaves_radiation_mj_m2(days["tmin"], days["tmax"], sun_mj_m2)
        measured = days.get("radiation", estimated)
        days["radiation"] = np.where(np.isnan(measured), estimated, measured)
        days["et"] = hargreaves_et_mm(days["tmin"], days["tmax"], sun_mj_m2)
        days["vpd"] = vapour_pressure_deficit_kpa(days["tmin"], days["tmax"])
    return days


class _Periods:
    """Summaries of daily values that lie end to end: a row for each season, and a column for each of its phases.

    A last column is for the season from sowing to harvest.
    """

    def __init__(self, edges: np.ndarray, days: Days) -> None:
        self._lengths = np.diff(edges, axis=1)
        self._starts = np.cumsum(self._lengths) - self._lengths.ravel()
        self._days = days
        self._all_days = np.column_stack([self._lengths, self._lengths[:, 1:].sum(axis=1)])
        self._coverage: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = {}

    def _reduced(self, ufunc: np.ufunc, values: np.ndarray) -> np.ndarray:
        phases = ufunc.reduceat(values, self._starts, dtype=float).reshape(self._lengths.shape)
        return np.column_stack([phases, ufunc.reduce(phases[:, 1:], axis=1)])

    def _known(self, reads: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Which days have these values; and how many of each period do, or NaN where that is too few."""
        if reads not in self._coverage:
            known = np.logical_and.reduce([np.isfinite(self._days[name]) for name in reads])
            counts = self._reduced(np.add, known)
            gaps = self._reduced(np.add, self._days["expected"] & ~known)
            usable = (gaps == 0) & (counts >= LEAST_RECORDED_SHARE * self._all_days)
            self._coverage[reads] = known, np.where(usable, counts, np.nan)
        return self._coverage[reads]

    def summary(self, measure: Measure) -> np.ndarray:
        known, counts = self._known(measure.reads)
        values = measure.daily(self._days)
        if measure.summary in ("min", "max"):
            extreme = np.fmin if measure.summary == "min" else np.fmax
            return np.where(np.isnan(counts), np.nan, self._reduced(extreme, values))
        values = np.where(known, values, 0)
        total = np.where(np.isnan(counts), np.nan, self._reduced(np.add, values))
        if measure.summary == "sum":
            return total
        mean = total / counts
        if measure.summary == "mean":
            return mean
        return np.sqrt(np.abs(self._reduced(np.add, values**2) / counts - mean**2))


def _summarise(names: list[str], held: set[str], block: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]) -> Columns:
    """The named measures of a block: some seasons, their regions' weather, and those regions' usual months."""
    seasons, weather, months = block
    index = _WeatherIndex(weather, months, held)
    crop = seasons["crop"].iloc[0]
    edges = phase_edges(seasons["sowing_date"].to_numpy(), seasons["harvest_date"].to_numpy(), crop)
    periods = _Periods(edges, _season_days(index, seasons, edges))
    labels = phase_labels(crop) | {"season": "whole season"}
    columns = {}
    for name in names:
        measure = MEASURES[name]
        values = dict(zip(labels, periods.summary(measure).T, strict=True))
        for period in measure.over:
            if period in labels:
                feature = Feature(f"{period}_{name}", f"{measure.label}, {labels[period]}", measure.unit, "weather")
                columns[feature] = values[period]
    return columns
