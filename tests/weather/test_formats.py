import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx

from tiller.core.data.files import File
from tiller.core.data.weather.formats import weather_table
from tiller.core.data.weather.read import is_weather_table, lack_notes, read_weather
from tiller.core.errors import DataError
from tiller.core.runs.export import to_xlsx

VALUES = ["tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2"]


def read(text, name="weather.csv"):
    return read_weather(File(name, text.encode()))


@pytest.mark.parametrize(
    ("path", "days", "first", "values", "lat"),
    [
        ("APS14.met", 178, "1993-06-02", [15.9, 21.4, 0, 8.55], -27.536),
        ("Dalby_first400lines.csv", 399, "1900-01-01", [18.6, 29.4, 0, 24], None),
        ("Goond_first400lines.met", 390, "1940-01-01", [17.2, 35, 0, 28.66], -28.33),
        ("Jamma.met", 379, "2011-01-01", [8.1, 17.2, 0.5, 17.9], 10.45),
        ("MOOR9396.MET", 1435, "1993-01-01", [8.1, 23.5, 0, 32.2], -30.6),
        ("Maricopa9293.met", 182, "1992-12-01", [-3, 21, 0, 11.8], 33.05),
        ("P087073_first400lines.met", 362, "1972-01-01", [11.8, 26.3, 0, 27.9], -43.975),
        ("gatton15g3.met", 371, "2015-01-01", [21.6, 33, 0, 26], -27.54087),
        ("hall2002.met", 365, "2002-01-01", [13, 26.5, 0, 29], -35.15),
    ],
)
def test_each_dialect_of_met(shared, path, days, first, values, lat):
    weather = read_weather(File.at(shared / "apsim/met" / path))
    assert weather.table["date"].tolist() == pd.date_range(first, periods=days).tolist()
    assert weather.table.loc[0, VALUES].tolist() == values
    assert weather.constants.get("lat") == lat
    assert weather.notes == ()


MET_DAYS = "".join(f"2019 {day} 11.5 19 4.5 0.2\n" for day in range(100, 120))
MET_NAMES = "year day radn maxt mint rain\n() () (MJ/m^2) (oC) (oC) (mm)\n"


@pytest.mark.parametrize(
    "text",
    [
        "[weather.met.weather]\nlatitude = -31.5 (DECIMAL DEGREES)\ntav = 17 (oC) ! mean\n" + MET_NAMES + MET_DAYS,
        '!the "old station\nLatitude=-31.5\n!latitude = 12\n\n' + MET_NAMES.upper() + "\n" + MET_DAYS,
        "LATITUDE\t=\t-31.5\r\n" + (MET_NAMES + MET_DAYS).replace(" ", "\t").replace("\n", "\t\r\n"),
        "latitude = -31.5\nsite year day radn maxt mint rain code\n() () () () () () () ()\n"
        + "".join(f"HOME {line} 300070 ! checked\n" for line in MET_DAYS.splitlines()),
    ],
)
def test_a_met_file_is_read_whatever_its_case_spacing_and_comments(text):
    weather = read(text, "farm.MET")
    assert weather.table["date"].tolist() == pd.date_range("2019-04-10", periods=20).tolist()
    assert weather.table.loc[0, VALUES].tolist() == [4.5, 19, 0.2, 11.5]
    assert (weather.constants["lat"], weather.notes) == (-31.5, ())


def test_a_wrong_year_in_a_met_file_is_refused_with_its_row():
    with pytest.raises(DataError, match=r"row 1[34].*2019-04-19, 2021-04-20, 2019-04-21"):
        read(MET_NAMES + MET_DAYS.replace("2019 110", "2021 110"), "farm.met")


def test_the_wrong_year_of_a_real_met_file_is_found(shared):
    with pytest.raises(DataError, match=r"row 201.*2010-10-31, 2011-12-12, 2009-11-28"):
        read_weather(File.at(shared / "apsim/met/Gatton2010.met"))


