"""Choose models, and see how each does on harvests that it never saw."""

import streamlit as st

from core.evaluation.findings import finding
from pages.parts import (
    choices,
    datasets,
    evaluation,
    models_ablation,
    models_daily,
    models_settings,
    models_views,
    scorecards,
    show,
)

VIEWS = {
    "Leaderboard": models_views.leaderboard,
    "One model": models_views.one_model,
    "Features against errors": models_views.features_against_errors,
    "Splits": models_views.splits,
    "Ablation": models_ablation.draw,
    "Daily mode": models_daily.draw,
}

show.heading("Models", "Choose models, and see how each does on harvests that it never saw.")
dataset = datasets.current()
models_settings.draw(dataset)

result = evaluation.require(dataset)
show.finding(finding(result))
for failure in result.failures.itertuples():
    st.warning(show.plain(f"{failure.label} could not be tested. {failure.reason}"), icon=":material/warning:")

VIEWS[choices.view("models-view", VIEWS)](dataset, result)

show.notes(*result.notes)
show.how_to_read(scorecards.GLOSSARY)
