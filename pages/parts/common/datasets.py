"""The datasets on offer, and the one that the user is working on."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from tiller.core.data.about import About
from tiller.core.data.compact import is_long
from tiller.core.data.dataset import Dataset
from tiller.core.data.examples import EXAMPLES, example_folder, is_ready
from tiller.core.data.history import has_history, version_of
from tiller.core.data.load import load_dataset
from tiller.core.data.own_versions import own_version
from tiller.core.data.store import delete_dataset
from tiller.core.data.tables import TABLE_SUFFIXES
from tiller.core.data.terms import Terms
from tiller.core.data.updating import Change, Updated, change_dataset
from tiller.core.lessons.invitations import withdraw_all
from tiller.core.runs.mapped import mapped, sweep_mapped
from tiller.core.runs.workspace import Workspace
from tiller.core.text import capitalised

from . import choices, confirm, earlier, show, visitor

DEFAULT, REAL = "example:loess", "example:hungary"
LONGEST_ACRONYM = 2
ORIGINAL = "dataset-original"
"""The choice of an original in place of the user's own version of it, as a link to settings makes."""

_loaded_versions: dict[Path, object] = {}


@dataclass(frozen=True)
class DatasetOnOffer:
    name: str
    label: str
    """Tells it from others of the same name."""
    path: Path
    own_version: str = ""
    """The key of the user's changed version of an example or an offered dataset, which takes its place."""


def sources(owner: Workspace | None = None) -> dict[str, DatasetOnOffer]:
    """By key: `saved:NAME` (the user's own), `offered:NAME` (under `--data`) and `example:NAME` (once downloaded).

    A student is given the `owner` of a lesson, whose saved datasets then stand in place of their own.
    """
    workspace = owner or visitor.workspace()
    own = _datasets_in(workspace.datasets)
    paths = {f"saved:{path.name}": path for path in own}
    if offered := os.environ.get("TILLER_DATA"):
        paths |= {f"offered:{path.name}": path for path in _datasets_in(Path(offered))}
    names = {key: _name_of(path) for key, path in paths.items()}
    uses = Counter(names[key] for key, path in paths.items() if own_version(path, workspace.datasets) is None)
    found = {}
    for key, path in paths.items():
        is_shared_name = uses[names[key]] > 1 and names[key] != path.name
        found[key] = DatasetOnOffer(names[key], f"{names[key]} ({path.name})" if is_shared_name else names[key], path)
    for name, example in EXAMPLES.items():
        if example.kind == "dataset" and is_ready(name):
            label = f"{example.title.removesuffix(' (simulated yields)')} (example)"
            found[f"example:{name}"] = DatasetOnOffer(example.title, label, example_folder(name))
    for key, one in found.items():
        version = None if key.startswith("saved:") else own_version(one.path, workspace.datasets)
        if version is not None and version in own:
            found[key] = replace(one, label=f"{one.name} (the original)", own_version=f"saved:{version.name}")
    return found


def on_menu() -> dict[str, str]:
    """The label of each dataset to choose from, by key. An original that the user has changed is there only in use."""
    in_use = current_key()
    return {key: one.label for key, one in sources().items() if not one.own_version or key == in_use}


def _name_of(path: Path) -> str:
    """What a dataset calls itself, found without loading it, or else its file's name in words."""
    if name := About.at(path).name:
        return name
    words = (path.name if path.is_dir() else path.stem).replace("_", " ")
    return words.upper() if len(words) <= LONGEST_ACRONYM else capitalised(words)


def _datasets_in(folder: Path) -> list[Path]:
    def has_yields(path: Path) -> bool:
        return has_history(path) or any(file.name.lower().startswith("yields.") for file in path.iterdir())

    if folder.is_dir() and has_yields(folder):
        return [folder]
    kinds = (*TABLE_SUFFIXES, ".gz", ".zip")
    entries = sorted(folder.glob("[!.]*"))
    return [path for path in entries if (has_yields(path) if path.is_dir() else path.suffix.lower() in kinds)]


