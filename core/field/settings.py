"""What a user can choose about the analysis of a field."""

from typing import Literal

from pydantic import Field

from ..data.tables import TableOptions
from ..runs.analysis import Options, Settings

VariogramModel = Literal["auto", "spherical", "exponential", "gaussian"]
Cleaning = Literal["auto", "always", "never"]

CELL_M = 5.0
MODELS = {"nfir_l": "NFIR-L", "nfir_ln": "NFIR-LN", "forest": "Random forest", "linear": "Plain linear fit"}
RANKING_MODELS = ("nfir_l", "nfir_ln", "forest")


class ReadOptions(Options):
    """Answers for what a field's files may leave open."""

    crs: str | None = None
    """The EPSG code of tables whose positions are not longitude and latitude."""
    yield_column: str | None = None
    include: tuple[str, ...] = ()
    """Columns to use as properties although their headings suggest otherwise."""
    table: TableOptions = TableOptions()


class ForestSettings(Options):
    """By default those of R's randomForest, in which a node of `node_size` rows or fewer is not split."""

    trees: int = Field(default=500, ge=10, le=2000)
    features_per_split: int | None = Field(default=None, ge=1)
    """By default a third of the properties."""
    node_size: int = Field(default=5, ge=1)


class FieldSettings(Settings):
    year: int | None = None
    crop: str | None = None
    """Where `year` and `crop` leave several seasons, their mean relative yield is analysed."""
    exclude: tuple[str, ...] = ()
    """Properties to leave out."""
    cell_m: float = Field(default=CELL_M, gt=0)
    variogram: VariogramModel = "auto"
    neighbours: int | None = Field(default=None, ge=4, le=100)
    """Points that each cell is kriged from. By default all of them, or the nearest 32 of a dense survey."""
    cleaning: Cleaning = "auto"
    """By default only a yield monitor's points are cleaned."""
    fit_on: Literal["samples", "grid"] = "samples"
    """Fit the models to the measured samples or, as published, to the kriged cells."""
    adaptive_stop: bool = True
    """False takes every NFIR term, which shows what overfitting does."""
    blocks: int = Field(default=5, ge=3, le=10)
    resamples: int = Field(default=50, ge=0, le=500)
    each_season: bool = True
    """Also rank the properties in each season on its own."""
    forest: ForestSettings = ForestSettings()


PUBLISHED = FieldSettings(fit_on="grid", forest=ForestSettings(features_per_split=1, node_size=20))
