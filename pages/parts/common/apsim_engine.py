"""Choosing the crop engine: the built-in model, or the user's own APSIM Next Gen with one of their simulations."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from tiller.core.crop.apsim.engine import apsim_engine
from tiller.core.crop.apsim.settings import ApsimSettings
from tiller.core.crop.apsim.template import read_template
from tiller.core.crop.builtin import BuiltinEngine
from tiller.core.crop.engine import APSIM_LABEL, BUILTIN_LABEL, Engine
from tiller.core.data.files import File
from tiller.core.data.store import folder_name
from tiller.core.errors import DataError
from tiller.core.runs.folders import atomic_folder

from . import changes, choices, show, uploads, visitor
from .choices import ChosenSettings

MANAGEMENT = {"seasons": "The seasons' tables", "template": "The template's own soil and scripts"}


def wants_apsim(key: str) -> bool:
    return choices.recall(f"{key}-engine") == APSIM_LABEL


def choose_engine(key: str) -> Engine:
    """While APSIM is chosen but cannot be used, the page stops at the reason: no result stands in for it."""
    label = choices.ask(
        st.selectbox, "Crop engine", f"{key}-engine", BUILTIN_LABEL, options=[BUILTIN_LABEL, APSIM_LABEL]
    )
    if label == BUILTIN_LABEL:
        return BuiltinEngine()
    if visitor.is_shared():
        st.info(
            "APSIM cannot be run on a shared server, because an .apsimx file holds code. Use the built-in model here, "
            "or run Tiller on your own computer.",
            icon=":material/lock:",
        )
        st.stop()
    with st.popover("APSIM settings", icon=":material/tune:"):
        chosen = _ask_settings()
    changes.draw(chosen)
    template = _ask_template(key)
    try:
        return apsim_engine(template, chosen.settings)
    except DataError as error:
        show.problem(error)
        st.stop()


def _ask_template(key: str) -> File:
    folder = visitor.workspace().folder / "apsim-template"
    kept = next(folder.glob("*.apsimx"), None)
    with st.popover(show.plain(kept.name) if kept else "Template", icon=":material/upload_file:"):
        hint = "Its scripts can run on this computer, so use only a file that you trust."
        keep = partial(_keep_template, folder)
        uploads.receive("One of your wheat simulations", f"{key}-template", keep, type="apsimx", help=hint)
    if kept is None:
        show.info("Under Template, give one of your .apsimx wheat simulations to start from.")
        st.stop()
    return File.at(kept)


def _keep_template(folder: Path, files: list[File]) -> None:
    template = files[0]
    read_template(template)
    with atomic_folder(folder) as draft:
        (draft / f"{folder_name(template.stem)}.apsimx").write_bytes(template.content)


def _ask_settings() -> ChosenSettings[ApsimSettings]:
    chosen = ChosenSettings(ApsimSettings, "local")
    chosen.ask(st.text_input, "Models program", "program", placeholder="Looked for in the usual places")
    chosen.ask(st.text_input, "Cultivar", "cultivar", placeholder="Each season's own, or the template's")
    chosen.ask(st.selectbox, "Soil and management from", "management", options=MANAGEMENT)
    st.caption("Where APSIM keeps each parameter. Releases move some; add rows for others, such as phenology.")
    paths = pd.DataFrame([{"name": name, **dict(place)} for name, place in chosen.settings.all_paths.items()])
    config = {"name": "Parameter", "path": "Path", "default": "Default"}
    with st.form("apsim-paths", border=False):
        edited = st.data_editor(paths, hide_index=True, num_rows="dynamic", column_config=config, width=760)
        if st.form_submit_button("Use these paths"):
            with show.problems():
                chosen.set("paths", edited.dropna().set_index("name").to_dict("index"))
    return chosen
