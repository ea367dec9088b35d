"""“Export this study”: the report of what the pages show, with its figures, methods, data and settings, as one zip."""

from functools import partial

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.data.store import folder_name
from tiller.core.evaluation.moran import MoranSettings
from tiller.core.evaluation.result import Evaluation
from tiller.core.features.catalogue import LEARNT
from tiller.core.features.selection import SelectionSettings
from tiller.core.report.export import ExportSettings, export_study
from tiller.core.report.settings import ReportSettings

from . import choices, evaluation, running, show
from .choices import ChosenSettings

ATTEMPT = "export-attempt"


def offer(dataset: Dataset, result: Evaluation) -> None:
    """`result` is the evaluation under the user's settings."""
    key = evaluation.picked_model(result)
    settings = ExportSettings(report=_settings(dataset, result).changed(model=key), attempt=choices.recall(ATTEMPT, 0))
    with st.container(border=True):
        st.markdown(
            "**For a paper.** One folder with a report, every figure and table as a file, the methods, and the data "
            f"and settings that replay it. It maps and explains {show.plain(result.label(*key))}."
        )
        exported = running.result(
            export_study, (dataset, result), settings, "Export this study", start=False, title="Export of the study"
        )
        if exported is None:
            return
        name = f"{folder_name(dataset.name)} study.zip"
        show.download("Download the study", partial(exported.zipped, dataset), name, type="primary")
        if exported.notes:
            show.info(" ".join(exported.notes))
            st.button("Start the export afresh", on_click=choices.remember, args=(ATTEMPT, settings.attempt + 1))


def _settings(dataset: Dataset, result: Evaluation) -> ReportSettings:
    """Those of the Models, Features and Counties pages. A feature that is switched off cannot be always kept."""
    tested = evaluation.settings_for(dataset).settings
    search = ChosenSettings(SelectionSettings, dataset.id).settings
    if not tested.features.only:
        in_use = {*result.catalogue["feature"], *LEARNT}
        search = search.changed(always_keep=[name for name in search.always_keep if name in in_use])
    return ReportSettings(evaluation=tested, pareto=search, moran=ChosenSettings(MoranSettings, dataset.id).settings)
