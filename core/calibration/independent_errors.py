"""The fit of the calibration paper: a flat prior, independent seasons, and DREAM-zs on the crop model itself.

Errors are normal, with a scale of their own for each variable. Along one season's series an error can persist from
one measurement to the next, so that frequent sampling does not outvote a single yield. Each scale has a weak scaled
inverse chi-squared prior and each persistence a few possible values. Both are integrated out, so the sampler moves
only the crop parameters.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..runs.analysis import Progress
from .dream import latin_hypercube, sample
from .estimate import INTERVAL, Estimate
from .observations import OBSERVABLES, Observations
from .predictor import Predictor
from .settings import Sampler

PRIOR_MEASUREMENTS = 2
PERSISTENCE = (0.0, 0.3, 0.6, 0.8, 0.9)
PULL_TO_MEDIAN = 0.2


@dataclass(eq=False)
class FlatPosterior:
    """A parameter set under which a season fails is rejected."""

    predict: Predictor

    @property
    def observations(self) -> Observations:
        return self.predict.observations

    @cached_property
    def counts(self) -> np.ndarray:
        return self.observations.membership.sum(axis=0)

    @cached_property
    def _prior_squares(self) -> np.ndarray:
        typical = np.array([OBSERVABLES[name].typical_error for name in self.observations.variables])
        return PRIOR_MEASUREMENTS * typical**2

    def squares(self, predicted: np.ndarray) -> np.ndarray:
        """Each variable's sum of squared errors with the prior's, so that fitting one value exactly gains little."""
        return (predicted - self.observations.observed) ** 2 @ self.observations.membership + self._prior_squares

    def __call__(self, sets: np.ndarray) -> np.ndarray:
        """The log density of each set, up to a constant."""
        _, density = self._by_persistence(self.predict(sets))
        total = np.logaddexp.reduce(density, axis=0).sum(axis=1)
        return np.where(np.isnan(total), -np.inf, total)

    def error_scales(self, predicted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A draw of each variable's error scale to go with each set's predictions."""
        squares, density = self._by_persistence(predicted)
        drawn = (density + rng.gumbel(size=density.shape)).argmax(axis=0)
        squares = np.take_along_axis(squares, drawn[None], axis=0)[0]
        return np.sqrt(squares / rng.chisquare(self.counts + PRIOR_MEASUREMENTS, squares.shape))

    def _by_persistence(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sums of squared new errors, and the log densities. The axes are persistence, set and variable."""
        errors, membership = predicted - self.observations.observed, self.observations.membership
        carried = np.array(PERSISTENCE)[:, None, None] * self.observations.follows
        fresh = (errors - carried * np.roll(errors, 1, axis=1)) ** 2 / (1 - carried**2)
        squares = fresh @ membership + self._prior_squares
        log_determinant = np.log1p(-(carried**2)) @ membership
        return squares, -0.5 * ((self.counts + PRIOR_MEASUREMENTS) * np.log(squares) + log_determinant)


def estimate(
    predictor: Predictor, sampler: Sampler, draw_count: int, rng: np.random.Generator, progress: Progress
) -> Estimate:
    """The posterior of the predictor's parameters. The set to use is its best-fitting draw."""
    space, variables = predictor.space, predictor.observations.variables
    posterior = FlatPosterior(predictor)
    chains = sample(posterior, space.bounds, sampler, rng, progress, space.start[None])
    draws = rng.choice(chains.posterior, draw_count)
    predicted = predictor(draws)
    scales = pd.DataFrame(posterior.error_scales(predicted, rng), columns=variables)
    return Estimate(
        chains=chains,
        values=_balanced_fit(draws, posterior.squares(predicted), chains.posterior),
        draws=draws,
        scales=scales,
        errors=scales * ndtri(latin_hypercube(draw_count, len(variables), rng)),
        is_relative=False,
        prior_width=np.ptp(INTERVAL) * np.ptp(space.bounds, axis=1),
    )


def _balanced_fit(draws: np.ndarray, squares: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The draw within the 90% intervals whose errors are smallest when each variable has an equal say.

    Separate medians would not do: where parameters trade off along a curve, they can lie off it. A slight pull
    towards them only keeps a parameter that changes nothing from landing anywhere.
    """
    lower, middle, upper = np.quantile(posterior, [INTERVAL[0], 0.5, INTERVAL[1]], axis=0)
    distance = (((draws - middle) / np.maximum(upper - lower, 1e-12)) ** 2).sum(axis=1)
    outside = ((draws < lower) | (draws > upper)).any(axis=1)
    return draws[np.lexsort((np.log(squares).sum(axis=1) + PULL_TO_MEDIAN * distance, outside))[0]]
