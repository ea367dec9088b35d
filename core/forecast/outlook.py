"""The forecast of one harvest, as of one day."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import YIELD, Dataset
from ..data.terms import Terms
from ..errors import DataError
from ..hindcast.training import FittedModel
from ..runs.analysis import Progress, Result, between, quiet
from ..runs.arguments import checked
from .calendar import check_as_of, known_then, season_of, usual_year
from .caveats import basis_of, notes_on
from .drivers import drivers_of
from .ended import ended_regions
from .forecaster import Forecaster
from .inputs import SeasonInputs
from .ranges import area_weights, areas_ha, summarise
from .season_record import SeasonRecord, season_records
from .settings import ModelSettings
from .similar_years import similar_years
from .so_far import CURVE_COLUMNS, SO_FAR_COLUMNS, against_normal, curves
from .track_record import track_record

HISTORY_YEARS = 30
LEAST_SPREAD_T_HA = 1e-6


class ForecastSettings(ModelSettings):
    year: int | None = None
    """Of the harvest. By default the season under way or, if there is none, the last one replayed from spring."""
    as_of: date | None = None
    """The last day whose weather and series are used. By default the last day on record, or the harvest."""
    since: date | None = None
    """An earlier as-of date, such as the last issue's. The forecast then tells what the weather since has done."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Forecast(Result):
    """Nothing here depends on the year's own yields or areas, or on weather or series after `as_of`."""

    counties: pd.DataFrame
    """`region, name, predicted, lower, upper`, the `trend`, the model's `error_sd`, the latest known `area_ha`, and any
    `parent`. With `since`, `weather_change` is what the weather and series after that day have added."""
    members: pd.DataFrame
    """`region, weather_year, predicted`: the yield if the season ends as that year's did."""
    errors: pd.DataFrame
    """`region, year, error` of earlier harvests, held out, and scaled to this model's years of training."""
    history: pd.DataFrame
    """`region, year, observed` and the fitted `trend`."""
    drivers: pd.DataFrame
    """`region, driver, t_ha`: what sets this season apart from the average of earlier ones."""
    similar: pd.DataFrame
    """Earlier years, most like this season so far first, with its own row last."""
    record: pd.DataFrame
    """Each family's held-out error at harvest in the latest years, from the best baseline's to the forecast's."""
    settings: ForecastSettings
    year: int
    as_of: date | None
    """The last day whose weather and series count. None where the dataset has neither."""
    harvested: bool
    basis: str
    """What the forecast rests on, to follow "It comes from"."""
    engine: str
    other_area_ha: float
    """The latest known area of the regions that are not forecast."""
    data_name: str
    simulated: str
    notes: tuple[str, ...]
    terms: Terms = Terms()
    so_far: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=SO_FAR_COLUMNS))
    """Each region's rain, temperature and series against its normal, as `so_far.against_normal` describes."""
    curves: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=CURVE_COLUMNS))
    """The course of this season and of earlier ones, as `so_far.curves` describes."""

    @property
    def day(self) -> date:
        """What an issue of it is dated: the as-of date or, where there is none, today."""
        return self.as_of or self.settings.as_of or date.today()

    @property
    def awaits_weather(self) -> bool:
        """Whether the weather still to come can move it."""
        return not self.harvested and bool((self.by_weather_year.std(axis=1) > LEAST_SPREAD_T_HA).any())

    @cached_property
    def remembered(self) -> Dataset:
        """What the forecast holds of its dataset: the regions' names and earlier yields. It does for a bulletin."""
        yields = self.history[["region", "year"]].assign(**{YIELD: self.history["observed"]})
        regions = self.counties.loc[self.counties["region"].isin(yields["region"]), ["region", "name"]]
        return Dataset(name=self.data_name, yields=yields, regions=regions, crop=self.terms.crop, keep_doubtful=True)

    @cached_property
    def by_weather_year(self) -> pd.DataFrame:
        """`members` with a row for each region and a column for each weather year."""
        table = self.members.pivot(index="region", columns="weather_year", values="predicted")
        return table.reindex(self.counties["region"])


def resolved(dataset: Dataset, settings: ForecastSettings) -> tuple[int, date | None]:
    """The year and the as-of date, checked, with the defaults filled in."""
    year = usual_year(dataset, settings.features.crop) if settings.year is None else settings.year
    as_of = settings.as_of
    season = season_of(dataset, year, settings.features.crop)
    if season is None:
        if as_of is not None and not year - 1 <= as_of.year <= year:
            raise DataError(
                f"The as-of date {as_of} lies outside the season of the {year} harvest. Choose a date in {year - 1} or "
                f"{year}, or leave it out: {dataset.name} has no weather for it to apply to."
            )
        return year, as_of
    if as_of is not None:
        check_as_of(dataset, season, as_of)
        return year, as_of
    replay = settings.year is None and (dataset.observed["year"] == year).any()
    return year, season.replayed_from if replay else season.latest


