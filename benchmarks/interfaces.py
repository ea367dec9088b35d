"""Every analysis through Python, its command and its page, on a small made-up input and on one ten times the size.

Python is timed with its libraries loaded. A command starts a new process. A page is timed from opening it, or from
its upload, until its result is drawn, on a server that has already shown the example.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from tiller.core.calibration.calibrate import calibrate
from tiller.core.calibration.sensitivity import sensitivity
from tiller.core.crop.builtin import BuiltinEngine
from tiller.core.crop.regional import regional_seasons
from tiller.core.crop.seasons import Seasons
from tiller.core.crop.simulate import simulate
from tiller.core.data.files import to_zip
from tiller.core.data.store import save_dataset
from tiller.core.evaluation.evaluate import evaluate
from tiller.core.evaluation.explain import explain
from tiller.core.evaluation.transfer.analysis import transfer
from tiller.core.evaluation.transfer.settings import TransferSettings
from tiller.core.features.selection import select_features
from tiller.core.field.analysis import analyse_field
from tiller.core.field.read import read_survey
from tiller.core.forecast.outlook import ForecastSettings, forecast
from tiller.core.runs.export import to_csv

from . import made_up
from .browser import Visitor, chromium, server
from .harness import Figure, command, seconds
from .synthetic_trials import with_measurements

SIZES = {"small": 1, "large": 10}
REGIONS, TRIAL_SEASONS, FIELD_SIDE_M = 8, 4, 600
AS_OF = date(made_up.LAST_YEAR, 5, 1)
PAGES = {
    "evaluate": "Overview",
    "select": "Features",
    "explain": "Explain",
    "forecast": "Forecast",
    "transfer": "Transfer",
}
# The page, its menu of inputs, the choice that takes an upload, and the step that shows the result.
UPLOAD_PAGES = {
    "simulate": ("crop_model", "Site", "My own seasons", ""),
    "sensitivity": ("calibration", "Observations", "My own trial", "2 Screen"),
    "calibrate": ("calibration", "Observations", "My own trial", "3 Calibrate"),
    "field": ("field_soil", "Field", "My own files", ""),
}


@dataclass(frozen=True)
class Case:
    call: Callable[[], object]
    arguments: tuple[object, ...]


def _zipped(seasons: Seasons, path: Path) -> Path:
    path.write_bytes(to_zip({f"{name}.csv": to_csv(rows) for name, rows in seasons.tables().items() if len(rows)}))
    return path


def _cases(folder: Path, size: str) -> dict[str, Case]:
    times, path = SIZES[size], folder / "datasets" / size
    dataset = made_up.dataset(REGIONS * times)
    save_dataset(dataset, path)
    seasons = regional_seasons(dataset)
    some = seasons.select(seasons.seasons["season"][: TRIAL_SEASONS * times])
    trial = with_measurements(some, {"rue": 1.15}, np.random.default_rng(0))
    seasons_path, trial_path = _zipped(seasons, folder / f"{size}.zip"), _zipped(trial, folder / f"{size}-trial.zip")
    field = made_up.write_field(folder / f"{size}-field", round(FIELD_SIDE_M * times**0.5))
    return {
        "evaluate": Case(partial(evaluate, dataset), (path,)),
        "select": Case(partial(select_features, dataset), (path,)),
        "explain": Case(partial(explain, dataset), (path,)),
        "forecast": Case(
            partial(forecast, dataset, ForecastSettings(year=AS_OF.year, as_of=AS_OF)),
            (path, "--year", AS_OF.year, "--as-of", AS_OF),
        ),
        "transfer": Case(partial(transfer, dataset, TransferSettings(region="R0000")), (path, "--region", "R0000")),
        "simulate": Case(partial(simulate, (seasons, BuiltinEngine())), (seasons_path,)),
        "sensitivity": Case(partial(sensitivity, (trial, BuiltinEngine())), (trial_path,)),
        "calibrate": Case(partial(calibrate, (trial, BuiltinEngine())), (trial_path,)),
        "field": Case(partial(analyse_field, read_survey(*field)), field),
    }


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        cases = {size: _cases(Path(folder), size) for size in SIZES}
        for name, small in cases["small"].items():
            small.call()
            taken = {size: seconds(cases[size][name].call) for size in SIZES}
            for size in SIZES:
                cost = command(name, *cases[size][name].arguments)
                yield Figure(f"{name}, {size}: Python", taken[size], "s")
                yield Figure(f"{name}, {size}: command", cost.seconds, "s")
                yield Figure(f"{name}, {size}: command's memory", cost.peak_mb, "MB")
            yield Figure(f"{name}: Python's time for ten times the rows", taken["large"] / taken["small"], "×", 12)
        offered = ("--shared", "--data", Path(folder, "datasets"))
        with server(Path(folder, "home"), *offered) as running, chromium() as browser:
            Visitor(browser, running.url).open()
            for size in SIZES:
                for name, case in cases[size].items():
                    visitor = Visitor(browser, running.url)
                    yield Figure(f"{name}, {size}: page", _on_page(visitor, name, size, case), "s")
                    if problems := visitor.errors():
                        raise RuntimeError(problems[0])
                    visitor.page.context.close()


def _on_page(visitor: Visitor, name: str, size: str, case: Case) -> float:
    if name in PAGES:
        visitor.open(f"data?dataset=offered:{size}")

        def go_and_wait() -> None:
            visitor.go(PAGES[name])
            if name == "transfer":
                visitor.click("Compare the networks")

        return seconds(go_and_wait)
    page, label, own, step = UPLOAD_PAGES[name]
    visitor.open(page)
    visitor.choose(label, own)

    def upload_and_wait() -> None:
        for path in case.arguments:
            visitor.main.locator("input[type=file]").first.set_input_files(str(path))
            visitor.settle()
        if step:
            visitor.main.get_by_text("measurements in").wait_for()
            visitor.main.get_by_text(step, exact=True).click()
        visitor.settle()
        for start in visitor.main.locator("[class*=st-key-run-] button").all()[:1]:
            start.click()
        visitor.main.locator(".js-plotly-plot").first.wait_for()
        visitor.settle()

    return seconds(upload_and_wait)
