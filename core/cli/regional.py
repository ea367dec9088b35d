"""What the commands on regional datasets share: loading one, and turning their options into feature settings."""

from pathlib import Path

from ..calibration.cultivars import load_cultivar
from ..crop.regional import CropSettings
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..errors import DataError
from ..features.table import FeatureSettings
from . import shared
from .options import names


def load(path: Path) -> Dataset:
    """The dataset. How it was understood is said at once, as that may explain a later refusal."""
    dataset = load_dataset(path)
    for line in dataset.notes:
        shared.note(line)
    return dataset


def feature_settings(engine: str, calibrated: str | None, include: str, exclude: str) -> FeatureSettings:
    if calibrated and engine == "apsim":
        raise DataError("A calibrated cultivar needs the built-in model, not stored APSIM output. Drop --engine apsim.")
    features = FeatureSettings(
        include=names(include), exclude=names(exclude), crop=CropSettings().changed(engine=engine)
    )
    return with_cultivar(features, calibrated)


def with_cultivar(features: FeatureSettings, calibrated: str | None) -> FeatureSettings:
    return features.changed(crop=load_cultivar(calibrated).apply(features.crop)) if calibrated else features
