"""The Pareto front of yield error against leaf area error, by NSGA-II."""

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from ..crop.engine import APSIM_LABEL
from .dream import latin_hypercube
from .fitting import Fit

OBJECTIVES = ("yield_kg_ha", "lai")
POPULATION = 40
GENERATIONS = 20
SLOW_ENGINE_GENERATIONS = 4
UNUSABLE = 1e12


class _Errors(Problem):
    def __init__(self, fitted: Fit) -> None:
        super().__init__(n_var=len(fitted.best), n_obj=2, xl=fitted.space.bounds[:, 0], xu=fitted.space.bounds[:, 1])
        self.target = fitted.target
        self.columns = [fitted.target.observations.variables.index(name) for name in OBJECTIVES]

    def _evaluate(self, sets: np.ndarray, out: dict[str, np.ndarray], *_: object, **__: object) -> None:
        out["F"] = np.nan_to_num(self.target.rmse(sets)[:, self.columns], nan=UNUSABLE)


def pareto_front(fitted: Fit, seed: int) -> pd.DataFrame:
    """`yield_rmse_kg_ha`, `lai_rmse` and the parameters of each set that no other beats on both. Empty without both."""
    if not set(OBJECTIVES) <= set(fitted.target.observations.variables):
        return pd.DataFrame()
    spread = fitted.space.at(latin_hypercube(POPULATION // 2, len(fitted.best), np.random.default_rng(seed)))
    start = np.vstack([fitted.best, fitted.space.start, fitted.draws[: POPULATION // 2 - 2], spread])
    generations = SLOW_ENGINE_GENERATIONS if fitted.engine.label == APSIM_LABEL else GENERATIONS
    found = minimize(_Errors(fitted), NSGA2(POPULATION, sampling=start), ("n_gen", generations), seed=seed)
    table = pd.DataFrame(np.hstack([found.F, found.X]), columns=["yield_rmse_kg_ha", "lai_rmse", *fitted.space.names])
    return table.drop_duplicates(["yield_rmse_kg_ha", "lai_rmse"]).sort_values("yield_rmse_kg_ha", ignore_index=True)
