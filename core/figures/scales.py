"""Colour scales for maps, each with its legend."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..text import number
from .theme import DIVERGING, SEQUENTIAL

NO_VALUE = "#B9BDBA"
# The ends of a scale leave out the most extreme values, so that one odd county does not wash out the rest.
TAIL = 0.02


def escaped(words: object) -> str:
    """Users' words for a map. Folium passes its output through Jinja again, so braces are escaped as well."""
    return html.escape(str(words)).replace("{", "&#123;").replace("}", "&#125;")


@dataclass(frozen=True)
class Gradient:
    title: str
    low: float
    high: float
    stops: tuple[str, ...] = SEQUENTIAL
    open_ends: tuple[bool, bool] = (False, False)
    """Whether some values lie below `low`, and above `high`. They take the colour of that end."""

    @classmethod
    def over(cls, values: ArrayLike, title: str) -> Self:
        low, high = np.quantile(_finite(values), [TAIL, 1 - TAIL])
        return cls(title, float(low), float(high if high > low else low + 1))

    @classmethod
    def around_zero(cls, values: ArrayLike, title: str) -> Self:
        reach = float(np.quantile(np.abs(_finite(values)), 1 - TAIL)) or 1.0
        return cls(title, -reach, reach, DIVERGING)

    def rgba(self, values: ArrayLike) -> np.ndarray:
        """Bytes of red, green, blue and opacity along a new last axis. A missing value is transparent."""
        numbers = np.asarray(values, dtype=float)
        places = np.linspace(self.low, self.high, len(self.stops))
        channels = np.array([list(bytes.fromhex(stop[1:])) for stop in self.stops]).T
        rgb = [np.interp(np.nan_to_num(numbers), places, channel) for channel in channels]
        return np.stack([*rgb, 255 * ~np.isnan(numbers)], axis=-1).round().astype(np.uint8)

    def colours(self, values: pd.Series) -> list[str]:
        return [f"#{bytes(pixel[:3]).hex()}" if pixel[3] else NO_VALUE for pixel in self.rgba(values)]

    def label(self, value: Any) -> str:
        decimals = max(0, 2 - round(np.log10(self.high - self.low)))
        return number(value, f",.{decimals}f")

    def covering(self, values: ArrayLike) -> Self:
        """The same scale, knowing whether `values` go beyond its ends."""
        numbers = np.asarray(values, dtype=float)
        return replace(self, open_ends=(bool((numbers < self.low).any()), bool((numbers > self.high).any())))

    def ticks(self) -> list[str]:
        """Labels for the low end, the middle and the high end."""
        low, middle, high = map(self.label, np.linspace(self.low, self.high, 3))
        has_lower, has_higher = self.open_ends
        return [f"≤ {low}" if has_lower else low, middle, f"≥ {high}" if has_higher else high]

    def legend(self) -> str:
        ticks = "".join(f"<span>{tick}</span>" for tick in self.ticks())
        return (
            f"<b>{escaped(self.title)}</b>"
            f'<div style="height:10px;min-width:170px;margin:3px 0;'
            f'background:linear-gradient(to right,{",".join(self.stops)})"></div>'
            f'<div style="display:flex;justify-content:space-between">{ticks}</div>'
        )


@dataclass(frozen=True)
class Classes:
    title: str
    palette: Mapping[str, str]
    """The colour of each class, by its name."""

    def colours(self, values: pd.Series) -> list[str]:
        return [self.palette.get(value, NO_VALUE) for value in values]

    def label(self, value: Any) -> str:
        return str(value)

    def legend(self) -> str:
        return f"<b>{escaped(self.title)}</b>" + "".join(swatch(*entry) for entry in self.palette.items())


def swatch(name: str, colour: str) -> str:
    """One line of a legend."""
    box = f"display:inline-block;width:11px;height:11px;border:1px solid #777;background:{colour}"
    return f'<div><span style="{box}"></span> {escaped(name)}</div>'


Scale = Gradient | Classes


def _finite(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, dtype=float)
    return numbers[np.isfinite(numbers)] if np.isfinite(numbers).any() else np.zeros(1)
