"""The Forecast page and its printed briefing, in Chromium."""

import re

from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS

expect.set_options(timeout=PATIENCE_MS / 3)


def download(visitor, button, path):
    with visitor.page.expect_download() as started:
        visitor.main.get_by_role("button", name=button).click()
    started.value.save_as(path)
    return path


def test_from_a_replay_and_a_scenario_to_an_issued_briefing(visitor, tmp_path):
    visitor.open("forecast?dataset=example:loess")
    expect(visitor.main).to_contain_text("The 2018 wheat harvest is forecast at")
    expect(visitor.main).to_contain_text("This is a replay")
    expect(visitor.map().locator("path.region")).to_have_count(22)

    visitor.main.get_by_text("Scenarios", exact=True).click()
    expect(visitor.main).to_contain_text("outside the training range")
    expect(visitor.main.get_by_placeholder("Now: 409")).to_be_visible()
    visitor.choose("Irrigation", "Fully irrigated")
    expect(visitor.main).to_contain_text("(irrigated, +2 °C) the expected yield rises")
    expect(visitor.main).to_contain_text("not calibrated")

    visitor.main.get_by_text("Briefing", exact=True).click()
    visitor.main.get_by_role("button", name="Cancel").click()  # the replay of earlier seasons, which is slow
    expect(visitor.main.get_by_role("button", name="Replay earlier seasons")).to_be_visible()
    visitor.main.get_by_role("textbox", name="Commentary").fill("Rust in the <b>south</b>.")
    page = download(visitor, "Download the briefing", tmp_path / "briefing.html").read_text(encoding="utf-8")
    visitor.main.get_by_role("button", name="Issue this forecast").click()
    expect(visitor.main.get_by_role("button", name="Issue it again")).to_be_visible()
    assert visitor.errors() == []

    visitor.page.set_content(page)
    expect(visitor.page.locator("body")).to_contain_text("Rust in the <b>south</b>.")
    assert len(re.findall(rb"/Type\s*/Page\b", visitor.page.pdf(prefer_css_page_size=True))) <= 3
    assert visitor.outside == []
