"""The month-to-month life of a forecast: Update, issues, and several crops."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

import tiller as package
from tests.loopback import Power, climate, serving
from tests.panels import panel
from tiller.core.data.belongings import Belongings
from tiller.core.data.store import save_crops
from tiller.core.forecast.issues import IssueStore


@pytest.fixture
def nasa(monkeypatch):
    with serving(Power) as server:
        monkeypatch.setenv("TILLER_POWER_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


def sown_a_while_ago():
    """Maize, which needs no crop model, in the third month of its season, with weather until a month ago."""
    today = date.today()
    sown = pd.Timestamp(today - timedelta(70))
    sown -= pd.Timedelta(days=int((sown.month, sown.day) == (2, 29)))
    harvest = sown + pd.Timedelta(days=150)
    year = sown.year if sown.month <= 8 and harvest.month == 1 else harvest.year
    made_up = panel(regions=2, years=6, decoys=0)
    yields = made_up.yields.drop(columns="spring_rain_mm").assign(year=lambda rows: rows["year"] - 2006 + year)
    regions = made_up.regions.assign(lat=47.0, sowing_date=sown, harvest_date=harvest)
    days = climate(47, f"{year - 7}-01-01", today - timedelta(30))
    weather = pd.concat([days.assign(region=region) for region in regions["region"]], ignore_index=True)
    return replace(made_up, yields=yields, regions=regions, weather=weather, crop="maize"), year


def test_update_fetches_forecasts_and_opens_the_briefing_with_her_words_kept(dashboard, nasa):
    dataset, year = sown_a_while_ago()
    page = dashboard(dataset).open("forecast")
    assert (page.widget("Harvest").value, page.errors()) == (year, [])
    page.set("Chance of a yield under (t/ha)", 3.5).set("View", "Briefing").set("Commentary", "Rust in the south.")
    page.click("Issue this forecast").set("View", "Issues")

    page.click("Update")
    assert page.errors() == [] and nasa.asked
    assert (page.widget("View").value, page.widget("Harvest").value) == ("Briefing", year)
    assert page.screen.date_input[0].value >= date.today() - timedelta(4)
    assert page.widget("Commentary").value == "Rust in the south."
    page.set("View", "Issues").click("Issue this forecast")
    assert f"The {year} harvest has 2 issues" in page.text() and page.charts() == ["issues"]
    saved = package.load_dataset(next(page.workspace.folder.parent.glob("data/*")))
    store = IssueStore(Belongings(saved.id, page.workspace))
    briefing = store.file(store.every()[-1], "html").decode()
    assert all(words in briefing for words in ("less than 3.5", "since that of", "Rust in the south."))

    page.screen_after_click("Delete")
    page.confirm()
    (left,) = store.every()
    assert left.day == date.today() - timedelta(30)


def test_the_command_updates_forecasts_and_issues_in_one_step(tiller, nasa, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "/nonexistent")
    package.save_dataset(sown_a_while_ago()[0], tmp_path / "maize")
    done = tiller("forecast", tmp_path / "maize", "--update", "--issue", "--out", tmp_path / "out")
    assert done.code == 0 and "figures are left out" in done.err and (tmp_path / "out" / "briefing.docx").is_file()
    (day,) = package.issued_forecasts(package.load_dataset(tmp_path / "maize"))["day"]
    assert day >= date.today() - timedelta(4)


def test_the_bulletin_is_in_the_owners_unit(dashboard):
    page = dashboard(replace(panel(regions=2, years=4), unit="dt/ha")).open("forecast")
    page.set("Chance of a yield under (dt/ha)", 35.0)
    assert page.errors() == [] and "less than 3.50 t/ha" in page.text()
    table = next(frame.value for frame in page.screen.dataframe if "predicted" in frame.value)
    assert list(table["predicted (dt/ha)"]) == pytest.approx(list(10 * table["predicted"]))
    assert any("Chance under 35.0 dt/ha" in frame.proto.columns for frame in page.screen.dataframe)
    page.set("View", "Issues").click("Issue this forecast")
    (issued,) = page.screen.dataframe[0].value["predicted (dt/ha)"]
    assert issued == pytest.approx(table["predicted (dt/ha)"].iloc[0], abs=0.01)


def test_the_crops_of_one_table_get_one_summary(dashboard, tiller, tmp_path):
    rows = panel(regions=2, years=4).yields[["region", "year", "yield_t_ha"]].assign(area_ha=100)
    both = pd.concat([rows.assign(crop="wheat"), rows.assign(crop="barley", yield_t_ha=rows["yield_t_ha"] / 2)])
    both.to_csv(tmp_path / "crops.csv", index=False)
    assert tiller("read", tmp_path / "crops.csv", "--crop", "all", "--save", tmp_path / "crops").code == 0
    one = sorted((tmp_path / "crops").glob("[!.]*"))[0]

    assert tiller("forecast", one, "--year", 2004, "--all-crops", "--out", tmp_path / "out").code == 0
    summary = pd.read_csv(tmp_path / "out" / "summary.csv", index_col="crop")
    assert summary.loc["barley", "production_t"] == pytest.approx(summary.loc["wheat", "production_t"] / 2, rel=0.02)
    assert (tmp_path / "out" / "barley" / "briefing.html").is_file()
    in_python = package.crop_summary(one, year=2004).table.set_index("crop")
    assert in_python["predicted"].to_dict() == pytest.approx(summary["predicted"].to_dict())

    page = dashboard(one).open("forecast").set("View", "All crops")
    assert page.errors() == [] and "barley is forecast" in page.text().lower()
    assert "wheat is forecast" in page.text().lower()


def test_a_crop_whose_forecast_fails_leaves_the_others_their_summary(dashboard, tmp_path):
    wheat = panel(regions=2, years=4)
    too_new = replace(wheat, crop="barley", id="barley", yields=wheat.yields.query("year == year.max()"))
    folders = save_crops([wheat, too_new, replace(wheat, crop="rye", id="rye")], tmp_path / "crops")
    page = dashboard(folders[0])
    Belongings("rye", page.workspace).keep_settings(package.EvaluationSettings(features={"include": ["gone"]}))
    page.store(**{"forecast-view": "All crops"})
    shown = page.open("forecast").text().lower()
    assert all(words in shown for words in ("wheat is forecast", "barley has no forecast", "rye has no forecast"))
