"""More weather for a dataset that has some."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

from tests.updating.made_up import SHIRES, days, file, harvests, merged, value
from tiller.core.data import compact
from tiller.core.data.changes import changes_between
from tiller.core.data.dataset import Dataset
from tiller.core.errors import DataError

JANUARY = days("2021-01-01", "2021-01-31")
SPARSE = "region,date,tmin_c,tmax_c,rain_mm\n"


def assert_weather(found, expected, atol=1e-4):
    assert_frame_equal(found.astype({"region": "str"}), expected, check_dtype=False, atol=atol)


def by_month(rows):
    months = rows.groupby(["region", rows["date"].dt.to_period("M").dt.to_timestamp()])
    return months.agg({"tmin_c": "mean", "tmax_c": "mean", "rain_mm": "sum"}).round(2).reset_index()


def test_one_month_is_added_to_the_record(shires):
    after = merged(shires, JANUARY)
    assert_weather(after.weather, days("2019-01-01", "2021-01-31"))
    assert changes_between(shires, after).sentences == (
        "Weather: added 93 rows (1 January 2021 to 31 January 2021) in 3 counties.",
    )


@pytest.mark.parametrize("told_by", ["column", "name", "point"])
def test_one_countys_weather_reaches_that_county_alone(shires, told_by):
    """Brackwell lies 37 km from Aldmoor, near enough to borrow its weather if it had none."""
    rows = days("2020-12-01", "2021-01-31", ["Aldmoor"]).assign(rain_mm=1.5)
    given = {
        "column": file(rows),
        "name": file(rows.drop(columns="region"), "aldmoor.csv"),
        "point": file(rows.drop(columns="region").assign(lat=47.02, lon=19.0)),
    }
    weather = merged(shires, given[told_by]).weather
    is_new = (weather["region"] == "Aldmoor") & (weather["date"] >= "2020-12-01")
    assert weather["rain_mm"][is_new].tolist() == [1.5] * 62
    assert len(weather) == len(shires.weather) + 31
    assert_weather(
        weather[weather["region"] != "Aldmoor"].reset_index(drop=True),
        days("2019-01-01", "2020-12-31", SHIRES["region"][1:]),
    )


def test_a_correction_changes_only_the_cells_that_it_gives(shires):
    """Read alone, the blanks and the days between these rows would be filled, and rain there taken as none."""
    rows = "Aldmoor,2020-05-01,,30,\nAldmoor,2020-05-02,,,55\nAldmoor,2020-05-06,1,-999,\nBrackwell,2020-09-17,,31,\n"
    corrections = changes_between(shires, merged(shires, SPARSE + rows)).corrections
    assert sorted(corrections[["when", "column", "new"]].to_numpy().tolist()) == [
        ["2020-05-01", "tmax_c", "30"],
        ["2020-05-02", "rain_mm", "55"],
        ["2020-05-06", "tmin_c", "1"],
        ["2020-09-17", "tmax_c", "31"],
    ]
    one_column = merged(shires, "region,date,rain_mm\nAldmoor,2020-05-02,55\n")
    assert len(changes_between(shires, one_column).corrections) == 1


def test_a_gap_at_the_join_is_filled_and_is_worked_out_again_as_its_days_arrive(shires):
    edge = replace(shires, weather=shires.weather.assign(tmin_c=0.0, tmax_c=8.0))
    gappy = merged(edge, SPARSE + "Aldmoor,2021-01-04,4,12,2\nAldmoor,2021-01-05,4,12,0\n")
    assert gappy.weather.query("date.dt.year == 2021")["tmin_c"].tolist() == [1, 2, 3, 4, 4]
    assert gappy.filled_days.astype(str).to_numpy().tolist() == [["Aldmoor", "2021-01-01", "2021-01-03"]]
    mended = merged(gappy, SPARSE + "Aldmoor,2021-01-01,-2,6,9\n")
    assert mended.weather.query("date.dt.year == 2021")["tmin_c"].tolist() == [-2, 0, 2, 4, 4]
    assert mended.filled_days.astype(str).to_numpy().tolist() == [["Aldmoor", "2021-01-02", "2021-01-03"]]


def test_a_long_gap_is_named_and_stays_empty(shires):
    after = merged(shires, days("2021-02-01", "2021-02-10"))
    assert changes_between(shires, after).cautions == ("The weather has a gap of 31 days after 31 December 2020.",)


def in_fahrenheit(rows):
    bare = {"tmin": rows["tmin_c"] * 1.8 + 32, "tmax": rows["tmax_c"] * 1.8 + 32, "rain": rows["rain_mm"] / 25.4}
    return rows[["region", "date"]].assign(**bare).round({"tmin": 2, "tmax": 2, "rain": 4})


def test_a_month_that_names_no_units_is_read_as_the_record_was(shires):
    first = merged(replace(shires, weather=None), in_fahrenheit(days("2020-01-01", "2020-12-31")))
    assert_weather(merged(first, in_fahrenheit(JANUARY)).weather, days("2020-01-01", "2021-01-31"), atol=0.02)


@pytest.mark.parametrize("unit", ["°C", "°F", "tenths"])
def test_a_winter_months_unit_is_told_by_the_normals(shires, unit):
    factor, offset = {"°C": (1, 0), "°F": (1.8, 32), "tenths": (10, 0)}[unit]
    written = (JANUARY[["tmin_c", "tmax_c"]] * factor + offset).round(2).set_axis(["tmin", "tmax"], axis=1)
    after = merged(shires, JANUARY[["region", "date", "rain_mm"]].join(written))
    assert_weather(after.weather, days("2019-01-01", "2021-01-31"), atol=0.01)


def test_weather_that_does_not_fit_the_record_is_refused_with_the_way_out(shires):
    mislabelled = JANUARY.assign(tmin_c=JANUARY["tmin_c"] * 1.8 + 32, tmax_c=JANUARY["tmax_c"] * 1.8 + 32)
    refused = {
        "from its normal": mislabelled,
        "only the mean": JANUARY.drop(columns="tmax_c").rename(columns={"tmin_c": "tmean_c"}),
        "is monthly weather": "region,year,month,tmin_c,tmax_c,rain_mm\nAldmoor,2021,1,-3,4,40\n",
    }
    for words, content in refused.items():
        with pytest.raises(DataError, match=f"{words}.*--replace-weather"):
            merged(shires, content)
    assert_weather(merged(shires, JANUARY, replace_weather=True).weather, JANUARY)


def test_a_monthly_record_takes_one_month_or_its_days_and_gives_way_to_a_whole_daily_one(shires):
    monthly = replace(shires, weather=None, monthly_weather=by_month(days("2020-01-01", "2020-12-31")))
    longer = by_month(days("2020-01-01", "2021-01-31"))
    assert_weather(merged(monthly, by_month(JANUARY)).monthly_weather, longer)
    assert_weather(merged(monthly, days("2021-01-01", "2021-02-10")).monthly_weather, longer, atol=0.011)
    daily = merged(monthly, days("2020-01-01", "2020-12-31"))
    assert daily.monthly_weather is None and len(daily.weather) == 3 * 366


def test_a_dekad_continues_dekads(shires):
    dates = pd.to_datetime([f"2020-{month}-{day}" for month in (10, 11, 12) for day in (1, 11, 21)])
    lengths = [10, 10, 11, 10, 10, 10, 10, 10, 11]
    dekads = pd.DataFrame({"region": "Aldmoor", "date": dates, "tmin_c": 0, "tmax_c": 8, "rain_mm": 9, "days": lengths})
    after = merged(replace(shires, weather=None, monthly_weather=dekads), SPARSE + "Aldmoor,2021-01-10,-2,5,14\n")
    assert after.monthly_weather.iloc[-1].tolist() == ["Aldmoor", pd.Timestamp("2021-01-01"), -2, 5, 14, 10]


def test_temperatures_join_a_record_of_rain_only_if_they_cover_it():
    rain = Dataset(yields=harvests(), weather=JANUARY[["region", "date", "rain_mm"]])
    heat = JANUARY.drop(columns="rain_mm")
    assert_weather(merged(rain, heat).weather, JANUARY)
    with pytest.raises(DataError, match="not for 62 rows"):
        merged(rain, heat[:31])


def test_a_month_of_measured_radiation_does_not_follow_years_of_estimates(shires):
    after = merged(shires, JANUARY.assign(radiation_mj_m2=4.0))
    assert "radiation_mj_m2" not in after.weather and "radiation is not used" in " ".join(after.notes)
    whole = merged(shires, shires.weather[["region", "date"]].assign(radiation_mj_m2=12.0))
    assert (whole.weather["radiation_mj_m2"] == 12).all()


def test_another_service_is_corrected_to_the_record_and_does_not_overwrite_it(shires):
    rows = days("2020-01-01", "2021-01-31", ["Aldmoor"])
    power = rows[["region", "date"]].assign(
        T2M_MIN=rows["tmin_c"] + 2, T2M_MAX=rows["tmax_c"] + 2, PRECTOTCORR=rows["rain_mm"]
    )
    after = merged(shires, power)
    assert changes_between(shires, after).corrections.empty
    assert after.weather.query("date.dt.year == 2021")["tmin_c"].tolist() == approx(
        rows["tmin_c"].tolist()[-31:], abs=0.01
    )


def test_a_new_download_from_the_records_own_service_brings_its_revisions(shires):
    rows = days("2020-01-01", "2020-12-31", ["Aldmoor"]).set_axis(
        ["region", "date", "T2M_MIN", "T2M_MAX", "PRECTOTCORR"], axis=1
    )
    rows.loc[365, "PRECTOTCORR"] = 33.0
    assert changes_between(shires, merged(shires, rows)).corrections["new"].tolist() == ["33"]


def test_apsim_output_that_no_longer_matches_is_named_and_a_new_run_replaces_its_season(shires):
    dates = pd.date_range("2020-05-01", periods=5)
    runs = pd.DataFrame({"region": "Aldmoor", "year": 2020, "date": dates, "lai": 2.0, "yield_kg_ha": np.arange(5.0)})
    first = replace(shires, apsim=runs)
    after = merged(first, SPARSE + "Aldmoor,2020-05-02,,,55\n", "region,year,yield_t_ha\nAldmoor,2021,5\n")
    stale, lacking = changes_between(first, after).cautions
    assert "output of 1 season was made with the weather as it was" in stale and "for 1 new season" in lacking
    again = merged(first, runs[:3].assign(yield_kg_ha=7.0))
    assert again.apsim["yield_kg_ha"].tolist() == [7] * 3
    assert value(again.apsim, "lai", date=dates[0]) == 2


def test_a_long_record_in_single_precision_is_merged_like_any_other(shires, monkeypatch):
    new = pd.concat([JANUARY, days("2020-05-02", "2020-05-02", ["Brackwell"]).assign(tmax_c=30.1)])
    expected = changes_between(shires, merged(shires, new))
    monkeypatch.setattr(compact, "LONG_ROWS", 1000)
    monkeypatch.setattr(compact, "ROWS_AT_ONCE", 700)
    long = replace(shires)
    after = merged(long, new)
    assert long.weather["tmax_c"].dtype == after.weather["tmax_c"].dtype == np.float32
    assert changes_between(long, after).sentences == expected.sentences
    assert_frame_equal(changes_between(long, after).corrections, expected.corrections)
    assert value(compact.plain(after.weather), "tmax_c", region="Brackwell", date="2020-05-02") == 30.1


def test_a_variable_that_goes_with_replaced_weather_is_named(shires):
    measured = replace(shires, weather=shires.weather.assign(radiation_mj_m2=12.0))
    assert changes_between(measured, shires).sentences == ("The weather no longer has solar radiation.",)


def test_another_service_is_compared_with_no_more_of_the_record_than_it_overlaps(shires, monkeypatch):
    rows = days("2020-01-01", "2021-01-31", ["Aldmoor"])
    power = rows[["region", "date"]].assign(
        T2M_MIN=rows["tmin_c"] + 2, T2M_MAX=rows["tmax_c"] + 2, PRECTOTCORR=rows["rain_mm"]
    )
    made_plain = []

    def plain(table):
        made_plain.append(len(table))
        return compact.plain(table)

    monkeypatch.setattr("tiller.core.data.merging.weather.plain", plain)
    merged(shires, power)
    assert max(made_plain) == len(power)
