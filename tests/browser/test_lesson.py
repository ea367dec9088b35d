"""The lesson on a projector, and its link on a student's phone, in Chromium."""

from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS, Visitor
from tiller.core.lessons.library import open_lesson

expect.set_options(timeout=PATIENCE_MS / 3)

STEPS = open_lesson().steps
SCROLLS = """() => ['html', '[data-testid=stMain]', '[class*=lesson-body]', '.st-key-lesson-panel'].filter(name => {
    const box = document.querySelector(name);
    return box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
})"""


def figure_is_in_view(person):
    figure = person.main.locator(".st-key-lesson-figure").locator(".main-svg, img").first
    figure.wait_for()
    box, window = figure.bounding_box(), person.page.viewport_size
    return box["height"] > 280 and box["y"] > 0 and box["y"] + box["height"] <= window["height"]


def test_no_step_scrolls_and_the_link_brings_a_phone_to_the_same_one(visitor, chromium, server):
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    visitor.open("lesson")
    visitor.click("Start the lesson")
    for step in STEPS:
        expect(visitor.main.locator("h1")).to_have_text(step.title)
        expect(visitor.main.get_by_role("button", name="Reveal")).to_be_visible(timeout=PATIENCE_MS)
        assert figure_is_in_view(visitor) and visitor.page.evaluate(SCROLLS) == [], step.title
        visitor.click("Reveal")
        assert figure_is_in_view(visitor) and visitor.page.evaluate(SCROLLS) == [], step.title
        assert step.notes[:30] not in visitor.main.inner_text()
        visitor.click("Back" if step is STEPS[-1] else "Next")

    visitor.click("Invite the class")
    dialog = visitor.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Phones cannot reach this address")
    link = dialog.get_by_test_id("stCode").inner_text().strip()
    assert len(link) < 55

    student = Visitor(chromium, server.url, 390, 664, is_mobile=True, has_touch=True)
    student.open(link.removeprefix(f"{server.url}/"))
    expect(student.main.locator("h1")).to_have_text(STEPS[-2].title)
    assert figure_is_in_view(student)
    expect(student.main.get_by_role("button", name="Notes")).to_have_count(0)
    student.main.get_by_text("The east").tap()
    student.click("Reveal")
    student.page.reload()
    expect(student.main).to_contain_text("You guessed right")
    assert student.errors() == visitor.errors() == student.outside == []
    student.page.context.close()
