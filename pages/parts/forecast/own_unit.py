"""A table whose yields are shown in the owner's unit."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from tiller.core.forecast.numbers import Numbers
from tiller.pages.parts.common import show


def column_name(column: str, unit: str) -> str:
    """In a download, a yield is in t/ha unless its heading names another unit."""
    return column if unit == "t/ha" else f"{column} ({unit})"


def table(
    rows: pd.DataFrame,
    name: str,
    labels: Mapping[str, str],
    yields: Collection[str],
    numbers: Numbers,
    sizes_t_ha: pd.Series | None = None,
) -> None:
    """The columns that have `labels`, in which {unit} is the owner's. The download has the `yields` in t/ha too.

    `sizes_t_ha` gives the unit's size for each row, where the rows are of different crops.
    """
    size_t_ha = numbers.size_t_ha if sizes_t_ha is None else sizes_t_ha
    converted = {}
    config: dict[str, Any] = {}
    order = []
    for column, label in labels.items():
        if column not in yields:
            order.append(column)
            continue
        own = column_name(column, numbers.unit)
        converted[own] = rows[column] / size_t_ha
        config[own] = st.column_config.NumberColumn(label.format(unit=numbers.unit), format=f"%.{numbers.decimals}f")
        order.append(own)
    show.table(rows.assign(**converted), name, labels, column_order=order, column_config=config)
