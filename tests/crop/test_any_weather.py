"""Weather by month or dekad, with gaps, or with only some of the measures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx

from tiller.core.crop.periods import spread_over_days, with_usual_months
from tiller.core.crop.regional import CropSettings, regional_runs, season_windows
from tiller.core.crop.site_weather import RegionalWeather
from tiller.core.crop.suitability import why_not_grown
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.features.table import FeatureSettings, build_features


def grouped(days, first_days):
    periods = days.groupby(["region", first_days])
    means = periods[["tmin_c", "tmax_c", "radiation_mj_m2"]].mean()
    return means.assign(rain_mm=periods["rain_mm"].sum(), days=periods.size()).reset_index()


@pytest.fixture(scope="module")
def daily(weather):
    return Dataset(
        name="Plain",
        yields=pd.DataFrame({"region": "a", "year": range(2001, 2007), "yield_t_ha": 5.0}),
        regions=pd.DataFrame({"region": ["a"], "name": "a", "lat": 47.0, "lon": 20.0}),
        weather=weather("2000-01-01", "2006-12-31").assign(region="a"),
    )


@pytest.fixture(scope="module")
def monthly(daily):
    return replace(
        daily,
        weather=None,
        monthly_weather=grouped(daily.weather, pd.Grouper(key="date", freq="MS")).drop(columns="days"),
    )


def changed(monthly, months):
    return replace(monthly, monthly_weather=months)


@given(st.floats(0, 2000), st.integers(1, 31))
def test_spread_days_keep_their_periods_total_and_means(rain_mm, length):
    period = {"region": "a", "date": pd.to_datetime(["2001-01-01"]), "tmin_c": 2.0, "tmax_c": 9.0}
    days = spread_over_days(pd.DataFrame(period).assign(rain_mm=rain_mm, days=length))
    assert (len(days), days["rain_mm"].sum(), days["tmax_c"].mean()) == approx((length, rain_mm, 9))
    assert (days["rain_mm"] >= 0).all()


def test_no_day_depends_on_a_later_month(monthly):
    months = monthly.monthly_weather.query("not '2003-07' <= date < '2003-09'")
    later = months.assign(rain_mm=months["rain_mm"].mask(months["date"] >= "2003-09", 400))
    early = [RegionalWeather.of(changed(monthly, table)).days().query("date < '2003-09'") for table in (months, later)]
    assert_frame_equal(*early)
    assert_frame_equal(
        early[0], RegionalWeather.of(changed(monthly, months.query("date < '2003-09'"))).days()[: len(early[0])]
    )


def test_a_missing_summer_takes_the_mean_of_the_earlier_ones_and_says_so(monthly):
    months = monthly.monthly_weather.query("not '2003-07' <= date < '2003-09'")
    july = with_usual_months(months).set_index("date").loc["2003-07-01"]
    assert july["rain_mm"] == approx(months.query("date < '2003' and date.dt.month == 7")["rain_mm"].mean())
    table = build_features(changed(monthly, months))
    assert table.rows.notna().all(axis=None)
    assert "missing month" in table.notes[0]


def test_a_month_that_a_region_never_has_comes_from_the_others_at_its_own_warmth(monthly):
    low = monthly.monthly_weather
    high = low.assign(region="b", tmin_c=low["tmin_c"] - 4, tmax_c=low["tmax_c"] - 4).query("date.dt.month != 7")
    july = with_usual_months(pd.concat([low, high])).set_index("date").loc["2003-07-01"].set_index("region")
    assert july.loc["b", "rain_mm"] == approx(july.loc["a", "rain_mm"])
    assert july.loc["b", "tmax_c"] < july.loc["a", "tmax_c"] - 1


def test_a_crop_that_is_unripe_when_its_season_is_over_is_reaped_as_it_stands(daily):
    slow = CropSettings(parameters=[("tt_grain_fill", 1500)])
    harvest = regional_runs(replace(daily, weather=daily.weather.query("date < '2006-07-20'")), slow).harvest.iloc[-1]
    assert harvest["yield_kg_ha"] > 1000 and pd.isna(harvest["maturity_date"])


def test_months_and_dekads_grow_about_the_same_crop_as_days_and_are_labelled(daily, monthly):
    days = daily.weather
    day = days["date"].dt.day - 1
    into_dekad = day - day.clip(upper=29) // 10 * 10
    dekads = grouped(days, (days["date"] - pd.to_timedelta(into_dekad, "D")).rename("date"))
    truth = regional_runs(daily).harvest["yield_kg_ha"].mean()
    for word, dataset in {"monthly": monthly, "dekadal": changed(monthly, dekads)}.items():
        runs = regional_runs(dataset)
        assert runs.engine == f"Built-in crop model (from {word} weather)"
        assert runs.harvest["yield_kg_ha"].mean() == approx(truth, rel=0.15)


def test_rain_alone_gives_rain_features_even_with_no_coordinates(monthly):
    rain = monthly.monthly_weather.assign(tmin_c=np.nan, tmax_c=np.nan).drop(columns="radiation_mj_m2")
    dataset = replace(changed(monthly, rain), regions=monthly.regions.assign(lat=np.nan, lon=np.nan))
    calendar = CropSettings().assuming(sowing="10-01", harvest="06-30")
    table = build_features(dataset, FeatureSettings(crop=calendar))
    assert table.rows["season_rain_mm"][0] == approx(rain.query("'2000-10' <= date < '2001-07'")["rain_mm"].sum())
    assert all("rain" in name for name in table.features())
    assert "no temperatures" in why_not_grown(dataset)
    southern = season_windows(dataset, CropSettings().assuming(sowing="06-15"))
    assert set(southern["harvest_date"].dt.month) <= {11, 12}


def test_part_of_the_year_gives_the_features_of_that_part(monthly):
    spring = monthly.monthly_weather.query("3 <= date.dt.month <= 6")
    table = build_features(changed(monthly, spring))
    assert table.rows["season_rain_mm"][1] == approx(spring.query("date.dt.year == 2002")["rain_mm"].sum())
    assert "flowering_tmean_c" in table.features() and "establishment_rain_mm" not in table.features()
    assert table.simulated_t_ha is None
    assert "only March, April, May and June" in table.notes[-1]


@pytest.mark.parametrize("panel", ["netherlands", "france"])
def test_maritime_wheat_yields_about_what_farms_harvest(shared, panel):
    table = build_features(load_dataset(shared / "data" / panel))
    assert 0.9 < table.simulated_t_ha.mean() / table.rows["yield_t_ha"].mean() < 1.4
