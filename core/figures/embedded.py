"""Figures inside an HTML page that needs no network, looking as they do in print."""

import base64
import html
from importlib.resources import files

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from .maps import DataMap
from .printed_charts import Figure, for_paper
from .printed_maps import map_svg


def layout_script() -> str:
    """The JavaScript that lays charts out for paper."""
    return files(__package__).joinpath("printing.js").read_text(encoding="utf-8")


def svg_html(svg: bytes, description: str) -> str:
    """An image element. Unlike inline SVG, a reader can save or copy it."""
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img src="{address}" alt="{html.escape(description)}" style="max-width:100%">'


def figure_html(figure: Figure, width_mm: float, description: str) -> str:
    """An image element, with no need of a browser here. A page with a chart must end with `drawing_scripts()`."""
    if isinstance(figure, DataMap):
        return svg_html(map_svg(figure, width_mm).encode(), description)
    chart = html.escape(to_json_plotly(for_paper(figure, width_mm)))
    style = 'style="max-width:100%"'
    return f'<img data-chart="{chart}" data-width-mm="{width_mm}" alt="{html.escape(description)}" {style}>'


def drawing_scripts() -> str:
    """Plotly itself, about 5 MB, and the call that has the reader's browser draw each chart of `figure_html`."""
    return f"<script>{get_plotlyjs()}</script><script>{layout_script()}\ndrawImages();</script>"


def figure_page(figure: Figure, width_mm: float, name: str, note: str = "") -> bytes:
    """A page of one figure, with a `note` under it."""
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{html.escape(name)}</title>'
    body = f'<body style="background:white">{figure_html(figure, width_mm, name)}<p>{html.escape(note)}</p>'
    scripts = "" if isinstance(figure, DataMap) else drawing_scripts()
    return f"{head}{body}{scripts}</body></html>".encode()
