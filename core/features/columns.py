"""The user's own yearly and fixed columns, as numbers."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.dataset import YIELD, Dataset
from ..data.variables import describe
from .answers import answer_by_name, answer_by_numbers
from .catalogue import Columns, Feature

NOT_FEATURES = ["region", "name", "year", YIELD]
MOST_CATEGORIES = 30

# Words that place a column which the catalogue of variables does not know.
GROUP_WORDS = {
    "management": r"irrigat\w*|fertili[sz]\w*|sowing|sown|seed\w*|cultivar|variety|tillage|machinery|pesticides?",
    "soil": r"soil|clay|silt|sand|texture|ph|ec|sar|oc|cec|tnv|so4|h?co3|salinity|na|mg|ca|cl|cu|zn|mn|fe|^[npk]$",
    "weather": r"rain\w*|prec\w*|temp\w*|t(min|max|mean)\w*|gdd\w*|frost|heat|drought|spei?|vpd|humidity|radiation",
}


def user_features(dataset: Dataset, taken: Collection[str]) -> Columns:
    """A feature for each column, row for row with `dataset.yields`. Those that contain the answer are withheld.

    A column whose name is `taken` by a feature of Tiller's own gets the prefix `own_`.
    """
    table = _joined(dataset).rename(columns={name: f"own_{name}" for name in taken})
    years = dataset.yields["year"].to_numpy()
    numbers = {name: _as_numbers(table[name], years) for name in table if table[name].dtype.kind in "biufM"}
    columns: Columns = {}
    for name in table:
        feature = _feature(name, is_date=table[name].dtype.kind == "M")
        if name not in numbers:
            columns |= _categories(feature, table[name], dataset.yields["region"])
            continue
        reason = feature.withheld or answer_by_numbers(name, numbers, years, dataset.yields[YIELD].to_numpy())
        columns[replace(feature, withheld=reason)] = numbers[name]
        if reason and name in dataset.yields:
            columns[_lagged(feature)] = _year_before(numbers[name], dataset.yields)
    return columns


def _joined(dataset: Dataset) -> pd.DataFrame:
    """Yearly and fixed columns side by side. Where both tables have a column, the fixed value fills the gaps."""
    yearly = dataset.yields.drop(columns=NOT_FEATURES, errors="ignore").reset_index(drop=True)
    fixed = dataset.regions.set_index("region").reindex(dataset.yields["region"]).reset_index(drop=True)
    fixed = fixed.drop(columns=NOT_FEATURES, errors="ignore")
    both = [name for name in yearly if name in fixed]
    filled = {name: yearly[name].fillna(fixed[name]) for name in both if yearly[name].dtype == fixed[name].dtype}
    return pd.concat([yearly.assign(**filled), fixed.drop(columns=both)], axis=1)


def _as_numbers(values: pd.Series, years: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "M":
        values = (values - (years - 1970).astype("datetime64[Y]").astype("datetime64[s]")).dt.days + 1
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _feature(name: str, is_date: bool) -> Feature:
    variable = describe(name)
    words = " ".join(re.findall(r"[a-z0-9]+", (name if variable.group != "other" else variable.label).lower()))
    guesses = (group for group, pattern in GROUP_WORDS.items() if re.search(rf"\b({pattern})\b", words))
    # The crop group is what tells the hybrid family from the plain one, so only a crop engine may fill it.
    group = next(guesses, "other") if variable.group in ("other", "crop") else variable.group
    return Feature(name, variable.label, "day of the year" if is_date else variable.unit, group, answer_by_name(name))


def _categories(feature: Feature, values: pd.Series, regions: pd.Series) -> Columns:
    """A column of 0 and 1 for each value of a text column."""
    codes, kinds = pd.factorize(values, sort=True)
    reason = ""
    if len(kinds) > MOST_CATEGORIES:
        reason = f"It is text with {len(kinds):,} different values; up to {MOST_CATEGORIES} can be used."
    elif len(kinds) == regions.nunique() > 1 and (values.groupby(regions.to_numpy()).nunique() == 1).all():
        reason = "It only names the county."
    if reason or not len(kinds):
        return {replace(feature, withheld=reason): np.full(len(values), np.nan)}
    return {
        replace(feature, name=f"{feature.name}={kind}", label=f"{feature.label}: {kind}", unit=""): np.where(
            codes < 0, np.nan, codes == code
        )
        for code, kind in enumerate(kinds)
    }


def _lagged(feature: Feature) -> Feature:
    reason = "It is known before the harvest, so it is safe to add."
    return replace(feature, name=f"{feature.name}_last_year", label=f"{feature.label}, last year", withheld=reason)


def _year_before(values: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    by_season = pd.Series(values, index=pd.MultiIndex.from_frame(rows[["region", "year"]]))
    return by_season.reindex(pd.MultiIndex.from_arrays([rows["region"], rows["year"] - 1])).to_numpy()
