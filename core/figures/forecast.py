"""Figures of a forecast, of its skill through the season, and of scenarios."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..data.terms import Terms
from ..forecast.bulletin import OUTLOOKS, RANGE, Bulletin
from ..forecast.issues import Issued, issue_table
from ..forecast.numbers import Numbers
from ..forecast.ranges import chance_below
from ..forecast.scenarios import LEVERS, Scenarios
from ..forecast.skill import Skill
from ..text import capitalised
from .maps import DataMap, region_map
from .scales import Classes, Gradient
from .theme import (
    DIVERGING,
    FAMILY_COLOURS,
    GREY,
    OBSERVED,
    band,
    figure,
    guide,
    rows_height,
    text,
    translucent,
    whiskers,
    whole_years,
    wrapped,
)

FORECAST, CROP_MODEL = FAMILY_COLOURS["hybrid"], FAMILY_COLOURS["apsim"]
LOSS, GAIN = DIVERGING[1], DIVERGING[3]
OUTLOOK = Classes("Against the five-year average", dict(zip(OUTLOOKS, DIVERGING, strict=True)))
SMALLEST_REACH_PCT, SMALLEST_REACH_T_HA = 10, 0.2
MAP_HEIGHT = 500


def _total_yield(terms: Terms, numbers: Numbers) -> str:
    return text(f"Yield of all {terms.regions} ({numbers.unit})")


def _line(x: object, y: object, name: str, colour: str, mode: str = "lines+markers") -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, mode=mode, line={"color": colour}, yhoverformat=".2f")


def outlook(bulletin: Bulletin, numbers: Numbers = Numbers()) -> go.Figure:
    """The total's past yields and its forecast, in the unit of `numbers`."""
    years, year = bulletin.history["year"], bulletin.forecast.year
    past = bulletin.history[["observed", "trend"]] / numbers.size_t_ha
    total = bulletin.total.filter([*RANGE, "trend", "observed"]).astype(float) / numbers.size_t_ha
    chart = figure("Harvest year", text(f"Yield ({numbers.unit})"), height=MAP_HEIGHT)
    chart.add_trace(_line(years, past["observed"], "Harvested", OBSERVED))
    chart.add_trace(guide([*years, year], [*past["trend"], total["trend"]], "Trend"))
    reach = whiskers([total["predicted"]], [total["lower"]], [total["upper"]], FORECAST)
    forecast = _line(
        [year], [total["predicted"]], f"Forecast, {bulletin.forecast.settings.level:.0%} range", FORECAST, "markers"
    )
    chart.add_trace(forecast.update(marker_size=13, error_y={**reach, "thickness": 3, "width": 7}))
    if "observed" in total:
        actual = _line([year], [total["observed"]], f"Harvested in {year}", OBSERVED, "markers")
        chart.add_trace(actual.update(marker={"symbol": "circle-open", "size": 9, "line_width": 2}))
    return whole_years(chart)


def outlook_map(bulletin: Bulletin, tiles: bool = False) -> DataMap:
    """Each region's forecast against its five-year average."""
    counties, numbers = bulletin.counties, bulletin.in_own_unit
    written = counties[RANGE].map(numbers.bare)
    details = written["predicted"] + f" {numbers.unit} (" + written["lower"] + " to " + written["upper"] + ")"
    return region_map(
        bulletin.dataset, counties["outlook"], OUTLOOK, details=details, missing="Not forecast", tiles=tiles
    )


def issues(issued: list[Issued], numbers: Numbers = Numbers()) -> go.Figure:
    """The total from one issue of a harvest to the next, in the unit of `numbers`."""
    table = issue_table(issued)
    days, yields = pd.to_datetime(table["day"]), table[RANGE] / numbers.size_t_ha
    reach = whiskers(yields["predicted"], yields["lower"], yields["upper"], FORECAST)
    line = _line(days, yields["predicted"], "Forecast and range", FORECAST)
    chart = figure("As of", text(f"Yield ({numbers.unit})"))
    chart.add_trace(line.update(marker_size=10, error_y={**reach, "thickness": 2, "width": 6}))
    return chart.update_xaxes(tickformat="%-d %b", tickvals=days)


def drivers(bulletin: Bulletin, numbers: Numbers = Numbers()) -> go.Figure:
    """What each of the main drivers adds to the total, in the unit of `numbers`."""
    effects, unit = bulletin.main_drivers[::-1] / numbers.size_t_ha, text(numbers.unit)
    bars = go.Bar(
        x=effects,
        y=[wrapped(name) for name in effects.index],
        orientation="h",
        marker_color=np.where(effects < 0, LOSS, GAIN),
        hovertemplate="%{y}: %{x:+.2f} " + unit + "<extra></extra>",
    )
    chart = figure(f"Effect on the total ({unit})", height=rows_height(len(effects), 38))
    reach = max(1.1 * effects.abs().max(), SMALLEST_REACH_T_HA / numbers.size_t_ha)
    return chart.add_trace(bars).update_layout(margin_t=10, xaxis_range=[-reach, reach]).update_yaxes(type="category")


