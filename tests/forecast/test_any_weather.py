"""The forecast from months, dekads, rain or temperature alone, part of the year, and regions with no coordinates."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from tests.forecast.helpers import forecaster, in_periods
from tiller.core.errors import DataError
from tiller.core.features.table import build_features
from tiller.core.forecast.outlook import forecast, resolved
from tiller.core.forecast.scenario_words import beyond_training
from tiller.core.forecast.scenarios import scenarios
from tiller.core.forecast.skill import forecast_skill


def changed(dataset, change):
    name = "monthly_weather" if dataset.weather is None else "weather"
    return replace(dataset, **{name: change(dataset.any_weather)}, apsim=None)


def means_only(weather):
    mean_c = (weather["tmin_c"] + weather["tmax_c"]) / 2
    return weather[["region", "date", "rain_mm"]].assign(tmin_c=mean_c, tmax_c=mean_c)


def rain_only(dataset):
    nowhere = replace(dataset, regions=dataset.regions.assign(lat=np.nan, lon=np.nan), shapes=None)
    return changed(in_periods(nowhere), lambda weather: weather.assign(tmin_c=np.nan, tmax_c=np.nan))


KINDS = {
    "months": in_periods,
    "dekads": lambda data: in_periods(data, dekads=True),
    "daily means": lambda data: changed(data, means_only),
    "temperature": lambda data: changed(data, lambda weather: weather.assign(rain_mm=np.nan)),
    "rain, nowhere": rain_only,
    "spring only": lambda data: changed(in_periods(data), lambda weather: weather.query("3 <= date.dt.month <= 5")),
}


@pytest.fixture(scope="module", params=KINDS)
def dataset(request, small):
    return KINDS[request.param](small)


def test_no_later_weather_reaches_it_not_even_that_of_the_open_month(dataset, april):
    settings = april.changed(as_of=date(2018, 4, 5))
    first_unknown = "2018-04-01" if dataset.weather is None else "2018-04-06"

    def stormy(weather):
        later = weather["date"] >= first_unknown
        return weather.assign(**{name: weather[name] + 5 * later for name in ("tmin_c", "tmax_c", "rain_mm")})

    plain, altered = (forecaster(data, settings).members().rows for data in (dataset, changed(dataset, stormy)))
    assert_frame_equal(plain, altered)
    assert plain.filter(like="grain_filling").groupby(plain["region"]).std().max().max() > 0


def test_at_harvest_the_members_have_the_features_that_the_model_learns_from(dataset, april):
    model = forecaster(dataset, april.changed(as_of=date(2018, 8, 31)))
    members, names = model.members(), model.table.features()
    real = build_features(dataset, model.features).rows.query("year == 2018")
    assert members.harvested_by is not None
    assert_allclose(members.rows.drop_duplicates("region")[names], real[names], rtol=1e-6, atol=1e-6)


def test_monthly_weather_goes_through_the_crop_model_and_may_be_a_month_old(small, april):
    live = in_periods(small).until(date(2018, 3, 31))
    result = forecast(live, april.changed(as_of=date(2018, 4, 29)))
    assert "monthly weather" in result.engine and result.notes == ()
    assert result.by_weather_year.shape == (4, 11)
    with pytest.raises(DataError, match="weather stops on 2018-03-31"):
        resolved(live, april.changed(as_of=date(2018, 5, 1)))


def test_skill_with_monthly_weather_replays_the_same_forecast(small, april):
    dataset = in_periods(small)
    skill = forecast_skill(dataset, first_test_year=2018, days=["04-01"])
    replayed = skill.predictions.query("issued == '1 Apr' and scope == 'counties'")
    assert_allclose(replayed["predicted"], forecaster(dataset, april).members().yields_t_ha.mean(axis=1))


def test_without_a_crop_model_a_scenario_stops_where_the_seasons_do(small, april):
    dataset = rain_only(small)
    data = (dataset, forecast(dataset, april))
    result = scenarios(data, changes=[{"rain_change_pct": -90}])
    assert -60 < result.cases[1].rain_change_pct == result.trained["rain_change_pct"][0] < -10
    assert "no further than the training range" in beyond_training(result)
    assert result.figures()
    for change, message in [({"warming_c": 1}, "no temperatures"), ({"co2_ppm": 600}, "needs the built-in crop model")]:
        with pytest.raises(DataError, match=message):
            scenarios(data, changes=[change])


@pytest.mark.parametrize("year", [2011, 2015])
def test_a_year_with_too_little_weather_before_it_is_refused(small, year):
    late = changed(small, lambda weather: weather.query("date >= '2013-07-01'"))
    with pytest.raises(DataError, match="at least 3 whole seasons"):
        forecast(late, year=year)
