"""How each family did at harvest in the latest years."""

import numpy as np
import pandas as pd

from ..evaluation.result import model_label
from ..runs.analysis import Progress
from ..scoring.metrics import bias, rmse
from ..scoring.years import MOST_DEFAULT_TEST_YEARS
from .forecaster import Forecaster
from .ranges import weighted_mean
from .settings import last_year_seen


def track_record(model: Forecaster, errors: pd.DataFrame, weights: pd.Series, progress: Progress) -> pd.DataFrame:
    """A row for each family, from the best baseline to the forecast's own, whose `errors` are given.

    `rmse` is of single regions, and `total_rmse` of their total at `weights` in the `total_years` that have one.
    It keeps to the years that chose neither the features nor the cultivar. Where there is none yet, a note says so.
    """
    years = np.unique(errors["year"])
    unseen = years[years > last_year_seen(model.features)]
    tested = (unseen if len(unseen) else years)[-MOST_DEFAULT_TEST_YEARS:]
    own = errors[errors["year"].isin(tested)]

    def entry(family: str, name: str, rows: pd.DataFrame) -> dict[str, object]:
        of_total = weighted_mean(rows.pivot(index="region", columns="year", values="error"), weights).dropna()
        return {
            "family": family,
            "model": name,
            "label": model_label(model.table.family_labels, family, name),
            "rmse": float(rmse(rows["observed"], rows["predicted"])),
            "bias": float(bias(rows["observed"], rows["predicted"])),
            "first_year": tested[0],
            "last_tested": tested[-1],
            "total_rmse": float(np.sqrt((of_total**2).mean())),
            "total_years": len(of_total),
        }

    rivals = [("baseline", name) for name in model.baselines]
    if model.table.simulated_t_ha is not None:
        rivals.append(("apsim", "corrected"))
    if model.family != "ml":
        rivals.append(("ml", "auto"))
    entries = []
    for family, name in rivals:
        rows = model.errors(family, name, MOST_DEFAULT_TEST_YEARS, progress)
        rows = rows[rows["year"].isin(tested)]
        if len(rows) >= len(own):  # the crop model may have no run for some of those harvests
            entries.append(entry(family, name, rows))
    record = pd.DataFrame([*entries, entry(model.family, "auto", own)])
    best_of_each_family = record.groupby("family", sort=False)["rmse"].idxmin()
    return record.loc[best_of_each_family].reset_index(drop=True)