def errors_by_date(skill: Skill, scope: str, numbers: Numbers = Numbers()) -> go.Figure:
    """The error on each issue date beside that of the best rival, in the unit of `numbers`."""
    scores = skill.of(scope)
    errors = scores[["rmse", "baseline_rmse", "change_lower", "change_upper"]] / numbers.size_t_ha
    ends = [errors["baseline_rmse"] + errors[f"change_{end}"] for end in ("lower", "upper")]
    rival = capitalised(skill.rival(scope).removeprefix("the "))
    chart = figure("Issue date", text(f"Typical error (RMSE, {numbers.unit})"))
    chart.add_trace(_line(scores["issued"], errors["rmse"], "Forecast", FORECAST))
    chart.add_trace(guide(scores["issued"], errors["baseline_rmse"], rival))
    chart.add_trace(band(scores["issued"], ends[0], ends[1], FORECAST, "Doubt about the gap (90%)"))
    return chart.update_xaxes(type="category").update_yaxes(rangemode="tozero")


def season_replay(skill: Skill, year: int, numbers: Numbers = Numbers()) -> go.Figure:
    """How the forecast of one year's total moved and narrowed, in the unit of `numbers`."""
    rows = skill.predictions.query("scope == 'total' and year == @year")
    issued = rows["issued"]
    yields = rows[[*RANGE, "observed", "trend"]] / numbers.size_t_ha
    chart = figure("Issue date", _total_yield(skill.terms, numbers))
    chart.add_trace(band(issued, yields["lower"], yields["upper"], FORECAST, f"{skill.level:.0%} range"))
    chart.add_trace(_line(issued, yields["predicted"], "Forecast", FORECAST))
    chart.add_trace(_line(issued, yields["observed"], "Harvested", OBSERVED, "lines"))
    chart.add_trace(guide(issued, yields["trend"], "Trend"))
    return chart.update_xaxes(type="category")


def change_scale(changes_pct: pd.Series) -> Gradient:
    """Never so narrow that a small change looks like a disaster."""
    scale = Gradient.around_zero(changes_pct, "Change in yield (%)")
    return replace(scale, low=min(scale.low, -SMALLEST_REACH_PCT), high=max(scale.high, SMALLEST_REACH_PCT))


def probabilities(result: Scenarios, bulletin: Bulletin) -> go.Figure:
    """The chance that the total reaches each yield in the owner's unit, given the weather and the model's error."""
    numbers = bulletin.in_own_unit
    totals = [result.total(case, bulletin.weights) for case in (0, 1)]
    both, reach = np.concatenate(totals), 2.5 * bulletin.error_sd
    yields = np.linspace(max(both.min() - reach, 0), both.max() + reach, 120)
    chart = figure(_total_yield(bulletin.terms, numbers), "Chance of at least this yield (%)", height=MAP_HEIGHT)
    for total, name, colour in zip(totals, ("No change", "Scenario"), (GREY, FORECAST), strict=True):
        members = pd.DataFrame(np.tile(total, (len(yields), 1)))
        chance_pct = 100 * (1 - chance_below(members, bulletin.error_sd, yields))
        chart.add_trace(_line(yields / numbers.size_t_ha, chance_pct, name, colour, "lines"))
    return chart.update_layout(hovermode="x unified").update_xaxes(hoverformat=".2f").update_traces(yhoverformat=".0f")


def response(result: Scenarios, lever: str, weights: pd.Series) -> go.Figure:
    """The total's change along one lever, as Tiller gives it and as the crop model alone would."""

    def changes_pct(column: str) -> pd.DataFrame:
        before = result.total(0, weights, column)
        after = pd.DataFrame([result.total(case, weights, column) for case in range(1, len(result.cases))])
        return 100 * (after - before) / before.mean()

    values, changes = [getattr(change, lever) for change in result.cases[1:]], changes_pct("predicted")
    chart = figure(LEVERS[lever].title, "Change in yield (%)")
    chart.add_trace(
        band(values, changes.quantile(0.1, axis=1), changes.quantile(0.9, axis=1), FORECAST, "8 years in 10")
    )
    chart.add_trace(_line(values, changes.mean(axis=1), "Expected", FORECAST))
    if result.has_crop_model:
        alone = _line(values, changes_pct("simulated").mean(axis=1), "Crop model alone", CROP_MODEL, "lines")
        chart.add_trace(alone.update(line_dash="dot"))
    if lever in result.trained:
        shade = {"fillcolor": translucent(GREY, 0.12), "line_width": 0, "layer": "below"}
        chart.add_vrect(
            *result.trained[lever], annotation_text="Training range", annotation_position="top left", **shade
        )
    return chart


def scenario_totals(result: Scenarios) -> go.Figure:
    """The total in each earlier year's weather, unchanged and under each change."""
    chart = figure(None, "Yield (t/ha)")
    for case, change in enumerate(result.cases):
        chart.add_box(y=result.total(case, result.weights), name=text(change.label), boxpoints="all", showlegend=False)
    return chart
