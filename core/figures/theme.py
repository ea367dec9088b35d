"""The look that all Plotly figures share. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ..text import number

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, GREY = "#56B4E9", "#CC79A7", "#D9C91E", "#8A8F8C"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW, GREY)

FAMILY_COLOURS = {"baseline": GREY, "apsim": ORANGE, "ml": BLUE, "hybrid": GREEN}
OBSERVED = "#000000"
DASHED = {"color": GREY, "dash": "dash", "width": 1.5}

SEQUENTIAL = ("#FDF6C9", "#C7E3A0", "#78C39A", "#35969B", "#27619A", "#1F3170")
DIVERGING = ("#8C4A0A", "#D9A24E", "#F4F1E8", "#63B0C4", "#0B5484")
"""Brown for less than expected, blue for more."""

FEWEST_YEARS_UNMARKED = 7
SMALLEST_REACH = 0.3
COLOUR_BAR_PX = 50


def figure(x_title: str | None = None, y_title: str | None = None, height: int = 380) -> go.Figure:
    return styled(go.Figure(), x_title, y_title, height)


def styled(chart: go.Figure, x_title: str | None = None, y_title: str | None = None, height: int = 380) -> go.Figure:
    """Text and grid colours are left to the page, so that a figure reads in both light and dark."""
    return chart.update_layout(
        template="none",
        height=height,
        colorway=PALETTE,
        font={"size": 14},
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None, "font": {"size": 13}},
        xaxis={"title": x_title, "automargin": True, "tickfont": {"size": 13}},
        yaxis={"title": y_title, "automargin": True, "tickfont": {"size": 13}},
    )


def text(words: object) -> str:
    """Users' words for a label or a hover box, where Plotly would otherwise read tags and %{...}."""
    return html.escape(str(words), quote=False).replace("%{", "%&#123;")


def translucent(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def band(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str, name: str) -> go.Scatter:
    """A shaded range, such as a prediction interval."""
    x, lower, upper = np.asarray(x), np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
    known = ~(np.isnan(lower) | np.isnan(upper))
    return go.Scatter(
        x=np.concatenate([x[known], x[known][::-1]]),
        y=np.concatenate([upper[known], lower[known][::-1]]),
        mode="none",
        fill="toself",
        fillcolor=translucent(colour),
        name=name,
        hoverinfo="skip",
    )


def whiskers(middle: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str) -> dict[str, Any]:
    """A trace's `error_x` or `error_y`."""
    middle, lower, upper = (np.asarray(values, dtype=float) for values in (middle, lower, upper))
    return {"array": upper - middle, "arrayminus": middle - lower, "color": colour, "width": 0}


def guide(x: ArrayLike, y: ArrayLike, name: str) -> go.Scatter:
    """A dashed reference line, such as 1:1."""
    return go.Scatter(x=x, y=y, mode="lines", line=DASHED, name=name)


def rows_height(rows: int, row_px: int = 28) -> int:
    """The height of a figure that lists one thing on each row."""
    return max(240, 130 + row_px * rows)


def rows_in_order(chart: go.Figure, labels: Iterable[str]) -> go.Figure:
    """Name every row, from the top down, whichever trace it is in."""
    return chart.update_yaxes(type="category", categoryorder="array", categoryarray=list(labels)[::-1], dtick=1)


def whole_years(chart: go.Figure) -> go.Figure:
    """For years along x. Left to itself, Plotly marks a short record at half years."""
    years = {year for trace in chart.data for year in trace.x}
    is_short = max(years, default=0) - min(years, default=0) < FEWEST_YEARS_UNMARKED
    return chart.update_xaxes(tickformat="d", dtick=1 if is_short else None)


def colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right", "font": {"size": 14}}, "thickness": 12, "outlinewidth": 0}


def colour_bar_above(title: str) -> dict[str, Any]:
    """For a figure whose rows have names, which leave no room at its side on a phone."""
    place = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1.01, "yanchor": "bottom"}
    size = {"lenmode": "pixels", "len": 220, "thickness": 10, "outlinewidth": 0}
    return {"title": {"text": title, "side": "top", "font": {"size": 13}}, **place, **size}


def wrapped(label: str, width: int = 34, lines: int = 2) -> str:
    """Users' words, or a long label, on a few short lines."""
    return "<br>".join(map(text, textwrap.wrap(label, width, max_lines=lines, placeholder="…")))


def signed_grid(
    grid: pd.DataFrame, title: str, reach: float | None = None, x_title: str | None = None, row_px: int = 28
) -> go.Figure:
    """A table of correlations or errors, coloured out to ±`reach`. Its labels must have been through `text`."""
    values = grid.to_numpy(dtype=float)
    reach = reach or max(SMALLEST_REACH, np.abs(np.nan_to_num(values)).max(initial=0))
    chart = figure(x_title, height=rows_height(len(grid), row_px) + COLOUR_BAR_PX).add_heatmap(
        z=values.round(2) + 0.0,
        x=list(grid.columns),
        y=list(grid.index),
        zmin=-reach,
        zmax=reach,
        colorscale=list(DIVERGING),
        colorbar=colour_bar_above(title),
        xgap=2,
        ygap=2,
        text=grid.map(lambda value: "" if pd.isna(value) else number(value)).to_numpy(),
        texttemplate="%{text}",
        hoverongaps=False,
        hovertemplate="%{y}<br>%{x}<br>%{z:.2f}<extra></extra>",
    )
    chart.update_xaxes(type="category", showgrid=False)
    return chart.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)
