"""Laying one table over another, cell by cell, and keeping the account of what was read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from ...errors import DataError
from ..dataset import Dataset
from ..ledger import joined


def overlaid(old: pd.DataFrame, new: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The rows and columns of both tables, the old ones first. Where `new` has a value, it replaces the old one."""
    below, above = (table.astype({"region": "str"}).set_index(keys) for table in (old, new))
    above = above.dropna(axis="columns", how="all")
    rows = below.index.append(above.index[~above.index.isin(below.index)])
    table, above = below.reindex(rows), above.reindex(rows)
    for column in above:
        if column not in table or table[column].isna().all():
            table[column] = above[column]
        elif _kind(table[column]) == _kind(above[column]):
            table[column] = above[column].fillna(table[column])
        else:
            raise DataError(
                f"The column '{column}' holds {_kind(table[column])} in the dataset, but {_kind(above[column])} in "
                "the new table. Correct it there, or mark it unused (--column)."
            )
    return table.reset_index()


def _kind(values: pd.Series) -> str:
    if is_numeric_dtype(values):
        return "numbers"
    return "dates" if is_datetime64_any_dtype(values) else "words"


def amended(
    dataset: Dataset, notes: Sequence[str], ledger: pd.DataFrame, left_out: pd.DataFrame | None = None, **parts: Any
) -> Dataset:
    """The dataset with new `parts`, and with the account of the file that gave them after its own."""
    if left_out is not None and len(left_out):
        rows = pd.concat([dataset.left_out, left_out], ignore_index=True)
        parts["left_out"] = rows.astype({"file": "str", "row": "int64", "reason": "str"})
    return replace(dataset, notes=(*dataset.notes, *notes), ledger=joined([dataset.ledger, ledger]), **parts)
