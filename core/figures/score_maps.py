"""Maps of an evaluation's scores and residuals."""

from dataclasses import replace

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DataError
from ..evaluation.result import Evaluation, rows_of
from ..hindcast.family import Key
from ..scoring.metrics import METRICS
from ..text import counted
from .errors import CLUSTER_COLOURS
from .maps import DataMap, region_map
from .scales import Gradient
from .theme import DIVERGING

NOT_TESTED = "No test harvest"
SCORES = {"skill": "Skill"} | {name: metric.label for name, metric in METRICS.items()}


def score_map(dataset: Dataset, evaluation: Evaluation, key: Key, metric: str, tiles: bool = False) -> DataMap:
    """A map of one model's score in each region.

    Args:
        key: The family and the model, such as `evaluation.recommended`.
        metric: "skill", "rmse", "rrmse", "mae", "bias", "r2", "willmott_d" or "kge".
        tiles: Whether to fetch street tiles from OpenStreetMap.
    """
    if metric not in SCORES:
        raise DataError(f"There is no score called '{metric}'. Choose from {', '.join(SCORES)}.")
    evaluation.check_has(key)
    rows = rows_of(evaluation.regions, key).set_index("region")
    values = rows[metric]
    details = rows["n"].map(lambda count: counted(count, "test year"))
    missing = "Not defined, or not tested" if values.isna().any() else NOT_TESTED
    scale = score_scale(metric, values)
    scale = replace(scale, title=f"{scale.title}, over {_years_tested(rows['n'])}")
    return region_map(dataset, values, scale, details=details, missing=missing, tiles=tiles)


def _years_tested(counts: pd.Series) -> str:
    most = counted(counts.max(), "test year")
    return most if counts.min() == counts.max() else f"{counts.min()} to {most}"


def score_scale(metric: str, values: pd.Series) -> Gradient:
    if metric == "skill":
        return Gradient("Skill against the baseline", -1, 1, DIVERGING)
    if metric in ("r2", "kge"):
        return Gradient(SCORES[metric], -1, 1, DIVERGING)
    if metric == "willmott_d":
        return Gradient(SCORES[metric], 0, 1)
    if metric == "bias":  # a residual with its sign turned, so the colours turn too
        return replace(Gradient.around_zero(values, "Bias: predicted − observed (t/ha)"), stops=DIVERGING[::-1])
    return Gradient.over(values, SCORES[metric])


def residual_scale(values: pd.Series) -> Gradient:
    return Gradient.around_zero(values, "Observed − predicted (t/ha)")


def residual_map(dataset: Dataset, local: pd.DataFrame, tiles: bool = False) -> DataMap:
    """A map of each region's residual. `local` is one period of Moran's I, such as `moran(…).of("all")`."""
    rows = local.set_index("region")
    values = rows["residual"]
    return region_map(dataset, values, residual_scale(values), details=rows["cluster"], missing=NOT_TESTED, tiles=tiles)


def cluster_map(dataset: Dataset, local: pd.DataFrame, tiles: bool = False) -> DataMap:
    """The local clusters of one period of Moran's I."""
    return region_map(dataset, local.set_index("region")["cluster"], CLUSTER_COLOURS, missing="Not tested", tiles=tiles)
