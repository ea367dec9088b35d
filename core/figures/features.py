"""Figures of feature screening and the Pareto search."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..features.catalogue import GROUPS
from ..features.selection import SCREEN_LABELS
from ..selection.result import Selection
from ..text import number
from .theme import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    YELLOW,
    figure,
    rows_height,
    signed_grid,
    text,
    translucent,
    wrapped,
)

BROWN = "#8C4A0A"
GROUP_COLOURS = dict(zip(GROUPS, (BLUE, BROWN, VERMILION, YELLOW, PURPLE, GREY, SKY, ORANGE, GREEN), strict=True))
STAGE_COLOURS = {"searched": GREEN, "eliminated": ORANGE, "screened out": GREY}
MOST_BARS = 25
SIGNIFICANT = 0.05


def label_rows(chart: go.Figure, labels: pd.Series, width: int = 34) -> go.Figure:
    """Names the rows 0, 1, 2… from the top. Rows are numbered because two features may share a label."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [wrapped(label, width) for label in labels]}
    return chart.update_yaxes(range=[len(labels) - 0.4, -0.6], showgrid=False, zeroline=False, **ticks)


def ranked_bars(
    labels: pd.Series, values: pd.Series, kinds: pd.Series, colours: Mapping[str, str], x_title: str
) -> go.Figure:
    """Horizontal bars in the given order, coloured by kind."""
    chart = figure(x_title, height=rows_height(len(labels), 32))
    for kind, colour in colours.items():
        rows = np.flatnonzero(kinds == kind)
        if not len(rows):
            continue
        chart.add_bar(
            x=values.iloc[rows],
            y=rows,
            orientation="h",
            width=0.72,
            name=kind,
            marker_color=colour,
            customdata=[text(label) for label in labels.iloc[rows]],
            hovertemplate="%{customdata}: %{x:.3f}<extra></extra>",
        )
    return label_rows(chart, labels).update_layout(barmode="overlay", showlegend=True)


def group_bars(table: pd.DataFrame, column: str, x_title: str) -> go.Figure:
    """`ranked_bars` of a table with a `label` and a `group`."""
    colours = {GROUPS[group]: colour for group, colour in GROUP_COLOURS.items()}
    return ranked_bars(table["label"], table[column], table["group"].map(GROUPS), colours, x_title)


def pareto_front(sizes: pd.DataFrame, marked: int | None = None, members: pd.DataFrame | None = None) -> go.Figure:
    """The best subset of each size. `sizes` may be a finished search's, or the preview of one that is running."""
    chart = figure("Number of features", "R² on held-out years", height=420)
    names = {} if members is None else members.groupby("n_features")["label"].agg(lambda s: "<br>".join(map(text, s)))

    def points(rows: pd.DataFrame, column: str, name: str, mode: str, **style: object) -> None:
        chart.add_scatter(
            x=rows["n_features"].tolist(),
            y=rows[column].tolist(),
            name=name,
            mode=mode,
            customdata=[names.get(size, "") for size in rows["n_features"]],
            hovertemplate="<b>%{x} features: R² %{y:.3f}</b><br>%{customdata}<extra></extra>",
            unselected={"marker": {"opacity": 1}},
            **style,
        )

    front, behind = sizes[sizes["on_front"]], sizes[~sizes["on_front"]]
    points(front, "score", "Pareto front", "lines+markers", marker={"size": 15, "color": BLUE})
    points(behind, "score", "Best of its size", "markers", marker={"size": 12, "color": SKY})
    if "later_r2" in sizes:
        style = {"marker": {"size": 9, "color": ORANGE, "symbol": "diamond"}, "line": {"dash": "dot"}}
        points(sizes, "later_r2", "Later years, never searched", "lines+markers", **style)
    if marked:
        shade = {"fillcolor": translucent(GREEN, 0.16), "line_width": 0, "layer": "below"}
        chart.add_vrect(marked - 0.35, marked + 0.35, name="Chosen subset", showlegend=True, **shade)
    return chart.update_xaxes(dtick=1, showgrid=False).update_layout(showlegend=True, hovermode="closest")


def screening_bars(selection: Selection) -> go.Figure:
    ranked = selection.screening.dropna(subset="importance").head(MOST_BARS)
    colours = {stage.capitalize(): colour for stage, colour in STAGE_COLOURS.items()}
    stages = ranked["stage"].str.capitalize()
    return ranked_bars(ranked["label"], ranked["importance"], stages, colours, SCREEN_LABELS[selection.screen])


def frequency_bars(selection: Selection) -> go.Figure:
    shown = selection.frequency.query("on_front > 0").head(MOST_BARS)
    chart = group_bars(shown, "on_front", "Share of the front's subsets")
    return chart.update_xaxes(tickformat=".0%", range=[0, 1.02])


def _starred(r: float, p: float) -> str:
    if np.isnan(r):
        return ""
    return f"{number(r)}*" if p < SIGNIFICANT else number(r)


def correlation_map(selection: Selection, size: int) -> go.Figure:
    """Clustered correlations of one subset. Columns are numbered as the rows are; a star marks p < 0.05."""
    pairs = selection.correlations[selection.correlations["n_features"] == size]
    r, p, first, second = (pairs[column].to_numpy().reshape(size, size) for column in ("r", "p", "first", "second"))
    cell = np.vectorize(_starred)
    hover = np.vectorize(lambda a, b, r, p: f"{text(a)}<br>{text(b)}<br>r = {number(r)}, p = {p:.2g}")
    numbers = range(1, size + 1)
    rows = [wrapped(f"{row}. {label}") for row, label in zip(numbers, first[:, 0], strict=True)]
    return signed_grid(pd.DataFrame(r, rows, numbers), "Correlation (r)", reach=1, row_px=38).update_traces(
        text=np.where(np.eye(size, dtype=bool), "", cell(r, p)),
        hovertext=hover(first, second, r, p),
        hovertemplate="%{hovertext}<extra></extra>",
    )
