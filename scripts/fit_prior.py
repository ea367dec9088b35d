"""Fit `assets/prior.parquet` to the real panels: python scripts/fit_prior.py FOLDER_OF_PANELS

Run it again whenever the weather, series or crop features change their meaning.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tiller.core.data.dataset import YIELD
from tiller.core.data.load import load_dataset
from tiller.core.features.catalogue import feature_names
from tiller.core.features.rows import FeatureRows
from tiller.core.features.table import FeatureSettings, build_features
from tiller.core.models.auto import Auto
from tiller.core.models.blocks import Block, ColumnBlocks
from tiller.core.models.prior import FILE
from tiller.core.models.ridges import BroadRidge, YearFolds
from tiller.core.models.season import expected_sizes, swings

# South, north, west and east of a box that holds each country's farmland.
BOXES = {
    "Argentina": (-55.1, -21.7, -73.6, -53.6),
    "France": (41.3, 51.1, -5.2, 9.6),
    "Hungary": (45.7, 48.6, 16.1, 22.9),
    "Netherlands": (50.7, 53.6, 3.3, 7.3),
    "Spain": (35.9, 43.8, -9.4, 4.4),
    "United States": (24.5, 49.4, -124.8, -66.9),
}
PANELS = {
    "argentina": "Argentina",
    "france": "France",
    "france_barley": "France",
    "high_plains": "United States",
    "hungary": "Hungary",
    "netherlands": "Netherlands",
    "spain": "Spain",
    "us_states": "United States",
}
FEWEST_YEARS = 5
PENALTY_YEARS = 0.25
"""Lighter than `auto`'s own, as the mean over several panels is steadier than one."""
FEATURES = FeatureSettings(groups=("weather", "crop", "series", "place", "trend"))


def coefficients(rows: pd.DataFrame) -> pd.DataFrame:
    """Each feature's `slope` and `bend`, in standard deviations of the yield about its level."""
    inputs, observed = rows.drop(columns=YIELD), rows[YIELD].to_numpy()
    model = Auto().fit(inputs, observed)
    assert model.season_ is not None
    curves = model.season_.curves
    training = FeatureRows.of(inputs, feature_names(inputs))
    departures = observed - model.level_.fitted_t_ha_
    target = departures / swings(departures, training.region)[training.region]
    shapes, sizes = curves.shapes(training), expected_sizes(curves.names)
    folds = YearFolds(np.unique(training.year, return_inverse=True)[1])
    ridge = BroadRidge(ColumnBlocks([Block(shapes.around, sizes), Block(shapes.bend, sizes)]), folds, PENALTY_YEARS)
    slopes, bends = np.split(ridge.estimate(target).coefficients, 2)
    return pd.DataFrame({"feature": curves.names, "slope": sizes * slopes, "bend": sizes * bends})


def through_the_years(folder: Path, panel: str) -> Iterator[pd.DataFrame]:
    dataset = load_dataset(folder / panel)
    rows = build_features(replace(dataset, apsim=None), FEATURES).rows.dropna(subset=YIELD)
    box = dict(zip(("south", "north", "west", "east"), BOXES[PANELS[panel]], strict=True))
    for last_year in np.unique(rows["year"])[FEWEST_YEARS - 1 :]:
        known = rows[rows["year"] <= last_year]
        facts = {"last_year": last_year, "years": known["year"].nunique(), "yield_t_ha": known[YIELD].mean()}
        yield coefficients(known).assign(panel=panel, **facts, **box)


def main(folder: Path) -> None:
    table = pd.concat(part for panel in PANELS for part in through_the_years(folder, panel))
    table.round(4).to_parquet(FILE, index=False, compression="zstd")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
