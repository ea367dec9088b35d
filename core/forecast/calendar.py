"""Which season is forecast and as of when, and what was known on that day."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ..crop.regional import SPARE_DAYS, CropSettings
from ..data.compact import ByRegion
from ..data.contents import period_days
from ..data.dataset import KEYS, YIELD, Dataset
from ..data.leaks import answer_by_name
from ..errors import DataError
from ..features.series import LONGEST_HOLD_DAYS
from ..features.windows import all_windows
from ..scoring.years import AVERAGE_YEARS, FEWEST_TRAINING_YEARS
from .ended import ended_regions
from .season_record import last_weather_day

MOST_YEARS_AHEAD = 10
STATISTICS_LAG_YEARS = 2
REPLAY_DAYS_BEFORE_HARVEST = 60
AUTUMN_DAYS = 120
"""A record that ends this close to the new year reaches into the next harvest's season."""


@dataclass(frozen=True)
class Season:
    year: int
    first_sowing: date
    usual_harvest: date
    """In the median region."""
    end: date
    """By when even a late crop in the latest region is in."""
    last_record: date
    """The last day of the weather or of the series."""
    up_to_date_until: date
    """Where they come by month or dekad, the day before the next value would be due."""

    @property
    def replayed_from(self) -> date:
        """In spring: the first of a month, about two months before the harvest."""
        spring = (self.usual_harvest - pd.Timedelta(days=REPLAY_DAYS_BEFORE_HARVEST - 15)).replace(day=1)
        return min(max(spring, self.first_sowing), self.latest)

    @property
    def latest(self) -> date:
        return min(self.end, self.last_record)


def forecast_years(dataset: Dataset) -> range:
    """The harvests that can be forecast: from when there are enough yields to learn from, to a little past the last."""
    years = np.unique(dataset.observed["year"])
    if len(years) < FEWEST_TRAINING_YEARS:
        raise DataError(
            f"A forecast needs the yields of at least {FEWEST_TRAINING_YEARS} years, and {dataset.name} has "
            f"{len(years)}. Add earlier yields."
        )
    return range(years[FEWEST_TRAINING_YEARS - 1] + 1, years[-1] + MOST_YEARS_AHEAD + 1)


def offered_years(dataset: Dataset) -> list[int]:
    """The harvests worth offering: up to the next one, or the last that has rows or that a record reaches into."""
    last = max(dataset.observed["year"].max() + 1, dataset.yields["year"].max())
    if ends := _record_ends(dataset):
        last = max(last, (max(ends) + timedelta(AUTUMN_DAYS)).year)
    return [year for year in forecast_years(dataset) if year <= last]


def usual_year(dataset: Dataset, crop: CropSettings) -> int:
    """The season under way: the latest harvest without yields whose sowing the weather or the series has reached.

    Failing that it is the first year that has rows and no yields, or the next harvest of a table of yields alone that
    is up to date, or else the last year.
    """
    last, years = int(dataset.observed["year"].max()), forecast_years(dataset)
    season = season_of(dataset, last + 1, crop)
    if season is not None and season.first_sowing <= season.last_record:
        later_sowings = pd.date_range(season.first_sowing, season.last_record, freq=pd.DateOffset(years=1))
        return min(last + len(later_sowings), years[-1])
    to_come = dataset.yields["year"][dataset.yields["year"] > last]
    if len(to_come):
        return int(to_come.min())
    if season is None and date.today().year - last <= STATISTICS_LAG_YEARS:
        return last + 1
    return max(last, years.start)


def known_then(dataset: Dataset, year: int, as_of: date | None = None) -> Dataset:
    """The earlier yields, an empty row for each region to forecast, and the weather and series up to `as_of`.

    Stored APSIM output is dropped, because it knows each season's weather to the end.
    """
    if year not in (years := forecast_years(dataset)):
        raise DataError(
            f"{year} cannot be forecast from {dataset.name}: a forecast learns from at least {FEWEST_TRAINING_YEARS} "
            f"earlier years of yields, and looks {MOST_YEARS_AHEAD} years ahead at most. Choose a year from "
            f"{years[0]} to {years[-1]}."
        )
    rows = pd.concat([dataset.yields[dataset.yields["year"] < year], _empty_rows(dataset, year)])
    known = replace(dataset, yields=rows.sort_values(KEYS, ignore_index=True), apsim=None)
    return known if as_of is None else known.until(as_of)


