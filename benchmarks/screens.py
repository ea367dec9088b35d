"""A screenshot of every view at three sizes, light and dark, with a count of what is cut off or covered in them.

`python -m benchmarks.screens DIR` keeps the screenshots, as DIR/VIEW/SIZE-THEME.png.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tiller.core.lessons.library import open_lesson

from .browser import Visitor, chromium, server
from .harness import Figure

PAGES = (
    "overview", "data", "features", "models", "compare", "counties", "explain", "forecast", "crop_model",
    "calibration", "field_soil", "transfer", "runs", "lesson",
)  # fmt: skip
SIZES = ((1366, 768), (1280, 720), (390, 844))
PHONE_WIDTH = SIZES[-1][0]
REDRAW_MS = 700
# The buttons that stand in the place of a result until they are pressed.
STARTERS = re.compile("Test without them|Run daily mode|Compare the networks|Test one model both ways")

FAULTS = """() => {
    const faults = [], main = document.querySelector('[data-testid=stMain]');
    const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    if (main.scrollWidth > main.clientWidth + 1) faults.push('the page scrolls sideways');
    for (const chart of main.querySelectorAll('.js-plotly-plot')) {
        const frame = chart.querySelector('.main-svg').getBoundingClientRect();
        const toolbar = chart.querySelector('.modebar').getBoundingClientRect();
        for (const words of chart.querySelectorAll('.infolayer [class$=title] > text, .legendtext')) {
            const box = words.getBoundingClientRect();
            const over = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top,
                                  box.bottom - frame.bottom);
            if (box.width && over > 3) faults.push(`cut off: ${words.textContent}`);
            if (box.width && meets(box, toolbar)) faults.push(`under the toolbar: ${words.textContent}`);
        }
    }
    if (/[−-]0%/.test(main.innerText)) faults.push('−0%');
    return faults;
}"""


def _views(visitor: Visitor, name: str, level: int = 0) -> Iterator[str]:
    """Click through a page's views, and through those that one of them holds."""
    controls = visitor.main.get_by_role("radiogroup", name="View")
    if controls.count() <= level:
        if (starter := visitor.main.get_by_role("button", name=STARTERS)).count():
            starter.first.click()
            visitor.settle()
            yield from _views(visitor, name, level)
        else:
            yield name
        return
    for view in controls.nth(level).get_by_role("radio").all_inner_texts():
        controls.nth(level).get_by_role("radio", name=view, exact=True).click()
        visitor.settle()
        slug = re.sub(r"\W+", "_", view.lower())
        yield from _views(visitor, f"{name}-{slug}", level + 1)


def every_view(visitor: Visitor, pages: tuple[str, ...] = PAGES) -> Iterator[str]:
    for page in pages:
        visitor.open("" if page == "overview" else page)
        yield from _views(visitor, page)
        if page == "lesson":
            yield from _lesson_steps(visitor)


def _lesson_steps(visitor: Visitor) -> Iterator[str]:
    for number in range(1, len(open_lesson().steps) + 1):
        visitor.open(f"lesson?step={number}")
        yield f"lesson-{number}-clue"
        visitor.click("Reveal")
        yield f"lesson-{number}-answer"


def photograph(visitor: Visitor, folder: Path) -> list[str]:
    """Save the view on screen, whole, in each size and theme, and return its faults."""
    page, faults = visitor.page, visitor.errors()
    folder.mkdir(parents=True, exist_ok=True)
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(REDRAW_MS)
        length = page.get_by_test_id("stMainBlockContainer").evaluate("box => box.scrollHeight")
        page.set_viewport_size({"width": width, "height": max(height, length)})
        for theme in ("dark", "light"):
            page.emulate_media(color_scheme=theme)
            page.wait_for_timeout(REDRAW_MS)
            page.screenshot(path=folder / f"{width}-{theme}.png")
        faults += [f"{width} px: {fault}" for fault in page.evaluate(FAULTS)]
    page.set_viewport_size({"width": SIZES[0][0], "height": SIZES[0][1]})
    return faults


def measure(folder: Path | None = None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home, chromium() as browser, server(Path(home)) as running:
        visitor = Visitor(browser, running.url, *SIZES[0])
        faults = {view: photograph(visitor, (folder or Path(home)) / view) for view in every_view(visitor)}
    for view, found in faults.items():
        for fault in found:
            print(f"{view}, {fault}")
    yield Figure("Views photographed", len(faults))
    yield Figure("Errors, and titles or legends cut off or covered", sum(map(len, faults.values())), at_most=0)


if __name__ == "__main__":
    print(*measure(Path(sys.argv[1])), sep="\n")
