import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and published answers beside the checkout. It is read in place."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Tests never touch the user's own runs and datasets."""
    os.environ["TILLER_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def hungary(shared):
    from core.data.load import load_dataset

    return load_dataset(shared / "data" / "hungary")


@pytest.fixture(scope="session")
def spain(shared):
    from core.data.load import load_dataset

    return load_dataset(shared / "data" / "spain")


@pytest.fixture(scope="session")
def loess():
    from core.data.examples import load_example

    return load_example("loess")


@pytest.fixture
def tiller(monkeypatch, capsys):
    """Run the `tiller` command in this process."""
    from core.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["tiller", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=printed.out, err=printed.err)

    return run
