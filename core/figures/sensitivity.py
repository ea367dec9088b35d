"""Figures of a sensitivity analysis."""

import pandas as pd
import plotly.graph_objects as go

from ..calibration.findings import output_unit
from ..calibration.sensitivity import Sensitivity
from .theme import BLUE, DASHED, GREY, SKY, figure, rows_height, rows_in_order, text, wrapped

VERDICTS = {True: ("Sensitive", BLUE), False: ("Not sensitive", GREY)}


def morris_plane(result: Sensitivity, output: str) -> go.Figure:
    """μ* against σ. The line is the mean μ*, to the right of which a parameter counts as sensitive."""
    rows = result.indices[result.indices["output"] == output]
    unit = f" ({output_unit(output)})" if output_unit(output) else ""
    chart = figure(f"μ*: mean effect{unit}", f"σ: how the effect varies{unit}")
    for sensitive, part in rows.groupby("sensitive"):
        name, colour = VERDICTS[bool(sensitive)]
        chart.add_scatter(
            x=part["mu_star"],
            y=part["sigma"],
            name=name,
            mode="markers+text" if sensitive else "markers",
            marker={"color": colour, "size": 13 if sensitive else 9},
            text=[text(row.code or row.label) for row in part.itertuples()],
            textposition="top center",
            cliponaxis=False,
            hovertext=part["label"].map(text),
            hovertemplate="%{hovertext}<br>μ* %{x:.3~r}, σ %{y:.3~r}<extra></extra>",
        )
    chart.add_vline(rows["mu_star"].mean(), line=DASHED, annotation_text="Mean μ*", annotation_position="top left")
    return chart.update_yaxes(range=[-0.05 * rows["sigma"].max(), 1.2 * rows["sigma"].max()])


def ranking(result: Sensitivity, output: str) -> go.Figure:
    """Morris's μ*, or EFAST's first-order and total index, for each parameter."""
    morris = result.method == "morris"
    rows = result.indices[result.indices["output"] == output].sort_values("mu_star" if morris else "total")
    names = [f"{row.label} ({row.code})" if row.code else row.label for row in rows.itertuples()]
    labels = pd.Series([wrapped(name, 34, lines=3) for name in names], rows.index)
    unit = f" ({output_unit(output)})" if output_unit(output) else ""
    title = f"μ*: mean effect{unit}" if morris else "Share of the variance"
    chart = rows_in_order(figure(title, None, max(380, rows_height(len(rows), 34))), labels[::-1])
    if morris:
        for sensitive, part in rows.groupby("sensitive"):
            name, colour = VERDICTS[bool(sensitive)]
            chart.add_bar(x=part["mu_star"], y=labels[part.index], orientation="h", marker_color=colour, name=name)
        return chart.update_layout(barmode="overlay", showlegend=True)
    for column, legend, colour in (("total", "Total, with interactions", SKY), ("first_order", "Alone", BLUE)):
        spread = {"array": rows[f"{column}_sd"], "color": GREY} if f"{column}_sd" in rows else None
        chart.add_bar(x=rows[column], y=labels, orientation="h", marker_color=colour, name=legend, error_x=spread)
    return chart.update_xaxes(tickformat=".0%", tickangle=0)
