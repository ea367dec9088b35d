"""Figures of a calibration."""

from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..calibration.calibrate import FITTED, Calibration
from ..calibration.comparison import ScreenComparison
from ..calibration.observations import OBSERVABLES
from ..calibration.settings import METHODS
from ..features.catalogue import titled
from .theme import (
    BLUE,
    GREEN,
    GREY,
    OBSERVED,
    ORANGE,
    PALETTE,
    band,
    figure,
    guide,
    rows_height,
    styled,
    text,
    translucent,
    whiskers,
    wrapped,
)

MOST_TRACE_POINTS = 400
MOST_PAIR_DRAWS = 600


def _titles(result: Calibration, width: int) -> dict[str, str]:
    titles = {row.parameter: titled(row.label, row.unit) for row in result.parameters.itertuples()}
    return {parameter: wrapped(title, width, lines=3) for parameter, title in titles.items()}


def season_curve(result: Calibration, season: str, variable: str) -> go.Figure:
    """A season before and after calibration, with the predictive band over the measurements."""
    curve, seen = (
        rows[(rows["season"] == season) & (rows["variable"] == variable)]
        for rows in (result.curves, result.predictions)
    )
    seen = seen[seen["seasons"] == FITTED].dropna(subset="date")
    chart = figure(None, OBSERVABLES[variable].title)
    chart.add_trace(band(curve["date"], curve["lower"], curve["upper"], BLUE, "90% band"))
    chart.add_trace(guide(curve["date"], curve["default"], "Before"))
    chart.add_scatter(
        x=curve["date"], y=curve["calibrated"], mode="lines", line={"color": BLUE, "width": 3}, name="After"
    )
    marker = {"color": OBSERVED, "size": 10}
    return chart.add_scatter(x=seen["date"], y=seen["observed"], mode="markers", marker=marker, name="Measured")


def against_observed(result: Calibration, seasons: str, variable: str) -> go.Figure:
    rows = result.predictions[(result.predictions["seasons"] == seasons) & (result.predictions["variable"] == variable)]
    title = OBSERVABLES[variable].title
    chart = figure(f"{title}, measured", "Modelled")
    values = rows[["observed", "default", "calibrated"]].to_numpy()
    ends = [0.9 * np.nanmin(values), 1.1 * np.nanmax(values)]
    chart.add_trace(guide(ends, ends, "1:1"))
    markers = {
        "Before": ("default", {"color": GREY, "size": 12, "symbol": "circle-open"}),
        "After": ("calibrated", {"color": BLUE, "size": 9, "opacity": 0.8}),
    }
    for name, (column, marker) in markers.items():
        hover = {"hovertext": rows["season"].map(text), "hovertemplate": "%{hovertext}<br>%{x:,.4~r} → %{y:,.4~r}"}
        chart.add_scatter(x=rows["observed"], y=rows[column], mode="markers", marker=marker, name=name, **hover)
    return chart


def parameter_ranges(result: Calibration) -> go.Figure:
    """Each parameter's default, calibrated value and 90% interval, placed between its bounds."""
    table = result.parameters[::-1]
    span = table["maximum"] - table["minimum"]
    place = {name: (table[name] - table["minimum"]) / span for name in ("default", "calibrated", "lower", "upper")}
    labels = table["label"].map(text)
    chart = figure(None, None, rows_height(len(table), 36))
    bars = whiskers(place["calibrated"], place["lower"], place["upper"], BLUE)
    for name, legend, style in (
        ("default", "Default", {"marker": {"color": GREY, "size": 12, "symbol": "diamond-open"}}),
        ("calibrated", "Calibrated, with 90% interval", {"marker": {"color": BLUE, "size": 12}, "error_x": bars}),
    ):
        hover = {"customdata": table[name], "hovertemplate": "%{customdata:.4~r}"}
        chart.add_scatter(x=place[name], y=labels, mode="markers", name=legend, **style, **hover)
    return chart.update_xaxes(
        range=[-0.16, 1.16], tickvals=[0, 1], ticktext=["Lower<br>bound", "Upper<br>bound"], tickangle=0, showgrid=True
    )


