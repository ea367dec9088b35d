"""A chart as it goes on paper: on white, in dark ink, at a set width."""

from typing import Any

import plotly.graph_objects as go

from .paper import FONT, GRID, INK, PX_PER_MM, RULE

_AXIS = {"gridcolor": GRID, "zerolinecolor": "#bbbbbb", "linecolor": RULE, "title": {"standoff": 8}}
TEMPLATE = {
    "layout": {
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": {"family": FONT, "color": INK},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def for_paper(chart: go.Figure, width_mm: float) -> dict[str, Any]:
    """The chart's `data` and `layout` for plotly.js. The chart itself is left as it is."""
    figure = chart.to_dict()
    layout = figure["layout"]
    layout["template"] = TEMPLATE
    layout["width"] = round(width_mm * PX_PER_MM)
    layout.setdefault("height", 400)
    return figure
