"""The examples: one that ships with Tiller, and real ones that are downloaded on request."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ..errors import DataError
from ..runs.analysis import Progress, quiet
from ..runs.folders import ASSETS, home
from .dataset import Dataset
from .load import load_dataset


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    credit: str
    kind: Literal["dataset", "field"] = "dataset"
    offline: bool = False


EXAMPLES = {
    "hungary": Example(
        "Hungary",
        "Real wheat yields of 19 counties, 2000–2025, with daily weather, boundaries and APSIM runs.",
        "Yields: Hungarian Central Statistical Office (KSH). Weather: Open-Meteo (CC BY 4.0), from Copernicus ERA5."
        " Both as compiled in prettyASAP/wheat-forecast. Boundaries: Natural Earth. Crop runs: APSIM Next Gen.",
    ),
    "world": Example(
        "World wheat",
        "Real wheat yields of 125 countries, 1961–2014, with machinery, fertiliser, labour and farm output.",
        "FAOSTAT and USDA Economic Research Service, compiled by Our World in Data.",
    ),
    "cook_farm": Example(
        "Cook Farm",
        "One real dryland field in Washington State: 183 soil cores and 17 seasons of wheat yields.",
        "Cook Agronomy Farm LTAR, USDA-ARS and Washington State University (CC0).",
        kind="field",
    ),
    "loess": Example(
        "Loess Plateau (simulated yields)",
        "22 prefectures in China, 1990–2018: real weather and APSIM runs, and simulated yields with known effects.",
        "Weather and boundaries: Shuang Song, CWatQIM 0.3.0 (Apache-2.0). Crop runs: APSIM Next Gen.",
        offline=True,
    ),
}


def _folder(name: str) -> Path:
    if name not in EXAMPLES:
        raise DataError(f"There is no example '{name}'. Choose one of {', '.join(EXAMPLES)}.")
    return ASSETS / name if EXAMPLES[name].offline else home() / "examples" / name


def is_ready(name: str) -> bool:
    """Whether the example can be opened without a download."""
    return _folder(name).is_dir()


def example_folder(name: str, progress: Progress = quiet) -> Path:
    """The example's folder, downloaded and converted first if need be."""
    if not is_ready(name):
        from .downloads import download_example

        download_example(name, EXAMPLES[name].title, EXAMPLES[name].credit, _folder(name), progress)
    return _folder(name)


def load_example(name: str) -> Dataset:
    """An example dataset: "loess", which ships with Tiller, or one that `tiller examples NAME` has downloaded."""
    if name in EXAMPLES and EXAMPLES[name].kind == "field":
        raise DataError(f"{EXAMPLES[name].title} is one field, not regions. Open it on the Field soil page.")
    return _load_once(name, example_folder(name))


@cache
def _load_once(name: str, folder: Path) -> Dataset:
    return load_dataset(folder)
