"""The trade-off between few features and a high score, among the subsets tried so far."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ..runs.analysis import Options

Subset = tuple[str, ...]

SEPARATOR = ";"
# A smaller subset is as good as the best when its R² is within this.
TOLERANCE = 0.005


class Search(Options):
    """How NSGA-III searches."""

    fewest: int = Field(default=3, ge=1)
    most: int = Field(default=15, ge=1, le=60)
    population: int = Field(default=24, ge=8, le=1000)
    generations: int = Field(default=40, ge=1, le=1000)
    partitions: int = Field(default=15, ge=1, le=100)
    crossover: float = Field(default=0.95, ge=0, le=1)
    mutation: float = Field(default=0.4, ge=0, le=1)
    thrifty: bool = True
    """Start from forward selection, propose only untried subsets, score them roughly first, and stop when the front
    stops moving."""

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"the fewest features ({self.fewest}) exceed the most ({self.most})")
        return self


PUBLISHED_SEARCH = Search(population=200, generations=200, thrifty=False)


def best_by_size(scores: Mapping[Subset, float]) -> pd.DataFrame:
    """The best subset of each size: `n_features`, `score`, `features`, and whether it is `on_front`."""
    best = {len(subset): subset for subset in sorted(scores, key=lambda subset: (scores[subset], subset))}
    rows = [(size, scores[subset], list(subset)) for size, subset in sorted(best.items())]
    table = pd.DataFrame(rows, columns=["n_features", "score", "features"])
    return table.assign(on_front=table["score"] > table["score"].cummax().shift(fill_value=-np.inf))


def hypervolume(sizes: pd.DataFrame, worst_score: float = 0.0, worst_size: int = 16) -> float:
    """The area of size and score that the subsets of `best_by_size` dominate, seen from a worst point."""
    inside = sizes[sizes["n_features"] < worst_size]
    widths = np.diff([*inside["n_features"], worst_size])
    return float(widths @ (inside["score"].cummax() - worst_score).clip(lower=0))


def chosen_size(sizes: pd.DataFrame, preferred: int | None) -> int:
    """The size nearest the preferred one; with no preference, the smallest that is about as good as the best."""
    if preferred:
        return int(min(sizes["n_features"], key=lambda size: abs(size - preferred)))
    return int(sizes["n_features"][sizes["score"] >= sizes["score"].max() - TOLERANCE].min())
