"""A forecast knows a series value from its date on, and learns from earlier years cut at the same point."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from tests.forecast.helpers import forecaster
from tiller.core.data.dataset import Dataset
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.findings import drivers, warning
from tiller.core.forecast.numbers import Numbers
from tiller.core.forecast.outlook import forecast
from tiller.core.forecast.skill import forecast_skill, skill_finding

YEAR = 2015


def with_greenness(dataset, from_month):
    """A series every ten days that follows each harvest's departure from its region's mean, from a month to July."""
    random = np.random.default_rng(0)
    yields = dataset.yields
    harvests = yields.assign(departure=yields["yield_t_ha"] - yields.groupby("region")["yield_t_ha"].transform("mean"))
    rows = harvests.merge(pd.DataFrame({"day": range(0, 360, 10)}), how="cross")
    dates = pd.to_datetime(rows["year"].astype(str)) + pd.to_timedelta(rows["day"], "D")
    shows = dates.dt.month.between(from_month, 7)
    ndvi = 0.5 + 0.1 * rows["departure"] * shows + random.normal(0, 0.005, len(rows))
    return replace(dataset, series=rows[["region"]].assign(date=dates, ndvi=ndvi))


@pytest.fixture(scope="module")
def green():
    """No weather, and yields that nothing but the series tells of, from May on."""
    random = np.random.default_rng(1)
    rows = pd.MultiIndex.from_product([list("abcde"), range(2000, YEAR + 1)], names=["region", "year"]).to_frame(False)
    rows["yield_t_ha"] = random.normal(5, 0.6, len(rows))
    regions = pd.DataFrame({"region": list("abcde"), "sowing_date": "15 October", "harvest_date": "15 July"})
    return with_greenness(Dataset.from_frames(rows, regions=regions), from_month=5)


def greener(dataset, where):
    return replace(dataset, series=dataset.series.assign(ndvi=dataset.series["ndvi"] + 0.1 * where))


def test_a_value_counts_from_its_date_and_no_sooner(green):
    dates = green.series["date"]
    plain, later, sooner = (
        forecast(data, year=YEAR, as_of="2015-06-01")
        for data in (green, greener(green, dates > "2015-06-01"), greener(green, dates >= "2015-05-01"))
    )
    assert later.fingerprint == plain.fingerprint
    assert (sooner.counties["predicted"] > plain.counties["predicted"] + 0.2).all()
    assert "NDVI" in plain.basis and set(plain.drivers["driver"]) == {"A crop less green than usual (NDVI)"}
    assert "against it: a crop less green" in drivers(Bulletin(green, plain), Numbers())
    assert warning(plain) == ""


def test_earlier_years_are_cut_at_the_same_point_and_so_are_their_errors(green):
    """Greenness tells nothing until May. A model that saw earlier Mays would claim narrow ranges in April."""
    april = forecast(green, year=YEAR, as_of="2015-04-15")
    summers = green.series["date"].dt.month.between(5, 7) & (green.series["date"].dt.year % 2 == 0)
    altered = forecast(greener(green, summers), year=YEAR, as_of="2015-04-15")
    assert replace(altered, curves=april.curves).fingerprint == april.fingerprint  # the band runs on to the harvest
    assert (april.counties["error_sd"] > 0.45).all()
    assert "no better than the regional average" in april.finding()


def test_with_weather_too_no_later_value_reaches_it(small, april):
    dataset = with_greenness(small, from_month=1)
    dates = dataset.series["date"]
    after_the_cut = (dates.dt.day_of_year > 92) & (dates.dt.month < 8) & (dates.dt.year % 2 == 0)
    plain, altered = (forecaster(data, april) for data in (dataset, greener(dataset, after_the_cut)))
    assert_frame_equal(altered.members().yields_t_ha, plain.members().yields_t_ha)
    assert plain.members().rows["series_stem_growth_ndvi"].notna().all()
    assert "series_grain_filling_ndvi" not in plain.table.features()


def test_a_series_that_has_ended_is_left_out(small, april):
    ended = with_greenness(small, from_month=1)
    ended = replace(ended, series=ended.series.query("date < '2016-01-01'"))
    assert_frame_equal(forecaster(ended, april).members().yields_t_ha, forecaster(small, april).members().yields_t_ha)


def test_skill_arrives_with_the_signal_and_replays_the_same_forecast(green):
    skill = forecast_skill(green, first_test_year=2010, days=["03-01", "06-01"])
    assert "clearly beat the best forecast that needs no weather" in skill_finding(skill)
    assert "from 1 Jun" in skill_finding(skill) and "1 Mar" not in skill_finding(skill)
    replayed = skill.predictions.query("year == 2012 and issued == '1 Jun' and scope == 'counties'")
    alone = forecast(green, year=2012, as_of=date(2012, 6, 1)).counties
    assert_allclose(replayed[["predicted", "lower", "upper"]], alone[["predicted", "lower", "upper"]], atol=0.01)


def test_a_better_level_than_the_trends_is_not_called_skill(green):
    """Yields that rose and then stayed leave the straight trend far behind, whatever the season."""
    yields = green.yields
    level = 0.5 * np.minimum(yields["year"] - 2000, 6)
    skill = forecast_skill(
        replace(green, yields=yields.assign(yield_t_ha=yields["yield_t_ha"] + level)),
        first_test_year=2010,
        days=["03-01"],
    )
    march = skill.of("counties").iloc[0]
    assert march["rmse"] < 0.9 * march["trend_rmse"]
    assert march["baseline"] != "trend" and march["change_upper"] >= 0


def test_a_year_before_the_series_starts_is_forecast_from_the_level(green):
    late = replace(green, series=green.series.query("date >= '2014-01-01'"))
    assert "trend and level alone" in forecast(late, year=2010).basis
    skill = forecast_skill(late, first_test_year=2013, days=["06-01"])
    assert set(skill.predictions["year"]) == {2013, 2014, 2015}


def test_a_date_that_a_long_season_meets_twice_is_the_one_before_the_harvest(green):
    early_sown = replace(green, regions=green.regions.assign(sowing_date=pd.Timestamp("2000-09-01")))
    errors = forecast_skill(early_sown, first_test_year=2014, days=["09-15"]).of("counties").set_index("issued")["rmse"]
    assert errors["15 Sep"] > 2 * errors["Harvest"]
