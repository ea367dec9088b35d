"""From a user's files to a Dataset."""

from collections.abc import Sequence
from pathlib import Path

from ..runs.fingerprint import fingerprint
from ..runs.folders import ASSETS, home
from ..text import capitalised
from .about import ABOUT, About
from .atlas.locate import with_places
from .dataset import Dataset
from .files import File, files_at
from .gather import gather, records
from .sources import Answer, Source, recognise

EXAMPLE_ID_START = "example-"


def load_dataset(
    path: str | Path, answer: Answer | None = None, *, keep_doubtful: bool = False, id: str = ""
) -> Dataset:
    """The dataset in a folder, a zip or one table.

    `answer` settles what the files leave open, such as `Answer(crop="barley", unit="dt/ha")`. Files that record no id
    get `id`, or else one made of their place, which outlasts any edit of them. Each crop, sheet, column or set of rows
    that is chosen from them gets its own, so that two do not share their commentary and forecasts.
    """
    part = [answer.crop, answer.sheet, answer.value, answer.only] if answer else []
    if not id and any(part) and not is_example(Path(path)):
        id = fingerprint([id_at(Path(path).resolve()), *part])
    return dataset_in(recognise(files_at(path), otherwise=answer), Path(path), keep_doubtful=keep_doubtful, id=id)


def dataset_in(sources: Sequence[Source], path: Path, *, keep_doubtful: bool = False, id: str = "") -> Dataset:
    """The dataset in the sources that were found at a path, which names it if they do not."""
    place = path.resolve()
    return build_dataset(sources, name_from(place.name), keep_doubtful=keep_doubtful, id=id or id_at(place))


def id_at(place: Path) -> str:
    """The id of files that record none. Tiller's own folder may be moved, so a place inside it counts from there."""
    if is_example(place):
        return example_id(place.name)
    own = home().resolve()
    return fingerprint((place.relative_to(own) if place.is_relative_to(own) else place).as_posix())


def is_example(path: Path) -> bool:
    """Whether a folder is that of an example, shipped or downloaded."""
    return path.resolve().parent in (ASSETS.resolve(), (home() / "examples").resolve())


def example_id(name: str) -> str:
    """The same on every computer, wherever the example lies."""
    return EXAMPLE_ID_START + name


def name_from(file_name: str) -> str:
    words = File(file_name, b"").stem.replace("_", " ").strip()
    return words.upper() if len(words) < 3 else capitalised(words)


def build_dataset(sources: Sequence[Source], name: str, *, keep_doubtful: bool = False, id: str = "") -> Dataset:
    """The dataset in the sources that `recognise` found. A `dataset.json` among them outranks `name` and `id`."""
    about = next(map(About.read, records(sources, ABOUT)), About())
    given = {"name": about.name or name, "id": about.id or id, "keep_doubtful": about.keep_doubtful or keep_doubtful}
    dataset = Dataset.of(gather(sources, about.model_copy(update=given)))
    # What Tiller saved opens as it was saved.
    return dataset if about.is_saved else with_places(dataset)
