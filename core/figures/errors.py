"""What is left over after a prediction: its shape, what it goes with, and its pattern in space."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.moran import ALL_YEARS, CLUSTERS, NO_CLUSTER, Moran
from ..evaluation.residuals import Residuals
from ..evaluation.result import rows_of
from ..hindcast.family import Key
from ..models.registry import label_of
from ..text import capitalised, number
from .scales import Classes
from .theme import (
    BLUE,
    DIVERGING,
    FAMILY_COLOURS,
    GREY,
    VERMILION,
    figure,
    guide,
    signed_grid,
    text,
    whole_years,
    wrapped,
)

MOST_FEATURES = 20

CLUSTER_COLOURS = Classes(
    "Local clusters",
    {
        CLUSTERS[True, True]: DIVERGING[4],
        CLUSTERS[True, False]: DIVERGING[3],
        NO_CLUSTER: DIVERGING[2],
        CLUSTERS[False, True]: DIVERGING[1],
        CLUSTERS[False, False]: DIVERGING[0],
    },
)


def normal_quantiles(result: Residuals, key: Key) -> go.Figure:
    rows = rows_of(result.quantiles, key)
    ends = [rows["expected"].min(), rows["expected"].max()]
    chart = figure("Residual expected of a bell curve (t/ha)", "Residual (t/ha)", 400)
    chart.add_scatter(
        x=rows["expected"], y=rows["observed"], mode="markers", marker_color=FAMILY_COLOURS[key[0]], name="Residuals"
    )
    return chart.add_trace(guide(ends, ends, "Bell curve"))


def error_correlations(result: Residuals, family: str, against: str) -> go.Figure:
    """The features that go most closely with the errors of a family's learners."""
    rows = result.correlations[result.correlations["family"] == family]
    grid = rows.pivot_table(index="label", columns="model", values=against, sort=False)
    grid = grid.loc[grid.abs().mean(axis=1).nlargest(MOST_FEATURES).index]
    grid = grid.rename(index=wrapped, columns=lambda model: text(label_of(model)))
    return signed_grid(grid, "Correlation (r)", row_px=34)


def moran_scatter(result: Moran, year: str) -> go.Figure:
    rows = result.of(year).dropna(subset="lag")
    chart = figure(text(f"{capitalised(result.terms.region)}'s residual (standardised)"), "Mean of its neighbours", 400)
    for cluster, group in rows.groupby("cluster"):
        colour = GREY if cluster == NO_CLUSTER else CLUSTER_COLOURS.palette[str(cluster)]
        chart.add_scatter(
            x=group["standardised"],
            y=group["lag"],
            mode="markers",
            marker={"color": colour, "size": 9 if len(rows) < 200 else 4},
            name=cluster,
            text=group["name"].map(text),
            hovertemplate="%{text}<extra></extra>",
        )
    ends = np.array([rows["standardised"].min(), rows["standardised"].max()])
    slope = result.period(year)["moran_i"]
    line = rows["lag"].mean() + slope * ends
    return chart.add_scatter(
        x=ends, y=line, mode="lines", line_color=VERMILION, name=f"Slope = Moran's I = {number(slope)}"
    )


def _years(result: Moran) -> pd.DataFrame:
    rows = result.periods[result.periods["year"] != ALL_YEARS]
    return rows.assign(year=rows["year"].astype(int))


def moran_by_year(result: Moran) -> go.Figure:
    rows = _years(result)
    chart = figure("Harvest year", "Moran's I", 400)
    clear = rows["p"] <= result.alpha
    for chosen, name, colour in ((clear, f"Clear pattern (p ≤ {result.alpha:g})", BLUE), (~clear, "Not clear", GREY)):
        chart.add_bar(x=rows["year"][chosen], y=rows["moran_i"][chosen], name=name, marker_color=colour)
    return whole_years(chart).update_layout(barmode="overlay", showlegend=True)


def mean_error_by_year(result: Moran) -> go.Figure:
    rows = _years(result)
    colours = np.where(rows["mean_residual"] > 0, DIVERGING[3], DIVERGING[1])
    chart = figure("Harvest year", "Mean residual (t/ha)", 280)
    return whole_years(chart.add_bar(x=rows["year"], y=rows["mean_residual"], marker_color=colours))
