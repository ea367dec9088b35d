"""A map as it goes on paper: SVG with its whole legend beneath it. No browser is needed."""

import html
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from ..geo import METRES_PER_DEGREE
from ..text import some
from .maps import DataMap, Outline
from .paper import FONT, INK, PX_PER_MM, RULE
from .scales import NO_VALUE, Gradient
from .theme import VERMILION

MARGIN, LINE, SWATCH, FONT_SIZE = 8, 18, 12, 13
"""In pixels, of which `PX_PER_MM` make a millimetre."""
LETTER_WIDTH = 0.56 * FONT_SIZE
"""Generous for words in Arial, so that no browser is needed to measure them."""
TALLEST_MAP = 620
BAR_WIDTH = 260
POINT_RADIUS = 6
BORDER = "#5c625e"
WIDEST_TRUE_SCALE_DEGREES = 15
"""Over more latitude than this, no one scale bar is true of the whole map."""


@dataclass(frozen=True)
class _Plane:
    """Degrees to pixels, north up, keeping shapes true at the middle latitude."""

    middle: np.ndarray
    px_per_degree: np.ndarray
    centre: np.ndarray
    size: np.ndarray
    """The width and height of the data, in pixels."""

    @classmethod
    def fitting(cls, box: Sequence[float], width: float) -> Self:
        west, south, east, north = box
        stretch = np.array([np.cos(np.radians((south + north) / 2)), 1])
        extent = np.maximum(stretch * [east - west, north - south], 1e-9)
        room = np.array([width - 2 * (MARGIN + POINT_RADIUS), min(width, TALLEST_MAP)])
        zoom = np.min(room / extent)
        size = zoom * extent
        centre = np.array([width / 2, MARGIN + POINT_RADIUS + size[1] / 2])
        return cls(np.array([west + east, south + north]) / 2, zoom * stretch * [1, -1], centre, size)

    def pixels(self, degrees: np.ndarray) -> np.ndarray:
        return (degrees - self.middle) * self.px_per_degree + self.centre

    @property
    def bottom(self) -> float:
        return float(self.centre[1] + self.size[1] / 2 + POINT_RADIUS)


def map_svg(chart: DataMap, width_mm: float, note: str = "") -> str:
    """The map on white, `width_mm` wide and as tall as it and its legend need. A `note` goes at its foot."""
    width = width_mm * PX_PER_MM
    plane = _Plane.fitting(chart.box, width)
    parts = [_picture(chart.picture_url, plane)] if chart.picture_url else []
    border_px = min(0.8, 8 / np.sqrt(len(chart.outlines) or 1))
    parts += [_region(outline, plane, border_px) for outline in chart.outlines]
    top = plane.bottom
    _, south, _, north = chart.box
    if north - south <= WIDEST_TRUE_SCALE_DEGREES:
        parts.append(_scale_bar(plane, width, top))
        top += LINE
    legend, bottom = _legend(chart, width, top)
    if note:
        legend.append(_words(note, width - MARGIN, bottom, 'text-anchor="end" font-size="12" font-style="italic"'))
        bottom += FONT_SIZE
    height = round(bottom + MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width_mm:g}mm" height="{height / PX_PER_MM:g}mm" viewBox="0 0 {width:g} {height}" '
        f'font-family="{FONT}" font-size="{FONT_SIZE}" fill="{INK}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join([*parts, *legend])}</svg>'
    )


def _picture(url: str, plane: _Plane) -> str:
    (left, top), (width, height) = plane.centre - plane.size / 2, plane.size
    place = f'x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<image {place} preserveAspectRatio="none" style="image-rendering:pixelated" xlink:href="{url}"/>'


def _region(outline: Outline, plane: _Plane, border_px: float) -> str:
    shape = shapely.transform(outline.shape, plane.pixels)
    if shapely.get_dimensions(shape) == 0:
        shape = shape.buffer(POINT_RADIUS)
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
    path = "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring) + "Z" for ring in rings)
    colour, weight = (VERMILION, 2.5) if outline.marked else (BORDER, border_px)
    border = f'stroke="{colour}" stroke-width="{weight:.2f}" stroke-linejoin="round"'
    title = f"<title>{_escaped(outline.name)}</title>"
    return f'<path d="{path}" fill="{outline.fill}" fill-rule="evenodd" {border}>{title}</path>'