@pytest.mark.parametrize(
    ("name", "days", "rain_mm", "lon", "note"),
    [
        ("silo.met", 365, 852.9, 150.05, ""),
        ("KSAS8101.WTH", 92, 211.1, -99.75, ""),
        ("KSAS8201.WTH", 212, 552.9, -99.75, ""),
        ("power_no_radiation.csv", 1827, 564.53, 10.1, "radiation"),
        ("power_resaved.csv", 1978, 5855.44, -79.0017, "no maximum temperature"),
    ],
)
def test_real_uploads_give_their_true_values(shared, name, days, rain_mm, lon, note):
    file = File.at(shared / "uploads" / name)
    weather = read_weather(file)
    assert is_weather_table(weather_table(file))
    assert (len(weather.table), weather.table["rain_mm"].sum(), weather.constants["lon"]) == (
        days,
        approx(rain_mm),
        lon,
    )
    assert note in " ".join([*weather.notes, *lack_notes(weather)])


@st.composite
def records(draw):
    count = draw(st.integers(3, 20))
    tenths = st.lists(st.integers(0, 250), min_size=count, max_size=count).map(lambda values: pd.Series(values) / 10)
    first = draw(st.dates(pd.Timestamp("1940").date(), pd.Timestamp("2030").date()))
    low = draw(tenths) - 15
    values = dict(zip(VALUES, (low, low + draw(tenths), draw(tenths), draw(tenths)), strict=True))
    return pd.DataFrame({"date": pd.date_range(first, periods=count, unit="us"), **values}).round(
        dict.fromkeys(VALUES, 1)
    )


# A name, a header, and the pattern of a row from its date, minimum, maximum, rain and radiation.
LAYOUTS = {
    "met": ("a.met", '[weather.met.weather]\n!say "hi\nYEAR day Rain mint maxt radn\n() () (mm) (oC) (oC) (MJ/m^2)',
            " {0:%Y  %j}\t{3} {1} {2} {4} ! note"),
    "met with dates": ("a.txt", "latitude = 3\ndate maxt mint rain radn\n() () () () ()", "{0:%Y%m%d} {2} {1} {3} {4}"),
    "dssat": ("a.WTH", "*WEATHER\n@DATE  SRAD  TMAX  TMIN  RAIN  DEWP", "{0:%y%j}{4:6}{2:6}{1:6}{3:6}"),
    "dssat, long years": ("a.wth", "$WEATHER\n@  DATE  SRAD  TMAX  TMIN  RAIN", "{0:%Y%j}{4:6}N{2:5}{1:6}{3:6}"),
    "power": ("a.csv", "-BEGIN HEADER-\nALLSKY_SFC_SW_DWN  Irradiance (MJ/m^2/day)\n-END HEADER-\n"
              "YEAR,MO,DY,T2M_MIN,T2M_MAX,PRECTOTCORR,ALLSKY_SFC_SW_DWN",
              "{0:%Y,%m,%d},{1},{2},{3},{4}"),
    "open-meteo": ("a.csv", "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
                   "47.5,19.0,110.0,0,GMT,GMT\n\ntime,temperature_2m_min (°C),temperature_2m_max (°C),rain_sum (mm),"
                   "precipitation_sum (mm),shortwave_radiation_sum (MJ/m²)", "{0:%Y-%m-%d},{1},{2},0,{3},{4}"),
    "spreadsheet": ("a.csv", "Farm weather\n\nDate;Min. Temp (°C);Max. Temp (°C);Rainfall;Solar radiation (MJ/m2)",
                    "{0:%d.%m.%Y};{1};{2};{3};{4}"),
}  # fmt: skip


@settings(max_examples=8)
@given(records(), st.sampled_from(["\n", "\r\n"]))
def test_every_layout_gives_back_the_same_weather(record, newline):
    for name, header, row in LAYOUTS.values():
        text = "\n".join([header, *(row.format(*values) for values in record.itertuples(index=False))])
        text = text.replace("\n", newline)
        assert_frame_equal(read(text, name).table, record)


