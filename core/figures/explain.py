"""Figures of SHAP values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..data.dataset import Dataset
from ..explain.explanation import Explanation
from ..features.catalogue import TREND, titled
from ..text import number, signed
from .features import group_bars, label_rows
from .maps import DataMap, region_map
from .scales import Classes
from .theme import (
    BLUE,
    DIVERGING,
    GREY,
    OBSERVED,
    PALETTE,
    VERMILION,
    colour_bar_above,
    figure,
    rows_height,
    text,
    translucent,
    wrapped,
)

TOP = 12
SPOKES = 8
CONTRIBUTION = "Contribution to the prediction (t/ha)"
IMPORTANCE = "Average contribution (t/ha)"
LOW_TO_HIGH = [BLUE, "#B9BDBA", VERMILION]
RAISES, LOWERS = DIVERGING[-2], DIVERGING[1]
SWARM_BINS = 50


def importance_bars(explanation: Explanation) -> go.Figure:
    return group_bars(explanation.importance.head(TOP), "importance_t_ha", IMPORTANCE)


def group_importance(explanation: Explanation) -> go.Figure:
    return group_bars(explanation.groups, "importance_t_ha", IMPORTANCE).update_layout(showlegend=False)


def _seasons(explanation: Explanation) -> list[str]:
    return [f"{text(name)}, {year}" for name, year in explanation.rows[["name", "year"]].to_numpy()]


def beeswarm(explanation: Explanation) -> go.Figure:
    """A dot for each prediction and feature, coloured by how high the feature's value ranks."""
    top = explanation.importance.head(TOP)
    contributions, values = explanation.contributions[top["feature"]], explanation.values[top["feature"]]
    width = np.ptp(contributions.to_numpy()) / SWARM_BINS or 1.0
    chart = figure(CONTRIBUTION, height=rows_height(len(top), 38))
    for row, name in enumerate(top["feature"]):
        chart.add_scatter(
            x=contributions[name].round(4),
            y=row + _swarm(contributions[name], width),
            mode="markers",
            marker={"color": values[name].rank(pct=True).fillna(0.5), "coloraxis": "coloraxis", "size": 6},
            text=_seasons(explanation),
            customdata=values[name],
            hovertemplate="%{text}<br>value %{customdata:.4~g}: %{x:+.2f} t/ha<extra></extra>",
        )
    bar = colour_bar_above("Feature's value") | {"tickvals": [0.04, 0.96], "ticktext": ["low", "high"]}
    colours = {"colorscale": LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": bar}
    chart.add_vline(0, line={"color": GREY, "width": 1}, layer="below")
    return label_rows(chart, top["label"]).update_layout(showlegend=False, coloraxis=colours)


def _swarm(values: pd.Series, width: float) -> np.ndarray:
    """Offsets that stack dots of about the same value to either side of their row."""
    turn = values.groupby(values // width).cumcount().to_numpy()
    offset = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return (0.4 * offset / max(np.abs(offset).max(), 4)).round(3)


def dependence(explanation: Explanation, feature: str) -> go.Figure:
    entry = explanation.importance.set_index("feature").loc[feature]
    title = "Harvest year" if feature == TREND.name else titled(entry["label"], entry["unit"])
    chart = figure(wrapped(title, 40), CONTRIBUTION).add_scatter(
        x=explanation.values[feature],
        y=explanation.contributions[feature],
        mode="markers",
        marker={"color": translucent(BLUE, 0.6), "size": 8},
        text=_seasons(explanation),
        hovertemplate="%{text}<br>value %{x:.4~g}: %{y:+.2f} t/ha<extra></extra>",
    )
    return chart.add_hline(0, line={"color": GREY, "width": 1}).update_xaxes(zeroline=False)


def waterfall(explanation: Explanation, row: int) -> go.Figure:
    """From the base value to one prediction, the largest contribution first."""
    facts, described = explanation.rows.loc[row], explanation.importance.set_index("feature")
    steps = explanation.contributions.loc[row].sort_values(key=np.abs, ascending=False)
    shown, rest = (steps, steps[:0]) if len(steps) <= TOP else (steps[: TOP - 1], steps[TOP - 1 :])
    labels = [_with_value(described.loc[name], explanation.values.at[row, name]) for name in shown.index]
    sizes = shown.tolist()
    if len(rest):
        labels, sizes = [*labels, f"{len(rest)} other features"], [*sizes, rest.sum()]
    chart = figure("Yield (t/ha)", height=rows_height(len(sizes), 38)).add_waterfall(
        orientation="h",
        base=facts["base"],
        x=sizes,
        y=list(range(len(sizes))),
        text=[signed(size) for size in sizes],
        textposition="outside",
        cliponaxis=False,
        increasing={"marker": {"color": RAISES}},
        decreasing={"marker": {"color": LOWERS}},
        connector={"line": {"color": GREY, "width": 1}},
        hoverinfo="skip",
        showlegend=False,
    )
    marks = {
        "base": ("Base value", GREY, "dot"),
        "predicted": ("Predicted", translucent(BLUE, 0.4), "solid"),
        "observed": ("Observed", OBSERVED, "dash"),
    }
    for column, (name, colour, dash) in marks.items():
        line = {"color": colour, "dash": dash, "width": 2}
        chart.add_scatter(
            x=[facts[column]] * 2,
            y=[-1, len(sizes)],
            mode="lines",
            line=line,
            name=f"{name} {facts[column]:.2f}",
        )
    reach = [*(facts["base"] + np.cumsum([0, *sizes])), facts["observed"]]
    margin = 0.2 * np.ptp(reach) + 0.02
    return label_rows(chart, pd.Series(labels), 38).update_xaxes(range=[min(reach) - margin, max(reach) + margin])


def _with_value(entry: pd.Series, value: float) -> str:
    if np.isnan(value):
        return f"{entry['label']}: missing"
    written = number(value, ".0f" if abs(value) >= 100 else ".3g")
    return f"{entry['label']}: {written} {'' if entry.name == TREND.name else entry['unit']}".strip()


def radar(explanation: Explanation, regions: Sequence[str]) -> go.Figure:
    """Regions on the most important features, each running from its lowest region (centre) to its highest (rim)."""
    spokes = explanation.extremes.head(SPOKES)
    means = explanation.regional.set_index("region")
    low, high = spokes["lowest_value"].to_numpy(), spokes["highest_value"].to_numpy()
    around = [*range(len(spokes)), 0]
    angles = np.linspace(0, 360, len(spokes), endpoint=False)
    chart = figure(height=480)
    for place, region in enumerate(regions):
        values, colour = means.loc[region, spokes["feature"]].to_numpy(dtype=float), PALETTE[place % len(PALETTE)]
        chart.add_scatterpolar(
            r=((values - low) / (high - low))[around],
            theta=angles[around],
            name=text(means.at[region, "name"]),
            fill="toself",
            fillcolor=translucent(colour, 0.12),
            line_color=colour,
            text=[text(_with_value(spokes.iloc[k], values[k])) for k in around],
            hoverinfo="text+name",
            hoveron="points",
        )
    grid = {"gridcolor": translucent(GREY, 0.35), "linecolor": translucent(GREY, 0.35)}
    names = {
        "tickvals": angles,
        "ticktext": [wrapped(label, 16, lines=4) for label in spokes["label"]],
        "tickfont": {"size": 12},
    }
    polar = {
        "bgcolor": "rgba(0,0,0,0)",
        "radialaxis": {"range": [-0.1, 1], "showticklabels": False, "ticks": "", "showline": False, **grid},
        "angularaxis": {"rotation": 90, "direction": "clockwise", **names, **grid},
    }
    margin = {"l": 100, "r": 100, "t": 90, "b": 50}
    return chart.update_layout(polar=polar, showlegend=True, margin=margin, legend={"y": 1.14})


def driver_map(dataset: Dataset, drivers: pd.DataFrame, tiles: bool = False) -> DataMap:
    """Each county's main driver. Beyond the commonest seven, drivers share one colour."""
    by_region = drivers.set_index("region")
    common = list(by_region["label"].value_counts().index[: len(PALETTE) - 1])
    classes = by_region["label"].where(by_region["label"].isin(common), "Another feature")
    palette = dict(zip(common, PALETTE, strict=False))
    if not classes.isin(common).all():
        palette["Another feature"] = GREY
    details = by_region["label"] + by_region["importance_t_ha"].map(" moves its prediction by {:.2f} t/ha".format)
    return region_map(dataset, classes, Classes("Main driver", palette), details=details, tiles=tiles)
