"""One summary of the crops that were imported from one table."""

from functools import partial

import streamlit as st

from tiller.core.data.about import About
from tiller.core.data.dataset import Dataset
from tiller.core.data.siblings import sibling_folders
from tiller.core.data.store import crop_names
from tiller.core.errors import DataError
from tiller.core.figures.briefing import summary_docx, summary_html
from tiller.core.forecast.bulletin import LABELS
from tiller.core.forecast.numbers import Numbers
from tiller.core.forecast.outlook import forecast
from tiller.core.forecast.summary import CropOutlook, summary_finding, summary_table
from tiller.core.runs.fingerprint import fingerprint
from tiller.core.text import capitalised
from tiller.pages.parts.common import datasets, running, show

from . import briefing, handing_over, inputs, own_unit

OWN_LABELS = {
    "crop": "Crop",
    "as_of": "As of",
    "lower": "From",
    "upper": "To",
    "last_year_pct": "Against last year (%)",
}
YIELDS = ("predicted", "lower", "upper", "change")


def siblings() -> list[str]:
    """The keys of the crops that came with the dataset in use, itself among them."""
    keys = {source.path: key for key, source in datasets.sources().items()}
    return [keys[folder] for folder in sibling_folders(datasets.current_path()) if folder in keys]


def draw() -> None:
    family, unopened = _opened(siblings())
    outlooks = [_outlook(crop, dataset) for crop, dataset in zip(crop_names(family), family, strict=True)]
    ready = [outlook for outlook in outlooks if outlook is not None]
    if len(ready) < len(outlooks):
        return
    ready += unopened
    if all(outlook.problem for outlook in ready):
        show.needs(ready[0].problem)
    show.finding(summary_finding(ready))
    _table(ready)
    show.notes("Each crop has the harvest and the as-of date that its own Forecast page shows.")
    page = summary_html(ready)
    with st.container(horizontal=True, vertical_alignment="center"):
        handing_over.at_once("Download the summary", lambda: page, "Crop outlook.html", is_main=True)
        forecasts = fingerprint([outlook.bulletin.forecast for outlook in ready if outlook.bulletin is not None])
        handing_over.for_word(partial(summary_docx, ready), forecasts, "Crop outlook.docx")
    briefing.preview(page)


def _opened(keys: list[str]) -> tuple[list[Dataset], list[CropOutlook]]:
    """The datasets that open, and the problem of each that does not."""
    family, unopened = [], []
    for key in keys:
        try:
            family.append(datasets.load(key))
        except DataError as error:
            folder = datasets.sources()[key].path
            unopened.append(CropOutlook(About.at(folder).crop or folder.name, None, str(error)))
    return family, unopened


def _table(outlooks: list[CropOutlook]) -> None:
    """In the owner's unit, if all the crops have the same. The weight of a bushel differs between them."""
    rows = summary_table(outlooks)
    numbers = {one.crop: one.bulletin.in_own_unit for one in outlooks if one.bulletin is not None}
    if len({own.unit for own in numbers.values()}) > 1:
        numbers = dict.fromkeys(numbers, Numbers())
    sizes_t_ha = rows["crop"].map({crop: own.size_t_ha for crop, own in numbers.items()})
    known = LABELS | OWN_LABELS
    labels = {column: known.get(column, capitalised(column)).replace("t/ha", "{unit}") for column in rows.columns}
    own_unit.table(rows, "crops", labels, YIELDS, next(iter(numbers.values())), sizes_t_ha)


def _outlook(crop: str, dataset: Dataset) -> CropOutlook | None:
    """None while its forecast is under way."""
    try:
        settings = inputs.settings_of(dataset)
        heading = st.empty()
        follows = partial(inputs.shared, dataset)
        result = running.result(forecast, dataset, settings, "Forecast", start=True, follows=follows)
        if result is not None:
            return CropOutlook(crop, inputs.bulletin(dataset, result))
    except DataError as error:
        return CropOutlook(crop, None, str(error))
    heading.markdown(f"**{show.plain(capitalised(crop))}**")
    problem = running.why_stopped(forecast, dataset, settings)
    return CropOutlook(crop, None, problem) if problem else None
