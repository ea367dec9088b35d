"""Attaching the output of real APSIM to a dataset: the upload, and the step that maps it."""

from functools import partial

import pandas as pd
import streamlit as st

from tiller.core.crop.apsim.attach import ImportSettings, attach_output, simulation_regions, variable_sources
from tiller.core.crop.apsim.outputs import Output, read_output
from tiller.core.crop.apsim.variables import COUNTERPARTS, DEPTH, MASS, OutputColumn
from tiller.core.data.dataset import Dataset
from tiller.core.data.pending import PendingFiles
from tiller.core.data.variables import describe
from tiller.core.runs.fingerprint import fingerprint
from tiller.core.text import capitalised, some
from tiller.pages.parts.common import datasets, show, uploads


@st.cache_resource(max_entries=2, show_spinner="Reading APSIM's output")
def _read(digest: str, report: str | None, crop: str, _waiting: PendingFiles) -> Output:
    return read_output(_waiting.files(), report, crop)


def attach_apsim(dataset: Dataset) -> None:
    """Take uploads of APSIM's output, ask what each simulation and column is, and save them in the dataset."""
    waiting = uploads.pending("apsim-output")
    uploads.receive(
        "APSIM output: Classic .out files, a Next Gen .db with its .db-wal, a csv export, or a zip of them",
        "apsim-output",
        waiting.add,
        accept_multiple_files=True,
    )
    used = waiting.paths()
    if not used:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(show.plain(some(waiting.names())), width="content")
        discard = partial(uploads.discard, "apsim-output")
        st.button("Discard", icon=":material/close:", type="tertiary", key="apsim-discard", on_click=discard)
    with show.problems():
        digest = fingerprint([dataset.id, waiting.version])
        output = _read(digest, None, dataset.crop, waiting)
        if len(output.reports) > 1:
            first = output.reports.index(output.report)
            report = st.selectbox("Report", output.reports, first, key=f"apsim-report-{digest}")
            output = _read(digest, report, dataset.crop, waiting)
        left, right = st.columns(2, gap="medium")
        with left:
            settings = _ask_simulations(dataset, output, f"{digest}-{output.report}")
        with right:
            settings = settings.changed(variables=_ask_variables(output, f"{digest}-{output.report}"))
        attached = attach_output(dataset, output, settings)
        st.success(show.plain(attached.notes[-1]), icon=":material/check_circle:")
        if st.button("Attach" if dataset.apsim is None else "Attach in place of the present output", type="primary"):
            datasets.change(lambda current, _: attach_output(current, output, settings))
            waiting.drop(used)
            st.rerun()


def _ask_simulations(dataset: Dataset, output: Output, key: str) -> ImportSettings:
    show.notes(
        f"Which {dataset.terms.region} is each? Empty a cell to leave one out. Years come from the harvest dates."
    )
    regions = pd.Series(simulation_regions(output, dataset.regions), dtype="str")
    table = pd.DataFrame({"simulation": regions.index, "name": regions.map(dataset.names).astype("str").to_numpy()})
    edited = st.data_editor(
        table.assign(year=pd.Series(dtype="Int64")),
        hide_index=True,
        disabled=["simulation"],
        placeholder="–",
        key=f"apsim-simulations-{key}",
        column_config={
            "simulation": "Simulation",
            "name": st.column_config.SelectboxColumn(capitalised(dataset.terms.region), options=list(dataset.names)),
            "year": st.column_config.NumberColumn(
                "Other year",
                min_value=1800,
                max_value=2100,
                step=1,
                help="Its first harvest, if the dates are not real.",
            ),
        },
    )
    codes = {name: region for region, name in dataset.names.items()}
    return ImportSettings(
        regions=tuple((row.simulation, codes.get(row.name)) for row in edited.itertuples()),
        years=tuple((row.simulation, int(row.year)) for row in edited.dropna(subset="year").itertuples()),
    )


def _ask_variables(output: Output, key: str) -> tuple[tuple[str, OutputColumn | None], ...]:
    st.caption("Which column holds each variable, and in what unit? Only the grain is needed.")
    found = pd.DataFrame.from_dict({name: dict(source) for name, source in variable_sources(output).items()}, "index")
    table = found.reindex(index=list(COUNTERPARTS), columns=["column", "unit"]).astype("str").replace("", None)
    table.insert(0, "label", [describe(name).label for name in COUNTERPARTS])
    edited = st.data_editor(
        table,
        hide_index=True,
        disabled=["label"],
        placeholder="–",
        key=f"apsim-variables-{key}",
        column_config={
            "label": "Variable",
            "column": st.column_config.SelectboxColumn("APSIM's column", options=output.columns),
            "unit": st.column_config.SelectboxColumn("Its unit", options=[*MASS, *DEPTH]),
        },
    ).fillna("")
    return tuple(
        (row.Index, OutputColumn(column=row.column, unit=row.unit or None) if row.column else None)
        for row in edited.itertuples()
    )
