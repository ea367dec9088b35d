"""One target region at one cut-off: what a network may learn from, and what it is then asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...data.dataset import YIELD
from .design import Architecture, Hyperparameters, Training
from .learning import Learnt, fine_tune, learn
from .windows import Encoder, Examples, Windows


@dataclass(frozen=True)
class Lesson:
    recipe: Training
    factors: list[str]
    own: Examples
    borrowed: Examples | None
    """The sources' windows, for a network that transfers."""
    asked: Windows
    """The target's years from the cut-off on. A window may hold earlier yields of those years, but never its own."""
    years: np.ndarray
    observed_t_ha: np.ndarray
    """The year and the yield that each asked window predicts."""

    @classmethod
    def of(cls, rows: pd.DataFrame, region: str, sources: Sequence[str], cutoff_year: int, recipe: Training) -> Self:
        """Factors, scales and examples come from the years before `cutoff_year`, for sources and target alike."""
        training = rows[rows["region"].isin([region, *sources]) & (rows["year"] < cutoff_year)]
        encoder = Encoder.fit(training, recipe)
        windows = encoder.windows(training, training)
        is_own = (training["region"] == region).to_numpy()
        series = rows[rows["region"] == region]
        later = series[series["year"] >= cutoff_year]
        return cls(
            recipe=recipe,
            factors=encoder.factors,
            own=windows.where(is_own).examples(),
            borrowed=windows.where(~is_own).examples() if sources else None,
            asked=encoder.windows(later, series),
            years=later["year"].to_numpy(),
            observed_t_ha=later[YIELD].to_numpy(),
        )

    def teach(self, architecture: Architecture, hyper: Hyperparameters, seed: int, *, watch: bool = False) -> Learnt:
        """A trained network. With `watch`, its curve shows the loss on the asked windows too."""
        watched = Examples(self.asked.inputs, self.asked.targets) if watch else None
        if self.borrowed is None:
            return learn(architecture, hyper, self.recipe, self.own, seed, watched)
        pretrained = learn(architecture, hyper, self.recipe, self.borrowed, seed, watched)
        return fine_tune(pretrained, hyper, self.recipe, self.own, seed, watched)