@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 400), st.text('\n\t ,;@!()"=-9.x', max_size=3), st.integers(0, 9))
def test_a_mangled_file_is_read_or_refused_but_never_crashes(layout, at, inserted, removed):
    name, header, row = LAYOUTS[layout]
    text = "\n".join([header, *(row.format(day, 1.5, 9.5, 0.0, 7.0) for day in pd.date_range("2020", periods=4))])
    at %= len(text)
    try:
        weather = read(text[:at] + inserted + text[at + removed :], name)
    except DataError as error:
        assert name in str(error)
    else:
        assert weather.table["date"].is_unique


def test_powers_monthly_table_gives_mean_temperature_and_not_extremes():
    header = "-BEGIN HEADER-\nPRECTOTCORR  Precipitation Corrected (mm/day)\n-END HEADER-\n"
    header += "PARAMETER,YEAR,JAN,FEB,MAR,APR,MAY,JUN,JUL,AUG,SEP,OCT,NOV,DEC,ANN\n"
    given = {"T2M": range(13), "T2M_MAX": [40] * 13, "T2M_MIN": [-9] * 13, "PRECTOTCORR": [2] * 10 + [-999] * 3}
    table = read(header + "".join(f"{name},2021,{','.join(map(str, row))}\n" for name, row in given.items())).table
    assert table.dropna()["tmean_c"].tolist() == list(range(10))
    assert table["rain_mm"].tolist()[:2] == [62, 56]


def test_a_unit_given_twice_must_agree():
    assert read("date,tmin_c,tmax_c,rain_mm\n,,C,mm\n2020-05-01,1,2,3\n").table.iloc[0, 1:].tolist() == [1, 2, 3]
    with pytest.raises(DataError, match="known unit"):
        read("date,tmin_c,tmax_c,rain_mm (in)\n2020-05-01,1,2,3")


def test_units_in_headings_are_converted():
    table = read("date,TMIN (°F),tmax_k,Precipitation (in),Radiation (W/m²)\n2020-05-01,41,293.15,0.5,250").table
    assert table.loc[0, VALUES].tolist() == [5, 20, 12.7, 21.6]


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        ("Total Rain (mm),Total Precip (mm),Globalstrahlung [J/cm²]", "0,2,864"),
        ("prec,rad", "2,8640000"),
        ("prcp (mm/day),dayl (s),srad (W/m^2)", "2,43200,200"),
    ],
)
def test_other_services_ways_with_rain_and_radiation(headings, row):
    assert read(f"date,tmin,tmax,{headings}\n2020-05-01,0,1,{row}").table.loc[0, VALUES].tolist() == [0, 1, 2, 8.64]


def test_open_meteo_saved_as_a_workbook():
    _, header, row = LAYOUTS["open-meteo"]
    lines = [*header.splitlines(), *(row.format(day, 1, 5, 2, 9) for day in pd.date_range("2020", periods=9))]
    cells = pd.Series(lines).str.split(",", expand=True)
    weather = read_weather(File("a.xlsx", to_xlsx({"weather": cells[1:].set_axis(cells.loc[0], axis=1)})))
    assert weather.table[VALUES].to_numpy().tolist() == [[1, 5, 2, 9]] * 9
    assert weather.constants["lat"] == 47.5


def test_powers_units_and_place_come_from_its_header():
    header = "-BEGIN HEADER-\nLocation: Latitude  -3.5   Longitude 10\nALLSKY_SFC_SW_DWN  Irradiance (kW-hr/m^2/day)\n"
    weather = read(header + "-END HEADER-\nYEAR,DOY,T2M_MIN,T2M_MAX,PRECTOT,ALLSKY_SFC_SW_DWN\n2020,60,1,2,3,5")
    assert weather.table.iloc[0].tolist() == [pd.Timestamp("2020-02-29"), 1, 2, 3, 18]
    assert (weather.source, weather.constants) == ("NASA POWER", {"lat": -3.5, "lon": 10})


