"""What the waiting uploads would become, shown before it is done: changes to the dataset in use, or new datasets."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from tiller.core.data.dataset import YIELD
from tiller.core.data.files import GZIP, MB
from tiller.core.data.importing import Attempt, ImportRequest, NewDataset, save_new, save_update
from tiller.core.data.updating import NOTHING_NEW, Updated
from tiller.core.data.variables import describe
from tiller.core.runs.worker import Task
from tiller.core.text import capitalised, counted
from tiller.pages.parts.common import datasets, running, show
from tiller.pages.parts.common.mirror import Widget, mirror

from . import draft, manage, places, views

QUICK_BYTES = 2 * MB  # more than this is read in a background job
PACKED = 10  # about how much a workbook, zip or gzip grows when it is opened
QUICK_WEATHER_ROWS = 500_000
CORRECTIONS = {"old": "Was", "new": "Becomes"}
UPDATE = "Update this dataset"
SAVING = "import-saving"


def is_quick(request: ImportRequest) -> bool:
    """Whether the uploads, and the dataset that they may change, are small enough to be worked on in the page."""
    size = 0
    for path in request.waiting.paths().values():
        with path.open("rb") as file:
            size += path.stat().st_size * (PACKED if file.read(2) in (b"PK", GZIP) else 1)
    weather = request.current.any_weather
    return size < QUICK_BYTES and (weather is None or len(weather) < QUICK_WEATHER_ROWS)


def draw(request: ImportRequest, attempt: Attempt) -> None:
    current = show.plain(request.current.name)
    if attempt.has_yields and attempt.sources:
        targets = {"update": f"Update “{request.current.name}”", "new": "Make a new dataset"}
        shown = {target: show.plain(words) for target, words in targets.items()}
        _ask(st.radio, "These files", "target", attempt.target, options=shown, horizontal=True)
    elif attempt.target == "update":
        st.caption(f"These files hold no yields, so they add to **{current}**. For a new dataset, add its yields.")
    _options(request, attempt)
    if attempt.problem:
        st.caption(f"Correct the choices above, or upload a mended file. Until then, **{current}** stays in use.")
        return
    if attempt.update is not None:
        _update(request, attempt, attempt.update)
    else:
        _new_datasets(request, attempt)
    with st.expander(f"Notes, and rows left out ({len(attempt.left_out):,})", expanded=True):
        views.reading_notes(attempt.notes, attempt.left_out)


def _ask(widget: Widget, label: str, name: str, value: Any, **look: Any) -> None:
    mirror(widget, label, f"import-{name}", value, lambda chosen: draft.choose(**{name: chosen}), **look)


def _options(request: ImportRequest, attempt: Attempt) -> None:
    said = request.choices
    if len(attempt.crops) > 1:
        chosen = [crop for crop in said.crops if crop in attempt.crops]
        hint = "Each becomes a dataset, and they share their weather: one fetch or upload then serves them all."
        look = {"options": attempt.crops, "placeholder": "Choose two or more", "help": hint}
        _ask(st.multiselect, "Import several crops at once", "crops", chosen, **look)
    has_weather = any(source.role == "weather" for source in attempt.sources)
    with st.container(horizontal=True):
        if attempt.has_yields:
            hint = "Impossible yields, and zeros with no harvested area, are left out unless you keep them."
            _ask(st.checkbox, "Keep doubtful yields", "keep_doubtful", said.keep_doubtful, help=hint)
        if attempt.target == "update" and has_weather and request.current.any_weather is not None:
            hint = "Otherwise new days are added, corrected ones replace the old, and all others stay."
            _ask(st.checkbox, "Replace all the dataset's weather", "replace_weather", said.replace_weather, help=hint)


def _update(request: ImportRequest, attempt: Attempt, update: Updated) -> None:
    changed = [one for one in (update, *update.siblings) if one.changes]
    if not changed:
        show.info(NOTHING_NEW)
    for one in changed:
        st.markdown(f"**What changes in “{show.plain(one.dataset.name)}”**")
        show.bullets(one.changes)
    for caution in dict.fromkeys(caution for one in (update, *update.siblings) for caution in one.cautions):
        st.warning(show.plain(caution), icon=":material/warning:")
    if len(update.corrections):
        with st.expander(f"Corrected values ({len(update.corrections):,})", expanded=True):
            titles = update.corrections["column"].map(lambda column: describe(column).title)
            rows = update.corrections.assign(column=titles).rename(columns={"region": "name"})
            show.table(rows, "corrections", CORRECTIONS, terms=update.dataset.terms, height="auto")
    if not changed:
        return
    if not datasets.current_key().startswith("saved:"):
        show.notes("The original is kept: undo, or delete your version, and it comes back.")
    save = partial(save_update, request, list(attempt.layouts.values()))
    name = f"update-{request.state}"
    if not is_quick(request):
        _save_in_background(name, save, request.path)
    elif st.button(UPDATE, type="primary", icon=":material/check:", key=name):
        with st.spinner("Saving"):
            datasets.follow(save())
        st.rerun()


def is_saving() -> bool:
    """Whether an update is being saved. If so its progress is drawn, whatever has been uploaded since."""
    if SAVING not in st.session_state:
        return False
    name, save, path = st.session_state[SAVING]
    if not running.is_pending(name):
        del st.session_state[SAVING]
        return False
    st.caption("The update is being saved. Any files that you add now are shown when it is done.")
    _save_in_background(name, save, path)
    return True


def _save_in_background(name: str, save: Task, path: Path) -> None:
    folder = running.task(name, save, UPDATE)
    if folder is not None:
        if datasets.current_path() == path:  # the user may have turned to another dataset meanwhile
            datasets.follow(folder)
        st.rerun()
    if running.is_pending(name):
        st.session_state[SAVING] = (name, save, path)


def _new_datasets(request: ImportRequest, attempt: Attempt) -> None:
    is_one = len(attempt.new) == 1
    for new in attempt.new:
        show.finding(_extent(new) if is_one else f"{capitalised(new.outline.crop)}: {_extent(new)}")
    manage.badges(attempt.new[0].parts)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", attempt.name, max_chars=80, width=320)
        label = "Use this dataset" if is_one else f"Use these {len(attempt.new)} datasets"
        # The map below reruns the page when it has loaded. That would lose a plain click, so the click is noted.
        pressed = f"import-use-{request.state}"
        note_click = partial(st.session_state.update, {pressed: True})
        st.button(label, type="primary", icon=":material/check:", on_click=note_click)
    if pressed in st.session_state:
        with st.spinner("Saving"):
            del st.session_state[pressed]
            datasets.follow(save_new(request, attempt, name)[0])
        st.rerun()
    places.preview(attempt.new[0].outline)


def _extent(new: NewDataset) -> str:
    rows = new.outline.observed
    return (
        f"{len(rows):,} yields for {counted(len(new.outline.regions), new.outline.terms.region)}, "
        f"{rows['year'].min()} to {rows['year'].max()}, averaging {rows[YIELD].mean():.2f} t/ha."
    )
