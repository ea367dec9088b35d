"""A Dataset checks itself whichever way it is built, and keeps what its owner says of it."""

import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal
from pytest import approx

from tests.loopback import climate
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.data.sources import Answer
from tiller.core.data.store import save_dataset
from tiller.core.data.updating import change_dataset
from tiller.core.errors import DataError
from tiller.core.features.columns import user_features

YIELDS = pd.DataFrame({"region": np.repeat(["7", "8"], 4), "year": [*range(2018, 2022)] * 2})
YIELDS["yield_t_ha"] = [4.1, 3.6, 4.8, 4.4, 5.2, 4.7, 5.9, 5.3]
DAYS = climate(47, "2020-01-01", "2020-12-31").astype({"date": "datetime64[us]"})
WEATHER = pd.concat([DAYS.assign(region=code) for code in "78"], ignore_index=True)[["region", *DAYS]]
SERIES = pd.DataFrame({"region": ["7", "7", "8"], "date": pd.to_datetime(["2020-03-31", "2020-04-30", "2020-03-31"])})
SERIES["ndvi"] = [0.4, 0.6, 0.5]
SOUND = Dataset(yields=YIELDS, weather=WEATHER, series=SERIES)


def test_what_is_certain_is_put_right():
    untidy = pd.concat([YIELDS[::-1], YIELDS[:1]]).astype({"region": int, "year": float}).set_index("region")
    weather = pd.concat([WEATHER[::-1], WEATHER[:3], DAYS.assign(region="9")]).astype({"date": str})
    dataset = Dataset(yields=untidy, weather=weather, crop="Wintergerste", unit="q/ha", region_word="State")
    assert_frame_equal(dataset.yields, YIELDS)
    assert_frame_equal(dataset.weather, WEATHER)
    assert (dataset.crop, dataset.unit, dataset.terms.regions) == ("winter barley", "dt/ha", "states")
    assert dataset.names.to_dict() == {"7": "7", "8": "8"}
    assert len(dataset.notes) == 3
    assert replace(dataset).fingerprint == dataset.fingerprint


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"yields": YIELDS.assign(yield_t_ha=YIELDS["yield_t_ha"] * 1000)}, "7 2018: .* 4,100 t/ha.*in kg/ha"),
        ({"yields": YIELDS.assign(yield_t_ha=YIELDS["yield_t_ha"] / 1000)}, "not believable"),
        ({"yields": YIELDS.replace({5.9: 59})}, "8 2020: .* 59 t/ha"),
        ({"yields": YIELDS.replace({5.9: 12}), "crop": "rapeseed"}, "rapeseed yield of 12"),
        ({"yields": pd.concat([YIELDS, YIELDS[:1].assign(yield_t_ha=9.0)])}, "7 2018: there are two rows"),
        ({"yields": YIELDS.astype(object).replace({5.9: "high"})}, "row 7, column 'yield_t_ha': 'high'"),
        ({"yields": YIELDS.assign(year=YIELDS["year"] - 2000)}, "18 is not a harvest year"),
        ({"yields": YIELDS.drop(columns="year")}, "no column 'year'"),
        ({"yields": "yields.csv"}, "load_dataset"),
        ({"regions": pd.DataFrame({"region": ["A"]})}, "no row matches"),
        ({"regions": pd.DataFrame({"region": ["7"], "lat": 5_200_000})}, "lat is 5.2e"),
        ({"weather": WEATHER.assign(tmax_c=WEATHER["tmax_c"] + 273.15)}, "Convert the column to °C"),
        ({"weather": pd.concat([WEATHER, WEATHER[:1].assign(rain_mm=77.0)])}, "7 2020-01-01: there are two rows"),
        ({"weather": WEATHER.assign(date="01/02/2020")}, "not a date like"),
        ({"weather": WEATHER[WEATHER["date"].dt.day == 1]}, "not daily"),
        ({"monthly_weather": WEATHER}, "both weather and monthly_weather"),
        ({"weather": None, "monthly_weather": WEATHER}, "several rows in one month"),
        ({"series": SERIES.assign(region="A").iloc[:2]}, "series: no row matches"),
        ({"known_ahead": ["nitrogen"]}, "not a yearly column"),
        ({"unit": "tonnes"}, "not a unit of yield"),
    ],
)
def test_what_is_not_is_refused(change, message):
    with pytest.raises(DataError, match=message):
        replace(SOUND, **change)


