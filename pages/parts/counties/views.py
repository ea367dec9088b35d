"""An evaluation region by region: the map, one region's history, the table of scores and Moran's I."""

import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.evaluation.findings import regional_caveats, regional_finding
from tiller.core.evaluation.moran import ALL_YEARS, Moran, MoranSettings, moran, moran_finding, shared_error_finding
from tiller.core.evaluation.result import Evaluation, rows_of
from tiller.core.figures import errors, scores
from tiller.core.figures.score_maps import SCORES
from tiller.core.hindcast.family import Key
from tiller.core.text import capitalised, some
from tiller.pages.parts.common import choices, evaluation, running, scorecards, show
from tiller.pages.parts.common.choices import ChosenSettings

from . import score_maps

LAYERS = {"residual": "Residuals", "cluster": "Local clusters"} | SCORES


def draw(dataset: Dataset, result: Evaluation) -> None:
    chosen = ChosenSettings(MoranSettings, dataset.id)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = evaluation.pick_model(result)
        year = score_maps.ask_pattern(dataset, result, chosen) if dataset.has_places else ALL_YEARS
    with st.container():
        settings = chosen.settings.changed(model=key)
        pattern = running.result(moran, (dataset, result), settings, start=True) if dataset.has_places else None
        if pattern is not None:
            show.finding(moran_finding(pattern, year))
    left, right = st.columns([5, 4], gap="medium")
    with left:
        _map(dataset, result, key, pattern, year)
    with right:
        _history(dataset, result, key)
    _table(result, key)
    if pattern is not None and not pattern.period(year)["note"]:
        _neighbours(pattern, year)
    show.how_to_read(
        """
- A **residual** is the observed yield minus the predicted one. Blue {regions} yielded more than predicted, brown less.
- **Moran's I** asks whether neighbours have similar residuals. Near 0 they are scattered by chance. Clearly above 0,
  the model lacks something that varies smoothly over the map, such as irrigation or a regional storm.
- **p** is how often shuffling the residuals over the map gives a pattern as strong, in either direction.
- A **local cluster** is one {region} that errs together with its neighbours. Testing them all would turn up some
  by chance, so the tests are corrected to keep false discoveries to 5%.
""",
        result.terms,
    )


def _map(dataset: Dataset, result: Evaluation, key: Key, pattern: Moran | None, year: str) -> None:
    if not dataset.has_places:
        show.no_map(dataset.terms)
        return
    layer = choices.pick("Map", "counties-layer", LAYERS, "residual")
    if layer in SCORES:
        score_maps.score(dataset, result, key, layer, "score-map")
        st.caption("Scores cover all test years.")
    elif pattern is not None:
        score_maps.residuals(dataset, pattern.of(year), layer == "cluster")


def _history(dataset: Dataset, result: Evaluation, key: Key) -> None:
    tested = set(rows_of(result.regions, key)["region"])
    county = choices.county(dataset, tested, help="Or click one on the map.")
    if county not in tested:
        show.info(f"{dataset.names[county]} has no test harvest, so it has no prediction and no score.")
    show.chart(scores.county_history(dataset, result, key, county), "county-history")
    if county in tested:
        show.notes(regional_finding(result, key, county))


def _table(result: Evaluation, key: Key) -> None:
    show.section(f"Held-out scores of each {result.terms.region}")
    rows = rows_of(result.regions, key).drop(columns=["family", "model"]).sort_values("skill", ascending=False)
    labels = scorecards.LABELS | {"n": "Test years"}
    show.table(rows, "scores-by-place", labels, terms=result.terms, column_order=["name", "n", *SCORES])
    show.notes(*regional_caveats(rows))


def _neighbours(pattern: Moran, year: str) -> None:
    terms = pattern.terms
    show.section("Do neighbours err together?")
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(errors.moran_scatter(pattern, year), "moran-scatter")
        untested = pattern.of(year).loc[lambda rows: rows["lag"].isna()]
        for reason, group in untested.groupby("cluster"):
            show.notes(f"Left out ({str(reason).lower()}): {some(group['name'], most=12)}.")
    with right:
        show.chart(errors.moran_by_year(pattern), "moran-by-year")
    show.section(f"What all {terms.regions} share")
    show.notes(shared_error_finding(pattern))
    show.chart(errors.mean_error_by_year(pattern), "mean-error-by-year")
    with st.expander("Moran's I as tables"):
        labels = {
            "year": "Year",
            "n": capitalised(terms.regions),
            "moran_i": "Moran's I",
            "mean_residual": "Mean residual (t/ha)",
        }
        show.table(pattern.periods.drop(columns=["family", "model"]), "moran", labels | {"z": "z", "p": "p"})
        labels = {
            "residual": "Residual (t/ha)",
            "lag": "Spatial lag",
            "local_i": "Local I",
            "p": "p",
            "q": "Corrected p",
        }
        show.table(pattern.of(year).drop(columns="year"), "local-moran", labels, terms=terms)
