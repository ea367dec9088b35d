"""What other countries' records say of a season, before anything is learnt from the user's own.

`scripts/fit_prior.py` fits one ridge regression to each of several real panels as it stood in each year, and writes the
coefficients to `assets/prior.parquet`. A panel lends only to datasets outside its country, and only its earlier years.
"""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..data.crops import crop_named
from ..runs.folders import ASSETS

if TYPE_CHECKING:
    from .curves import CurveShapes

FILE = ASSETS / "prior.parquet"
LEVEL_REACH = 0.5
"""A lender whose log yield is this far from a region's counts 0.6 times as much: yields tell dry farming from wet."""
DOUBT_YEARS = 3
"""The lenders' mean is shrunk as if these many years had shown no effect."""


@cache
def _coefficients() -> pd.DataFrame:
    return pd.read_parquet(FILE)


def lenders_to(crop: str, places: pd.DataFrame) -> tuple[str, ...]:
    """The panels of other countries, for regions with `lat` and `lon`.

    All of them grow small grains. There are none for another crop, or where no place shows which country this is.
    """
    places = places.dropna()
    if places.empty or crop_named(crop).simulator == "cannot":
        return ()
    lenders = []
    for panel in _coefficients().drop_duplicates("panel").itertuples():
        is_inside = places["lat"].between(panel.south, panel.north) & places["lon"].between(panel.west, panel.east)
        if not is_inside.any():
            lenders.append(str(panel.panel))
    return tuple(lenders)


@dataclass(frozen=True, eq=False)
class _Lender:
    """One panel as it stood in one year."""

    years: int
    yield_t_ha: float
    coefficients: dict[str, tuple[float, float]]
    """Each feature's slope and bend."""


@cache
def _lender(panel: str, last_year: int) -> _Lender | None:
    """None if the panel's record had not begun, or was still too short."""
    table = _by_panel()[panel]
    known = table["last_year"] <= last_year
    if not known.any():
        return None
    latest = table["last_year"] == table["last_year"][known].max()
    pairs = zip(table["slope"][latest].tolist(), table["bend"][latest].tolist(), strict=True)
    coefficients = dict(zip(table["feature"][latest], pairs, strict=True))
    return _Lender(table["years"][latest][0], table["yield_t_ha"][latest][0], coefficients)


@cache
def _by_panel() -> dict[str, dict[str, np.ndarray]]:
    return {panel: {name: rows[name].to_numpy() for name in rows} for panel, rows in _coefficients().groupby("panel")}


class LentCoefficients:
    """The lenders' coefficients for some features, from their harvests up to `last_year`."""

    def __init__(self, lenders: tuple[str, ...], last_year: int, names: list[str]) -> None:
        known = [lender for panel in lenders if (lender := _lender(panel, last_year))]
        self.years = np.array([lender.years for lender in known])
        self.yield_t_ha = np.array([lender.yield_t_ha for lender in known])
        pairs = [[lender.coefficients.get(name, (0.0, 0.0)) for name in names] for lender in known]
        self.slopes, self.bends = np.reshape(pairs, (len(known), len(names), 2)).transpose(2, 0, 1)
        """Lenders by features."""

    @property
    def has_a_say(self) -> bool:
        return bool(self.slopes.any())

    def effects(self, shapes: "CurveShapes") -> np.ndarray:
        """Rows by features, in standard deviations of the yield about its level."""
        gaps = np.log(np.maximum(shapes.usual_t_ha, 0.1)[:, None] / self.yield_t_ha)
        weights = self.years * np.exp(-((gaps / LEVEL_REACH) ** 2) / 2)
        weights = weights / (weights.sum(axis=1, keepdims=True) + DOUBT_YEARS)
        effects = weights @ self.slopes
        effects *= shapes.around
        effects += shapes.bend * (weights @ self.bends)
        return effects
