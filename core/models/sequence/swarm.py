"""Particle-swarm search (pymoo) over the ranges of the paper's table 1."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.evaluator import Evaluator
from pymoo.core.problem import Problem
from pymoo.problems.static import StaticProblem

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...runs.parallel import parallel_map
from .design import LARGEST_KERNEL, LARGEST_WIDTH, MOST_EPOCHS, Architecture, Hyperparameters, Swarm
from .lessons import Lesson
from .training import DivergedError

# log10 of the rate, width, kernel, activation and epochs. The margins give the end values a fair share when rounded.
LOWER = np.array([-4, 7.51, 1.51, 0, 299.51])
UPPER = np.array([-2, LARGEST_WIDTH + 0.49, LARGEST_KERNEL + 0.49, 1, MOST_EPOCHS + 0.49])
DIVERGED_T_HA = 1e3  # the error that the swarm is told of where training diverges


def decode(position: np.ndarray) -> Hyperparameters:
    log_rate, width, kernel, activation, epochs = position.tolist()
    return Hyperparameters(
        rate=float(f"{10**log_rate:.3g}"),
        width=round(width),
        kernel=round(kernel),
        activation="relu" if activation > 0.5 else "tanh",
        epochs=round(epochs),
    )


def validation_error(lesson: Lesson, architecture: Architecture, seed: int, hyper: Hyperparameters) -> float:
    """The mean absolute error on the lesson's asked years, in t/ha; NaN if training diverges."""
    try:
        predicted, _ = lesson.teach(architecture, hyper, seed).predict(lesson.asked)
    except DivergedError:
        return np.nan
    return float(np.abs(predicted - lesson.observed_t_ha).mean())


def search(
    error: Callable[[Hyperparameters], float], swarm: Swarm, seed: int, progress: Progress = quiet
) -> pd.DataFrame:
    """Every trial: its `round`, its hyperparameters and its `mae`. Progress previews the trials so far."""
    problem = Problem(n_var=len(LOWER), n_obj=1, xl=LOWER, xu=UPPER)
    algorithm = PSO(pop_size=swarm.particles).setup(problem, termination=("n_gen", swarm.rounds), seed=seed)
    trials = []
    for done in range(swarm.rounds):
        particles = algorithm.ask()
        candidates = [decode(position) for position in particles.get("X")]
        errors = parallel_map(error, candidates)
        scored = StaticProblem(problem, F=np.nan_to_num(errors, nan=DIVERGED_T_HA)[:, None])
        algorithm.tell(infills=Evaluator().eval(scored, particles))
        for hyper, mae in zip(candidates, errors, strict=True):
            trials.append({"round": done + 1, **dict(hyper), "mae": mae})
        progress((done + 1) / swarm.rounds, f"round {done + 1} of {swarm.rounds}", pd.DataFrame(trials))
    return pd.DataFrame(trials)


def best_of(trials: pd.DataFrame) -> Hyperparameters:
    if trials["mae"].isna().all():
        raise DataError("Training diverged for every particle of the swarm. Check the data for wild values.")
    best = trials.nsmallest(1, "mae")[list(Hyperparameters.model_fields)]
    return Hyperparameters.model_validate(best.to_dict("records")[0])
