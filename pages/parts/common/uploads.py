"""Uploaded files that stay in the user's workspace, and that the next upload replaces."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from tiller.core.crop.reading import COLUMN_ROLES, load_seasons, read_seasons
from tiller.core.crop.seasons import Seasons
from tiller.core.data.files import File, to_zip, unzip
from tiller.core.data.memory import remembered
from tiller.core.data.pending import PendingFiles
from tiller.core.data.store import folder_name
from tiller.core.data.tables import TableOptions
from tiller.core.errors import reported
from tiller.core.runs.folders import atomic_folder

from . import column_roles, confirm, show, upload_gate, visitor


def receive(label: str, name: str, keep: Callable[[list[File]], None], **options: Any) -> None:
    """A file uploader that hands each upload to `keep` and is then empty again, so that two uploads never mix.

    The upload leaves the server's memory, so `keep` puts on disk whatever is to stay. What it raises is shown
    until the next upload, or until the user leaves: a map or a job may run the page again at any moment.
    """
    count = st.session_state.setdefault(f"uploads-{name}", 0)
    key = f"upload-{name}-{count}"
    is_back = st.session_state.get(f"uploader-{name}") == key and key not in st.session_state
    if is_back:  # Streamlit forgets a widget that a page has not drawn
        forget_refusals(name)

    def take() -> None:
        given = st.session_state[key]
        listed = given if isinstance(given, list) else [given]
        uploads = [upload for upload in listed if isinstance(upload, UploadedFile)]
        if not uploads or st.session_state[f"uploads-{name}"] != count:  # the browser may report an upload twice
            return
        st.session_state[f"uploads-{name}"] = count + 1
        forget_refusals(name)
        try:
            keep([File(upload.name, upload.getvalue()) for upload in uploads])
        except Exception as error:
            _refusals(name).append(reported(error))
        finally:
            _release(uploads)

    st.file_uploader(label, key=key, on_change=take, **options)
    st.session_state[f"uploader-{name}"] = key
    if (turned_away := upload_gate.take_refusal()) and turned_away not in _refusals(name):
        _refusals(name).append(turned_away)
    for refusal in _refusals(name):
        st.error(show.plain(refusal), icon=":material/error:")


def _refusals(name: str) -> list[str]:
    return st.session_state.setdefault(f"refusals-{name}", [])


def forget_refusals(name: str) -> None:
    """Stop showing why the last upload was refused."""
    _refusals(name).clear()


def discard(name: str) -> None:
    """Drop the uploads that wait, and what was said against them."""
    pending(name).clear()
    forget_refusals(name)


def pending(purpose: str) -> PendingFiles:
    """This user's uploads that wait to be checked and used."""
    return PendingFiles(visitor.workspace(), purpose)


def _release(uploads: list[UploadedFile]) -> None:
    """Streamlit would hold every upload until its tab is closed. Its own chat input frees files in this way."""
    context = get_script_run_ctx()
    for upload in uploads:
        upload.close()
        if context is not None and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)


def seasons(label: str, name: str, on_new: Callable[[], None] | None = None, **options: Any) -> Seasons | None:
    """The seasons last uploaded to the workspace's folder `name`. One that cannot be read changes nothing."""
    folder = visitor.workspace().folder / name

    options_now = TableOptions(layouts=remembered(visitor.workspace()))
    waiting = pending(name)

    def keep(files: list[File]) -> None:
        """Files that are refused wait, so that the user can say what their columns hold."""
        waiting.clear()
        try:
            _keep_seasons(files, folder, TableOptions(layouts=remembered(visitor.workspace())))
        except Exception:
            waiting.add(files)
            raise
        if on_new is not None:
            on_new()

    receive(label, name, keep, accept_multiple_files=True, **options)
    if files := waiting.files():
        _describe_refused(name, files, options_now, keep)
    kept = next(folder.glob("*.zip"), None)
    if kept is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(show.plain(f"In use: “{kept.stem}”. Another upload replaces it."), width="content")
        confirm.delete("upload", kept.stem, lambda: kept.unlink(missing_ok=True), key=name, type="tertiary")
    loaded = None
    try:
        loaded = _load_seasons(kept, kept.stat().st_mtime_ns, options_now.model_dump_json())
    finally:
        if not waiting.names() and st.toggle("Show what became of each column", key=f"ledger-{name}"):
            ledger = None if loaded is None else loaded.ledger
            column_roles.describe_tables(name, [File.at(kept)], options_now, COLUMN_ROLES, ledger)
    return loaded


def _describe_refused(name: str, files: list[File], options: TableOptions, keep: Callable[[list[File]], None]) -> None:
    st.caption("If a table or column was not recognised, say here what it holds, and read the files again.")
    with show.problems():
        column_roles.describe_tables(name, files, options, COLUMN_ROLES, None)
    with st.container(horizontal=True):
        is_pressed = st.button("Read them again", key=f"again-{name}", on_click=forget_refusals, args=(name,))
        st.button("Discard them", key=f"discard-{name}", type="tertiary", on_click=discard, args=(name,))
    if is_pressed:
        with show.problems():
            keep(files)
            st.rerun()


def _keep_seasons(files: list[File], folder: Path, options: TableOptions) -> None:
    name = folder_name(files[0].stem) if len(files) == 1 else "My seasons"
    read_seasons(files, name, options)
    members = [member for file in files for member in (unzip(file) if file.suffix == ".zip" else [file])]
    content = to_zip(members)
    visitor.workspace().check_room(len(content))
    with atomic_folder(folder) as draft:
        (draft / f"{name}.zip").write_bytes(content)


@st.cache_resource(max_entries=8, show_spinner="Reading the seasons")
def _load_seasons(path: Path, changed_ns: int, options: str) -> Seasons:
    return load_seasons(path, TableOptions.model_validate_json(options))
