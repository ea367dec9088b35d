"""The views of a transfer study."""

import pandas as pd
import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.transfer import findings
from tiller.core.evaluation.transfer.analysis import Transfer
from tiller.core.figures import transfer as figures
from tiller.core.figures.maps import region_map
from tiller.core.figures.scales import Gradient
from tiller.core.models.sequence.design import NETWORKS
from tiller.core.text import capitalised, signed
from tiller.core.transfer.scores import LABELS
from tiller.core.transfer.sources import TRAITS
from tiller.core.transfer.target import Target
from tiller.pages.parts.common import choices, maps, show

HYPERPARAMETERS = {"model": "Network", "rate": "Learning rate", "round": "Round", "mae": "Validation MAE (t/ha)"}
RATE = {"rate": st.column_config.NumberColumn("Learning rate", format="%.5f")}


def draw(dataset: Dataset, result: Transfer, compared: pd.DataFrame | None = None) -> None:
    """`compared` holds every region's likeness to the target. A saved run knows only that of its sources."""
    show.finding(findings.finding(result), findings.baseline_finding(result))
    first = result.target.first_test_year
    show.notes(f"Test: one split in time. No network learns from {first} or any later year.", *result.notes)
    view = choices.view("transfer-view", ["Accuracy", "Sources", "Errors", "Training", "Factors"])
    if view == "Sources":
        table = result.sources if compared is None else compared
        sources(dataset, result.target, table, result.sources["region"].tolist())
    else:
        OF_A_RESULT[view](result)


def sources(dataset: Dataset, target: Target, compared: pd.DataFrame, chosen: list[str]) -> None:
    show.section(f"{capitalised(dataset.terms.regions)} like {target.name}")
    st.caption(
        f"Compared on the training years alone, {target.first_year} to {target.first_validation_year - 1}. "
        "Similarity is the mean likeness over the columns of the table."
    )
    table = compared.assign(source=compared["region"].isin(chosen))
    used = table[table["source"]].set_index("region")
    if dataset.has_places:
        scale = Gradient.over(used["similarity"], "Similarity of a source")
        why = table.set_index("region")["why"]
        maps.draw(
            lambda tiles: region_map(
                dataset,
                used["similarity"],
                scale,
                details=why,
                marked=[target.region],
                missing="Not a source",
                tiles=tiles,
            ),
            "source-map",
        )
        st.caption("The target is outlined. Point at another to see why it was proposed.")
    else:
        show.chart(figures.similarities(used), "source-similarity")
    order = ["name", "source", "similarity", *(trait for trait in TRAITS if trait in table)]
    show.table(table, "similar-regions", TRAITS, terms=dataset.terms, column_order=order)


def accuracy(result: Transfer) -> None:
    remarks = {"tpcla": ("TPCLA", "typical error (RMSE)")} | {
        model: (label, f"{signed(findings.change_pct(result, model), '.0f')}% with TPCLA")
        for model, label in {"pcla": "PCLA, no transfer", result.best_baseline: "Best baseline", "auto": "Auto"}.items()
    }
    show.cards(
        *((label, f"{findings.rmse_of(result, model):.2f} t/ha", remark) for model, (label, remark) in remarks.items())
    )
    left, right = st.columns(2, gap="medium", vertical_alignment="bottom")
    with left:
        show.chart(figures.model_errors(result), "transfer-errors")
    with right:
        model = _pick(
            "Predictions of",
            "transfer-model",
            [model for model in (*NETWORKS, "auto", "abroad") if model in set(result.metrics["model"])],
        )
        show.chart(figures.yield_history(result, model), "transfer-history")
    shown = [column for column in findings.SUMMARY if result.metrics[column].notna().any()]
    show.table(result.metrics, "transfer-scores", findings.SUMMARY, column_order=shown, height="content")


def errors(result: Transfer) -> None:
    show.sentence(findings.misses_finding(result))
    show.chart(figures.errors_by_year(result), "transfer-errors-by-year")
    show.chart(figures.error_distributions(result), "transfer-error-spread")
    labels = {name: f"{name.title()} (t/ha)" for name in ("observed", "predicted", "lower", "upper")}
    order = ["model", "year", *labels]
    show.table(_named(result.predictions), "transfer-predictions", labels, column_order=order)


def training(result: Transfer) -> None:
    show.chart(figures.loss_curves(result, _pick("Loss of", "transfer-curve", list(NETWORKS))), "transfer-loss")
    st.caption("Means over the seeds. TPCLA trains on the sources up to the first dashed line, and then on the target.")
    model = _pick("Attention of", "transfer-attention", list(result.attention["model"].unique()))
    show.chart(figures.attention(result, model), "transfer-attention")
    show.table(_named(result.hyperparameters), "transfer-networks", HYPERPARAMETERS, column_config=RATE)
    if len(result.trials):
        show.section("The swarm's search")
        show.chart(figures.swarm_progress(result.trials), "transfer-swarm")
        show.table(_named(result.trials), "transfer-trials", HYPERPARAMETERS, column_config=RATE)


def factors(result: Transfer) -> None:
    show.sentence(findings.factors_finding(result))
    if result.factors["pearson"].isna().all():
        return
    method = choices.ask(
        st.radio,
        "Correlation",
        "transfer-method",
        "pearson",
        options=["pearson", "spearman"],
        format_func=str.title,
        horizontal=True,
    )
    show.chart(figures.factor_correlations(result, method), "transfer-factors")
    labels = {"label": "Factor", "used": "Used by TPCLA"}
    labels |= {f"{method}_detrended": f"{method.title()}, detrended" for method in ("pearson", "spearman")}
    rows = result.factors.assign(kind=result.factors["kind"].str.capitalize())
    show.table(rows, "transfer-factors", labels, column_order=list(rows.columns.drop("factor")))


def _pick(label: str, name: str, models: list[str]) -> str:
    return choices.pick(label, name, models, "tpcla", format_func=LABELS.get, width=320)


def _named(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(model=table["model"].map(LABELS))


OF_A_RESULT = {"Accuracy": accuracy, "Errors": errors, "Training": training, "Factors": factors}
