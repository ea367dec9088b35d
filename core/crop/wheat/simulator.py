"""Batches of seasons and parameter sets through the compiled model, on all cores."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...runs.parallel import parallel_map
from ..engine import Batch, check_daily_size
from ..outputs import DAILY, HARVEST, HARVESTED, WEATHER_ENDED
from ..parameters import PARAMETERS, check_names, check_value
from ..seasons import Seasons
from .kernel import simulate_runs, workspace
from .packing import pack
from .state import CULTIVAR, RESULT

# Fewer runs than this are over before a pool of threads has started.
FEWEST_RUNS_SHARED = 400
RUNS_PER_TASK = 50
MAX_TASKS = 64

POSITIONS = {name: position for position, name in enumerate(PARAMETERS)}
DEFAULTS = np.array([parameter.default for parameter in PARAMETERS.values()], float)
LOWEST, HIGHEST = np.array([parameter.limits for parameter in PARAMETERS.values()], float).T
IS_DAY = np.array([name.endswith("_day") for name in HARVEST])
OF_GRAIN = np.isin(HARVEST, ["yield_kg_ha", "grains_m2", "grain_size_g", "grain_n_kg_ha"])
OF_SHOOT = np.isin(HARVEST, ["lai_max", "biomass_kg_ha", "crop_n_kg_ha", "shoot_carbon_kg_ha"])
NOT_RUN = np.array([(*np.where(IS_DAY, np.nan, 0.0), WEATHER_ENDED, 0)], RESULT)

Outputs = tuple[np.ndarray, np.ndarray]


class WheatSimulator:
    """The built-in model's `Simulator`."""

    def __init__(self, seasons: Seasons) -> None:
        self._inputs = pack(seasons)
        fields = self._inputs[0]
        self._most_layers = int(fields["layers"].max(initial=0))
        self._most_days = int(fields["days"].max(initial=1))
        given = seasons.parameters.to_numpy(float)
        self._cultivars = np.ascontiguousarray(np.where(np.isnan(given), DEFAULTS, given))
        _check_values(list(PARAMETERS), self._cultivars)
        self._irrigated = seasons.seasons.reindex(columns=["irrigated_share"]).fillna(0).to_numpy(float)[:, 0]

    def __call__(
        self,
        names: Sequence[str] = (),
        values: np.ndarray | None = None,
        daily: Sequence[str] = (),
        progress: Progress = quiet,
    ) -> Batch:
        sets = np.empty((1, 0)) if values is None else np.atleast_2d(np.asarray(values, float))
        _check_values(names, sets)
        shape = (len(sets), len(self._cultivars))
        runs = np.arange(shape[0] * shape[1])
        wanted = self._wanted(daily, len(runs))
        task = partial(self._run, [POSITIONS[name] for name in names], sets, wanted)
        if len(runs) < FEWEST_RUNS_SHARED:
            results, series = task(runs)
        else:
            tasks = min(len(runs) // RUNS_PER_TASK, MAX_TASKS)
            parts = parallel_map(task, np.array_split(runs, tasks), progress, "Simulating seasons")
            results, series = (np.concatenate(part) for part in zip(*parts, strict=True))
        harvest = _numbers(results)
        harvest[(results["status"] != HARVESTED)[:, None] & OF_GRAIN] = np.nan
        harvest[np.isnan(results["sowing_day"])[:, None] & OF_SHOOT] = np.nan
        harvest[results["days"] == 0] = np.nan
        return Batch(
            status=results["status"].reshape(shape),
            days=results["days"].reshape(shape),
            harvest={name: harvest[:, index].reshape(shape) for index, name in enumerate(HARVEST)},
            daily={name: series[:, index].reshape(*shape, self._most_days) for index, name in enumerate(daily)},
        )

    def _wanted(self, daily: Sequence[str], runs: int) -> np.ndarray:
        for name in daily:
            if name not in DAILY:
                raise DataError(f"The built-in model has no daily output '{name}'. Choose from: {', '.join(DAILY)}.")
        check_daily_size(runs, len(daily), self._most_days)
        return np.array([DAILY.index(name) for name in daily], np.int64)

    def _run(self, columns: list[int], sets: np.ndarray, wanted: np.ndarray, runs: np.ndarray) -> Outputs:
        """A partly irrigated season is grown twice, and its two fields are weighted by area."""
        chosen, seasons = np.divmod(runs, len(self._cultivars))
        cultivars = self._cultivars[seasons]
        cultivars[:, columns] = sets[chosen]
        results, series = self._simulate(seasons, cultivars, False, wanted)
        share = self._irrigated[seasons]
        watered = np.flatnonzero(share > 0)
        if len(watered):
            irrigated = self._simulate(seasons[watered], cultivars[watered], True, wanted)
            results[watered], series[watered] = _mix((results[watered], series[watered]), irrigated, share[watered])
        return results, series

    def _simulate(self, seasons: np.ndarray, cultivars: np.ndarray, irrigated: bool, wanted: np.ndarray) -> Outputs:
        results = NOT_RUN.repeat(len(seasons))
        series = np.full((len(seasons), len(wanted), self._most_days), np.nan, np.float32)
        records = cultivars.view(CULTIVAR)[:, 0].copy()
        states = workspace(self._most_layers)
        simulate_runs(*self._inputs, seasons, records, irrigated, *states, wanted, series, results)
        return results, series


def _check_values(names: Sequence[str], values: np.ndarray) -> None:
    check_names(names)
    columns = [POSITIONS[name] for name in names]
    within_limits = (values >= LOWEST[columns]) & (values <= HIGHEST[columns])
    if not within_limits.all():
        row, column = np.argwhere(~within_limits)[0]
        check_value(PARAMETERS[names[column]], values[row, column])


def _numbers(results: np.ndarray) -> np.ndarray:
    """The harvest outputs as a matrix that shares the records' memory."""
    return results.view(np.float64).reshape(len(results), RESULT.itemsize // 8)[:, : len(HARVEST)]


def _mix(rainfed: Outputs, irrigated: Outputs, share: np.ndarray) -> Outputs:
    """The mean over the area. Dates are the irrigated field's, and a rainfed field that died adds no grain."""
    dry, dry_days = rainfed
    wet, wet_days = irrigated
    weight = share[:, None]
    mixed = wet.copy()
    means = weight * _numbers(wet) + (1 - weight) * _numbers(dry)
    _numbers(mixed)[:] = np.where(IS_DAY, _numbers(wet), means)
    mixed["status"][(dry["status"] == WEATHER_ENDED) & (share < 1)] = WEATHER_ENDED
    mixed_days = weight[..., None] * wet_days + (1 - weight[..., None]) * np.nan_to_num(dry_days)
    return mixed, mixed_days
