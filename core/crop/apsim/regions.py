"""The user's own APSIM, run over every region and year of a dataset."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...data.crops import crop_named
from ...data.dataset import Dataset
from ...errors import DataError
from ...runs.analysis import Progress, between, quiet
from ...text import counted
from ..assumptions import CropSettings
from ..builtin import BuiltinEngine
from ..engine import run_seasons
from ..outputs import COMMON_DAILY
from ..regional import regional_seasons
from ..seasons import Seasons
from .attach import KEYS, NOTE_START, with_output
from .engine import ApsimEngine
from .runner import Runner
from .template import read_template


def with_apsim_runs(
    dataset: Dataset,
    engine: ApsimEngine,
    settings: CropSettings = CropSettings(),
    parameters: Mapping[str, float] | None = None,
    progress: Progress = quiet,
) -> Dataset:
    """The dataset with APSIM's daily output for each of its seasons, in place of any that it had.

    Args:
        dataset: Wheat yields with weather. No yield's value is read.
        engine: The user's APSIM with their template.
        settings: The assumptions on soil, sowing and fertiliser, as the built-in model would take them.
        parameters: Values calibrated on APSIM, in its units.
        progress: Hears how far the runs have come.
    """
    if crop_named(dataset.crop).species != "wheat":
        raise DataError(
            f"Tiller drives only APSIM's wheat, and {dataset.name} is {dataset.crop}. Run APSIM yourself, and attach "
            "its output with import-apsim."
        )
    if settings.parameters:
        raise DataError(
            "The crop parameters in the settings are the built-in model's, which APSIM cannot follow. Take them off, "
            "or give a cultivar that was calibrated on APSIM."
        )
    engine.check_management(settings.names_set())
    seasons = regional_seasons(dataset, settings)
    if engine.settings.management == "template":
        daily = run_seasons(engine, seasons, parameters, progress=progress).daily
    else:
        daily = _by_irrigated_share(engine, _with_sowing_dates(seasons), parameters, progress)
    count = counted(daily["season"].nunique(), "season")
    cultivar = Runner(read_template(engine.template), engine.settings, seasons).cultivar(0)
    note = f"{NOTE_START} {engine.template.name} covers {count}, all sown with the cultivar {cultivar}."
    return with_output(dataset, daily[[*KEYS, *COMMON_DAILY]], note)


def _with_sowing_dates(seasons: Seasons) -> Seasons:
    """APSIM is given dates, so a rule that waits for rain is first followed by the built-in model."""
    if not (seasons.seasons["sowing_rain_mm"] > 0).any():
        return seasons
    sown = run_seasons(BuiltinEngine(), seasons, daily=()).harvest["sowing_date"]
    return seasons.with_columns(sowing_date=sown.fillna(seasons.seasons["sowing_date"]), sowing_rain_mm=0.0)


def _by_irrigated_share(
    engine: ApsimEngine, seasons: Seasons, parameters: Mapping[str, float] | None, progress: Progress
) -> pd.DataFrame:
    """A partly irrigated season is grown twice, and its two fields are weighted by area."""
    shares = seasons.seasons.set_index("season")["irrigated_share"].fillna(0)
    watered = shares.index[shares > 0]
    halfway = len(shares) / (len(shares) + len(watered))
    rainfed = seasons.with_columns(irrigated_share=0.0)
    dry = run_seasons(engine, rainfed, parameters, progress=between(progress, 0, halfway)).daily
    if watered.empty:
        return dry
    irrigated = _with_irrigation_dates(seasons.select(watered))
    wet = run_seasons(engine, irrigated, parameters, progress=between(progress, halfway, 1)).daily
    return pd.concat([dry[~dry["season"].isin(watered)], _weighted(dry, wet, shares)], ignore_index=True)


def _with_irrigation_dates(seasons: Seasons) -> Seasons:
    """The water that the built-in model's automatic irrigation gives, as dated events."""
    days = run_seasons(BuiltinEngine(), seasons.with_columns(irrigated_share=1.0), daily=("irrigation_mm",)).daily
    given = days.loc[days["irrigation_mm"] > 0, ["season", "date", "irrigation_mm"]]
    events = given.rename(columns={"irrigation_mm": "amount"}).assign(event="irrigation", depth_mm=0.0)
    dated = replace(seasons, events=pd.concat([seasons.events, events], ignore_index=True))
    return dated.with_columns(irrigated_share=0.0)


def _weighted(dry: pd.DataFrame, wet: pd.DataFrame, shares: pd.Series) -> pd.DataFrame:
    """The mean over the area, on the irrigated field's days and at its stage. A crop that ended sooner stays so."""
    outputs = [name for name in COMMON_DAILY if name != "stage"]
    beside = wet[["season", "date"]].merge(dry, how="left")
    rainfed = beside.groupby("season")[outputs].ffill().fillna(0)
    share = wet["season"].map(shares)
    mixed = wet[outputs].mul(share, axis="index") + rainfed.mul(1 - share, axis="index")
    return wet.assign(**mixed)
