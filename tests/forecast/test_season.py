"""The season so far: normals, records, curves, the warning, and the drivers' words."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.forecast.helpers import forecaster, in_periods
from tiller.core.data.load import load_dataset
from tiller.core.figures.briefing import briefing_html
from tiller.core.forecast import season_findings
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.driver_words import in_months
from tiller.core.forecast.outlook import forecast
from tiller.core.forecast.season_record import season_records
from tiller.core.forecast.so_far import ALL_MONTHS, against_normal, curves


def season(dataset, as_of, sown="2017-10-05", harvested="2018-06-10"):
    """The `so_far` and `curves` of a forecast, with no model."""
    dates = {"sowing_date": pd.Timestamp(sown), "harvest_date": pd.Timestamp(harvested)}
    windows = dataset.regions[["region"]].assign(**dates)
    records = season_records(dataset.until(as_of), windows, int(harvested[:4]), as_of)
    return against_normal(records, np.arange(1990, 2018)), curves(records, pd.Series(1.0, windows["region"]))


def one(table, variable, period, region="C100"):
    return table.query("variable == @variable and period == @period and region == @region").iloc[0]


def test_a_month_under_way_is_compared_with_the_same_days_of_earlier_years(small):
    table, _ = season(small, date(2018, 3, 17))
    days = small.weather.query("region == 'C100'").set_index("date")
    march = days[(days.index.month == 3) & (days.index.day <= 17)]
    rain_mm = march["rain_mm"].groupby(march.index.year).sum()
    tmean_c = march[["tmin_c", "tmax_c"]].mean(axis=1).groupby(march.index.year).mean()
    for variable, by_year in {"rain_mm": rain_mm, "tmean_c": tmean_c}.items():
        row = one(table, variable, "1–17 March 2018")
        assert [row["value"], row["normal"]] == approx([by_year[2018], by_year[:-1].mean()], abs=1e-3)
    since_sowing = one(table, "rain_mm", ALL_MONTHS)["value"]
    assert since_sowing == approx(days.loc["2017-10-01":"2018-03-17", "rain_mm"].sum(), abs=1e-3)


@pytest.mark.parametrize("dekads", [False, True])
def test_months_and_dekads_give_what_their_days_do(small, dekads):
    daily, _ = season(small, date(2018, 3, 31))
    periods, _ = season(in_periods(small, dekads), date(2018, 4, 5))
    pd.testing.assert_frame_equal(periods, daily, atol=1e-3)


def test_a_southern_season_with_rain_of_four_months_alone(small):
    months = in_periods(small).monthly_weather.assign(tmin_c=np.nan, tmax_c=np.nan)
    months = months[months["date"].dt.month.isin([8, 9, 10, 11])]
    table, course = season(
        replace(in_periods(small), monthly_weather=months), date(2017, 10, 15), "2017-06-20", "2017-12-10"
    )
    assert list(table["period"].unique()) == ["August 2017", "September 2017", ALL_MONTHS]
    assert set(table["variable"]) == {"rain_mm"}
    fallen = months.query("'2017-08-01' <= date <= '2017-09-01'").groupby("date")["rain_mm"].mean().cumsum()
    assert list(course["value"]) == approx([*fallen, np.nan, np.nan], nan_ok=True, abs=1e-3)
    assert (course["lowest"] <= course["normal"]).all() and course["highest"].is_monotonic_increasing


def test_a_leap_day_and_a_gap_spoil_nothing(small):
    gap = (small.weather["region"] == "C102") & small.weather["date"].between("2016-01-05", "2016-01-25")
    table, course = season(replace(small, weather=small.weather[~gap]), date(2016, 2, 28), "2015-10-05", "2016-06-10")
    january = table.query("period == 'January 2016'")
    assert set(january["region"]) == {"C100", "C264", "C265"}
    assert len(table.query("period == '1–28 February 2016'")) == 8
    assert course["date"].max() == pd.Timestamp("2016-06-30") and course["normal"].notna().all()


def test_nothing_after_the_as_of_date_is_seen(small):
    later = small.weather["date"] > "2018-03-17"
    flooded = replace(small, weather=small.weather.assign(rain_mm=small.weather["rain_mm"].mask(later, 90)))
    dates = {"sowing_date": pd.Timestamp("2017-10-05"), "harvest_date": pd.Timestamp("2018-06-10")}
    uncut = season_records(flooded, small.regions[["region"]].assign(**dates), 2018, date(2018, 3, 17))
    expected, _ = season(small, date(2018, 3, 17))
    pd.testing.assert_frame_equal(against_normal(uncut, np.arange(1990, 2018)), expected)


def test_a_deluge_is_a_record_a_warning_and_a_driver(small, quick, spring, april):
    months = quick.monthly_weather
    wet = replace(
        quick, monthly_weather=months.assign(rain_mm=months["rain_mm"].mask(months["date"] == "2018-03", 186))
    )
    bulletin = Bulletin(wet, forecast(wet, april))
    assert "March 2018 was the wettest on record in 4 counties" in " ".join(season_findings.records(bulletin))
    assert "March 2018 was far wetter in 4 counties (100% of the area)" in season_findings.unseen(bulletin)
    assert re.search("wet.*March", "\n".join(bulletin.main_drivers.index))
    assert "March" not in season_findings.unseen(Bulletin(small, spring))


def test_drivers_add_up_and_speak_of_no_model(small, spring, april):
    model = forecaster(small, april)
    gap = spring.counties["predicted"].to_numpy() - model.in_usual_season()
    assert list(spring.drivers.groupby("region")["t_ha"].sum()) == approx(list(gap), abs=0.02)
    assert not spring.drivers["driver"].str.contains("Weather|odel|imulat|_").any()


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2018-04-25", "2018-05-24", "May"),
        ("2018-04-10", "2018-05-20", "April and May"),
        ("2017-11-12", "2018-03-20", "November to March"),
        ("2018-05-22", "2018-06-03", "late May"),
        ("2018-06-01", "2018-06-09", "early June"),
    ],
)
def test_days_in_words(first, last, words):
    assert in_months(pd.date_range(first, last)) == words


def test_the_may_of_2016_in_france(shared, small, spring):
    """The model has no part in the records, so another's forecast stands in for France's own, which is slow."""
    france = load_dataset(shared / "data" / "france")
    table, course = season(france, date(2016, 6, 1), "2015-10-20", "2016-07-20")
    counties = spring.counties.iloc[[0] * len(france.regions)].assign(
        **france.regions[["region", "name"]].to_dict("list")
    )
    bulletin = Bulletin(france, replace(spring, so_far=table, counties=counties, terms=france.terms))
    assert season_findings.records(bulletin)[0].startswith(
        "May 2016 was the wettest on record in 22 départements (Loiret: 207 mm against a mean of 66"
    )
    assert set(course["variable"]) == {"rain_mm", "tmean_c", "fapar"}


def test_the_briefing_has_the_seasons_maps_and_curves(small, spring):
    page = briefing_html(Bulletin(small, spring)).decode()
    for title in ("Rain, March 2018", "Temperature, March 2018", "Rain so far"):
        assert f"<figcaption>{title}</figcaption><svg" in page
