"""What is known about each feature: its name for people, its group, and whether it is used unless asked for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..data.dataset import KEYS
from ..runs.made_once import reused

Group = Literal["weather", "series", "soil", "management", "place", "trend", "product", "crop", "other"]

GROUPS: dict[Group, str] = {
    "weather": "Weather",
    "series": "Series",
    "soil": "Soil",
    "management": "Management",
    "place": "Place",
    "trend": "Trend",
    "product": "Products",
    "crop": "Crop model",
    "other": "Other columns",
}


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    unit: str
    group: Group
    withheld: str = ""
    """Why the feature is used only when it is asked for by name."""
    factors: tuple[str, str] = ("", "")
    """The two features that a product is made of."""
    yearly: bool = False
    """Whether it is one of the user's yearly columns, unlagged."""
    known_ahead: bool = False
    """Whether the user has declared such a column to be known from sowing on."""

    @property
    def undated(self) -> bool:
        """Whether it is unknown until the harvest, as any yearly column is unless it is declared otherwise."""
        return self.yearly and not self.known_ahead


Columns = dict[Feature, np.ndarray]
"""Features with their values, one for each row of the table."""

TREND = Feature("trend", "Yield trend", "t/ha", "trend")
REGION_ENCODING = Feature("region_encoding", "Usual local yield", "t/ha", "place")
LEARNT = (TREND.name, REGION_ENCODING.name)
"""The features that are made from yields, and so only ever inside a training fold."""
SERIES_PREFIX = "series_"
"""How the name of every feature of a series begins."""

SIMULATED_YIELD = Feature("crop_yield_t_ha", "Modelled yield", "t/ha", "crop")


def titled(label: str, unit: str) -> str:
    """A label with its unit, for an axis or a column heading."""
    return f"{label} ({unit})" if unit else label


def feature_names(rows: pd.DataFrame) -> list[str]:
    """The columns of a model's input rows beside their keys."""
    return [name for name in rows.columns.tolist() if name not in KEYS]


def joined_columns(blocks: Sequence[Columns]) -> Columns:
    """The same features of several blocks of rows, end to end."""
    return {feature: np.concatenate([block[feature] for block in blocks]) for feature in blocks[0]}


def for_rows(columns: Columns, have: pd.DataFrame, wanted: pd.DataFrame) -> Columns:
    """Features of the regions and years in `have`, for those in `wanted`; NaN where there are none."""
    position = pd.MultiIndex.from_frame(have[KEYS]).get_indexer(pd.MultiIndex.from_frame(wanted[KEYS]))
    if np.array_equal(position, np.arange(len(have))):
        return columns
    return {feature: np.where(position >= 0, values[position], np.nan) for feature, values in columns.items()}


def reused_columns(inputs: object, make: Callable[[], Columns]) -> Columns:
    """`made_once.reused` for features. In its table each is headed by its name, label, unit and group."""

    def as_table() -> pd.DataFrame:
        headed = {json.dumps([each.name, each.label, each.unit, each.group]): values for each, values in make().items()}
        return pd.DataFrame(headed, copy=False)

    return {Feature(*json.loads(heading)): values.to_numpy() for heading, values in reused(inputs, as_table).items()}
