"""Harvested area from production and yield, for the seasons that give no area. It weights a total."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .contents import YIELD

AREA, PRODUCTION = "area_ha", "production_t"
AREA_NOTE = "Where no harvested area is given, it is production divided by yield."


def with_areas(yields: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The yields with `area_ha` wherever production and a yield above zero give it. `notes` is told once."""
    if PRODUCTION not in yields or not is_numeric_dtype(yields[PRODUCTION]):
        return yields
    implied = _implied_area_ha(yields)
    given = yields.get(AREA, pd.Series(np.nan, yields.index))
    if not (given.isna() & implied.notna()).any():
        return yields
    if AREA_NOTE not in notes:
        notes.append(AREA_NOTE)
    return yields.assign(**{AREA: given.fillna(implied)})


def without_derived_areas(yields: pd.DataFrame, notes: Collection[str]) -> pd.DataFrame:
    """The yields as they were given. A published area is rounded, so one that is exactly the quotient was derived."""
    if AREA_NOTE not in notes or not {AREA, PRODUCTION} <= set(yields):
        return yields
    is_derived = np.isclose(yields[AREA], _implied_area_ha(yields), rtol=1e-9, atol=0)
    given = yields[AREA].mask(is_derived)
    return yields.assign(**{AREA: given}) if given.notna().any() else yields.drop(columns=AREA)


def _implied_area_ha(yields: pd.DataFrame) -> pd.Series:
    is_harvested = (yields[YIELD] > 0) & (yields[PRODUCTION] > 0)
    return (yields[PRODUCTION] / yields[YIELD]).where(is_harvested)
