"""The best of the baselines on some held-out rows, for an analysis that has no leaderboard."""

import pandas as pd

from ..data.dataset import KEYS
from ..scoring.splits import Split
from .leaderboard import Baseline, lowest_error
from .panel import Panel
from .panel_models import PanelHindcast


def best_baseline(panel: Panel, splits: list[Split], rows: pd.DataFrame | None = None) -> Baseline:
    """The one with the lowest error on the splits' scored rows, or on those of them that are among `rows`."""
    names = panel.models["baseline"]
    hindcast = PanelHindcast(panel, splits, {"baseline": names}).without_intervals().run()
    errors = {name: hindcast.scored_errors(("baseline", name)) for name in names}
    if rows is not None:
        errors = {name: scored.merge(rows[KEYS]) for name, scored in errors.items()}
    return lowest_error(errors)
