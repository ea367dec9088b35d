"""The season so far: maps against the normal, curves among those of past seasons, and records."""

from functools import partial

import streamlit as st

from tiller.core.figures.forecast_season import normal_map, season_curve
from tiller.core.forecast import season_findings
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.skill import why_no_skill
from tiller.core.forecast.so_far import ALL_MONTHS
from tiller.pages.parts.common import choices, maps, show

from .bulletin import warn_of_unseen

MAP_HEIGHT = 380
MOST_ABREAST = 3
MOST_RECORDS = 12


def draw(report: Bulletin) -> None:
    variables = report.forecast.so_far["variable"].unique().tolist()
    if not variables:
        if reason := why_no_skill(report.dataset):
            show.needs(reason)
        show.info("Nothing of this season is on record yet, or there are too few earlier ones to compare it with.")
        return
    if overview := season_findings.overview(report):
        show.finding(overview)
    warn_of_unseen(report)
    show.section("Records broken")
    show.bullets(season_findings.records(report, MOST_RECORDS) or [season_findings.no_records(report)])

    show.section("Against the normal")
    periods = [ALL_MONTHS, *season_findings.months(report)[::-1]]
    period = choices.pick("Period", "forecast-period", periods, width=240)
    abreast = min(max(len(variables), 2), MOST_ABREAST)
    if report.dataset.has_places:
        for column, variable in show.abreast(variables, abreast):
            with column:
                _map(report, variable, period)
    else:
        show.no_map(report.terms)

    show.section(f"All {report.terms.regions} together, among past seasons")
    for column, variable in show.abreast(season_findings.with_curves(report, variables), abreast):
        with column:
            show.chart(season_curve(report, variable), f"season-{variables.index(variable)}")
    with st.expander(show.plain(f"{period}, as a table")):
        show.table(season_findings.season_table(report, period), "season-so-far", terms=report.terms)
    show.how_to_read(
        """
- The **normal** is each {region}'s own mean over the same days of up to 30 earlier seasons.
- The **band** runs from the lowest to the highest of those seasons. A curve outside it has no precedent among them.
- A **record** needs ten earlier seasons. Chance breaks some every year, so one is listed only if it fell in at least a
  tenth of the {regions}.
""",
        report.terms,
    )


def _map(report: Bulletin, variable: str, period: str) -> None:
    label = season_findings.wording(variable).label
    st.markdown(f"**{show.plain(label)}**")
    if season_findings.period_rows(report, variable, period).empty:
        show.notes("It is not on record for this period.")
    else:
        maps.draw(partial(normal_map, report, variable, period), f"normal-{variable}", MAP_HEIGHT)
