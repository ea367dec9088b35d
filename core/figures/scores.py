"""How well the models of an evaluation did."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..data.dataset import YIELD, Dataset
from ..evaluation.result import Evaluation, rows_of
from ..hindcast.family import Key
from ..text import number
from .theme import (
    BLUE,
    DASHED,
    FAMILY_COLOURS,
    GREY,
    OBSERVED,
    VERMILION,
    band,
    figure,
    guide,
    rows_height,
    rows_in_order,
    text,
    whiskers,
    whole_years,
)

FEW_POINTS, MOST_POINTS = 50, 4000
# Told apart by shape too, for print and for colour-blind readers.
FAMILY_SYMBOLS = {"baseline": "x", "apsim": "square", "ml": "diamond", "hybrid": "circle"}
WORST_SKILL_SHOWN = -1.0


def _marker(family: str, size: int = 10) -> dict[str, object]:
    return {"color": FAMILY_COLOURS[family], "symbol": FAMILY_SYMBOLS[family], "size": size}


def leaderboard(evaluation: Evaluation) -> go.Figure:
    """Each model's skill with its interval. A model far worse than the baseline is pinned to the edge."""
    metrics = evaluation.metrics
    chart = figure("Skill against the best baseline (1 is perfect)", height=rows_height(len(metrics)))
    for family, label in evaluation.family_labels.items():
        rows = metrics[metrics["family"] == family]
        shown = rows[["skill_lower", "skill", "skill_upper"]].clip(lower=WORST_SKILL_SHOWN)
        off_scale = rows["skill"] < WORST_SKILL_SHOWN
        upper = shown["skill_upper"].mask(off_scale)
        chart.add_scatter(
            x=shown["skill"],
            y=rows["label"].map(text),
            name=label,
            mode="markers+text",
            marker=_marker(family, 12),
            text=rows["skill"].map(lambda skill: f"  {number(skill, '.1f')}, off the scale").where(off_scale, ""),
            textposition="middle right",
            error_x=whiskers(shown["skill"], shown["skill_lower"], upper, FAMILY_COLOURS[family]),
            customdata=rows[["skill", "rmse"]],
            hovertemplate="%{y}<br>Skill %{customdata[0]:.2f}<br>RMSE %{customdata[1]:.3f} t/ha<extra></extra>",
        )
    chart.add_vline(0, line=DASHED)
    return rows_in_order(chart, metrics["label"].map(text))


def one_to_one(evaluation: Evaluation, key: Key, names: pd.Series, height: int = 400) -> go.Figure:
    rows = evaluation.of(*key)
    ends = np.array([rows[["observed", "predicted"]].min().min(), rows[["observed", "predicted"]].max().max()])
    shown = rows.sample(min(len(rows), MOST_POINTS), random_state=0)
    chart = figure("Observed yield (t/ha)", "Predicted yield (t/ha)", height)
    chart.add_scatter(
        x=shown["observed"],
        y=shown["predicted"],
        mode="markers",
        marker={"color": FAMILY_COLOURS[key[0]], "opacity": 0.6, "size": 6 if len(shown) > FEW_POINTS else 10},
        text=shown["region"].map(names).map(text) + ", " + shown["year"].astype(str),
        hovertemplate="%{text}<br>Observed %{x:.2f}<br>Predicted %{y:.2f}<extra></extra>",
        name=f"{len(shown):,} of {len(rows):,} harvests",
        showlegend=len(shown) < len(rows),
    )
    chart.add_trace(guide(ends, ends, "1:1"))
    if rows["observed"].nunique() > 1:
        line = np.polynomial.Polynomial.fit(rows["observed"], rows["predicted"], 1)
        chart.add_scatter(x=ends, y=line(ends), mode="lines", name="Fitted line", line_color=FAMILY_COLOURS[key[0]])
    return chart


