"""Page setup and navigation."""

import streamlit as st
from starlette.middleware import Middleware

from tiller.core.data.terms import Terms
from tiller.core.runs.folders import ASSETS
from tiller.core.text import capitalised
from tiller.pages.parts.common import datasets, links, presence, show, sidebar, visitor
from tiller.pages.parts.common.upload_gate import UploadGate

SECTIONS = {
    "Regional yield": {
        "overview": ("Overview", "home"),
        "data": ("Data", "table"),
        "features": ("Features", "tune"),
        "models": ("Models", "leaderboard"),
        "compare": ("Compare", "compare_arrows"),
        "counties": ("{Regions}", "map"),
        "explain": ("Explain", "lightbulb"),
        "forecast": ("Forecast", "partly_cloudy_day"),
    },
    "Crop and field": {
        "crop_model": ("Crop model", "psychiatry"),
        "calibration": ("Calibration", "target"),
        "field_soil": ("Field soil", "layers"),
        "transfer": ("Transfer", "move_up"),
    },
    "Your work": {"runs": ("Runs", "history"), "lesson": ("Lesson", "school")},
}


def menu(terms: Terms) -> dict[str, list[st.Page]]:
    return {
        section: [
            st.Page(f"pages/{name}.py", title=show.worded(title, terms), icon=f":material/{icon}:")
            for name, (title, icon) in pages.items()
        ]
        for section, pages in SECTIONS.items()
    }


def main() -> None:
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=256)
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    if not visitor.is_known():
        st.navigation(menu(Terms()), position="hidden")  # without it, the address would lose its page
        return
    presence.note(visitor.identity())
    with show.problems():
        links.follow()
    terms = datasets.current_terms()
    page = st.navigation(menu(terms), expanded=True)
    title = capitalised(terms.regions) if page.url_path == "counties" else page.title
    st.set_page_config(page_title=f"{title} · Tiller")
    with show.problems():
        sidebar.draw()
        visitor.point_to_own_work()
    with show.problems():
        page.run()


app = st.App(main, middleware=[Middleware(visitor.VisitorCookie), Middleware(UploadGate)], on_script_error=show.problem)
