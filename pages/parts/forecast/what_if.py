"""Scenarios: the forecast under another climate or management."""

from typing import Any

import pandas as pd
import streamlit as st

from tiller.core.crop.parameters import CULTIVARS
from tiller.core.crop.suitability import why_not_grown
from tiller.core.data.dataset import Dataset
from tiller.core.figures import forecast as figures
from tiller.core.figures.maps import region_map
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.outlook import Forecast
from tiller.core.forecast.scenario_words import as_now, beyond_training, engine_label
from tiller.core.forecast.scenarios import (
    LEVERS,
    Change,
    ScenarioSettings,
    possible_levers,
    scenario_finding,
    scenarios,
    why_no_scenarios,
)
from tiller.core.runs.analysis import Options
from tiller.pages.parts.common import choices, running, show
from tiller.pages.parts.common.choices import ChosenSettings
from tiller.pages.parts.common.mirror import Widget
from tiller.pages.parts.crop_model.scenario_picker import cultivar_label

from . import own_unit
from .bulletin import draw_map

FIRST_CHANGE = Change(warming_c=2)
DRIER = Change(rain_change_pct=-20)


class WhatIf(Options):
    change: Change = FIRST_CHANGE
    whole_season: bool = True


@st.cache_resource(max_entries=16, show_spinner=False)
def _as_now(_dataset: Dataset, _result: Forecast, key: str) -> dict[str, str]:
    return as_now(_dataset, _result)


def _ask(bulletin: Bulletin, levers: list[str]) -> WhatIf:
    """Only the `levers` can be moved. Where they are not all on offer, there is no crop model."""
    chosen = ChosenSettings(WhatIf, bulletin.dataset.id)
    possible = set(Change.model_fields) if levers == list(LEVERS) else set(levers)
    change = Change(**chosen.settings.change.model_dump(include=possible))
    if change != chosen.settings.change:
        chosen.set("change", DRIER if change == Change() and "rain_change_pct" in levers else change)

    def ask(widget: Widget, name: str, label: str = "", **options: object) -> None:
        chosen.ask(widget, label or LEVERS[name].title, f"change.{name}", disabled=name not in possible, **options)

    now = _as_now(bulletin.dataset, bulletin.forecast, bulletin.forecast.fingerprint) if levers == list(LEVERS) else {}

    def as_it_is(name: str) -> str:
        return f"Now: {now[name]}" if now else "As now"

    with st.container(border=True):
        warming, rain, sowing = st.columns(3, gap="medium")
        ask(warming.slider, "warming_c", min_value=-3.0, max_value=6.0, step=0.5, format="%+.1f")
        ask(rain.slider, "rain_change_pct", min_value=-60.0, max_value=60.0, step=5.0, format="%+.0f")
        later = f"Sowing, days later than {now['sowing_shift_days']}" if now else ""
        ask(sowing.slider, "sowing_shift_days", later, min_value=-45, max_value=45, step=5, format="%+d")
        co2, nitrogen, irrigation, cultivar = st.columns(4)
        empty: dict[str, Any] = {"value": None, "format": "%.0f"}
        limits: dict[str, Any] = {"min_value": 200.0, "max_value": 1500.0, "step": 50.0}
        ask(co2.number_input, "co2_ppm", placeholder=as_it_is("co2_ppm"), **limits, **empty)
        limits = {"min_value": 0.0, "max_value": 1000.0, "step": 20.0}
        ask(nitrogen.number_input, "nitrogen_kg_ha", placeholder=as_it_is("nitrogen_kg_ha"), **limits, **empty)
        kinds = {"none": "Rainfed", "automatic": "Fully irrigated"}
        unset = {"index": None, "placeholder": as_it_is("irrigation")}
        ask(irrigation.selectbox, "irrigation", "Irrigation", options=kinds, **unset)
        unset = {"index": None, "placeholder": as_it_is("cultivar")}
        ask(cultivar.selectbox, "cultivar", "Cultivar", options=list(CULTIVARS), format_func=cultivar_label, **unset)
        if reason := why_not_grown(bulletin.dataset):
            show.notes(f"The other changes need the crop model. {reason}")
        if bulletin.forecast.harvested:
            return chosen.settings.changed(whole_season=True)
        scopes = {True: "A whole season", False: "The rest of this one"}
        hint = "The rest of this season keeps the weather observed so far. CO₂ and management always apply from sowing."
        chosen.ask(st.radio, "The weather changes for", "whole_season", options=scopes, horizontal=True, help=hint)
    return chosen.settings


def draw(report: Bulletin) -> None:
    if reason := why_no_scenarios(report.dataset):
        show.needs(reason)
    levers = possible_levers(report.dataset)
    chosen, data = _ask(report, levers), (report.dataset, report.forecast)
    settings = ScenarioSettings(changes=(chosen.change,), whole_season=chosen.whole_season)
    with st.container():
        if (result := running.result(scenarios, data, settings, "Run the scenario", start=True)) is None:
            return
        show.finding(scenario_finding(result, report.weights, numbers=report.in_own_unit))
        if beyond := beyond_training(result):
            st.warning(show.plain(beyond), icon=":material/explore_off:")
        left, right = st.columns(2, gap="medium")
        with left:
            show.section(f"Change in each {report.terms.region}")
            changes = result.change_pct(1)
            scale = figures.change_scale(changes)
            draw_map(
                report,
                lambda tiles: region_map(report.dataset, changes, scale, missing="Not forecast", tiles=tiles),
                "scenario-change",
            )
        with right:
            show.section("Chances")
            show.chart(figures.probabilities(result, report), "scenario-chances")
        show.notes(engine_label(result))

    show.section("One change at a time")
    titles = {name: LEVERS[name].title for name in levers}
    lever = choices.pick("Response to", "forecast-lever", titles, levers[0], width=280)
    curve = running.result(scenarios, data, settings.along(lever), "Draw the curve", start=True, title="Response curve")
    if curve is not None:
        show.chart(figures.response(curve, lever, report.weights), "response-curve")
        show.notes(engine_label(curve))
    with st.expander("The scenario as a table"):
        table = pd.DataFrame(
            {"before": result.of(0).mean(axis=1), "after": result.of(1).mean(axis=1), "change": changes}
        )
        labels = {
            "name": report.labels["name"],
            "before": "No change ({unit})",
            "after": "Scenario ({unit})",
            "change": "Change (%)",
        }
        table = table.assign(name=report.dataset.names).reset_index()
        own_unit.table(table, "scenario", labels, ("before", "after"), report.in_own_unit)
    show.how_to_read(
        """
- The harvest is grown once in each earlier year's weather as it was, and once with your changes. The difference is
  applied to the bulletin's forecast, so with no change you see that figure.
- Inside the **training range**, which holds nine in ten past seasons, the response is learnt from real yields.
  Beyond it, and for CO₂ and management, it is the crop model's: trust its direction more than its size, above all
  when it is not calibrated.
- **Chances** include the weather and the model's usual error, but not doubt about the response itself.
"""
    )
