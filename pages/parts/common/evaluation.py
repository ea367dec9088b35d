"""The evaluation of the current dataset, which most pages show some side of."""

from collections.abc import Collection, Iterable

import streamlit as st

from tiller.core.crop.suitability import can_grow
from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.evaluate import EvaluationSettings, evaluate
from tiller.core.evaluation.result import Evaluation
from tiller.core.hindcast.family import Key
from tiller.core.models.registry import of_kind

from . import changes, choices, running, scorecards
from .choices import ChosenSettings
from .setting_words import ENGINES


def settings_for(dataset: Dataset) -> ChosenSettings[EvaluationSettings]:
    return ChosenSettings(EvaluationSettings, dataset.id)


def begin(dataset: Dataset) -> None:
    """Start the evaluation that the user's settings call for."""
    chosen = settings_for(dataset)
    running.begin(evaluate, dataset, chosen.settings, follows=lambda: chosen.settings)


def rerun_with(dataset: Dataset, path: str, value: object) -> None:
    """Change one setting and start the evaluation, as a button's callback."""
    settings_for(dataset).set(path, value)
    begin(dataset)


def is_quick(settings: EvaluationSettings, models: Iterable[str]) -> bool:
    """Whether fitting these models takes only seconds, so that it may start unasked."""
    has_network = any(model in of_kind("network") for model in models)
    return not has_network and settings.tuning == "none" and settings.selection == "none"


def show_changes(dataset: Dataset, only: Collection[str] | None = None) -> None:
    """Name the settings that differ from the usual, or those of them that a result depends on."""
    changes.draw(settings_for(dataset), dataset.names.to_dict(), only=only)


def result(dataset: Dataset) -> Evaluation | None:
    """The result for the user's settings, under the line that names them and its test.

    None while its button, progress bar or error stands in its place.
    """
    chosen = settings_for(dataset)
    show_changes(dataset)
    button = "Test the models with my settings"
    evaluation = running.result(evaluate, dataset, chosen.settings, button, follows=lambda: chosen.settings)
    if evaluation is not None:
        scorecards.protocol(evaluation.protocol)
    return evaluation


def require(dataset: Dataset) -> Evaluation:
    """The `result`. Until there is one, the page stops here."""
    evaluation = result(dataset)
    if evaluation is None:
        st.stop()
    return evaluation


def ask_engine(dataset: Dataset) -> None:
    """Which crop model feeds the models, where the dataset allows both."""
    if dataset.apsim is not None and can_grow(dataset):
        settings_for(dataset).ask(st.selectbox, "Crop model", "features.crop.engine", options=ENGINES)


def model_labels(evaluation: Evaluation) -> dict[str, str]:
    """Labels by `family/model`, most accurate first."""
    metrics = evaluation.metrics
    return dict(zip(metrics["family"] + "/" + metrics["model"], metrics["label"], strict=True))


def pick_model(evaluation: Evaluation, label: str = "Model", name: str = "model", default: Key | None = None) -> Key:
    """A family and model. The choice follows the user from page to page."""
    labels = model_labels(evaluation)
    first = "/".join(default or evaluation.recommended)
    family, model = choices.pick(label, name, labels, first).split("/")
    return family, model


def picked_model(evaluation: Evaluation) -> Key:
    """The model that `pick_model` stands at, with no widget."""
    picked = choices.recall("model", "")
    if picked not in model_labels(evaluation):
        return evaluation.recommended
    family, model = picked.split("/")
    return family, model
