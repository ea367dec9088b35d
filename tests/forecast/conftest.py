from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from tests.forecast.helpers import in_periods
from tiller.core.data.dataset import Dataset
from tiller.core.forecast.outlook import ForecastSettings, forecast

COUNTIES = ["C100", "C102", "C264", "C265"]


@pytest.fixture(scope="session")
def small(loess):
    """Four counties of the example, 2007 to 2018, with areas and their stored APSIM runs."""

    def part(table):
        return table[table["region"].isin(COUNTIES)].reset_index(drop=True)

    yields = part(loess.yields.query("year >= 2007"))
    areas = yields["region"].map(dict(zip(COUNTIES, [1000.0, 2000.0, 3000.0, 4000.0], strict=True)))
    return replace(
        loess,
        yields=yields.assign(area_ha=areas + yields["year"] - 2017),
        regions=part(loess.regions),
        weather=part(loess.weather[loess.weather["date"] >= "2006-07-01"]),
        apsim=part(loess.apsim),
    )


@pytest.fixture(scope="session")
def quick(small):
    """The same as rapeseed with monthly weather, which no crop model grows."""
    return replace(in_periods(small), crop="rapeseed")


@pytest.fixture(scope="session")
def april():
    return ForecastSettings(year=2018, as_of=date(2018, 4, 1))


@pytest.fixture(scope="session")
def spring(small, april):
    return forecast(small, april)


@pytest.fixture(scope="session")
def table_only():
    """Makes a dataset of yields and yearly columns alone."""

    def make(yields):
        codes = yields["region"].unique()
        regions = pd.DataFrame({"region": codes, "name": codes, "lat": float("nan"), "lon": float("nan")})
        return Dataset(name="Table", yields=yields.sort_values(["region", "year"], ignore_index=True), regions=regions)

    return make
