import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx

from tiller.core.data.files import File
from tiller.core.data.weather.checks import check_weather
from tiller.core.data.weather.combine import weather_for_regions
from tiller.core.data.weather.read import read_weather
from tiller.core.errors import DataError

REGIONS = pd.DataFrame({"region": ["01", "02"], "name": ["Győr", "Pest"], "lat": [47.7, 47.4], "lon": [17.6, 19.4]})


def january(**columns):
    """Temperatures on a straight line, so that a filled day has a known answer."""
    rise = np.arange(31.0)
    days = {
        "date": pd.date_range("2020", periods=31, unit="us"),
        "tmin_c": rise - 5,
        "tmax_c": rise + 5,
        "rain_mm": 2.0,
    }
    return pd.DataFrame(days).assign(**columns)


def saved(table, name="w.csv", above=""):
    return read_weather(File(name, (above + table.to_csv(index=False)).encode()))


@pytest.mark.parametrize("code", [-99, -999, -99.9, 999.9, -9999])
def test_a_missing_value_code_is_named_with_its_date_and_filled(code):
    days = january()
    days.loc[9, ["tmax_c", "rain_mm"]] = code
    weather = saved(days)
    assert weather.table.loc[9, ["tmax_c", "rain_mm"]].tolist() == [14, 0]
    assert f"code {code:g} in place of maximum temperature, on 1 day (2020-01-10)" in " ".join(weather.notes)


def test_five_days_are_filled_and_six_are_named():
    weather = saved(january().drop([*range(2, 7), *range(20, 26)]))
    assert weather.table["tmin_c"].tolist() == january().drop(range(20, 26))["tmin_c"].tolist()
    filled, gap = weather.notes[-2:]
    assert "filled" in filled and "2020-01-03 to 2020-01-07" in filled
    assert "too long" in gap and "2020-01-21 to 2020-01-26" in gap


def test_swapped_temperatures_and_a_repeated_day_are_mended_and_named():
    days = january()
    days.loc[3, ["tmin_c", "tmax_c"]] = [8, -2]
    weather = saved(pd.concat([days, days[7:8]]))
    assert_frame_equal(weather.table, january())
    named = {what.split()[1]: f"{day:%m-%d}" for what, day in weather.repairs[["what", "first"]].to_numpy()}
    assert named == {"duplicate": "01-08", "and": "01-04"}
    assert weather.left_out["row"].tolist() == [33]


def test_a_day_twice_with_different_weather_is_refused():
    with pytest.raises(DataError, match="rows 9 and 33: 2020-01-08 appears twice for Pest"):
        saved(pd.concat([january(), january(rain_mm=9)[7:8]]).assign(region="Pest"))


def test_rain_written_only_when_it_falls_is_not_a_gap():
    weather = saved(january(rain_mm=[4.0] + [None] * 30))
    assert weather.table["rain_mm"].tolist() == [4] + [0] * 30


@given(st.sets(st.integers(0, 61), max_size=30), st.sets(st.integers(0, 61), max_size=12), st.integers(0, 99))
def test_every_day_is_right_or_accounted_for(absent, blank, seed):
    truth = pd.concat([january(region="a"), january(region="b")], ignore_index=True)
    truth.loc[31:, "date"] += pd.Timedelta(days=31)  # b starts as a ends, yet must never fill a's gaps
    given = truth.assign(tmax_c=truth["tmax_c"].mask(truth.index.isin(blank))).drop(list(absent))
    weather = check_weather(given.sample(frac=1, random_state=seed), "w.csv")
    both = weather.table.merge(truth, on=["region", "date"], suffixes=("", "_true"))
    assert len(both) == len(weather.table)
    assert both["tmax_c"].tolist() == approx(both["tmax_c_true"].tolist())
    listed = {day for run in weather.repairs.itertuples() for day in pd.date_range(run.first, run.last)}
    for _, rows in given.groupby("region"):
        faulty = set(pd.date_range(rows["date"].min(), rows["date"].max())) - set(rows.dropna()["date"])
        assert faulty <= listed
    assert set(given.index) == set(weather.left_out["row"]) | set(given.index[given["date"].isin(both["date"])])


def test_files_find_their_regions_by_column_file_name_or_coordinates():
    rain = {"01": 1.0, "02": 2.0}
    for parts in (
        [saved(pd.concat([january(county="PEST"), january(county="1", rain_mm=1)]))],
        [saved(january(), "pest_daily.csv"), saved(january(rain_mm=1), "Gyor.csv")],
        [saved(january(), "x.csv", "Latitude: 47.5\nLongitude: 19.3\n"), saved(january(rain_mm=1, lat=47.6, lon=17.5))],
    ):
        table = weather_for_regions(parts, REGIONS).table
        assert table.groupby("region")["rain_mm"].mean().to_dict() == rain
        assert table["region"].is_monotonic_increasing


def test_namesakes_and_longer_names_do_not_get_each_others_weather():
    regions = pd.DataFrame({"region": ["Adams, Iowa", "Adams, Ohio", "Virginia"]})
    counties = saved(
        pd.concat([january(county="Adams", state="Ohio"), january(county="Adams", state="Iowa", rain_mm=1)])
    )
    table = weather_for_regions([counties, saved(january(), "West_Virginia.csv")], regions).table
    assert table.groupby("region")["rain_mm"].mean().to_dict() == {"Adams, Iowa": 1, "Adams, Ohio": 2}


def dssat_file(name, days):
    head = "*WEATHER DATA : Home farm\n@ INSI      LAT     LONG  ELEV\n  HOME    38.25   -98.50   500\n"
    rows = "".join(f"{day:%y%j}  10.0  12.0   2.0   1.0\n" for day in days)
    return File(name, f"{head}@DATE  SRAD  TMAX  TMIN  RAIN\n{rows}".encode())


def test_one_season_in_two_files_is_one_record():
    days = pd.date_range("1995-10-01", "1996-07-31")
    parts = [read_weather(dssat_file(f"HOME{year % 100}01.WTH", days[days.year == year])) for year in (1996, 1995)]
    weather = weather_for_regions(parts, pd.DataFrame({"region": ["Farm"], "name": ["Farm"]}))
    assert weather.table["date"].tolist() == days.tolist()
    assert weather.places.to_numpy().tolist() == [["Farm", 38.25, -98.5]]


def test_weather_and_regions_that_do_not_meet_are_named():
    weather = weather_for_regions([saved(pd.concat([january(region="Pest"), january(region="Vas")]))], REGIONS)
    assert "Vas matches no region" in weather.notes[-2]
    assert "1 of 2 regions: Győr" in weather.notes[-1]
    with pytest.raises(DataError, match=r"no weather matches.*Győr, Pest"):
        weather_for_regions([saved(january(lat=10, lon=10))], REGIONS)


def test_weather_without_temperatures_or_of_two_sources_is_not_used():
    with pytest.raises(DataError, match="no minimum temperature"):
        weather_for_regions([saved(january(region="Pest").drop(columns="tmin_c"))], REGIONS).for_dataset()
    power = saved(january(region="Győr").rename(columns={"tmax_c": "T2M_MAX"}))
    with pytest.raises(DataError, match="different sources"):
        weather_for_regions([saved(january(region="Pest")), power], REGIONS)
