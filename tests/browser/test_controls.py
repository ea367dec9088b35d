"""Controls whose faults only a browser shows, used as by someone who changes their mind and clicks twice."""

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS
from benchmarks.screens import FAULTS

expect.set_options(timeout=PATIENCE_MS / 3)


def test_the_first_screen_has_a_chart_a_map_and_the_ways_in(visitor):
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    visitor.open()
    shown = [visitor.main.locator(".js-plotly-plot"), visitor.main.locator("iframe")]
    shown += [visitor.main.get_by_role("button", name=way) for way in ("An outlook", "A study", "A class", "real data")]
    for part in shown:
        expect(part).to_be_in_viewport(ratio=1)
    words = visitor.main.inner_text()
    assert words.index("APSIM-ML is") < words.index("APSIM-ML cuts")
    picker, menu = (visitor.page.locator(part) for part in (".st-key-dataset-picker", "[data-testid=stSidebarNav]"))
    assert picker.bounding_box()["y"] < menu.bounding_box()["y"]

    observed = visitor.main.locator(".scatterlayer .js-line").last
    expect(observed).to_have_css("stroke", "rgb(30, 38, 33)")
    visitor.page.emulate_media(color_scheme="dark")
    expect(observed).to_have_css("stroke", "rgb(233, 236, 230)")

    visitor.go("Models")
    visitor.page.set_viewport_size({"width": 390, "height": 844})
    visitor.page.wait_for_timeout(1500)
    assert visitor.page.evaluate(FAULTS) == []


def test_a_county_can_be_clicked_again_and_the_table_downloads_as_it_is_sorted(visitor):
    visitor.open("counties")
    picked = visitor.main.locator("[class*=st-key-ask-county][data-stale=false]").get_by_role("combobox")
    county = visitor.map().locator("path.region").nth(5)
    county.dispatch_event("mouseover")
    name = visitor.map().locator(".leaflet-tooltip b").inner_text()
    for _ in range(2):
        county.dispatch_event("click")
        expect(picked).to_have_value(name)
        visitor.settle()
        visitor.choose("County", "Baoji")
        expect(picked).to_have_value("Baoji")

    table = visitor.main.locator("[class*=st-key-table-scores][data-stale=false] .dvn-scroller")
    for descending, arrow in ((False, "↑"), (True, "↓"), (False, "↑")):
        table.click(position={"x": 30, "y": 17})
        expect(visitor.main.locator("[class*=st-key-table-scores] th").first).to_have_text(f"{arrow} County")
        visitor.settle()
        with visitor.page.expect_download() as download:
            visitor.main.get_by_role("button", name="Download table").first.click()
        names = pd.read_csv(download.value.path())["name"].tolist()
        assert names == sorted(names, key=lambda name: name.replace("ü", "u"), reverse=descending)
    right_edge = table.bounding_box()["width"]  # where the last column has its menu
    table.hover(position={"x": right_edge - 50, "y": 17})
    table.click(position={"x": right_edge - 18, "y": 17})
    expect(visitor.page.get_by_role("menuitem", name="Hide column")).to_be_visible()
    expect(visitor.page.get_by_role("menuitem", name="Sort")).to_have_count(0)


def test_going_back_during_a_run_holds_on_every_page(visitor):
    visitor.open("models")
    visitor.click("Published: APSIM-ML")
    visitor.main.get_by_role("button", name="Test the models with my settings").click()
    expect(visitor.page.get_by_test_id("stSidebar").get_by_role("button", name="Cancel")).to_be_visible()
    visitor.page.wait_for_timeout(1200)  # the job is now being polled
    visitor.click("Go back to the usual settings")
    for page in ("Compare", "Models"):
        visitor.go(page)
        expect(visitor.main.locator(".js-plotly-plot").first).to_be_visible()
        expect(visitor.main).not_to_contain_text("Changed from the usual")


def test_two_clicks_delete_one_run(visitor):
    for year, name in ((2017, "First"), (2018, "Second")):
        visitor.open(f'compare?dataset=example:loess&settings={{"models":["ridge"],"first_test_year":{year}}}')
        visitor.go("Runs")
        if name == "Second":
            rows = visitor.main.locator("[class*=st-key-runs-] .dvn-scroller")
            for row in (1, 0):  # tick the newest, and untick the kept one
                rows.click(position={"x": 15, "y": 52 + 35 * row})
                visitor.settle()
        visitor.main.get_by_label("Name", exact=True).fill(name)
        visitor.click("Keep this run")
    visitor.click("Delete")
    dialog = visitor.page.get_by_role("dialog")
    expect(dialog).to_contain_text("“Second” will be deleted")
    dialog.get_by_role("button", name="for good").click(click_count=2, delay=150)
    expect(visitor.page.get_by_test_id("stToast")).to_contain_text("Deleted the run “Second”")
    expect(dialog).to_have_count(0)
    visitor.open("runs")
    expect(visitor.main.get_by_role("heading", name="First")).to_be_visible()
    assert visitor.errors() == []
