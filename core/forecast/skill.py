"""How good the forecast was on each issue date, in hindcasts that knew only what was known then."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..crop.assumptions import MonthDay, day_and_month
from ..data.dataset import YIELD, Dataset
from ..data.terms import Terms
from ..errors import DataError
from ..runs.analysis import Progress, Result, between, quiet
from ..runs.arguments import checked
from ..runs.parallel import parallel_map
from ..scoring.difference import Difference
from ..scoring.intervals import RECENT_YEARS
from ..scoring.metrics import mae, rmse
from ..scoring.no_skill import BASELINE_NAMES
from ..scoring.years import first_test_year
from ..text import counted
from . import ranges
from .calendar import issue_dates, known_then, season_of
from .ensemble import FEWEST_WEATHER_YEARS
from .forecaster import Forecaster
from .inputs import SeasonInputs
from .numbers import Numbers
from .settings import ModelSettings, last_year_seen

HARVEST = "Harvest"
LEAST_LEAD_PCT = 2
"""Early in the season a forecast is nearly its own rival, and a smaller gap is not worth calling a lead."""
RIVALS = BASELINE_NAMES | {
    "auto_level": "Auto's trend and level",
    "auto_usual_season": "Auto in an average season",
}
"""The forecasts that need nothing of the season, each with its words."""


class SkillSettings(ModelSettings):
    first_test_year: int | None = None
    days: tuple[MonthDay, ...] = ()
    """The issue dates. By default the first of each month of the season. The harvest is always added."""
    before_year: int | None = None
    """Only the harvests before this one are replayed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Skill(Result):
    predictions: pd.DataFrame
    """`issued, scope, region, year, observed, predicted, lower, upper`, and the prediction of each of `RIVALS`, such
    as `trend`. `scope` is `counties` or `total`."""
    scores: pd.DataFrame
    """One row for each `scope` and date `issued`, in the order of the season. `baseline` is the one of `RIVALS` that
    did best. `change_lower` and `change_upper` bound the forecast's RMSE minus `baseline_rmse`."""
    level: float
    simulated: str
    terms: Terms = Terms()

    def of(self, scope: str) -> pd.DataFrame:
        scores = self.scores[self.scores["scope"] == scope]
        if "baseline" not in scores:  # a run of format 1 was scored against the trend
            return scores.assign(baseline="trend", baseline_rmse=scores["trend_rmse"])
        return scores

    def rival(self, scope: str) -> str:
        """The words for what the forecast is scored against."""
        return RIVALS[self.of(scope)["baseline"].iloc[0]]


@dataclass(frozen=True, eq=False)
class _PastErrors:
    """Those of the last test year's model on one issue date. They serve each earlier year that has its features."""

    features: list[str]
    errors: pd.DataFrame


@checked
def forecast_skill(
    dataset: Dataset, settings: SkillSettings = SkillSettings(), progress: Progress = quiet, **keywords: Any
) -> Skill:
    """Replay each test year's forecast on each issue date, against the best forecast that needs nothing of the season.

    Args:
        dataset: As for `forecast`, with weather or series.
        settings, **keywords: `first_test_year`, and `days`: the issue dates as "MM-DD", by default the first of each
            month.

    Returns:
        `scores`: the RMSE in t/ha of the regions' forecasts and of their total, on each date.

    Example:
        >>> tiller.forecast_skill(data, days=["03-01", "05-01"]).scores
    """
    settings = settings.with_keywords(keywords)
    if reason := why_no_skill(dataset):
        raise DataError(reason)
    years = _test_years(dataset, settings)
    progress(0, "Learning from earlier years")
    past = _past_errors(dataset, settings, years, between(progress, 0, 0.15))
    replay = partial(_replay, dataset, settings, past)
    tables = parallel_map(replay, years, between(progress, 0.15, 1), "Replaying each season, month by month")
    predictions = pd.concat(tables, ignore_index=True).dropna(subset="observed", ignore_index=True)
    in_every_year = predictions.groupby("issued")["year"].transform("nunique") == predictions["year"].nunique()
    predictions = predictions[in_every_year].reset_index(drop=True)
    groups = predictions.groupby(["scope", "issued"], sort=False)
    scores = pd.DataFrame({"scope": scope, "issued": issued, **_scores(rows)} for (scope, issued), rows in groups)
    return Skill(
        predictions=predictions, scores=scores, level=settings.level, simulated=dataset.simulated, terms=dataset.terms
    )


