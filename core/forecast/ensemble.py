"""The season so far, completed with each earlier year's weather and grown by the built-in crop model."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from ..crop.builtin import BuiltinEngine
from ..crop.engine import run_seasons
from ..crop.outputs import COMMON_DAILY
from ..crop.phases import BEFORE_SOWING_DAYS
from ..crop.regional import CropSettings, SeasonPlan, season_windows
from ..crop.scenarios import Scenario, apply_scenario
from ..crop.seasons import Seasons
from ..crop.suitability import can_grow
from ..data.contents import DAILY_WEATHER, day_numbers
from ..data.dataset import Dataset
from ..errors import DataError
from ..features.catalogue import Columns, joined_columns
from ..features.simulated import crop_features
from ..features.weather import weather_features
from ..runs.parallel import parallel_map
from .weather_record import NO_DAY, RAIN, TMAX, TMIN, DayTable, WeatherRecord

MOST_WEATHER_YEARS = 30
FEWEST_WEATHER_YEARS = 3
REGIONS_AT_ONCE = 40
BLOCK_DAYS = 30


@dataclass(frozen=True, eq=False)
class Grown:
    """A member is one region in one weather year. Members run region by region, and year by year within a region."""

    columns: Columns
    whole: np.ndarray
    """Regions by weather years: whether the member had weather up to its harvest."""
    last_day: date
    """When the last crop left the field."""


@dataclass(frozen=True, eq=False)
class SoFar:
    """The weather from the first sowing to some day."""

    means: np.ndarray
    """By region, year (this one last), block of about a month, and measure: temperature (°C) and rain (mm a day)."""
    days: int
    """How many of the days the record is meant to hold."""


class Ensemble:
    """The seasons of one harvest year in the regions that have weather. No day after `as_of` is ever read."""

    def __init__(
        self,
        known: Dataset,
        year: int,
        crop: CropSettings,
        scenario: Scenario = Scenario(),
        weather_years: np.ndarray | None = None,
    ) -> None:
        self.year = year
        self.windows = season_windows(known, crop).query("year == @year").reset_index(drop=True)
        self.regions = pd.Index(self.windows["region"])
        if self.regions.empty:
            raise self._too_few_seasons(known.name, 0)
        self.record = WeatherRecord(known, self.regions)
        self._places = np.arange(len(self.regions))[:, None]
        self._sowing = day_numbers(self.windows["sowing_date"])[:, None]
        self._harvest = day_numbers(self.windows["harvest_date"])[:, None]
        self._start = self._sowing - BEFORE_SOWING_DAYS
        first, last = self._start.min(), self._harvest.max()

        self.seasons: Seasons | None = None
        """None where the built-in model cannot grow the crop. The members then have weather features alone."""
        if can_grow(known):
            self._plan = SeasonPlan.of(known, crop)
            seasons = self._plan.of_year(year).seasons()
            # Each member brings its own weather.
            self.seasons = replace(apply_scenario(seasons, scenario), weather=seasons.weather.iloc[:0].copy())
            self._start = day_numbers(seasons.seasons["start"])[:, None]
            first = min(first, self._start.min())
            last = max(last, day_numbers(self.seasons.seasons["end"]).max())

        self.days = np.arange(first, last + 1)
        self._expected = self.record.is_expected(self.days)
        self.weather_years = self._weather_years(known.name) if weather_years is None else weather_years
        self._earlier_days = np.stack([self._days_in(earlier) for earlier in self.weather_years])

    def _weather_years(self, name: str) -> np.ndarray:
        """The latest earlier years whose season is on record in at least half of the regions."""
        growing = self._between(self._sowing, self._harvest)
        years = []
        for year in range(pd.Timestamp(self.record.first_day, unit="D").year, self.year):
            absent = self.record.rows(self._places, self._days_in(year)) == self.record.absent
            if (absent & growing).any(axis=1).mean() <= 0.5:
                years.append(year)
        if len(years) < FEWEST_WEATHER_YEARS:
            raise self._too_few_seasons(name, len(years))
        return np.array(years[-MOST_WEATHER_YEARS:])

    def _too_few_seasons(self, name: str, count: int) -> DataError:
        return DataError(
            f"A forecast of {self.year} completes the season with earlier years' weather. That takes at least "
            f"{FEWEST_WEATHER_YEARS} whole seasons, and {name} has {count}. Add earlier weather under Data."
        )

    def _days_in(self, year: int) -> np.ndarray:
        """The same days of the calendar in an earlier harvest year."""
        dates = pd.DatetimeIndex(self.days.astype("datetime64[D]"))
        return day_numbers(dates - pd.DateOffset(years=int(self.year - year)))

    def _between(self, first: np.ndarray | int, last: np.ndarray | int) -> np.ndarray:
        """Regions by days: those from `first` to `last` that the record is meant to hold."""
        return (self.days >= first) & (self.days <= last) & self._expected

    def _last_due(self, as_of: date) -> int:
        """The last day whose weather should be on record: with months or dekads, the end of the last whole one."""
        day = int(day_numbers(as_of))
        latest_days = np.arange(day - self.record.longest_step_days + 1, day + 1)
        ends = self.record.last_days(self.record.rows(self._places, latest_days))
        recent = ends[ends <= day]
        return int(recent.max()) if len(recent) else day

    def missing_days(self, as_of: date) -> pd.Series:
        """For each region, how many days since sowing have no weather."""
        passed = self._between(self._sowing, np.minimum(self._harvest, self._last_due(as_of)))
        missing = passed & ~self.record.is_observed(self.days, as_of)
        return pd.Series(missing.sum(axis=1), self.regions)

    def so_far(self, as_of: date) -> SoFar:
        """This season's weather up to a day, and each weather year's over the same days."""
        last = min(self._last_due(as_of), self._harvest.max())
        passed = np.flatnonzero(self._between(self._sowing.min(), last).any(axis=0))
        blocks = np.array_split(np.arange(len(passed)), max(len(passed) // BLOCK_DAYS, 1))
        this_year = np.where(self.record.is_observed(self.days, as_of), self.days, NO_DAY)
        years = []
        for days in [*self._earlier_days, this_year]:
            values = self.record.values(self.record.rows(self._places, days[..., passed]))
            measures = np.stack([(values[..., TMIN] + values[..., TMAX]) / 2, values[..., RAIN]], axis=-1)
            years.append(np.stack([known_mean(measures[:, block], axis=1) for block in blocks], axis=1))
        return SoFar(np.stack(years, axis=1), len(passed))

    def grow(
        self,
        as_of: date,
        moisture: float,
        *,
        whole_season: bool = False,
        warming_c: float = 0.0,
        rain_change_pct: float = 0.0,
        yield_only: bool = False,
    ) -> Grown:
        """The members' features. The change of climate applies to borrowed days; `whole_season` borrows them all."""
        observed = self.record.is_observed(self.days, as_of) & (not whole_season)
        growing = self._between(self._start, self._harvest)

        def grow_block(chosen: slice) -> Grown:
            places = self._places[chosen, :, None]
            borrowed = ~observed[chosen, None]
            can_borrow = self.record.is_known(places, self._earlier_days, as_of)
            days = np.where(borrowed, np.where(can_borrow, self._earlier_days, NO_DAY), self.days)
            whole = ((days != NO_DAY) | ~growing[chosen, None]).all(axis=2)
            changes = (warming_c * borrowed, 1 + rain_change_pct / 100 * borrowed)
            last_day = self._harvest.max()
            columns: Columns = {}
            if not yield_only:
                columns |= self._weather_features(chosen, self._spliced(self.record, places, days, *changes))
            if self.seasons is not None:
                weather = self._spliced(self._site_weather(chosen), places - chosen.start, days, *changes)
                members = self._members(self.seasons, chosen, weather, warming_c * (~observed).mean())
                runs = run_seasons(BuiltinEngine(), members, daily=("stage",) if yield_only else COMMON_DAILY)
                columns |= crop_features(runs, members.seasons, moisture)
                last_day = day_numbers(runs.daily["date"]).max(initial=last_day)
            return Grown(columns, whole, np.datetime64(int(last_day), "D").item())

        blocks = [slice(first, first + REGIONS_AT_ONCE) for first in range(0, len(self.regions), REGIONS_AT_ONCE)]
        parts = parallel_map(grow_block, blocks, here=True)
        return Grown(
            columns=joined_columns([part.columns for part in parts]),
            whole=np.concatenate([part.whole for part in parts]),
            last_day=max(part.last_day for part in parts),
        )

    def _site_weather(self, chosen: slice) -> DayTable:
        """Some regions' weather as the crop model takes it."""
        regions = self.regions[chosen]
        assumed = self._plan.regions.set_index("region").loc[regions].reset_index(names="region")
        return DayTable(self._plan.weather.of_sites(assumed).rename(columns={"site": "region"}), regions)

    def _spliced(
        self, table: DayTable, places: np.ndarray, days: np.ndarray, warming_c: np.ndarray, rain_factor: np.ndarray
    ) -> pd.DataFrame:
        """Daily weather in which each member is a `site`. `days` says whose weather each of its days takes."""
        values = table.values(table.rows(places, days))
        values[..., TMIN] += warming_c
        values[..., TMAX] += warming_c
        values[..., RAIN] *= rain_factor
        values = values.reshape(-1, len(self.days), len(DAILY_WEATHER))
        member, day = np.nonzero(days.reshape(-1, len(self.days)) != NO_DAY)
        dates = self.days.astype("datetime64[D]").astype("datetime64[s]")
        return pd.DataFrame(values[member, day], columns=DAILY_WEATHER).assign(site=member, date=dates[day])

    def _weather_features(self, chosen: slice, weather: pd.DataFrame) -> Columns:
        """From months or dekads these include counts of days, which the model was not trained on and does not read."""
        windows = self._repeated(self.windows[chosen], "region")
        months = self._repeated(self.record.usual_months[chosen])
        return weather_features(weather.rename(columns={"site": "region"}), windows, months=months)

    def _repeated(self, table: pd.DataFrame, *keys: str) -> pd.DataFrame:
        """A row for each member in place of one for each region, with the member's number under each of `keys`."""
        rows = table.iloc[np.repeat(np.arange(len(table)), len(self.weather_years))].reset_index(drop=True)
        return rows.assign(**dict.fromkeys(keys, rows.index))

    def _members(self, regional: Seasons, chosen: slice, weather: pd.DataFrame, warming_c: float) -> Seasons:
        """Each member as a season at a site of its own."""
        regional = regional.select(regional.seasons["season"][chosen])
        table = regional.seasons
        sites = self._repeated(regional.sites.set_index("site").loc[table["site"]], "site")
        seasons = self._repeated(table, "site", "region")
        events = seasons[["season", "site"]].merge(regional.events, on="season")
        return replace(
            regional,
            seasons=seasons.assign(season=seasons["site"]),
            sites=sites.assign(tav=sites["tav"] + warming_c),
            weather=weather,
            events=events.assign(season=events["site"]),
        )


def known_mean(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not NaN; NaN where there is none."""
    count = (~np.isnan(values)).sum(axis=axis)
    return np.nansum(values, axis=axis) / np.where(count > 0, count, np.nan)
