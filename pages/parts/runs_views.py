"""The parts of the Runs page."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from core.data.files import to_zip
from core.errors import DataError
from core.evaluation.evaluate import Evaluation, evaluate
from core.evaluation.findings import finding
from core.figures import scores
from core.runs.export import to_csv
from core.runs.saved import RECORD, SavedRun, open_run
from core.runs.workspace import Workspace

from . import choices, datasets, evaluation, scorecards, show


def open_all(workspace: Workspace) -> list[SavedRun]:
    """Kept runs, then the other recent ones. A damaged run is named, and does not hide the rest."""
    kept = workspace.kept_runs()
    names = {folder.name for folder in kept}
    runs = []
    for folder in [*kept, *(folder for folder in workspace.recent_runs() if folder.name not in names)]:
        try:
            runs.append(open_run(folder))
        except DataError as error:
            if folder in kept:
                show.problem(error)
                _delete_button(workspace, folder)
    return runs


def _title(run: SavedRun) -> str:
    return run.record.name or f"{run.record.analysis.replace('_', ' ').capitalize()}: {run.record.data_name}".strip(
        ": "
    )


def listing(runs: list[SavedRun]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Run": _title(run),
            "Data": run.record.data_name,
            "Kept": bool(run.record.name),
            "Finished": run.record.created,
        }
        for run in runs
    )


def _settings(run: SavedRun) -> pd.Series:
    flat = pd.json_normalize(run.record.settings, sep=": ").iloc[0]
    flat.index = flat.index.str.replace("_", " ").str.capitalize()
    return flat.map(lambda value: ", ".join(map(str, value)) if isinstance(value, list) else str(value))


def differences(first: SavedRun, second: SavedRun) -> None:
    both = pd.concat({"Left": _settings(first), "Right": _settings(second)}, axis=1)
    changed = both[both["Left"] != both["Right"]].rename_axis("Setting").reset_index()
    same_data = first.record.data_fingerprint == second.record.data_fingerprint
    show.finding(
        f"These runs use {'the same' if same_data else 'different'} data, and differ in {len(changed)} setting(s)."
    )
    if len(changed):
        show.table(changed, "differences")


def details(run: SavedRun, workspace: Workspace, side: int) -> None:
    show.section(_title(run))
    show.simulated(run.record.facts.get("simulated", ""))
    if run.record.analysis == evaluate.__name__:
        result = run.result(Evaluation)
        st.write(show.plain(finding(result)))
        show.chart(scores.leaderboard(result), f"leaderboard-{side}")
    names = list(run.record.checksums)
    if names:
        default = "metrics" if "metrics" in names else names[0]
        name = choices.ask(
            st.selectbox, "Table", f"runs-table-{side}", default, options=names, format_func=str.capitalize
        )
        show.table(run.table(name), f"{name}-{side + 1}", scorecards.LABELS)
    _actions(run, workspace)


def _actions(run: SavedRun, workspace: Workspace) -> None:
    key = run.folder.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if run.record.name:
            _delete_button(workspace, run.folder)
        else:
            name = st.text_input("Name", _title(run), max_chars=100, key=f"name-{key}")
            if st.button("Keep this run", type="primary", key=f"keep-{key}"):
                workspace.keep(run, name.strip() or _title(run))
                st.rerun()
        dataset = datasets.current()
        fits = run.record.analysis == evaluate.__name__ and run.record.data_fingerprint == dataset.fingerprint
        if fits and st.button("Use these settings", key=f"use-{key}"):
            chosen = evaluation.settings_for(dataset)
            chosen.replace(chosen.settings.model_validate(run.record.settings))
            st.switch_page("pages/models.py")
        show.download("Download run", partial(_zipped, run), f"{key}.zip", type="secondary")


def _delete_button(workspace: Workspace, folder: Path) -> None:
    with st.popover("Delete", icon=":material/delete:"):
        st.button(
            "Delete this run for good", on_click=workspace.delete, args=(folder.name,), key=f"delete-{folder.name}"
        )


def _zipped(run: SavedRun) -> bytes:
    tables = {f"{name}.csv": to_csv(run.table(name)) for name in run.record.checksums}
    return to_zip({RECORD: (run.folder / RECORD).read_bytes(), **tables})
