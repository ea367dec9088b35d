"""Running the user's own APSIM over a dataset's regions, for a command that takes `--template`."""

from pathlib import Path

from ..calibration.cultivars import load_cultivar
from ..crop.apsim.engine import ApsimEngine
from ..crop.apsim.regions import with_apsim_runs
from ..data.dataset import Dataset
from ..features.table import FeatureSettings
from ..runs.parallel import cluster
from . import shared


def simulated(
    dataset: Dataset,
    features: FeatureSettings,
    engine: ApsimEngine,
    calibrated: str | None,
    out: Path,
    scheduler: str | None,
) -> tuple[Dataset, FeatureSettings]:
    """The dataset with new APSIM output, and feature settings that use it.

    The runs take minutes, so they are written at once, as the table that a dataset folder can hold.
    """
    cultivar = load_cultivar(calibrated) if calibrated else None
    values = cultivar.for_engine(engine.label) if cultivar else None
    with cluster(scheduler), shared.progress_bar() as progress:
        dataset = with_apsim_runs(dataset, engine, features.crop, values, progress)
    shared.note(dataset.notes[-1])
    shared.write(out, {"apsim.parquet": dataset.apsim})
    crop = features.crop.calendar_only().changed(engine="apsim", calibration=cultivar.name if cultivar else "")
    return dataset, features.changed(crop=crop)
