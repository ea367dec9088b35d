import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal
from pytest import approx

from tiller.core.data.files import File, to_zip, unzip
from tiller.core.data.load import build_dataset, load_dataset
from tiller.core.data.merging.merge import FileMerge
from tiller.core.data.review import review
from tiller.core.data.sources import Answer, recognise
from tiller.core.data.store import dataset_zip, delete_dataset, keep_dataset
from tiller.core.data.summary import summarise
from tiller.core.data.templates import TEMPLATES, template_workbook, template_zip
from tiller.core.errors import DataError
from tiller.core.runs.export import to_xlsx
from tiller.core.runs.folders import ASSETS
from tiller.core.runs.workspace import Workspace


def yields_file(*regions, years=range(2001, 2007)):
    rows = [(region, year, 3 + (year % 3) / 2) for region in regions for year in years]
    return File(
        "harvest.csv", pd.DataFrame(rows, columns=["county", "year", "yield_t_ha"]).to_csv(index=False).encode()
    )


def layer(*names):
    features = [
        {"type": "Feature", "properties": {"NAME": name}, "geometry": shapely.box(n, 40, n + 1, 41).__geo_interface__}
        for n, name in enumerate(names)
    ]
    return File("map.geojson", json.dumps({"type": "FeatureCollection", "features": features}).encode())


def build(*files, answers=None):
    return build_dataset(recognise(files, answers), "Test")


def test_the_contract_folders(shared, hungary):
    assert (len(hungary.yields), len(hungary.boundaries), hungary.names["HU221"]) == (494, 19, "Győr-Moson-Sopron")
    assert hungary.left_out.empty
    world = load_dataset(shared / "data" / "world")
    assert (len(world.regions), world.has_places, world.weather) == (125, True, None)
    us = load_dataset(shared / "data" / "us")
    assert (len(us.yields), len(us.boundaries), us.names["01001"]) == (97_010, 2779, "AUTAUGA, AL")


def test_a_contract_folder_needs_no_geopandas():
    code = (
        "import sys; from tiller.core.data.load import load_dataset; load_dataset('assets/loess'); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ASSETS.parent, capture_output=True, text=True, check=True)
    assert not {"geopandas", "pyproj", "sklearn"} & set(done.stdout.split())


def test_roles_are_recognised_whatever_the_names():
    days = "".join(f"Pest,{day:%d/%m/%Y},1,9,0\n" for day in pd.date_range("2001-01-01", periods=40))
    files = [
        File("a.csv", b"Name,Latitude,Longitude,pH H2O,Sowing date\nPEST,47.5,19.5,7.9,15 Oct\nVas,47,16,6,1 Nov\n"),
        File("b.txt", f"station,date,tmin,tmax,rain\n{days}".encode()),
        File("c.csv", b"county,year,Fertiliser (kg/ha)\nFejer,2003,120\n"),
        File("d.zip", to_zip([yields_file("Pest", "Fejér"), layer("Pest", "FEJER"), File("read me.pdf", b"%PDF")])),
    ]
    assert [source.role for source in recognise(files)] == [
        "regions",
        "weather",
        "yearly",
        "yields",
        "boundaries",
        "unused",
    ]
    dataset = build(*files)
    regions = dataset.regions.set_index("region")
    assert regions["lat"].to_dict() == {"Fejér": 40.5, "Pest": 47.5}
    assert f"{regions.loc['Pest', 'sowing_date']:%d %b}" == "15 Oct"
    assert dataset.yields.dropna().to_numpy().tolist() == [["Fejér", 2003, 4.0, 120]]
    assert len(dataset.weather) == 40
    assert list(dataset.left_out["reason"]) == ["'Vas' has no yields"]


def test_a_near_miss_is_offered_and_joined_only_once_confirmed():
    files = yields_file("Pest", "Csongrad"), layer("Pest", "Csongrád-Csanád")
    dataset = build(*files)
    assert list(dataset.shapes.index) == ["Pest"]
    offers = review(recognise(files)[1], dataset).near_misses
    assert offers == {"Csongrad": "Csongrád-Csanád"}
    assert len(build(*files, answers={"map.geojson": Answer(confirmed=tuple(offers.items()))}).boundaries) == 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([yields_file("A", years=[2020, 2021])], "harvest.csv has too few years.*2020, 2021.*at least 4"),
        ([yields_file("Pest"), layer("Kansas")], "map.geojson: no shape matches a region.*same codes or names"),
        ([yields_file("A"), File("regions.csv", b"region,lat\nA,4\nA,5\n")], "regions.csv, row 3: A is also in row 2"),
        ([yields_file("A"), File("regions.csv", b"region,irrigated_share\nA,45\n")], "row 2.*45 is impossible"),
        ([yields_file("A"), File("weather.csv", b"")], "weather.csv is empty"),
        ([yields_file("A"), File("dataset.json", b'{"format": 3}')], "a newer Tiller"),
        ([layer("A")], "no table of yields"),
    ],
)
def test_bad_datasets(files, message):
    with pytest.raises(DataError, match=message):
        build(*files)


