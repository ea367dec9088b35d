"""A dataset as files in the contract's layout: a folder written whole or not at all, or a zip."""

import json
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import shapely
from filelock import FileLock

from ..errors import DataError
from ..runs.export import to_csv
from ..runs.folders import atomic_folder, delete_folder, sweep_drafts, write_atomically
from ..runs.workspace import Workspace
from .about import ABOUT, About
from .belongings import Belongings
from .crops import crop_named
from .dataset import YIELD, Dataset
from .files import File, to_zip
from .load import EXAMPLE_ID_START, id_at
from .sources import BELONGINGS_FILE, FILLED_DAYS_FILE, LEDGER_FILE, LEFT_OUT_FILE

LONGEST_FOLDER_NAME = 60
RESERVED_ON_WINDOWS = r"con|prn|aux|nul|com\d|lpt\d"
DATASET_FILES = (
    ABOUT, "yields.csv", "regions.csv", "weather.parquet", "series.parquet", "apsim.parquet", "regions.geojson",
    LEFT_OUT_FILE, FILLED_DAYS_FILE, LEDGER_FILE,
)  # fmt: skip

Files = Mapping[str, bytes]
"""A saved dataset's files, by name."""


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
        crop_label=dataset.crop_label,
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


def dataset_zip(dataset: Dataset, workspace: Workspace | None = None) -> bytes:
    """Given its owner's `workspace`, the dataset's choices, commentary and forecasts go with it."""
    packed = b"" if workspace is None else Belongings(dataset.id, workspace).packed()
    return to_zip(dataset_files(dataset) | ({BELONGINGS_FILE: packed} if packed else {}))


def save_dataset(dataset: Dataset, path: str | Path) -> None:
    """Write a new folder, or a zip if the name ends so. Nothing that is there already is ever replaced."""
    path = Path(path)
    _check_free(path)
    if path.suffix.lower() == ".zip":
        write_atomically(path, dataset_zip(dataset))
    else:
        write_folder(dataset_files(dataset), path)


def crop_names(datasets: Sequence[Dataset]) -> tuple[str, ...]:
    """A different name for each, which a folder can have. Two kinds of one crop go by their table's words for them."""
    uses = Counter(dataset.crop for dataset in datasets)
    return _free_names([own.crop if uses[own.crop] == 1 else own.crop_label.lower() for own in datasets], [])


def save_crops(datasets: Sequence[Dataset], path: Path) -> list[Path]:
    """Write a new folder with a folder in it for each of several crops, which are then siblings."""
    if path.suffix.lower() == ".zip":
        raise DataError(f"{path}: a zip holds one crop. For several, save to a folder.")
    _check_free(path)
    names = crop_names(datasets)
    files: dict[str, bytes] = {}
    for name, dataset in zip(names, datasets, strict=True):
        own = described_anew(dataset_files(dataset), siblings=names)
        files |= {f"{name}/{file}": content for file, content in own.items()}
    write_folder(files, path)
    return [path / name for name in names]


def _check_free(path: Path) -> None:
    sweep_drafts(path.resolve().parent)
    if path.is_file() or any(path.glob("*")):
        raise DataError(
            f"{path} is there already, and Tiller does not write over it. Choose a new name or, to add to a dataset, "
            "use 'tiller update'."
        )


def write_folder(files: Files, folder: Path) -> None:
    with atomic_folder(folder) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def described_anew(files: Files, **details: object) -> dict[str, bytes]:
    """A dataset's files with other values for some keys of its `dataset.json`."""
    about = _about_in(files).model_copy(update=details)
    return {**files, ABOUT: about.model_dump_json(indent=2).encode()}


def _about_in(files: Files) -> About:
    return About.read(File(ABOUT, files[ABOUT]))


@contextmanager
def own_datasets_locked(workspace: Workspace) -> Iterator[None]:
    """Holds off any other new dataset of this user, so that no two are given one folder."""
    workspace.datasets.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.folder / "datasets.lock"):
        yield


def keep_dataset(dataset: Dataset, workspace: Workspace) -> Path:
    """Save a new dataset among the user's own, beside any earlier one of the same name."""
    return keep_together([dataset_files(dataset)], workspace)[0]


def keep_together(datasets: Sequence[Files], workspace: Workspace) -> list[Path]:
    """Save new datasets among the user's own, all or none. Several are sibling crops.

    One whose id another has, or an example, gets its own, so that the two do not share their commentary and forecasts.
    """
    with own_datasets_locked(workspace), ExitStack() as undo:
        workspace.check_room(sum(len(content) for files in datasets for content in files.values()))
        names = _free_names([_about_in(files).name for files in datasets], workspace.datasets.glob("*"))
        ids_in_use = set(map(_id_of, workspace.datasets.glob("[!.]*")))
        for name, files in zip(names, datasets, strict=True):
            own_id = _about_in(files).id
            if own_id in ids_in_use or own_id.startswith(EXAMPLE_ID_START):
                own_id = secrets.token_hex(10)
            ids_in_use.add(own_id)
            files = described_anew(files, id=own_id, siblings=names if len(names) > 1 else ())
            if packed := files.pop(BELONGINGS_FILE, None):
                Belongings(own_id, workspace).unpack(File(BELONGINGS_FILE, packed))
            write_folder(files, workspace.datasets / name)
            undo.callback(delete_folder, workspace.datasets / name)
        undo.pop_all()
    return [workspace.datasets / name for name in names]


def keep_files(files: Files, workspace: Workspace) -> Path:
    """Write a dataset's files, as they are, into a new folder among the user's own, which must be locked."""
    (name,) = _free_names([_about_in(files).name], workspace.datasets.glob("*"))
    write_folder(files, workspace.datasets / name)
    return workspace.datasets / name


def _free_names(wanted: Iterable[str], taken: Iterable[Path]) -> tuple[str, ...]:
    """A folder's name for each of some names, numbered where it would meet another."""
    used = {folder.name.casefold() for folder in taken}
    names = []
    for name in map(folder_name, wanted):
        choices = (name, *(f"{name} {number}" for number in range(2, len(used) + 2)))
        names.append(next(choice for choice in choices if choice.casefold() not in used))
        used.add(names[-1].casefold())
    return tuple(names)


def _id_of(folder: Path) -> str:
    return About.at(folder).id or id_at(folder.resolve())


def delete_dataset(folder: Path, workspace: Workspace) -> None:
    """Delete one of the user's datasets and the files that belong to it, unless another has the same id."""
    own_id = _id_of(folder)
    delete_folder(folder)
    if own_id not in map(_id_of, workspace.datasets.glob("[!.]*")):
        Belongings(own_id, workspace).delete_files()


def folder_name(name: str) -> str:
    """A name that is safe as one folder or file on any system."""
    plain = " ".join(re.sub(r"[^\w-]+", " ", name)[:LONGEST_FOLDER_NAME].split())
    return f"Dataset {plain}".strip() if not plain or re.fullmatch(RESERVED_ON_WINDOWS, plain.lower()) else plain
