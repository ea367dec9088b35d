"""Many simulations in one run of APSIM, judged by the tables that it leaves."""

import copy
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import DataError
from ...runs.analysis import Progress
from ..parameters import HABITS
from ..seasons import Seasons
from . import template as edits
from .database import read_database
from .met import met_file
from .outputs import output_files
from .program import LOG_CHARACTERS, find_program, run_program
from .settings import ApsimSettings
from .soil import set_soil
from .tree import Node


@dataclass(frozen=True)
class RunOrder:
    """One simulation: a season by its position, and what differs from the plain run of it."""

    season: int
    commands: tuple[str, ...] | None = None
    """None sows the season's cultivar as APSIM knows it."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """More expressions to report, by name."""


@dataclass(frozen=True, eq=False)
class RunReport:
    rows: pd.DataFrame | None
    """The daily report, or None if the simulation stopped with an error or reported nothing."""
    problem: str = ""


@dataclass(frozen=True, eq=False)
class Runner:
    template: edits.Template
    settings: ApsimSettings
    seasons: Seasons

    def cultivar(self, position: int) -> str:
        """A growth habit is not a cultivar that APSIM knows, so it leaves the choice to the template."""
        own = self.seasons.seasons.iloc[position].get("cultivar")
        name = self.settings.cultivar or (own if isinstance(own, str) and own and own not in HABITS else None)
        name = name or self.template.cultivar
        if name is None:
            raise DataError(f"Neither the seasons nor {self.template.name} name a cultivar. Choose one of APSIM's.")
        if not re.fullmatch(r"[\w -]+", name):
            raise DataError(f"'{name}' cannot be the name of an APSIM cultivar. Use letters, digits and underscores.")
        return name

    def weather(self, position: int) -> pd.DataFrame:
        """The season's days, up to the first that is missing."""
        season, weather = self.seasons.seasons.iloc[position], self.seasons.weather
        days = weather[(weather["site"] == season["site"]) & weather["date"].between(season["start"], season["end"])]
        return days[(days["date"] - season["start"]).dt.days == np.arange(len(days))]

    def co2_ppm(self, position: int) -> float:
        own = self.seasons.seasons.iloc[position].get("co2_ppm")
        return float(own if pd.notna(own) else self._site(position)["co2_ppm"])

    def run(self, requests: Sequence[RunOrder], expressions: Mapping[str, str], progress: Progress) -> list[RunReport]:
        """One start of the program. Progress is heard while it runs, so that it can be cancelled."""
        program = find_program(self.settings.program)
        limit = self.settings.start_up_seconds + self.settings.seconds_per_simulation * len(requests)
        with tempfile.TemporaryDirectory(prefix="tiller-apsim-") as temporary:
            file = self.write(Path(temporary), requests, expressions)
            log = run_program(program, file, limit, lambda: progress(0, "APSIM is running"))
            return _answers(file.with_suffix(".db"), len(requests), log)

    def write(self, folder: Path, requests: Sequence[RunOrder], expressions: Mapping[str, str]) -> Path:
        """The `.apsimx` file of these simulations, with their weather files beside it."""
        for position in {request.season for request in requests}:
            content = met_file(self._site(position), self.weather(position), self.co2_ppm(position))
            (folder / f"weather{position}.met").write_bytes(content)
        distinct = dict.fromkeys(request.commands for request in requests if request.commands is not None)
        cultivars = {lines: edits.cultivar_node(f"Tiller{number}", lines) for number, lines in enumerate(distinct)}
        simulations = []
        for number, request in enumerate(requests):
            cultivar = None if request.commands is None else cultivars[request.commands]
            simulation = self._simulation(request.season, cultivar)
            simulation["Name"] = f"Run{number}"
            edits.add_report(simulation, {**expressions, **request.extra})
            simulations.append(simulation)
        file = folder / "batch.apsimx"
        file.write_bytes(self.template.file_with(simulations, list(cultivars.values())))
        return file

    def _site(self, position: int) -> pd.Series:
        return self.seasons.sites.set_index("site").loc[self.seasons.seasons["site"].iloc[position]]

    def _simulation(self, position: int, cultivar: Node | None) -> Node:
        seasons, simulation = self.seasons, copy.deepcopy(self.template.simulation)
        season = seasons.seasons.iloc[position]
        edits.set_period(simulation, season["start"], self.weather(position)["date"].max(), f"weather{position}.met")
        if cultivar is not None:
            edits.add_cultivar(simulation, cultivar)
        sown = self.cultivar(position) if cultivar is None else cultivar["Name"]
        if self.settings.management == "template":
            for entry in edits.cultivar_inputs(simulation):
                entry["Value"] = sown
        else:
            layers = seasons.soil_layers[seasons.soil_layers["soil"] == season["soil"]]
            set_soil(simulation, seasons.soils.set_index("soil").loc[season["soil"]], layers)
            edits.set_management(simulation, season, seasons.events[seasons.events["season"] == season["season"]], sown)
        return simulation


def _answers(path: Path, count: int, log: str) -> list[RunReport]:
    silent = log or "It printed nothing."
    if not path.is_file():
        raise DataError(f"APSIM wrote no database. Check that the template runs in APSIM itself. {silent}")
    try:
        database = read_database(*output_files(path))
    except DataError as error:
        raise DataError(f"APSIM left no results. Check that the template runs in APSIM itself. {silent}") from error
    errors = database.errors()
    daily = [report.rows for report in database.reports() if report.name == edits.REPORT]
    rows = dict(iter(daily[0].groupby("simulation"))) if daily else {}
    reports = []
    for number in range(count):
        name = f"Run{number}"
        if name in rows and name not in errors:
            reports.append(RunReport(rows[name]))
        else:
            reports.append(RunReport(None, errors.get(name, silent)[:LOG_CHARACTERS]))
    return reports
