"""Charts of a field's analysis."""

from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..field.findings import side_by_side
from ..field.result import FieldResult
from ..field.settings import MODELS, RANKING_MODELS
from ..field.survey import YIELD
from .theme import (
    BLUE,
    GREEN,
    GREY,
    OBSERVED,
    ORANGE,
    SEQUENTIAL,
    SKY,
    colour_bar,
    figure,
    guide,
    rows_height,
    signed_grid,
    styled,
    text,
    translucent,
    wrapped,
)

MODEL_COLOURS = {"nfir_l": SKY, "nfir_ln": BLUE, "forest": ORANGE, "linear": GREY}
VARIOGRAM_COLOURS = {"spherical": BLUE, "exponential": ORANGE, "gaussian": GREEN}
CURVES_ABREAST = 3
SLANTED_LABEL_ROWS = 3
CONTRIBUTION = "Contribution (% of the variation in yield)"


def _labels(result: FieldResult, layers: pd.Series | list[str]) -> list[str]:
    """Labels for an axis. Properties that would share one keep their own headings."""
    labels = ["Yield" if layer == YIELD else result.variable(layer).label for layer in layers]
    return [text(label if labels.count(label) == 1 else layer) for label, layer in zip(labels, layers, strict=True)]


def contributions(result: FieldResult) -> go.Figure:
    """The three rankings side by side, with the middle 90% of resamples. A model with no skill is left empty."""
    order = list(side_by_side(result)["property"])
    skilled = result.scores.set_index("model")["has_skill"]
    verdicts = [MODELS[model] + ("" if skilled[model] else ": no proven skill") for model in RANKING_MODELS]
    titles = [wrapped(verdict, 10, lines=4) for verdict in verdicts]
    chart = make_subplots(1, len(RANKING_MODELS), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03)
    labels = _labels(result, order)
    for column, model in enumerate(RANKING_MODELS, start=1):
        rows = result.contributions[result.contributions["model"] == model].set_index("property").loc[order]
        shown = rows[["contribution_pct", "lower_pct", "upper_pct"]] * (1 if skilled[model] else np.nan)
        bars = go.Bar(
            x=shown["contribution_pct"],
            y=labels,
            orientation="h",
            marker=_see_through(MODEL_COLOURS[model]),
            hovertemplate="%{y}: %{x:.1f}%<extra></extra>",
        )
        ranges = _ranges(labels, shown["lower_pct"], shown["upper_pct"])
        chart.add_traces([bars, ranges], rows=1, cols=column)
    styled(chart, height=rows_height(len(order)) + 30).update_annotations(font_size=13)
    chart.update_layout(showlegend=False, xaxis2_title=CONTRIBUTION, margin_t=66)
    return chart.update_xaxes(matches="x", automargin=True).update_yaxes(autorange="reversed", type="category", dtick=1)


def _see_through(colour: str) -> dict[str, object]:
    """A bar against which its range still shows, on a light page or a dark one."""
    return {"color": translucent(colour, 0.3), "line": {"color": colour, "width": 2}}


def _ranges(labels: list[str], lower: pd.Series, upper: pd.Series) -> go.Scatter:
    return go.Scatter(
        x=(lower + upper) / 2,
        y=labels,
        mode="markers",
        marker={"opacity": 0},
        error_x={"array": ((upper - lower) / 2).where(upper > lower), "color": GREY, "thickness": 2},
        hoverinfo="skip",
        showlegend=False,
    )


def scores(result: FieldResult) -> go.Figure:
    """R² of the fit beside R² on held-out blocks. A bar below −1 is cut short."""
    rows = result.scores
    labels = [MODELS[model] for model in rows["model"]]
    chart = figure("R²", height=330)
    chart.add_bar(
        x=rows["heldout_r2"],
        y=labels,
        orientation="h",
        width=0.55,
        marker=_see_through(GREEN),
        name="Held-out blocks",
        hovertemplate="%{y}: %{x:.2f}<extra>Held-out blocks</extra>",
    )
    chart.add_trace(_ranges(labels, rows["heldout_r2_lower"], rows["heldout_r2_upper"]))
    chart.add_scatter(
        x=rows["fit_r2"],
        y=labels,
        mode="markers",
        marker={"color": OBSERVED, "size": 12, "symbol": "diamond"},
        name="Fitted rows (flatters)",
        hovertemplate="%{y}: %{x:.2f}<extra>Fitted rows</extra>",
    )
    lowest = float(np.clip(rows["heldout_r2_lower"].fillna(0).min() - 0.03, -1, 0))
    return chart.update_xaxes(range=[lowest, 1.03]).update_yaxes(autorange="reversed")


def held_out(result: FieldResult, model: str) -> go.Figure:
    unit = f" ({text(result.yield_unit)})" if result.yield_unit else ""
    chart, rows = figure(f"Observed yield{unit}", f"Predicted yield{unit}", height=330), result.samples
    ends = [rows[YIELD].min(), rows[YIELD].max()]
    chart.add_scatter(
        x=rows[YIELD],
        y=rows[f"predicted_{model}"],
        mode="markers",
        marker={"color": MODEL_COLOURS[model], "opacity": 0.7},
        name=f"{MODELS[model]}, each sample held out",
        customdata=rows["block"],
        hovertemplate="Block %{customdata}: observed %{x:.4g}, predicted %{y:.4g}<extra></extra>",
    )
    return chart.add_trace(guide(ends, ends, "1:1"))


