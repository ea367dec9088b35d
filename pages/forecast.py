"""This season's forecast: its bulletin, its skill by issue date, scenarios and the briefing."""

import streamlit as st

from core.forecast.bulletin import Bulletin, BulletinSettings, last_saved
from core.forecast.outlook import forecast
from pages.parts import choices, datasets, evaluation, forecast_inputs, forecast_views, running, show, visitor
from pages.parts.choices import Choices

VIEWS = {
    "Bulletin": forecast_views.bulletin,
    "Skill by issue date": forecast_views.skill,
    "Scenarios": forecast_views.what_if,
    "Briefing": forecast_views.briefing,
}

show.heading("Forecast", "This season's yield, how sure it is, what would change it, and two pages to hand over.")
dataset = datasets.current()
show.simulated(dataset.simulated)

with st.container(horizontal=True, vertical_alignment="bottom"):
    settings = forecast_inputs.season(dataset)
    chosen = Choices(BulletinSettings, f"{dataset.fingerprint}-{settings.year}")
    view = choices.view("forecast-view", VIEWS)

result = running.result(forecast, dataset, settings, "Forecast", start=True)
if result is None:
    evaluation.offer_defaults(dataset)
    st.stop()
VIEWS[view](Bulletin(dataset, result, chosen.settings, last_saved(visitor.workspace(), result)), chosen)
