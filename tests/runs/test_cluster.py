import os
import socket
import warnings
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

from tests import toy
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.runs.made_once import forget
from tiller.core.runs.parallel import cluster, parallel_map

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def folder(loess, tmp_path_factory):
    """Where `four` is a dataset: four counties of the example, to 1998."""

    def part(table):
        return table[table["region"].isin(loess.regions["region"].head(4))].reset_index(drop=True)

    four = replace(
        loess,
        yields=part(loess.yields.query("year <= 1998")),
        regions=part(loess.regions),
        weather=part(loess.weather.query("date < '1999-01-01'")),
        apsim=part(loess.apsim.query("year <= 1998")),
    )
    folder = tmp_path_factory.mktemp("cluster")
    save_dataset(four, folder / "four")
    return folder


def tasks_seen(scheduler):
    with distributed.Client(scheduler) as client:
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["evaluate", "four", "--first-test-year=1998", "--models=auto,ridge", "--tuning=grid"], "predictions.csv"),
        (["select", "four", "--first-test-year=1997", "--pool=5"], "front.csv"),
        (["sensitivity", "example", "--method=efast", "--samples=65"], "indices.csv"),
    ],
)
def test_a_cluster_gives_the_local_result(scheduler, tiller, folder, tmp_path, monkeypatch, command, file):
    monkeypatch.chdir(folder)
    before = tasks_seen(scheduler)
    for place, options in (("here", []), ("there", ["--scheduler", scheduler])):
        forget()  # or the cluster would not build the features
        monkeypatch.setenv("TILLER_HOME", str(tmp_path / f"home-{place}"))
        done = tiller(*command, "--out", tmp_path / place, *options)
        assert done.code == 0, done.err
    assert tasks_seen(scheduler) > before
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / place / file) for place in ("here", "there")), rtol=1e-9)


def test_a_worker_killed_mid_run_loses_nothing(scheduler, tmp_path):
    with cluster(scheduler):
        answers = parallel_map(partial(toy.square_or_die_once, tmp_path / "died"), range(40))
    assert (tmp_path / "died").exists()
    assert [square for square, _ in answers] == [number**2 for number in range(40)]
    assert os.getpid() not in {pid for _, pid in answers}


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("tiller.core.runs.parallel.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match="No Dask scheduler"), cluster(f"127.0.0.1:{unused.getsockname()[1]}"):
            pass


def test_a_warning_in_a_thread_reaches_the_caller_once():
    def doubled(number):
        warnings.warn("the fit did not converge", RuntimeWarning, stacklevel=1)
        return 2 * number

    with pytest.warns(RuntimeWarning, match="did not converge") as heard:
        assert parallel_map(doubled, range(5)) == [0, 2, 4, 6, 8]
    assert len(heard) == 1
