"""Records that hold only part of the weather, and short ones whose units their values must settle."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.loopback import climate
from tiller.core.data.files import File
from tiller.core.data.load import build_dataset
from tiller.core.data.sources import recognise
from tiller.core.data.store import dataset_files
from tiller.core.data.tables import TableOptions
from tiller.core.data.weather.read import read_weather
from tiller.core.errors import DataError

TRUTH = climate(47, "2020-01-01", "2020-12-31")
WINTER, SUMMER = TRUTH[:30], TRUTH[170:200]
BARE = ["date", "tmin", "tmax", "rain", "radiation"]
YIELDS = File("yields.csv", b"region,year,yield_t_ha\nA,2018,4\nA,2019,5\nA,2020,4\nA,2021,6\n")


def file_of(table, name="w.csv", above=""):
    return File(name, (above + table.to_csv(index=False)).encode())


def dataset_of(*files):
    """As it is after being saved and opened again, which must change nothing."""
    dataset = build_dataset(recognise([YIELDS, *files]), "Test")
    again = build_dataset(recognise(File(*saved) for saved in dataset_files(dataset).items()), "Test")
    pd.testing.assert_frame_equal(again.any_weather, dataset.any_weather)
    return again


def test_rain_alone_and_a_mean_temperature_alone():
    rain = dataset_of(file_of(TRUTH[["date", "rain_mm"]])).weather
    assert (rain["rain_mm"].sum(), rain["tmin_c"].count()) == (approx(TRUTH["rain_mm"].sum()), 0)
    mean = dataset_of(file_of(TRUTH[["date"]].assign(tavg=TRUTH["tmax_c"] - 5))).weather
    assert mean["tmin_c"].equals(mean["tmax_c"]) and mean["rain_mm"].count() == 0


def test_a_file_for_each_variable():
    files = [file_of(TRUTH[["date", column]], f"{column}.csv") for column in ("tmin_c", "tmax_c", "rain_mm")]
    assert dataset_of(*files).weather.iloc[:, 2:].to_numpy() == approx(TRUTH.iloc[:, 1:4].to_numpy())
    with pytest.raises(DataError, match="no minimum temperature"):
        dataset_of(*files[1:])


def test_a_row_for_each_variable():
    rows = TRUTH.melt("date").sample(frac=1, random_state=0)
    rows.iloc[:20, 1] = rows.iloc[:20, 1].str.upper()
    assert dataset_of(file_of(rows)).weather.iloc[:, 2:].to_numpy() == approx(TRUTH.iloc[:, 1:].to_numpy())
    with pytest.raises(DataError, match=f"row {len(rows) + 2}: this date has this variable twice"):
        dataset_of(file_of(pd.concat([rows, rows[:1].assign(value=1.234)])))


def test_ghcns_elements_in_tenths_for_two_stations():
    tenths = TRUTH.set_axis(["DATE", "TMIN", "TMAX", "PRCP", "SNOW"], axis=1).set_index("DATE").mul(10).round()
    rows = tenths.reset_index().melt("DATE", var_name="ELEMENT", value_name="DATA_VALUE").assign(S_FLAG="E")
    both = pd.concat([rows.assign(ID="HUM1"), rows.assign(ID="HUM2")])
    weather = read_weather(file_of(both))
    for _, days in weather.table.groupby("region"):
        assert days[["tmin_c", "tmax_c", "rain_mm"]].to_numpy() == approx(TRUTH.iloc[:, 1:4].to_numpy(), abs=0.051)
    assert weather.table["region"].nunique() == 2
    assert weather.ledger.set_index("column")["fate"]["SNOW"].startswith("not used")


def test_each_rows_own_unit():
    text = "date,variable,value,unit\n2024-05-01,tmin,41,°F\n2024-05-01,tmax,68,°F\n2024-05-01,rain,0.5,in\n"
    day = read_weather(File("w.csv", text.encode())).table.iloc[0]
    assert list(day[["tmin_c", "tmax_c", "rain_mm"]]) == approx([5, 20, 12.7])
    with pytest.raises(DataError, match="row 5, column 'unit': this variable has another unit"):
        read_weather(File("w.csv", f"{text}2024-05-02,tmin,4,°C\n".encode()))


@pytest.mark.parametrize("dated_by", ["first", "last", "number"])
def test_dekads_keep_their_length_and_their_rain(dated_by):
    number = TRUTH["date"].dt.month * 3 - 2 + ((TRUTH["date"].dt.day - 1) // 10).clip(upper=2)
    dekads = TRUTH.groupby(number.rename("dekad")).agg(
        first=("date", "min"), last=("date", "max"), rain_mm=("rain_mm", "sum")
    )
    keys = {"year": 2020, "dekad": dekads.index} if dated_by == "number" else {"date": dekads[dated_by]}
    periods = dataset_of(file_of(dekads[["rain_mm"]].assign(**keys))).monthly_weather
    assert periods["date"].tolist() == dekads["first"].tolist()
    assert (periods["days"].sum(), periods["rain_mm"].sum()) == (366, approx(TRUTH["rain_mm"].sum()))


def test_months_across_with_the_variable_in_the_title():
    months = pd.DataFrame(
        [[2020, *range(40, 52)]], columns=["Year", *pd.date_range("2020", periods=12, freq="MS").month_name()]
    )
    assert dataset_of(file_of(months, above="Monthly rainfall (mm)\n")).monthly_weather["rain_mm"].sum() == 546


def test_a_few_cold_weeks_in_fahrenheit_are_asked_about():
    bare = WINTER.set_axis(BARE, axis=1).drop(columns="radiation")
    assert read_weather(file_of(bare)).table["tmax_c"].tolist() == WINTER["tmax_c"].tolist()
    assert len(read_weather(file_of(SUMMER.set_axis(BARE, axis=1))).table) == 30
    for colder_c in (0, 8):
        cold = bare.assign(**{name: (bare[name] - colder_c) * 1.8 + 32 for name in ("tmin", "tmax")})
        with pytest.raises(DataError, match="°F"):
            read_weather(file_of(cold.rename(columns={"rain": "rain_mm"})))


def test_a_short_record_in_kwh_is_asked_about_unless_its_place_tells():
    short = SUMMER.assign(radiation_mj_m2=SUMMER["radiation_mj_m2"] / 3.6).set_axis(BARE, axis=1)
    with pytest.raises(DataError, match="kWh"):
        read_weather(file_of(short))
    placed = read_weather(file_of(short, above="Latitude: 47\n")).table
    assert placed["radiation_mj_m2"].tolist() == approx(SUMMER["radiation_mj_m2"].tolist(), abs=0.01)


def test_minus_99_tenths_is_a_frost_in_winter_and_a_code_in_summer():
    for days, expected in ((WINTER, -9.9), (SUMMER, SUMMER["tmin_c"].iloc[[9, 11]].mean())):
        tenths = (days["tmin_c"] * 10).round().mask(np.arange(30) == 10, -99)
        table = days.assign(tmin_c=tenths).rename(columns={"tmin_c": "tmin (0.1 °C)"})
        assert read_weather(file_of(table)).table["tmin_c"][10] == approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("headings", "factors", "offset"),
    [
        (["STN", "YYYYMMDD", "TN", "TX", "RH", "Q"], (10, 10, 100), 0),
        (["VAP", "DAY", "TMIN", "TMAX", "RAIN", "IRRAD"], (1, 1, 1000), 0),
        (
            ["n", "date", "temperature_2m_min", "temperature_2m_max", "total_precipitation_sum", "ssrd"],
            (1, 1e-3, 1e6),
            273.15,
        ),
        (["n", "Päivä", "tmin", "tmax", "rain", "Säteily (kJ/m2)"], (1, 1, 1000), 0),
    ],
)
def test_a_few_weeks_from_each_publisher(headings, factors, offset):
    heat, rain, sun = factors
    values = WINTER.iloc[:, 1:] * [heat, heat, rain, sun] + [offset, offset, 0, 0]
    table = pd.concat([pd.Series(1, WINTER.index), WINTER["date"].dt.strftime("%Y%m%d"), values.round(5)], axis=1)
    found = read_weather(file_of(table.set_axis(headings, axis=1))).table
    assert found.iloc[:, 1:].to_numpy() == approx(WINTER.iloc[:, 1:].to_numpy(), abs=0.01)


def test_a_unit_in_the_lines_above():
    tenths = WINTER[["date"]].assign(RR=(WINTER["rain_mm"] * 10).round())
    found = read_weather(file_of(tenths, above="12-16 RR : Precipitation amount in 0.1 mm\n\n")).table
    assert found["rain_mm"].sum() == approx(WINTER["rain_mm"].sum())


def test_spellings_of_one_place_are_one_and_repeated_dates_find_their_places():
    spelt = WINTER.assign(region=["St. Anne"] * 20 + ["ST ANNE"] * 10)
    assert read_weather(file_of(spelt)).table["region"].unique().tolist() == ["St. Anne"]
    stations = pd.concat([WINTER.assign(asema=code, rain_mm=code) for code in (1, 2)])
    assert read_weather(file_of(stations)).table.groupby("region")["rain_mm"].mean().to_dict() == {"1": 1, "2": 2}


@pytest.mark.parametrize("days", [3, 14, 30])
@pytest.mark.parametrize("colder_c", [12, 16, 22])
@pytest.mark.parametrize("above", ["", "Latitude: 47\n"])
def test_a_hard_winter_in_fahrenheit_is_not_taken_for_a_mild_one(days, colder_c, above):
    truth = WINTER[:days][["tmin_c", "tmax_c"]] - colder_c
    cold = (truth * 1.8 + 32).set_axis(["tmin", "tmax"], axis=1).assign(date=WINTER["date"], rain_mm=0)
    with pytest.raises(DataError, match=r"°F.*--column"):
        read_weather(file_of(cold, above=above))
    said = TableOptions(columns=(("tmin", "tmin:°F"), ("tmax", "tmax:°F")))
    found = read_weather(file_of(cold, above=above), said).table
    assert found[["tmin_c", "tmax_c"]].to_numpy() == approx(truth.to_numpy(), abs=0.01)


def test_a_mild_winter_is_celsius_where_its_place_or_its_spring_tells():
    mild = TRUTH[["date", "rain_mm"]].assign(tmin=TRUTH["tmin_c"] / 2 + 8, tmax=TRUTH["tmax_c"] / 2 + 14)
    for days, above in ((30, "Latitude: 31\n"), (120, "")):
        found = read_weather(file_of(mild[:days], above=above)).table
        assert found["tmax_c"].tolist() == approx(mild["tmax"][:days].tolist())


@pytest.mark.parametrize("days", [2, 10, 20])
@pytest.mark.parametrize("above", ["", "Latitude: 47\n"])
def test_a_few_days_of_radiation_are_mj_only_if_they_cannot_be_kwh(days, above):
    bare = SUMMER[:days].set_axis(BARE, axis=1)
    found = read_weather(file_of(bare, above=above)).table
    assert found["radiation_mj_m2"].tolist() == bare["radiation"].tolist()
    with pytest.raises(DataError, match=r"--column.*kWh"):
        read_weather(file_of(bare.assign(radiation=bare["radiation"] / 3.6), above=above))


def test_knmis_hours_become_days():
    hours = [f"260,202001{day:02},{hour},{5 * hour},10,2" for day in (1, 2, 3) for hour in range(1, 25)]
    found = read_weather(File("uurgeg.txt", "\n".join(["# STN,YYYYMMDD,HH,T,Q,RH", *hours]).encode())).table
    assert found.iloc[1][["tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2"]].tolist() == approx([0.5, 12, 4.8, 2.4])


def test_the_bands_of_earth_engines_era5_daily():
    bands = ["date", "minimum_2m_air_temperature", "maximum_2m_air_temperature", "total_precipitation"]
    values = WINTER.iloc[:, 1:4] * [1, 1, 1e-3] + [273.15, 273.15, 0]
    found = read_weather(file_of(pd.concat([WINTER["date"], values], axis=1).set_axis(bands, axis=1))).table
    assert found.iloc[:, 1:].to_numpy() == approx(WINTER.iloc[:, 1:4].to_numpy(), abs=0.01)
