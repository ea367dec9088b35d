"""Columns beside a yield that give it away, and so would flatter any model that took them as features."""

import re

import numpy as np
import pandas as pd

from .wording import wording, words_of

SAMPLE_ROWS = 400
MOST_PAIRED_COLUMNS = 40
KNOWN_BEFORE_HARVEST = re.compile(
    r"\d|\b(lag|prev|last|past|prior|hist|mean|avg|average|normal|trend|sim|apsim|model|pred|forecast|expected|"
    r"potential|attainable|target)"
)


def giveaways(values: pd.DataFrame, seasons: pd.DataFrame) -> dict[str, str]:
    """Each such column, with what it does. `seasons` has the `yield` and `area` of the same rows."""
    known = seasons[seasons["yield"] > 0]
    known = known.iloc[:: max(1, len(known) // SAMPLE_ROWS)]
    yields, area = known["yield"].to_numpy(float), known["area"].to_numpy(float)
    columns = {
        str(name): cells.to_numpy(float) for name, cells in values.loc[known.index].select_dtypes("number").items()
    }
    # Production is the yield times an area, whatever language heads the two.
    areas = [area, *list(columns.values())[:MOST_PAIRED_COLUMNS]]
    varies = len(yields) > 1 and yields.std() > 0.05 * yields.mean()
    found = {}
    for name, cells in columns.items():
        if varies and any(_in_proportion(cells, yields * factor) for factor in (1, *areas) if factor is not cells):
            found[name] = "restates the yield"
        elif "yield" in wording(name).measures and not KNOWN_BEFORE_HARVEST.search(words_of(name)):
            found[name] = "is known only once the yield is"
    return found


def _in_proportion(values: np.ndarray, answer: np.ndarray) -> bool:
    both = (values > 0) & (answer > 0)
    ratio = values[both] / answer[both]
    return len(ratio) >= 5 and bool((np.abs(ratio / np.median(ratio) - 1) < 0.02).mean() > 0.9)
