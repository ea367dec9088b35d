"""A chart as it goes on paper: on white, in dark ink, at a set width. `printing.js` then makes its words fit."""

from typing import Any

import plotly.graph_objects as go

from .maps import DataMap
from .paper import FONT, GRID, INK, PX_PER_MM, RULE

Figure = go.Figure | DataMap

USUAL_HEIGHT_PX = 400
_AXIS = {
    "gridcolor": GRID,
    "zerolinecolor": "#bbbbbb",
    "linecolor": RULE,
    "automargin": True,
    "tickfont": {"size": 13},
    "ticklabelstandoff": 3,
    "title": {"standoff": 8, "font": {"size": 14}},
}
TEMPLATE = {
    "layout": {
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": {"family": FONT, "color": INK},
        "legend": {"maxheight": 5000},  # beyond this many pixels, it would scroll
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
    layout.setdefault("height", USUAL_HEIGHT_PX)
    return figure
