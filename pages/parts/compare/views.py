"""The families of an evaluation, side by side."""

import pandas as pd
import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.findings import difference, family_finding, hybrid_gain
from tiller.core.evaluation.result import Evaluation
from tiller.core.figures import scores
from tiller.core.text import number
from tiller.pages.parts.common import evaluation, scorecards, show
from tiller.pages.parts.common.once import once


def draw(dataset: Dataset, result: Evaluation, *, is_current: bool = True) -> None:
    """Only the result that `is_current` can be tested again."""
    show.finding(once(family_finding, result))
    if is_current and result.coverage_note and "apsim" not in result.family_labels:
        _offer_covered_harvests(dataset)
    _families(dataset, result)
    _years(dataset, result)
    _gain(result)
    _any_two(result)
    show.how_to_read(
        """
- The **crop model** grows the crop day by day from the weather. Here its yield is corrected for bias and trend,
  using training years only. The Models page has its raw yield too.
- **ML** learns from weather, soil, management and the trend, with no knowledge of how {crop} grows.
- The **hybrid** gives the same learners the crop model's outputs as well, such as water stress in each growth stage.
- All three predict the same held-out harvests, so a difference between them is not luck of the draw in the rows.
  It can still be luck of the draw in the years, which is what each range shows.
""",
        dataset.terms,
    )


def _offer_covered_harvests(dataset: Dataset) -> None:
    """Where the crop model was left out for want of runs, the families can be compared on the harvests that it has."""
    if evaluation.settings_for(dataset).settings.scored_rows != "simulated":
        label = "Score only the harvests that the crop model covers"
        st.button(label, on_click=evaluation.rerun_with, args=(dataset, "scored_rows", "simulated"))


def _families(dataset: Dataset, result: Evaluation) -> None:
    families = {family: model for family, model in result.representatives.items() if family != "baseline"}
    if not result.engine and not result.coverage_note:
        show.lacks(f"The crop model and the hybrid need weather for a small grain, or APSIM output for {dataset.crop}.")
    for column, key in zip(st.columns(len(families), border=True) if families else [], families.items(), strict=True):
        row = result.score(*key)
        with column:
            skill = f"skill {number(row['skill'])}, {scorecards.span(row, 'skill')}"
            remarks = show.plain("; ".join(filter(None, [result.terms.in_own_unit(row["rmse"]), skill])))
            st.metric(row["label"], number(row["rmse"], unit="t/ha RMSE"), delta_description=remarks)
            show.chart_of(f"one-to-one-{key[0]}", scores.one_to_one, result, key, dataset.names, height=330)


def _years(dataset: Dataset, result: Evaluation) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show.section("Yield in each test year")
        show.chart_of("mean-yields", scores.mean_yields, result)
    with right:
        show.section("Error in each test year")
        show.chart_of("yearly-error", scores.yearly_error, result)
    with st.expander("Every model's scores in each year"):
        show.table(once(_yearly_scores, result), "yearly-scores", scorecards.LABELS)
    predictions = show.named(result.predictions, dataset.names)
    show.download_table("Download all models' predictions", "all-predictions", predictions)


def _yearly_scores(result: Evaluation) -> pd.DataFrame:
    labels = result.metrics[["family", "model", "label"]]
    return labels.merge(result.years).drop(columns=["family", "model"])


def _gain(result: Evaluation) -> None:
    gain = once(hybrid_gain, result)
    if len(gain):
        show.section("What the crop model adds to each learner")
        show.chart_of("gain-by-learner", scores.gain_by_learner, result, gain)
        headings = {f"{family}_rmse": f"{result.family_labels[family]}, RMSE (t/ha)" for family in ("ml", "hybrid")} | {
            "label": "Learner",
            "change_pct": "Change (%)",
            "rrmse_change": "In RRMSE points",
            "lower": "From (t/ha)",
            "upper": "To (t/ha)",
        }
        show.table(gain.drop(columns="model"), "hybrid-gain", headings)
        st.caption("“From” and “To” are the 90% interval of the change in RMSE.")


def _any_two(result: Evaluation) -> None:
    show.section("Is one model really better than another?")
    with st.container(horizontal=True):
        first = evaluation.pick_model(result)
        second = evaluation.pick_model(result, "Against", "rival", ("baseline", result.best_baseline))
    if first == second:
        show.sentence("Choose two different models.")
    else:
        show.sentence(once(difference, result, first, second).sentence)
