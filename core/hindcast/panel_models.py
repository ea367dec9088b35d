"""The registry's models, and the user's own, in a hindcast of a panel."""

from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

import numpy as np
import pandas as pd

from ..data.dataset import KEYS
from ..data.trends import varies_yearly
from ..errors import DataError, user_message
from ..features.catalogue import SIMULATED_YIELD, feature_names
from ..models.parts import Made
from ..runs.analysis import Progress, quiet
from ..scoring.permutation import swapped_predictions
from ..scoring.splits import Split
from .family import Choices, Family, Key, SplitOutcome
from .loop import Hindcast
from .panel import LEARNING_FAMILIES, Panel
from .training import FittedModel, TrainingSet
from .tuning import search_choices

SWAPS_A_ROW = 4


class PanelFamily(Family):
    """One of a panel's families: `baseline`, `apsim`, `ml` or `hybrid`."""

    def __init__(self, panel: Panel, name: str, models: tuple[str, ...]) -> None:
        super().__init__(name, models)
        self.panel = panel
        settings, catalogue = panel.settings, panel.catalogue
        # Threads that import one library at once can meet it half made, so every model is built once here.
        import_module("..models.preparation", __package__)
        import_module("..models.learners", __package__)
        for model in models:
            with suppress(Exception):  # It fails again, and is reported, when the model is fitted.
                catalogue[model].build()
        self.ensembles = {model: catalogue[model].build() for model in models if catalogue[model].kind == "ensemble"}
        self.members = tuple(model for model in models if catalogue[model].kind == "learner")
        self.searches = name in LEARNING_FAMILIES and (settings.tuning != "none" or settings.selection == "pareto")

    def search(self, train: np.ndarray, progress: Progress) -> Choices:
        return search_choices(self.panel, self.name, self.models, train, progress)

    def predict(self, split: Split, choices: Choices) -> SplitOutcome:
        outcome = SplitOutcome(failures=dict(choices.failures))
        if not len(split.train):
            return outcome
        training = TrainingSet(self.panel, self.name, split.train, choices)
        rows = self.panel.inputs(self.name, split.test)
        wants_importance = self.panel.settings.importance and training.learns and split.role == "test"
        made: Made = {}
        for name in self.models:
            if name in self.ensembles or name in choices.failures:
                continue
            try:
                model = training.fit(name)
                predicted = self._checked(model.predict(rows, made), rows)
                if wants_importance:
                    outcome.swapped[name] = _swapped(model, rows, training)
                outcome.predicted[name] = predicted
            except Exception as error:  # One model's failure must not cost the user the others. It is reported.
                outcome.failures[name] = user_message(error) or f"{type(error).__name__}: {error}".splitlines()[0]
        if training.learns and outcome.predicted:
            outcome.selected = training.selected or ()
            if self.panel.settings.intervals == "quantile":
                outcome.spreads = training.quantile_spreads(rows)
        return outcome

    def _checked(self, predicted: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        """The crop model by itself says nothing of a season that it did not simulate."""
        if not np.isfinite(predicted).all():
            raise DataError("Some of its predictions were not numbers.")
        if self.name == "apsim":
            return np.where(rows[SIMULATED_YIELD.name].isna(), np.nan, predicted)
        return predicted


def _swapped(model: FittedModel, rows: pd.DataFrame, training: TrainingSet) -> np.ndarray:
    """Predictions (features by swaps by rows) with each feature in turn taken from a random training row.

    Shuffling within the held-out rows would hide the weather, which the rows of one year share. A feature that changes
    from year to year comes from the same region, and a fixed one from any region.
    """
    names = feature_names(rows)
    repeated = rows.iloc[np.tile(np.arange(len(rows)), SWAPS_A_ROW)]
    random = np.random.default_rng([training.settings.seed, len(training.rows)])
    own_rows = training.rows.groupby("region").indices
    everyone = np.arange(len(training.rows))
    same_region = [random.choice(own_rows.get(region, everyone)) for region in repeated["region"]]
    any_region = random.choice(everyone, len(repeated))
    values = training.rows[names].to_numpy(dtype=float)
    donors = np.where(varies_yearly(training.rows, names), values[same_region], values[any_region])

    def predict(mixed: np.ndarray) -> np.ndarray:
        keys = pd.concat([repeated[KEYS]] * (len(mixed) // len(repeated)), ignore_index=True)
        return model.predict(keys.join(pd.DataFrame(mixed, columns=names)))

    swapped = swapped_predictions(predict, repeated[names].to_numpy(dtype=float), donors)
    return swapped.reshape(len(names), SWAPS_A_ROW, len(rows))


class PanelHindcast(Hindcast):
    """A hindcast of some of a panel's models, by default all, which can also hand over a split's fitted model."""

    def __init__(self, panel: Panel, splits: list[Split], models: Mapping[str, tuple[str, ...]] | None = None) -> None:
        chosen = panel.models if models is None else models
        families = [PanelFamily(panel, name, members) for name, members in chosen.items()]
        super().__init__(panel.rows, splits, families, panel.settings.level)
        self.panel = panel

    @classmethod
    def of_model(cls, panel: Panel, splits: list[Split], key: Key) -> "PanelHindcast":
        """For one model, and its members if it is an ensemble."""
        family, model = key
        return cls(panel, splits, {family: panel.with_members(model)})

    def without_intervals(self) -> "PanelHindcast":
        """Skip the splits that are not scored, unless an ensemble needs their errors."""
        if not any(family.ensembles for family in self.families.values()):
            self.splits = [split if split.role == "test" else split.unused() for split in self.splits]
        return self

    def ready_to_refit(self, progress: Progress = quiet) -> "PanelHindcast":
        """Do no more than `refit` needs: the searches and, for an ensemble's weights, the whole run."""
        if any(family.ensembles for family in self.families.values()):
            return self.run(progress)
        return self.search(progress)

    def refit(self, key: Key, number: int) -> tuple[FittedModel, TrainingSet]:
        """A model exactly as it predicted one split, and the rows that it learnt from."""
        family, model = key
        split = self.splits[number]
        training = TrainingSet(self.panel, family, split.train, self.choices_for(family, split))
        if model not in self.families[family].ensembles:
            return training.fit(model), training
        outcome = self.outcomes[family][number]
        if model in outcome.failures:
            raise DataError(outcome.failures[model])
        return training.blend(outcome.weights[model]), training
