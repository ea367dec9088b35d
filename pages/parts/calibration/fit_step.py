"""The settings of a calibration, and getting its result."""

from functools import partial

import streamlit as st

from tiller.core.calibration.calibrate import (
    FITTED,
    LEFT_OUT,
    Calibration,
    CalibrationSettings,
    calibrate,
    expected_time,
)
from tiller.core.calibration.comparison import compare_screens
from tiller.core.calibration.cultivars import uncalibrated
from tiller.core.calibration.findings import comparison_finding
from tiller.core.calibration.observations import OBSERVABLES, measured, usual_variables
from tiller.core.calibration.regional import USUAL_PARAMETERS, RegionalSettings, calibrate_regions
from tiller.core.calibration.settings import METHODS, SCREENS, Range
from tiller.core.crop.engine import BUILTIN_LABEL
from tiller.core.crop.seasons import Seasons
from tiller.core.data.dataset import Dataset
from tiller.core.figures import calibration as figures
from tiller.pages.parts.common import changes, evaluation, running, show
from tiller.pages.parts.common.choices import ChosenSettings

from . import bounds, views
from .inputs import Subject

PRIORS = {"centred": "Values near the defaults", "flat": "All values within the bounds (the paper's way)"}


def settings_for(subject: Subject) -> ChosenSettings:
    return ChosenSettings(CalibrationSettings if isinstance(subject.data, Seasons) else RegionalSettings, subject.scope)


def result(subject: Subject, with_settings: bool) -> Calibration | None:
    """Regional yields follow the crop assumptions and the first test year of the dataset's evaluation."""
    chosen = settings_for(subject)
    if with_settings:
        with st.expander("Parameters, bounds and sampler", icon=":material/settings:"):
            _ask(subject, chosen)
    changes.draw(chosen)
    if not isinstance(subject.data, Seasons):
        evaluation.show_changes(subject.data, only=[changes.CROP, "features.moisture", "first_test_year"])
        regional = partial(_regional_settings, subject.data, chosen)
        return running.result(calibrate_regions, subject.data, regional(), "Calibrate", start=False, follows=regional)
    settings = chosen.settings
    trial = (subject.data, subject.engine)
    if running.saved(calibrate, trial, settings) is None:
        st.caption(expected_time(trial, settings))
    unasked = subject.is_example and subject.engine.label == BUILTIN_LABEL and settings == CalibrationSettings()
    return running.result(calibrate, trial, settings, "Calibrate", start=unasked, follows=lambda: chosen.settings)


def _regional_settings(dataset: Dataset, chosen: ChosenSettings[RegionalSettings]) -> RegionalSettings:
    tested = evaluation.settings_for(dataset).settings
    return chosen.settings.changed(
        crop=uncalibrated(tested.features.crop),
        first_test_year=tested.first_test_year,
        moisture=tested.features.moisture,
    )


def _ask(subject: Subject, chosen: ChosenSettings) -> None:
    if isinstance(subject.data, Seasons):
        present = set(measured(subject.data)["variable"])
        labels = {name: about.label for name, about in OBSERVABLES.items() if name in present}
        usual = ", ".join(labels[name] for name in usual_variables(subject.data))
        chosen.ask(st.multiselect, "Fit to", "variables", options=labels, placeholder=usual)
        bounds.edit(chosen, subject.engine, (), "With none ticked, they are chosen as “Screened by” says.")
    else:
        ranges = [Range(name=name) for name in USUAL_PARAMETERS]
        bounds.edit(chosen, subject.engine, ranges, "Yields alone fix about three.")
    with st.container(horizontal=True):
        chosen.ask(st.selectbox, "Likely beforehand", "prior", options=PRIORS)
        chosen.ask(st.number_input, "Chains", "sampler.chains", min_value=3, max_value=64)
        chosen.ask(
            st.number_input,
            "Most iterations",
            "sampler.iterations",
            min_value=20,
            max_value=100_000,
            step=500,
            value=None,
            placeholder="Automatic",
        )
        if isinstance(subject.data, Seasons):
            chosen.ask(st.selectbox, "Screened by", "screen", options=SCREENS)
            chosen.ask(st.number_input, "Refits for the check", "folds", min_value=0, max_value=50)
    if isinstance(subject.data, Seasons):
        published = CalibrationSettings().published(subject.engine.parameters)
        st.button("Use the paper's settings", on_click=chosen.replace, args=(published,))


def compare(subject: Subject) -> None:
    if not isinstance(subject.data, Seasons):
        return
    show.section("Morris's choice against EFAST's")
    trial, chosen = (subject.data, subject.engine), settings_for(subject)

    def settings() -> CalibrationSettings:
        return chosen.settings.changed(parameters=())

    button = "Calibrate both sets and compare"
    comparison = running.result(compare_screens, trial, settings(), button, start=False, follows=settings)
    if comparison is None:
        return
    show.finding(comparison_finding(comparison))
    left, right = st.columns(2, gap="medium")
    with left:
        checked = (comparison.scores["seasons"] == LEFT_OUT).any()
        show.chart(figures.screens(comparison, LEFT_OUT if checked else FITTED), "screens")
    with right:
        rows = comparison.parameters.assign(screen=comparison.parameters["screen"].map(METHODS))
        views.parameter_table(rows, "screen-parameters", ["screen", "label", "default", "calibrated"])
    views.score_table(comparison.scores.assign(screen=comparison.scores["screen"].map(METHODS)), "screen-scores")
