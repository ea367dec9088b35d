import math
import shutil
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, strategies
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from tiller.core.data import compact
from tiller.core.data.dataset import Dataset
from tiller.core.data.weather.fetch import is_from_power, with_latest_weather, with_power_weather
from tiller.core.data.weather.power import _cell, fetch_power
from tiller.core.errors import DataError
from tiller.core.runs.folders import home

REGIONS = pd.DataFrame(
    {"region": [*"ABC"], "name": ["Ash", "Beech", "Cedar"], "lat": [47.1, 47.2, 40.0], "lon": [19.4, 19.3, -3.1]}
)
SPAN = date(2019, 1, 1), date(2020, 12, 31)
THIS_YEAR = date.today().year


def dataset(**parts):
    yields = pd.DataFrame({"region": [*"ABC"], "year": THIS_YEAR - 3, "yield_t_ha": 4.0})
    return Dataset(name="Trees", yields=yields, regions=REGIONS, **parts)


def of(table, region):
    return table[table["region"] == region].drop(columns="region").reset_index(drop=True)


def test_each_cell_is_asked_for_once_and_then_comes_from_the_cache(nasa):
    weather = fetch_power(REGIONS, *SPAN)
    for region, lat in (("A", 47), ("B", 47), ("C", 40)):
        assert_frame_equal(of(weather.table, region), nasa.climate(lat, *SPAN))
    assert len(nasa.asked) == 2
    assert {"community": "AG", "format": "CSV", "start": "20190101", "end": "20201231"}.items() < nasa.asked[0].items()

    shorter = fetch_power(REGIONS, date(2020, 3, 1), SPAN[1])
    assert_frame_equal(of(shorter.table, "C"), nasa.climate(40, "2020-03-01", SPAN[1]))
    assert len(nasa.asked) == 2


@pytest.mark.parametrize("trouble", [429, 500, 503, "cut", "cut, no length", "hang up", "web page"])
def test_a_passing_trouble_is_waited_out(nasa, trouble):
    nasa.troubles = [trouble]
    assert_frame_equal(of(fetch_power(REGIONS[2:], *SPAN).table, "C"), nasa.climate(40, *SPAN))
    assert nasa.waits[0] == (45 if trouble == 429 else 2)


def test_a_lasting_fault_ends_with_its_cause_and_the_next_try_resumes(nasa):
    nasa.troubles = [None, *[503] * 5]
    with pytest.raises(DataError, match=r"error 503.*is kept"):
        fetch_power(REGIONS, *SPAN)
    nasa.asked.clear()
    assert fetch_power(REGIONS, *SPAN).table["region"].nunique() == 3
    assert [query["latitude"] for query in nasa.asked] == ["40.125"]


def test_a_refusal_is_passed_on_and_not_repeated(nasa):
    nasa.troubles = [422]
    with pytest.raises(DataError, match=r"latitude 47.125.*422.*parameters is incorrect"):
        fetch_power(REGIONS, *SPAN)
    assert len(nasa.asked) == 1


def test_a_damaged_cache_is_fetched_again(nasa):
    whole = fetch_power(REGIONS[2:], *SPAN).table
    (kept,) = home().rglob("*.csv")
    kept.write_bytes(kept.read_bytes()[:5000])
    assert_frame_equal(fetch_power(REGIONS[2:], *SPAN).table, whole)


def test_no_network_is_said_at_once():
    with pytest.raises(DataError, match="cannot be reached"):
        fetch_power(REGIONS, *SPAN)


def test_a_dataset_gets_unbroken_weather_to_the_last_known_day(nasa):
    fetched = with_power_weather(dataset())
    last = pd.Timestamp.today().normalize() - pd.Timedelta(days=3)
    assert_frame_equal(of(fetched.weather, "C"), nasa.climate(40, f"{THIS_YEAR - 4}", last))
    assert "NASA Langley" in fetched.credit
    assert len(fetched.notes) == 1


def test_own_weather_is_continued_without_a_step(nasa):
    def station(last):
        true = nasa.climate(40, f"{THIS_YEAR - 4}", last).assign(region="C")
        warmer = 1 + true["date"].dt.month / 4
        return true.assign(tmin_c=true.tmin_c + warmer, tmax_c=true.tmax_c + warmer, rain_mm=true.rain_mm * 1.5)

    own = station(f"{THIS_YEAR - 2}-12-31")
    fetched = with_power_weather(dataset(weather=own), keep_own=True)
    truth = station(fetched.weather["date"].max())
    assert_frame_equal(fetched.weather[: len(own)], own)
    assert_allclose(fetched.weather[["tmin_c", "tmax_c"]], truth[["tmin_c", "tmax_c"]], atol=0.011)
    assert_allclose(fetched.weather["rain_mm"], truth["rain_mm"], rtol=0.03)
    assert "Ash, Beech" in fetched.notes[-1]


