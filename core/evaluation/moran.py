"""Whether neighbouring regions' errors resemble each other: for each year, and for regions' mean residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ..data.dataset import Dataset
from ..data.terms import Terms
from ..diagnostics import neighbours
from ..diagnostics.autocorrelation import Autocorrelation, morans_i
from ..errors import DataError
from ..runs.analysis import Progress, Result, Settings, quiet
from ..runs.arguments import checked
from ..runs.parallel import parallel_map
from ..text import number, p_in_words
from .result import Evaluation

ALL_YEARS = "all"
MOST_REGIONS = 8000
WEIGHTS = {"distance": "Inverse distance", "contiguity": "Shared border", "nearest": "Nearest neighbours"}
CLUSTERS = {
    (True, True): "Under-predicted cluster",
    (False, False): "Over-predicted cluster",
    (True, False): "Under-predicted outlier",
    (False, True): "Over-predicted outlier",
}
NO_CLUSTER = "No clear pattern"


class MoranSettings(Settings):
    model: tuple[str, str] | None = None
    """Family and model; by default the recommended one."""
    weights: Literal["distance", "contiguity", "nearest"] = "distance"
    cutoff_km: float | None = Field(default=None, gt=0)
    neighbours: int = Field(default=4, ge=1, le=50)
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The level of the global test, and the false discovery rate of the local ones."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Moran(Result):
    periods: pd.DataFrame
    """family, model, year (text, or "all"), n, moran_i, expected, z, p, mean_residual, left_out, note."""
    regions: pd.DataFrame
    """year, region, name, residual, standardised, lag, local_i, p, q, cluster (or why the region was left out)."""
    alpha: float
    shared_error: float
    """The share of the squared error that all regions of a year have in common, which Moran's I cannot see."""
    terms: Terms = Terms()

    def period(self, year: str) -> pd.Series:
        return self.periods.set_index("year").loc[year]

    def of(self, year: str) -> pd.DataFrame:
        return self.regions[self.regions["year"] == year]


@checked
def moran(
    data: tuple[Dataset, Evaluation],
    settings: MoranSettings = MoranSettings(),
    progress: Progress = quiet,
    **keywords: Any,
) -> Moran:
    """Test whether neighbouring regions err alike, in each test year and on average.

    Args:
        data: A dataset with places or boundaries, and its evaluation.
        settings, **keywords: `model` (a family and a model), `weights` ("distance", "contiguity" or "nearest"),
            `cutoff_km`, `neighbours`.

    Returns:
        `periods` with global Moran's I, and `regions` with the local one and the residual in t/ha. A period that cannot
        be tested, for want of places or of regions, gets a `note` instead of a statistic.

    Example:
        >>> tiller.moran((data, result), weights="contiguity").periods
    """
    settings = settings.with_keywords(keywords)
    dataset, evaluation = data
    family, model = settings.model or evaluation.recommended
    evaluation.check_has((family, model))
    rows = evaluation.of(family, model).assign(residual=lambda rows: rows["observed"] - rows["predicted"])
    by_period = {ALL_YEARS: rows, **{str(year): group for year, group in rows.groupby("year")}}
    import_module("scipy.stats")  # here, as threads that import one library at once can meet it half made
    placed, weigh = _geography(dataset, settings)
    residuals = [group.groupby("region")["residual"].mean() for group in by_period.values()]
    test = partial(_period, placed=placed, weigh=weigh, settings=settings)
    outcomes = parallel_map(test, residuals, progress, "Testing neighbours' errors", here=True)
    summaries, locals_ = [], []
    for year, (summary, local) in zip(by_period, outcomes, strict=True):
        summaries.append({"family": family, "model": model, "year": year, **summary})
        locals_.append(local.reset_index().assign(year=year))
    regions = pd.concat(locals_, ignore_index=True)
    regions.insert(1, "name", regions["region"].map(dataset.names))
    shared = (rows.groupby("year")["residual"].transform("mean") ** 2).sum() / max((rows["residual"] ** 2).sum(), 1e-12)
    return Moran(
        periods=pd.DataFrame(summaries),
        regions=regions,
        alpha=settings.alpha,
        shared_error=float(shared),
        terms=dataset.terms,
    )


Weigh = Callable[[np.ndarray], np.ndarray]


