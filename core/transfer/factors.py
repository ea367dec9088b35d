"""The direct (weather) and indirect (farm economy) factors, and how closely each follows the yield."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..crop.regional import season_windows
from ..data.dataset import YIELD, Dataset
from ..features.columns import user_features, year_before
from ..features.table import FeatureSettings, assemble_features

LAGGED = "_last_year"
FEWEST_PAIRS = 5
METHODS = ("pearson", "spearman")


@dataclass(frozen=True)
class Factors:
    rows: pd.DataFrame
    """`region`, `year`, `yield_t_ha` and a column for each factor, for the rows that have a yield."""
    catalogue: pd.DataFrame
    """`factor`, `label`, and `kind`: direct or indirect."""


def build_factors(dataset: Dataset, lag_indirect: bool) -> Factors:
    """The season's weather, and the dataset's other yearly columns. One that contains the harvest is always lagged."""
    windows = None if dataset.any_weather is None else season_windows(dataset)
    settings = FeatureSettings(groups=("weather",), published_products=False)
    weather = assemble_features(dataset, settings, windows, runs=None)
    rows = weather.rows.copy()
    entries = [(name, weather.labels[name], "direct") for name in weather.features()]
    for feature, values in user_features(dataset, taken=()).items():
        name, label = feature.name, feature.label
        if feature.withheld:
            if not name.endswith(LAGGED):
                continue
        elif feature.group == "weather" or not feature.yearly:
            continue
        elif lag_indirect:
            name, label, values = name + LAGGED, f"{label}, last year", year_before(values, rows)
        rows[name] = values
        entries.append((name, label, "indirect"))
    catalogue = pd.DataFrame(entries, columns=["factor", "label", "kind"]).drop_duplicates("factor", keep="last")
    return Factors(rows.dropna(subset=YIELD).reset_index(drop=True), catalogue)


def correlations(training: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """The catalogue with Pearson's and Spearman's r for one region, as it is and with straight-line trends removed."""
    columns = [f"{method}{ending}" for ending in ("", "_detrended") for method in METHODS]
    found = [_correlations(training[["year", YIELD, name]].dropna()) for name in catalogue["factor"]]
    table = catalogue.join(pd.DataFrame(found, catalogue.index, columns, dtype=float))
    return table.sort_values("pearson_detrended", key=abs, ascending=False, kind="stable", ignore_index=True)


def _correlations(rows: pd.DataFrame) -> list[float]:
    if len(rows) < FEWEST_PAIRS:
        return [np.nan] * 2 * len(METHODS)
    year, pair = (rows["year"] - rows["year"].mean()).to_numpy(), rows.drop(columns="year")
    left = pair - pair.mean() - np.outer(year, year @ pair / (year @ year))
    is_straight = left.abs().max() <= 1e-9 * pair.abs().max()
    left.loc[:, is_straight] = 0.0  # of a straight line, only rounding is left
    return [float(table.corr(method).iloc[0, 1]) for table in (pair, left) for method in METHODS]