def test_open_meteo_with_several_places_and_hourly_values():
    header = "location_id,latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
    header += "0,47.5,19.0,110.0,0,GMT,GMT\n1,-33.0,151.0,5.0,0,GMT,GMT\n\n"
    header += "location_id,time,temperature_2m (°C),precipitation (mm),shortwave_radiation (W/m²)\n"
    hours = pd.date_range("2020-01-01", periods=53, freq="h")
    weather = read(header + "".join(f"{n},{t:%Y-%m-%dT%H:%M},{t.hour + n},0.5,100\n" for n in (0, 1) for t in hours))
    assert weather.table[VALUES].to_numpy().tolist() == [[0, 23, 12, 8.64]] * 2 + [[1, 24, 12, 8.64]] * 2
    assert weather.places[["lat", "lon"]].to_numpy().tolist() == [[47.5, 19], [-33, 151]]


def test_dssat_runs_across_a_century():
    table = read("@DATE  TMAX  TMIN  RAIN\n99365   9.0   1.0   0.0\n00001   9.0   1.0   0.0", "a.WTH").table
    assert table["date"].tolist() == [pd.Timestamp("1999-12-31"), pd.Timestamp("2000-01-01")]


@pytest.mark.parametrize(
    "text",
    [
        "year,month,tmin,tmax,rain\n2021,Jan,1,5,62\n2021,Feb,2,7,28\n2021,Mar,3,9,1240",
        "date,tmin,tmax,rain (mm/day)\n2021-01-31,1,5,2\n2021-02-28,2,7,1\n2021-03-31,3,9,40",
        "month,mean tmin,mean tmax,precipitation\n2021-01,1,5,62\n2021-02,2,7,28\n2021-03,3,9,1240",
    ],
)
def test_monthly_weather_has_each_months_total_rain(text):
    weather = read(text)
    assert weather.monthly
    assert weather.table["date"].tolist() == pd.date_range("2021", periods=3, freq="MS").tolist()
    assert weather.table["rain_mm"].tolist() == [62, 28, 1240]


@pytest.mark.parametrize(("unit", "mm"), [("inches", [50.8, 25.4, 101.6]), ("millimetres", [2, 1, 4])])
def test_a_unit_in_the_plural_is_a_months_total_and_no_rate_per_second(unit, mm):
    rows = "2021,1,1,5,2\n2021,2,2,7,1\n2021,3,3,9,4"
    assert read(f"year,month,tmin_c,tmax_c,rain ({unit})\n{rows}").table["rain_mm"].tolist() == mm


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "date,tmin,tmax,rain\n" + "".join(f"2020-07-0{d},55,80,0\n" for d in "123"),
            r"may be in °F.*--column",
        ),
        ("a.csv", "date,tmin (F),tmax (F),rain\n2020-07-01,55,80,0.3", "no unit for rain"),
        ("a.csv", "date,tmin,tmax,rain (points)\n2020-07-01,5,8,3", r"known unit in 'rain \(points\)'"),
        ("a.csv", "year,doy,tmin,tmax,rain\n2021,366,5,8,3", r"row 2.*2021 has no day 366"),
        ("a.csv", "year,month,day,tmin,tmax,rain\n2021,2,30,5,8,3", "2021-02 has no day 30"),
        ("a.csv", "tmin,tmax,rain\n5,8,3", "no dates"),
        ("a.csv", "date,tmin,tmax,rain\n2020-07-01,5,warm,3", r"row 2, column 'tmax'"),
        ("a.met", "year day maxt mint rain\n() () () () ()\n2020 1 9 0", "row 3: 4 values stand under 5 names"),
        ("a.WTH", "*WEATHER", "no '@DATE' line"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, text, message):
    with pytest.raises(DataError, match=message):
        read(text, name)