def test_longitudes_past_180_are_wrapped_and_rows_left_out_are_shown():
    regions = pd.DataFrame({"region": ["7", "8"], "lat": 40, "lon": [260, 10]})
    assert Dataset(yields=YIELDS, regions=regions).regions["lon"].tolist() == [-100, 10]
    dataset = Dataset.from_frames(YIELDS.replace({4.1: 0}), regions=regions)
    assert dataset.regions["lon"].tolist() == [-100, 10]
    assert "1 row left out" in repr(dataset)


def test_maize_may_yield_what_wheat_cannot():
    assert Dataset(yields=YIELDS.replace({5.9: 22}), crop="maize").yields["yield_t_ha"].max() == 22


def test_frames_give_what_files_give_and_stay_unchanged(tmp_path):
    monthly = WEATHER.groupby(["region", WEATHER["date"].dt.to_period("M")])[["tmin_c", "tmax_c", "rain_mm"]].max()
    frames = {
        "yields": YIELDS.astype({"region": int}).assign(Nitrogen=[90, 120, 80, 110] * 2).set_index(["region", "year"]),
        "weather": monthly,
        "series": SERIES.astype({"region": "category", "date": str}),
        "regions": pd.DataFrame(
            {"name": ["Hill", "Vale"], "clay_pct": pd.array([20, None])}, pd.Index([7, 8], name="region")
        ),
    }
    before = {name: frame.copy() for name, frame in frames.items()}
    dataset = Dataset.from_frames(**frames, name=tmp_path.name.replace("_", " ").capitalize(), known_ahead="Nitrogen")
    for name, frame in frames.items():
        assert_frame_equal(frame, before[name])
        frame.to_csv(tmp_path / f"{name}.csv", index=name != "series")
    assert dataset.fingerprint == replace(load_dataset(tmp_path), known_ahead=["nitrogen"]).fingerprint
    assert (len(dataset.monthly_weather), dataset.names["8"]) == (24, "Vale")


@pytest.mark.parametrize(
    ("column", "figure", "unit", "t_ha"),
    [("yield", 100, "bu/acre", 6.277), ("yield_t_ha", 6000, "kg/ha", 6), ("yield_t_ha", 6, "bu/acre", 6)],
)
def test_the_owners_unit_serves_a_column_that_names_none(column, figure, unit, t_ha):
    dataset = Dataset.from_frames(YIELDS[["region", "year"]].assign(**{column: figure}), crop="corn", unit=unit)
    assert dataset.yields["yield_t_ha"].mean() == approx(t_ha, abs=1e-3)
    assert (dataset.crop, dataset.unit) == ("maize", unit)


def test_boundaries_go_in_in_any_crs_and_come_out_in_degrees():
    import geopandas

    squares = shapely.box([19, 20], 47, [20, 21], 48)
    given = geopandas.GeoDataFrame({"code": [8, 7], "ph_h2o": [6.5, 7.5]}, geometry=squares, crs=4326).to_crs(23700)
    boundaries = Dataset.from_frames(YIELDS, regions=given).boundaries.set_index("region")
    assert boundaries.crs == "EPSG:4326"
    assert boundaries.geometry["7"].bounds == approx((20, 47, 21, 48), abs=1e-5)
    assert boundaries.loc["7", ["lat", "lon", "ph_h2o"]].tolist() == approx([47.5, 20.5, 7.5], abs=1e-3)
    assert given.crs == "EPSG:23700"
    assert len(Dataset.from_frames(YIELDS, regions=boundaries).shapes) == 2


