"""Completing a saved dataset in its place: its regions' polygons, and their weather."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..runs.analysis import Progress, quiet
from ..runs.workspace import Workspace
from .atlas.locate import with_places
from .atlas.match import Matches
from .atlas.services import find_places
from .dataset import Dataset
from .updating import Updated, change_dataset
from .weather.fetch import with_power_weather


@dataclass(frozen=True)
class Placing:
    """What the user has said of where a dataset's regions are. `find_places` and `with_places` describe each field."""

    service: str = ""
    country: str = ""
    layer: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)

    def matches(self, dataset: Dataset, progress: Progress = quiet, *, may_download: bool = True) -> Matches:
        return find_places(
            dataset, progress, service=self.service, country=self.country, layer=self.layer, may_download=may_download
        )

    def apply(self, dataset: Dataset, progress: Progress = quiet) -> Dataset:
        """A sibling crop may lack some of the regions that were answered for."""
        answers = {region: place for region, place in self.answers.items() if region in dataset.names.index}
        return with_places(dataset, self.matches(dataset, progress), answers)


def save_places(path: Path, placing: Placing, workspace: Workspace, progress: Progress = quiet) -> Updated:
    """Give the dataset at `path`, and its sibling crops, their places."""
    return change_dataset(path, placing.apply, progress, workspace=workspace)


def save_weather(
    path: Path,
    workspace: Workspace,
    progress: Progress = quiet,
    *,
    placing: Placing | None = None,
    first_year: int | None = None,
    keep_own: bool = False,
) -> Path:
    """Give the dataset at `path`, and its sibling crops, weather from NASA POWER, and tell where it now lies.

    With `placing`, they first get their places, in the same step.
    """

    def change(dataset: Dataset, progress: Progress) -> Dataset:
        if placing is not None:
            dataset = placing.apply(dataset, progress)
        return with_power_weather(dataset, progress, first_year=first_year, keep_own=keep_own)

    return change_dataset(path, change, progress, workspace=workspace).folder