def test_sources_that_hardly_overlap_are_not_mixed(nasa):
    own = nasa.climate(40, f"{THIS_YEAR - 4}", f"{THIS_YEAR - 4}-06-30").assign(region="C")
    with pytest.raises(DataError, match="less than a year for C"):
        with_power_weather(dataset(weather=own), keep_own=True)


def test_what_cannot_be_fetched_is_refused_before_any_request(nasa):
    with pytest.raises(DataError, match="No region has coordinates"):
        with_power_weather(replace(dataset(), regions=REGIONS.assign(lat=float("nan"))))
    many = pd.concat([REGIONS, pd.DataFrame({"region": [f"more {n}" for n in range(9000)], "lat": 47.0, "lon": 19.0})])
    with pytest.raises(DataError, match="later first year"):
        with_power_weather(replace(dataset(), regions=many), first_year=1984)
    assert nasa.asked == []


@given(strategies.floats(-89, 89), strategies.floats(-179.6, 179.6))
def test_a_request_stays_in_the_points_cell_of_both_grids(lat, lon):
    def cells(lat, lon):
        return math.floor(lat), math.floor(lon), math.floor(lat / 0.5 + 0.5), math.floor(lon / 0.625 + 0.5)

    assert cells(*_cell(round(lat, 4), round(lon, 4))) == cells(round(lat, 4), round(lon, 4))


def test_one_weather_cell_in_two_radiation_cells_is_two_requests(nasa):
    fetch_power(REGIONS[:2].assign(lat=[47.1, 46.9]), *SPAN)
    assert [int(float(query["latitude"])) for query in nasa.asked] == [47, 46]


def test_an_update_fetches_the_new_days_and_the_revised_ones_and_all_of_a_new_region(nasa):
    nasa.lag_days = 33
    whole = dataset()
    earlier = with_power_weather(replace(whole, regions=REGIONS.assign(lat=[47.1, 47.2, None])))
    provisional = earlier.weather["date"] == earlier.weather["date"].max()
    weather = earlier.weather.assign(rain_mm=earlier.weather["rain_mm"].mask(provisional, 77))
    shutil.rmtree(home() / "weather")
    nasa.lag_days = 3
    nasa.asked.clear()

    updated = with_latest_weather(replace(earlier, regions=REGIONS, weather=weather))
    starts = [pd.Timestamp(query["start"]) for query in nasa.asked if query["latitude"].startswith("47")]
    assert min(starts) >= pd.Timestamp(THIS_YEAR - 1, 1, 1)
    assert_frame_equal(updated.weather, with_power_weather(whole).weather)
    assert len(updated.notes) == 1


def test_an_update_continues_weather_of_another_source_and_changes_none_of_it(nasa):
    own = nasa.climate(41, f"{THIS_YEAR - 4}", f"{THIS_YEAR - 2}-12-31").assign(region="C")
    before = dataset(weather=own)
    once = with_latest_weather(before)
    assert_frame_equal(once.weather[: len(own)], before.weather)
    assert_allclose(once.weather["tmin_c"], nasa.climate(41, own["date"].min(), once.weather["date"].max())["tmin_c"])
    assert not is_from_power(once)
    assert_frame_equal(with_latest_weather(once).weather, once.weather)


def test_an_update_never_replaces_monthly_weather(nasa):
    months = pd.DataFrame({"region": "A", "date": pd.date_range("2020", periods=24, freq="MS"), "rain_mm": 50.0})
    with pytest.raises(DataError, match="Only daily weather"):
        with_latest_weather(dataset(monthly_weather=months))
    assert nasa.asked == []


@pytest.mark.parametrize("is_own", [False, True])
def test_a_long_record_is_updated_in_blocks_to_the_same_weather(nasa, monkeypatch, is_own):
    before = with_power_weather(dataset(), first_year=THIS_YEAR - 2)
    before = replace(before, weather=before.weather.groupby("region").head(500), credit="" if is_own else before.credit)
    before = replace(before, regions=REGIONS.assign(lat=[47.1, None, 40.0]))
    whole = with_latest_weather(before)

    monkeypatch.setattr(compact, "LONG_ROWS", 1000)
    monkeypatch.setattr(compact, "ROWS_AT_ONCE", 400)
    before, sizes = replace(before), []
    widened = compact.widened
    monkeypatch.setattr(compact, "widened", lambda values: sizes.append(len(values)) or widened(values))
    in_blocks = with_latest_weather(before)
    assert max(sizes) < len(whole.weather) / 2
    assert_frame_equal(in_blocks.weather, compact.compact(whole.weather))
    assert in_blocks.notes == whole.notes
