"""The one shape of every analysis: `analysis(data, settings, progress) -> result`.

A page, a command and a notebook all call the same function. Its module stays quick to import, because a page
needs it to find a saved run: heavy libraries are imported by the modules that the function loads when it runs.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Protocol, Self, TypeVar, get_type_hints

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from .fingerprint import Fingerprinted


class Options(BaseModel):
    """A frozen group of settings. A misspelt name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **values: Any) -> Self:
        """A checked copy with some values replaced."""
        return self.model_validate({**dict(self), **values})


class Settings(Options):
    """Everything, apart from the data, that decides the result of an analysis."""

    seed: int = Field(default=0, ge=0, lt=2**31)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Fingerprinted):
    """Named tables and a few plain facts.

    A field is a DataFrame (with text column names and no meaningful index) or anything that pydantic can write as
    JSON. A field added after a release needs a default, so that older runs still open.
    """

    def tables(self) -> dict[str, pd.DataFrame]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}


class Progress(Protocol):
    """Hears how far an analysis has come (0 to 1), what it is doing and, where it has one, its result so far."""

    def __call__(self, fraction: float, message: str, preview: pd.DataFrame | None = None) -> None: ...


def quiet(fraction: float, message: str, preview: pd.DataFrame | None = None) -> None:
    """Progress that nobody hears."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one step of a longer job, which fills the bar from `start` to `end`."""

    def step(fraction: float, message: str, preview: pd.DataFrame | None = None) -> None:
        progress(start + (end - start) * fraction, message, preview)

    return step


R = TypeVar("R", bound=Result)
Analysis = Callable[[Any, Any, Progress], R]


def result_type(analysis: Analysis[R]) -> type[R]:
    return get_type_hints(analysis)["return"]
