"""The season so far: maps against the normal, and this season's curves among those of earlier ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..features.catalogue import titled
from ..forecast.bulletin import Bulletin
from ..forecast.season_findings import period_rows, wording
from ..forecast.season_record import HEAT, RAIN, is_greenness
from ..text import number
from .maps import DataMap, region_map
from .scales import Gradient
from .theme import BLUE, DIVERGING, GREEN, GREY, PURPLE, VERMILION, band, figure, guide, text

COLD_TO_WARM = ("#0B5484", "#63B0C4", "#F4F1E8", "#EE9A6A", "#A82A12")
BROWN_TO_GREEN = ("#8C4A0A", "#D9A24E", "#F4F1E8", "#5FB5A0", "#00614A")
RECORDS = {1: "The highest on record", -1: "The lowest on record", 0: ""}
RAIN_REACH_PCT = 100
LEAST_SERIES_REACH_PCT = 20
LEAST_HEAT_REACH_C = 2


@dataclass(frozen=True)
class _Departures:
    """From the normal, by region, on a scale that is never so narrow that a small one looks like a disaster."""

    values: pd.Series
    unit: str
    reach: float
    colours: tuple[str, ...]


def _departures(variable: str, rows: pd.DataFrame) -> _Departures:
    gaps = rows["value"] - rows["normal"]
    if variable == HEAT:
        return _Departures(gaps, "°C", max(np.ceil(gaps.abs().max()), LEAST_HEAT_REACH_C), COLD_TO_WARM)
    percent = 100 * gaps / rows["normal"].where(rows["normal"] > 0)
    if variable == RAIN:
        return _Departures(percent, "%", RAIN_REACH_PCT, DIVERGING)
    if is_greenness(variable):
        reach = max(LEAST_SERIES_REACH_PCT, 10 * np.ceil(percent.abs().quantile(0.95) / 10))
        return _Departures(percent, "%", reach, BROWN_TO_GREEN)
    return _Departures(gaps / rows["spread"].where(rows["spread"] > 0), "standard deviations", 3, DIVERGING)


def normal_map(bulletin: Bulletin, variable: str, period: str, tiles: bool = False) -> DataMap:
    """One variable against each region's normal for one period."""
    rows, words = period_rows(bulletin, variable, period), wording(variable)
    departures = _departures(variable, rows)
    scale = Gradient(f"Against normal ({departures.unit})", -departures.reach, departures.reach, departures.colours)
    normals = rows["normal"].map(lambda normal: number(normal, words.form))
    details = rows["value"].map(words.value) + " against " + normals + ". " + rows["record"].map(RECORDS)
    return region_map(
        bulletin.dataset, departures.values, scale, details=details, missing="Not forecast, or no data", tiles=tiles
    )


def _curve_title(variable: str) -> str:
    words = wording(variable)
    return titled("Rain, added up" if variable == RAIN else words.label, words.unit)


def season_curve(bulletin: Bulletin, variable: str) -> go.Figure:
    """All regions together."""
    rows = bulletin.forecast.curves
    rows = rows[rows["variable"] == variable]
    colour = {RAIN: BLUE, HEAT: VERMILION}.get(variable, GREEN if is_greenness(variable) else PURPLE)
    chart = figure(None, text(_curve_title(variable)), height=320)
    chart.add_trace(band(rows["date"], rows["lowest"], rows["highest"], GREY, "Past seasons"))
    chart.add_trace(guide(rows["date"], rows["normal"], "Normal"))
    now = rows.dropna(subset="value")
    mode = "lines" if len(now) > 1 else "markers"
    line = {"color": colour, "width": 3}
    chart.add_scatter(x=now["date"], y=now["value"], name=str(bulletin.forecast.year), mode=mode, line=line)
    return chart.update_xaxes(tickformat="%b", dtick="M2" if len(rows) > 6 else "M1", hoverformat="%-d %b")
