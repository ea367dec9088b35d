"""Several crops of one table: a dataset for each, side by side, which every update of their weather reaches."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import DataError
from ..text import some
from .about import About
from .crops import crop_named, species_in
from .dataset import Dataset
from .load import build_dataset
from .own_versions import original_of, own_version
from .sources import Source, for_crop
from .tables import key
from .yields.wording import is_wheat, wheat_rank, wording

ALL = "all"
MOST_CROPS = 40


def sibling_folders(path: Path) -> list[Path]:
    """The datasets that were imported together with this one, itself included, in the order of their import."""
    first = original_of(path) or path.resolve()
    names = About.at(first).siblings
    if first.name not in names:
        return [path]
    folders = [first.parent / Path(name).name for name in names]
    family = [folder for folder in folders if About.at(folder).siblings == names]
    return [path if folder == first else own_version(folder, path.parent) or folder for folder in family]


def crops_in(source: Source) -> list[str]:
    """The crops that a table has figures for, as it names them: in its cells, its titles, its sheet or its file."""
    if source.table is None or source.role not in ("yields", "unused") or source.answer.role == "unused":
        return []
    try:
        plan = source.plan()
    except DataError:
        return []
    if not plan.figures:
        return []
    sheet = wording(source.answer.sheet or "").crop
    return plan.crops or ([sheet] if sheet else species_in(source.file.name)[:1])


def crops_on_offer(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(crop for source in sources for crop in crops_in(source)))


def label_for(source: Source, crop: str) -> str:
    """A table's name for just this crop, in any language; or "". Durum, or all wheat, is not common wheat."""
    labels = crops_in(source)
    same = [label for label in labels if key(label) == key(crop)]
    alike = [label for label in labels if _kind(label) == _kind(crop)]
    return next(iter(same + alike), "")


def _kind(label: str) -> tuple[str, tuple[int, int] | None]:
    """Only wheat has kinds that its plain name hides."""
    return crop_named(label).name, wheat_rank(label) if is_wheat(label) else None


def build_crops(
    sources: Sequence[Source], crops: Sequence[str], name: str, *, keep_doubtful: bool = False
) -> tuple[list[Dataset], list[str]]:
    """A dataset for each crop, with all the other files, and a note on each crop that "all" had to pass over."""
    is_all = ALL in map(str.lower, crops)
    wanted = crops_on_offer(sources) if is_all else list(dict.fromkeys(crops))
    if not wanted:
        raise DataError(f"{some(source.label for source in sources)} names no crops. Name its one crop (--crop).")
    if len(wanted) > MOST_CROPS:
        raise DataError(f"That is {len(wanted)} crops, and the limit is {MOST_CROPS} at once. Choose fewer (--crop).")
    datasets, passed_over = [], []
    for crop in wanted:
        try:
            dataset = build_dataset(_of_crop(sources, crop), f"{name}, {crop.lower()}", keep_doubtful=keep_doubtful)
        except DataError as error:
            if not is_all:
                raise DataError(f"{error} (This is about {crop}.)") from error
            passed_over.append(f"{crop} is not imported. {error}")
        else:
            datasets.append(dataset)
    if not datasets:
        raise DataError(passed_over[0])
    return datasets, passed_over


def _of_crop(sources: Sequence[Source], crop: str) -> list[Source]:
    """The sources without other crops' tables. APSIM's output is that of wheat."""
    holders = [source.label for source in sources if label_for(source, crop)]
    holders = holders or [source.label for source in sources if _has_species(source, crop)]
    if not holders:
        offered = some(crops_on_offer(sources), 12) or "none"
        raise DataError(f"No table has figures for {crop}. The crops that they name are: {offered}.")
    own = []
    for source in for_crop([replace(source, answer=source.answer.changed(crop=crop)) for source in sources], crop):
        is_others = source.role == "yields" and not source.problem and source.label not in holders
        is_wheats = source.role == "apsim" and crop_named(crop).species != "wheat"
        if not (is_others or is_wheats or source.role == "about"):
            own.append(source)
    return own


def _has_species(source: Source, crop: str) -> bool:
    return any(crop_named(label).species == crop_named(crop).species for label in crops_in(source))
