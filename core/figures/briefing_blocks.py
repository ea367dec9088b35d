"""What a briefing is made of, whether it is written as HTML or for a word processor. All text is plain."""

from dataclasses import dataclass, field
from typing import Literal

from .printed_charts import Figure

TEXT_WIDTH_MM = 180
ACCENT, QUIET, SHADE, LOW = "#00775A", "#5C625E", "#F3F5F1", "#8C4A0A"
WARNING_SHADE = "#FDF1DC"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    look: Literal["plain", "lead", "box", "warning", "small", "code"] = "plain"
    opening: str = ""
    """Words in bold before the text."""


@dataclass(frozen=True)
class Bullets:
    lines: list[str]
    is_small: bool = False


@dataclass(frozen=True)
class KeyFigures:
    cards: list[tuple[str, str, str]]
    """Each a label, a value and a remark."""


@dataclass(frozen=True)
class Pictures:
    """Side by side, each under its title."""

    figures: dict[str, Figure]
    across: int
    """How many would fill the row."""

    @property
    def width_mm(self) -> float:
        return TEXT_WIDTH_MM / self.across


@dataclass(frozen=True)
class Tabular:
    """A table whose first column is words, and whose others are figures."""

    headings: list[str]
    rows: list[list[str]]
    has_total: bool = False
    """Whether the first row is one."""
    low_rows: frozenset[int] = field(default_factory=frozenset)
    """The rows to mark as a concern."""


Block = Heading | Paragraph | Bullets | KeyFigures | Pictures | Tabular


@dataclass(frozen=True)
class Handout:
    title: str
    subtitle: str
    blocks: list[Block]
    logo_png: bytes = b""
