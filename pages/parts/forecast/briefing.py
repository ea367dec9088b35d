"""The briefing: the user's own words and marks, the files to hand over, and a preview."""

from functools import partial

import streamlit as st

from tiller.core.data.files import File
from tiller.core.data.store import folder_name
from tiller.core.figures.briefing import briefing_docx, briefing_html, briefing_xlsx
from tiller.core.forecast.bulletin import Bulletin, BulletinSettings, Masthead
from tiller.core.forecast.preparing import LOGO, logo_png
from tiller.core.forecast.skill import forecast_skill
from tiller.core.forecast.trust import replay_settings
from tiller.pages.parts.common import running, uploads
from tiller.pages.parts.common.choices import ChosenSettings

from . import handing_over, inputs, issues

MOST_REGIONS_REPLAYED_UNASKED = 200
MOST_LOGO_MB = 20
PREVIEW_HEIGHT = 1100


def draw(report: Bulletin) -> None:
    chosen = inputs.bulletin_settings(report.dataset, report.forecast.year)
    hint = "Your own words, printed under the key figures. Every other sentence is computed from the results."
    chosen.ask(st.text_area, "Commentary", "commentary", max_chars=4000, placeholder=hint)
    with st.expander("Title, logo and another agency's figure"):
        _masthead(report)
        _other_agency(report, chosen)
    page = briefing_html(report)
    with st.container(horizontal=True, vertical_alignment="center"):
        issues.button(report)
        downloads(report, page)
    with st.container():
        _replay(report)
    preview(page)


def downloads(report: Bulletin, page: bytes) -> None:
    name = folder_name(report.title)
    handing_over.at_once("Download the briefing", lambda: page, f"{name}.html", is_main=True)
    handing_over.at_once("Download its tables", partial(briefing_xlsx, report), f"{name}.xlsx")
    handing_over.for_word(partial(briefing_docx, report), report.forecast.fingerprint, f"{name}.docx")


def preview(page: bytes) -> None:
    st.caption("It opens in any browser, with or without the internet, and prints to A4 or PDF.")
    st.iframe(page.decode(), height=PREVIEW_HEIGHT)


def _replay(report: Bulletin) -> None:
    """Until it ends, the briefing gives an estimate of the total's past error at this date."""
    if report.replay is not None or (settings := replay_settings(report.forecast)) is None:
        return
    st.caption("The past error at this date is an estimate until earlier seasons have been replayed.")
    replayed = running.result(
        forecast_skill,
        report.dataset,
        settings,
        "Replay earlier seasons",
        start=len(report.weights) <= MOST_REGIONS_REPLAYED_UNASKED,
        follows=partial(inputs.shared, report.dataset),
        title="Past error at this date",
    )
    if replayed is not None:
        st.rerun()


def _masthead(report: Bulletin) -> None:
    belongings = inputs.belongings(report.dataset)

    def keep(files: list[File]) -> None:
        belongings.write(LOGO, logo_png(files[0].content))

    ChosenSettings(Masthead, report.dataset.id).ask(
        st.text_input, "Title", "title", max_chars=120, placeholder=report.title
    )
    uploads.receive("Logo", "logo", keep, type=["png", "jpg", "jpeg"], max_upload_size=MOST_LOGO_MB)
    if report.logo_png:
        st.button("Remove the logo", type="tertiary", icon=":material/close:", on_click=belongings.delete, args=(LOGO,))


def _other_agency(report: Bulletin, chosen: ChosenSettings[BulletinSettings]) -> None:
    name, figure = st.columns(2)
    chosen.ask(name.text_input, "Another agency", "other_agency", max_chars=60, placeholder="Its name")
    with figure:
        inputs.ask_yield(report, chosen, "Its figure", "other_t_ha")
