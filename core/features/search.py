"""NSGA-III (Deb and Jain 2014, through pymoo) over subsets of features: the highest score with the fewest."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, compress
from math import comb
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.util.reference_direction import UniformReferenceDirectionFactory

from ..runs.analysis import Progress, quiet
from ..runs.parallel import parallel_map
from .front import Search, Subset, best_by_size, hypervolume
from .scorer import Scorer

# The front has stopped moving when its area has grown by less than this share over so many generations.
STILL_SHARE = 0.001
STILL_GENERATIONS = 5
FINALISTS = 3
"""Of each size, after a search on rough scores."""
TRIES_FOR_NEW = 20


class Subsets(Problem):
    """The search space, as one yes or no for each feature of the pool. No subset is scored twice."""

    def __init__(
        self, score: Callable[[Subset], float], pool: Sequence[str], kept: Sequence[str], settings: Search
    ) -> None:
        super().__init__(n_var=len(pool), n_obj=2, xl=0, xu=1, vtype=bool)
        self.score, self.pool, self.kept = score, tuple(pool), tuple(kept)
        self.most = int(np.clip(settings.most - len(kept), 1, len(pool)))
        self.fewest = int(np.clip(settings.fewest - len(kept), 1, self.most))
        self.scores: dict[Subset, float] = {}
        self.size = sum(comb(len(pool), count) for count in range(self.fewest, self.most + 1))

    def subset(self, mask: np.ndarray) -> Subset:
        return (*self.kept, *compress(self.pool, mask))

    def scored(self, masks: np.ndarray) -> np.ndarray:
        subsets = [self.subset(mask) for mask in masks]
        new = [subset for subset in dict.fromkeys(subsets) if subset not in self.scores]
        self.scores.update(zip(new, parallel_map(self.score, new), strict=True))
        return np.array([self.scores[subset] for subset in subsets])

    def allowed(self) -> dict[Subset, float]:
        """The scores without those of the too-small subsets that forward selection passes through."""
        return {subset: score for subset, score in self.scores.items() if len(subset) >= len(self.kept) + self.fewest}

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.column_stack([-self.scored(x), x.sum(axis=1)])


class Allowed(Repair):
    """Gives every offspring an allowed size and, if `untried`, nudges it to a subset that has no score yet.

    Sizes are repaired and not constrained because pymoo breaks ties between infeasible subsets without the seed.
    """

    def __init__(self, random: np.random.Generator, untried: bool) -> None:
        super().__init__()
        self.random, self.untried = random, untried

    def _do(self, problem: Subsets, x: np.ndarray, **kwargs: Any) -> np.ndarray:
        return np.array([self.repaired(problem, mask) for mask in x.astype(bool)])

    def repaired(self, problem: Subsets, start: np.ndarray) -> np.ndarray:
        mask = self._resized(problem, start)
        for _ in range(TRIES_FOR_NEW if self.untried else 0):
            if problem.subset(mask) not in problem.scores:
                break
            add, drop = ((1, 1), (1, 1), (1, 0), (0, 1))[self.random.integers(4)]
            mask = self._resized(problem, self._changed(start, add, drop))
        return mask

    def _resized(self, problem: Subsets, mask: np.ndarray) -> np.ndarray:
        count = int(mask.sum())
        if problem.fewest <= count <= problem.most:
            return mask
        return self._changed(mask, max(0, problem.fewest - count), max(0, count - problem.most))

    def _changed(self, mask: np.ndarray, add: int, drop: int) -> np.ndarray:
        changed = mask.copy()
        changed[self.random.permutation(np.flatnonzero(~mask))[:add]] = True
        changed[self.random.permutation(np.flatnonzero(mask))[:drop]] = False
        return changed


def pareto_search(
    score: Callable[[Subset], float],
    pool: Sequence[str],
    kept: Sequence[str],
    settings: Search,
    seed: int,
    progress: Progress = quiet,
) -> dict[Subset, float]:
    """The score of every subset tried. Each holds the `kept` features and at least one of the `pool`.

    A thrifty search with a `Scorer` goes by its rough scores, and then gives the best few of each size their true one.
    `progress` is shown the best subset of each size as the search goes.
    """
    rough = partial(score, rough=True) if settings.thrifty and isinstance(score, Scorer) else None
    problem = Subsets(rough or score, pool, kept, settings)
    small = problem.size <= 4 * settings.population
    # pymoo switches off every warning of the process as it runs.
    with warnings.catch_warnings():
        for fraction in _every_subset(problem) if small else _evolve(problem, settings, seed):
            if scores := problem.allowed():
                progress(fraction, f"Searching: {len(scores):,} subsets tried", best_by_size(scores))
    return _with_finalists_scored(problem.allowed(), score) if rough else problem.allowed()


def _with_finalists_scored(rough: dict[Subset, float], score: Callable[[Subset], float]) -> dict[Subset, float]:
    """The other subsets keep their rough scores, held under those of their size's finalists."""
    by_size: dict[int, list[Subset]] = {}
    for subset in sorted(rough, key=rough.__getitem__, reverse=True):
        by_size.setdefault(len(subset), []).append(subset)
    finalists = [subset for ranked in by_size.values() for subset in ranked[:FINALISTS]]
    scores = dict(zip(finalists, parallel_map(score, finalists), strict=True))
    for ranked in by_size.values():
        ceiling = np.nextafter(min(scores[subset] for subset in ranked[:FINALISTS]), -np.inf)
        scores |= {subset: min(rough[subset], float(ceiling)) for subset in ranked[FINALISTS:]}
    return scores


