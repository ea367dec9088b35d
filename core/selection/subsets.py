"""What the best subsets have in common: how often each feature appears, and how their features correlate."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ..data.dataset import YIELD
from ..features.front import Subset
from ..features.learnt import TrendLine
from ..features.rows import FeatureRows
from ..features.table import FeatureTable


def frequency(scores: dict[Subset, float], sizes: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    among = {
        "on_front": list(sizes.loc[sizes["on_front"], "features"]),
        "in_best_tenth": sorted(scores, key=lambda subset: -scores[subset])[: max(1, len(scores) // 10)],
    }
    shares = {
        column: [np.mean([name in subset for subset in subsets]) for name in features]
        for column, subsets in among.items()
    }
    return pd.DataFrame({"feature": features, **shares}).sort_values(list(shares), ascending=False, kind="stable")


def correlations(earlier: pd.DataFrame, sizes: pd.DataFrame, table: FeatureTable) -> pd.DataFrame:
    """Pearson's r between the features of each subset, with alike features next to each other."""
    names = list(dict.fromkeys(sizes["features"].explode()))
    line = TrendLine(FeatureRows.of(earlier), earlier[YIELD].to_numpy(), table.learnt)
    values = earlier.join(pd.DataFrame(line.training_features(), earlier.index, line.names))[names]
    r = values.corr()
    known = values.notna().astype(float)
    freedom = (known.T @ known - 2).clip(lower=1)
    t = r.abs() * np.sqrt(freedom / (1 - r**2).clip(lower=1e-300))
    p = pd.DataFrame(2 * stats.t.sf(t, freedom), r.index, r.columns)
    labels = table.labels
    pairs = [
        (len(subset), labels[first], labels[second], r.at[first, second], p.at[first, second])
        for subset in sizes["features"]
        for first, second in product(_clustered(r.loc[subset, subset]), repeat=2)
    ]
    return pd.DataFrame(pairs, columns=["n_features", "first", "second", "r", "p"])


def _clustered(r: pd.DataFrame) -> list[str]:
    if len(r) < 3:
        return list(r)
    distances = squareform((1 - r.abs().fillna(0)).clip(lower=0), checks=False)
    return list(r.columns[hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))])
