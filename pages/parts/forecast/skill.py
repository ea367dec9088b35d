"""Skill by issue date."""

from functools import partial

import streamlit as st

from tiller.core.figures import forecast as figures
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.numbers import Numbers
from tiller.core.forecast.skill import Skill, SkillSettings, forecast_skill, skill_finding, why_no_skill
from tiller.core.text import capitalised
from tiller.pages.parts.common import choices, running, scorecards, show

from . import inputs, own_unit

SKILL_LABELS = {
    "issued": "Issue date",
    "rmse": "RMSE ({unit})",
    "baseline_rmse": "RMSE with no weather",
    "error_pct": "RMSE (% of yield)",
    "change_pct": "Against no weather (%)",
    "years_won": "Years won",
    "years": "Years",
    "coverage": "Share inside range",
    "interval_width": "Width of range ({unit})",
}
YIELDS = ("rmse", "baseline_rmse", "interval_width")


def draw(report: Bulletin) -> None:
    if reason := why_no_skill(report.dataset):
        show.needs(reason)
    settings = SkillSettings(**report.forecast.settings.model_dump(include=set(inputs.SHARED)))
    follows = partial(inputs.shared, report.dataset)
    result = running.result(
        forecast_skill, report.dataset, settings, "Replay past seasons", start=True, follows=follows
    )
    if result is not None:
        scores(result)


def scores(result: Skill) -> None:
    scopes = {"counties": capitalised(result.terms.regions), "total": "The total"}
    years = sorted(set(result.predictions["year"].tolist()))
    numbers = Numbers(result.terms, in_own_unit=True)
    opening = st.container()
    left, right = st.columns(2, gap="medium")
    with left:
        scope = choices.pick("Errors of", "forecast-scope", scopes, "counties")
        show.chart(figures.errors_by_date(result, scope, numbers), "skill-by-date")
    with right:
        year = choices.ask(st.selectbox, "One season", "forecast-season", years[-1], options=years[::-1])
        show.chart(figures.season_replay(result, year, numbers), "season-replay")
    with opening:
        show.finding(skill_finding(result, scope, numbers))
        scorecards.protocol("hindcast")
    own_unit.table(result.of(scope), "skill-by-date", SKILL_LABELS, YIELDS, numbers)
    show.how_to_read(
        """
- Each past season is forecast again on the first of each month, with only the yields, weather and series known then.
- The dashed line is the best forecast that **needs no weather**, chosen in hindsight from each {region}'s average, its
  trend, its last five years, and the model itself with nothing of the season.
- Where the shaded band lies wholly under that line, the lead is more than chance.
- A 90% range should hold about 0.9 of the harvests. A share well above that means that it is cautious.
""",
        result.terms,
    )
