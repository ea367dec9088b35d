"""The forecasts of several crops, side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..data.dataset import Dataset
from ..data.store import crop_names
from ..errors import DataError
from ..text import capitalised, listed
from .bulletin import Bulletin
from .findings import against
from .trust import grade

OF_THE_TOTAL = ["predicted", "lower", "upper", "average_pct", "last_year_pct", "area_ha", "production_t", "change"]


@dataclass(frozen=True, eq=False)
class CropOutlook:
    crop: str
    """As `crop_names` gives it."""
    bulletin: Bulletin | None
    problem: str = ""
    """Why the crop has no bulletin."""


def crop_outlooks(datasets: list[Dataset], bulletin_of: Callable[[Dataset], Bulletin]) -> list[CropOutlook]:
    """A crop that cannot be forecast, such as one not yet sown, gets a `problem`. If none can be, that is an error."""
    outlooks = []
    for crop, dataset in zip(crop_names(datasets), datasets, strict=True):
        try:
            outlooks.append(CropOutlook(crop, bulletin_of(dataset)))
        except DataError as error:
            outlooks.append(CropOutlook(crop, None, str(error)))
    if all(outlook.problem for outlook in outlooks):
        raise DataError(outlooks[0].problem)
    return outlooks


def summary_table(outlooks: list[CropOutlook]) -> pd.DataFrame:
    """Each `crop` with its `year`, `as_of`, the figures of its total, its `trust`, and any `problem`."""
    rows = []
    for outlook in outlooks:
        row: dict[str, object] = {"crop": outlook.crop, "problem": outlook.problem}
        if (bulletin := outlook.bulletin) is not None:
            row |= bulletin.total.filter(OF_THE_TOTAL).to_dict()
            row |= {"year": bulletin.forecast.year, "as_of": bulletin.forecast.as_of, "trust": grade(bulletin)}
        rows.append(row)
    columns = ["crop", "year", "as_of", *OF_THE_TOTAL, "trust", "problem"]
    return pd.DataFrame(rows, columns=columns).astype({"year": "Int64"})


def summary_finding(outlooks: list[CropOutlook]) -> str:
    clauses = []
    for outlook in outlooks:
        if (bulletin := outlook.bulletin) is None:
            clauses.append(f"{outlook.crop} has no forecast")
        elif pd.isna(percent := bulletin.total["average_pct"]):
            clauses.append(f"{outlook.crop} is forecast at {bulletin.rounded.level(bulletin.total['predicted'])}")
        else:
            clauses.append(f"{outlook.crop} is forecast {against(percent, 'its five-year average')}")
    return f"{capitalised(listed(clauses))}."
