"""How pages put things on the screen."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tiller.core.data.terms import Terms
from tiller.core.errors import reported
from tiller.core.figures.theme import OBSERVED
from tiller.core.runs.export import to_csv
from tiller.core.text import capitalised, without_flags

from . import columns, figure_files
from .once import once

T = TypeVar("T")

MOST_ROWS_SHOWN = 20_000
# Streamlit draws this colour as its text: black on a light page, and white on a dark one.
TEXT_COLOUR = "#000037"


def plain(text: object) -> str:
    """Text for anything that Streamlit reads as Markdown (captions, alerts, labels), shown as it is but for flags."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", without_flags(str(text)))
    # Streamlit makes links and icons out of text even after its escapes are read; a word joiner stops that.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def worded(markdown: str, terms: Terms) -> str:
    """Our own Markdown, with the owner's words for {crop}, {region}, {regions}, {Region} and {Regions}, escaped."""
    own = {"crop": terms.crop, "region": terms.region, "regions": terms.regions}
    own |= {capitalised(name): capitalised(word) for name, word in own.items()}
    return markdown.format_map({name: plain(word) for name, word in own.items()})


def words(name: str) -> str:
    """One of our own identifiers, for a reader."""
    return name.replace("_", " ").capitalize()


def heading(title: str, purpose: str, caveat: str = "") -> None:
    """A page's title and purpose, as Markdown. `caveat` is the dataset's, if it is simulated."""
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(title, anchor=False, width="content")
        simulated(caveat)
    st.caption(purpose)


def section(title: str) -> None:
    st.subheader(plain(title), anchor=False)


