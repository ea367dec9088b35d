"""The step that finds which parameters matter."""

import streamlit as st

from tiller.core.calibration.findings import output_label, sensitivity_finding
from tiller.core.calibration.sensitivity import Sensitivity, expected_work, sensitivity
from tiller.core.calibration.settings import METHODS, Range, SensitivitySettings
from tiller.core.calibration.space import paper_ranges
from tiller.core.crop.apsim.results import HARVEST_OUTPUTS
from tiller.core.crop.engine import BUILTIN_LABEL
from tiller.core.crop.outputs import HARVEST
from tiller.core.crop.seasons import Seasons
from tiller.core.figures import sensitivity as figures
from tiller.pages.parts.common import changes, choices, running, show
from tiller.pages.parts.common.choices import ChosenSettings

from . import bounds, fit_step
from .inputs import CALIBRATE, STEP, Subject

LABELS = {
    "output": "Output", "label": "Parameter", "code": "Code", "mu_star": "μ*", "sigma": "σ", "mu": "μ",
    "first_order": "First-order index", "total": "Total index", "first_order_sd": "Spread of first-order",
    "total_sd": "Spread of total", "sensitive": "Sensitive",
}  # fmt: skip
QUICK_SIMULATIONS = 20_000


def draw(subject: Subject) -> None:
    if not isinstance(subject.data, Seasons):
        show.info(
            "Yields alone cannot tell many parameters apart, so three are fitted: radiation use, water use and grain "
            "number. The next step lets you choose others."
        )
        return
    trial, chosen = (subject.data, subject.engine), ChosenSettings(SensitivitySettings, subject.scope)
    _ask(subject, chosen)
    changes.draw(chosen, beside=["method", "outputs"])
    settings, builtin = chosen.settings, subject.engine.label == BUILTIN_LABEL
    st.caption(expected_work(trial, settings))
    screened = settings.parameters or paper_ranges(subject.engine)
    quick = settings.parameter_sets(len(screened)) * len(subject.data) < QUICK_SIMULATIONS
    result = running.result(
        sensitivity, trial, settings, "Screen the parameters", start=builtin and quick, follows=lambda: chosen.settings
    )
    if result is not None:
        indices(result)
        if result.chosen:
            st.button("Calibrate the sensitive parameters", type="primary", on_click=_adopt, args=(subject, result))


def _ask(subject: Subject, chosen: ChosenSettings[SensitivitySettings]) -> None:
    final = HARVEST if subject.engine.label == BUILTIN_LABEL else HARVEST_OUTPUTS
    outputs = {name: output_label(name) for name in final if "balance" not in name}
    outputs |= {
        name: f"{output_label(name)}, season mean" for name in subject.engine.daily_outputs if name not in final
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = chosen.ask(st.segmented_control, "Method", "method", options=METHODS, required=True)
        chosen.ask(st.multiselect, "Outputs", "outputs", options=outputs)
    with st.expander("Parameters, bounds and sample size", icon=":material/settings:"):
        with st.container(horizontal=True):
            if method == "morris":
                chosen.ask(st.number_input, "Trajectories", "trajectories", min_value=2, max_value=1000)
            else:
                chosen.ask(st.number_input, "Runs for each parameter", "samples", min_value=1, step=64)
                chosen.ask(st.number_input, "Repeated designs", "repeats", min_value=1, max_value=50)
        usual = paper_ranges(subject.engine)
        bounds.edit(chosen, subject.engine, usual, "With none ticked, the paper's eleven are screened.")


def indices(result: Sensitivity) -> None:
    show.finding(sensitivity_finding(result), *result.notes)
    for output in result.indices["output"].unique():
        show.section(output_label(output))
        ranking = figures.ranking(result, output)
        left, right = st.columns(2, gap="medium") if result.method == "morris" else (st.container(), None)
        with left:
            show.chart(ranking, f"sensitivity-{output}")
        if right is not None:
            with right:
                show.chart(figures.morris_plane(result, output), f"morris-{output}")
    with st.expander("The indices as a table"):
        rows = result.indices.assign(output=result.indices["output"].map(output_label))
        show.table(rows, "indices", LABELS, column_order=list(rows.columns.drop("parameter")))


def _adopt(subject: Subject, result: Sensitivity) -> None:
    rows = result.parameters[result.parameters["parameter"].isin(result.chosen)]
    ranges = [Range(name=row.parameter, lower=row.minimum, upper=row.maximum) for row in rows.itertuples()]
    fit_step.settings_for(subject).set("parameters", ranges)
    choices.remember(STEP, CALIBRATE)
