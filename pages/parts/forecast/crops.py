"""One summary of the crops that were imported from one table."""

from functools import partial

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.data.siblings import sibling_folders
from tiller.core.data.store import crop_names
from tiller.core.errors import DataError
from tiller.core.figures.briefing import summary_docx, summary_html
from tiller.core.forecast.bulletin import LABELS
from tiller.core.forecast.outlook import forecast
from tiller.core.forecast.summary import CropOutlook, summary_finding, summary_table
from tiller.core.runs.fingerprint import fingerprint
from tiller.pages.parts.common import datasets, running, show

from . import briefing, handing_over, inputs

OWN_LABELS = {
    "crop": "Crop",
    "as_of": "As of",
    "lower": "From",
    "upper": "To",
    "last_year_pct": "Against last year (%)",
}


def siblings() -> list[str]:
    """The keys of the crops that came with the dataset in use, itself among them."""
    keys = {source.path: key for key, source in datasets.sources().items()}
    return [keys[folder] for folder in sibling_folders(datasets.current_path()) if folder in keys]


def draw() -> None:
    family = [datasets.load(key) for key in siblings()]
    outlooks = [_outlook(crop, dataset) for crop, dataset in zip(crop_names(family), family, strict=True)]
    ready = [outlook for outlook in outlooks if outlook is not None]
    if len(ready) < len(outlooks):
        return
    if all(outlook.problem for outlook in ready):
        show.needs(ready[0].problem)
    show.finding(summary_finding(ready))
    show.table(summary_table(ready), "crops", LABELS | OWN_LABELS)
    show.notes("Each crop has the harvest and the as-of date that its own Forecast page shows.")
    page = summary_html(ready)
    with st.container(horizontal=True, vertical_alignment="center"):
        handing_over.at_once("Download the summary", lambda: page, "Crop outlook.html", is_main=True)
        forecasts = fingerprint([outlook.bulletin.forecast for outlook in ready if outlook.bulletin is not None])
        handing_over.for_word(partial(summary_docx, ready), forecasts, "Crop outlook.docx")
    briefing.preview(page)


def _outlook(crop: str, dataset: Dataset) -> CropOutlook | None:
    """None while its forecast is under way."""
    try:
        settings = inputs.settings_of(dataset)
    except DataError as error:
        return CropOutlook(crop, None, str(error))
    result = running.result(
        forecast, dataset, settings, "Forecast", start=True, follows=partial(inputs.shared, dataset)
    )
    return None if result is None else CropOutlook(crop, inputs.bulletin(dataset, result))
