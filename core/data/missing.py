"""The marks and codes that stand for a missing value."""

import numpy as np
import pandas as pd

# Statistics offices' marks for missing and withheld values, and spreadsheets' errors, in lower case.
MARKS = frozenset({
    "", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "/", ":", "x", "?", "*", "**", "***", "·", "_",
    "na", "n/a", "n.a.", "n.a", "nan", "null", "none", "nil", "nd", "n.d.", "n/d", "s/d", "k.a.", "missing", "no data",
    "not available", "<na>", "nat", "\\n", "(d)", "(na)", "(x)", "(z)", "(s)", "(l)", "(h)", "(-)", "[x]", "[c]", "[z]",
    "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", ": c", ": z", ": u",
})  # fmt: skip
SENTINELS = (-999.0, -9999.0, -999.9, -9999.9, -99999.0)
"""Missing in any column."""
LOW_CODES = (-99.0, -99.9)
HIGH_CODES = (999.0, 999.9, 9999.0, 9999.9, 99999.0, 32766.0)
WEATHER_CODES = (*SENTINELS, *LOW_CODES, *HIGH_CODES, 99.99)


def are_weather_codes(values: pd.Series | pd.DataFrame | np.ndarray) -> np.ndarray:
    """Compared in single precision, in which a long table holds −99.9 as a slightly different number."""
    return np.isin(np.asarray(values, np.float32), np.array(WEATHER_CODES, np.float32))


def without_codes(values: pd.Series) -> pd.Series:
    """Measurements of any kind. −99 is missing among values that are never negative, and 9999 among small ones."""
    low, high = values.isin(LOW_CODES), values.isin(HIGH_CODES)
    others = values[~low & ~high]
    return values.mask((low & ~(others < 0).any()) | (high & (values > 10 * others.max())))