def why_no_skill(dataset: Dataset) -> str:
    """A message for the user if the dataset has nothing dated, and otherwise ""."""
    if dataset.any_weather is None and dataset.series is None:
        return f"{dataset.name} has no weather or dated series, so its forecast does not change through the season."
    return ""


def _test_years(dataset: Dataset, settings: SkillSettings) -> list[int]:
    """By default none with too little earlier weather, or whose yields helped to choose features or to calibrate."""
    years = dataset.observed["year"]
    if settings.before_year is not None:
        years = years[years < settings.before_year]
    first = first_test_year(years, settings.first_test_year)
    if settings.first_test_year is None:
        spent = last_year_seen(settings.features)
        if (weather := dataset.any_weather) is not None:
            spent = max(spent, weather["date"].min().year + FEWEST_WEATHER_YEARS + 1)
        first = max(first, min(spent + 1, years.max()))
    return np.unique(years[years >= first]).tolist()


def _issues(dataset: Dataset, settings: SkillSettings, year: int) -> dict[str, tuple[date, Forecaster]]:
    """Each issue of one year, by its name, with its date and model. Without series, one model serves them all."""
    season = season_of(dataset, year, settings.features.crop)
    assert season is not None
    days = issue_dates(season)
    if settings.days:
        days = [day for day in pd.date_range(season.first_sowing, season.end).date if f"{day:%m-%d}" in settings.days]
    inputs = SeasonInputs(known_then(dataset, year, season.end), year, settings.features)
    at_harvest = Forecaster(inputs, settings, season.end)
    issues: dict[str, tuple[date, Forecaster]] = {}
    for day in days:
        issued = day_and_month(f"{day:%m-%d}")
        if issued not in issues:  # a long season meets a date again after the harvest
            issues[issued] = (day, at_harvest if dataset.series is None else Forecaster(inputs, settings, day))
    return issues | {HARVEST: (season.end, at_harvest)}


def _past_errors(
    dataset: Dataset, settings: SkillSettings, years: list[int], progress: Progress
) -> dict[str, _PastErrors]:
    """For each issue, far enough back to give the first test year its ranges."""
    models = {issued: model for issued, (_, model) in _issues(dataset, settings, years[-1]).items()}
    distinct = list(dict.fromkeys(models.values()))
    errors = {}
    for done, model in enumerate(distinct):
        step = between(progress, done / len(distinct), (done + 1) / len(distinct))
        errors[model] = model.errors(years=RECENT_YEARS + len(years) - 1, progress=step)
    return {issued: _PastErrors(model.table.features(), errors[model]) for issued, model in models.items()}


def _replay(dataset: Dataset, settings: SkillSettings, past: dict[str, _PastErrors], year: int) -> pd.DataFrame:
    issues = _issues(dataset, settings, year)
    at_harvest = issues[HARVEST][1]
    weights = ranges.area_weights(ranges.areas_ha(at_harvest.known.yields)[at_harvest.regions])
    truth = _truth_and_rivals(dataset, at_harvest, weights)
    errors: dict[Forecaster, pd.DataFrame] = {}
    tables = []
    for issued, (as_of, model) in issues.items():
        if model not in errors:
            errors[model] = model.expected_errors(_errors_of(model, past.get(issued)))
        total_sd = ranges.total_error_sd(errors[model], weights, settings.level)
        error_sd = np.append(model.error_sd(errors[model]), total_sd)
        members = model.members(as_of).yields_t_ha
        both = pd.concat([members, ranges.total_members(members, weights)])
        forecasts = ranges.summarise(both, error_sd, settings.level)
        tables.append(forecasts.assign(issued=issued).join(truth).reset_index(names="region"))
    return pd.concat(tables, ignore_index=True)


