"""The rows that every family shares, the columns that each may see, and the splits that they are tested on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..calibration.cultivars import check_unseen
from ..data.dataset import KEYS, YIELD
from ..errors import DataError
from ..features.catalogue import SIMULATED_YIELD
from ..features.table import FeatureTable
from ..models.prior import lenders_to
from ..models.registry import SAME_YEAR_BASELINE, Model, of_kind
from ..scoring.splits import PROTOCOLS, Split, SplitOptions, hindcast_splits
from ..scoring.years import FEWEST_TRAINING_YEARS, first_test_year
from .settings import HindcastSettings

LEARNING_FAMILIES = ("ml", "hybrid")
SIMULATOR_FAMILIES = ("apsim", "hybrid")


@dataclass(frozen=True, eq=False)
class Panel:
    table: FeatureTable
    settings: HindcastSettings

    @cached_property
    def catalogue(self) -> dict[str, Model]:
        """Kept here, so that a model added to the registry at run time also reaches a cluster's workers."""
        return self.settings.catalogue

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows with a yield, numbered from 0 as the splits count them."""
        rows = self.table.rows
        if self.table.simulated_t_ha is not None:
            rows = rows.assign(**{SIMULATED_YIELD.name: self.table.simulated_t_ha})
        return rows.dropna(subset=YIELD).reset_index(drop=True).copy()

    @cached_property
    def surroundings(self) -> pd.DataFrame:
        """The features of every row, harvested or not, with no yield."""
        return self.table.rows.drop(columns=YIELD)

    @cached_property
    def observed(self) -> np.ndarray:
        return self.rows[YIELD].to_numpy(dtype=float)

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """What each family may see. The yield is never among it."""
        return {
            "baseline": KEYS,
            "apsim": [*KEYS, SIMULATED_YIELD.name],
            "ml": [*KEYS, *self.table.features(crop=False)],
            "hybrid": [*KEYS, *self.table.features(crop=True)],
        }

    @cached_property
    def models(self) -> dict[str, tuple[str, ...]]:
        """The families that these data allow, each with its models, from the plainest family to the richest."""
        families = {"baseline": self._baselines()}
        if self.table.simulated_t_ha is not None:
            families["apsim"] = of_kind("simulator")
        if self.settings.models:
            possible = LEARNING_FAMILIES if self.columns["hybrid"] != self.columns["ml"] else ("ml",)
            chosen = [family for family in possible if family in self.settings.families]
            families |= dict.fromkeys(chosen or ["ml"], self.settings.models)
        return families

    @cached_property
    def lenders(self) -> tuple[str, ...]:
        """The other countries' panels that may lend their years up to the last training year.

        There are none unless every test year comes after those.
        """
        protocol = PROTOCOLS[self.settings.protocol]
        if protocol.flattering or protocol.shares_years or not self.settings.borrow:
            return ()
        return lenders_to(self.table.crop, self.table.places)

    @property
    def richest_family(self) -> str:
        return list(self.models)[-1]

    def _baselines(self) -> tuple[str, ...]:
        """Where models learn from other regions' harvests of a test year, a baseline does too."""
        shares_years = PROTOCOLS[self.settings.protocol].shares_years
        return tuple(name for name in of_kind("baseline") if shares_years or name != SAME_YEAR_BASELINE)

    def with_members(self, model: str) -> tuple[str, ...]:
        """The model, after its members if it is an ensemble."""
        catalogue = self.catalogue
        if catalogue[model].kind != "ensemble":
            return (model,)
        return (*(name for name in self.settings.models if catalogue[name].kind == "learner"), model)

    def inputs(self, family: str, numbers: np.ndarray) -> pd.DataFrame:
        """Some rows, with the columns that a family may see."""
        rows = self._plainly_headed
        positions = [rows.columns.get_loc(name) for name in self.columns[family]]
        return rows.take(numbers).take(positions, axis=1)

    @cached_property
    def _plainly_headed(self) -> pd.DataFrame:
        """`rows`, not copied. pandas looks plain objects up several times as quickly as its own text."""
        return self.rows.set_axis(self.rows.columns.astype(object), axis=1)

    def splits(self) -> list[Split]:
        """The splits of the chosen protocol."""
        settings = self.settings
        options = SplitOptions(settings.first_test_year, settings.folds, settings.level, settings.seed)
        splits = PROTOCOLS[settings.protocol].splits(self.rows[KEYS], options)
        tested = np.concatenate([split.test for split in splits if split.role == "test"])
        self._check_unseen(np.unique(self.rows["year"].iloc[tested]).tolist())
        return splits

    def splits_until(self, year: int) -> list[Split]:
        """A split for each year up to `year`, which may lie past the last yield."""
        self._check_unseen([year])
        years = self.rows["year"]
        earlier = years[years < year].nunique()
        if earlier < FEWEST_TRAINING_YEARS:
            raise DataError(
                f"Predicting {year} needs the yields of at least {FEWEST_TRAINING_YEARS} earlier years, and there are "
                f"{earlier}. Choose a later year, or add earlier yields."
            )
        usual = first_test_year(years) if years.nunique() > FEWEST_TRAINING_YEARS else year
        first = self.settings.first_test_year or usual
        return hindcast_splits(self.rows, min(first, year), self.settings.level, until=year)

    def _check_unseen(self, years: list[int]) -> None:
        """Refuses to test on years that helped to choose the features or to calibrate the cultivar."""
        self.settings.features.check_unseen(years[0])
        check_unseen(self.settings.features.crop, years)
