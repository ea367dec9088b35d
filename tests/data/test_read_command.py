"""`tiller read` on real downloads, against the true values that their README gives."""

import io

import pandas as pd
import pytest
from pytest import approx


@pytest.fixture
def read(tiller, shared):
    def run(name, *options):
        done = tiller("read", shared / "uploads" / name, *options)
        done.rows = pd.read_csv(io.StringIO(done.out), dtype={"region": str}) if done.code == 0 else None
        return done

    return run


def season(done, region, year):
    return done.rows.set_index(["region", "year"]).loc[region, year]


def test_nass(read):
    done = read("nass_states.csv")
    assert len(done.rows) == 1361
    assert season(done, "20", 2022)["yield_t_ha"] == approx(2.488, abs=5e-4)
    assert season(done, "01", 2022)["name"] == "Alabama"


def test_faostat(read):
    done = read("faostat.csv")
    assert list(season(done, "Ukraine", 2021)[["yield_t_ha", "area_ha"]]) == [4.5332, 7_099_400]
    assert season(read("faostat.csv", "--crop", "buckwheat"), "Ukraine", 2021)["yield_t_ha"] < 2


def test_german_districts_need_their_unit(read):
    assert "has no unit" in read("germany_districts.csv").err
    done = read("germany_districts.csv", "--unit", "dt/ha")
    assert len(done.rows) == 559
    assert season(done, "07137", 2025)["yield_t_ha"] == 7.74


def test_cybench(read):
    done = read("cybench")
    assert len(done.rows) == 720
    assert "yield_wheat_ES.csv, row 64: ES241, 2004: an impossible yield of 33.7 t/ha" in done.err
    assert "the start is implausible" in done.err


@pytest.mark.parametrize(
    ("name", "lacking", "heading", "region", "year", "true_t_ha"),
    [
        ("eurostat.csv", "area", "area_ha", "FR", 2016, 28_975.44e3 / 5e6),
        ("china_yearbook.xls", "area", "area_ha", "Gansu", 2022, 1004.85e4 / 5e6),
        ("punjab_yearbook.xlsx", "production", "production_t", "Whole area", 2024, 5e6 / 3515.8e3),
    ],
)
def test_a_file_with_no_yield_says_so_and_serves_once_the_rest_comes(
    read, tmp_path, name, lacking, heading, region, year, true_t_ha
):
    done = read(name)
    assert (done.code, done.out) == (2, "")
    assert f"{name} has no yield" in done.err
    assert f"with their {lacking}" in done.err
    (tmp_path / "rest.csv").write_text(f"region,year,{heading}\n{region},{year},5000000\n")
    assert season(read(name, tmp_path / "rest.csv"), region, year)["yield_t_ha"] == approx(true_t_ha)


def test_weather_points_and_layers(read):
    assert read("silo.met").rows["rain_mm"].sum() == approx(852.9)
    assert "no minimum temperature" in read("power_resaved.csv").err
    points = read("yield_monitor.csv").rows
    assert (len(points), points["yield_t_ha"].mean()) == (1543, approx(1.727, abs=5e-4))
    assert len(read("points_in_folder.zip").rows) == 369


def test_saving_never_writes_over_anything(tiller, tmp_path):
    (tmp_path / "a.csv").write_text("county;year;yield\n" + "".join(f"=A1;{year};45\n" for year in range(2000, 2005)))
    line = ("read", tmp_path / "a.csv", "--unit", "dt/ha", "--save", tmp_path / "saved.zip")
    assert tiller(*line).out.splitlines()[1] == "'=A1,2000,4.5"
    assert tiller("read", tmp_path / "saved.zip").out.splitlines()[1] == "'=A1,2000,4.5"
    assert "does not write over it" in tiller(*line).err
