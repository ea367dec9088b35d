"""The columns of a table on a page: their headings, their number formats and the order that they put the rows in."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from tiller.core.data.tables import key
from tiller.core.data.variables import describe
from tiller.core.scoring.metrics import METRICS

ANSWERS = {True: "Yes", False: "No"}


def configured(values: pd.Series, label: str | None) -> Any:
    """A readable heading and, for numbers, as many decimals as their size calls for."""
    name = str(values.name)
    label = label or (METRICS[name].label if name in METRICS else describe(name).title)
    if not pd.api.types.is_float_dtype(values):
        return st.column_config.Column(label)
    sizes = np.abs(_numbers(values))
    known = sizes[~np.isnan(sizes)]
    typical = np.median(known) if len(known) else 0
    decimals = 3 - sum(typical >= size for size in (2, 10, 100))
    return st.column_config.NumberColumn(label, format=f"%.{decimals}f")


def is_blank(values: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(values):
        return len(values) > 0 and bool(pd.isna(values.array).all())
    cells = values.to_numpy(dtype=object)
    return len(cells) > 0 and all(isinstance(cell, str) and not cell for cell in cells[~pd.isna(cells)])


def readable(rows: pd.DataFrame, config: Mapping[str, Any]) -> pd.DataFrame:
    """With words for ticks, which are faint in a table that cannot be edited, and with nothing that shows as −0."""
    shown = rows.copy()
    for column, kind in rows.dtypes.items():
        if pd.api.types.is_bool_dtype(kind):
            shown[column] = rows[column].map(ANSWERS)
        elif pd.api.types.is_float_dtype(kind):
            form = config[column].get("type_config", {}).get("format") or ""
            if decimals := re.search(r"\.(\d)f", form):
                numbers = _numbers(rows[column])
                is_negative_zero = np.signbit(numbers) & (numbers.round(int(decimals[1])) == 0)
                if is_negative_zero.any():
                    shown[column] = rows[column].mask(is_negative_zero, 0.0)
    return shown


def _numbers(values: pd.Series) -> np.ndarray:
    """Every visit works out each column's look again, which is far quicker on a plain array."""
    return values.to_numpy(dtype=float, na_value=np.nan)


def in_order(rows: pd.DataFrame, column: str, ascending: bool) -> pd.DataFrame:
    """Sorted by one column, with missing values last, and text whatever its case and accents."""
    is_text = pd.api.types.is_string_dtype(rows[column].dtype)
    spelling = (lambda values: values.map(lambda text: key(str(text)), na_action="ignore")) if is_text else None
    return rows.sort_values(column, ascending=ascending, kind="stable", key=spelling)
