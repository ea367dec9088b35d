"""Calibrating the built-in model on a dataset's regional yields, from its training years alone."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from ..crop.assumptions import CropSettings
from ..crop.builtin import BuiltinEngine
from ..crop.regional import SeasonPlan
from ..crop.seasons import Seasons
from ..data.crops import crop_named
from ..data.dataset import KEYS, YIELD, Dataset
from ..data.trends import shared_slope
from ..errors import DataError
from ..runs.analysis import Progress, quiet
from ..runs.arguments import checked
from ..scoring.years import first_test_year
from .calibrate import Calibration, CalibrationSettings, calibrate_and_check
from .cultivars import uncalibrated
from .settings import Range

# A yield alone cannot tell more apart than growth in good years, growth in dry years, and the share that is grain.
USUAL_PARAMETERS = ("rue", "transpiration_efficiency", "grains_per_gram_stem")
MOST_TEST_SEASONS = 300


class RegionalSettings(CalibrationSettings):
    crop: CropSettings = CropSettings()
    first_test_year: int | None = None
    """Yields of this year and later are used only to check the result. None is the evaluation's default."""
    moisture: float | None = Field(default=None, ge=0, le=0.3)
    """The share of water in the traded grain. None is the crop's usual one."""
    most_seasons: int = Field(default=60, ge=5, le=5000)


@checked
def calibrate_regions(
    dataset: Dataset, settings: RegionalSettings = RegionalSettings(), progress: Progress = quiet, **keywords: Any
) -> Calibration:
    """Fit the built-in wheat model to a dataset's yields before the first test year, and check it on the later ones.

    Args:
        dataset: Yields in t/ha at trade moisture, with daily weather.
        settings: A calibration's settings, with the crop assumptions, the first test year and the moisture (0 to 1).
        progress: Hears how far the work has come.
        **keywords: Any of the settings, by name.

    Returns:
        A calibration whose yields are in dry kg/ha. Its seasons "left out" are those of the test years.

    Example:
        >>> result = tiller.calibrate_regions(tiller.load_example("loess"), first_test_year=2010)
        >>> result.cultivar("Loess wheat").apply()
    """
    settings = settings.with_keywords(keywords)
    moisture = crop_named(dataset.crop).moisture if settings.moisture is None else settings.moisture
    plan = SeasonPlan.of(dataset, uncalibrated(settings.crop))
    first = first_test_year(dataset.observed["year"], settings.first_test_year)
    rows = plan.rows[KEYS].merge(dataset.observed[[*KEYS, YIELD]])
    earlier, later = rows[rows["year"] < first], rows[rows["year"] >= first]
    if earlier.empty:
        raise DataError(f"{dataset.name} has no yields before {first} in a region with daily weather.")
    last = int(earlier["year"].max())
    trend = shared_slope(earlier["region"], earlier["year"], earlier[YIELD])
    levelled = earlier.assign(**{YIELD: (earlier[YIELD] + trend * (last - earlier["year"])).clip(0)})
    training = _with_yields(plan, levelled, settings.most_seasons, moisture, settings.seed)
    test = _with_yields(plan, later, MOST_TEST_SEASONS, moisture, settings.seed) if len(later) else None
    chosen = settings.changed(
        parameters=settings.parameters or [Range(name=name) for name in USUAL_PARAMETERS], folds=0
    )
    result = calibrate_and_check(training, BuiltinEngine(), chosen, progress, test)
    note = (
        f"Fitted to {result.seasons} of the {len(earlier):,} yields before {first}, as dry grain and brought to the "
        f"level of {last} by their trend of {trend:+.3f} t/ha a year. Checked on the yields from {first} on."
    )
    years = tuple(sorted(map(int, earlier["year"].unique())))
    return replace(result, yield_years=years, simulated=dataset.simulated, notes=(note, *result.notes))


def _with_yields(plan: SeasonPlan, rows: pd.DataFrame, most: int, moisture: float, seed: int) -> Seasons:
    """A random sample of the seasons in `rows`, each with its yield as a measurement of dry grain."""
    drawn = np.random.default_rng(seed).permutation(len(rows))[:most]
    rows = rows.iloc[np.sort(drawn)]
    seasons = plan.only(rows[KEYS].merge(plan.rows)).seasons()
    dry_kg_ha = rows[YIELD].to_numpy() * 1000 * (1 - moisture)
    observed = seasons.seasons[["season"]].assign(date=pd.NaT, variable="yield_kg_ha", value=dry_kg_ha)
    return replace(seasons, observed=observed)
