"""The import flow: upload files, see how each was read and correct it, then save the dataset."""

import re
from dataclasses import dataclass, field, replace

import streamlit as st

from core.crop.apsim.outputs import is_apsim_output
from core.data.dataset import YIELD, Dataset
from core.data.files import File
from core.data.load import build_dataset, extend_dataset, name_from
from core.data.review import Review, review
from core.data.sources import ROLES, Answer, Source, recognise
from core.data.templates import template_workbook, template_zip
from core.errors import reported

from . import data_files, data_manage, data_views, datasets, show

MOST_CARDS = 8


@dataclass
class Draft:
    """Uploads that are not yet a dataset. They outlast a visit to another page."""

    files: dict[str, File] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Attempt:
    sources: list[Source]
    reviews: dict[str, Review]
    dataset: Dataset | None
    problem: str
    extends: bool


def _draft() -> Draft:
    return st.session_state.setdefault("import-draft", Draft())


def is_under_way() -> bool:
    return bool(_draft().files)


def _take_uploads(key: str) -> None:
    """Files move from the uploader to the draft, where a mended file takes the place of its namesake."""
    _draft().files |= {upload.name: File(upload.name, upload.getvalue()) for upload in st.session_state[key]}
    st.session_state["import-round"] = st.session_state.get("import-round", 0) + 1


def _start_again() -> None:
    for name in ("import-draft", "import-attempt", "import-doubtful"):
        st.session_state.pop(name, None)


def draw() -> None:
    key = f"import-files-{st.session_state.get('import-round', 0)}"
    st.file_uploader(
        "Add more files, or a mended one"
        if is_under_way()
        else "**Your own files**: yields, weather and boundaries, together or one by one",
        accept_multiple_files=True,
        key=key,
        on_change=_take_uploads,
        args=(key,),
        help="Tables as csv, xlsx, xls or parquet, including downloads from USDA NASS, FAOSTAT, Eurostat and CY-Bench. "
        "Weather as .met, .WTH, NASA POWER, Open-Meteo or any table. Boundaries as GeoJSON, GeoPackage or a shapefile. "
        "Or a zip of any of these.",
    )
    if not is_under_way():
        with st.container(horizontal=True):
            show.download("Template workbook", template_workbook, "tiller-template.xlsx")
            show.download("Template CSV files", template_zip, "tiller-template.zip")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show.section("1. Check how each file was read")
        st.button("Discard these files", icon=":material/close:", type="tertiary", on_click=_start_again)
    attempt = _attempt(st.session_state.get("import-doubtful", False))
    for source in _shown(attempt.sources):
        data_files.card(source, attempt.reviews[source.label], _draft().answers)
    show.section("2. Use them")
    _outcome(attempt)


def _attempt(keep_doubtful: bool) -> Attempt:
    """Files are read again only when they, or the answers about them, have changed."""
    draft = _draft()
    state = (st.session_state.get("import-round"), dict(draft.answers), keep_doubtful, datasets.current_key())
    last = st.session_state.get("import-attempt")
    if last is None or last[0] != state:
        with st.spinner("Reading your files"):
            last = st.session_state["import-attempt"] = (state, _read(draft, keep_doubtful))
    return last[1]


def _read(draft: Draft, keep_doubtful: bool) -> Attempt:
    sources: list[Source] = []
    dataset, problem, extends = None, "", False
    try:
        sources = recognise(draft.files.values(), draft.answers)
        roles = {source.role for source in sources}
        extends = "yields" not in roles and not roles <= {"unused", "about"} and _adds_to_current(sources)
        if extends:
            dataset = extend_dataset(datasets.current(), sources)
        else:
            dataset = build_dataset(sources, _suggested_name(draft, sources), keep_doubtful=keep_doubtful)
    except Exception as error:
        problem = re.sub(r" \(--[a-z-]+\)", "", reported(error))
    reviews = {source.label: review(source, dataset) for source in sources if source.role != "about"}
    return Attempt([source for source in sources if source.label in reviews], reviews, dataset, problem, extends)


def _adds_to_current(sources: list[Source]) -> bool:
    """A table of years with no yield is more often a yield table with a fault, unless the user says otherwise."""
    return not any(source.role == "yearly" and not source.answer.role for source in sources)


def _suggested_name(draft: Draft, sources: list[Source]) -> str:
    with_yields = [source.file.name for source in sources if source.role == "yields"]
    return name_from(with_yields[0] if with_yields and len(draft.files) > 1 else next(iter(draft.files)))


def _shown(sources: list[Source]) -> list[Source]:
    if len(sources) <= MOST_CARDS:
        return sources
    labels = {source.label: f"{source.label}: {ROLES[source.role]}" for source in sources}
    chosen = st.selectbox(
        f"{len(sources)} files and sheets. Look at", labels, format_func=lambda label: labels[label], key="import-pick"
    )
    return [source for source in sources if source.label == chosen]


def _outcome(attempt: Attempt) -> None:
    dataset, current = attempt.dataset, show.plain(datasets.current().name)
    if any(source.role == "unused" and is_apsim_output(source.file) for source in attempt.sources):
        st.info("APSIM's own output files go under “Attach output of real APSIM”, once the yields are loaded.")
    if attempt.extends:
        st.caption(f"These files hold no yields, so they add to **{current}**. For a new dataset, add its yields.")
    if dataset is None:
        st.error(show.plain(attempt.problem), icon=":material/error:")
        st.caption(f"Correct the choices above, or upload a mended file. Until then, **{current}** stays in use.")
        return
    rows = dataset.observed
    show.finding(
        f"{len(rows):,} yields for {len(dataset.regions):,} {'county' if len(dataset.regions) == 1 else 'counties'}, "
        f"{rows['year'].min()} to {rows['year'].max()}, averaging {rows[YIELD].mean():.2f} t/ha."
    )
    data_manage.parts(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", dataset.name, max_chars=80, width=320)
        if st.button("Use this dataset", type="primary", icon=":material/check:"):
            data_manage.use(replace(dataset, name=name.strip() or dataset.name))
            _start_again()
            st.rerun()
        if not attempt.extends:
            st.checkbox(
                "Keep doubtful yields",
                key="import-doubtful",
                help="Impossible yields, and zeros with no harvested area, are left out unless you keep them.",
            )
    with st.expander(f"Notes, and rows left out ({len(dataset.left_out):,})", expanded=True):
        data_views.reading_notes(dataset)