@st.cache_resource(max_entries=12, show_spinner="Loading the dataset")
def _load(path: Path, version: object) -> Dataset:
    sweep_mapped()
    dataset = load_dataset(path)
    if dataset.weather is not None and is_long(dataset.weather):
        return replace(dataset, weather=mapped(dataset.weather))
    return dataset


def _let_go(path: Path) -> None:
    """Free the memory and the mapped files of a dataset that was changed or deleted, once no page or job holds it."""
    if (version := _loaded_versions.pop(path, None)) is not None:
        _load.clear(path, version)


def load(key: str, owner: Workspace | None = None) -> Dataset:
    path = sources(owner)[key].path
    version = version_of(path) if path.is_dir() else path.stat().st_mtime_ns
    if _loaded_versions.get(path) != version:
        _let_go(path)
        _loaded_versions[path] = version
    dataset = _load(path, version)
    if owner is None:
        earlier.scope_of(dataset)
    return dataset


def current_key() -> str:
    """Until the user chooses, the real example once it has been downloaded, or else the simulated one."""
    offered = sources()
    key = next(key for key in (choices.recall("dataset", ""), REAL, DEFAULT) if key in offered)
    return key if choices.recall(ORIGINAL, "") == key else offered[key].own_version or key


def current_path() -> Path:
    """What `core.data.updating` takes to change the dataset in use."""
    return sources()[current_key()].path


def change(how: Change, *, siblings: bool = False) -> Updated:
    """Save `how(dataset, progress)` in place of the dataset in use. Slow changes belong in a job."""
    with st.spinner("Saving"):
        updated = change_dataset(current_path(), how, siblings=siblings, workspace=visitor.workspace())
    follow(updated.folder)
    return updated


def follow(folder: Path) -> None:
    """Work on the dataset in a folder, such as the one that a change has just been saved in."""
    for key, one in sources().items():
        if one.path.resolve() == folder.resolve():
            switch(key)


def current() -> Dataset:
    """The dataset in use. If it cannot be opened, the page stops at the reason and the ways out."""
    key = current_key()
    try:
        return load(key)
    except Exception as error:
        _stop_at(error, key)


def _stop_at(error: Exception, key: str) -> NoReturn:
    show.problem(error)
    with st.container(horizontal=True):
        if key != DEFAULT:
            st.button("Open the example", on_click=choose, args=(DEFAULT,))
        delete_button(key)
    st.stop()


def _if_it_opens() -> Dataset | None:
    """For what is drawn before a page reports that the dataset cannot be opened."""
    try:
        return load(current_key())
    except Exception:
        return None


def current_terms() -> Terms:
    dataset = _if_it_opens()
    return Terms() if dataset is None else dataset.terms


def caveat() -> str:
    """What a page's heading says of the dataset in use, if it is simulated."""
    dataset = _if_it_opens()
    return "" if dataset is None else dataset.simulated


def delete_button(key: str, **look: Any) -> None:
    """Only the user's own datasets can be deleted. For the others nothing is drawn."""
    if key.startswith("saved:"):
        own = sources()[key]
        also = "Its issued forecasts go with it. The files that you uploaded are not touched, and kept runs stay."
        remove = partial(_delete, key, own.path, visitor.workspace())
        confirm.delete("dataset", own.label, remove, key=key, also=also, **look)


def _delete(key: str, folder: Path, workspace: Workspace) -> None:
    withdraw_all(workspace, key)
    delete_dataset(folder, workspace)
    _let_go(folder)


def choose(key: str) -> None:
    """Work on another dataset. One that cannot be loaded raises its error, and the present one stays."""
    load(key)
    switch(key)


def switch(key: str) -> None:
    """Work on another dataset, even a damaged one, so that it can be deleted."""
    offered = sources()
    choices.remember("dataset", key)
    choices.remember(ORIGINAL, key if key in offered and offered[key].own_version else "")
    choices.remember(choices.OPENED_RUN, "")
