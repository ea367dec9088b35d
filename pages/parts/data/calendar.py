"""The dataset's crop calendar, and the boxes that correct it. Corrections go into the evaluation's settings."""

from typing import Any

import pandas as pd
import streamlit as st

from tiller.core.crop.assumptions import MONTH_DAYS, Assumptions, CropSettings, day_and_month
from tiller.core.crop.dataset_calendar import DatasetCalendar, dataset_calendar, date_range, phase_dates
from tiller.core.crop.suitability import stored_output_notes, uses_stored_output
from tiller.core.data.dataset import Dataset
from tiller.pages.parts.common import choices, evaluation, show
from tiller.pages.parts.common.mirror import mirror

ALL = ""
DATES = {"sowing": "Sowing", "harvest": "Harvest"}
HEADINGS = {**DATES, "sowing_source": "Sowing is", "harvest_source": "Harvest is", "season_days": "Season (days)"}


@st.cache_data(max_entries=32, show_spinner="Working out the calendar")
def _calendar(fingerprint: str, settings: str, _dataset: Dataset) -> DatasetCalendar:
    return dataset_calendar(_dataset, CropSettings.model_validate_json(settings))


def draw(dataset: Dataset) -> None:
    chosen = evaluation.settings_for(dataset)
    crop = chosen.settings.features.crop
    calendar = _calendar(dataset.fingerprint, crop.model_dump_json(), dataset)
    if calendar.regions.empty:
        show.info("A crop calendar says which weather belongs to each harvest. This dataset has no weather or series.")
        return
    show.sentence(calendar.finding)
    names = dataset.names[calendar.regions["region"]].sort_values().to_dict()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        region = choices.pick("Correct for", f"calendar-{dataset.id}", {ALL: f"All {dataset.terms.regions}", **names})
        shown = calendar.regions if region == ALL else calendar.regions[calendar.regions["region"] == region]
        own = crop.assumptions if region == ALL else dict(crop.regions).get(region, Assumptions())
        for name in DATES:
            _date_box(dataset, region, name, getattr(own, name), date_range(shown, name))
        undo: dict[str, Any] = {"on_click": chosen.update, "args": (CropSettings.without_dates, "features.crop")}
        st.button("Undo my dates", icon=":material/undo:", disabled=crop == crop.without_dates(), **undo)
    show.notes("Grey dates are assumed. Choose one to correct it for every page, and empty the box to go back.")
    show.notes(*calendar.notes, *stored_output_notes(dataset, crop))
    if dataset.apsim is not None and crop != crop.without_dates() and not uses_stored_output(dataset, crop):
        show.notes("APSIM's output was made with its own sowing dates, so the models now use the built-in crop model.")
    _tables(dataset, calendar.regions, shown.dropna(subset="season_days"))


def _date_box(dataset: Dataset, region: str, name: str, value: str | None, assumed: str) -> None:
    def corrected(crop: CropSettings, day: str | None) -> CropSettings:
        changed = crop.assuming(region or None, **{name: day})
        _calendar(dataset.fingerprint, changed.model_dump_json(), dataset)  # refuses a harvest right after the sowing
        return changed

    def keep(day: str | None) -> None:
        evaluation.settings_for(dataset).update(lambda crop: corrected(crop, day), "features.crop")

    look = {"index": None, "format_func": day_and_month, "placeholder": assumed or "Choose a date"}
    mirror(st.selectbox, DATES[name], f"calendar-{region}-{name}", value, keep, options=MONTH_DAYS, **look)


def _tables(dataset: Dataset, regions: pd.DataFrame, dated: pd.DataFrame) -> None:
    if regions["season_days"].isna().all():
        return
    left, right = st.columns([2, 1], gap="large")
    with left:
        in_words = {name: regions[name].map(day_and_month, na_action="ignore") for name in DATES}
        rows = show.named(regions.assign(**in_words), dataset.names).sort_values("name")
        rows = rows.astype({"season_days": "Int64"})
        show.table(rows, "crop-calendar", HEADINGS, terms=dataset.terms, column_order=rows.columns[1:].tolist())
    if len(dated):
        with right:
            show.table(phase_dates(dataset.crop, dated), "phases", {"first": "From", "last": "To"})
