from dataclasses import replace

import pytest

from tests.updating.made_up import SHIRES, days, harvests
from tiller.core.data.dataset import Dataset
from tiller.core.data.store import save_dataset


@pytest.fixture(scope="session")
def shires():
    """Three made-up shires: harvests of 2015 to 2020, and daily weather of 2019 and 2020."""
    return Dataset(name="Shires", yields=harvests(), regions=SHIRES, weather=days("2019-01-01", "2020-12-31"))


@pytest.fixture
def folder(shires, tmp_path):
    """The shires as a saved dataset, with only December's weather, so that it is quick to read."""
    weather = shires.weather[shires.weather["date"] >= "2020-12-01"]
    save_dataset(replace(shires, weather=weather), tmp_path / "shires")
    return tmp_path / "shires"
