"""The import flow: upload files, see how each was read and correct it, then update a dataset or make a new one."""

from functools import partial

import streamlit as st

from tiller.core.crop.apsim.outputs import is_apsim_output
from tiller.core.data.importing import Attempt, ImportRequest, try_import
from tiller.core.data.memory import remembered
from tiller.core.data.sources import ROLES, Source
from tiller.core.data.templates import template_workbook, template_zip
from tiller.core.runs.fingerprint import fingerprint
from tiller.pages.parts.common import datasets, running, show, uploads, visitor

from . import draft, file_cards, outcome

MOST_CARDS = 8
ATTEMPTS_HELD = 8


def is_under_way() -> bool:
    return bool(draft.files().names())


def draw() -> None:
    first = "**Your own files**: yields for a new dataset, or anything to add to the one in use"
    uploads.receive(
        "Add more files, or a mended one" if is_under_way() else first,
        "import",
        draft.files().add,
        accept_multiple_files=True,
        help="Tables as csv, xlsx, xls or parquet, including downloads from USDA NASS, FAOSTAT, Eurostat and CY-Bench. "
        "Weather as .met, .WTH, NASA POWER, Open-Meteo or any table. Series such as NDVI. Boundaries as GeoJSON, "
        "TopoJSON, KML, GeoPackage or a shapefile. Or a zip of any of these.",
    )
    if outcome.is_saving():
        return
    if not is_under_way():
        with st.container(horizontal=True):
            show.download("Template workbook", template_workbook, "tiller-template.xlsx")
            show.download("Template CSV files", template_zip, "tiller-template.zip")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show.section("1. Check how each file was read")
        discard = partial(uploads.discard, "import")
        st.button("Discard these files", icon=":material/close:", type="tertiary", on_click=discard)
    _offer_removal(draft.files().names())
    layouts = remembered(visitor.workspace())
    waiting = draft.files()
    request = ImportRequest(
        waiting, waiting.paths(), draft.choices(), layouts, datasets.current_path(), datasets.current()
    )
    attempt = _attempt(request)
    if attempt is None:
        return
    shown = _shown(attempt.sources)
    at_fault = next((source for source in shown if attempt.problem.startswith(source.label)), None)
    for source in shown:
        file_cards.card(source, attempt, attempt.problem if source is at_fault else "")
    show.section("2. Use them")
    if attempt.problem and at_fault is None:
        st.error(show.plain(attempt.problem), icon=":material/error:")
    if any(source.role == "unused" and is_apsim_output(source.file) for source in attempt.sources):
        st.info("APSIM's own output files go under “Attach output of real APSIM”, once the yields are loaded.")
    outcome.draw(request, attempt)


def _offer_removal(names: list[str]) -> None:
    if len(names) > MOST_CARDS:
        key = f"import-remove-{fingerprint(draft.files().version)}"
        st.selectbox(
            "Take a file off", names, index=None, key=key, on_change=lambda: draft.remove(st.session_state[key])
        )
    elif len(names) > 1:
        with st.container(horizontal=True):
            for name in names:
                label, remove = show.plain(f"Take off {name}"), partial(draft.remove, name)
                st.button(label, key=f"import-remove-{name}", icon=":material/close:", on_click=remove)


@st.cache_resource(max_entries=ATTEMPTS_HELD, ttl="1h", show_spinner=False)
def _last_attempt(identity: str) -> dict[str, Attempt]:
    """A user's last attempt, by its request's state. To lose it only costs reading their files again."""
    return {}


def _attempt(request: ImportRequest) -> Attempt | None:
    """Files are read again only when they, or the answers about them, have changed. None while a job reads them."""
    held = _last_attempt(visitor.identity())
    attempt = held.get(request.state)
    if attempt is not None and (not attempt.new or request.staged.is_dir()):
        return attempt
    if outcome.is_quick(request):
        with st.spinner("Reading your files"):
            attempt = try_import(request)
    else:
        attempt = running.task(f"import-{request.state}", partial(try_import, request), "Read these files", start=True)
    if attempt is not None:
        held.clear()
        held[request.state] = attempt
    return attempt


def _shown(sources: list[Source]) -> list[Source]:
    if len(sources) <= MOST_CARDS:
        return sources
    labels = {source.label: f"{source.label}: {ROLES[source.role]}" for source in sources}
    chosen = st.selectbox(
        f"{len(sources)} files and sheets. Look at", labels, format_func=lambda label: labels[label], key="import-pick"
    )
    return [source for source in sources if source.label == chosen]
