"""The views of a field's result. Only the chosen one is drawn, since a hidden map comes up blank."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from tiller.core.field.export import geopackage
from tiller.core.field.findings import (
    ASSOCIATION,
    equation_finding,
    finding,
    layer_finding,
    season_finding,
    side_by_side,
    trust,
)
from tiller.core.field.result import FieldResult
from tiller.core.field.settings import MODELS
from tiller.core.field.survey import YIELD
from tiller.core.figures import field as figures
from tiller.core.figures.field_maps import error_map, layer_map, low_yield_map
from tiller.core.figures.maps import DataMap
from tiller.pages.parts.common import choices, maps, show

HEADINGS = {
    "fit_r2": "R², fitted rows", "heldout_r2": "R², held out", "heldout_r2_lower": "From (90%)",
    "heldout_r2_upper": "To (90%)", "heldout_rmse": "RMSE, held out", "has_skill": "Proven skill",
    "lower_pct": "Resamples from (%)", "upper_pct": "Resamples to (%)", "first_share": "Share ranked first",
    "top_three_share": "Share in top three", "nugget_pct": "Nugget / sill (%)", "loo_rmse": "RMSE, left out",
    "loo_r2": "R², left out", "err_pct": "ERR (%)", "serr_pct": "SERR (%)", "sd": "SD",
    "cv_pct": "SD (% of mean)", "min": "Least", "max": "Most", "x": "East (m)", "y": "North (m)",
}  # fmt: skip
SMALL_NUMBERS = ("nugget", "sill", "fit_error", "loo_rmse", "coefficient", "mean", "sd", "min", "median", "max")
VARIOGRAMS = {name: name.capitalize() for name in (*figures.VARIOGRAM_COLOURS, "none")}
CURVES_SHOWN = 6


def draw(result: FieldResult) -> None:
    show.finding(finding(result), trust(result) if result.lead else "")
    views = _offered(result)
    views[choices.view("field-view", views)](result)

    show.how_to_read("""
- **Held-out blocks.** The field is cut into blocks, and each is predicted by models that saw none of its yields.
  R² there is the share of the variation in yield that the properties really explain: 1 is all of it, and 0 is no
  better than guessing the average. R² on the fitted rows is always kinder.
- **Three models.** NFIR-L adds straight-line effects, the strongest first. NFIR-LN may also add curves and products
  of two properties. A random forest averages hundreds of decision trees. Trust most what all three agree on.
- **Contribution.** NFIR gives the credit for two look-alike properties to the one that it took first, while the
  forest shares it out. The thin lines show how far a contribution moves when a third of the field is left out.
- **Variogram.** How different two points are, against the distance between them. The *nugget* is the difference
  between next-door points, the *sill* that between distant ones, and the *range* the distance at which likeness ends.
