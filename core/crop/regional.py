"""Crop runs for every region and year of a dataset."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from ..data.compact import ROWS_AT_ONCE, in_blocks, run_starts
from ..data.crops import crop_named
from ..data.dataset import Dataset
from ..errors import DataError
from ..runs.analysis import Progress, quiet
from .assumptions import Assumptions, CropSettings
from .builtin import BuiltinEngine
from .climate import YEAR_DAYS
from .derive import YOURS, regional_assumptions, yearly_assumptions
from .engine import CropRuns, run_seasons
from .lookup import read_off
from .seasons import Seasons
from .site_weather import RegionalWeather
from .soils import SoilSummary, soil_tables, summary_soil
from .stored import season_names, stored_runs
from .suitability import DRYING_DAYS, LATE_WEATHER_DAYS, can_grow, caveat, uses_stored_output, why_not_grown

__all__ = ["Assumptions", "CropSettings", "regional_assumptions", "regional_runs", "regional_seasons", "season_windows"]

# The soil is followed from about the previous harvest, so that the rain before sowing counts.
FALLOW_DAYS = (45, 150)
STUBBLE_DAYS = 30
FALLOW_EFFICIENCY = 0.3  # the share of a fallow's rain that the soil keeps
SPARE_DAYS = 75
MOST_DAILY_SEASONS = 18_000
# A dry autumn delays a whole region's wheat but does not lose it, so the seed waits longer than in a single field.
SOWING = {"sowing_depth_mm": 40.0, "row_spacing_mm": 200.0, "must_sow": True, "seed_life_days": 150}
# The shares of an overwintering crop's nitrogen that are given in spring, by days after midwinter. The rest goes in
# with the seed. A maritime winter would wash that out, and its crop is fed until the flag leaf.
TOP_DRESSINGS = {40: 0.75}
MARITIME_TOP_DRESSINGS = {45: 0.3, 85: 0.4, 115: 0.3}
SHORTEST_SPRING_DAYS = 80
SEASON_COLUMNS = [
    "season", "region", "year", "site", "soil", "start", "end", "sowing_date", "cultivar", "plants_m2",
    "sowing_rain_mm", "irrigated_share", "co2_ppm",
]  # fmt: skip
# Annual means at Mauna Loa (NOAA), continued at the recent rate.
CO2_PPM = {1900: 296, 1960: 317, 1980: 339, 2000: 370, 2010: 390, 2020: 414, 2100: 614}


@dataclass(frozen=True, eq=False)
class SeasonPlan:
    """What the built-in model needs for a dataset's seasons, in a form that can be cut into blocks."""

    name: str
    regions: pd.DataFrame
    """Their `regional_assumptions`."""
    rows: pd.DataFrame
    """The `yearly_assumptions` of each season."""
    weather: RegionalWeather
    settings: CropSettings
    caveat: str

    @classmethod
    def of(cls, dataset: Dataset, settings: CropSettings) -> Self:
        """A season for each row of `yields` whose region has weather."""
        if message := why_not_grown(dataset):
            raise DataError(message)
        regions = regional_assumptions(dataset, settings)
        if regions.empty:
            raise DataError(f"None of the {dataset.terms.regions} of {dataset.name} has weather. Add it under Data.")
        rows = yearly_assumptions(dataset, settings, regions)
        return cls(dataset.name, regions, rows, RegionalWeather.of(dataset), settings, caveat(dataset))

    def blocks(self) -> list[Self]:
        """The plan in parts of whole regions, in the order of its rows."""
        edges = np.append(run_starts(self.rows["region"]), len(self.rows))
        blocks = in_blocks(np.diff(edges), ROWS_AT_ONCE // YEAR_DAYS)
        return [self.only(self.rows.iloc[edges[block.start] : edges[block.stop]]) for block in blocks]

    def of_year(self, year: int) -> Self:
        """One harvest's seasons, with no more of the earlier weather than they need."""
        rows = self.rows[self.rows["year"] == year].reset_index(drop=True)
        earliest = rows["sowing_date"].min() - pd.Timedelta(days=max(FALLOW_DAYS) + 1)
        return replace(self, rows=rows, weather=self.weather.since(earliest))

    def only(self, rows: pd.DataFrame) -> Self:
        """Some of its `rows`, with the weather of their regions alone."""
        codes = rows["region"].unique()
        regions = self.regions.set_index("region").loc[codes].reset_index()
        return replace(self, regions=regions, rows=rows.reset_index(drop=True), weather=self.weather.within(codes))

    def seasons(self) -> Seasons:
        """Sites are named by region."""
        weather = self.weather.of_sites(self.regions)
        rows = self.rows.assign(season=season_names(self.rows), site=self.rows["region"], soil=self.rows["region"])
        rows = _within_weather(rows, weather)
        in_the_air_ppm = read_off(CO2_PPM, rows["year"])
        rows["co2_ppm"] = rows["co2_ppm"].fillna(pd.Series(in_the_air_ppm))
        soils, soil_layers = _soils(rows)
        sites = self.regions[["region", "latitude", "tav", "amp"]].rename(columns={"region": "site"})
        usual_maturity = rows["harvest_date"] - pd.Timedelta(days=DRYING_DAYS)
        parameters = dict(self.settings.parameters)
        return Seasons(
            name=self.name,
            seasons=rows[SEASON_COLUMNS].assign(usual_maturity=usual_maturity, **SOWING, **parameters),
            sites=sites.assign(co2_ppm=float(CO2_PPM[2000])),
            weather=weather,
            soils=soils,
            soil_layers=soil_layers,
            events=_fertiliser_events(rows),
            calibrated=bool(self.settings.calibration),
            caveat=self.caveat,
        )


def source_of_runs(dataset: Dataset, settings: CropSettings) -> CropRuns | SeasonPlan | None:
    """The dataset's stored APSIM output, or a plan for the built-in model, or None if neither can serve it."""
    if settings.engine == "apsim" and dataset.apsim is None:
        raise DataError(f"{dataset.name} has no APSIM output. Import some, or choose the built-in crop model.")
    if dataset.apsim is not None and uses_stored_output(dataset, settings):
        return replace(stored_runs(dataset.apsim), calibrated=bool(settings.calibration))
    if crop_named(dataset.crop).simulator == "cannot" or (settings.engine == "auto" and not can_grow(dataset)):
        return None
    return SeasonPlan.of(dataset, settings)


def regional_runs(
    dataset: Dataset, settings: CropSettings = CropSettings(), progress: Progress = quiet
) -> CropRuns | None:
    """The dataset's stored APSIM output or the built-in model's, day by day. None if neither can serve it."""
    source = source_of_runs(dataset, settings)
    if not isinstance(source, SeasonPlan):
        return source
    if len(source.rows) > MOST_DAILY_SEASONS:
        raise DataError(
            f"{dataset.name} has {len(source.rows):,} seasons, and day-by-day output is kept for "
            f"{MOST_DAILY_SEASONS:,} at most. Keep fewer {dataset.terms.regions} or years for this analysis."
        )
    return run_seasons(BuiltinEngine(), source.seasons(), progress=progress)


def season_windows(
    dataset: Dataset, settings: CropSettings = CropSettings(), *, with_series: bool = False
) -> pd.DataFrame:
    """`crop`, `sowing_date`, `harvest_date` and `latitude` of each row of `yields` whose region has weather.

    `with_series` adds the regions that have only a series.
    """
    rows = yearly_assumptions(dataset, settings, regional_assumptions(dataset, settings, with_series=with_series))
    return rows.reindex(columns=["region", "year", "sowing_date", "harvest_date", "latitude"]).assign(crop=dataset.crop)


def regional_seasons(dataset: Dataset, settings: CropSettings = CropSettings()) -> Seasons:
    """A season for each row of `yields` whose region has weather. Sites are named by region."""
    return SeasonPlan.of(dataset, settings).seasons()


def seasons_of_region(dataset: Dataset, region: str, settings: CropSettings = CropSettings()) -> Seasons:
    """`regional_seasons` of one region alone, under its name."""
    tables = {name: getattr(dataset, name) for name in ("yields", "regions", "weather", "monthly_weather")}
    own = {name: table[table["region"] == region] for name, table in tables.items() if table is not None}
    alone = replace(dataset, name=dataset.names[region], apsim=None, series=None, shapes=None, **own)
    return regional_seasons(alone, settings.changed(regions=[pair for pair in settings.regions if pair[0] == region]))


def _soils(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    distinct = rows.drop_duplicates("soil").set_index("soil")
    summaries = distinct[[field.name for field in fields(SoilSummary)]].to_dict("index")
    return soil_tables({name: summary_soil(SoilSummary(**soil)) for name, soil in summaries.items()})


def _within_weather(rows: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """Start no earlier than the stretch of weather that holds the sowing, and sow late if it begins just after."""
    fallow_days = (YEAR_DAYS - STUBBLE_DAYS - rows["season_days"]).clip(*FALLOW_DAYS)
    fallow_start = rows["sowing_date"] - pd.to_timedelta(fallow_days, "D")
    start = pd.concat([fallow_start, _weather_begins(rows, weather)], axis=1).max(axis=1)
    end = rows[["harvest_date", "sowing_date"]].max(axis=1) + pd.Timedelta(days=SPARE_DAYS)
    rows = rows.assign(start=start, sowing_date=rows["sowing_date"].clip(lower=start), end=end)
    return _with_unseen_rain(rows, (start - fallow_start).dt.days)


def _weather_begins(rows: pd.DataFrame, weather: pd.DataFrame) -> pd.Series:
    """For each season, the first day of the last unbroken stretch of weather that begins in time to sow."""
    after_gap = np.flatnonzero(np.diff(weather["date"].to_numpy()) != np.timedelta64(1, "D")) + 1
    starts = np.union1d(after_gap, run_starts(weather["site"]))
    stretches = weather[["site", "date"]].take(starts).astype({"date": rows["sowing_date"].dtype})
    latest = rows[["site"]].assign(late=rows["sowing_date"] + pd.Timedelta(days=LATE_WEATHER_DAYS)).sort_values("late")
    found = pd.merge_asof(latest, stretches.sort_values("date"), left_on="late", right_on="date", by="site")
    return found["date"].set_axis(latest.index).reindex(rows.index)


def _with_unseen_rain(rows: pd.DataFrame, missed_days: pd.Series) -> pd.DataFrame:
    """A season whose fallow has no weather gets a soil of its own, wetter by what such a fallow usually stores."""
    late = (missed_days > 0) & (rows["initial_water_share_source"] != YOURS)
    stored_mm = FALLOW_EFFICIENCY * rows["daily_rain_mm"] * missed_days.where(late, 0)
    capacity_mm = rows["awc_mm_m"] * rows["soil_depth_mm"] / 1000
    share = rows["initial_water_share"] + stored_mm / capacity_mm
    return rows.assign(soil=rows["soil"].mask(late, rows["season"]), initial_water_share=share.clip(upper=1))


def _fertiliser_events(rows: pd.DataFrame) -> pd.DataFrame:
    """All the nitrogen at sowing or, if a winter lies between that and the harvest, most of it in spring."""
    to_winter = (rows["coldest_day"] - rows["sowing_date"].dt.day_of_year) % YEAR_DAYS
    overwinters = to_winter < rows["season_days"] - SHORTEST_SPRING_DAYS
    doses = []
    for is_maritime, dressings in {False: TOP_DRESSINGS, True: MARITIME_TOP_DRESSINGS}.items():
        fed_kg_ha = rows["nitrogen_kg_ha"].where(overwinters & (rows["maritime"] == is_maritime), 0)
        doses += [(to_winter + days, share * fed_kg_ha) for days, share in dressings.items()]
    with_the_seed = (rows["nitrogen_kg_ha"] - sum(amount for _, amount in doses)).round(6)
    events = pd.concat(
        rows[["season"]].assign(date=rows["sowing_date"] + pd.to_timedelta(days, "D"), event="nitrate", amount=amount)
        for days, amount in [(0, with_the_seed), *doses]
    )
    return events[events["amount"] > 0].assign(depth_mm=0.0).sort_index(kind="stable").reset_index(drop=True)
