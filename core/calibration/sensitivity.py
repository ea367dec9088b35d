"""Which crop parameters matter: Morris screening and EFAST, on either crop engine."""

from dataclasses import dataclass

import pandas as pd

from ..data.matching import some
from ..runs.analysis import Progress, Result, between, quiet
from .cost import duration
from .effects import FACTORS, only_as_product, without_effect
from .settings import SensitivitySettings
from .space import Trial, paper_ranges, space_of, unpack, with_time_to_ripen
from .words import counted

__all__ = ["Sensitivity", "SensitivitySettings", "expected_work", "sensitivity"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Sensitivity(Result):
    indices: pd.DataFrame
    """`output`, `parameter`, `label`, `code`, `sensitive`, and Morris's `mu_star`, `sigma` and `mu` or EFAST's
    `first_order` and `total` (with `first_order_sd` and `total_sd` if designs were repeated)."""
    parameters: pd.DataFrame
    """`parameter`, `label`, `unit`, `code`, `default`, `minimum`, `maximum`."""
    method: str
    engine: str
    parameter_sets: int
    seasons: int
    simulations: int
    failed: int
    inert: tuple[str, ...]
    """Parameters that change none of the outputs."""
    products: tuple[tuple[str, str], ...]
    """Pairs that act only through their product."""
    notes: tuple[str, ...] = ()

    @property
    def chosen(self) -> tuple[str, ...]:
        """The parameters to which any output is sensitive."""
        return tuple(dict.fromkeys(self.indices.loc[self.indices["sensitive"], "parameter"]))


def expected_work(trial: Trial, settings: SensitivitySettings = SensitivitySettings()) -> str:
    """The size of the analysis and roughly how long it takes, without starting it."""
    seasons, engine = unpack(trial)
    count = len(space_of(settings.parameters or paper_ranges(engine), seasons, engine).names)
    sets = settings.parameter_sets(count)
    simulations = (sets + 1 + len(FACTORS) * count) * len(seasons)
    return f"{sets:,} runs of {counted(len(seasons), 'season')}: about {duration(simulations, engine)}."


def sensitivity(
    trial: Trial, settings: SensitivitySettings = SensitivitySettings(), progress: Progress = quiet
) -> Sensitivity:
    """Each output is the mean over the seasons. A simulation that gives no harvest is counted and left out."""
    from .experiment import Experiment, indices_table, mean_over_seasons

    seasons, engine = unpack(trial)
    space = space_of(settings.parameters or paper_ranges(engine), seasons, engine)
    outputs = tuple(dict.fromkeys(settings.outputs))
    experiment = Experiment(with_time_to_ripen(seasons), engine, space, outputs)
    changes = experiment.relative_changes(between(progress, 0, 0.1))

    def indices_by(chosen: SensitivitySettings, step: Progress) -> pd.DataFrame:
        return indices_table(lambda at: mean_over_seasons(experiment.run(space.at(at), step)), space, outputs, chosen)

    indices = steps = indices_by(settings, between(progress, 0.1, 0.95))
    if settings.method == "efast":
        # EFAST's indices are never exactly zero, so it takes Morris's steps to show that a parameter does nothing.
        steps = indices_by(settings.changed(method="morris"), between(progress, 0.95, 1))
    largest = steps.groupby("parameter")["mu_star"].max()
    idle = [name for name in without_effect(changes) if largest[name] == 0]
    left_out = f"Left out, because they give no harvest as they are: {some(experiment.left_out)}."
    return Sensitivity(
        indices=indices,
        parameters=space.table(),
        method=settings.method,
        engine=engine.label,
        parameter_sets=settings.parameter_sets(len(space.names)),
        seasons=experiment.count,
        simulations=experiment.simulations,
        failed=experiment.failed,
        inert=tuple(idle),
        products=tuple(only_as_product(changes)),
        notes=(left_out,) if experiment.left_out else (),
    )
