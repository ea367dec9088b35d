"""A saved forecast, with the threshold, areas, commentary and briefing that it had when it was kept."""

from dataclasses import replace

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.figures.briefing import briefing_html
from tiller.core.forecast.bulletin import BulletinSettings
from tiller.core.forecast.outlook import Forecast
from tiller.core.runs.saved import SavedRun
from tiller.pages.parts.common import choices
from tiller.pages.parts.common.kept import OpenedRun

from . import briefing, bulletin, inputs, season

SETTINGS, BRIEFING = "bulletin.json", "briefing.html"


def files(run: SavedRun, dataset: Dataset) -> dict[str, bytes]:
    """What to keep beside a forecast."""
    report = inputs.bulletin(dataset, run.result(Forecast))
    return {SETTINGS: report.settings.model_dump_json().encode(), BRIEFING: briefing_html(report)}


def draw(opened: OpenedRun[Forecast]) -> None:
    kept_settings, kept_briefing = opened.run.folder / SETTINGS, opened.run.folder / BRIEFING
    report = inputs.bulletin(opened.dataset, opened.result)
    if kept_settings.is_file():
        report = replace(report, settings=BulletinSettings.model_validate_json(kept_settings.read_bytes()))
    views = ["Bulletin", "Season so far", "Briefing"] if len(opened.result.so_far) else ["Bulletin", "Briefing"]
    view = choices.view("forecast-view", views)
    if view == "Bulletin":
        bulletin.draw(report, is_saved=True)
    elif view == "Season so far":
        season.draw(report)
    else:
        page = kept_briefing.read_bytes() if kept_briefing.is_file() else briefing_html(report)
        with st.container(horizontal=True, vertical_alignment="center"):
            briefing.downloads(report, page)
        briefing.preview(page)