def responses(result: FieldResult, properties: list[str]) -> go.Figure:
    """Predicted yield against each property, on one yield axis so that the sizes of the effects compare."""
    lines = ceil(len(properties) / CURVES_ABREAST)
    chart = make_subplots(
        lines, CURVES_ABREAST, shared_yaxes="all", vertical_spacing=0.42 / lines, horizontal_spacing=0.07
    )
    styled(chart, height=60 + 250 * lines)
    curves = dict(list(result.responses.groupby(["property", "model"])))
    skilled = result.scores.set_index("model")["has_skill"]
    for number, name in enumerate(properties):
        place = {"row": number // CURVES_ABREAST + 1, "col": number % CURVES_ABREAST + 1}
        for model in (model for model in RANKING_MODELS if skilled[model]):
            chart.add_scatter(
                x=curves[name, model]["value"],
                y=curves[name, model]["predicted"],
                mode="lines",
                line={"color": MODEL_COLOURS[model], "width": 3, "dash": "dot" if model == "nfir_l" else "solid"},
                name=MODELS[model],
                legendgroup=model,
                showlegend=number == 0,
                **place,
            )
        chart.update_xaxes(
            title={"text": wrapped(result.variable(name).title, 14, lines=3), "font_size": 12},
            automargin=True,
            zeroline=False,
            **place,
        )
    title = f"Predicted yield ({text(result.yield_unit)})" if result.yield_unit else "Predicted yield"
    return chart.update_yaxes(title=title, automargin=True, col=1)


def variogram(result: FieldResult, layer: str) -> go.Figure:
    """The sample variogram and the three fitted models, of which the one used for the map is drawn solid."""
    unit, summary = result.variable(layer).unit, result.layers.set_index("layer").loc[layer]
    chart = figure("Distance between points (m)", text(f"Semivariance, ({unit})²" if unit else "Semivariance"))
    bins = result.variogram_bins[result.variogram_bins["layer"] == layer]
    chart.add_scatter(
        x=bins["distance_m"],
        y=bins["semivariance"],
        mode="markers",
        marker={"color": OBSERVED, "size": 10},
        name="Measured",
        customdata=bins["pairs"],
        hovertemplate="%{x:.0f} m: %{y:.3g}, from %{customdata:,} pairs<extra></extra>",
    )
    for model, curve in result.variogram_curves[result.variogram_curves["layer"] == layer].groupby("model", sort=False):
        used = model == summary["model"]
        chart.add_scatter(
            x=curve["distance_m"],
            y=curve["semivariance"],
            mode="lines",
            line={"color": VARIOGRAM_COLOURS[model], "width": 3 if used else 1.5, "dash": "solid" if used else "dot"},
            name=model.capitalize() + (" (used)" if used else ""),
        )
    if summary["model"] == "none":
        chart.add_trace(guide([0, bins["distance_m"].max()], [summary["sill"]] * 2, "No structure (used)"))
    return chart.update_xaxes(rangemode="tozero").update_yaxes(rangemode="tozero")


def correlations(result: FieldResult) -> go.Figure:
    matrix = result.correlations.set_index("layer")
    labels = _labels(result, list(matrix.index))
    chart = signed_grid(matrix.set_axis(labels).set_axis(labels, axis=1), "Correlation (r)", reach=1)
    return chart.update_layout(height=rows_height(len(labels) + SLANTED_LABEL_ROWS, 32))


def seasons(result: FieldResult) -> go.Figure:
    """Each model's contributions in each season. A season is blank, or absent, if a model cannot predict it."""
    order = list(side_by_side(result)["property"])
    names = list(result.seasons.loc[result.seasons["has_skill"], "season"].unique())
    titles = [MODELS[model] for model in RANKING_MODELS]
    chart = make_subplots(len(titles), 1, shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.09)
    shown = result.seasons.assign(value=result.seasons["contribution_pct"].where(result.seasons["has_skill"]))
    for row, model in enumerate(RANKING_MODELS, start=1):
        matrix = shown[shown["model"] == model].pivot(index="season", columns="property", values="value")
        chart.add_heatmap(
            z=matrix.loc[names, order].to_numpy(),
            x=_labels(result, order),
            y=[text(name) for name in names],
            coloraxis="coloraxis",
            xgap=1,
            ygap=1,
            texttemplate="%{z:.0f}",
            hoverongaps=False,
            hovertemplate="%{y}, %{x}: %{z:.1f}%<extra></extra>",
            row=row,
            col=1,
        )
    styled(chart, height=180 + len(titles) * (45 + 22 * len(names)))
    chart.update_layout(
        coloraxis={"colorscale": list(SEQUENTIAL), "cmin": 0, "colorbar": colour_bar("Contribution (%)")}
    )
    chart.update_xaxes(type="category", tickangle=-55, automargin=True, showgrid=False, dtick=1)
    return chart.update_yaxes(autorange="reversed", type="category", showgrid=False, dtick=1)
