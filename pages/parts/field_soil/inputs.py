"""The field that the Field soil page works on: an example, or the user's own files, which survive a reload."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from tiller.core.data.examples import EXAMPLES, example_folder, is_ready
from tiller.core.data.files import File
from tiller.core.data.memory import remembered
from tiller.core.data.tables import TABLE_SUFFIXES
from tiller.core.field.columns import ROLES as COLUMN_ROLES
from tiller.core.field.settings import ReadOptions
from tiller.core.field.simulated import simulated_field
from tiller.core.field.survey import NoYields, Survey
from tiller.core.runs.folders import write_atomically
from tiller.pages.parts.common import changes, choices, column_roles, running, show, uploads, visitor
from tiller.pages.parts.common.choices import ChosenSettings
from tiller.pages.parts.common.mirror import mirror

REAL = "cook_farm"
SOURCES = {"simulated": "Simulated field (example)", REAL: "Cook Agronomy Farm (real example)", "own": "My own files"}
FILE_TYPES = [*TABLE_SUFFIXES, ".gz", ".geojson", ".json", ".gpkg", ".zip"]
ROLES = {
    "points": ("Soil samples", "A position and the properties of each sample. It may hold the yields too."),
    "yields": ("Yield points", "From a yield monitor or a hand harvest, with a 'year' column for several seasons."),
    "boundary": ("Boundary (optional)", "A polygon, or a table of its corners in order."),
    "terrain": ("Terrain (optional)", "Elevation, slope or any other layer, at points of its own."),
    "blocks": ("Held-out blocks (optional)", "Points with a 'block' column, in place of the automatic blocks."),
}
MAIN_FILES = ("points", "yields")
DECIMAL_MARKS = {".": "Point (1.5)", ",": "Comma (1,5)"}

Stored = tuple[tuple[str, str, Path, int], ...]
"""Each file's role, name, path and time of change."""


def pick_source() -> str:
    return choices.pick("Field", "field-source", SOURCES, "simulated")


def survey_of(source: str) -> Survey | None:
    """None while the page asks for files or a download."""
    if source == "simulated":
        return simulated_field()
    return _real_example() if source == REAL else _own_files()


@st.cache_resource(max_entries=8, show_spinner="Reading the field")
def _read(stored: Stored, options: str, name: str = "", credit: str = "") -> Survey:
    from tiller.core.field.read import read_survey

    files = {role: File(file_name, path.read_bytes()) for role, file_name, path, _ in stored}
    points = files.pop("points", None) or files.pop("yields")
    survey = read_survey(points, **files, options=ReadOptions.model_validate_json(options))
    return replace(survey, name=name or survey.name, credit=credit)


def _real_example() -> Survey | None:
    example = EXAMPLES[REAL]
    if not is_ready(REAL):
        show.info(f"{example.summary} It is downloaded once, from its publishers.")
        download, title = partial(example_folder, REAL), f"Download: {example.title}"
        if running.task(f"download-{REAL}", download, "Download the example", title=title) is None:
            return None
        st.rerun()
    folder = example_folder(REAL)
    stored = (("points", "soil.csv", folder / "soil.csv", 0), ("yields", "yields.csv", folder / "yields.csv", 0))
    return _read(stored, "{}", example.title, example.credit)


def _path(role: str) -> Path:
    return visitor.workspace().folder / "field" / role


def _stored() -> Stored:
    names = choices.recall("field-files", {})
    kept = [role for role in ROLES if role in names and _path(role).is_file()]
    return tuple((role, names[role], _path(role), _path(role).stat().st_mtime_ns) for role in kept)


def _answers() -> ChosenSettings[ReadOptions]:
    return ChosenSettings(ReadOptions, "field")


def _keep(role: str, files: list[File]) -> None:
    (file,) = files
    visitor.workspace().check_room(len(file.content))
    write_atomically(_path(role), file.content)
    choices.remember("field-files", {**choices.recall("field-files", {}), role: file.name})
    if role in MAIN_FILES:
        _answers().set("yield_column", None)


def _remove(role: str) -> None:
    """Answers about how to read a file go with it."""
    _path(role).unlink(missing_ok=True)
    if role in MAIN_FILES:
        _answers().reset()


def _slot(role: str, name: str | None) -> None:
    label, hint = ROLES[role]
    if name is None:
        uploads.receive(label, f"field-{role}", partial(_keep, role), type=FILE_TYPES, help=hint)
        return
    st.caption(label)
    with st.container(border=True, horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f":material/description: {show.plain(name)}")
        st.button("Remove", key=f"field-remove-{role}", type="tertiary", on_click=_remove, args=(role,))


def _own_files() -> Survey | None:
    stored = _stored()
    names = {role: name for role, name, _, _ in stored}
    roles = list(ROLES)
    for column, role in zip(st.columns(2), roles[:2], strict=True):
        with column:
            _slot(role, names.get(role))
    with st.expander("Boundary, terrain and how to read the files", icon=":material/tune:"):
        for column, role in zip(st.columns(3), roles[2:], strict=True):
            with column:
                _slot(role, names.get(role))
        _ask_how_to_read(_answers())
    changes.draw(_answers())
    options = _answers().settings
    options = options.changed(table=options.table.changed(layouts=remembered(visitor.workspace())))
    if not set(MAIN_FILES) & set(names):
        show.info(
            "Add soil samples and yield points, in one file or two: CSV, Excel, GeoJSON, GeoPackage or a zipped "
            "shapefile. A table needs columns headed lon and lat, or x and y in metres."
        )
        return None
    survey = None
    try:
        survey = _read(stored, options.model_dump_json())
    except NoYields:
        if "yields" in names or options.yield_column:
            raise
        show.info("Now add the yield points. If this file holds the yields too, name their column above.")
    finally:
        _describe(stored, options, survey)
    return survey


def _describe(stored: Stored, options: ReadOptions, survey: Survey | None) -> None:
    if st.toggle("Show what became of each column", key="field-ledger"):
        files = [File(name, path.read_bytes()) for role, name, path, _ in stored if role != "boundary"]
        ledger = None if survey is None else survey.ledger
        column_roles.describe_tables("field", files, options.table, {"points": COLUMN_ROLES}, ledger)


def _ask_how_to_read(chosen: ChosenSettings[ReadOptions]) -> None:
    def text(label: str, path: str, **options: str) -> None:
        typed = getattr(chosen.settings, path) or ""
        mirror(
            st.text_input, label, f"field-{path}", typed, lambda new: chosen.set(path, new.strip() or None), **options
        )

    def include(typed: str) -> None:
        chosen.set("include", [name.strip() for name in typed.split(";") if name.strip()])

    columns = st.columns(4)
    with columns[0]:
        hint = "Only for tables in projected coordinates that are combined with longitude and latitude, or exported."
        text("Coordinate system", "crs", placeholder="EPSG:32611", help=hint)
    with columns[1]:
        text("Yield column", "yield_column", placeholder="Found by its heading")
    with columns[2]:
        hint = "Headings, separated by semicolons, of properties that were taken for labels or machine readings."
        typed = "; ".join(chosen.settings.include)
        mirror(st.text_input, "Also use these columns", "field-include", typed, include, help=hint)
    with columns[3]:
        unset = {"index": None, "placeholder": "As the file shows"}
        chosen.ask(st.selectbox, "Decimal mark", "table.decimal", options=DECIMAL_MARKS, **unset)
