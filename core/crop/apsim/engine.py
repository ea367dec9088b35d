"""The user's own APSIM Next Gen, behind the same interface as the built-in model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from ...data.files import File
from ...errors import DataError
from ...runs.analysis import Progress, between, quiet
from ...runs.parallel import cluster_workers, parallel_map
from ...text import listed, some
from ..engine import APSIM_LABEL, Batch
from ..parameters import HABITS, Parameter, check_names
from ..scenarios import Scenario
from ..seasons import Seasons
from .probe import MOVED, base_commands, check_paths, read_defaults
from .program import find_program
from .results import ALWAYS_REPORTED, GrownSeason, outcome_of, to_batch
from .runner import Runner, RunOrder, RunReport
from .settings import ApsimSettings, commands
from .template import read_template
from .variables import COUNTERPARTS

# Columns of the seasons that only the built-in model can follow.
UNSUPPORTED = {"irrigated_share": "automatic irrigation", "sowing_rain_mm": "a sowing rule"}
# The settings that reach APSIM even when the template keeps its own soil and scripts.
BESIDE_TEMPLATE = {
    "cultivar",
    "parameters",
    "calibration",
    "harvest",
    "latitude",
    "warming_c",
    "rain_change_pct",
    "co2_ppm",
}
DEFAULT_CO2_PPM = 350


@dataclass(frozen=True)
class ApsimEngine:
    template: File
    settings: ApsimSettings
    installed: tuple[int, float] = (0, 0)
    """The size and date of the program, so that a saved run is not reused after an upgrade."""
    has_read_defaults: bool = False

    @property
    def label(self) -> str:
        return APSIM_LABEL

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.settings.parameters

    @property
    def daily_outputs(self) -> Sequence[str]:
        return tuple(COUNTERPARTS)

    def prepare(self, seasons: Seasons) -> "ApsimSimulator":
        return ApsimSimulator(self.runner(seasons))

    def with_own_defaults(self, seasons: Seasons, progress: Progress = quiet) -> Self:
        """A copy whose defaults and bounds follow this release and the first season's cultivar, by one trial run."""
        runner = self.runner(seasons)
        first = next((position for position in range(len(seasons)) if len(runner.weather(position))), None)
        if self.has_read_defaults or first is None:
            return self
        paths = self.settings.all_paths
        for name, value in read_defaults(runner, paths, first, progress).items():
            paths[name] = paths[name].changed(default=value)
        for name, place in paths.items():
            if place.default is None:
                raise DataError(f"APSIM reports no value for '{name}' at {place.path}. {MOVED}")
        return replace(self, settings=self.settings.changed(paths=paths), has_read_defaults=True)

    def check_management(self, names_set: Iterable[str]) -> None:
        """Refuses settings of the soil and management, where the template's own would be used in their place."""
        ignored = sorted(set(names_set) - BESIDE_TEMPLATE)
        if ignored and self.settings.management == "template":
            raise DataError(
                f"APSIM takes the soil and management from {self.template.name}, so it cannot follow "
                f"{listed(ignored)}. Take the management from the seasons, or take those settings off."
            )

    def check_scenario(self, scenario: Scenario) -> None:
        """Refuses a change that would not reach APSIM."""
        self.check_management(scenario.model_dump(exclude_defaults=True))
        if scenario.cultivar in HABITS:
            raise DataError(
                f"'{scenario.cultivar}' is a growth habit of the built-in model, which APSIM does not know. Name one "
                "of APSIM's cultivars in the APSIM settings."
            )
        if scenario.cultivar and self.settings.cultivar and scenario.cultivar != self.settings.cultivar:
            raise DataError(
                f"The APSIM settings sow {self.settings.cultivar}, so {scenario.cultivar} would not be grown. "
                "Name the cultivar in one place."
            )
        if unknown := [name for name, _ in scenario.parameters if name not in self.parameters]:
            raise DataError(f"The APSIM settings have no path for {listed(unknown)}. Add that, or leave it unchanged.")

    def runner(self, seasons: Seasons) -> Runner:
        """What writes and runs these seasons. It refuses management that APSIM would not follow."""
        template = read_template(self.template)
        if self.settings.management == "template" and template.cultivar is None:
            raise DataError(f"No script in {template.name} has a CultivarName input, so Tiller cannot sow through it.")
        for column, what in UNSUPPORTED.items():
            if self.settings.management == "seasons" and np.any(seasons.seasons.get(column, 0) > 0):
                raise DataError(
                    f"{seasons.name} asks for {what} ('{column}'), which Tiller cannot pass to APSIM. Give dates and "
                    "amounts, or take the management from the template's own scripts."
                )
        return Runner(template, self.settings, seasons)

    def cultivar_commands(self, seasons: Seasons, values: Mapping[str, float]) -> list[str]:
        """The lines of a cultivar with these values, after those of the one that all the seasons grew, if any."""
        runner = Runner(read_template(self.template), self.settings, seasons)
        grown = {runner.cultivar(position) for position in range(len(seasons))}
        inherited = runner.template.commands_of(grown.pop()) if len(grown) == 1 else None
        return [*(inherited or ()), *commands(values, self.settings.all_paths)]


def apsim_engine(template: File, settings: ApsimSettings = ApsimSettings()) -> ApsimEngine:
    """An engine whose template and program have been checked. The template's scripts may run: trust its source."""
    read_template(template)
    if unknown := sorted(settings.expressions.keys() - COUNTERPARTS.keys()):
        raise DataError(
            f"There is no output '{unknown[0]}' to give an expression for. Choose from: {', '.join(COUNTERPARTS)}."
        )
    program = find_program(settings.program)
    facts = program.stat()
    return ApsimEngine(template, settings.changed(program=str(program)), (facts.st_size, facts.st_mtime))