def test_a_saved_dataset_loads_again_unchanged(loess, tmp_path):
    (tmp_path / "a.zip").write_bytes(dataset_zip(loess))
    assert load_dataset(tmp_path / "a.zip").fingerprint == loess.fingerprint


def test_awkward_names_stay_text_in_the_zip_and_come_back():
    names = ["=1+1", "<b>Bold</b>", "NA", "007", 'Say "x", y', "@home"]
    dataset = FileMerge([layer(*names)]).into(build(yields_file(*names))).with_yields(2003, 0)
    packed = File("a.zip", dataset_zip(dataset))
    assert b"\n'=1+1," in next(file for file in unzip(packed) if file.name == "yields.csv").content
    again = build(packed)
    assert_frame_equal(again.yields, dataset.yields)
    assert sorted(again.shapes.index) == sorted(names)


@pytest.mark.parametrize("label", ["", "PEST,"])
def test_filled_weather_is_remembered_under_its_region_through_a_save(label):
    days = "".join(f"{label}2001-01-{day:02},1,9,0\n" for day in range(1, 29) if day not in (10, 11))
    dataset = build(yields_file("Pest"), File("pest.csv", f"{label and 'site,'}date,tmin,tmax,rain\n{days}".encode()))
    for version in (dataset, build(File("a.zip", dataset_zip(dataset)))):
        assert version.filled_days.astype(str).to_numpy().tolist() == [["Pest", "2001-01-10", "2001-01-11"]]


def test_a_template_sheet_left_empty_is_skipped():
    workbook = to_xlsx(TEMPLATES | {"weather": TEMPLATES["weather"].head(0)})
    assert build(File("t.xlsx", workbook)).weather is None


def test_kept_datasets_never_replace_each_other_or_leave_their_folder(tmp_path):
    workspace, dataset = Workspace(tmp_path), replace(build(yields_file("A")), name="../up")
    first, second = keep_dataset(dataset, workspace), keep_dataset(dataset, workspace)
    assert (first, second) == (workspace.datasets / "up", workspace.datasets / "up 2")
    delete_dataset(first, workspace)
    assert list(workspace.datasets.iterdir()) == [second]


def test_a_save_that_fails_leaves_nothing(tmp_path, monkeypatch):
    def disk_full(path, content):
        raise OSError(28, "No space left on device")

    dataset = build(yields_file("A"))
    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(OSError, match="No space"):
        keep_dataset(dataset, Workspace(tmp_path))
    assert list((tmp_path / "datasets").iterdir()) == []


def test_both_templates_load():
    workbook, zipped = build(File("t.xlsx", template_workbook())), build(File("t.zip", template_zip()))
    for part in ("yields", "regions", "weather"):
        assert_frame_equal(getattr(workbook, part), getattr(zipped, part))
    assert list(workbook.names) == ["First county", "Second county"]


def test_the_summary_finds_what_was_planted():
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([list("ABCDEFGH"), range(2001, 2021)], names=["region", "year"]).to_frame(
        index=False
    )
    rows["spring_rain"] = random.normal(size=20)[rows["year"] - 2001]
    rows["yield_t_ha"] = 4 + 0.05 * (rows["year"] - 2001) + 0.1 * rows["spring_rain"] + random.uniform(-0.05, 0.05, 160)
    rows.loc[rows["region"] == "H", "yield_t_ha"] += 5
    rows.loc[30, "yield_t_ha"] += 0.6
    rows = rows[(rows["region"] != "H") | (rows["year"] > 2010)]
    summary = summarise(build(File("a.csv", rows.to_csv(index=False).encode())))
    assert summary.trend_kg_ha == approx(50, abs=6)
    assert summary.outliers[["region", "year"]].to_numpy().tolist() == [["B", 2011]]
    assert summary.coverage == 150 / 160
    assert summary.correlations.loc[0, "r"] > 0.75


def test_monthly_weather_is_set_against_the_harvest_that_it_leads_to():
    dataset = build(yields_file("A", "B", years=range(2001, 2011)))
    months = pd.date_range("2000-01-01", "2010-12-01", freq="MS")
    rain = np.where(months.month == 11, (months.year + 1) % 3, np.random.default_rng(0).random(len(months)))
    weather = pd.concat(
        pd.DataFrame({"region": r, "date": months, "tmin_c": 0, "tmax_c": 9, "rain_mm": rain}) for r in "AB"
    )
    monthly = summarise(replace(dataset, monthly_weather=weather.reset_index(drop=True))).monthly
    assert list(monthly.loc[monthly["r"].idxmax()]) == ["Rain", -1, approx(1)]
