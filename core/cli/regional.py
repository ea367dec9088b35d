"""What the commands on regional datasets share: loading one, and turning their options into feature settings."""

from pathlib import Path

from ..calibration.cultivars import load_cultivar
from ..data.dataset import Dataset
from ..data.ledger import NOT_UNDERSTOOD, NOT_USED, ledger_lines
from ..data.load import load_dataset
from ..errors import DataError
from ..features.table import FeatureSettings
from . import shared
from .options import names
from .tables import given


def load(path: Path) -> Dataset:
    """The dataset. How it was understood is said at once, as that may explain a later refusal."""
    dataset = given().described(load_dataset(path, given().answer, keep_doubtful=given().keep_doubtful))
    unknown = dataset.ledger[dataset.ledger["fate"] == NOT_USED + NOT_UNDERSTOOD]
    for line in (*dataset.notes, *ledger_lines(unknown)):
        shared.note(line)
    return dataset


def check_out(dataset: Path, out: Path) -> None:
    if out.resolve() == dataset.resolve():
        raise DataError("--out is the dataset's own folder, where the results would be read as data. Choose another.")


def feature_settings(engine: str, calibrated: str | None, include: str, exclude: str) -> FeatureSettings:
    return changed_features(FeatureSettings(), engine, calibrated, include, exclude)


def changed_features(
    features: FeatureSettings, engine: str | None, calibrated: str | None, include: str, exclude: str
) -> FeatureSettings:
    """`features` with what the options say. An option that was not given changes nothing."""
    if calibrated and engine == "apsim":
        raise DataError("A calibrated cultivar needs the built-in model, not stored APSIM output. Drop --engine apsim.")
    added, dropped = names(include), names(exclude)
    if features.only and (added or dropped):
        raise DataError("The settings fix a subset of features, which --include and --exclude cannot change.")
    features = features.changed(
        include=(*features.include, *added),
        exclude=(*(name for name in features.exclude if name not in added), *dropped),
        crop=features.crop.changed(engine=engine or features.crop.engine),
    )
    return with_cultivar(features, calibrated)


def with_cultivar(features: FeatureSettings, calibrated: str | None) -> FeatureSettings:
    return features.changed(crop=load_cultivar(calibrated).apply(features.crop)) if calibrated else features
