"""A crop model's daily output, summarised over the season and by growth stage, whichever engine wrote it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..crop.builtin import BuiltinEngine
from ..crop.engine import BUILTIN_LABEL, CropRuns, run_seasons, with_caveat
from ..crop.outputs import CROP_FAILED, FLOWERING_STAGE, STATUSES
from ..crop.regional import CropSettings, SeasonPlan, source_of_runs
from ..data.compact import run_starts
from ..data.dataset import KEYS, Dataset
from ..data.variables import describe
from ..runs.analysis import Progress, quiet
from ..runs.parallel import parallel_map
from .catalogue import SIMULATED_YIELD, Columns, Feature, for_rows, joined_columns, reused_columns

# The stage numbers [from, to) of each period. Every engine has emergence at 3 and the end of filling at 8.
STAGES = {
    "vegetative": (3, 5),
    "before_flowering": (5, FLOWERING_STAGE),
    "grain_filling": (FLOWERING_STAGE, 8),
}
PERIODS = {
    "season": "whole season",
    "vegetative": "early growth",
    "before_flowering": "before flowering",
    "flowering": "at flowering",
    "grain_filling": "grain filling",
    "harvest": "at harvest",
}


@dataclass(frozen=True)
class OutputSummary:
    column: str
    how: str
    over: tuple[str, ...]
    label: str = ""


SUMMARIES = (
    OutputSummary("lai", "max", ("season",), "Peak leaf area index"),
    OutputSummary("biomass_kg_ha", "max", ("flowering", "harvest")),
    OutputSummary("root_depth_mm", "max", ("harvest",)),
    OutputSummary("water_factor", "mean", tuple(STAGES)),
    OutputSummary("nitrogen_factor", "mean", tuple(STAGES)),
    OutputSummary("transpiration_mm", "sum", tuple(STAGES)),
    OutputSummary("soil_evaporation_mm", "sum", ("season",)),
    OutputSummary("runoff_mm", "sum", ("season",)),
    OutputSummary("drainage_mm", "sum", ("season",)),
    OutputSummary("extractable_water_mm", "last", ("flowering",)),
    OutputSummary("extractable_water_mm", "mean", ("grain_filling",)),
    OutputSummary("soil_nitrate_kg_ha", "last", ("flowering",)),
    OutputSummary("crop_n_kg_ha", "last", ("flowering",)),
    OutputSummary("grain_n_kg_ha", "max", ("harvest",)),
)
FLOWERING_DAYS = Feature("crop_days_to_flowering", "Modelled days to flowering", "days", "crop")
FILLING_DAYS = Feature("crop_grain_filling_days", "Modelled days of grain filling", "days", "crop")


@dataclass(frozen=True, eq=False)
class SimulatedFeatures:
    """The crop model's features for each row of a dataset's yields, and what `CropRuns` says of their source."""

    columns: Columns
    engine: str
    is_apsim: bool
    calibrated: bool
    caveat: str


def simulated_features(
    dataset: Dataset, settings: CropSettings, moisture: float, progress: Progress = quiet
) -> SimulatedFeatures | None:
    """None if no crop model can serve the dataset. The built-in one runs in blocks, and no day of it is kept."""
    source = source_of_runs(dataset, settings)
    if source is None:
        return None
    if isinstance(source, CropRuns):
        columns = crop_features(source, dataset.yields, moisture)
        return SimulatedFeatures(columns, source.engine, source.is_apsim, source.calibrated, source.caveat)

    def grow() -> Columns:
        return joined_columns(parallel_map(partial(_grown, moisture), source.blocks(), progress, "Growing the crop"))

    columns = for_rows(reused_columns(["crop", source, moisture], grow), source.rows, dataset.yields)
    engine = with_caveat(BUILTIN_LABEL, source.caveat)
    return SimulatedFeatures(columns, engine, False, bool(settings.calibration), source.caveat)


def _grown(moisture: float, block: SeasonPlan) -> Columns:
    return crop_features(run_seasons(BuiltinEngine(), block.seasons()), block.rows, moisture)


def trade_yield_t_ha(dry_kg_ha: np.ndarray, moisture: float) -> np.ndarray:
    """Dry grain as the weight that statistics report, of which `moisture` (0 to 1) is water."""
    return dry_kg_ha / 1000 / (1 - moisture)


def crop_features(runs: CropRuns, rows: pd.DataFrame, moisture: float) -> Columns:
    """The features of each of `rows`. A crop that died yields nothing; a run that was cut short has no features."""
    index = pd.MultiIndex.from_frame(rows[KEYS])
    harvest = runs.harvest.set_index(KEYS).reindex(index)
    dry_kg_ha = harvest["yield_kg_ha"].mask(harvest["status"] == STATUSES[CROP_FAILED], 0).to_numpy(dtype=float)
    row = _row_of_each_day(index, runs.daily)
    outputs = runs.daily.drop(columns=KEYS).select_dtypes("number")
    usable = (row >= 0) & np.isfinite(dry_kg_ha)[row]
    periods = {period: np.flatnonzero(usable & days) for period, days in _periods(outputs, row).items()}

    def per_row(column: str, period: str, how: str) -> np.ndarray:
        days = periods[period]
        return _reduced(outputs[column].to_numpy()[days].astype(float), row[days], how, len(rows))

    columns = {SIMULATED_YIELD: trade_yield_t_ha(dry_kg_ha, moisture)}
    for summary in _summaries(outputs):
        for period in summary.over:
            if period in periods:
                columns[_feature(summary, period)] = per_row(summary.column, period, summary.how)
    if "stage" in outputs:
        columns[FLOWERING_DAYS] = per_row("stage", "flowering", "count")
        columns[FILLING_DAYS] = per_row("stage", "grain_filling", "count")
    return columns


def _row_of_each_day(index: pd.MultiIndex, daily: pd.DataFrame) -> np.ndarray:
    """Each day's position in `index`, or −1. A season's days lie together, so only its first is looked up."""
    starts = np.union1d(run_starts(daily["region"]), run_starts(daily["year"]))
    rows = index.get_indexer(pd.MultiIndex.from_frame(daily[KEYS].iloc[starts]))
    return np.repeat(rows, np.diff(starts, append=len(daily)))


def _reduced(values: np.ndarray, row: np.ndarray, how: str, row_count: int) -> np.ndarray:
    """For each row, the "count", "sum", "mean", "max" or "last" of its known values; NaN if it has none."""
    known = ~np.isnan(values)
    if not known.all():
        values, row = values[known], row[known]
    starts = run_starts(row)
    counts = np.diff(starts, append=len(row))
    reductions = {
        "count": lambda: counts,
        "sum": lambda: np.add.reduceat(values, starts),
        "mean": lambda: np.add.reduceat(values, starts) / counts,
        "max": lambda: np.maximum.reduceat(values, starts),
        "last": lambda: values[starts + counts - 1],
    }
    reduced = np.full(row_count, np.nan)
    reduced[row[starts]] = reductions[how]()
    return reduced


def _periods(outputs: pd.DataFrame, row: np.ndarray) -> dict[str, np.ndarray]:
    """Which days count for each period. A state "at" a moment is the last of the days that lead up to it."""
    periods = dict.fromkeys(("season", "harvest"), np.ones(len(outputs), dtype=bool))
    if "stage" not in outputs:
        return periods
    stage = outputs["stage"].groupby(row).cummax().to_numpy()
    flowered = np.isin(row, np.unique(row[stage >= FLOWERING_STAGE]))
    stages = {period: (stage >= first) & (stage < last) for period, (first, last) in STAGES.items()}
    return periods | stages | {"flowering": flowered & (stage < FLOWERING_STAGE)}


def _summaries(outputs: pd.DataFrame) -> list[OutputSummary]:
    """The usual summaries of the columns that are there, and the mean of any other output the user's run reports."""
    known = {"stage", "yield_kg_ha", *(summary.column for summary in SUMMARIES)}
    others = [_other_summary(column) for column in outputs if column not in known]
    return [summary for summary in SUMMARIES if summary.column in outputs] + others


def _other_summary(column: str) -> OutputSummary:
    """The date of a stage is reported as zero until it comes, so its last value counts and not its mean."""
    if column.endswith(("_date", "_doy", "das")):
        return OutputSummary(column, "last", ("harvest",))
    return OutputSummary(column, "mean", ("season",))


def _feature(summary: OutputSummary, period: str) -> Feature:
    variable = describe(summary.column)
    what = summary.label or f"{variable.label}, {PERIODS[period]}"
    return Feature(f"crop_{period}_{summary.column}", f"Modelled {what[0].lower()}{what[1:]}", variable.unit, "crop")