def _representative_lines(chart: go.Figure, evaluation: Evaluation, by_year: pd.DataFrame, column: str) -> go.Figure:
    for family, model in evaluation.representatives.items():
        rows = rows_of(by_year, (family, model)).sort_values("year")
        if rows.empty:
            continue
        chart.add_scatter(
            x=rows["year"],
            y=rows[column],
            name=evaluation.family_labels[family],
            mode="lines+markers",
            marker=_marker(family, 8),
            line_color=FAMILY_COLOURS[family],
        )
    return whole_years(chart).update_layout(hovermode="x unified").update_yaxes(hoverformat=".2f")


def mean_yields(
    evaluation: Evaluation, families: Collection[str] = tuple(FAMILY_COLOURS), height: int = 420
) -> go.Figure:
    """The mean over counties of the observed yield, and of each family's predictions."""
    by_year = evaluation.predictions.groupby(["family", "model", "year"], as_index=False)["predicted"].mean()
    tested = evaluation.of(*evaluation.recommended).groupby("year")["observed"].mean()
    chart = figure("Harvest year", "Mean yield (t/ha)", height)
    _representative_lines(chart, evaluation, by_year[by_year["family"].isin(families)], "predicted")
    look = {"line": {"color": OBSERVED, "width": 4}, "marker_size": 9, "legendrank": 0}
    return chart.add_scatter(x=tested.index, y=tested, name="Observed", mode="lines+markers", **look)


def yearly_error(evaluation: Evaluation) -> go.Figure:
    chart = figure("Harvest year", "RMSE (t/ha)", 420).update_yaxes(rangemode="tozero")
    return _representative_lines(chart, evaluation, evaluation.years, "rmse")


def gain_by_learner(evaluation: Evaluation, gain: pd.DataFrame) -> go.Figure:
    """Each learner's error without and with the crop model's outputs."""
    chart = figure("RMSE (t/ha)", height=rows_height(len(gain), 36))
    gain = gain.assign(label=gain["label"].map(text))
    for row in gain.itertuples():
        chart.add_scatter(
            x=[row.ml_rmse, row.hybrid_rmse], y=[row.label] * 2, mode="lines", line_color=GREY, showlegend=False
        )
    for family in ("ml", "hybrid"):
        label = evaluation.family_labels[family]
        chart.add_scatter(
            x=gain[f"{family}_rmse"], y=gain["label"], mode="markers", marker=_marker(family, 13), name=label
        )
    baseline = evaluation.score("baseline", evaluation.best_baseline)["rmse"]
    chart.add_vline(baseline, line=DASHED, name="Best baseline", showlegend=True)
    return chart.update_yaxes(autorange="reversed").update_xaxes(hoverformat=".3f")


def county_history(dataset: Dataset, evaluation: Evaluation, key: Key, region: str) -> go.Figure:
    observed = dataset.observed[dataset.observed["region"] == region]
    rows = evaluation.of(*key)
    rows = rows[rows["region"] == region].sort_values("year")
    colour = FAMILY_COLOURS[key[0]]
    chart = figure("Harvest year", "Yield (t/ha)", 400)
    chart.add_trace(band(rows["year"], rows["lower"], rows["upper"], colour, f"{evaluation.level:.0%} range"))
    chart.add_scatter(x=observed["year"], y=observed[YIELD], name="Observed", mode="lines+markers", line_color=OBSERVED)
    chart.add_scatter(
        x=rows["year"], y=rows["predicted"], name="Predicted", mode="lines+markers", marker=_marker(key[0], 8)
    )
    chart.add_trace(guide(rows["year"], rows["baseline"], "Best baseline"))
    return whole_years(chart).update_layout(hovermode="x unified").update_yaxes(hoverformat=".2f")


def two_tests(predictions: pd.DataFrame) -> go.Figure:
    """The spread of one model's errors under each test."""
    chart = figure("Observed − predicted (t/ha)", height=280)
    for (test, rows), colour in zip(predictions.groupby("test", sort=False), (VERMILION, BLUE), strict=True):
        shown = rows.sample(min(len(rows), MOST_POINTS), random_state=0)
        chart.add_box(
            x=shown["observed"] - shown["predicted"],
            name=test,
            marker={"color": colour, "size": 4, "opacity": 0.5},
            boxpoints="all",
            pointpos=0,
            jitter=0.7,
        )
    return chart.update_layout(showlegend=False).update_yaxes(autorange="reversed")
