"""Folium maps on a page."""

from collections.abc import Callable

import streamlit as st
from streamlit_folium import st_folium

from tiller.core.figures.maps import DataMap, region_of

from . import choices, figure_files


def draw(make: Callable[[bool], DataMap], name: str, height: int = 440, *, tiles_fit: bool = True) -> None:
    """Draw `make(tiles)` with its download. A click on a region makes it the user's chosen one.

    Never put a map inside a tab or an expander: one that starts hidden comes up blank. `tiles_fit` is false for a
    map that is not in longitude and latitude.
    """
    key = f"map-{name}"
    tiles = tiles_fit and choices.recall(f"tiles-{name}", False)

    def clicked() -> None:
        if region := region_of((st.session_state[key] or {}).get("last_active_drawing")):
            choices.remember(choices.COUNTY, region)

    st_folium(
        make(tiles),
        key=key,
        height=height,
        use_container_width=True,
        # With the count, a second click on the same region is heard too.
        returned_objects=["last_active_drawing", "last_object_clicked_count"],
        on_change=clicked,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # A download has no street tiles, which OpenStreetMap refuses to a local file.
        figure_files.offer(lambda: make(False), name, "Download map", lambda: make(False).get_root().render())
        if tiles_fit:
            hint = "Fetches map tiles from OpenStreetMap, so it needs the internet."
            choices.ask(st.toggle, "Street map", f"tiles-{name}", False, help=hint)