def _errors_of(model: Forecaster, past: _PastErrors | None) -> pd.DataFrame:
    if past is None or past.features != model.table.features():
        return model.errors()
    return past.errors


def _truth_and_rivals(dataset: Dataset, model: Forecaster, weights: pd.Series) -> pd.DataFrame:
    """For each region and then the total: `scope`, `year`, `observed`, and the prediction of each of `RIVALS`."""
    rows = pd.DataFrame({name: model.baseline(name).predict(model.rows) for name in model.baselines}, model.regions)
    rows["auto_level"] = model.without_seasons()
    rows["auto_usual_season"] = model.in_usual_season()
    total = ranges.weighted_mean(rows, weights).to_frame(ranges.TOTAL).T

    harvest = dataset.observed[dataset.observed["year"] == model.year]
    rows = rows.assign(scope="counties", observed=harvest.set_index("region")[YIELD])
    total = total.assign(scope="total", observed=ranges.harvested_total(harvest, weights))
    return pd.concat([rows, total]).assign(year=model.year)


def _scores(rows: pd.DataFrame) -> dict[str, float | str]:
    """The rival is the best in hindsight, which works against the forecast."""
    observed = rows["observed"]
    rivals = {name: float(rmse(observed, rows[name])) for name in RIVALS if name in rows}
    best = min(rivals, key=lambda name: rivals[name])
    change = Difference.between(rows, rows.assign(predicted=rows[best]))
    error = float(rmse(observed, rows["predicted"]))
    return {
        "rmse": error,
        "trend_rmse": rivals["trend"],
        "error_pct": 100 * error / observed.mean(),
        "absolute_error_pct": 100 * float(mae(observed, rows["predicted"])) / observed.mean(),
        "change_pct": change.percent,
        "change_lower": change.lower,
        "change_upper": change.upper,
        "years_won": change.years_won,
        "years": change.years,
        "coverage": observed.between(rows["lower"], rows["upper"]).mean(),
        "interval_width": (rows["upper"] - rows["lower"]).mean(),
        "baseline": best,
        "baseline_rmse": rivals[best],
    }


def skill_finding(skill: Skill, scope: str = "counties", numbers: Numbers = Numbers()) -> str:
    """From which date the forecast stays ahead of its best rival, and from which that is more than chance."""
    scores = skill.of(scope).set_index("issued")
    last, rival = scores.iloc[-1], skill.rival(scope)
    is_ahead = scores["change_pct"] <= -LEAST_LEAD_PCT
    ahead = _since(is_ahead)
    clear = _since(is_ahead & (scores["change_upper"] < 0))

    subject = f"{skill.terms.region} forecasts" if scope == "counties" else "forecast of the total"
    opening = f"In {counted(last['years'], 'past season')} the {subject}"
    own_error, rivals_error = numbers.amount(last["rmse"]), numbers.bare(last["baseline_rmse"])
    errors = f"At harvest the error (RMSE) was {own_error}, against {rivals_error}."
    if "baseline" in skill.scores:
        rival = f"the best forecast that needs no weather ({rival})"
    if ahead is None:
        return f"{opening} did not stay ahead of {rival}. {errors}"
    if clear is None:
        return f"{opening} led {rival} {ahead}, but never by enough to rule out chance. {errors}"
    earlier = "" if ahead == clear else f" A lead that may be chance shows {ahead}."
    return f"{opening} clearly beat {rival} {clear}.{earlier} {errors}"


def _since(holds: pd.Series) -> str | None:
    """In words, the issue from which something holds to the harvest; None if it does not hold then."""
    lasting = holds.index[holds[::-1].cummin()[::-1]]
    if lasting.empty:
        return None
    return "at harvest" if lasting[0] == HARVEST else f"from {lasting[0]}"
