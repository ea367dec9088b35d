"""Proving the driver on a user's own release: one season, each report variable and each parameter path."""

from dataclasses import dataclass

import pandas as pd

from ...errors import DataError
from ...runs.analysis import Progress, between, quiet
from ..engine import run_seasons
from ..outputs import HARVESTED, STATUSES
from ..presets import dingxi_trial
from ..seasons import Seasons
from .engine import ApsimEngine, report_expressions
from .probe import MOVED, base_commands, ignored_paths, read_defaults
from .runner import Runner, RunOrder
from .variables import COUNTERPARTS, recognise

CHECKED_YEAR = 2002
# Every release runs at this concentration, whether or not it reads CO2 from the weather file.
CHECKED_CO2_PPM = 350.0
RENAMED = "This release may name it otherwise: give its expression in the APSIM settings."
# Fertiliser counts as applied if the soil's nitrate rises by this share of it in one day.
LEAST_SHARE_OF_DOSE = 0.5


@dataclass(frozen=True)
class CheckLine:
    part: str
    """One of "run", "variable" and "parameter"."""
    name: str
    passed: bool
    detail: str


def checked_season() -> Seasons:
    """One season of fertilised, rainfed spring wheat at Dingxi."""
    trial = dingxi_trial()
    names = trial.seasons.loc[trial.seasons["year"] == CHECKED_YEAR, "season"]
    return trial.select(names).with_columns(co2_ppm=CHECKED_CO2_PPM)


def check_driver(engine: ApsimEngine, season: Seasons | None = None, progress: Progress = quiet) -> list[CheckLine]:
    """Run about 45 short simulations, and say of each thing that the driver relies on whether it worked.

    Args:
        engine: The user's APSIM with their template.
        season: The first of these seasons is simulated. None takes `checked_season`.
        progress: Hears how far the check has come.
    """
    given = checked_season() if season is None else season
    first = given.select(given.seasons["season"][:1])
    runner = engine.runner(first)
    variables = _variable_lines(runner, between(progress, 0, 0.4))
    parameters = _parameter_lines(runner, between(progress, 0.4, 0.9))
    runs = [_season_line(engine, first), *_fertiliser_lines(engine, first), _cultivar_line(runner, progress)]
    return [*runs, *variables, *parameters]


def _season_line(engine: ApsimEngine, season: Seasons) -> CheckLine:
    try:
        harvest = run_seasons(engine, season, daily=()).harvest.iloc[0]
    except DataError as error:
        return CheckLine("run", "season", False, str(error))
    if harvest["status"] != STATUSES[HARVESTED]:
        advice = "Choose a spring cultivar in the APSIM settings, or a season of your own."
        return CheckLine("run", "season", False, f"No harvest: {harvest['status']}. {advice}")
    dates = [f"{stage} {harvest[f'{stage}_date']:%Y-%m-%d}" for stage in ("sowing", "flowering", "maturity")]
    return CheckLine("run", "season", True, f"{harvest['yield_kg_ha']:,.0f} kg/ha; {', '.join(dates)}")


def _fertiliser_lines(engine: ApsimEngine, season: Seasons) -> list[CheckLine]:
    """No line where Tiller gives no nitrate, because the season has none or the template manages it."""
    doses = season.events.loc[season.events["event"] == "nitrate", "amount"]
    if doses.empty or engine.settings.management == "template":
        return []
    try:
        batch = engine.prepare(season)(daily=("soil_nitrate_kg_ha",))
    except DataError as error:
        return [CheckLine("run", "fertiliser", False, str(error))]
    rise = pd.Series(batch.daily["soil_nitrate_kg_ha"][0, 0]).diff().max()
    detail = f"{doses.max():g} kg N/ha raised the soil's nitrate by {rise:.0f}"
    return [CheckLine("run", "fertiliser", bool(rise >= LEAST_SHARE_OF_DOSE * doses.max()), detail)]


def _cultivar_line(runner: Runner, progress: Progress) -> CheckLine:
    try:
        base_commands(runner, 0, report_expressions(runner.settings, ("stage", "yield_kg_ha")), between(progress, 1, 1))
    except DataError as error:
        return CheckLine("run", "cultivar", False, str(error))
    return CheckLine("run", "cultivar", True, f"{runner.cultivar(0)} keeps its settings when a parameter is changed")


def _variable_lines(runner: Runner, progress: Progress) -> list[CheckLine]:
    """A wrong expression loses a whole report, so each is reported by a simulation of its own."""
    asked = {name: report_expressions(runner.settings, (name,)) for name in COUNTERPARTS}
    reports = runner.run([RunOrder(0, extra=extra) for extra in asked.values()], {}, progress)
    lines = []
    for (name, extra), report in zip(asked.items(), reports, strict=True):
        (expression,) = extra.values()
        rows = pd.DataFrame() if report.rows is None else report.rows.dropna(axis="columns", how="all")
        source = recognise(list(rows.columns), {}).get(name)
        if source is None:
            lines.append(CheckLine("variable", name, False, f"{expression} gave nothing. {RENAMED} {report.problem}"))
        else:
            highest = f"{rows[source.column].max():,.5g} {COUNTERPARTS[name].unit}".strip()
            lines.append(CheckLine("variable", name, True, f"{expression} reaches {highest}"))
    return lines


def _parameter_lines(runner: Runner, progress: Progress) -> list[CheckLine]:
    paths = runner.settings.all_paths
    defaults = read_defaults(runner, paths, 0, between(progress, 0, 0.5))
    ignored = ignored_paths(runner, defaults, 0, between(progress, 0.5, 1)) if defaults else {}
    lines = []
    for name, place in paths.items():
        if name not in defaults:
            lines.append(CheckLine("parameter", name, False, f"{place.path} cannot be read. {MOVED}"))
        elif name in ignored:
            lines.append(CheckLine("parameter", name, False, f"{place.path} cannot be set. {MOVED} {ignored[name]}"))
        else:
            lines.append(CheckLine("parameter", name, True, f"{place.path} is {defaults[name]:g}, and can be set"))
    return lines
