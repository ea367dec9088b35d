import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from tiller.core.runs.compiled_networks import keep_compiled_networks
from tiller.core.runs.garbage import collect_less
from tiller.core.runs.locality import declare_local

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
LONGEST_GROUPS = ("browser", "installed", "cluster", "test_transfer", "test_released_manual")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    collect_less()
    config.option.loadscopereorder = False  # xdist would start with the groups that have the most tests
    if not hasattr(config, "workerinput"):
        share_compiled_networks(config)
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the test workers already fill the cores


def share_compiled_networks(config):
    """A network that one process of this run has compiled serves all the others."""
    folder = tempfile.TemporaryDirectory(prefix="tiller-jax-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["JAX_COMPILATION_CACHE_DIR"] = folder.name
    keep_compiled_networks()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A group's tests go to one worker, so that its costly fixtures are made once. The longest groups start first."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("browser" if "chromium" in item.fixturenames else item.path.stem))
    items.sort(key=place_in_line)


def place_in_line(item):
    group = item.get_closest_marker("xdist_group").args[0]
    return LONGEST_GROUPS.index(group) if group in LONGEST_GROUPS else len(LONGEST_GROUPS)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector)


def failed_if_skipped(report, node):
    """CI has all that a test can need once the reference data is there, but for real outside services and APSIM."""
    is_complete = os.environ.get("CI") and SHARED.is_dir()
    is_excused = hasattr(report, "wasxfail") or node.get_closest_marker("integration")
    if is_complete and report.skipped and not is_excused:
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and published answers beside the checkout. It is read in place."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Tests never touch the user's own runs and datasets. A dashboard in their own process is a local one."""
    os.environ["TILLER_HOME"] = str(tmp_path_factory.mktemp("home"))
    declare_local()


@pytest.fixture(scope="session")
def hungary(shared):
    from tiller.core.data.load import load_dataset

    return load_dataset(shared / "data" / "hungary")


@pytest.fixture(scope="session")
def spain(shared):
    from tiller.core.data.load import load_dataset

    return load_dataset(shared / "data" / "spain")


@pytest.fixture(scope="session")
def loess():
    from tiller.core.data.examples import load_example

    return load_example("loess")


@pytest.fixture
def tiller(monkeypatch, capsys):
    """Run the `tiller` command in this process."""
    from tiller.core.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["tiller", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=printed.out, err=printed.err)

    return run


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """The address of a real Dask scheduler with two workers on loopback, started as the docs say."""
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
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
