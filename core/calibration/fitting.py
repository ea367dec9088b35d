"""One fit: choose the parameters that matter, sample their posterior, and predict with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..crop.engine import APSIM_LABEL, Engine
from ..crop.outputs import STATUSES
from ..crop.seasons import Seasons
from ..data.matching import some
from ..errors import DataError
from ..runs.analysis import Progress, between
from .dream import Chains, latin_hypercube, sample
from .observations import OBSERVABLES, Observations, observations_of
from .screening import indices_table, mean_over_seasons
from .settings import CalibrationSettings, Range, SensitivitySettings
from .space import Space, paper_ranges, season_values, space_of
from .target import Target

INTERVAL = (0.05, 0.95)
PREDICTIVE_DRAWS = 200
SLOW_ENGINE_DRAWS = 40
PHENOLOGY = ("vernalisation_sensitivity", "photoperiod_sensitivity", "tt_juvenile", "tt_to_flowering", "tt_grain_fill")


@dataclass(frozen=True, eq=False)
class Fit:
    engine: Engine
    target: Target
    chains: Chains
    best: np.ndarray
    draws: np.ndarray
    """A sample of the posterior, for predictions."""
    scales: pd.DataFrame
    """The error scale of each variable that goes with each of those draws."""
    errors: pd.DataFrame
    """A measurement error of each variable to go with each draw."""

    @property
    def space(self) -> Space:
        return self.target.space

    def predictions(self, seasons: Seasons, observations: Observations) -> pd.DataFrame:
        """Each measurement with its `default` and `calibrated` values and a 90% predictive interval."""
        simulate = self.engine.prepare(seasons)
        default = observations.simulated(simulate(daily=observations.daily))[0]
        values = observations.simulated(
            simulate(self.space.names, np.vstack([self.best, self.draws]), observations.daily)
        )
        errors = self.errors.reindex(columns=observations.table["variable"]).to_numpy()
        lower, upper = interval(values[1:] + errors)
        table = observations.table.drop(columns=["position", "day", "last_day"])
        return table.assign(default=default, calibrated=values[0], lower=lower.clip(0), upper=upper.clip(0))


def interval(draws: np.ndarray) -> np.ndarray:
    """The 90% interval along the first axis, skipping failed runs. NaN where most of them failed."""
    enough = np.isfinite(draws).mean(axis=0) >= 0.5
    ends = np.full((2, *draws.shape[1:]), np.nan)
    if enough.any():
        ends[:, enough] = np.nanquantile(draws[:, enough], INTERVAL, axis=0)
    return ends


def fit(seasons: Seasons, engine: Engine, settings: CalibrationSettings, progress: Progress) -> Fit:
    """`seasons` must all have measurements, and be ones that some parameter set can simulate."""
    observations = observations_of(seasons, settings.variables)
    simulate, rng = engine.prepare(seasons), np.random.default_rng(settings.seed)
    target = Target(simulate, observations, space_of((), seasons, engine), settings.prior == "centred")
    target.space = space = space_of(
        settings.parameters or _screened(seasons, engine, settings, target), seasons, engine
    )
    chains = sample(target, space.bounds, settings.sampler, rng, between(progress, 0.05, 1), space.start)
    count = SLOW_ENGINE_DRAWS if engine.label == APSIM_LABEL else PREDICTIVE_DRAWS
    draws = rng.choice(chains.posterior, count)
    scales = pd.DataFrame(target.error_scales(target.predict(draws), rng), columns=observations.variables)
    errors = scales * ndtri(latin_hypercube(*scales.shape, rng))
    return Fit(engine, target, chains, _central_good_fit(chains), draws, scales, errors)


def _shared(ranges: Sequence[Range], seasons: Seasons, engine: Engine) -> list[Range]:
    """Parameters that differ between the seasons' cultivars stay each cultivar's own."""
    known = [chosen for chosen in ranges if chosen.name in engine.parameters]
    return [chosen for chosen in known if season_values(seasons, engine.parameters[chosen.name]).nunique() == 1]


def _screened(seasons: Seasons, engine: Engine, settings: CalibrationSettings, target: Target) -> list[Range]:
    """Growth parameters that move the measured growth, and those of phenology that move stages or else leaf area."""
    variables = target.observations.variables
    stages = tuple(name for name in variables if OBSERVABLES[name].is_stage)
    screens = (
        ([*paper_ranges(engine), Range(name="transpiration_efficiency")], set(variables) - set(stages)),
        ([Range(name=name) for name in PHENOLOGY], set(stages) or set(variables) & {"lai"}),
    )
    chosen = []
    for ranges, outputs in screens:
        if outputs and (shared := _shared(ranges, seasons, engine)):
            target.space = space_of(shared, seasons, engine)
            chosen += _sensitive(target, outputs, settings)
    if not chosen:
        raise DataError("None of the usual parameters changes what was observed. Name the parameters to calibrate.")
    return chosen


def _sensitive(target: Target, variables: set[str], settings: CalibrationSettings) -> list[Range]:
    """By the mean simulated value at each variable's earlier and later measurements. No measured value is read."""
    table = target.observations.table
    later = table["day"] > table.groupby(["variable", "season"])["day"].transform("median")
    groups = {key: rows for key, rows in table.groupby(["variable", later]).indices.items() if key[0] in variables}

    def model(points: np.ndarray) -> np.ndarray:
        values = target.predict(target.space.at(points))
        return np.column_stack([mean_over_seasons(values[:, rows]) for rows in groups.values()])

    screen = SensitivitySettings(method=settings.screen, seed=settings.seed)
    indices = indices_table(model, target.space, tuple(name for name, _ in groups), screen)
    chosen = set(indices.loc[indices["sensitive"], "parameter"])
    return [Range(name=name) for name in target.space.names if name in chosen]


