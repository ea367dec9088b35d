from datetime import date
from functools import partial

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driver
from tests.loopback import Files, Power, serving
from tiller.core.data.load import load_dataset


@pytest.fixture
def online(chromium, shared, tmp_path, monkeypatch):
    """A visitor at a dashboard that offers two counties with no weather, and whose downloads come from this machine."""
    years = range(date.today().year - 9, date.today().year)
    rows = [f"{place},{year},{4 + year % 3}" for place in ("Ash,47,19", "Beech,46,18") for year in years]
    (tmp_path / "data").mkdir()
    (tmp_path / "data/trees.csv").write_text("\n".join(["region,lat,lon,year,yield_t_ha", *rows]), encoding="utf-8")
    with serving(Power) as nasa, serving(partial(Files, directory=shared / "downloads")) as mirror:
        monkeypatch.setenv("TILLER_POWER_URL", nasa.url)
        monkeypatch.setenv("TILLER_EXAMPLES_URL", mirror.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with driver.server(tmp_path / "home", "--data", tmp_path / "data") as server:
            visitor = driver.Visitor(chromium, server.url)
            yield visitor, nasa, server.home
            visitor.page.context.close()


def test_get_weather_then_download_an_example(online):
    visitor, nasa, home = online
    nasa.troubles = [422]
    visitor.open("data?dataset=offered:trees.csv")
    visitor.click("Complete my dataset")
    assert "NASA POWER refused" in visitor.errors()[0]
    visitor.click("Try again")
    expect(visitor.page).to_have_title("Compare · Tiller", timeout=driver.PATIENCE_MS)
    assert load_dataset(home / "datasets/Trees").weather["region"].nunique() == 2

    visitor.go("Data")
    visitor.main.get_by_text("Examples", exact=True).click()  # they have folded away
    visitor.settle()
    visitor.main.get_by_role("button", name="Download", exact=True).first.click()
    expect(visitor.main.get_by_role("button", name="In use")).to_be_visible(timeout=driver.PATIENCE_MS)
    expect(visitor.main).to_contain_text("Hungarian Central Statistical Office", timeout=driver.PATIENCE_MS)
    visitor.settle()
    assert visitor.errors() == visitor.outside == []
