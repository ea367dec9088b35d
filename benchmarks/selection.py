"""How quickly features are searched and explained."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.model_selection import cross_val_score

from tiller.core.data.load import load_dataset
from tiller.core.features.front import PUBLISHED_SEARCH
from tiller.core.features.scorer import SCORER, TREES, panel_fold
from tiller.core.features.selection import SelectionSettings, select_features
from tiller.core.features.table import build_features
from tiller.core.scoring.years import year_folds
from tiller.core.selection.candidates import Screened, screen_features

from .harness import SHARED, Figure, command, seconds

SAMPLE = 60


def plain_search_seconds(screened: Screened, sizes: range) -> float:
    """The published search with `cross_val_score` on every subset: a timed sample, scaled to all 40,000."""
    earlier = screened.rows[screened.rows["year"] < screened.first_test_year]
    everything = np.arange(len(earlier))
    whole = panel_fold(earlier, [*screened.kept, *screened.pool], (everything, everything), departures=True)
    learner = LGBMRegressor(n_estimators=TREES, force_col_wise=True, verbose=-1, n_jobs=1).set_params(**SCORER)
    random, folds = np.random.default_rng(0), year_folds(earlier["year"], SelectionSettings().folds)
    start = time.perf_counter()
    for size in random.choice(sizes, SAMPLE):
        columns = random.choice(len(screened.pool), size - len(screened.kept), replace=False)
        cross_val_score(learner, whole.train[:, columns], whole.target, cv=folds)
    return (time.perf_counter() - start) / SAMPLE * PUBLISHED_SEARCH.population * PUBLISHED_SEARCH.generations


def measure() -> Iterator[Figure]:
    for name in ("hungary", "spain"):
        dataset = load_dataset(SHARED / "data" / name)
        # Like the plain search, it is timed with its libraries loaded and its features built.
        select_features(dataset, pool=4)
        quick = seconds(partial(select_features, dataset))
        # The published search settles on small subsets, which are also the quickest to score.
        plain = plain_search_seconds(screen_features(build_features(dataset), SelectionSettings()), range(4, 11))
        yield Figure(f"{name.title()}: default search, with screening and later-year scores", quick, "s")
        yield Figure(f"{name.title()}: published search run plainly, scaled from a sample", plain, "s")
        yield Figure(f"{name.title()}: the default search is faster by", plain / quick, "times", at_least=400)
    explained = command("explain", SHARED / "data" / "hungary")
    yield Figure("Hungary: `tiller explain` for auto, start-up included", explained.seconds, "s", at_most=10)
