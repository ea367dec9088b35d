"""Charts and maps as SVG, PDF and PNG files for print, drawn by this computer's Chrome, Chromium or Edge."""

import base64
import json
import struct
import zlib
from collections.abc import Collection, Mapping
from xml.etree import ElementTree

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from ..errors import DataError
from ..text import listed
from .browser import Page, with_page
from .embedded import layout_script
from .maps import DataMap
from .paper import DPI, FORMATS, MM_PER_INCH, TWO_COLUMNS_MM, Format
from .printed_charts import Figure, for_paper
from .printed_maps import map_svg

Printed = dict[Format, bytes]
"""The content of one figure's file in each format."""

NARROWEST_MM, WIDEST_MM = 60, 420
PNG_HEADER_BYTES = 33


def print_figures(
    figures: Mapping[str, Figure],
    formats: Collection[Format] = FORMATS,
    width_mm: float | Mapping[str, float] = TWO_COLUMNS_MM,
    note: str = "",
) -> dict[str, Printed]:
    """Charts and maps as files for print: on white, with nothing clipped, and PNG at 300 dpi.

    The browser starts once for all of them and has no network. Where there is none, this raises `NoBrowserError`,
    which is a `DataError`.

    Parameters:
        figures: Plotly figures and Tiller's maps, by name.
        formats: any of "svg", "pdf" and "png".
        width_mm: of all figures, or of each by its name. A journal's column is 90 mm, and two are 190 mm.
        note: a few words to print under each figure, such as "Simulated data".

    Returns:
        For each name, the content of its file in each format.
    """
    if not isinstance(figures, Mapping) or not all(isinstance(figure, Figure) for figure in figures.values()):
        raise DataError("Give Plotly figures or Tiller's maps by name, as in print_figures({'errors': figure}).")
    widths_mm = width_mm if isinstance(width_mm, Mapping) else dict.fromkeys(figures, width_mm)
    if not set(formats) <= set(FORMATS):
        raise DataError(f"Figures are written as {listed(FORMATS)}. Give a list of some of these.")
    if not all(NARROWEST_MM <= widths_mm.get(name, 0) <= WIDEST_MM for name in figures):
        raise DataError(f"Each figure must be {NARROWEST_MM} to {WIDEST_MM} mm wide.")

    async def print_all(page: Page) -> dict[str, Printed]:
        if any(isinstance(figure, go.Figure) for figure in figures.values()):
            await page.evaluate(f"{get_plotlyjs()}; null")
        await page.evaluate(layout_script())
        printed = {}
        for name, figure in figures.items():
            svg = await _svg(page, figure, widths_mm[name], note)
            printed[name] = await _files(page, name, svg, formats)
        return printed

    return with_page(print_all)


async def _svg(page: Page, figure: Figure, width_mm: float, note: str) -> str:
    if isinstance(figure, DataMap):
        return map_svg(figure, width_mm, note)
    chart = to_json_plotly(for_paper(figure, width_mm))
    return await page.evaluate(f"chartSvg({chart}, {width_mm}, {json.dumps(note)})")


async def _files(page: Page, name: str, svg: str, formats: Collection[Format]) -> Printed:
    size = ElementTree.fromstring(svg).attrib
    width_in, height_in = (float(size[side].removesuffix("mm")) / MM_PER_INCH for side in ("width", "height"))
    printed: Printed = {}
    if "svg" in formats:
        printed["svg"] = svg.encode()
    if "pdf" in formats:
        await page.evaluate(f"showAlone({json.dumps(svg)}, {json.dumps(name)})")
        no_margins = {f"margin{side}": 0 for side in ("Top", "Bottom", "Left", "Right")}
        answer = await page.send("Page.printToPDF", paperWidth=width_in, paperHeight=height_in, **no_margins)
        printed["pdf"] = base64.b64decode(answer["data"])
    if "png" in formats:
        encoded = await page.evaluate(f"pngOf({json.dumps(svg)}, {round(width_in * DPI)}, {round(height_in * DPI)})")
        printed["png"] = _with_resolution(base64.b64decode(encoded))
    return printed


def _with_resolution(png: bytes) -> bytes:
    """The PNG with a pHYs chunk after its header, from which a word processor takes its printed size."""
    pixels_per_metre = round(DPI / MM_PER_INCH * 1000)
    content = struct.pack(">IIB", pixels_per_metre, pixels_per_metre, 1)
    chunk = struct.pack(">I", len(content)) + b"pHYs" + content + struct.pack(">I", zlib.crc32(b"pHYs" + content))
    return png[:PNG_HEADER_BYTES] + chunk + png[PNG_HEADER_BYTES:]
