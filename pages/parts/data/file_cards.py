"""One card for each uploaded file or sheet: how it was read, and the choices that correct it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from tiller.core.data.crops import CROPS
from tiller.core.data.importing import Attempt
from tiller.core.data.memory import remember
from tiller.core.data.review import Review
from tiller.core.data.sources import ROLES, Source
from tiller.core.data.tables.options import Columns, Layout
from tiller.core.data.tables.roles import ROLES_IN
from tiller.core.data.units import YIELD_UNITS
from tiller.pages.parts.common import column_roles, show, visitor

from . import draft

AUTOMATIC = "As the file shows"
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
ORDERS = {True: "Day first: 31/03/2024", False: "Month first: 03/31/2024"}
RAIN_UNITS = {"mm": "Millimetres", "in": "Inches", "0.1mm": "Tenths of a millimetre"}
MEASURES = {"yield": "Yields", "area": "Areas", "production": "Production"}
CHOICE_WIDTH = 240
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac_roman": "Western European (old Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}

Ask = Callable[..., None]


def _ask(
    source: Source,
    title: str,
    name: str,
    found: Any,
    options: Iterable[Any],
    hint: str = AUTOMATIC,
    **look: Any,
) -> None:
    """A select box that shows the user's answer, or else what Tiller found."""
    given = getattr(source.answer, name)
    shown = found if given is None else given
    labels = dict(options) if isinstance(options, Mapping) else {option: option for option in options}
    key = f"import-{source.label}-{name}"
    st.session_state[key] = shown
    st.selectbox(
        title,
        labels if shown is None or shown in labels else [shown, *labels],
        index=None,
        format_func=lambda option: labels.get(option, option),
        placeholder=hint,
        key=key,
        width=CHOICE_WIDTH,
        on_change=lambda: draft.answer(source.label, **{name: st.session_state[key]}),
        **look,
    )


def card(source: Source, attempt: Attempt, problem: str) -> None:
    found = attempt.reviews[source.label]
    ask = partial(_ask, source)
    with st.container(border=True):
        st.markdown(f"**{show.plain(source.label)}** &ensp; :gray[{show.plain(found.summary or ' ')}]")
        with st.container(horizontal=True):
            ask("It holds", "role", source.role, ROLES)
            _columns(ask, source, found)
        if problem:
            st.error(show.plain(problem), icon=":material/error:")
        elif remark := source.problem if source.role == "unused" else found.remark:
            st.caption(show.plain(remark))
        _near_misses(source, found)
        _roles(source, attempt, is_at_fault=bool(problem))
        with st.expander("First rows, and more choices", type="compact"):
            if found.preview is not None:
                st.dataframe(found.preview, placeholder="")
            if source.role != "boundaries":
                _reading_choices(ask, source, found)


def _roles(source: Source, attempt: Attempt, *, is_at_fault: bool) -> None:
    """The file's ledger, and each column's role."""
    found, layout = attempt.reviews[source.label], attempt.layouts.get(source.label)

    def keep(columns: Columns) -> None:
        """What was remembered becomes part of the answer, so that a role can be taken back."""
        if layout is not None and found.is_remembered:
            remember(visitor.workspace(), [layout.changed(columns=())])
        draft.answer(source.label, columns=columns, region=None, year=None, value=None)

    if found.likely_roles and layout is not None:
        guess = (*layout.columns, *found.likely_roles)
        st.button("Yes, use them so", key=f"import-{source.label}-guess", type="primary", on_click=keep, args=(guess,))
    if found.is_remembered and layout is not None:
        forget = partial(_forget, source.label, layout)
        st.button("Forget what I said of these headings", key=f"import-{source.label}-forget", on_click=forget)
    is_open = is_at_fault or bool(source.answer.columns)
    with st.expander("What became of each column and row", type="compact", expanded=is_open):
        if not attempt.problem:
            column_roles.ledger(attempt.ledger[attempt.ledger["file"] == source.label])
        if layout is not None and source.role in ROLES_IN:
            column_roles.ask(source.label, found.headings, ROLES_IN[source.role], layout.columns, keep)


def _forget(label: str, layout: Layout) -> None:
    remember(visitor.workspace(), [Layout(headings=layout.headings)])
    draft.forget(label)


def _columns(ask: Ask, source: Source, found: Review) -> None:
    if source.role == "boundaries":
        ask("Region's code or name", "region", found.region, found.columns)
    if source.role in ("yields", "regions", "yearly") and found.columns:
        ask("Region column", "region", found.region, found.columns, "Choose a column")
    if source.role in ("yields", "yearly") and found.columns:
        ask("Year column", "year", found.year, found.columns, "Across the columns" if found.years_across else "Choose")
    if found.rain_lacks_unit or source.answer.rain_unit:
        ask("Unit of rain", "rain_unit", None, RAIN_UNITS, "Not in the file")
    if end := found.season_ends:
        ask(
            f"{end - 1}/{end % 100:02} is harvested in",
            "harvest",
            found.harvest,
            {"first": f"{end - 1}", "second": f"{end}"},
        )
    if source.role == "yields" and found.columns:
        ask("Yield column", "value", found.value, found.columns, found.value_hint)
        ask("Unit of yield", "unit", found.unit, list(YIELD_UNITS), "Not in the file", accept_new_options=True)
        crops = found.crops if len(found.crops) > 1 else list(CROPS)
        hint = "Choose a crop" if found.crops else "Wheat"
        ask("Crop", "crop", found.crop or None, crops, hint, accept_new_options=True)
        if found.years_across or source.answer.measure:
            ask("Its figures are", "measure", None, MEASURES)


def _reading_choices(ask: Ask, source: Source, found: Review) -> None:
    with st.container(horizontal=True):
        ask("Row of the headings", "header_row", None, {row: f"Row {row}" for row in range(1, 51)})
        ask("Decimal mark", "decimal", None, DECIMALS)
        ask("Order of dates", "day_first", None, ORDERS)
        ask("Text encoding", "encoding", None, ENCODINGS)
    if found.kinds and source.role == "yields":
        key = f"import-{source.label}-only"
        st.session_state[key] = list(source.answer.only)
        st.multiselect(
            "Keep only the rows where",
            found.kinds,
            format_func=lambda kind: f"{kind[0]} is {kind[1] or 'empty'}",
            key=key,
            on_change=lambda: draft.answer(source.label, only=tuple(st.session_state[key])),
        )


def _near_misses(source: Source, found: Review) -> None:
    """Similar names are joined only when the user ticks them."""
    confirmed = dict(source.answer.confirmed)
    offers = dict(sorted((found.near_misses | confirmed).items()))
    if not offers:
        return

    def confirm(pairs: Mapping[str, str]) -> None:
        draft.answer(source.label, confirmed=tuple(pairs.items()))

    st.markdown("These names are alike but not the same. Tick those that are the same place.")
    with st.container(horizontal=True, vertical_alignment="center"):
        for region, label in offers.items():
            key = f"import-{source.label}-same-{region}"
            st.session_state[key] = region in confirmed
            toggled = {name: offer for name, offer in offers.items() if (name in confirmed) != (name == region)}
            words = f"{found.names.get(region, region)} is “{label}”"
            st.checkbox(show.plain(words), key=key, on_change=confirm, args=(toggled,))
        if len(found.near_misses) > 1:
            st.button("Tick all", key=f"import-{source.label}-all", on_click=confirm, args=(offers,))
