"""A real Dask scheduler and two workers on loopback, started as the docs say."""

import json
import os
import socket
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest

from core.errors import DataError
from core.runs.folders import ASSETS, ROOT
from core.runs.parallel import cluster, parallel_map
from tests import toy

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = pytest.mark.xdist_group("cluster")

LOESS = ASSETS / "loess"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"

    def dask(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]
        return subprocess.Popen(line, cwd=folder, env={**os.environ, "PYTHONPATH": str(ROOT)})

    processes = [dask("scheduler", "--port", "0")]
    processes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(card), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(card.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def tasks_seen(address):
    with distributed.Client(address) as client:
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["evaluate", LOESS, "--first-test-year=2018", "--models=auto,ridge", "--tuning=grid"], "predictions.csv"),
        (["select", LOESS, "--first-test-year=1997", "--pool=7"], "front.csv"),
        (["sensitivity", "example", "--method=efast"], "indices.csv"),
    ],
)
def test_a_cluster_gives_the_local_result(address, tiller, tmp_path, monkeypatch, command, file):
    before = tasks_seen(address)
    for place, options in (("here", []), ("there", ["--scheduler", address])):
        monkeypatch.setenv("TILLER_HOME", str(tmp_path / f"home-{place}"))
        done = tiller(*command, "--out", tmp_path / place, *options)
        assert done.code == 0, done.err
    assert tasks_seen(address) > before
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / place / file) for place in ("here", "there")), rtol=1e-9)


def test_a_worker_killed_mid_run_loses_nothing(address, tmp_path):
    with cluster(address):
        answers = parallel_map(partial(toy.square_or_die_once, tmp_path / "died"), range(40))
    assert (tmp_path / "died").exists()
    assert [square for square, _ in answers] == [number**2 for number in range(40)]
    assert os.getpid() not in {pid for _, pid in answers}


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("core.runs.parallel.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match="No Dask scheduler"), cluster(f"127.0.0.1:{unused.getsockname()[1]}"):
            pass
