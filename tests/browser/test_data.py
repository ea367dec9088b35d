import json
import zipfile

import numpy as np
import pandas as pd
import shapely
from playwright.sync_api import expect

from benchmarks.reading import write_plain
from tests.data.test_other_readers import TRIAL
from tests.loopback import climate

HOSTILE = '<img src=x onerror="document.title=1">'
NAMES = ["=1+1", HOSTILE, "Hill County", "Vale"]


def upload(visitor, *paths):
    visitor.main.locator("input[type=file]").first.set_input_files(paths)
    visitor.main.get_by_text(paths[0].name).first.wait_for()
    visitor.main.get_by_text("2. Use them").wait_for()
    visitor.settle()


def write_yearbook(path, last_figure):
    """Years across the columns, decimal commas, a title and no unit."""
    rows = [[name, *(f"{40 + 3 * n + year % 4 * 5},5" for year in range(8))] for n, name in enumerate(NAMES)]
    rows[-1][-1] = last_figure
    lines = ["Winter wheat", "", ";".join(["County", *map(str, range(2015, 2023))]), *map(";".join, rows)]
    path.write_text("\r\n".join(lines), encoding="utf-16")
    return path


def write_layer(path):
    features = [
        {"type": "Feature", "properties": {"NAME": name}, "geometry": shapely.box(n, 47, n + 1, 48).__geo_interface__}
        for n, name in enumerate([*NAMES[:2], "Hill", "VALE"])
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8")
    return path


def test_from_a_yearbook_and_a_map_to_a_saved_dataset(visitor, tmp_path):
    visitor.open("data")
    upload(visitor, write_yearbook(tmp_path / "wheat.csv", "4o,5"), write_layer(tmp_path / "map.geojson"))
    assert "wheat.csv, row 7, column '2022': '4o,5' is not a number" in visitor.errors()[0]
    expect(visitor.main.get_by_text("stays in use")).to_contain_text("Loess Plateau")

    upload(visitor, write_yearbook(tmp_path / "wheat.csv", "337,0"))
    expect(visitor.main.get_by_text("has no unit")).to_be_visible(timeout=60_000)
    visitor.choose("Unit of yield", "dt/ha")
    visitor.page.reload()
    visitor.main.get_by_text("Hill County is “Hill”").click()
    visitor.main.get_by_text("4 of 4 regions matched").wait_for()
    visitor.main.get_by_text("31 yields for 4 counties").wait_for()
    visitor.click("Use this dataset")

    expect(visitor.map().locator("path.region")).to_have_count(4, timeout=60_000)
    assert visitor.errors() == []
    visitor.map().locator("path.region").nth(0).hover()
    # The tooltip of a region that the pointer has crossed may still be fading.
    expect(visitor.map().locator(".leaflet-tooltip").last).to_contain_text(HOSTILE)
    with visitor.page.expect_download() as download:
        visitor.main.get_by_role("button", name="Download as zip").click()
    with zipfile.ZipFile(download.value.path()) as saved:
        assert "\n'=1+1,2015,4.05\n" in saved.read("yields.csv").decode()
        assert "an impossible yield of 33.7 t/ha" in saved.read("left_out.csv").decode()


def test_a_large_upload_is_read_in_the_background_and_outlasts_a_reload(visitor, tmp_path):
    write_plain(tmp_path, 100_000)
    visitor.open("data")
    visitor.main.locator("input[type=file]").first.set_input_files(sorted(tmp_path.glob("*.csv")))
    visitor.main.get_by_text("1. Check how each file was read").wait_for()
    visitor.page.reload()
    visitor.main.get_by_text("260 yields for 10 counties").wait_for()
    assert visitor.errors() == []


def test_every_view_of_the_example_draws(visitor):
    visitor.open("data")
    views = {
        "Coverage and gaps": ".heatmaplayer image",
        "Outliers": ".scatterlayer .point",
        "Correlations": ".barlayer .point",
        "Tables": "[data-testid=stDataFrame]",
    }
    for view, drawn in views.items():
        visitor.main.get_by_role("radio", name=view).click()
        visitor.settle()
        expect(visitor.main.locator(drawn).first).to_be_attached(timeout=60_000)
        assert visitor.errors() == []


def test_columns_get_roles_that_are_remembered_and_details_are_edited(visitor, tmp_path):
    days = climate(47, "2019-01-01", "2020-12-31").iloc[:, :4].set_axis(["päivä", "alin", "ylin", "sade"], axis=1)
    days["sade"] = np.random.default_rng(0).exponential(5, len(days)).round(1) * (days.index % 3 == 0)
    days.to_csv(tmp_path / "saa.csv", index=False)
    harvests = pd.DataFrame({"State": "Hill", "Year": range(2015, 2021), "Barley (dt/ha)": [41, 45, 39, 50, 47, 52]})
    harvests.assign(Hour=[3, 9, 4, 8, 2, 7], N=[90, 80, 99, 70, 85, 95]).to_csv(tmp_path / "sato.csv", index=False)
    pd.DataFrame({"date": days["päivä"][::10], "ndvi": days["alin"][::10] / 50 + 0.4}).to_csv(
        tmp_path / "green.csv", index=False
    )
    (tmp_path / "broken.zip").write_text("not a zip")

    visitor.open("data")
    upload(visitor, *(tmp_path / name for name in ("sato.csv", "saa.csv", "green.csv", "broken.zip")))
    assert "broken.zip is damaged" in visitor.errors()[0]
    visitor.click("Take off broken.zip")
    expect(visitor.main.get_by_text("By its values it is weather")).to_be_visible(timeout=60_000)
    assert "--" not in visitor.errors()[0]
    visitor.click("Yes, use them so")
    visitor.main.get_by_text("6 yields for 1 state").wait_for()
    visitor.choose("Column", "sade")
    visitor.choose("Its unit", "0.1 mm")
    visitor.main.get_by_text("“sade” is rain in 0.1 mm").wait_for()
    visitor.click("Use this dataset")

    visitor.main.get_by_text("Details: barley, by state, in dt/ha").click()
    visitor.choose("Crop", "rye")
    visitor.click("Save")
    visitor.main.get_by_text("Details: rye, by state").wait_for()
    visitor.page.reload()
    visitor.main.get_by_text("Details: rye, by state").click()
    visitor.main.get_by_role("radio", name="Series").click()
    visitor.main.get_by_text("74 values for 1 state").wait_for()
    visitor.settle()

    upload(visitor, tmp_path / "saa.csv")
    visitor.main.get_by_text("It is read as you described").first.wait_for()
    assert visitor.errors() == []
    visitor.click("Forget what I said of these headings")
    expect(visitor.main.get_by_text("By its values it is weather")).to_be_visible(timeout=60_000)


def test_a_field_and_a_trial_have_a_way_on(visitor, tmp_path):
    samples = pd.DataFrame(np.random.default_rng(0).uniform(1, 90, (60, 4)).round(1), columns=["x", "y", "ph", "sato"])
    samples.to_csv(tmp_path / "field.csv", index=False)
    visitor.page.goto(f"{visitor.url}/field_soil")
    visitor.choose("Field", "My own files")
    visitor.main.locator("input[type=file]").first.set_input_files(tmp_path / "field.csv")
    visitor.main.get_by_text("Show what became of each column").click()
    visitor.choose("Column", "sato")
    visitor.choose("Its role", "Yield")
    visitor.main.get_by_text("so they are not ranked").wait_for()

    tables = TRIAL | {"notes.csv": "season,yield_t_ha\nA,4\nB,5\n", "sites.csv": "site,leveys\nFarm,47\n"}
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    visitor.open("calibration")
    visitor.choose("Observations", "My own trial")
    visitor.main.locator("input[type=file]").set_input_files([tmp_path / name for name in tables])
    visitor.main.get_by_text("recognises no 'latitude' column").wait_for()
    visitor.choose("Table", "sites.csv")
    visitor.choose("Column", "leveys")
    visitor.choose("Its role", "Latitude")
    visitor.choose("Table", "notes.csv")
    visitor.choose("It holds", "observed")
    visitor.click("Read them again")
    visitor.main.get_by_text("2 measurements in 2 seasons").wait_for()
    assert visitor.errors() == []
