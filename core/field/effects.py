"""What the fitted models say about each property: equations, response curves, and the map of low yield."""

import numpy as np
import pandas as pd

from .fitting import Assessment, Fits
from .labels import property_label
from .result import LOW_YIELD_PROPERTY, LOW_YIELD_SIDE, SHORTFALL
from .settings import RANKING_MODELS

CURVE_POINTS = 20
CURVE_ROWS = 100
CURVE_SPAN = (0.025, 0.975)
LEAST_SHORTFALL = 0.1
"""In standard deviations of yield. A cell with less is given no property."""


def symbols(count: int) -> list[str]:
    return [f"u{number + 1}" for number in range(count)]


def term_table(fits: Fits, properties: list[str]) -> pd.DataFrame:
    """Each NFIR model's terms in order of entry, with coefficient, ERR and the running SERR."""
    labels = [property_label(name).label for name in properties]
    return pd.concat(
        (
            pd.DataFrame(
                {
                    "model": name,
                    "term": pd.Series(model.term_names(), dtype="str"),
                    "meaning": pd.Series(model.term_names(labels), dtype="str"),
                    "coefficient": model.coef_,
                    "err_pct": 100 * model.err_,
                    "serr_pct": 100 * model.err_.cumsum(),
                }
            )
            for name, model in fits.nfir.items()
        ),
        ignore_index=True,
    )


def input_table(fits: Fits, properties: list[str]) -> pd.DataFrame:
    """What the equations' symbols stand for: u = (property − mean) / sd."""
    model = fits.nfir["nfir_ln"]
    return pd.DataFrame(
        {"symbol": symbols(len(properties)), "property": properties, "mean": model.mean_, "sd": model.scale_}
    )


def response_table(assessment: Assessment, properties: list[str], seed: int) -> pd.DataFrame:
    """Partial dependence: the mean prediction as one property moves over its range and the others stay as found."""
    inputs = assessment.fits.filled(assessment.rows.values)
    background = np.random.default_rng(seed).permutation(inputs)[:CURVE_ROWS]
    parts = []
    for column, name in enumerate(properties):
        low, high = np.quantile(inputs[:, column], CURVE_SPAN)
        steps = np.linspace(low, high, CURVE_POINTS)
        moved = np.tile(background, (CURVE_POINTS, 1))
        moved[:, column] = np.repeat(steps, len(background))
        for model in RANKING_MODELS:
            curve = assessment.fits.predict(model, moved).reshape(CURVE_POINTS, -1).mean(axis=1)
            parts.append(pd.DataFrame({"model": model, "property": name, "value": steps, "predicted": curve}))
    return pd.concat(parts, ignore_index=True)


def low_yield_columns(
    assessment: Assessment, model: str, cells: np.ndarray, properties: list[str]
) -> dict[str, object]:
    """For each cell, the property whose departure from the field's median goes with the largest fall in yield."""
    fits = assessment.fits
    typical = np.nanmedian(assessment.rows.values, axis=0)
    as_found, shortfalls = fits.predict(model, cells), np.zeros(cells.shape)
    for column in np.flatnonzero(fits.contributions_pct()[RANKING_MODELS.index(model)] > 0):
        if np.ptp(cells[:, column]) > 0:  # a flat map cannot say where a property is low
            levelled = cells.copy()
            levelled[:, column] = typical[column]
            shortfalls[:, column] = fits.predict(model, levelled) - as_found
    worst, rows = shortfalls.argmax(axis=1), np.arange(len(cells))
    named = shortfalls[rows, worst] > LEAST_SHORTFALL * assessment.rows.target.std()
    return {
        LOW_YIELD_PROPERTY: np.where(named, np.array(properties, dtype=object)[worst], ""),
        LOW_YIELD_SIDE: np.where(named, np.where(cells[rows, worst] < typical[worst], "low", "high"), ""),
        SHORTFALL: np.where(named, shortfalls[rows, worst], 0.0),
    }