def test_loading_does_not_import_geopandas():
    code = "import sys, tiller; tiller.load_example('loess').shapes; assert 'geopandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_files_say_what_the_crop_regions_and_unit_are(tmp_path):
    rows = [
        f"{state},{year},{crop},80"
        for state in ("Iowa", "Ohio")
        for year in range(2018, 2022)
        for crop in ("Weizen", "Wintergerste")
    ]
    (tmp_path / "a.csv").write_text("\n".join(["State,Year,Crop,Yield (bu/acre)", *rows]))
    dataset = load_dataset(tmp_path / "a.csv", Answer(crop="barley"))
    assert (dataset.crop, dataset.region_word, dataset.unit) == ("winter barley", "state", "bu/acre")
    assert dataset.yields["yield_t_ha"].mean() == approx(80 * 48 * 0.45359237 / 404.68564)
    YIELDS.to_csv(tmp_path / "maize_yields.csv", index=False)
    assert load_dataset(tmp_path / "maize_yields.csv").crop == "maize"


def test_all_that_is_said_of_a_dataset_is_saved_with_it(tmp_path):
    facts = {"crop": "rye", "unit": "dt/ha", "region_word": "parish", "known_ahead": ("n",), "switched_on": ("hour",)}
    harvests = pd.to_datetime(YIELDS["year"].astype(str) + "-07-20")
    yields = YIELDS.assign(n=np.arange(8.0), hour=3.0, harvest_date=harvests, variety=list("aabbabab"))
    dataset = replace(SOUND, yields=yields, **facts)
    save_dataset(dataset, tmp_path / "saved")
    opened = load_dataset(tmp_path / "saved")
    for table in ("yields", "regions", "weather", "series"):
        assert_frame_equal(getattr(opened, table), getattr(dataset, table))
    assert {name: getattr(opened, name) for name in facts} == facts
    change_dataset(tmp_path / "saved", lambda own, _: replace(own, name="Renamed", crop="oats"))
    again = load_dataset((tmp_path / "saved").rename(tmp_path / "moved"))
    assert (again.name, again.crop, again.id) == ("Renamed", "oats", SOUND.id)


def test_a_folder_that_records_no_id_keeps_one_through_edits(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        YIELDS.to_csv(tmp_path / name / "yields.csv", index=False)
    first, other = load_dataset(tmp_path / "a"), load_dataset(tmp_path / "b")
    YIELDS.replace({4.1: 4.2}).to_csv(tmp_path / "a" / "yields.csv", index=False)
    assert load_dataset(tmp_path / "a").id == first.id != other.id


def test_a_saved_table_that_is_cut_short_is_refused(tmp_path):
    save_dataset(SOUND, tmp_path / "saved")
    file = tmp_path / "saved" / "yields.csv"
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[:2] + lines[3:]))
    assert len(load_dataset(tmp_path / "saved").yields) == 7
    file.write_bytes(b"".join(lines[:-2]))
    with pytest.raises(DataError, match="cut short: it has 6 of the 8 rows"):
        load_dataset(tmp_path / "saved")


def test_a_period_is_known_once_it_is_over():
    dekads = pd.DataFrame({"region": "7", "date": ["2020-04-11", "2020-04-21"], "rain_mm": 5.0, "days": 10})
    known = replace(SOUND, weather=None, monthly_weather=dekads).until(date(2020, 4, 29))
    assert (len(known.monthly_weather), known.series["ndvi"].tolist()) == (1, [0.4, 0.5])
    assert SOUND.until(date(2020, 4, 29)).weather["date"].max() == pd.Timestamp("2020-04-29")


def test_no_name_makes_a_yearly_column_known_before_harvest():
    names = ["soil_moisture_june", "irrigation_mm", "nitrogen_kg_ha", "output_usd"]
    yields = YIELDS.assign(**dict(zip(names, np.random.default_rng(0).uniform(1, 9, (4, 8)), strict=True)))
    regions = pd.DataFrame({"region": ["7", "8"], "clay_pct": [20, 30]})
    features = user_features(Dataset(yields=yields, regions=regions, known_ahead=["nitrogen_kg_ha"]), ())
    known = {feature.name for feature in features if not feature.undated}
    assert known == {"nitrogen_kg_ha", "output_usd_last_year", "clay_pct", "lat", "lon"}