def _every_subset(problem: Subsets) -> Iterator[float]:
    places = range(problem.n_var)
    for count in range(problem.fewest, problem.most + 1):
        problem.scored(np.array([np.isin(places, chosen) for chosen in combinations(places, count)]))
        yield len(problem.scores) / problem.size


def _evolve(problem: Subsets, settings: Search, seed: int) -> Iterator[float]:
    """Runs the search, and reports the share done after each step."""
    random = np.random.default_rng(seed)
    repair = Allowed(random, untried=settings.thrifty)
    head = 0.25 if settings.thrifty else 0.0
    if settings.thrifty:
        yield from (head * fraction for fraction in _forward_selection(problem))
        start = np.array([np.isin(problem.pool, subset) for subset in problem.allowed()])
    else:
        start = np.array(
            [repair.repaired(problem, mask) for mask in random.random((settings.population, problem.n_var)) < 0.5]
        )
    partitions = min(settings.partitions, settings.population - 1)
    algorithm = NSGA3(
        UniformReferenceDirectionFactory(2, n_partitions=partitions).do(),  # Das and Dennis (1998)
        pop_size=settings.population,
        sampling=start,
        crossover=UniformCrossover(prob=settings.crossover),
        mutation=BitflipMutation(prob=settings.mutation),
    )
    algorithm.mating.repair = repair
    algorithm.setup(problem, termination=("n_gen", settings.generations), seed=seed)
    areas: list[float] = []
    while algorithm.has_next() and len(problem.allowed()) < problem.size:
        algorithm.next()
        areas.append(hypervolume(best_by_size(problem.allowed()), -1, len(problem.kept) + problem.most + 1))
        yield head + (1 - head) * len(areas) / settings.generations
        if (
            settings.thrifty
            and len(areas) > STILL_GENERATIONS
            and areas[-1] < areas[-1 - STILL_GENERATIONS] * (1 + STILL_SHARE)
        ):
            return


def _forward_selection(problem: Subsets) -> Iterator[float]:
    """Adds the feature that helps most, again and again, which gives NSGA-III good parents of every size."""
    mask = np.zeros(problem.n_var, dtype=bool)
    for count in range(1, problem.most + 1):
        larger = (mask | np.eye(problem.n_var, dtype=bool))[~mask]
        mask = larger[problem.scored(larger).argmax()]
        yield count / problem.most
