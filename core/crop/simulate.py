"""Simulate seasons under one or more scenarios."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import pandas as pd
from pydantic import Field

from ..runs.analysis import Progress, Result, Settings, between, quiet
from ..runs.arguments import checked
from ..scoring.metrics import bias, rmse
from .apsim.engine import ApsimEngine
from .builtin import BuiltinEngine
from .engine import BUILTIN_LABEL, Engine, check_daily_size, run_seasons, with_caveat
from .matching import match_phenology
from .outputs import HARVESTED, STATUSES
from .scenarios import Scenario, apply_scenario
from .seasons import Seasons


class SimulationSettings(Settings):
    scenarios: tuple[Scenario, ...] = Field(default=(Scenario(),), min_length=1, max_length=len(ascii_uppercase))
    match_stages: bool = True
    """Set each cultivar's development from its observed stages. APSIM's cultivars and calibrated ones, which
    were fitted without it, are never changed."""
    daily: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulation(Result):
    harvest: pd.DataFrame
    """One row for each `scenario` (A, B, …) and season."""
    daily: pd.DataFrame
    """One row for each scenario, season and day."""
    observed: pd.DataFrame
    cultivars: pd.DataFrame
    """The cultivars as they were simulated, with any development that was matched."""
    scenarios: dict[str, str]
    """Each scenario's changes in words, by its letter."""
    engine: str
    calibrated: bool
    """Whether the first scenario's cultivar is a calibrated one."""
    notes: tuple[str, ...]
    caveat: str = ""
    """See `Seasons.caveat`."""


@checked
def simulate(
    data: Seasons | tuple[Seasons, Engine],
    settings: SimulationSettings = SimulationSettings(),
    progress: Progress = quiet,
    **keywords: Any,
) -> Simulation:
    """Grow each season under each scenario.

    Args:
        data: Seasons, for the built-in model; or seasons and an engine.
        settings, **keywords: `scenarios`, and whether to keep the `daily` output.

    Returns:
        `harvest` and `daily`. Masses are dry, in kg/ha.

    Example:
        >>> tiller.simulate(tiller.example_trial(), daily=False).harvest
    """
    settings = settings.with_keywords(keywords)
    given, engine = data if isinstance(data, tuple) else (data, BuiltinEngine())
    if isinstance(engine, ApsimEngine):
        for scenario in settings.scenarios:
            engine.check_scenario(scenario)
    outputs = engine.daily_outputs if settings.daily else ()
    if engine.label == BUILTIN_LABEL:
        longest = (given.seasons["end"] - given.seasons["start"]).max()
        check_daily_size(len(given.seasons), len(outputs), longest.days + 1)
    progress(0, "Starting the crop model. The first time, it takes a few seconds to compile.")
    uncalibrated = any(not scenario.calibration for scenario in settings.scenarios)
    matching = settings.match_stages and uncalibrated and engine.label == BUILTIN_LABEL
    seasons = match_phenology(given) if matching else given
    scenarios = dict(zip(ascii_uppercase, settings.scenarios, strict=False))
    runs = {}
    for done, (letter, scenario) in enumerate(scenarios.items()):
        step = between(progress, done / len(scenarios), (done + 1) / len(scenarios))
        grown = apply_scenario(given if scenario.calibration else seasons, scenario)
        runs[letter] = run_seasons(engine, grown, daily=outputs, progress=step)
    return Simulation(
        harvest=pd.concat([run.harvest.assign(scenario=letter) for letter, run in runs.items()], ignore_index=True),
        daily=pd.concat([run.daily.assign(scenario=letter) for letter, run in runs.items()], ignore_index=True),
        observed=seasons.observed,
        cultivars=seasons.cultivars,
        scenarios={letter: scenario.label for letter, scenario in scenarios.items()},
        engine=engine.label,
        calibrated=runs["A"].calibrated,
        notes=seasons.notes,
        caveat=seasons.caveat,
    )


def measured_yields(simulation: Simulation) -> pd.DataFrame:
    """`season`, `observed` and `predicted` dry yield under the first scenario, where both are known."""
    seen = simulation.observed.query("variable == 'yield_kg_ha'").sort_values("date", kind="stable")
    first = simulation.harvest.query("scenario == 'A'").set_index("season")["yield_kg_ha"]
    both = pd.DataFrame({"observed": seen.groupby("season")["value"].last(), "predicted": first})
    return both.dropna().rename_axis("season").reset_index()


def finding(simulation: Simulation) -> str:
    """The yield of the first scenario, what each other one changes, and how the model compares with measurements."""
    first = simulation.harvest.query("scenario == 'A'")
    model = "The built-in crop model" if simulation.engine == BUILTIN_LABEL else simulation.engine
    model = with_caveat(model, simulation.caveat)
    model += ", calibrated," if simulation.calibrated else ", not calibrated to yields,"
    yields = first["yield_kg_ha"].dropna()
    if yields.empty:
        sentences = ["No season was harvested."]
    elif len(yields) == 1:
        sentences = [f"{model} gives {yields.iloc[0]:,.0f} kg/ha of dry grain."]
    else:
        spread = f"Its {len(yields):,} seasons range from {yields.min():,.0f} to {yields.max():,.0f}."
        sentences = [f"{model} gives {yields.mean():,.0f} kg/ha of dry grain on average.", spread]
    pairs = measured_yields(simulation)
    if len(pairs):
        sentences.append(_against_measured(pairs))
    sentences += [_change(simulation, letter) for letter in list(simulation.scenarios)[1:]]
    unfinished = simulation.harvest["status"].value_counts().drop(STATUSES[HARVESTED], errors="ignore")
    if len(unfinished):
        counts = ", ".join(f"{count:,} {status}" for status, count in unfinished.items())
        sentences.append(f"Seasons with no yield are left out of these figures: {counts}.")
    return " ".join(sentences)


def _against_measured(pairs: pd.DataFrame) -> str:
    excess = bias(pairs["observed"], pairs["predicted"])
    if len(pairs) == 1:
        return f"Against the one measured yield it is {abs(excess):,.0f} kg/ha too {'high' if excess > 0 else 'low'}."
    error = rmse(pairs["observed"], pairs["predicted"])
    return f"Against {len(pairs):,} measured yields its RMSE is {error:,.0f} kg/ha, with a bias of {excess:z,.0f}."


def _change(simulation: Simulation, letter: str) -> str:
    pairs = simulation.harvest.pivot(index="season", columns="scenario", values="yield_kg_ha")[["A", letter]].dropna()
    name = f"Scenario {letter} ({simulation.scenarios[letter]})"
    if not pairs["A"].sum() > 0:
        return f"{name} has no harvest to compare."
    gain = pairs[letter] - pairs["A"]
    if gain.abs().max() < 1:
        return f"{name} yields the same as A."
    size = f"{abs(gain.mean()):,.0f} kg/ha ({abs(gain.sum()) / pairs['A'].sum():.0%})"
    more = "more" if gain.mean() > 0 else "less"
    agreeing = gain * gain.mean() > 0
    how_often = f", and {more} in {agreeing.sum():,} of {len(pairs):,} seasons" if len(pairs) > 1 else ""
    return f"{name} yields {size} {more} than A{how_often}."
