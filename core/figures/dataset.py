"""Figures that describe a dataset."""

from calendar import month_abbr

import pandas as pd
import plotly.graph_objects as go

from ..data.dataset import YIELD, Dataset
from ..data.summary import WEATHER, Summary, yields_by_year
from ..data.variables import CATALOGUE, describe
from ..text import counted
from .maps import DataMap, region_map
from .scales import Gradient
from .theme import (
    GREY,
    OBSERVED,
    PURPLE,
    SEQUENTIAL,
    SKY,
    VERMILION,
    band,
    colour_bar,
    figure,
    guide,
    rows_height,
    rows_in_order,
    signed_grid,
    text,
    whole_years,
)

YEAR_TITLE, YIELD_TITLE = CATALOGUE["year"].title, CATALOGUE[YIELD].title
MOST_NAMED_ROWS = 45
MOST_BARS = 15


def recorded_yields(dataset: Dataset, height: int = 440) -> go.Figure:
    """Each year's mean and spread over counties."""
    years = yields_by_year(dataset)
    chart = figure(YEAR_TITLE, YIELD_TITLE, height=height)
    if dataset.observed["region"].nunique() > 1:
        chart.add_trace(
            band(years["year"], years["low"], years["high"], GREY, text(f"Middle 80% of {dataset.terms.regions}"))
        )
    chart.add_scatter(x=years["year"], y=years["mean"], name="Mean", mode="lines", line={"color": OBSERVED, "width": 3})
    return whole_years(chart).update_layout(hovermode="x unified", yaxis_hoverformat=".2f")


def yield_history(dataset: Dataset, summary: Summary, region: str | None) -> go.Figure:
    """The recorded yields with the trend, and one county with its outliers."""
    years = summary.years
    chart = recorded_yields(dataset)
    chart.add_trace(guide(years["year"], years["trend"], "Trend"))
    if region is not None:
        own = dataset.observed[dataset.observed["region"] == region].set_index("year")[YIELD].reindex(years["year"])
        chart.add_scatter(x=own.index, y=own, name=text(dataset.names[region]), mode="lines+markers", line_color=PURPLE)
        odd = summary.outliers[summary.outliers["region"] == region]
        ring = {"symbol": "circle-open", "size": 16, "color": VERMILION, "line_width": 2}
        chart.add_scatter(x=odd["year"], y=odd[YIELD], name="Outlier", mode="markers", marker=ring)
    return whole_years(chart)


def mean_yield_map(dataset: Dataset, summary: Summary, tiles: bool = False) -> DataMap:
    means = summary.regions.set_index("region")["mean_t_ha"]
    return region_map(dataset, means, Gradient.over(means, "Mean yield (t/ha)"), missing="No yield", tiles=tiles)


def series_history(dataset: Dataset, variable: str, region: str) -> go.Figure:
    """One region's dated values, over the monthly mean of all regions."""
    assert dataset.series is not None
    given = dataset.series.dropna(subset=variable)
    chart = figure("Date", text(describe(variable).title), height=440)
    if given["region"].nunique() > 1:
        usual = given.resample("ME", on="date")[variable].mean()
        label = text(f"Monthly mean of all {dataset.terms.regions}")
        chart.add_scatter(x=usual.index, y=usual, name=label, mode="lines", line_color=GREY)
    own = given[given["region"] == region]
    look = {"mode": "lines+markers", "line_color": PURPLE, "marker_size": 4, "showlegend": True}
    chart.add_scatter(x=own["date"], y=own[variable], name=text(dataset.names[region]), **look)
    return chart.update_layout(yaxis_hoverformat=".3f")


def coverage(dataset: Dataset) -> go.Figure:
    """A cell for each county and year, blank where there is no yield."""
    rows = dataset.observed
    grid = rows.pivot(index="region", columns="year", values=YIELD)
    grid = grid.reindex(columns=range(rows["year"].min(), rows["year"].max() + 1))
    grid = grid.loc[grid.count(axis=1).sort_values(ascending=False, kind="stable").index]
    named = len(grid) <= MOST_NAMED_ROWS
    chart = figure(
        YEAR_TITLE,
        None if named else text(counted(len(grid), dataset.terms.region)),
        min(140 + 19 * len(grid), 900 if named else 560),
    )
    chart.add_heatmap(
        x=grid.columns,
        y=[text(name) for name in dataset.names[grid.index]],
        z=grid.to_numpy("float32"),
        colorscale=list(SEQUENTIAL),
        colorbar=colour_bar(YIELD_TITLE),
        xgap=int(named),
        ygap=int(named),
        hoverongaps=False,
        hovertemplate="%{y}, %{x}: %{z:.2f} t/ha<extra></extra>",
    )
    chart.update_xaxes(showgrid=False, tickformat="d")
    return chart.update_yaxes(type="category", autorange="reversed", showgrid=False, showticklabels=named, ticks="")


def outliers(summary: Summary) -> go.Figure:
    odd, chart = summary.outliers, figure("Expected from place and year (t/ha)", "Reported yield (t/ha)")
    reach = [0, odd[[YIELD, "expected_t_ha"]].max().max() * 1.05]
    chart.add_trace(guide(reach, reach, "As expected"))
    return chart.add_scatter(
        x=odd["expected_t_ha"],
        y=odd[YIELD],
        text=[f"{text(name)}, {year}" for name, year in zip(odd["name"], odd["year"], strict=True)],
        name="Outlier",
        mode="markers",
        marker={"color": VERMILION, "size": 9, "opacity": 0.75},
        hovertemplate="%{text}: %{y:.2f} t/ha<extra></extra>",
    )


def correlations(table: pd.DataFrame) -> go.Figure:
    strongest = table.head(MOST_BARS)
    labels = [text(label) for label in strongest["feature"]]
    chart = figure("Correlation with yield (r)", height=rows_height(len(strongest)))
    for compared, own in strongest.groupby("compared"):
        colour = SKY if compared == "Year to year" else PURPLE
        chart.add_bar(
            x=own["r"],
            y=[text(label) for label in own["feature"]],
            name=text(compared),
            orientation="h",
            marker_color=colour,
        )
    rows_in_order(chart, labels)
    return chart.update_layout(xaxis_range=[-1, 1], xaxis_hoverformat=".2f", showlegend=True, barmode="overlay")


def weather_correlations(monthly: pd.DataFrame) -> go.Figure:
    grid = monthly.pivot(index="variable", columns="month", values="r").reindex(list(WEATHER.values()))
    grid = grid.rename(columns=lambda month: month_abbr[(month - 1) % 12 + 1])
    return signed_grid(grid, "Correlation (r)", x_title="Months up to the harvest", row_px=40)
