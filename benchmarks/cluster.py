"""Every analysis on a Dask cluster of two local workers, beside its result on this computer alone."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import tiller
from tiller.core.runs import made_once
from tiller.core.runs.analysis import Result

from . import made_up
from .harness import Figure

YEAR = made_up.LAST_YEAR
TOLERANCE = 1e-9


def analyses(folder: Path) -> dict[str, Callable[[], object]]:
    """Each on made-up data, with 600 seasons, so that the crop runs and the weather are shared out too."""
    data, trial = made_up.dataset(40, first_year=YEAR - 14), tiller.example_trial()
    field = tiller.read_survey(*made_up.write_field(folder / "field", 600))
    late = {"first_test_year": YEAR - 1}
    in_may = {"year": YEAR, "as_of": f"{YEAR}-05-01"}
    return {
        "evaluate": lambda: tiller.evaluate(data, models=["auto", "ridge", "lightgbm"], tuning="grid", **late),
        "moran": lambda: tiller.moran((data, tiller.evaluate(data, models=["ridge"], **late))),
        "select_features": lambda: tiller.select_features(data, pool=8, most=6, **late),
        "explain": lambda: tiller.explain(data, **late),
        "ablation": lambda: tiller.ablation(data, model="ridge", **late),
        "daily_mode": lambda: tiller.daily_mode(data, models=["ridge"], **late),
        "forecast": lambda: tiller.forecast(data, **in_may),
        "forecast_skill": lambda: tiller.forecast_skill(data, days=["05-01"]),
        "scenarios": lambda: tiller.scenarios((data, tiller.forecast(data, **in_may)), changes=[{"warming_c": 2}]),
        "transfer": lambda: tiller.transfer(data, region="R0000", seeds=2),
        "simulate": lambda: tiller.simulate(trial),
        "sensitivity": lambda: tiller.sensitivity(trial, method="efast"),
        "calibrate": lambda: tiller.calibrate(trial, parameters=[tiller.Range(name="rue")]),
        "calibrate_regions": lambda: tiller.calibrate_regions(data, **late),
        "analyse_field": lambda: tiller.analyse_field(field),
        "report": lambda: _report_tables(data, late),
    }


def _report_tables(data: object, settings: dict[str, int]) -> dict[str, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder, patch.dict("os.environ", TILLER_HOME=f"{folder}/home"):
        tiller.report(data, Path(folder, "study"), **settings)
        return {path.name: pd.read_csv(path) for path in Path(folder, "study", "tables").glob("*.csv")}


def _tables(result: object) -> dict[str, pd.DataFrame]:
    if isinstance(result, dict):
        return result
    assert isinstance(result, Result)
    parts = {part.name: getattr(result, part.name) for part in fields(result)}
    return {name: table for name, table in parts.items() if isinstance(table, pd.DataFrame)}


def largest_difference(here: object, there: object) -> float:
    """Between the numbers of two results' tables. It is infinite where anything else in them differs."""
    largest = 0.0
    for (_, ours), (_, theirs) in zip(sorted(_tables(here).items()), sorted(_tables(there).items()), strict=True):
        floats = ours.select_dtypes("floating").columns
        if not (ours.drop(columns=floats).equals(theirs.drop(columns=floats)) and ours.isna().equals(theirs.isna())):
            return np.inf
        gaps = (ours[floats] - theirs[floats]).abs() / (1 + ours[floats].abs())
        largest = max(largest, np.nanmax(gaps.to_numpy(float), initial=0))
    return largest


def measure() -> Iterator[Figure]:
    workers = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with tempfile.TemporaryDirectory() as folder, workers, Client(workers) as client:
        for name, analysis in analyses(Path(folder)).items():
            here = analysis()
            made_once.forget()
            before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
            with tiller.cluster(workers.scheduler_address):
                there = analysis()
            tasks = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) - before
            what = f"{name}, in {tasks:,} tasks: largest relative difference"
            yield Figure(what, largest_difference(here, there), at_most=TOLERANCE)
