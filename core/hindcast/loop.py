"""The Hindcast: every model is fitted to each split, and its held-out errors give weights, intervals and scores."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from ..data.dataset import KEYS, YIELD
from ..runs.analysis import Progress, between, quiet
from ..runs.parallel import parallel_map
from ..scoring.splits import Split
from .family import Choices, Family, Key, SplitOutcome
from .intervals import between_regions_t_ha, bounds
from .leaderboard import Leaderboard

SEARCH_SHARE = 0.6
"""Of the progress bar, when there is a search."""


class Hindcast:
    """Some families of models, tested on the same splits.

    `rows` have `region`, `year` and `yield_t_ha`, and the splits count them from 0. `level` is that of the prediction
    intervals. Nothing is fitted until `run`.
    """

    def __init__(self, rows: pd.DataFrame, splits: list[Split], families: Sequence[Family], level: float = 0.9) -> None:
        self.rows = rows[[*KEYS, YIELD]]
        self.splits = splits
        self.families = {family.name: family for family in families}
        self.level = level
        self.choices: dict[tuple[str, int], Choices] = {}
        """By family and anchor."""
        self.outcomes: dict[str, list[SplitOutcome]] = {}
        """For each family, one for each split."""
        self._observed = rows[YIELD].to_numpy(dtype=float)
        self._region_codes = pd.factorize(rows["region"])[0]

    @property
    def scored(self) -> list[int]:
        """The numbers of the splits that are scored. The others only supply earlier errors."""
        return [number for number, split in enumerate(self.splits) if split.role == "test"]

    def run(self, progress: Progress = quiet) -> Self:
        """Make the searches, fit every model to every split, and then weight the ensembles."""
        share = SEARCH_SHARE if any(family.searches for family in self.families.values()) else 0.0
        self.search(between(progress, 0, share))
        names = list(self.families)
        tasks = [(name, split, self.choices_for(name, split)) for split in self.splits for name in names]
        predict = partial(_predict_split, self.families)
        done = parallel_map(predict, tasks, between(progress, share, 1), "Fitting the models")
        self.outcomes = {name: done[number :: len(names)] for number, name in enumerate(names)}
        for family in self.families.values():
            for ensemble in family.ensembles:
                for number in range(len(self.splits)):
                    self._blend((family.name, ensemble), number)
        return self

    def search(self, progress: Progress = quiet) -> Self:
        """Make each family's costly choices, once for each anchor, from that split's training rows."""
        anchors = sorted({split.anchor for split in self.splits})
        wanted = [(family, anchor) for family in self.families.values() if family.searches for anchor in anchors]
        for done, (family, anchor) in enumerate(wanted):
            step = between(progress, done / len(wanted), (done + 1) / len(wanted))
            self.choices[family.name, anchor] = family.search(self.splits[anchor].train, step)
        return self

    def choices_for(self, family: str, split: Split) -> Choices:
        return self.choices.get((family, split.anchor), Choices())

    def _blend(self, key: Key, number: int) -> None:
        """Weight an ensemble's members by the earlier splits that all of them predicted."""
        family, ensemble = self.families[key[0]], key[1]
        outcomes = self.outcomes[family.name]
        outcome = outcomes[number]
        members = [name for name in family.members if name not in outcome.failures]
        if len(members) < 2:
            outcome.failures[ensemble] = "An ensemble needs at least two learners that work. Choose more learners."
            return
        errors = [np.empty((0, len(members)))]
        for earlier in self.splits[number].past:
            predicted = outcomes[earlier].predicted
            if all(name in predicted for name in members):
                observed = self._observed[self.splits[earlier].test]
                errors.append(np.column_stack([predicted[name] - observed for name in members]))
        weights = dict(zip(members, family.ensembles[ensemble](np.vstack(errors)).tolist(), strict=True))
        outcome.weights[ensemble] = weights
        for values in (outcome.predicted, outcome.swapped):
            if values:
                values[ensemble] = np.sum([weight * values[name] for name, weight in weights.items()], axis=0)

    @cached_property
    def failures(self) -> dict[Key, str]:
        """A model that misses any scored row is left out altogether, so that all scores are of the same rows."""
        failures = {}
        for family in self.families.values():
            for model in family.models:
                if reason := self._why_unfinished((family.name, model)):
                    failures[family.name, model] = reason
        return failures

    def _why_unfinished(self, key: Key) -> str:
        family, model = key
        outcomes = [self.outcomes[family][number] for number in self.scored]
        for outcome in outcomes:
            if model in outcome.failures:
                return outcome.failures[model]
        missing = np.isnan(np.concatenate([outcome.predicted.get(model, np.empty(0)) for outcome in outcomes]))
        if missing.any():
            return f"It has no prediction for {missing.sum():,} of the {len(missing):,} test harvests."
        return ""

    @property
    def finished(self) -> list[Key]:
        keys = [(family.name, model) for family in self.families.values() for model in family.models]
        return [key for key in keys if key not in self.failures]

    @cached_property
    def _held_out_numbers(self) -> np.ndarray:
        """The test rows of all the splits, end to end, warm-up and inner folds included."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def _held_out(self) -> pd.DataFrame:
        codes = self._region_codes
        rows = self.rows.iloc[self._held_out_numbers]
        return (
            rows.rename(columns={YIELD: "observed"})
            .reset_index(drop=True)
            .assign(
                seen=np.concatenate([np.isin(codes[split.test], codes[split.train]) for split in self.splits]),
                split=np.repeat(np.arange(len(self.splits)), [len(split.test) for split in self.splits]),
            )
        )

    def errors(self, key: Key) -> pd.DataFrame:
        """Every held-out row of a model: `region`, `year`, `observed`, `predicted`, `error` (observed − predicted),
        whether its region was `seen` in training, and its `split`. NaN where the model has no prediction."""
        family, model = key
        pairs = list(zip(self.splits, self.outcomes[family], strict=True))
        predicted = [outcome.predicted.get(model, np.full(len(split.test), np.nan)) for split, outcome in pairs]
        rows = self._held_out.assign(predicted=np.concatenate(predicted))
        rows["error"] = rows["observed"] - rows["predicted"]
        if any(outcome.spreads is not None for _, outcome in pairs):
            rows[["below", "above"]] = np.vstack([_spreads(split, outcome) for split, outcome in pairs])
        return rows

    def errors_before(self, key: Key, number: int) -> pd.DataFrame:
        """The errors that size the intervals of one split."""
        return _before(self.errors(key), self.splits[number]).reset_index(drop=True)

    def scored_errors(self, key: Key) -> pd.DataFrame:
        """`errors` of the scored splits alone."""
        errors = self.errors(key)
        return errors[errors["split"].isin(self.scored)].reset_index(drop=True)

    def predictions(self, key: Key) -> pd.DataFrame:
        """A model's scored rows, with `family`, `model` and the interval from `lower` to `upper`."""
        errors = self.errors(key)
        split = errors["split"].to_numpy()
        numbered = errors.assign(region=self._region_codes[self._held_out_numbers])
        ends = [
            bounds(numbered[split == number], _before(numbered, self.splits[number]), self.level, spread_t_ha)
            for number, spread_t_ha in self._between_regions_t_ha.items()
        ]
        lower, upper = np.vstack(ends).T
        rows = errors.loc[np.isin(split, self.scored), [*KEYS, "observed", "predicted", "seen", "split"]]
        return rows.assign(family=key[0], model=key[1], lower=lower, upper=upper).reset_index(drop=True)

    @cached_property
    def _between_regions_t_ha(self) -> dict[int, float]:
        """For each scored split, the standard deviation of its training regions' mean yields."""
        return {number: between_regions_t_ha(self.rows.iloc[self.splits[number].train]) for number in self.scored}

    def leaderboard(self, seed: int = 0) -> Leaderboard:
        """Every model that finished, scored against the best of the baselines among them."""
        return Leaderboard.of([self.predictions(key) for key in self.finished], seed)


def _predict_split(families: dict[str, Family], task: tuple[str, Split, Choices]) -> SplitOutcome:
    name, split, choices = task
    if not len(split.test):
        return SplitOutcome()
    return families[name].predict(split, choices)


def _before(errors: pd.DataFrame, split: Split) -> pd.DataFrame:
    is_earlier = np.isin(errors["split"].to_numpy(), split.past)
    return errors[is_earlier & ~np.isnan(errors["error"].to_numpy())]


def _spreads(split: Split, outcome: SplitOutcome) -> np.ndarray:
    if outcome.spreads is None:
        return np.full((len(split.test), 2), np.nan)
    return outcome.spreads
