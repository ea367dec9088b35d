"""This season's forecast: its bulletin, the season so far, the briefing, issues, skill by date and scenarios."""

import streamlit as st

from tiller.core.forecast.outlook import forecast
from tiller.core.forecast.skill import forecast_skill
from tiller.pages.parts.common import changes, choices, datasets, evaluation, kept, running, show
from tiller.pages.parts.forecast import briefing, bulletin, crops, inputs, issues, saved, season, skill, update, what_if

VIEWS = {
    "Bulletin": bulletin.draw,
    "Season so far": season.draw,
    "Briefing": briefing.draw,
    "Issues": issues.draw,
    "Skill by issue date": skill.draw,
    "Scenarios": what_if.draw,
}
ALL_CROPS = "All crops"

purpose = "This season's yield, how sure it is, what would change it, and a briefing to hand over."
show.heading("Forecast", purpose, kept.caveat(forecast, forecast_skill))
kept.stand_in_with_places(forecast, saved.draw)
kept.stand_in(forecast_skill, skill.scores)

dataset = datasets.current()
with st.container():
    update.news()
with st.container(horizontal=True, vertical_alignment="bottom"):
    settings = inputs.season(dataset)
    update.button(dataset)
view = choices.view("forecast-view", [*VIEWS, ALL_CROPS] if len(crops.siblings()) > 1 else VIEWS)
evaluation.show_changes(dataset, only=inputs.SHARED)
chosen = inputs.bulletin_settings(dataset, settings.year)
changes.draw(chosen, dataset.names.to_dict(), only=["threshold_t_ha", "areas_ha"])

if view == ALL_CROPS:
    crops.draw()
    st.stop()
result = running.result(forecast, dataset, settings, "Forecast", start=True, follows=lambda: inputs.shared(dataset))
if result is not None:
    VIEWS[view](inputs.bulletin(dataset, result))
