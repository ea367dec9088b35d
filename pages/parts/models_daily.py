"""Daily mode, with the harvest score beside it."""

import streamlit as st

from core.data.dataset import Dataset
from core.evaluation.daily import DailyMode, daily_finding, daily_mode
from core.evaluation.evaluate import Evaluation
from core.figures.daily import daily_against_harvest, grain_curves
from core.runs.export import to_csv

from . import choices, running, show
from .evaluation import settings_for

SCORES = {"r2": "R²", "rmse": "RMSE (t/ha)", "rrmse": "RMSE (%)", "bias": "bias (t/ha)"}
COLUMNS = {"label": "Model"} | {
    f"{side}_{score}": f"{side.capitalize()} {label}"
    for score, label in SCORES.items()
    for side in ("daily", "harvest")
}


def draw(dataset: Dataset, evaluation: Evaluation) -> None:
    if not evaluation.engine:
        show.needs("Daily mode needs a crop model's growth curves: add daily weather or APSIM output.")
    st.caption("Predicts the grain on each day from heading to maturity, as the APSIM-ML paper does.")
    result = running.result(daily_mode, dataset, settings_for(dataset).settings, "Run daily mode", start=False)
    if result is None:
        return
    show.finding(daily_finding(result))
    for note in result.notes:
        st.caption(show.plain(note))
    region, year = _season(dataset, result)
    left, right = st.columns(2)
    with left:
        show.chart(grain_curves(result, region, year), "daily-curves")
    with right:
        show.chart(daily_against_harvest(result), "daily-scores")
    st.caption(
        "Nobody weighed the grain each day. The daily target is the crop model's curve, stretched so that it ends at "
        "the observed harvest. Any model that knows that grain grows from nothing gets a high daily R², so the score "
        "that counts is the one on the last day. The trend and Auto predict only the harvest, and are drawn along the "
        "simulated curve."
    )
    show.table(result.metrics[list(COLUMNS)], "daily-scores", labels=COLUMNS, height="content")
    show.download("Download scores by year", lambda: to_csv(result.years), "daily-years.csv")


def _season(dataset: Dataset, result: DailyMode) -> tuple[str, int]:
    names = dataset.names[result.days["region"].unique()].sort_values().to_dict()
    first, second, _ = st.columns([1, 1, 2])
    with first:
        region = choices.ask(
            st.selectbox, "County", "daily-county", next(iter(names)), options=names, format_func=names.get
        )
    years = sorted(result.days.loc[result.days["region"] == region, "year"].unique().tolist())
    with second:
        return region, choices.ask(st.selectbox, "Year", "daily-year", years[-1], options=years)