def before_harvest(known: Dataset, year: int) -> Dataset:
    """`known` without the year's own values of the columns that are not declared to be known ahead.

    The region's latest number stands in, so that its crop is managed as it last was. The same object comes back if
    there is no such column.
    """
    unknown = [name for name in known.yearly_columns if name not in known.known_ahead]
    if not unknown:
        return known
    rows = known.yields
    is_forecast = rows["year"] == year
    values = rows[unknown].mask(is_forecast, axis=0)
    numbers = values.select_dtypes("number")
    latest = numbers.groupby(rows["region"]).ffill()
    values[numbers.columns] = numbers.mask(is_forecast, latest, axis=0)
    return replace(known, yields=rows.assign(**values))


def _empty_rows(dataset: Dataset, year: int) -> pd.DataFrame:
    """For regions with a recent yield, with weather, or with a row waiting for a yield. Where the year's rows are
    all the evidence, only for those. A region that has ended gets none, unless its waiting row says something."""
    earlier = dataset.observed[dataset.observed["year"] < year]
    own = dataset.yields[dataset.yields["year"] == year].set_index("region")
    own = own.drop(columns=[name for name in own if name != YIELD and answer_by_name(name)])
    recent = earlier["region"][earlier["year"] >= np.unique(earlier["year"])[-AVERAGE_YEARS:][0]]
    regions = {*recent, *own.index[own[YIELD].isna()]}
    described = own.drop(columns=["year", YIELD]).dropna(how="all")
    if (weather := dataset.any_weather) is not None:
        by_region = ByRegion(weather)
        first_days = by_region.of(by_region.regions, first=1)["date"].to_numpy()
        regions.update(by_region.regions[first_days < pd.Timestamp(year - 1, 1, 1)])
    elif dataset.series is None:
        regions = set(described.index) or regions
    resumed = described.index.intersection(own.index[own[YIELD].isna()])
    regions -= set(ended_regions(earlier).index.difference(resumed))
    rows = own.reindex(pd.Index(sorted(regions), name="region")).reset_index()
    return rows.assign(year=year, **{YIELD: np.nan})


def season_of(dataset: Dataset, year: int, crop: CropSettings) -> Season | None:
    """None for a dataset with neither weather nor series."""
    known = before_harvest(known_then(dataset, year), year)
    if (windows := all_windows(known, crop)) is None:
        return None
    windows = windows[windows["year"] == year]
    if windows.empty:
        lacking = "a series" if dataset.any_weather is None else "weather"
        raise DataError(f"None of the {dataset.terms.regions} to forecast for {year} has {lacking}. Add it under Data.")
    ends = _record_ends(dataset)
    return Season(
        year=year,
        first_sowing=windows["sowing_date"].min().date(),
        usual_harvest=windows["harvest_date"].median().date(),
        end=windows["harvest_date"].max().date() + timedelta(SPARE_DAYS),
        last_record=max(ends),
        up_to_date_until=max(last + timedelta(step_days - 1) for last, step_days in ends.items()),
    )


def _record_ends(dataset: Dataset) -> dict[date, int]:
    """The last day of the weather and that of the series, each with the days from one of its values to the next."""
    ends = []
    if (last := last_weather_day(dataset)) is not None:
        periods = dataset.monthly_weather if dataset.weather is None else None
        ends.append((last, 1 if periods is None else int(period_days(periods).max())))
    if dataset.series is not None:
        ends.append((dataset.series["date"].max().date(), LONGEST_HOLD_DAYS))
    return dict(sorted(ends))


def check_as_of(dataset: Dataset, season: Season, as_of: date) -> None:
    if not season.first_sowing <= as_of <= season.end:
        raise DataError(
            f"The as-of date {as_of} lies outside the season of the {season.year} harvest, which runs from sowing on "
            f"{season.first_sowing} to {season.end}. Choose a date between those, or another year."
        )
    if as_of > season.up_to_date_until:
        record = "series" if dataset.any_weather is None else "weather"
        both = dataset.any_weather is not None and dataset.series is not None
        stops = "weather and series stop by" if both else f"{record} stops on"
        raise DataError(
            f"The {stops} {season.last_record}, before the as-of date {as_of}. Add the {record} since then, or leave "
            "the date out to forecast from the last day on record."
        )


def issue_dates(season: Season) -> list[date]:
    """The first of each month from sowing to the harvest."""
    return list(pd.date_range(season.first_sowing, season.usual_harvest + pd.Timedelta(days=10), freq="MS").date)
