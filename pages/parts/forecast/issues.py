"""Issuing a forecast, and those issued so far."""

from functools import partial

import streamlit as st

from tiller.core.data.store import folder_name
from tiller.core.figures import forecast as figures
from tiller.core.figures.briefing import issue
from tiller.core.forecast import findings
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.issues import Issued, issue_table
from tiller.core.text import counted, date_in_words
from tiller.pages.parts.common import choices, confirm, show

from . import inputs, own_unit

LABELS = {"day": "As of", "predicted": "Forecast ({unit})", "lower": "From", "upper": "To", "change": "Change"}
YIELDS = ("predicted", "lower", "upper", "change")


def button(report: Bulletin) -> None:
    """It acts after the click, so that the issue has a commentary typed just before it too."""
    store, day = inputs.issue_store(report.dataset), report.forecast.day
    is_issued = any(issued.day == day for issued in store.every(report.forecast.year))
    label = "Issue it again" if is_issued else "Issue this forecast"
    hint = f"Keeps the figures and the briefing as the issue of {date_in_words(day)}. Later ones are compared with it."
    if is_issued:
        hint = f"Replaces the issue of {date_in_words(day)} with today's figures and briefing."
    if st.button(label, icon=":material/publish:", key="issue-forecast", help=hint):
        with show.problems():
            issue(report, store)
            st.session_state["forecast-news"] = [f"Issued as of {date_in_words(day)}."]
            st.rerun()


def draw(report: Bulletin) -> None:
    year, numbers = report.forecast.year, report.in_own_unit
    issues = inputs.issue_store(report.dataset).every(year)
    count = (
        f"The {year} harvest has {counted(len(issues), 'issue')}." if issues else f"No forecast of {year} is issued."
    )
    show.finding(findings.since_last(report, numbers), count)
    button(report)
    if not issues:
        show.notes("Issue a forecast when you publish it. Each later one then says how much it has moved, and why.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(figures.issues(issues, numbers), "issues")
    with right:
        table = issue_table(issues).drop(columns="year")[::-1]
        own_unit.table(table, "issued-forecasts", LABELS, YIELDS, numbers)
    by_day = {str(issued.day): issued for issued in issues[::-1]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        day = choices.pick("The issue of", "forecast-issue", by_day, width=170)
        _offer(report, by_day[day])
    show.how_to_read(
        """
- An issue keeps its figures and its briefing as they were, whatever becomes of the data.
- To split a change, today's model forecasts once more with the weather and series cut at the last issue's date. The
  step from there to today is **new weather**. The rest is **everything else**: revised data, areas, settings, software.
"""
    )


def _offer(report: Bulletin, issued: Issued) -> None:
    store = inputs.issue_store(report.dataset)
    for ending, label in {"html": "Its briefing", "xlsx": "Its tables"}.items():
        if (content := store.file(issued, ending)) is not None:
            show.download(label, content, f"{folder_name(report.title)} {issued.day}.{ending}", type="secondary")
    name = f"{issued.year} harvest, as of {date_in_words(issued.day)}"
    confirm.delete(
        "issue", name, partial(store.withdraw, issued), key=f"{report.dataset.id}-{issued.year}-{issued.day}"
    )
