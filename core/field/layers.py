"""One measured layer: its variogram, whether it has spatial structure, and its kriged map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..scoring.metrics import mse, r2, rmse
from .kriging import Kriging
from .positions import xy_of
from .settings import FieldSettings
from .variogram import Variogram, choose, fit_models, no_structure, sample_variogram

STRUCTURE_EVIDENCE = 6.0
"""The least n log(error of the mean / error of kriging), both left one out, that counts as spatial structure.
White noise passes it about 3 times in 100."""
CURVE_POINTS = 60


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    bins: pd.DataFrame
    fits: list[Variogram]
    """Each of the three models."""
    kriging: Kriging
    loo_rmse: float
    loo_r2: float

    @property
    def has_structure(self) -> bool:
        return self.kriging.variogram.partial_sill > 0

    def summary(self) -> dict[str, object]:
        fit = self.kriging.variogram
        described = _parameters(fit) | {"dependence": fit.dependence}
        if not self.has_structure:
            described |= {"model": "none", "dependence": "none", "range_m": np.nan, "fit_error": np.nan}
        return {"layer": self.name, **described, "loo_rmse": self.loo_rmse, "loo_r2": self.loo_r2}

    def statistics(self) -> dict[str, object]:
        values = pd.Series(self.kriging.values)
        return {
            "layer": self.name,
            "points": len(values),
            "min": values.min(),
            "median": values.median(),
            "mean": values.mean(),
            "max": values.max(),
            "sd": values.std(),
            "cv_pct": 100 * values.std() / values.mean() if values.min() >= 0 else np.nan,
            "skewness": values.skew(),
        }

    def fit_table(self) -> pd.DataFrame:
        return pd.DataFrame([{"layer": self.name, **_parameters(fit)} for fit in self.fits])

    def curves(self) -> pd.DataFrame:
        """Each model's semivariance over the lags that were measured."""
        lags = np.linspace(1e-6, 1.05, CURVE_POINTS) * self.bins["distance_m"].max()
        return pd.concat(
            pd.DataFrame(
                {"layer": self.name, "model": fit.model, "distance_m": lags, "semivariance": fit.semivariance(lags)}
            )
            for fit in self.fits
        )


def fit_layer(name: str, points: pd.DataFrame, settings: FieldSettings) -> Layer:
    """A layer has structure if kriging predicts its left-out samples clearly better than their mean does.

    Without it the fitted curve is chance, and the map is the flat mean.
    """
    measured = points.dropna(subset=name)
    xy, values = xy_of(measured), measured[name].to_numpy(dtype=float)
    bins = sample_variogram(xy, values, settings.seed)
    fits = fit_models(bins)
    kriging = Kriging(xy, values, choose(fits, settings.variogram), settings.neighbours)
    observed, estimated = kriging.leave_one_out(settings.seed)
    mean_of_others = (values.sum() - observed) / (len(values) - 1)
    if mse(observed, estimated) * np.exp(STRUCTURE_EVIDENCE / len(observed)) >= mse(observed, mean_of_others):
        kriging, estimated = Kriging(xy, values, no_structure(values)), mean_of_others
    return Layer(name, bins, fits, kriging, float(rmse(observed, estimated)), float(r2(observed, estimated)))


def _parameters(fit: Variogram) -> dict[str, object]:
    return {
        "model": fit.model,
        "nugget": fit.nugget,
        "sill": fit.sill,
        "range_m": fit.range_m,
        "nugget_pct": 100 * fit.nugget_share,
        "fit_error": fit.fit_error,
    }