def _geography(dataset: Dataset, settings: MoranSettings) -> tuple[pd.Index, Weigh]:
    """The regions that have a place, and the weights among any of them (given by position)."""
    points = dataset.regions.dropna(subset=["lat", "lon"])
    if len(points) > MOST_REGIONS:
        return pd.Index(points["region"]), _refuse
    if settings.weights == "contiguity":
        if dataset.shapes is None:
            raise DataError("Neighbours by shared border need boundaries. Add them, or choose neighbours by distance.")
        touching = neighbours.contiguity(dataset.shapes)
        return dataset.shapes.index, lambda chosen: touching[np.ix_(chosen, chosen)]
    distances = neighbours.distances_km(points["lat"].to_numpy(), points["lon"].to_numpy())
    rule = (
        partial(neighbours.nearest, count=settings.neighbours)
        if settings.weights == "nearest"
        else partial(neighbours.inverse_distance, cutoff_km=settings.cutoff_km)
    )
    return pd.Index(points["region"]), lambda chosen: rule(distances[np.ix_(chosen, chosen)])


def _refuse(chosen: np.ndarray) -> np.ndarray:
    raise DataError(f"Moran's I is limited to datasets of {MOST_REGIONS:,} regions. Load a part of this one.")


def permutations_for(regions: int) -> int:
    """How many shuffles give the p-values."""
    return 9999 if regions <= 500 else 999


def _period(residuals: pd.Series, placed: pd.Index, weigh: Weigh, settings: MoranSettings) -> tuple[dict, pd.DataFrame]:
    local = residuals.to_frame().reindex(columns=["residual", "standardised", "lag", "local_i", "p", "q"])
    tested = residuals[residuals.index.isin(placed)]
    local["cluster"] = np.where(residuals.index.isin(placed), "Not tested", "No place given")
    summary = dict.fromkeys(["n", "moran_i", "expected", "z", "p"], np.nan) | {"n": 0}
    note = ""
    try:
        if tested.empty:
            raise DataError("Moran's I needs boundaries, or a latitude and longitude for each region.")
        weights = weigh(placed.get_indexer(tested.index))
        linked = neighbours.connected(weights)
        local.loc[tested.index[~linked], "cluster"] = "Island: no neighbour"
        tested = tested[linked]
        found = morans_i(
            tested.to_numpy(), weights[np.ix_(linked, linked)], permutations_for(len(tested)), settings.seed
        )
    except DataError as error:
        note = str(error)
    else:
        summary = {"n": len(tested), "moran_i": found.statistic, "expected": found.expected, "z": found.z, "p": found.p}
        for column, values in _local_columns(found, settings.alpha).items():
            local.loc[tested.index, column] = values
    rest = {"mean_residual": residuals.mean(), "left_out": len(residuals) - summary["n"], "note": note}
    return summary | rest, local


def _local_columns(found: Autocorrelation, alpha: float) -> dict[str, np.ndarray]:
    from scipy.stats import false_discovery_control

    q = false_discovery_control(found.local_p)
    kinds = [CLUSTERS[own > 0, around > 0] for own, around in zip(found.standardised, found.lag, strict=True)]
    return {
        "standardised": found.standardised,
        "lag": found.lag,
        "local_i": found.local,
        "p": found.local_p,
        "q": q,
        "cluster": np.where(q <= alpha, kinds, NO_CLUSTER),
    }


def shared_error_finding(result: Moran) -> str:
    return (
        f"{result.shared_error:.0%} of the squared error is shared by all {result.terms.regions} in a year. "
        "Moran's I cannot see that part."
    )


def moran_finding(result: Moran, year: str = ALL_YEARS) -> str:
    row = result.period(year)
    if row["note"]:
        return str(row["note"])
    when = "On average over the test years" if year == ALL_YEARS else f"In {year}"
    evidence = f"Moran's I {number(row['moran_i'])}, {p_in_words(row['p'])}"
    if row["p"] > result.alpha:
        return f"{when}, the errors show no clear pattern on the map ({evidence})."
    neighbouring = f"neighbouring {result.terms.regions}"
    if row["moran_i"] < row["expected"]:
        return f"{when}, {neighbouring} err in opposite directions ({evidence})."
    return f"{when}, {neighbouring} err alike ({evidence}): the model misses something that they share."
