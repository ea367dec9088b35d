"""The one interface of the crop engines: prepare seasons once, then run any number of parameter sets on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ..errors import DataError
from ..runs.analysis import Progress, quiet
from ..runs.fingerprint import Fingerprinted
from .outputs import COMMON_DAILY, STATUSES
from .parameters import Parameter
from .seasons import Seasons

BUILTIN_LABEL = "Built-in crop model"
APSIM_LABEL = "APSIM"
MAX_DAILY_VALUES = 150_000_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Results as arrays whose first two axes are parameter sets and seasons."""

    status: np.ndarray
    """Positions in `STATUSES`."""
    days: np.ndarray
    """How many days were simulated, counted from each season's `start`."""
    harvest: Mapping[str, np.ndarray]
    """Final values. Those of the grain are NaN unless the season was harvested; a stage never reached is NaN too."""
    daily: Mapping[str, np.ndarray]
    """A third axis counts days from each season's `start`. Values are at the end of the day, and NaN after the last."""

    def on_days(self, output: str, seasons: np.ndarray, days: np.ndarray) -> np.ndarray:
        """A daily output at pairs of season and day, for each set. A day after the last gets the last day's value."""
        reached = np.maximum(np.minimum(days, self.days[:, seasons] - 1), 0)
        return self.daily[output][np.arange(len(reached))[:, None], seasons, reached]


class Simulator(Protocol):
    """An engine with its seasons prepared. It can be pickled, and called from several threads."""

    def __call__(
        self,
        names: Sequence[str] = (),
        values: np.ndarray | None = None,
        daily: Sequence[str] = (),
        progress: Progress = quiet,
    ) -> Batch:
        """Run every season with each row of `values`, whose columns replace the parameters in `names`."""
        ...


class Engine(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def parameters(self) -> Mapping[str, Parameter]: ...

    @property
    def daily_outputs(self) -> Sequence[str]: ...

    def prepare(self, seasons: Seasons) -> Simulator: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class CropRuns(Fingerprinted):
    """Results as tables, keyed by `season`, and also by `region` and `year` where the seasons have them."""

    harvest: pd.DataFrame
    """One row a season: `status`, `yield_kg_ha` (dry; NaN unless harvested), `lai_max`, `flowering_date` and more."""
    daily: pd.DataFrame
    """`date` and the chosen outputs, from sowing to the last day simulated."""
    engine: str
    """The engine's label, with the caveat."""
    calibrated: bool = False
    caveat: str = ""
    """See `Seasons.caveat`."""

    @property
    def is_apsim(self) -> bool:
        return self.engine.startswith(APSIM_LABEL)


def check_daily_size(runs: int, outputs: int, days: int) -> None:
    """Refuses daily output that would not fit in memory. `days` is the length of the longest season."""
    if runs * outputs * days > MAX_DAILY_VALUES:
        raise DataError(
            f"Daily output of {runs:,} seasons is more than {MAX_DAILY_VALUES:,} values. Ask for harvest output only "
            f"(--no-daily, or under Expert settings), or run at most {MAX_DAILY_VALUES // (outputs * days):,} seasons."
        )


def with_caveat(label: str, caveat: str) -> str:
    """Such as "Built-in crop model (wheat as a stand-in for barley)"."""
    return f"{label} ({caveat})" if caveat else label


def run_seasons(
    engine: Engine,
    seasons: Seasons,
    parameters: Mapping[str, float] | None = None,
    daily: Sequence[str] = COMMON_DAILY,
    progress: Progress = quiet,
) -> CropRuns:
    """Simulate each season once. `parameters` replace those of every season's cultivar."""
    parameters = parameters or {}
    simulate = engine.prepare(seasons)
    batch = simulate(tuple(parameters), np.array([list(parameters.values())], float), daily, progress)
    keys = seasons.seasons.filter(["season", "region", "year"]).reset_index(drop=True)
    start = seasons.seasons["start"].to_numpy("datetime64[s]")
    return CropRuns(
        harvest=_harvest_table(batch, keys, start),
        daily=_daily_table(batch, keys, start),
        engine=with_caveat(engine.label, seasons.caveat),
        caveat=seasons.caveat,
        calibrated=seasons.calibrated,
    )


def _dates(start: np.ndarray, days: np.ndarray) -> np.ndarray:
    return start + np.round(days).astype("timedelta64[D]")


def _harvest_table(batch: Batch, keys: pd.DataFrame, start: np.ndarray) -> pd.DataFrame:
    columns = {"status": np.array(STATUSES)[batch.status[0]]}
    for name, values in batch.harvest.items():
        if name.endswith("_day"):
            columns[name.removesuffix("day") + "date"] = _dates(start, values[0])
        else:
            columns[name] = values[0]
    return keys.assign(**columns)


def _daily_table(batch: Batch, keys: pd.DataFrame, start: np.ndarray) -> pd.DataFrame:
    day = np.arange(max((values.shape[2] for values in batch.daily.values()), default=0))
    sowing_day = np.round(batch.harvest["sowing_day"][0])
    in_the_field = (day >= sowing_day[:, None]) & (day < batch.days[0][:, None])
    rows, days = np.nonzero(in_the_field)
    outputs = {name: values[0][in_the_field] for name, values in batch.daily.items()}
    return keys.iloc[rows].reset_index(drop=True).assign(date=_dates(start[rows], days), **outputs)
