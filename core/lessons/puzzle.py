"""What an exercise gives a class: a chart to guess from, the choices, and the computed answer with its chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..figures.printed_charts import Figure


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    """All its words are plain text."""

    clue: Figure
    """Shown before the reveal, and on the students' worksheet."""
    prompt: str
    """Stands over the choices, and says what they measure."""
    choices: tuple[str, ...]
    right: str
    """One of the choices."""
    answer: str
    """What was found, with its size."""
    proof: Figure
    """Shown with the answer."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """What to tell whoever made a choice, where there is more to say than right or wrong."""


def band_of(value: float, bands: Mapping[str, float]) -> str:
    """The name of the first band whose upper end is above the value. The last one's is infinity."""
    return next(name for name, upper in bands.items() if value < upper)
