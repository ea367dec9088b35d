"""A yearly column counts only after the harvest, whatever its name, unless it is declared to be known ahead."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.forecast.helpers import in_periods
from tests.panels import panel
from tiller.core.forecast.outlook import forecast

YEAR = 2006
COLUMNS = ["soil_moisture_june", "irrigation_mm", "seed_weight_mg", "nitrogen_kg_ha"]


def four_prefectures(loess):
    regions = loess.regions.head(4)
    rows = loess.yields[loess.yields["region"].isin(regions["region"])].query("1996 <= year <= @YEAR")
    daily = loess.weather[loess.weather["region"].isin(regions["region"])]
    return type(loess)(name="Four", yields=rows, regions=regions, weather=daily)


@pytest.fixture(scope="module", params=["daily", "monthly", "none"])
def dataset(request, loess):
    """Four prefectures, with columns that follow the yield closely, and a sowing date for each year."""
    four = four_prefectures(loess)
    rows = four.yields
    random = np.random.default_rng(0)
    rows = rows.assign(**{name: 30 * rows["yield_t_ha"] + random.normal(30, 5, len(rows)) for name in COLUMNS})
    rows["sowing_date"] = pd.to_datetime((rows["year"] - 1).astype(str) + "-09-25")
    dataset = replace(four, yields=rows)
    return {"daily": dataset, "monthly": in_periods(dataset), "none": replace(dataset, weather=None)}[request.param]


def altered(dataset):
    rows = dataset.yields.copy()
    rows.loc[rows["year"] == YEAR, COLUMNS] *= 0.5
    rows.loc[rows["year"] == YEAR, "sowing_date"] += pd.Timedelta(days=20)
    return replace(dataset, yields=rows)


def predicted(dataset, **keywords):
    return forecast(dataset, year=YEAR, **keywords).counties[["predicted", "lower", "upper"]]


def test_no_column_moves_a_forecast_made_in_january(dataset):
    assert_allclose(predicted(altered(dataset), as_of="2006-01-15"), predicted(dataset, as_of="2006-01-15"))


def test_the_columns_count_once_the_harvest_is_in(dataset):
    assert (predicted(altered(dataset)) < predicted(dataset) - 0.1).all(axis=None)


def test_a_declared_column_counts_at_once():
    dataset = replace(panel(8, 12), known_ahead=("spring_rain_mm",))
    wetter = replace(
        dataset, yields=dataset.yields.eval(f"spring_rain_mm = spring_rain_mm + 50 * (year == {YEAR + 5})")
    )
    before, after = (forecast(data, as_of="2011-01-15").counties["predicted"] for data in (dataset, wetter))
    assert (after - before).mean() > 0.1


def test_a_crop_that_the_simulator_cannot_grow_is_forecast_from_daily_weather(loess):
    maize = replace(four_prefectures(loess), crop="maize")
    result = forecast(maize, year=2003, as_of="2003-07-01")
    assert result.engine == "" and "maize" in result.finding()
    assert (result.by_weather_year.std(axis=1) >= 0).all() and result.by_weather_year.shape[1] > 5
    later = maize.weather["date"] > "2003-07-01"
    hot = replace(maize, weather=maize.weather.assign(tmax_c=maize.weather["tmax_c"] + 5 * later))
    assert_allclose(forecast(hot, year=2003, as_of="2003-07-01").counties["predicted"], result.counties["predicted"])