def traces(result: Calibration) -> go.Figure:
    """Each chain's path. The shaded half is warm-up, and is discarded."""
    chains, titles = result.chains, _titles(result, 22)
    step = max(1, chains["iteration"].max() // MOST_TRACE_POINTS)
    shown = chains[chains["iteration"] % step == 0]
    rows = ceil(len(titles) / 2)
    grid = make_subplots(rows, 2, subplot_titles=list(titles.values()), vertical_spacing=0.45 / rows)
    for number, name in enumerate(titles):
        cell = {"row": number // 2 + 1, "col": number % 2 + 1}
        for chain, own in shown.groupby("chain"):
            line = {"color": PALETTE[(chain - 1) % len(PALETTE)], "width": 1}
            look = {"line": line, "opacity": 0.7, "name": f"Chain {chain}", "showlegend": False}
            grid.add_scatter(x=own["iteration"], y=own[name], **look, **cell)
    warm_up = chains.loc[chains["warm_up"], "iteration"].max()
    grid.add_vrect(0, warm_up, fillcolor=translucent(GREY, 0.15), line_width=0)
    grid.layout.shapes[0].update(name="Warm-up, discarded. Each colour is a chain", showlegend=True)
    styled(grid, height=90 + 190 * rows).update_annotations(font_size=13)
    grid.update_layout(showlegend=True, margin_t=50, legend={"yref": "container", "y": 0, "yanchor": "bottom"})
    return grid.update_xaxes(title="Iteration", row=rows).update_yaxes(automargin=True)


def pairs(result: Calibration) -> go.Figure:
    """The posterior draws of every pair of parameters. A thin slanted cloud is a pair that trades off.

    Columns are numbered as the rows are.
    """
    kept, titles = result.chains[~result.chains["warm_up"]], _titles(result, 18)
    draws, names = kept.sample(min(len(kept), MOST_PAIR_DRAWS), random_state=0), list(titles)
    grid = make_subplots(len(names), len(names), shared_xaxes=True, horizontal_spacing=0.03, vertical_spacing=0.015)
    for row, across in enumerate(names, 1):
        grid.add_histogram(x=kept[across], nbinsx=25, marker_color=BLUE, hoverinfo="skip", row=row, col=row)
        for column, name in enumerate(names[: row - 1], 1):
            marker = {"color": BLUE, "size": 3, "opacity": 0.35}
            grid.add_scatter(
                x=draws[name], y=draws[across], mode="markers", marker=marker, name="", row=row, col=column
            )
    styled(grid, height=max(320, 120 + 115 * len(names))).update_layout(showlegend=False)
    grid.update_yaxes(showticklabels=False, automargin=True).update_xaxes(automargin=True, nticks=3)
    for number, name in enumerate(names, 1):
        title = {"text": f"{number}. {titles[name]}", "font": {"size": 12}}
        grid.update_xaxes(title=title | {"text": f"No. {number}"}, row=len(names), col=number)
        grid.update_yaxes(title=title, showticklabels=number > 1, row=number, col=1)
    return grid


def front(result: Calibration) -> go.Figure:
    fitted = result.scores[result.scores["seasons"] == FITTED].set_index("variable")
    labels = result.parameters.set_index("parameter")["label"].map(text)
    chart = figure("Yield RMSE (kg/ha)", "Leaf area index RMSE (m²/m²)", 440)
    chart.add_scatter(
        x=result.front["yield_rmse_kg_ha"],
        y=result.front["lai_rmse"],
        mode="lines+markers",
        line={"color": GREEN, "shape": "hv"},
        name="Best trade-offs",
        hovertext=[
            "<br>".join(f"{labels[name]}: {row[name]:.4g}" for name in labels.index)
            for _, row in result.front.iterrows()
        ],
    )
    markers = {
        "Before": ("rmse_before", {"color": GREY, "size": 20, "symbol": "circle-open", "line_width": 2}),
        "Calibrated": ("rmse_after", {"color": BLUE, "size": 13}),
    }
    for name, (column, marker) in markers.items():
        x, y = fitted.loc[["yield_kg_ha", "lai"], column]
        chart.add_scatter(x=[x], y=[y], mode="markers", marker=marker, name=name)
    return chart


def screens(result: ScreenComparison, seasons: str) -> go.Figure:
    """The change in each variable's error with the set that each method chose."""
    scores: pd.DataFrame = result.scores[result.scores["seasons"] == seasons]
    chart = figure(None, f"Change in RMSE, seasons {seasons} (%)")
    for (screen, label), colour in zip(METHODS.items(), (BLUE, ORANGE), strict=True):
        own = scores[scores["screen"] == screen]
        variables = [OBSERVABLES[name].label for name in own["variable"]]
        chart.add_bar(x=variables, y=own["rmse_change_pct"], name=f"Chosen by {label}", marker_color=colour)
    return chart