@checked
def forecast(
    dataset: Dataset, settings: ForecastSettings = ForecastSettings(), progress: Progress = quiet, **keywords: Any
) -> Forecast:
    """Forecast one harvest from the series and weather so far, completed with each earlier year's, through `auto`.

    Args:
        dataset: As for `evaluate`. Until the harvest, only those of its yearly columns count that are in `known_ahead`.
        settings, **keywords: `year` (of the harvest), `as_of` (the last day whose weather is used) and `level` (of the
            ranges, 0.9).

    Returns:
        `counties`: each region's `predicted`, `lower` and `upper`, in t/ha. `so_far`: its rain, temperature and series
        against the normal, month by month.

    Example:
        >>> tiller.forecast(data, year=2018, as_of="2018-05-01").counties
    """
    settings = settings.with_keywords(keywords)
    year, as_of = resolved(dataset, settings)
    if settings.since and as_of and settings.since >= as_of:
        raise DataError(f"The earlier date {settings.since} is not before the as-of date {as_of}. Choose one that is.")
    progress(0, "Learning from earlier years")
    known = known_then(dataset, year, as_of)
    model = Forecaster(SeasonInputs(known, year, settings.features), settings, as_of)
    progress(0.15, "Completing the season with earlier years' weather")
    members = model.members()
    errors = model.errors(progress=between(progress, 0.25, 0.7))
    expected = model.expected_errors(errors)
    error_sd = model.error_sd(expected)
    trend = model.baseline("trend")
    areas = areas_ha(known.yields)
    counties = summarise(members.yields_t_ha, error_sd, settings.level)
    counties = counties.assign(trend=trend.predict(model.rows), error_sd=error_sd, area_ha=areas)
    counties.insert(0, "name", known.names)
    if known.parents is not None:
        counties["parent"] = known.parents
    is_dated = dataset.any_weather is not None or dataset.series is not None
    if settings.since and is_dated:
        counties["weather_change"] = counties["predicted"] - _predicted_on(settings.since, model, settings)
    weights = area_weights(counties["area_ha"])
    seasons = _season_records(model)
    so_far = against_normal(seasons, np.unique(model.training["year"]))
    not_forecast = areas.drop([*model.regions, *ended_regions(known.observed).index], errors="ignore")
    by_year = members.yields_t_ha.rename_axis(columns="weather_year").stack().dropna()
    last_day = settings.as_of or members.harvested_by or as_of
    return Forecast(
        counties=counties.reset_index(),
        members=by_year.rename("predicted").reset_index(),
        errors=expected[["region", "year", "error"]].reset_index(drop=True),
        history=_history(model, trend),
        drivers=drivers_of(model, members, weights, so_far),
        similar=similar_years(model),
        record=track_record(model, errors, weights, between(progress, 0.7, 1)),
        settings=settings,
        year=year,
        as_of=last_day if is_dated else None,
        harvested=members.harvested_by is not None,
        basis=basis_of(model, members),
        engine=model.table.family_labels.get("apsim", ""),
        other_area_ha=float(not_forecast.sum()),
        data_name=known.name,
        simulated=known.simulated,
        terms=known.terms,
        notes=tuple(notes_on(model, members)),
        so_far=so_far,
        curves=curves(seasons, weights),
    )


def _predicted_on(day: date, model: Forecaster, settings: ForecastSettings) -> pd.Series:
    """Each region's forecast with the same data and settings, but with the weather and series only up to `day`."""
    if model.known.series is not None:
        model = Forecaster(model.inputs, settings, day)
    return model.members(day).yields_t_ha.mean(axis=1).clip(lower=0)


def _season_records(model: Forecaster) -> list[SeasonRecord]:
    windows = model.inputs.windows
    if windows is None or model.as_of is None:
        return []
    return season_records(model.known, windows[windows["year"] == model.year], model.year, model.as_of)


def _history(model: Forecaster, trend: FittedModel) -> pd.DataFrame:
    training = model.training
    history = training[["region", "year"]].assign(observed=training[YIELD], trend=trend.predict(training))
    is_recent = history["year"] >= training["year"].max() - HISTORY_YEARS
    return history[history["region"].isin(model.regions) & is_recent].reset_index(drop=True)
