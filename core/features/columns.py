"""The user's own yearly and fixed columns, as numbers."""

from collections.abc import Collection
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..data.contents import PARENT
from ..data.dataset import KEYS, YIELD, Dataset
from ..data.leaks import LABEL, TIME, objection_to_name, objections
from ..data.variables import describe, group_of
from .catalogue import Columns, Feature, Group

NOT_FEATURES = ["region", "name", "year", YIELD]
MOST_CATEGORIES = 30
FIRST_AUTUMN_MONTH = 8


def user_features(dataset: Dataset, taken: Collection[str]) -> Columns:
    """A feature for each column, row for row with `dataset.yields`. Those that contain the answer are withheld.

    A column whose name is `taken` by a feature of Tiller's own gets the prefix `own_`.
    """
    years = dataset.yields["year"].to_numpy()
    yearly = dataset.yields.drop(columns=NOT_FEATURES, errors="ignore").reset_index(drop=True)
    fixed = dataset.regions.set_index("region").reindex(dataset.yields["region"]).reset_index(drop=True)
    fixed = fixed.drop(columns=[*NOT_FEATURES, PARENT], errors="ignore")
    dates = {*yearly.select_dtypes("datetime"), *fixed.select_dtypes("datetime")}
    table = _joined(_dates_as_days(yearly, years), _dates_as_days(fixed, None))
    numbers = {name: _finite(table[name]) for name in table.select_dtypes(["number", "bool"])}
    found = objections(numbers, dataset.yields[YIELD].to_numpy(), dataset.yields[KEYS], dataset.crop)
    columns: Columns = {}
    for name in table:
        feature = replace(
            _feature(name, name in dates),
            name=_free_name(name, taken, table.columns),
            yearly=name in yearly,
            known_ahead=name in dataset.known_ahead,
        )
        objection = found.get(name) if name in numbers else objection_to_name(name, dataset.crop)
        if objection is not None and name not in dataset.switched_on:
            feature = replace(feature, withheld=objection.sentence)
        if name not in numbers:
            columns |= _categories(feature, table[name], dataset)
            continue
        columns[feature] = numbers[name]
        if (
            feature.withheld
            and objection not in (LABEL, TIME)
            and feature.yearly
            and _lagged(feature).name not in table
        ):
            columns[_lagged(feature)] = year_before(numbers[name], dataset.yields)
    return columns


def _free_name(name: str, taken: Collection[str], others: Collection[str]) -> str:
    free = name
    while free in taken or (free != name and free in others):
        free = f"own_{free}"
    return free


def _joined(yearly: pd.DataFrame, fixed: pd.DataFrame) -> pd.DataFrame:
    """Yearly and fixed columns side by side. Where both tables have a column, the fixed value fills the gaps."""
    both = [name for name in yearly if name in fixed]
    alike = [name for name in both if is_numeric_dtype(yearly[name]) == is_numeric_dtype(fixed[name])]
    filled = {name: yearly[name].fillna(fixed[name]) for name in alike}
    return pd.concat([yearly.assign(**filled), fixed.drop(columns=both)], axis=1)


def _dates_as_days(table: pd.DataFrame, years: np.ndarray | None) -> pd.DataFrame:
    """Dates as days of the harvest year, negative in the autumn before. A fixed date has no year of its own."""

    def days(dates: pd.Series) -> pd.Series:
        years_early = dates.dt.month >= FIRST_AUTUMN_MONTH if years is None else years - dates.dt.year
        return (dates.dt.day_of_year - 365 * years_early).astype(float)

    return table.assign(**{name: days(table[name]) for name in table.select_dtypes("datetime")})


def _finite(values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _feature(name: str, is_date: bool) -> Feature:
    variable = describe(name)
    unit = "day of the harvest year" if is_date else variable.unit
    return Feature(name, variable.label, unit, cast(Group, group_of(name)))


def _categories(feature: Feature, values: pd.Series, dataset: Dataset) -> Columns:
    """A column of 0 and 1 for each value of a text column."""
    codes, kinds = pd.factorize(values, sort=True)
    regions = dataset.yields["region"]
    reason = ""
    if len(kinds) > MOST_CATEGORIES:
        reason = f"It is text with {len(kinds):,} different values; up to {MOST_CATEGORIES} can be used."
    elif len(kinds) == regions.nunique() > 1 and (values.groupby(regions.to_numpy()).nunique() == 1).all():
        reason = f"It only names the {dataset.region_word}."
    if reason or not len(kinds):
        return {replace(feature, withheld=reason): np.full(len(values), np.nan)}
    return {
        replace(feature, name=f"{feature.name}={kind}", label=f"{feature.label}: {kind}", unit=""): np.where(
            codes < 0, np.nan, codes == code
        )
        for code, kind in enumerate(kinds)
    }


def _lagged(feature: Feature) -> Feature:
    reason = "On offer: last year's value is known before this harvest."
    return replace(
        feature, name=f"{feature.name}_last_year", label=f"{feature.label}, last year", withheld=reason, yearly=False
    )


def year_before(values: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """For each of `rows`, its region's value in the year before; NaN where that year has no row."""
    by_season = pd.Series(values, index=pd.MultiIndex.from_frame(rows[["region", "year"]]))
    return by_season.reindex(pd.MultiIndex.from_arrays([rows["region"], rows["year"] - 1])).to_numpy()
