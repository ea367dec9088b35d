"""What the analysis of a field returns."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from ..data.variables import Variable
from ..runs.analysis import Result
from .labels import property_label
from .survey import YIELD

LOW_YIELD_PROPERTY = "low_yield_property"
LOW_YIELD_SIDE = "low_yield_side"
SHORTFALL = "low_yield_shortfall"


def error_column(layer: str) -> str:
    return f"{layer}_kriging_sd"


def _empty(*columns: str) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldResult(Result):
    """The tables from `scores` on are empty for a field with yields and no properties."""

    grid: pd.DataFrame
    """Cell centres (`x`, `y`, and `lon`, `lat` if known), each layer with its kriging error, and the low-yield map."""
    layers: pd.DataFrame
    """Each layer's variogram, class of spatial dependence and leave-one-out error."""
    variogram_bins: pd.DataFrame
    """Each layer's measured `semivariance` by `distance_m`."""
    variogram_fits: pd.DataFrame
    """The `nugget`, `sill`, `range_m` and `fit_error` of each variogram `model` that was tried."""
    variogram_curves: pd.DataFrame
    statistics: pd.DataFrame
    """Each layer's number of `points`, centre, spread and skewness."""
    dropped: pd.DataFrame
    """Each row of the user's files that was not used, and why."""
    scores: pd.DataFrame = field(default_factory=_empty("model", "fit_r2", "heldout_r2"))
    """Each model's `fit_r2` and `heldout_r2`, and whether it `has_skill` on held-out blocks."""
    contributions: pd.DataFrame = field(default_factory=_empty("model", "property", "contribution_pct", "rank"))
    """Each property's `contribution_pct` and `rank` in each model, and how they vary when samples are redrawn."""
    correlations: pd.DataFrame = field(default_factory=_empty("layer"))
    terms: pd.DataFrame = field(default_factory=_empty("model", "term"))
    """Each NFIR `term` with its `coefficient` and error reduction ratio, `err_pct`."""
    inputs: pd.DataFrame = field(default_factory=_empty("symbol", "property"))
    """The `property` that each `symbol` of the equations stands for, with the `mean` and `sd` that scale it."""
    responses: pd.DataFrame = field(default_factory=_empty("model", "property"))
    """Each model's `predicted` yield along the `value` of one `property`."""
    samples: pd.DataFrame = field(default_factory=_empty("x", "y"))
    """Each sample's position, block, properties, yield and held-out predictions."""
    seasons: pd.DataFrame = field(default_factory=_empty("season", "model", "property"))
    """The contributions and held-out R² of each season on its own, where there are several."""
    equations: dict[str, str] = field(default_factory=dict)
    lead: str | None = None
    """The model that the ranking and the low-yield map come from. None if no model predicts held-out blocks."""
    yield_label: str
    yield_unit: str
    cell_m: float
    crs: str | None
    simulated: str = ""
    notes: tuple[str, ...] = ()

    def variable(self, layer: str) -> Variable:
        return Variable(YIELD, self.yield_label, self.yield_unit) if layer == YIELD else property_label(layer)
