"""The briefing's Plotly charts as plain SVG, so that its HTML needs neither scripts nor a browser to be written.

It draws what those charts use: lines, filled bands, and markers with error bars, over years or dates.
"""

import html
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..text import number
from .paper import FONT, GRID, INK, PX_PER_MM

FONT_SIZE, LINE = 13, 18
LETTER_WIDTH = 0.54 * FONT_SIZE
KEY_WIDTH = 20
LEFT, RIGHT, BOTTOM = 60, 18, 24
"""The margins around the data. All sizes are in pixels."""
PX_PER_TICK = 55


@dataclass(frozen=True)
class _Axis:
    ends: tuple[float, float]
    pixels: tuple[float, float]
    ticks: dict[float, str]

    def at(self, values: object) -> np.ndarray:
        return np.interp(_numbers(values), self.ends, self.pixels).round(1)


def chart_svg(chart: go.Figure, width_mm: float) -> str:
    width, height = width_mm * PX_PER_MM, chart.layout.height
    legend, top = _legend(chart, width)
    across = _across(chart, (LEFT, width - RIGHT))
    up = _up(chart, (height - BOTTOM, top))
    parts = [*legend, *_grid(across, up), _up_title(chart.layout.yaxis.title.text or "", up)]
    for trace in chart.data:
        parts += _marks(trace, across.at(trace.x), up.at(trace.y))
        if trace.error_y.array is not None:
            lows, highs = map(up.at, _reach(trace))
            bars = "".join(f"M{x},{low}V{high}" for x, low, high in zip(across.at(trace.x), lows, highs, strict=True))
            parts.append(f'<path d="{bars}" stroke="{trace.error_y.color}" stroke-width="9" opacity="0.3"/>')
    look = f'font-family="{FONT}" font-size="{FONT_SIZE}" fill="{INK}"'
    return f'<svg viewBox="0 0 {width:g} {height:g}" {look}>{"".join(parts)}</svg>'


def _numbers(values: object) -> np.ndarray:
    """Dates become days since 1970."""
    given = np.asarray(values)
    if given.dtype.kind in "MO":
        return given.astype("datetime64[D]").astype(float)
    return given.astype(float)


def _reach(trace: go.Scatter) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high end of each error bar."""
    middle = _numbers(trace.y)
    if trace.error_y.array is None:
        return middle, middle
    return middle - _numbers(trace.error_y.arrayminus), middle + _numbers(trace.error_y.array)


def _round_numbers(low: float, high: float, most: float, smallest: float) -> np.ndarray:
    """Round numbers that span a range, in about `most` steps at most."""
    steps = smallest * np.outer(10 ** np.arange(10), [1, 2, 5]).ravel()
    step = steps[np.argmax((high - low) / steps <= most)]
    return step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)


def _up(chart: go.Figure, pixels: tuple[float, float]) -> _Axis:
    values = np.concatenate([end for trace in chart.data for end in _reach(trace)])
    low, high = np.nanmin(values), np.nanmax(values)
    levels = _round_numbers(low, max(high, low + 0.01), 5, 0.001)
    return _Axis((levels[0], levels[-1]), pixels, {level: number(level, ",g") for level in levels})


def _across(chart: go.Figure, pixels: tuple[float, float]) -> _Axis:
    values = np.concatenate([_numbers(trace.x) for trace in chart.data])
    first, last = values.min(), values.max()
    most = (pixels[1] - pixels[0]) / PX_PER_TICK
    if chart.layout.xaxis.tickformat == "d":
        ticks = {year: f"{year:.0f}" for year in _round_numbers(first, last, most, 1) if first <= year <= last}
    else:
        days = pd.date_range(pd.Timestamp(first, unit="D"), pd.Timestamp(last, unit="D"))
        firsts = days[days.day == 1]
        marked, form = (firsts, "{0:%b}") if len(firsts) > 2 else (days, "{0.day} {0:%b}")
        marked = marked[:: int(np.ceil(len(marked) / most))]
        ticks = dict(zip(_numbers(marked), map(form.format, marked), strict=True))
    margin = max(0.02 * (last - first), 0.5)
    return _Axis((first - margin, last + margin), pixels, ticks)


def _grid(across: _Axis, up: _Axis) -> Iterator[str]:
    left, right = across.pixels
    for level, label in up.ticks.items():
        y = up.at(level)
        yield f'<path d="M{left},{y}H{right}" stroke="{GRID}"/>'
        yield f'<text x="{left - 5}" y="{y + 4}" text-anchor="end">{label}</text>'
    for place, label in across.ticks.items():
        yield f'<text x="{across.at(place)}" y="{up.pixels[0] + LINE}" text-anchor="middle">{label}</text>'


def _up_title(title: str, up: _Axis) -> str:
    place = f"translate({FONT_SIZE},{sum(up.pixels) / 2}) rotate(-90)"
    return f'<text transform="{place}" text-anchor="middle">{_escaped(title)}</text>'


def _marks(trace: go.Scatter, xs: np.ndarray, ys: np.ndarray) -> Iterator[str]:
    known = ~np.isnan(ys)
    places = list(zip(xs[known], ys[known], strict=True))
    points = " ".join(f"{x},{y}" for x, y in places)
    colour = trace.line.color
    if trace.fill == "toself":
        yield f'<polygon points="{points}" fill="{trace.fillcolor}"/>'
    if "lines" in trace.mode:
        dashes = ' stroke-dasharray="5 4"' if trace.line.dash else ""
        stroke = f'stroke="{colour}" stroke-width="{trace.line.width or 2}" stroke-linejoin="round"{dashes}'
        yield f'<polyline points="{points}" fill="none" {stroke}/>'
    if "markers" in trace.mode:
        fill = "#fff" if trace.marker.symbol == "circle-open" else colour
        look = f'r="{(trace.marker.size or 5) / 2 - 0.75}" fill="{fill}" stroke="{colour}" stroke-width="1.5"'
        yield from (f'<circle cx="{x}" cy="{y}" {look}/>' for x, y in places)


def _legend(chart: go.Figure, width: float) -> tuple[list[str], float]:
    """The legend's elements, and where the data can start beneath it."""
    parts: list[str] = []
    x, y = 2.0, LINE / 2
    for trace in chart.data:
        if trace.showlegend is False:
            continue
        needed = KEY_WIDTH + 14 + LETTER_WIDTH * len(trace.name)
        if x + needed > width:
            x, y = 2, y + LINE
        if trace.fill == "toself":
            key = np.array([[0, KEY_WIDTH, KEY_WIDTH, 0], [-5, -5, 5, 5]])
        else:
            key = np.array([[4, KEY_WIDTH - 4], [0, 0]] if "lines" in trace.mode else [[KEY_WIDTH / 2], [0]])
        parts += _marks(trace, x + key[0], y + key[1])
        parts.append(f'<text x="{x + KEY_WIDTH + 4:.1f}" y="{y + 4}">{_escaped(trace.name)}</text>')
        x += needed
    return parts, y + LINE + 4


def _escaped(plotly_text: str) -> str:
    return html.escape(html.unescape(plotly_text))
