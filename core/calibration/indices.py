"""Morris's elementary effects and EFAST's shares of variance for any model, through SALib.

A model maps points of the unit cube, one a row, to outputs, one a column. A row of NaN is a failed run.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from SALib.analyze import fast, morris
from SALib.sample import fast_sampler
from SALib.sample import morris as morris_sampler

from ..errors import DataError
from .settings import HARMONICS, SensitivitySettings

Model = Callable[[np.ndarray], np.ndarray]

MORRIS_INDICES = ["mu_star", "sigma", "mu"]
FIRST_ORDER_ABOVE = 0.05
TOTAL_ABOVE = 0.10
MOST_FAILED_SHARE = 0.2
TOO_MANY_FAILED = "Too many simulations failed to judge the parameters. Narrow the bounds, or lengthen the seasons."


def _problem(size: int) -> dict[str, object]:
    return {"num_vars": size, "names": [f"x{number}" for number in range(size)], "bounds": [[0.0, 1.0]] * size}


def morris_indices(model: Model, size: int, settings: SensitivitySettings) -> list[pd.DataFrame]:
    """For each output, a row for each parameter. Effects are in the output's unit, across the parameter's range.

    A step to or from a failed run is left out.
    """
    design = morris_sampler.sample(_problem(size), settings.trajectories, seed=np.random.default_rng(settings.seed))
    paths = design.reshape(-1, size + 1, size)
    step_of = np.abs(np.diff(paths, axis=1)).argmax(axis=1)
    tables = []
    for output in model(design).T.reshape(-1, len(paths), size + 1):
        taken = np.take_along_axis(np.isfinite(np.diff(output)), step_of, axis=1).T
        if taken.sum(axis=1).min() < 2:
            raise DataError(TOO_MANY_FAILED)
        patterns, pattern_of = np.unique(taken, axis=0, return_inverse=True)
        found = np.array([_elementary_effects(paths[kept], output[kept]) for kept in patterns])
        table = pd.DataFrame(found[pattern_of.ravel(), :, np.arange(size)], columns=MORRIS_INDICES)
        tables.append(table.assign(sensitive=table["mu_star"] > (table["mu_star"].mean() if size > 1 else 0)))
    return tables


def _elementary_effects(paths: np.ndarray, output: np.ndarray) -> np.ndarray:
    """SALib takes no gaps. What stands in for them reaches only parameters whose indices the caller discards."""
    size = paths.shape[2]
    found = morris.analyze(_problem(size), paths.reshape(-1, size), np.nan_to_num(output).ravel(), 2, seed=0)
    return np.array([found[name] for name in MORRIS_INDICES], float)


def efast_indices(model: Model, size: int, settings: SensitivitySettings) -> list[pd.DataFrame]:
    """For each output, a row for each parameter: the mean of the repeated designs, and their standard deviation."""
    rng = np.random.default_rng(settings.seed)
    design = np.concatenate([_efast_design(size, settings.samples, rng) for _ in range(settings.repeats)])
    tables = []
    for output in model(design).T:
        curves = output.reshape(settings.repeats, size, settings.samples)
        first, total = np.apply_along_axis(_orders, 2, curves).transpose(2, 0, 1)
        table = pd.DataFrame({"first_order": first.mean(axis=0), "total": total.mean(axis=0)})
        if settings.repeats > 1:
            table = table.assign(first_order_sd=first.std(axis=0, ddof=1), total_sd=total.std(axis=0, ddof=1))
        tables.append(
            table.assign(sensitive=(table["first_order"] > FIRST_ORDER_ABOVE) & (table["total"] > TOTAL_ABOVE))
        )
    return tables


def _efast_design(size: int, samples: int, rng: np.random.Generator) -> np.ndarray:
    """SALib's search curves, each parameter with a random phase of its own, as Saltelli et al. (1999) have it.

    With SALib's one phase for a whole curve, parameters that share a frequency would always have the same value.
    """
    curves = fast_sampler.sample(_problem(size), samples, HARMONICS, seed=rng).reshape(size, samples, size)
    shifted = (np.arange(samples)[:, None] + rng.integers(samples, size=(size, 1, size))) % samples
    return np.take_along_axis(curves, shifted, axis=1).reshape(-1, size)


def _orders(curve: np.ndarray) -> np.ndarray:
    """The first-order and total index. The spectrum needs every point, so a failed run takes its neighbours' mean."""
    ran = np.isfinite(curve)
    if 1 - ran.mean() > MOST_FAILED_SHARE:
        raise DataError(TOO_MANY_FAILED)
    if np.ptp(curve[ran]) <= 1e-9 * np.abs(curve[ran]).max():
        return np.zeros(2)
    steps = np.arange(len(curve))
    filled = np.interp(steps, steps[ran], curve[ran], period=len(curve))
    return np.array(fast.compute_orders(filled, len(curve), HARMONICS, (len(curve) - 1) // (2 * HARMONICS)))
