"""How much of the published 200 × 200 search's hypervolume the default search reaches. Takes several minutes.

Both search the same pool with the same scorer. The published runs share their scores, which changes no result.
"""

from collections.abc import Iterator
from functools import cache

from tiller.core.data.load import load_dataset
from tiller.core.features.front import PUBLISHED_SEARCH, Search, best_by_size, hypervolume
from tiller.core.features.search import pareto_search
from tiller.core.features.selection import SelectionSettings
from tiller.core.features.table import build_features
from tiller.core.selection.candidates import screen_features

from .harness import SHARED, Figure

SEEDS = (0, 1, 2)


def measure() -> Iterator[Figure]:
    for name in ("hungary", "spain"):
        screened = screen_features(build_features(load_dataset(SHARED / "data" / name)), SelectionSettings())
        score = cache(screened.scorer)
        for seed in SEEDS:
            quick = pareto_search(screened.scorer, screened.pool, screened.kept, Search(), seed)
            published = pareto_search(score, screened.pool, screened.kept, PUBLISHED_SEARCH, seed)
            share = hypervolume(best_by_size(quick)) / hypervolume(best_by_size(published))
            what = f"{name.title()}, seed {seed}: hypervolume from {len(quick):,} subsets against {len(published):,}"
            yield Figure(what, 100 * share, "%", at_least=99)