def report_expressions(settings: ApsimSettings, variables: Sequence[str]) -> dict[str, str]:
    """How a report asks for each of our variables, under a heading that ends in its unit."""
    expressions = {}
    for name in variables:
        counterpart = COUNTERPARTS[name]
        heading = f"{counterpart.aliases[0]}_{counterpart.unit.replace('/', '_')}".rstrip("_")
        expressions[heading] = settings.expressions.get(name, counterpart.expression)
    return expressions


@dataclass(eq=False)
class ApsimSimulator:
    """Runs one program at a time on a computer, because APSIM spreads its simulations over all cores itself."""

    runner: Runner
    proven: set[str] = field(default_factory=set)
    bases: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __call__(
        self,
        names: Sequence[str] = (),
        values: np.ndarray | None = None,
        daily: Sequence[str] = (),
        progress: Progress = quiet,
    ) -> Batch:
        settings, count = self.runner.settings, len(self.runner.seasons)
        check_names(names, settings.parameters)
        if unknown := [name for name in daily if name not in COUNTERPARTS]:
            raise DataError(f"APSIM does not report {some(unknown)} to Tiller. Choose from: {', '.join(COUNTERPARTS)}.")
        sets = [{}] if values is None else [dict(zip(names, row, strict=True)) for row in values]
        own = self._own_parameters()
        with_weather = [position for position in range(count) if len(self.runner.weather(position))]
        requests = {
            (number, position): self._request(position, own[position] | chosen, between(progress, 0, 0))
            for number, chosen in enumerate(sets)
            for position in with_weather
        }
        outcomes = self._run(list(requests.values()), daily, progress)
        return to_batch(dict(zip(requests, outcomes, strict=True)), (len(sets), count), daily)

    def _own_parameters(self) -> list[dict[str, float]]:
        """What the user's tables set. What the built-in model knows of a cultivar is on its own scale, and is left."""
        seasons, names = self.runner.seasons, list(self.runner.settings.all_paths)
        grown = seasons.seasons.get("cultivar", [""] * len(seasons))
        cultivars = seasons.cultivars.set_index("cultivar").reindex(grown)
        own = seasons.seasons.reindex(columns=names).reset_index(drop=True)
        given = own.fillna(cultivars.reindex(columns=names).reset_index(drop=True))
        return [row.dropna().to_dict() for _, row in given.iterrows()]

    def _request(self, position: int, values: dict[str, float], progress: Progress) -> RunOrder:
        if not values:
            return RunOrder(position)
        cultivar = self.runner.cultivar(position)
        if cultivar not in self.bases:
            self.bases[cultivar] = base_commands(self.runner, position, self._expressions(()), progress)
        if untried := [name for name in values if name not in self.proven]:
            check_paths(self.runner, untried, position, progress)
            self.proven.update(untried)
        return RunOrder(position, (*self.bases[cultivar], *commands(values, self.runner.settings.all_paths)))

    def _expressions(self, daily: Sequence[str]) -> dict[str, str]:
        return {"co2_ppm": "[Weather].CO2", **report_expressions(self.runner.settings, (*ALWAYS_REPORTED, *daily))}

    def _run(self, requests: list[RunOrder], daily: Sequence[str], progress: Progress) -> list[GrownSeason | None]:
        workers = cluster_workers()
        size = min(self.runner.settings.simulations_per_run, max(1, ceil(len(requests) / max(workers, 1))))
        parts = [requests[first : first + size] for first in range(0, len(requests), size)]
        run = partial(self._run_part, daily)
        if workers:
            done = parallel_map(run, parts, progress, "APSIM is running")
        else:
            done = [run(part, between(progress, n / len(parts), (n + 1) / len(parts))) for n, part in enumerate(parts)]
        outcomes = [outcome for found, _ in done for outcome in found]
        if requests and not any(outcomes):
            problem = next((problem for _, problem in done if problem), "")
            raise DataError(f"None of APSIM's {len(requests):,} simulations gave a report. APSIM said: {problem}")
        return outcomes

    def _run_part(
        self, daily: Sequence[str], requests: list[RunOrder], progress: Progress = quiet
    ) -> tuple[list[GrownSeason | None], str]:
        """One start of the program: each outcome, and what APSIM said of the first that failed."""
        answers = self.runner.run(requests, self._expressions(daily), progress)
        progress(1, "APSIM is running")
        outcomes = [self._outcome(request, answer, daily) for request, answer in zip(requests, answers, strict=True)]
        return outcomes, next((answer.problem for answer in answers if answer.rows is None), "")

    def _outcome(self, request: RunOrder, answer: RunReport, daily: Sequence[str]) -> GrownSeason | None:
        """An error with the season's own cultivar is the user's to mend. With trial values it is a failed run."""
        season = self.runner.seasons.seasons.iloc[request.season]
        if answer.rows is None:
            if request.commands is None:
                raise DataError(f"APSIM gave no report for the season '{season['season']}'. It said: {answer.problem}")
            return None
        wanted, used = self.runner.co2_ppm(request.season), answer.rows.get("co2_ppm", pd.Series(DEFAULT_CO2_PPM))
        if not np.allclose(used, wanted, atol=1):
            raise DataError(
                f"The season '{season['season']}' has {wanted:g} ppm of CO2, but APSIM ran it at {used.iloc[0]:g}: "
                "this release does not read CO2 from a weather file. Use a later one, or set co2_ppm to that value."
            )
        return outcome_of(answer.rows, season["start"], daily)
