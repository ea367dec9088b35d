"""What the user can choose about a transfer study."""

from pydantic import Field

from ...models.sequence.design import NETWORKS, Hyperparameters, Recipe, Swarm
from ...runs.analysis import Settings

MOST_SOURCES = 50


class TransferSettings(Settings):
    region: str | None = None
    """The target's code or name. By default, the first of the regions with the longest record."""
    sources: tuple[str, ...] | None = Field(default=None, max_length=MOST_SOURCES)
    """By default, the `source_count` regions most like the target."""
    source_count: int = Field(default=20, ge=1, le=MOST_SOURCES)
    first_test_year: int | None = None
    """By default the last third of the target's years are tested, ten at most."""
    validation_years: int = Field(default=4, ge=2, le=8)
    """The years just before the test years. A short record gets fewer."""
    training_years: int | None = Field(default=None, ge=5)
    """How many years before the validation years are used; by default, all."""
    retrain: bool = True
    """Train again with the validation years included before predicting the test years."""
    lag_indirect: bool = True
    """A column that contains the harvest, such as output value, is lagged whatever this says."""
    recipe: Recipe = Recipe()
    network: Hyperparameters = Hyperparameters()
    published_networks: bool = False
    """Give each network the paper's hyperparameters instead of `network`."""
    tune: bool = False
    swarm: Swarm = Swarm()
    seeds: int = Field(default=5, ge=2, le=20)
    level: float = Field(default=0.9, ge=0.5, le=0.93)

    def hyperparameters(self, model: str) -> Hyperparameters:
        return NETWORKS[model].published if self.published_networks else self.network