def _central_good_fit(chains: Chains) -> np.ndarray:
    """Of the best-fitting fifth of the draws, the one nearest to the median.

    Where parameters trade off along a curve, their separate medians can lie off it, and the very best draw is
    anywhere along it.
    """
    draws, density = chains.posterior, chains.log_density[chains.warm_up :].ravel()
    good = draws[density >= np.quantile(density, 0.8)]
    lower, upper = np.quantile(draws, INTERVAL, axis=0)
    distance = (((good - np.median(draws, axis=0)) / np.maximum(upper - lower, 1e-12)) ** 2).sum(axis=1)
    outside = ((good < lower) | (good > upper)).any(axis=1)
    return good[np.lexsort((distance, outside))[0]]


def usable_seasons(seasons: Seasons, engine: Engine, settings: CalibrationSettings) -> tuple[Seasons, list[str]]:
    """The measured seasons, less any that fail both as they are and under the best of some trial values."""
    names = seasons.seasons["season"]
    names = names[names.isin(observations_of(seasons, settings.variables).table["season"])].reset_index(drop=True)
    seasons = seasons.select(names)
    observations = observations_of(seasons, settings.variables)
    simulate, positions = engine.prepare(seasons), observations.table["position"].to_numpy()
    batch = simulate(daily=observations.daily)
    failing = np.unique(positions[np.isnan(observations.simulated(batch)[0])])
    if len(failing) and settings.parameters:
        space = space_of(settings.parameters, seasons, engine)
        trials = space.at(latin_hypercube(20, len(space.names), np.random.default_rng(settings.seed)))
        lost = np.isnan(observations.simulated(simulate(space.names, trials, observations.daily)))
        failing = min([failing, *(np.unique(positions[row]) for row in lost)], key=len)
    reasons = [f"{names[position]} ({STATUSES[batch.status[0, position]]})" for position in failing]
    if len(failing) == len(seasons):
        raise DataError(f"No season can be simulated up to its measurements: {some(reasons)}. Check their weather.")
    notes = [f"Left out, because they cannot be simulated up to their measurements: {some(reasons)}."]
    return seasons.select(names.drop(failing)), notes if reasons else []
