"""What needs outside services, in Chromium. Each of them is a stand-in on this machine."""

import shutil
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks import browser as driver
from benchmarks.harness import SHARED
from tests.loopback import Boundaries, Files, Power, nuts_documents, serving
from tiller.core.data.load import load_dataset
from tiller.core.text import date_in_words

expect.set_options(timeout=driver.PATIENCE_MS / 3)
DISTRICTS = {"DEB12": "Ahrweiler", "DEB15": "Birkenfeld", "DEB3C": "Bad Dürkheim", "DEB3G": "Kusel"}


@pytest.fixture(scope="module")
def online(chromium, tmp_path_factory):
    with ExitStack() as running:
        nasa = running.enter_context(serving(Power))
        gisco = running.enter_context(serving(Boundaries))
        gisco.documents = nuts_documents(DISTRICTS, 7.01, 50.01, side=0.05)
        mirror = running.enter_context(serving(partial(Files, directory=SHARED / "downloads")))
        environment = running.enter_context(pytest.MonkeyPatch.context())
        for name, service in (("POWER", nasa), ("GISCO", gisco), ("GEOBOUNDARIES", gisco), ("EXAMPLES", mirror)):
            environment.setenv(f"TILLER_{name}_URL", service.url)
        environment.setenv("no_proxy", "127.0.0.1")
        server = running.enter_context(driver.server(tmp_path_factory.mktemp("online")))
        yield SimpleNamespace(nasa=nasa, server=server)


@pytest.fixture
def visitor(visiting, online):
    with visiting(online.server.url) as person:
        yield person


def bare_table():
    """Made-up maize yields in an office's spelling. The crop's dates put today in its fourth month, in any month."""
    sown = date.today() - timedelta(100)
    sown -= timedelta(int((sown.month, sown.day) == (2, 29)))
    harvest = sown + timedelta(150)
    this_year = sown.year if harvest.month == 1 else harvest.year
    names = ["Ahrweiler, Landkreis", "Birkenfeld, Landkreis", "Bad Duerkheim, Landkreis", "Kusel, Landkreis"]
    rows = pd.MultiIndex.from_product([names, range(this_year - 6, this_year)], names=["Kreis", "Year"]).to_frame(False)
    rows["Maize yield (dt/ha)"] = 80 + rows.index * 7 % 13
    rows["Area (ha)"] = 1000
    rows["Sowing date"], rows["Harvest date"] = sown, harvest
    return rows.to_csv(index=False).encode()


def test_a_bare_table_becomes_a_briefing_and_is_updated_a_month_on(visitor, online, tmp_path):
    nasa, home = online.nasa, online.server.home
    shutil.rmtree(home / "datasets", ignore_errors=True)  # a second try starts afresh
    nasa.lag_days, nasa.troubles = 33, [422]
    visitor.open("data")
    upload = {"name": "maize.csv", "mimeType": "text/csv", "buffer": bare_table()}
    visitor.main.locator("input[type=file]").first.set_input_files(upload)
    visitor.click("Use this dataset")
    expect(visitor.main).to_contain_text("non-commercial use only")
    visitor.click("Fetch boundaries")
    expect(visitor.main).to_contain_text("3 of 4 districts are on the map")
    expect(visitor.map().locator("path.region")).to_have_count(4)
    visitor.choose("Which is Bad Duerkheim, Landkreis?", "Bad Dürkheim")
    visitor.click("Complete my dataset")
    assert "NASA POWER refused" in visitor.errors()[0]
    visitor.click("Try again")
    expect(visitor.page).to_have_title("Compare · Tiller")

    visitor.go("Forecast")
    visitor.main.get_by_text("Briefing", exact=True).click()
    commentary = visitor.main.get_by_role("textbox", name="Commentary")
    commentary.fill("Corn borer along the Rhine.")
    commentary.blur()
    visitor.settle()
    visitor.click("Issue this forecast")
    first_day = date_in_words(date.today() - timedelta(33))
    expect(visitor.map().locator("body")).to_contain_text(first_day)
    before = load_dataset(home / "datasets" / "Maize")

    # A month on, the service has 30 more days, and Tiller's copy of its last reply has run out.
    nasa.lag_days = 3
    shutil.rmtree(home / "weather")
    nasa.asked.clear()
    visitor.open("forecast")
    visitor.click("Update")
    expect(visitor.map().locator("body")).to_contain_text(f"since that of {first_day}")
    with visitor.page.expect_download() as download:
        visitor.main.get_by_role("button", name="Download the briefing").click()
    download.value.save_as(tmp_path / "briefing.html")
    briefing = (tmp_path / "briefing.html").read_text(encoding="utf-8")
    today = date_in_words(date.today() - timedelta(3))
    for words in (today, "Corn borer along the Rhine.", "dt/ha", "from new weather", "EuroGeographics", "NASA Langley"):
        assert words in briefing
    after = load_dataset(home / "datasets" / "Maize")
    assert (after.id, len(after.weather)) == (before.id, len(before.weather) + 30 * len(DISTRICTS))
    assert min(query["start"] for query in nasa.asked) >= f"{date.today().year - 1}0101"
    assert visitor.errors() == []


def test_an_example_downloads_and_opens(visitor, shared):
    visitor.open("data")
    if (folded := visitor.main.get_by_text("Examples", exact=True)).count():
        folded.click()
        visitor.settle()
    visitor.main.get_by_role("button", name="Download", exact=True).first.click()
    expect(visitor.main).to_contain_text("Hungarian Central Statistical Office", timeout=driver.PATIENCE_MS)
    expect(visitor.main.get_by_role("button", name="In use", exact=True)).to_be_visible()
    visitor.settle()
    assert visitor.errors() == []
