"""A dataset with all that further files hold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...text import some
from ..contents import KEYS
from ..dataset import Dataset
from ..files import File
from ..gather import having, unused_ledger, with_series
from ..joins import read_apsim
from ..ledger import joined
from ..series import variable_name
from ..siblings import label_for
from ..sources import Answer, Source, for_crop, recognise
from ..tables.roles import FEATURE
from ..weather.columns import find_columns
from ..weather.days import date_columns
from .overlay import amended
from .places import with_atlas_places, with_boundaries, with_region_facts
from .spare_rows import with_spare_rows
from .weather import with_more_weather, with_other_weather
from .yields import NewYields, read_new_yields, with_yearly_features, with_yields

SHARED_BY_CROPS = ("weather", "boundaries", "regions")


@dataclass(eq=False)
class FileMerge:
    """Files that are to be merged into a dataset and its sibling crops. They are parsed once."""

    files: Sequence[File]
    answers: Mapping[str, Answer] = field(default_factory=dict)
    otherwise: Answer = field(default_factory=Answer)
    """As for `recognise`."""
    replace_weather: bool = False
    """Whether the files' weather takes the place of all that the dataset has."""
    keep_doubtful: bool = False
    alike_are_new: bool = False
    """Whether a name that only resembles a region's is a new region. Otherwise it is refused until the user says."""
    earlier_files: Callable[[], Iterable[Sequence[File]]] = list
    """Gives each set of files that the dataset was made from. It is asked only when seasons are added."""
    _recognised: dict[tuple[str, ...], list[Source]] = field(default_factory=dict, init=False)

    def recognised(self, features: tuple[str, ...] = (), progress: Progress = quiet) -> list[Source]:
        """The files' sources, in which the columns that a dataset has switched on as `features` are so again."""

        def with_features(answer: Answer) -> Answer:
            return answer.changed(columns=(*((column, FEATURE) for column in features), *answer.columns))

        if features not in self._recognised:
            answers = {label: with_features(answer) for label, answer in self.answers.items()}
            self._recognised[features] = recognise(self.files, answers, with_features(self.otherwise), progress)
        return self._recognised[features]

    def sources_for(self, dataset: Dataset, progress: Progress = quiet) -> list[Source]:
        return _as_part_of(dataset, self.recognised(dataset.switched_on, progress))

    def into(self, dataset: Dataset, progress: Progress = quiet) -> Dataset:
        """The dataset with the files merged in. How they were read follows its own notes, ledger and rows left out."""
        sources = self.sources_for(dataset, progress)
        _check_usable(sources)
        return self._merged(dataset, sources, is_sibling=False)

    def into_sibling(self, sibling: Dataset, progress: Progress = quiet) -> Dataset:
        """Another crop takes the weather and places, and the yields of the tables that name it."""
        found = self.recognised(sibling.switched_on, progress)
        of_any_crop = [replace(source, answer=source.answer.changed(crop=None)) for source in found]
        crop = sibling.crop_label or sibling.crop
        own = [
            source
            for source in _as_part_of(sibling, of_any_crop)
            if source.role in SHARED_BY_CROPS or (source.role == "yields" and label_for(source, crop))
        ]
        return self._merged(sibling, own, is_sibling=True)

    def _merged(self, dataset: Dataset, sources: Sequence[Source], *, is_sibling: bool) -> Dataset:
        """Yields come first, as they bring the regions; then places, by which weather and seasons are matched."""
        before = dataset
        if self.keep_doubtful:
            dataset = replace(dataset, keep_doubtful=True)
        if dataset.harvest == "open" and any(source.answer.harvest == "second" for source in sources):
            dataset = replace(dataset, harvest="second")
        if tables := having(sources, "yields"):
            new = read_new_yields(dataset, tables)
            if not self.alike_are_new:
                _check_no_alike(dataset, new)
            dataset = with_yields(dataset, new)
        if len(dataset.yields) > len(before.yields) and not is_sibling:
            for files in self.earlier_files():
                dataset = with_spare_rows(dataset, before, files)
        for source in having(sources, "regions"):
            dataset = with_region_facts(dataset, source, with_management=not is_sibling)
        for source in having(sources, "boundaries"):
            dataset = with_boundaries(dataset, source)
        dataset = with_atlas_places(dataset, dataset.names.index.difference(before.names.index))
        if tables := having(sources, "weather"):
            dataset = (
                with_other_weather(dataset, tables) if self.replace_weather else with_more_weather(dataset, tables)
            )
        for source in having(sources, "yearly"):
            dataset = with_yearly_features(dataset, source)
        if tables := having(sources, "series"):
            dataset = Dataset.of(with_series(dataset, tables))
        for source in having(sources, "apsim"):
            dataset = _with_runs(dataset, source)
        unused = having(sources, "unused")
        notes = [source.problem for source in unused if source.problem]
        return amended(dataset, notes, joined(map(unused_ledger, unused)))


def _as_part_of(dataset: Dataset, sources: Sequence[Source]) -> list[Source]:
    """The sources with the roles that they have beside this dataset. Sheets of other crops are not used."""
    return [_as_continuation(dataset, source) for source in for_crop(sources, dataset.crop)]


def _as_continuation(dataset: Dataset, source: Source) -> Source:
    """A single date is too little to recognise weather or a series by, but enough to continue the dataset's own."""
    table = source.table
    if table is None or source.answer.role or source.role not in ("unused", "regions", "yearly"):
        return source
    if not set(date_columns(table)) - {"year"}:
        return source
    series = [] if dataset.series is None else dataset.series.columns.drop(["region", "date"])
    if any(variable_name(column) in series for column in table.columns):
        return replace(source, role="series", problem="")
    if dataset.any_weather is not None and find_columns(table):
        return replace(source, role="weather", problem="")
    return source


def _check_usable(sources: Sequence[Source]) -> None:
    """Refuse files of which nothing can be used, with the reason for the first."""
    if all(source.role in ("unused", "about") for source in sources):
        reason = next((source.problem for source in sources if source.problem), "")
        raise DataError(reason or f"There is nothing to add in {some(source.label for source in sources)}.")


def _check_no_alike(dataset: Dataset, new: NewYields) -> None:
    if not new.matches.alike:
        return
    region, label = next(iter(new.matches.alike.items()))
    raise DataError(
        f"{new.files} has '{new.yields.names[label]}', which the dataset lacks, and not '{dataset.names[region]}', "
        f'which is like it. Say that they are the same place (--same "{label}={region}"), or that it is a new '
        f'{dataset.region_word} (--new-region "{label}").'
    )


def _with_runs(dataset: Dataset, source: Source) -> Dataset:
    """A season's run is replaced whole, because its days belong to one simulation."""
    runs = read_apsim(source.readable(), dataset.regions)
    rows = runs.rows
    if dataset.apsim is not None:
        is_run_again = pd.MultiIndex.from_frame(dataset.apsim[KEYS]).isin(pd.MultiIndex.from_frame(rows[KEYS]))
        rows = pd.concat([dataset.apsim[~is_run_again], rows], ignore_index=True)
    return amended(dataset, runs.notes, runs.ledger, runs.left_out, apsim=rows)
