import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pytest import approx

from tests.loopback import Files, serving
from tests.panels import panel
from tiller.core.errors import DataError
from tiller.core.figures import theme
from tiller.core.figures.browser import NoBrowserError, with_page
from tiller.core.figures.maps import region_map
from tiller.core.figures.printed_maps import map_svg
from tiller.core.figures.printing import print_figures
from tiller.core.figures.scales import Classes, Gradient

SERIES = [f"Series {number}, whose name <b>is</b> longer than any legend of one column can hold" for number in range(9)]
ROWS = ["Modelled_extractable_soil_water_at_flowering_of_the_year_before & more", "Győr-Moson-Sopron"]
CLASSES = {f"Class {number} of a wide & wordy scale": colour for number, colour in enumerate(theme.PALETTE)}
CLASSES["Water sufficiency, modelled from the sowing until the start of flowering, and then on"] = "#000000"


def crowded_chart():
    chart = theme.figure("A title of the horizontal axis that is far too long for one column (t/ha)", height=240)
    for number, name in enumerate(SERIES):
        chart.add_bar(x=[number, 1], y=[theme.text(row) for row in ROWS], orientation="h", name=theme.text(name))
    return chart


def crowded_map():
    return region_map(panel(), pd.Series({"R000": next(iter(CLASSES))}), Classes("Kinds", CLASSES), marked=["R001"])


@pytest.fixture(scope="module")
def printed(own_browser):
    return print_figures({"chart": crowded_chart(), "map": crowded_map()}, width_mm=90, note="Simulated data")


def letters_in(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return "".join(piece for text in texts for piece in text.itertext()).replace(" ", "")


@pytest.mark.parametrize("name", ["chart", "map"])
def test_each_format_is_one_column_wide_and_white(printed, name):
    files = printed[name]
    picture = Image.open(io.BytesIO(files["png"]))
    assert picture.width == 1063 and picture.info["dpi"] == approx((300, 300), abs=0.01)
    pixels = np.asarray(picture.convert("RGBA"))
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()  # so no ink is cut by an edge
    assert pixels[..., :3].min() < 50
    assert ElementTree.fromstring(files["svg"]).get("width") == "90mm"
    pages = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", files["pdf"])
    assert [tuple(map(float, page)) for page in pages] == [approx((255.1, picture.height * 72 / 300), abs=1.5)]


@pytest.mark.parametrize(
    ("name", "words"), [("chart", [*SERIES, *ROWS]), ("map", [*CLASSES, "No value", "R001", "km"])]
)
def test_every_name_is_there_whole_and_as_it_was_written(printed, name, words):
    letters = letters_in(printed[name]["svg"])
    assert [each for each in [*words, "Simulated data"] if each.replace(" ", "") not in letters] == []


def test_no_word_is_outside_the_figure_or_on_another_and_the_browser_has_no_network(printed, tmp_path):
    faults = """(svg => {
        document.body.innerHTML = svg;
        const frame = document.querySelector("svg").getBoundingClientRect();
        const words = [...document.querySelectorAll("text")].filter(text => text.textContent);
        const meets = (a, b) =>
            a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
        return words.filter(text => {
            const box = text.getBoundingClientRect();
            return box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom
                || words.some(other => other !== text && meets(box, other.getBoundingClientRect()));
        }).map(text => text.textContent);
    })"""

    async def look(page):
        found = [await page.evaluate(f"{faults}({json.dumps(files['svg'].decode())})") for files in printed.values()]
        return found, await page.send("Page.navigate", url=server.url)

    with serving(lambda *request: Files(*request, directory=tmp_path)) as server:
        found, visit = with_page(look)
    assert found == [[], []]
    assert visit["errorText"] == "net::ERR_NAME_NOT_RESOLVED"


def test_a_colour_bar_says_where_values_go_beyond_it():
    values = pd.Series({"R000": -3.0, "R001": 0.5})
    svg = map_svg(region_map(panel(), values, Gradient("R²", -1, 1)), 190)
    assert "≤−1.00" in letters_in(svg) and "≥" not in svg


def test_the_scale_bar_is_true():
    dataset = panel(regions=2)
    svg = map_svg(region_map(dataset, pd.Series(dtype=float), Gradient("Yield", 0, 1)), 190)
    tops = [min(map(float, re.findall(r",([\d.]+)", path))) for path in re.findall(r'd="([^"]+Z)"', svg)]
    km_a_pixel = 111.2 * np.ptp(dataset.regions["lat"]) / np.ptp(tops)
    left, right = map(float, re.search(r'd="M([\d.]+),[\d.]+v5H([\d.]+)', svg).groups())
    assert (right - left) * km_a_pixel == approx(float(re.search(r">(\d+) km<", svg)[1]), rel=0.01)


def test_without_a_browser_or_with_a_broken_one_the_error_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr("choreographer.browsers.chromium.get_chrome_download_path", lambda mkdir: None)
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "browser"))
    with pytest.raises(NoBrowserError, match="none was found"):
        print_figures({"chart": crowded_chart()})
    (tmp_path / "browser").write_text("not a program")
    with pytest.raises(NoBrowserError, match="did not start"):
        print_figures({"chart": crowded_chart()})


@pytest.mark.parametrize(
    ("figures", "options", "words"),
    [
        ({}, {"formats": ["jpg"]}, "svg, pdf and png"),
        ({"a": theme.figure()}, {"width_mm": 3.5}, "mm wide"),
        ({"a": theme.figure()}, {"width_mm": {"b": 90}}, "mm wide"),
        (theme.figure(), {}, "by name"),
        ({"a": "leaderboard"}, {}, "by name"),
    ],
)
def test_bad_arguments_are_refused(figures, options, words):
    with pytest.raises(DataError, match=words):
        print_figures(figures, **options)
