"""A dataset as files in the contract's layout: a folder written whole or not at all, or a zip."""

import json
import os
import re
import tempfile
from pathlib import Path

import pandas as pd
import shapely

from ..errors import DataError
from ..runs.export import to_csv
from ..runs.folders import DRAFT, atomic_folder, sweep_drafts, write_atomically
from ..runs.workspace import Workspace
from .about import ABOUT, About
from .crops import crop_named
from .dataset import YIELD, Dataset
from .files import to_zip
from .sources import FILLED_DAYS_FILE, LEDGER_FILE, LEFT_OUT_FILE

LONGEST_FOLDER_NAME = 60
RESERVED_ON_WINDOWS = r"con|prn|aux|nul|com\d|lpt\d"


def _about(dataset: Dataset) -> bytes:
    yields, last = dataset.yields[YIELD], dataset.yields.iloc[-1]
    doubtful = (yields > crop_named(dataset.crop).highest_t_ha) | (
        (yields == 0) & ~(dataset.yields.get("area_ha", yields) > 0)
    )
    about = About(
        id=dataset.id,
        name=dataset.name,
        crop=dataset.crop,
        region_word=dataset.region_word,
        unit=dataset.unit,
        known_ahead=dataset.known_ahead,
        switched_on=dataset.switched_on,
        harvest=dataset.harvest,
        weather_source=dataset.weather_source,
        siblings=dataset.siblings,
        credit=dataset.credit,
        simulated=dataset.simulated,
        notes=dataset.notes,
        last_row=(len(yields), last["region"], last["year"]),
        keep_doubtful=dataset.keep_doubtful or bool(doubtful.any()),
    )
    return about.model_dump_json(indent=2).encode()


def save_details(dataset: Dataset, folder: Path) -> None:
    """Write a dataset's name, crop and the like into the folder that it was saved in. Its tables stay as they are."""
    write_atomically(folder / ABOUT, _about(dataset))


def dataset_files(dataset: Dataset) -> dict[str, bytes]:
    files = {
        ABOUT: _about(dataset),
        "yields.csv": to_csv(dataset.yields),
        "regions.csv": to_csv(dataset.regions),
    }
    for name, table in (("weather", dataset.any_weather), ("series", dataset.series), ("apsim", dataset.apsim)):
        if table is not None:
            files[f"{name}.parquet"] = table.to_parquet(index=False, compression="zstd")
    if dataset.shapes is not None:
        files["regions.geojson"] = _geojson(dataset.shapes)
    records = {LEFT_OUT_FILE: dataset.left_out, FILLED_DAYS_FILE: dataset.filled_days, LEDGER_FILE: dataset.ledger}
    return files | {name: to_csv(rows) for name, rows in records.items() if len(rows)}


def _geojson(boundaries: pd.Series) -> bytes:
    features = (
        f'{{"type": "Feature", "properties": {json.dumps({"region": region})}, "geometry": {geometry}}}'
        for region, geometry in zip(boundaries.index, shapely.to_geojson(boundaries.to_numpy()), strict=True)
    )
    return ('{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n").encode()


def dataset_zip(dataset: Dataset) -> bytes:
    return to_zip(dataset_files(dataset))


def save_dataset(dataset: Dataset, path: Path) -> None:
    """Write a new folder, or a zip if the name ends so. Nothing that is there already is ever replaced."""
    if path.is_file() or any(path.glob("*")):
        raise DataError(f"{path} is there already, and Tiller does not write over it. Choose a new name.")
    if path.suffix.lower() == ".zip":
        write_atomically(path, dataset_zip(dataset))
    else:
        write_folder(dataset_files(dataset), path)


def write_folder(files: dict[str, bytes], folder: Path) -> None:
    with atomic_folder(folder) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)


def keep_dataset(dataset: Dataset, workspace: Workspace) -> Path:
    """Save a dataset among the user's own, beside any earlier one of the same name."""
    files = dataset_files(dataset)
    sweep_drafts(workspace.datasets)
    workspace.check_room(sum(map(len, files.values())))
    name = folder_name(dataset.name)
    taken = {folder.name.casefold() for folder in workspace.datasets.glob("*")}
    choices = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
    folder = workspace.datasets / next(choice for choice in choices if choice.casefold() not in taken)
    write_folder(files, folder)
    return folder


def delete_dataset(folder: Path) -> None:
    """It leaves the list in one step, so that an interruption cannot leave half a dataset on offer."""
    with tempfile.TemporaryDirectory(prefix=f"{DRAFT}{os.getpid()}-", dir=folder.parent) as bin_folder:
        folder.rename(Path(bin_folder) / folder.name)


def folder_name(name: str) -> str:
    """A name that is safe as one folder or file on any system."""
    plain = " ".join(re.sub(r"[^\w-]+", " ", name)[:LONGEST_FOLDER_NAME].split())
    return f"Dataset {plain}".strip() if not plain or re.fullmatch(RESERVED_ON_WINDOWS, plain.lower()) else plain