def _scale_bar(plane: _Plane, width: float, top: float) -> str:
    """A round distance, of up to a fifth of the width, at the right."""
    metres_per_px = METRES_PER_DEGREE / abs(plane.px_per_degree[1])
    longest_m = metres_per_px * width / 5
    power = 10 ** np.floor(np.log10(longest_m))
    metres = max(step * power for step in (1, 2, 5) if step * power <= longest_m)
    label = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    right = width - MARGIN
    left = right - metres / metres_per_px
    bar = f'<path d="M{left:.1f},{top + 6:.1f}v5H{right:.1f}v-5" fill="none" stroke="{INK}"/>'
    return bar + _words(label, left - 6, top, 'text-anchor="end"')


def _legend(chart: DataMap, width: float, top: float) -> tuple[list[str], float]:
    """The legend's elements, and where it ends."""
    scale, parts = chart.scale, []
    for line in _lines(scale.title, 0.92 * (width - 2 * MARGIN)):
        parts.append(_words(line, MARGIN, top, 'font-weight="bold"'))
        top += LINE
    classes: dict[str, str] = {}
    if isinstance(scale, Gradient):
        parts += _colour_bar(scale, top)
        top += 2 * LINE
    else:
        classes |= scale.palette
    if chart.grey:
        classes[chart.grey] = NO_VALUE
    looks = {name: f'fill="{colour}" stroke="{RULE}" stroke-width="0.7"' for name, colour in classes.items()}
    if marked := [outline.name for outline in chart.outlines if outline.marked]:
        looks[some(marked)] = f'fill="none" stroke="{VERMILION}" stroke-width="2"'
    swatches, bottom = _swatches(looks, width, top)
    return [*parts, *swatches], bottom


def _colour_bar(scale: Gradient, top: float) -> list[str]:
    offsets = np.linspace(0, 1, len(scale.stops))
    stops = "".join(f'<stop offset="{at:.3f}" stop-color="{c}"/>' for at, c in zip(offsets, scale.stops, strict=True))
    name = "scale" + "".join(scale.stops).replace("#", "")  # maps in one HTML page must not share an id
    place = f'x="{MARGIN}" y="{top + 2:.1f}" width="{BAR_WIDTH}" height="{SWATCH}"'
    parts = [
        f'<linearGradient id="{name}">{stops}</linearGradient>',
        f'<rect {place} fill="url(#{name})" stroke="{RULE}" stroke-width="0.5"/>',
    ]
    for label, share, anchor in zip(scale.ticks(), (0, 0.5, 1), ("start", "middle", "end"), strict=True):
        parts.append(_words(label, MARGIN + share * BAR_WIDTH, top + LINE, f'text-anchor="{anchor}"'))
    return parts


def _swatches(looks: Mapping[str, str], width: float, top: float) -> tuple[list[str], float]:
    """Each name beside a square of its look, in as many columns as fit, and where they end."""
    indent, room = SWATCH + 6, width - 2 * MARGIN
    longest = max(map(len, looks), default=0)
    column_width = min(room, 2 * indent + longest * LETTER_WIDTH)
    rows = int(np.ceil(len(looks) / (room // column_width)))
    parts, bottom, y = [], top, top
    for number, (name, look) in enumerate(looks.items()):
        column, row = divmod(number, rows)
        x = MARGIN + column * column_width
        if row == 0:
            y = top
        square = f'x="{x:.1f}" y="{y + 2:.1f}" width="{SWATCH}" height="{SWATCH}"'
        parts.append(f"<rect {square} {look}/>")
        for line in _lines(name, column_width - indent):
            parts.append(_words(line, x + indent, y))
            y += LINE
        bottom = max(bottom, y)
    return parts, bottom


def _lines(words: str, width: float) -> list[str]:
    return textwrap.wrap(words, int(width / LETTER_WIDTH))


def _words(words: str, x: float, top: float, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{top + FONT_SIZE:.1f}" {style}>{_escaped(words)}</text>'


def _escaped(words: str) -> str:
    """XML has no way to write a control character."""
    return html.escape("".join(letter if letter.isprintable() else " " for letter in str(words)))