def finding(*sentences: str) -> None:
    """The sentence that opens a result, with any further ones under it in smaller type."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", " ".join(sentences).strip(), maxsplit=1)
    with st.container(border=True, gap=None):
        st.markdown("\n".join([f"#### {plain(first)}", *map(plain, rest)]), anchors=False)


def simulated(caveat: str) -> None:
    """The badge that goes with every result on simulated data. Real data has no caveat, and nothing is drawn."""
    st.session_state[figure_files.IS_SIMULATED] = bool(caveat)
    if caveat:
        st.badge("Simulated data", icon=":material/science:", color="orange", help=plain(caveat))


def sentence(text: str) -> None:
    st.markdown(plain(text))


def notes(*lines: str) -> None:
    """Small print."""
    for line in lines:
        st.caption(plain(line))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {plain(line)}" for line in lines))


def info(text: str) -> None:
    st.info(plain(text), icon=":material/info:")


def how_to_read(markdown: str, terms: Terms | None = None) -> None:
    with st.expander("How to read this", icon=":material/school:"):
        st.markdown(markdown if terms is None else worded(markdown, terms))


def lacks(what: str, page: str = "data", link: str = "Go to Data") -> None:
    """Say which input a part of the page lacks, and link to where it is given."""
    info(what)
    st.page_link(f"pages/{page}.py", label=link, icon=":material/arrow_forward:")


def no_map(terms: Terms) -> None:
    lacks(f"A map needs boundaries, or a latitude and longitude for each {terms.region}.")


def needs(what: str, page: str = "data", link: str = "Go to Data") -> NoReturn:
    """As `lacks`, where the rest of the page cannot do without it."""
    lacks(what, page, link)
    st.stop()


def problem(error: Exception) -> bool:
    st.error(plain(reported(error)), icon=":material/error:")
    return True


@contextmanager
def problems() -> Iterator[None]:
    """Turn an error inside the block into a message, and carry on with the rest of the page."""
    try:
        yield
    except Exception as error:
        problem(error)


def chart(figure: go.Figure, name: str, *, downloads: bool = True, **options: Any) -> Any:
    """A Plotly figure, over a menu that downloads it for print as `name`. `name` must be unique on the page."""
    _recolour(figure, OBSERVED, TEXT_COLOUR)
    selection = _draw_chart(figure, name, (lambda: figure) if downloads else None, options)
    _recolour(figure, TEXT_COLOUR, OBSERVED)
    return selection


def chart_of(name: str, build: Callable[..., go.Figure], *arguments: Any, **keywords: Any) -> None:
    """As `chart` of what `build` returns, but built once for all who look at the same result, as a class does."""
    figure = once(_for_the_screen, build, *arguments, **keywords)
    _draw_chart(figure, name, partial(build, *arguments, **keywords), {})


def _for_the_screen(build: Callable[..., go.Figure], *arguments: Any, **keywords: Any) -> go.Figure:
    figure = build(*arguments, **keywords)
    _recolour(figure, OBSERVED, TEXT_COLOUR)
    return figure


def _draw_chart(
    figure: go.Figure, name: str, for_print: Callable[[], go.Figure] | None, options: Mapping[str, Any]
) -> Any:
    config = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]]}
    has_named_rows = figure.layout.yaxis.type == "category" or figure.layout.yaxis.ticktext is not None
    # style.css fits a chart with named rows to a phone.
    with st.container(key=f"named-rows-{name}" if has_named_rows else None, gap=None):
        selection = st.plotly_chart(figure, key=f"chart-{name}", config=config, **options)
        if for_print is not None:
            figure_files.offer(for_print, name, "Download figure")
    return selection


def _recolour(figure: go.Figure, old: str, new: str) -> None:
    for trace in figure.data:
        for part in ("line.color", "marker.color"):
            if part in trace and isinstance(trace[part], str) and trace[part] == old:
                trace[part] = new


def download(label: str, content: Any, file_name: str, **options: Any) -> None:
    """A download that does not rerun the page. Give a function as `content` to make the file only on demand."""
    options = {"type": "tertiary", "icon": ":material/download:", "key": f"download-{file_name}", **options}
    st.download_button(label, content, file_name, on_click="ignore", **options)


def table(
    rows: pd.DataFrame,
    name: str,
    labels: Mapping[str, str] | None = None,
    *,
    terms: Terms | None = None,
    beside: Mapping[str, tuple[str, pd.DataFrame]] | None = None,
    **options: Any,
) -> None:
    """A table with readable headings and no blank column. It sorts by a click, and downloads in that order.

    Parameters:
        name: of the download, `name`.csv. It must be unique on the page.
        terms: head the column `name` with the owner's word for a region.
        beside: related tables to offer next to the download: by label, each one's name and rows.
        options: go to `st.dataframe`.
    """
    headings = {"name": capitalised(terms.region) if terms else "Name", **(labels or {})}
    config = {column: columns.configured(rows[column], headings.get(column)) for column in rows.columns}
    config |= options.pop("column_config", {})
    wanted = options.pop("column_order", None) or rows.columns
    options["column_order"] = [column for column in wanted if column in rows and not columns.is_blank(rows[column])]
    st.fragment(_sortable)(rows, name, config, beside or {}, options)


def _sortable(
    rows: pd.DataFrame,
    name: str,
    config: dict[str, Any],
    beside: Mapping[str, tuple[str, pd.DataFrame]],
    options: dict[str, Any],
) -> None:
    """The browser would sort without telling us, so a click on a heading selects the column and we sort by it."""
    order_key = f"order-{name}"
    by, ascending = st.session_state.get(order_key, (None, True))
    # Each order is a new table with nothing selected, so that the same heading can be clicked again.
    key = f"table-{name}" if by is None else f"table-{name}-{by}-{ascending}"

    def sort() -> None:
        for clicked in st.session_state[key]["selection"]["columns"]:
            st.session_state[order_key] = (clicked, not ascending if clicked == by else True)

    if by in rows:
        rows = columns.in_order(rows, by, ascending)
        config = config | {by: config[by] | {"label": f"{'↑' if ascending else '↓'} {config[by]['label']}"}}
    shown = columns.readable(rows.head(MOST_ROWS_SHOWN), config)
    sorting: dict[str, Any] = {"key": key, "on_select": sort, "selection_mode": "single-column"}
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="–", **sorting, **options)
    more = f" with all {len(rows):,} rows" if len(rows) > len(shown) else ""
    with st.container(horizontal=True, gap="medium"):
        download_table(f"Download table{more}", name, rows)
        for label, other in beside.items():
            download_table(label, *other)


def named(rows: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    """A table with each `region`'s `name` beside its code. `names` is indexed by code."""
    if "region" not in rows or "name" in rows:
        return rows
    beside = rows.copy()
    beside.insert(list(rows.columns).index("region") + 1, "name", rows["region"].map(names))
    return beside


def download_table(label: str, name: str, rows: pd.DataFrame, **options: Any) -> None:
    download(label, lambda: to_csv(rows), f"{name}.csv", **options)


def abreast(items: Sequence[T], count: int = 2, gap: Any = "medium") -> Iterator[tuple[DeltaGenerator, T]]:
    """Each item with a column of its own, `count` to a row."""
    for first in range(0, len(items), count):
        yield from zip(st.columns(count, gap=gap), items[first : first + count], strict=False)


def cards(*figures: tuple[str, str, str]) -> None:
    """A row of headline numbers, each a label, a value and a remark."""
    for column, (label, value, remark) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(label, value, border=True, height="stretch", delta_description=plain(remark) or None)
