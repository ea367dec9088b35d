import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.apsim import made_up
from tiller.core.crop.apsim.settings import PATHS
from tiller.core.crop.reading import load_seasons


@pytest.fixture(scope="session")
def hilltop():
    """The three made-up seasons that `database` holds."""
    return made_up.three_seasons()


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    return made_up.write_three_seasons(tmp_path_factory.mktemp("apsim") / "hilltop.db")


@pytest.fixture(scope="session")
def template_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("apsim") / "wheat.apsimx"
    path.write_bytes(made_up.template("recent").content)
    return path


@pytest.fixture(scope="session")
def dingxi(shared):
    """The three seasons that the real database dingxi_daily.db holds."""
    seasons = load_seasons(shared / "crop" / "reference")
    return seasons.select(f"Dingxi_dingxi_loess_N150_{year}" for year in (2001, 2002, 2003))


@pytest.fixture
def models(database, tmp_path):
    """Makes a stand-in for APSIM's program that behaves as told, and returns its path."""

    def make(answers=True, **script):
        answer = {"database": str(database)} if answers else {}
        defaults = {place.path: place.default for place in PATHS.values()} | script.pop("defaults", {})
        (tmp_path / "double.json").write_text(json.dumps(answer | {"defaults": defaults} | script), "utf-8")
        line = [sys.executable, "-S", str(Path(__file__).with_name("double.py")), str(tmp_path)]
        launcher = tmp_path / ("Models.bat" if os.name == "nt" else "Models")
        windows = "@" + " ".join(f'"{part}"' for part in line) + " %1"
        launcher.write_text(windows if os.name == "nt" else f'#!/bin/sh\n{shlex.join(line)} "$1"\n', "utf-8")
        launcher.chmod(0o755)
        return launcher

    return make
