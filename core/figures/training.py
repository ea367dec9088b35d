"""How the models of an evaluation were trained: the splits, the ensembles' weights and the features relied on."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.result import Evaluation, rows_of
from ..hindcast.family import Key
from ..models.registry import label_of
from .features import label_rows
from .theme import FAMILY_COLOURS, PURPLE, SKY, VERMILION, YELLOW, figure, rows_height, text, whole_years

ROLES = {
    "train": ("Trained on", SKY),
    "validation": ("Sets weights and ranges", YELLOW),
    "test": ("Tested on", VERMILION),
    "both": ("Some rows of each", PURPLE),
}
MOST_SPLITS = 40
MOST_REGIONS = 60
UPRIGHT_NAMES_PX = 60
CELL = 0.65
"""A cell's share of its row's height."""


def splits(evaluation: Evaluation, axis: str, names: pd.Series) -> go.Figure:
    """One row for each split, and one cell for each year or county."""
    rows = evaluation.splits[evaluation.splits["axis"] == axis]
    rows = rows[rows["split"].isin(rows["split"].unique()[:MOST_SPLITS])]
    if axis == "region":
        rows = rows[rows["value"].isin(rows["value"].unique()[:MOST_REGIONS])]
    is_yearly = axis == "year"
    places = rows["value"].astype(int) if is_yearly else rows["value"].map(names).map(text)
    roles = rows["role"].mask(rows["warm_up"] & (rows["role"] == "test"), "validation")
    row, labels = pd.factorize(rows["label"])
    height = rows_height(len(labels), 24) + (0 if is_yearly else UPRIGHT_NAMES_PX)
    chart = figure("Harvest year" if is_yearly else None, height=height)
    for role, (name, colour) in ROLES.items():
        chosen = (roles == role).to_numpy()
        if chosen.any():
            # Bars, unlike markers, narrow with the figure, and so never cover each other.
            cells = {"base": row[chosen] - CELL / 2, "y": np.full(chosen.sum(), CELL), "hoverinfo": "x+name"}
            chart.add_bar(x=places[chosen], marker_color=colour, name=name, width=0.85, **cells)
    label_rows(chart, pd.Series(labels)).update_layout(showlegend=True, barmode="overlay")
    return whole_years(chart) if is_yearly else chart.update_xaxes(type="category", categoryorder="category ascending")


def ensemble_weights(evaluation: Evaluation, key: Key) -> go.Figure:
    rows = rows_of(evaluation.weights, key)
    chart = figure("First test year", "Weight in the ensemble", 340)
    for member, shares in rows.groupby(["member", "year"], sort=False)["weight"].mean().groupby("member", sort=False):
        chart.add_bar(x=shares.index.get_level_values("year"), y=shares, name=text(label_of(str(member))))
    return whole_years(chart).update_layout(barmode="stack").update_yaxes(tickformat=".0%")


def importance(rows: pd.DataFrame, family: str) -> go.Figure:
    top = rows.nlargest(15, "rmse_increase")[::-1]
    chart = figure("Rise in RMSE when the feature is shuffled (t/ha)", height=rows_height(len(top)))
    return chart.add_bar(
        x=top["rmse_increase"], y=top["label"].map(text), orientation="h", marker_color=FAMILY_COLOURS[family]
    )
