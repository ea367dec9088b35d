"""What is known about each feature: its name for people, its group, and whether it is used unless asked for."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..data.dataset import KEYS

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
SERIES_PREFIX = "series_"
"""How the name of every feature of a series begins."""
"""The features that are made from yields, and so only ever inside a training fold."""

SIMULATED_YIELD = Feature("crop_yield_t_ha", "Modelled yield", "t/ha", "crop")


def titled(label: str, unit: str) -> str:
    """A label with its unit, for an axis or a column heading."""
    return f"{label} ({unit})" if unit else label


def feature_names(rows: pd.DataFrame) -> list[str]:
    """The columns of a model's input rows beside their keys."""
    return [name for name in rows.columns.tolist() if name not in KEYS]
