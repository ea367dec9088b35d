"""Everything that decides a forecast."""

from datetime import date

from pydantic import Field

from ..features.table import FeatureSettings
from ..runs.analysis import Settings


class ModelSettings(Settings):
    features: FeatureSettings = FeatureSettings()
    """Whichever engine they name, the built-in crop model is used: only it can run a season that has not ended."""
    level: float = Field(default=0.9, ge=0.5, le=0.99)


class ForecastSettings(ModelSettings):
    year: int | None = None
    """Of the harvest. By default the first that lacks yields or, if none does, the last one replayed from spring."""
    as_of: date | None = None
    """The last day whose weather is used. By default the last day of weather, or the harvest."""


def last_year_seen(features: FeatureSettings) -> int:
    """The last year whose yields helped to choose the features or to calibrate the cultivar; 0 if none did."""
    return max([features.searched_to or 0, *features.crop.calibration_years])