- **Kriging** fills each cell with a weighted mean of the samples around it. A map is smoother than the real field.
- **Relative yield** is a point's yield in per cent of its season's mean, so good and bad years can be averaged.
""")


def _offered(result: FieldResult) -> dict[str, Callable[[FieldResult], None]]:
    tested = not result.scores.empty
    views = {
        "Ranking": _ranking if result.lead else None,
        "Scores": _scores if tested else None,
        "Responses": _responses if result.lead else None,
        "Seasons": None if result.seasons.empty else _seasons,
        "Maps": _maps,
        "Variograms": _variograms,
        "Data": _data,
    }
    return {name: view for name, view in views.items() if view}


def _table(result: FieldResult, rows: pd.DataFrame, name: str) -> None:
    """A table whose models and layers go by their names."""
    titles = {layer: result.variable(layer).title for layer in result.layers["layer"]}
    named = rows.replace({"model": MODELS | VARIOGRAMS}).replace({"layer": titles, "property": titles})
    formats = {
        column: st.column_config.NumberColumn(HEADINGS.get(column, show.words(column)), format="%.4g")
        for column in SMALL_NUMBERS
    }
    show.table(named, f"field-{name}", HEADINGS, column_config=formats)


def _draw(result: FieldResult, make: Callable[[bool], DataMap], name: str) -> None:
    maps.draw(make, f"field-{name}", tiles_fit=result.crs is not None)


def _ranking(result: FieldResult) -> None:
    show.section("What each property contributes")
    show.chart(figures.contributions(result), "field-contributions")
    left, right = st.columns(2)
    with left:
        show.section("Yield")
        _draw(result, partial(layer_map, result, YIELD), "yield")
    with right:
        show.section("What goes with low yield, and where")
        _draw(result, partial(low_yield_map, result), "low-yield")
    st.caption(
        "Each cell shows the property whose departure from the field's median goes with the largest fall in yield, "
        f"by {MODELS[str(result.lead)]}. {ASSOCIATION}"
    )
    _grid_downloads(result)
    with st.expander("The contributions as a table"):
        _table(result, result.contributions, "contributions")


def _scores(result: FieldResult) -> None:
    left, right = st.columns(2)
    with left:
        show.section("How much each model explains")
        show.chart(figures.scores(result), "field-scores")
    with right:
        show.section("Predictions for held-out blocks")
        show.chart(figures.held_out(result, result.lead or "nfir_ln"), "field-held-out")
    _table(result, result.scores, "scores")


def _responses(result: FieldResult) -> None:
    show.section("How yield moves with each property")
    order = list(side_by_side(result)["property"])
    every = len(order) > CURVES_SHOWN and choices.ask(st.toggle, "Show every property", "field-all-curves", False)
    show.chart(figures.responses(result, order if every else order[:CURVES_SHOWN]), "field-responses")
    st.caption(f"Each curve moves one property and leaves the others as they were found. {ASSOCIATION}")
    show.section("The fitted equations")
    show.sentence(equation_finding(result))
    for model, equation in result.equations.items():
        st.code(f"{MODELS[model]}:  {equation}", language=None, wrap_lines=True)
    left, right = st.columns([3, 2])
    with left:
        st.caption("The terms in order of entry. ERR is the share of the variation that each adds.")
        _table(result, result.terms, "terms")
    with right:
        st.caption("Each symbol is (property − mean) / standard deviation (SD).")
        _table(result, result.inputs, "inputs")


def _seasons(result: FieldResult) -> None:
    show.section("Season by season")
    show.sentence(season_finding(result))
    if result.seasons["has_skill"].any():
        show.chart(figures.seasons(result), "field-seasons")
        st.caption("A row is blank where that model could not predict the season's held-out blocks.")
    _table(result, result.seasons, "seasons")


def _pick_layer(result: FieldResult) -> str:
    titles = {layer: result.variable(layer).title for layer in result.layers["layer"]}
    layer = choices.pick("Layer", "field-layer", titles, YIELD, width=420)
    show.sentence(layer_finding(result, layer))
    return layer


def _maps(result: FieldResult) -> None:
    layer = _pick_layer(result)
    left, right = st.columns(2)
    with left:
        show.section("Kriged estimate")
        _draw(result, partial(layer_map, result, layer), "layer")
    with right:
        show.section("How far it may be off")
        _draw(result, partial(error_map, result, layer), "layer-error")
    _grid_downloads(result)


def _grid_downloads(result: FieldResult) -> None:
    with st.container(horizontal=True):
        show.download("Download the grid as GeoPackage", partial(geopackage, result), "grid.gpkg", type="secondary")
        show.download_table("Download the grid as CSV", "grid", result.grid, type="secondary")


def _variograms(result: FieldResult) -> None:
    layer = _pick_layer(result)
    show.chart(figures.variogram(result, layer), "field-variogram")
    _table(result, result.variogram_fits[result.variogram_fits["layer"] == layer], "variogram-fits")
    show.section("Every layer")
    _table(result, result.layers, "layers")


def _data(result: FieldResult) -> None:
    show.section("How the files were understood")
    show.bullets(result.notes)
    show.section("Descriptive statistics")
    _table(result, result.statistics, "statistics")
    if not result.correlations.empty:
        show.section("Correlations at the samples")
        show.chart(figures.correlations(result), "field-correlations")
        show.download_table("Download the correlations", "correlations", result.correlations)
    if not result.dropped.empty:
        show.section(f"Rows that were dropped ({len(result.dropped):,})")
        _table(result, result.dropped, "dropped")
