"""`dataset.json`: what a dataset folder says of itself."""

from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from ..errors import DataError
from .contents import Harvest
from .files import File

ABOUT = "dataset.json"
FORMAT = 2


class About(BaseModel):
    format: int = FORMAT
    id: str = ""
    name: str = ""
    crop: str | None = None
    region_word: str | None = None
    unit: str | None = None
    """Where these three are None, the files speak."""
    known_ahead: tuple[str, ...] = ()
    switched_on: tuple[str, ...] = ()
    crop_label: str = ""
    harvest: Harvest | None = None
    weather_source: str = ""
    siblings: tuple[str, ...] = ()
    credit: str = ""
    simulated: str = ""
    """Where the yields are not real, the caveat to show beside every result."""
    notes: tuple[str, ...] = ()
    keep_doubtful: bool = False
    """Whether impossible yields, and zeros with no harvested area, are meant to stay."""
    last_row: tuple[int, str, int] | None = None
    """The number, region and year of the last row of yields as saved, by which a file that is cut short is known."""
    is_saved: bool = Field(default=False, exclude=True)
    """Whether Tiller wrote the folder. It writes every key, where a person writes a few."""

    @classmethod
    def at(cls, folder: Path) -> Self:
        """What a folder says, without loading it. One that says nothing, or nothing readable, gives the defaults."""
        with suppress(DataError, OSError):
            return cls.read(File.at(folder / ABOUT))
        return cls()

    @classmethod
    def read(cls, file: File) -> Self:
        try:
            about = cls.model_validate_json(file.text())
        except ValidationError as error:
            raise DataError(f"{file.name} is damaged: {error.errors()[0]['msg']}. Mend it, or delete it.") from error
        if about.format > FORMAT:
            raise DataError(f"{file.name}: a newer Tiller saved this dataset (format {about.format}). Update Tiller.")
        return about.model_copy(update={"is_saved": {"notes", "simulated", "keep_doubtful"} <= about.model_fields_set})
