"""The menu under a chart or a map, from which it downloads for print. Nothing is drawn until a file is asked for."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from tiller.core.figures.paper import COLUMN_WIDTHS_MM, DPI, FORMATS, SIMULATED_NOTE, Format

if TYPE_CHECKING:
    from tiller.core.figures.printed_charts import Figure

IS_SIMULATED = "page-is-simulated"
"""The key under which the session holds whether the figures that a page draws next are of simulated data."""
WIDTHS = {1: f"One column, {COLUMN_WIDTHS_MM[1]} mm", 2: f"Two columns, {COLUMN_WIDTHS_MM[2]} mm"}


def offer(make: Callable[[], "Figure"], name: str, label: str, live_page: Callable[[], str] | None = None) -> None:
    """`name` is that of the files, and is unique on the page. `live_page` makes HTML that can be zoomed."""
    note = SIMULATED_NOTE if st.session_state.get(IS_SIMULATED) else ""
    st.fragment(_menu)(make, name, label, note, live_page)


def _menu(make: Callable[[], "Figure"], name: str, label: str, note: str, live_page: Callable[[], str] | None) -> None:
    menu = st.popover(label, type="tertiary", icon=":material/download:", key=f"files-{name}", on_change="rerun")
    if not menu.open:
        return
    from tiller.core.figures.browser import NO_BROWSER, find_browser

    has_browser = find_browser() is not None
    with menu:
        if not has_browser:
            st.info(f"{NO_BROWSER} The HTML file shows the same figure, and your own browser can print it.")
        for columns, width in WIDTHS.items():
            stem, width_mm = f"{name}-{COLUMN_WIDTHS_MM[columns]}mm", COLUMN_WIDTHS_MM[columns]
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(width, width=170)
                if has_browser:
                    for kind in FORMATS:
                        _button(kind.upper(), partial(_printed, make, name, kind, width_mm, note), f"{stem}.{kind}")
                else:
                    _button("HTML", partial(_page, make, name, width_mm, note), f"{stem}.html")
        if live_page is not None:
            _button("HTML that can be zoomed", live_page, f"{name}.html")
        if has_browser:
            st.caption(f"On white, for print. A PNG has {DPI} dots an inch. Each file takes a few seconds.")


def _button(label: str, content: Callable[[], bytes | str], file_name: str) -> None:
    st.download_button(label, content, file_name, key=f"download-{file_name}", on_click="ignore")


def _printed(make: Callable[[], "Figure"], name: str, kind: Format, width_mm: float, note: str) -> bytes:
    from tiller.core.figures.printing import print_figures

    return print_figures({name: make()}, [kind], width_mm, note)[name][kind]


def _page(make: Callable[[], "Figure"], name: str, width_mm: float, note: str) -> bytes:
    from tiller.core.figures.embedded import figure_page

    return figure_page(make(), width_mm, name, note)
