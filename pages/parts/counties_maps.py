"""Maps of an evaluation's scores and residuals."""

import pandas as pd

from core.data.dataset import Dataset
from core.evaluation.evaluate import Evaluation
from core.evaluation.result import Key, rows_of
from core.figures.errors import CLUSTER_COLOURS
from core.figures.maps import region_map
from core.figures.scales import Gradient
from core.figures.theme import DIVERGING
from core.scoring.metrics import METRICS

from . import maps

SCORES = {"skill": "Skill"} | {name: metric.label for name, metric in METRICS.items()}


def score(dataset: Dataset, evaluation: Evaluation, key: Key, metric: str, name: str, height: int = 440) -> str | None:
    rows = rows_of(evaluation.regions, key).set_index("region")
    values, title = rows[metric], SCORES[metric]
    if metric in ("skill", "r2", "kge"):
        scale = Gradient(title, -1, 1, DIVERGING)
    else:
        scale = (Gradient.around_zero if metric == "bias" else Gradient.over)(values, title)
    details = rows["n"].astype(str) + " harvests tested"
    return maps.draw(lambda tiles: region_map(dataset, values, scale, details=details, tiles=tiles), name, height)


def residuals(dataset: Dataset, local: pd.DataFrame, as_clusters: bool) -> str | None:
    rows = local.set_index("region")
    values = rows["cluster" if as_clusters else "residual"]
    scale = CLUSTER_COLOURS if as_clusters else Gradient.around_zero(values, "Observed − predicted (t/ha)")
    details = None if as_clusters else rows["cluster"]
    return maps.draw(lambda tiles: region_map(dataset, values, scale, details=details, tiles=tiles), "residual-map")
