"""The check of a search: a hindcast of each subset, with the search's own model, on years that it never saw."""

from dataclasses import replace

import pandas as pd

from ..features.scorer import panel_fold
from ..features.table import FeatureTable
from ..hindcast.best_baseline import best_baseline
from ..hindcast.family import Choices, Family, SplitOutcome
from ..hindcast.leaderboard import Baseline
from ..hindcast.loop import Hindcast
from ..hindcast.panel import Panel
from ..hindcast.panel_models import PanelFamily
from ..hindcast.settings import HindcastSettings
from ..scoring.metrics import r2, rmse, skill
from ..scoring.splits import Split
from .candidates import Screened


class SubsetFamily(Family):
    """A model for each subset, named by its size."""

    def __init__(self, rows: pd.DataFrame, features: list[str], subsets: list[list[str]], departures: bool) -> None:
        self.subsets = {str(len(subset)): subset for subset in subsets}
        super().__init__("subsets", tuple(self.subsets))
        self.rows = rows
        self.features = features
        self.departures = departures

    def predict(self, split: Split, choices: Choices) -> SplitOutcome:
        fold = panel_fold(self.rows, self.features, (split.train, split.test), departures=self.departures)
        return SplitOutcome({name: fold.predict(subset) for name, subset in self.subsets.items()})


def later_scores(
    table: FeatureTable, screened: Screened, subsets: list[list[str]], departures: bool
) -> tuple[pd.DataFrame, float, Baseline]:
    """Each subset's `later_r2`, `later_rmse` and `later_skill` against the trend; the trend's RMSE, in t/ha; and the
    best baseline of those years."""
    settings = HindcastSettings(first_test_year=screened.first_test_year)
    panel = Panel(replace(table, rows=screened.rows, simulated_t_ha=None), settings)
    splits = [split if split.role == "test" else split.unused() for split in panel.splits()]
    family = SubsetFamily(panel.rows, [*screened.kept, *screened.pool], subsets, departures)
    hindcast = Hindcast(panel.rows, splits, [PanelFamily(panel, "baseline", ("trend",)), family]).run()
    trend = hindcast.scored_errors(("baseline", "trend"))
    observed = trend["observed"]
    predicted = [hindcast.scored_errors((family.name, model))["predicted"] for model in family.models]
    scores = {
        "later_r2": r2(observed, predicted),
        "later_rmse": rmse(observed, predicted),
        "later_skill": skill(observed, predicted, trend["predicted"]),
    }
    return pd.DataFrame(scores), float(rmse(observed, trend["predicted"])), best_baseline(panel, splits)
