"""The views of the dataset in use: map and trend, coverage, outliers, correlations, tables, and how it was read."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from tiller.core.data.dataset import YIELD, Dataset
from tiller.core.data.store import folder_name
from tiller.core.data.summary import OUTLIER_SCORE, Summary, summarise
from tiller.core.data.variables import describe
from tiller.core.figures import dataset as figures
from tiller.core.figures.maps import region_map
from tiller.core.figures.scales import Gradient
from tiller.core.text import counted, date_in_words
from tiller.pages.parts.common import choices, column_roles, maps, show

from . import calendar

MEAN, TREND = "Mean yield", "Trend"
LABELS = {
    "years": "Years with a yield",
    "first": "First",
    "last": "Last",
    "missing": "Years missing",
    "mean_t_ha": "Mean yield (t/ha)",
    "trend_kg_ha": "Trend (kg/ha a year)",
    "weather_pct": "Months with weather (%)",
    "expected_t_ha": "Expected (t/ha)",
    "score": "Distance (SD)",
    "r": "Correlation (r)",
}


@st.cache_resource(max_entries=12, show_spinner=False)
def _summary(fingerprint: str, _dataset: Dataset) -> Summary:
    return summarise(_dataset)


def draw(dataset: Dataset) -> None:
    summary = _summary(dataset.fingerprint, dataset)
    show.finding(summary.finding)
    facts = {
        "Yields": f"{len(dataset.observed):,}",
        "Coverage": f"{summary.coverage:.0%}",
        "Outliers": f"{len(summary.outliers):,}",
        "Rows left out": f"{len(dataset.left_out):,}",
    }
    show.cards(*((label, value, "") for label, value in facts.items()))
    view = choices.view("data-view", [name for name in VIEWS if name != "Series" or dataset.series is not None])
    VIEWS[view](dataset, summary)


def _map_and_trend(dataset: Dataset, summary: Summary) -> None:
    left, right = st.columns(2, gap="large") if dataset.has_places else (None, st.container())
    if left is not None:
        with left:
            _yield_map(dataset, summary)
    with right:
        county = choices.county(dataset, help="Or click one on the map." if left else None)
        show.chart(figures.yield_history(dataset, summary, county), "yield-history")


def _yield_map(dataset: Dataset, summary: Summary) -> None:
    layers = [MEAN, TREND, *map(str, summary.years["year"][::-1])]
    layer = choices.ask(st.selectbox, "Map", "data-layer", MEAN, options=layers)
    if layer == MEAN:
        maps.draw(lambda tiles: figures.mean_yield_map(dataset, summary, tiles), "yield-map")
        return
    regions, rows = summary.regions.set_index("region"), dataset.observed
    if layer == TREND:
        values, scale = regions["trend_kg_ha"], Gradient.around_zero(regions["trend_kg_ha"], LABELS["trend_kg_ha"])
    else:
        values = rows[rows["year"] == int(layer)].set_index("region")[YIELD]
        scale = Gradient.over(rows[YIELD], f"Yield in {layer} (t/ha)")
    maps.draw(lambda tiles: region_map(dataset, values, scale, missing="No yield", tiles=tiles), "yield-map")


def _coverage(dataset: Dataset, summary: Summary) -> None:
    gappy = int((summary.regions["missing"] > 0).sum())
    regions = counted(len(summary.regions), dataset.terms.region)
    show.notes(f"Years are missing for {gappy:,} of {regions}. A blank cell has no yield.")
    show.chart(figures.coverage(dataset), "coverage")
    show.table(
        summary.regions.sort_values("missing", ascending=False, kind="stable"), "coverage", LABELS, terms=dataset.terms
    )


def _outliers(dataset: Dataset, summary: Summary) -> None:
    limit = f"more than {OUTLIER_SCORE} standard deviations from what its place and year lead one to expect"
    if summary.outliers.empty:
        st.success(f"No yield lies {limit}.", icon=":material/check:")
        return
    st.caption(f"Each of these lies {limit}. They stay in the data: check them against their source.")
    left, right = st.columns([2, 3], gap="large")
    with left:
        show.chart(figures.outliers(summary), "outliers")
    with right:
        show.table(
            summary.outliers, "outliers", LABELS, terms=dataset.terms, column_order=list(summary.outliers.columns[1:])
        )


def _correlations(dataset: Dataset, summary: Summary) -> None:
    if len(summary.monthly):
        st.caption("Each month's weather against the yield, both as departures from the local trend.")
        show.chart(figures.weather_correlations(summary.monthly), "weather-correlations")
    if len(summary.correlations):
        left, right = st.columns(2, gap="large")
        with left:
            show.chart(figures.correlations(summary.correlations), "correlations")
        with right:
            show.table(summary.correlations, "correlations", LABELS)
    elif summary.monthly.empty:
        st.info("There is nothing to compare yields with yet. Add weather or features.", icon=":material/info:")


def _series(dataset: Dataset, summary: Summary) -> None:
    assert dataset.series is not None
    variables = {name: describe(name).label for name in dataset.series.columns.drop(["region", "date"])}
    with st.container(horizontal=True):
        variable = choices.pick("Series", "data-series", variables, width=240)
        region = choices.county(dataset, width=240)
    given = dataset.series.dropna(subset=variable)
    regions = counted(given["region"].nunique(), dataset.terms.region)
    dates = f"{date_in_words(given['date'].min())} to {date_in_words(given['date'].max())}" if len(given) else "no date"
    show.notes(f"{len(given):,} values for {regions}, {dates}. A forecast uses a value only from its date on.")
    show.chart(figures.series_history(dataset, variable, region), "series")


def _tables(dataset: Dataset, summary: Summary) -> None:
    parts = {
        "Yields": dataset.yields,
        show.worded("{Regions}", dataset.terms): dataset.regions,
        "Weather": dataset.any_weather,
        "Series": dataset.series,
        "APSIM output": dataset.apsim,
    }
    tables = {name: rows for name, rows in parts.items() if rows is not None}
    name = choices.ask(st.radio, "Table", "data-table", "Yields", options=tables, horizontal=True)
    days = {column: st.column_config.DateColumn() for column in tables[name].select_dtypes("datetime")}
    show.table(
        show.named(tables[name], dataset.names),
        folder_name(name).lower().replace(" ", "-"),
        terms=dataset.terms,
        column_config=days,
    )


def reading_notes(notes: Sequence[str], left_out: pd.DataFrame) -> None:
    """What the readers assumed, and every row that they left out."""
    if notes:
        st.markdown("\n".join(f"- {show.plain(' '.join(note.split()))}" for note in notes))
    if left_out.empty:
        st.caption("No row of the files was left out.")
    else:
        show.table(left_out, "rows-left-out", {"reason": "Why it was left out"}, height="auto")


def _notes_and_ledger(dataset: Dataset, summary: Summary) -> None:
    reading_notes(dataset.notes, dataset.left_out)
    column_roles.ledger(dataset.ledger)


VIEWS = {
    "Map and trend": _map_and_trend,
    "Coverage and gaps": _coverage,
    "Outliers": _outliers,
    "Correlations": _correlations,
    "Series": _series,
    "Crop calendar": lambda dataset, _: calendar.draw(dataset),
    "Tables": _tables,
    "Notes and rows left out": _notes_and_ledger,
}
