"""Long daily weather is read in parts and kept compact. With the limits lowered, small files take the same way."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from benchmarks import made_up
from tiller.core.data import compact, files
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.data.sources import recognise
from tiller.core.data.store import save_dataset
from tiller.core.data.tables import parts
from tiller.core.errors import DataError
from tiller.core.features.table import build_features
from tiller.core.forecast.outlook import forecast


def lower_the_limits(monkeypatch):
    monkeypatch.setattr(compact, "LONG_ROWS", 2000)
    monkeypatch.setattr(compact, "ROWS_AT_ONCE", 3000)
    monkeypatch.setattr(files, "LONG_MB", 0.1)
    monkeypatch.setattr(parts, "PART_BYTES", 120_000)
    monkeypatch.setattr(parts, "PART_ROWS", 4000)


@pytest.fixture(scope="module")
def plain():
    return made_up.dataset(4, first_year=2015)


@pytest.fixture
def folder(plain, tmp_path):
    plain.yields.to_csv(tmp_path / "yields.csv", index=False)
    plain.regions.assign(name=["Ames", "Brno", "Győr", "Dijon"]).to_csv(tmp_path / "regions.csv", index=False)
    return tmp_path


def faulty(weather):
    rows = weather.drop([3500, 3501, *range(6000, 6020)])
    rows.loc[[10, 7000], "tmax_c"] = -999
    return pd.concat([rows, rows.tail(2)])


def in_fahrenheit(weather):
    return weather.assign(tmin_c=weather["tmin_c"] * 1.8 + 32, tmax_c=weather["tmax_c"] * 1.8 + 32).rename(
        columns={"tmin_c": "Tmin", "tmax_c": "Tmax"}
    )


def by_name(weather):
    return weather.replace({"region": {"R0000": "Ames", "R0001": "Brno", "R0002": "Győr", "R0003": "Dijon"}})


def with_remarks(weather):
    """Line breaks in quoted cells, in a heading and on every row."""
    return weather.assign(**{"Observer's\nremark": 'checked\nand "signed"\nby the observer'})


def with_a_note_at_the_start(weather):
    heading, first, *others = weather.to_csv(index=False).splitlines()
    return "\n".join([heading, first + ",new gauge", *others])


def with_decimal_codes(weather):
    rows = in_fahrenheit(weather).assign(**{"radiation (kJ/m2)": 15_000.0})
    rows = rows.drop(columns="radiation_mj_m2", errors="ignore")
    rows.loc[[10, 7000], "Tmin"] = -99.9
    rows.loc[[20, 7020], ["Tmax", "radiation (kJ/m2)"]] = 9999.9
    return rows


def with_a_day_in_capitals(weather):
    rows = by_name(weather)
    rows.loc[[100, 7000], "region"] = rows["region"].str.upper()
    return rows


AS_SAVED = {
    "clean": lambda rows: rows.to_csv(index=False),
    "faulty": lambda rows: faulty(rows).to_csv(index=False),
    "shuffled": lambda rows: faulty(rows).sample(frac=1, random_state=0).to_csv(index=False),
    "by date, day first": lambda rows: rows.sort_values("date").to_csv(index=False, date_format="%d/%m/%Y"),
    "european": lambda rows: "Wetter\n\n" + by_name(rows).to_csv(index=False, sep=";", decimal=",") + "\nQuelle: DWD\n",
    "fahrenheit": lambda rows: in_fahrenheit(rows).to_csv(index=False, float_format="%.2f", lineterminator="\r\n"),
    "lone returns": lambda rows: faulty(rows).to_csv(index=False, lineterminator="\r"),
    "lines in cells": lambda rows: with_remarks(rows).to_csv(index=False, lineterminator="\r\n"),
    "unheaded note": with_a_note_at_the_start,
    "decimal codes": lambda rows: with_decimal_codes(rows).to_csv(index=False, float_format="%.1f"),
    "capitals": lambda rows: with_a_day_in_capitals(rows).to_csv(index=False),
}


@pytest.mark.parametrize("form", [*AS_SAVED, "parquet"])
def test_a_file_read_in_parts_gives_what_it_gives_whole(plain, folder, form, monkeypatch):
    if form == "parquet":
        faulty(plain.weather).to_parquet(folder / "weather.parquet", index=False)
    else:
        (folder / "weather.csv.gz").write_bytes(gzip.compress(AS_SAVED[form](plain.weather).encode(), 1))
    whole = load_dataset(folder)
    lower_the_limits(monkeypatch)
    long = load_dataset(folder)
    assert long.weather.memory_usage(deep=True).sum() < 0.6 * whole.weather.memory_usage(deep=True).sum()
    assert_frame_equal(compact.plain(long.weather), whole.weather, atol=1e-9)
    assert_frame_equal(long.filled_days, whole.filled_days)
    assert sorted(long.left_out["row"]) == sorted(whole.left_out["row"])
    assert sorted(long.notes) == sorted(whole.notes)
    counts = [read.ledger.query("rows > 0").groupby("fate")["rows"].sum() for read in (long, whole)]
    assert counts[0].equals(counts[1])


def test_a_place_that_begins_like_a_footnote_keeps_its_rows(plain, folder, monkeypatch):
    names = ["Ames", "Fuente Obejuna", "Dijon", "Source Bleue"]
    plain.regions.assign(name=names).to_csv(folder / "regions.csv", index=False)
    weather = plain.weather.replace({"region": dict(zip(plain.regions["region"], names, strict=True))})
    weather.to_csv(folder / "weather.csv", index=False)
    lower_the_limits(monkeypatch)
    assert_frame_equal(compact.plain(load_dataset(folder).weather), plain.weather)


def test_an_encoding_that_shows_only_in_a_later_part_is_said_to_be_a_guess(plain, folder, monkeypatch):
    by_name(plain.weather).to_csv(folder / "weather.csv", index=False, encoding="cp1250")
    lower_the_limits(monkeypatch)
    assert sum("encoding is a guess" in note for note in load_dataset(folder).notes) == 1


def test_stations_under_titles_of_their_own_keep_their_rows(plain, folder, monkeypatch):
    days = by_name(plain.weather).groupby("region")
    blocks = [f"{name}\n" + rows.drop(columns="region").to_csv(index=False) for name, rows in days]
    (folder / "weather.csv").write_text("".join(blocks), encoding="utf-8", newline="")
    lower_the_limits(monkeypatch)
    assert_frame_equal(compact.plain(load_dataset(folder).weather), plain.weather)


def test_a_long_table_that_names_a_yield_is_not_taken_for_weather(plain, monkeypatch):
    runs = plain.weather.assign(year=2020, yield_kg_ha=0.0, lai=1.0).to_csv(index=False)
    lower_the_limits(monkeypatch)
    assert [source.role for source in recognise([files.File("runs.csv", runs.encode())])] == ["apsim"]


def test_a_fault_in_a_later_part_names_its_row_in_the_file(plain, folder, monkeypatch):
    weather = plain.weather.astype({"rain_mm": object})
    weather.loc[8998, "rain_mm"] = "lots"
    weather.to_csv(folder / "weather.csv", index=False)
    lower_the_limits(monkeypatch)
    with pytest.raises(DataError, match=r"row 9000, column 'rain_mm': 'lots'"):
        load_dataset(folder)


def test_namesakes_in_different_parts_stay_apart(plain, folder, monkeypatch):
    names = ["Lake, Ohio", "Polk", "Clay", "Lake, Utah"]
    plain.regions.assign(name=names).to_csv(folder / "regions.csv", index=False)
    places = plain.weather["region"].map(dict(zip(plain.regions["region"], names, strict=True))).str.partition(", ")
    weather = plain.weather.drop(columns="region").assign(county=places[0], state=places[2].replace("", "Iowa"))
    weather.to_csv(folder / "weather.csv", index=False)
    lower_the_limits(monkeypatch)
    assert_frame_equal(compact.plain(load_dataset(folder).weather), plain.weather)


@pytest.mark.parametrize("name", ["weather.csv.gz", "weather.parquet"])
def test_too_many_rows_are_refused_before_they_are_read(plain, folder, name, monkeypatch):
    plain.weather.to_parquet(folder / name) if "parquet" in name else plain.weather.to_csv(folder / name, index=False)
    lower_the_limits(monkeypatch)
    monkeypatch.setattr(parts, "MAX_ROWS_IN_PARTS", 5000)
    monkeypatch.setattr("tiller.core.data.weather.read.read_on", None)
    with pytest.raises(DataError, match="the limit is 5,000"):
        load_dataset(folder)


def test_utf_16_that_is_too_long_is_refused_with_advice_that_works(plain, folder, monkeypatch):
    lower_the_limits(monkeypatch)
    monkeypatch.setattr(files, "MAX_FILE_MB", 0.2)
    text = plain.weather.to_csv(index=False)
    (folder / "weather.csv.gz").write_bytes(gzip.compress(text.encode("utf-16"), 1))
    with pytest.raises(DataError, match="UTF-8"):
        load_dataset(folder)
    (folder / "weather.csv.gz").write_bytes(gzip.compress(text.encode("utf-8"), 1))
    assert len(load_dataset(folder).weather) == len(plain.weather)


def test_a_compact_dataset_is_saved_featured_and_forecast_as_a_plain_one(plain, tmp_path, monkeypatch):
    features, outlook = build_features(plain).rows, forecast(plain, year=2020, as_of="2020-05-01").counties
    lower_the_limits(monkeypatch)
    monkeypatch.setattr("tiller.core.crop.regional.ROWS_AT_ONCE", 3000)
    monkeypatch.setattr("tiller.core.features.weather.SEASONS_AT_ONCE", 7)
    monkeypatch.setattr("tiller.core.forecast.ensemble.REGIONS_AT_ONCE", 3)
    save_dataset(Dataset(yields=plain.yields, regions=plain.regions, weather=plain.weather), tmp_path / "saved")
    long = load_dataset(tmp_path / "saved")
    assert long.weather["rain_mm"].dtype == np.float32
    assert_frame_equal(build_features(long).rows, features, atol=1e-9)
    assert_allclose(forecast(long, year=2020, as_of="2020-05-01").counties["predicted"], outlook["predicted"])


@pytest.mark.parametrize("split_by", ["year", "region"])
def test_many_files_that_are_long_together_give_the_weather_of_one(plain, folder, split_by, monkeypatch):
    weather = by_name(plain.weather)
    files_of = {"year": weather["date"].dt.year, "region": weather["region"]}
    for name, rows in weather.groupby(files_of[split_by]):
        rows.drop(columns=split_by, errors="ignore").to_csv(folder / f"weather_{name}.csv", index=False)
    monkeypatch.setattr(compact, "LONG_ROWS", 5000)
    long = load_dataset(folder)
    assert long.weather["tmin_c"].dtype == np.float32
    assert_frame_equal(compact.plain(long.weather), plain.weather, atol=1e-9)
    [note] = [note for note in long.notes if "no radiation" in note]
    assert "other files) has no radiation" in note
