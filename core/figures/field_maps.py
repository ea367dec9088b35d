"""Maps of a field's grid, drawn as one picture so that a million cells cost no more than a thousand."""

from dataclasses import dataclass

import folium
import numpy as np
import pandas as pd
from folium.raster_layers import ImageOverlay
from folium.template import Template

from ..field.labels import in_sentence
from ..field.result import LOW_YIELD_PROPERTY, LOW_YIELD_SIDE, FieldResult, error_column
from ..field.survey import YIELD
from ..geo import METRES_PER_DEGREE
from .maps import DataMap, base_map
from .scales import Classes, Gradient, Scale, escaped
from .theme import DIVERGING, PALETTE

PIXELS = 600
HOVER_STEP = 4
"""One pixel in four each way carries a value for the pointer."""
MOST_CLASSES = 7
LEGEND_ROOM = 0.12
NOTHING, OTHER = "No clear shortfall", "Another property"
NOTHING_COLOUR = "#E4E6E2"
ERROR_STOPS = DIVERGING[2::-1]


class _Pointer(folium.MacroElement):
    """A tooltip with the value under the pointer, and a scale bar."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        (function (map, codes, labels, box) {
            L.control.scale({position: "bottomright", imperial: false}).addTo(map);
            var legend = map.getContainer().querySelector(".legend");
            if ({{ this.has_classes|tojson }}) {  // side by side, so that the list does not cover the field
                legend.style.cssText += ";display:flex;flex-wrap:wrap;column-gap:10px;margin-right:110px";
            }
            var tip = L.tooltip({direction: "top"});
            map.on("mousemove", function (event) {
                var row = codes[Math.floor(codes.length * (box[3] - event.latlng.lat) / (box[3] - box[1]))] || [];
                var label = labels[row[Math.floor(row.length * (event.latlng.lng - box[0]) / (box[2] - box[0]))]];
                if (label) tip.setLatLng(event.latlng).setContent(label).addTo(map); else tip.remove();
            });
            map.on("mouseout", function () { tip.remove(); });
        })({{ this._parent.get_name() }}, {{ this.codes|tojson }}, {{ this.labels|tojson }}, {{ this.box|tojson }});
        {% endmacro %}
    """)

    def __init__(self, codes: np.ndarray, labels: list[str], box: list[float], has_classes: bool) -> None:
        super().__init__()
        self.codes, self.labels, self.box, self.has_classes = codes.tolist(), labels, box, has_classes


@dataclass(frozen=True)
class _Raster:
    cell: np.ndarray
    """The grid's row under each pixel, north up, or −1 outside the field."""
    box: list[float]
    """West, south, east and north."""


def _raster(result: FieldResult) -> _Raster:
    """A UTM grid is turned a little against north, so pixels look their cell up. A local grid lies on the equator."""
    xy = result.grid[["x", "y"]].to_numpy()
    index = np.rint((xy - xy.min(axis=0)) / result.cell_m).astype(int)
    degrees = result.grid[["lon", "lat"]].to_numpy() if result.crs else (xy - xy.min(axis=0)) / METRES_PER_DEGREE
    per_metre = np.array([1 / np.cos(np.radians(degrees[0, 1])), 1]) / METRES_PER_DEGREE
    low, high = degrees.min(axis=0) - result.cell_m * per_metre, degrees.max(axis=0) + result.cell_m * per_metre
    sides_m = (high - low) / per_metre
    width, height = HOVER_STEP * np.ceil(PIXELS / HOVER_STEP * sides_m / sides_m.max()).astype(int)

    shares = np.column_stack([(degrees - low) / (high - low), np.ones(len(xy))])
    east, north, offset = np.linalg.lstsq(shares, index)[0]
    across, down = (np.arange(width) + 0.5) / width, 1 - (np.arange(height) + 0.5) / height
    pixels = np.rint(across[None, :, None] * east + down[:, None, None] * north + offset).astype(int)
    lookup = np.full(index.max(axis=0) + 2, -1, dtype=np.int32)
    lookup[tuple(index.T)] = np.arange(len(xy))
    column, row = (np.clip(pixels[..., axis], -1, lookup.shape[axis] - 1) for axis in (0, 1))
    return _Raster(lookup[column, row], [*low.tolist(), *high.tolist()])


def _grid_map(result: FieldResult, values: pd.Series, rgba: np.ndarray, scale: Scale, tiles: bool) -> DataMap:
    raster = _raster(result)
    west, south, east, north = raster.box
    picture = np.vstack([rgba, np.zeros(4, dtype=np.uint8)])[raster.cell]
    chart = base_map((west, south - LEGEND_ROOM * (north - south), east, north), scale, tiles=tiles)
    overlay = ImageOverlay(picture, [[south, west], [north, east]], opacity=0.8 if tiles else 1)
    overlay.add_to(chart)
    chart.box, chart.picture_url = raster.box, overlay.url

    hovered = raster.cell[HOVER_STEP // 2 :: HOVER_STEP, HOVER_STEP // 2 :: HOVER_STEP]
    shown = values.reindex(hovered.ravel())
    if isinstance(scale, Gradient):
        shown = shown.round(2 - int(np.floor(np.log10(scale.high - scale.low))))
    codes, distinct = pd.factorize(shown)
    labels = [escaped(scale.label(value)) for value in distinct]
    _Pointer(codes.reshape(hovered.shape), labels, raster.box, isinstance(scale, Classes)).add_to(chart)
    return chart


def layer_map(result: FieldResult, layer: str, tiles: bool = False) -> DataMap:
    values = result.grid[layer]
    scale = _gradient(result, layer, values, result.variable(layer).title)
    return _grid_map(result, values, scale.rgba(values), scale, tiles)


def error_map(result: FieldResult, layer: str, tiles: bool = False) -> DataMap:
    """The kriging standard deviation: least at the samples, most far from them."""
    values, unit = result.grid[error_column(layer)], result.variable(layer).unit
    scale = Gradient("Kriging error" + (f" ({unit})" if unit else ""), 0, float(values.max()), ERROR_STOPS)
    return _grid_map(result, values, scale.rgba(values), scale, tiles)


def _gradient(result: FieldResult, layer: str, values: pd.Series, title: str) -> Gradient:
    """A flat map is set in the middle of its samples' range."""
    if values.max() > values.min():
        return Gradient.over(values, title).covering(values)
    spread = float(result.statistics.set_index("layer").loc[layer, "sd"])
    return Gradient(title, values.mean() - spread, values.mean() + spread)


def low_yield_classes(result: FieldResult) -> pd.Series:
    """For each cell, words such as "Low organic carbon"."""
    names = {name: in_sentence(name) for name in result.layers["layer"] if name != YIELD}
    words = result.grid[LOW_YIELD_SIDE].str.capitalize() + " " + result.grid[LOW_YIELD_PROPERTY].map(names)
    return words.fillna(NOTHING)


def low_yield_map(result: FieldResult, tiles: bool = False) -> DataMap:
    classes = low_yield_classes(result)
    common = classes[classes != NOTHING].value_counts().index
    palette = dict(zip(common[:MOST_CLASSES], PALETTE, strict=False))
    palette |= ({OTHER: PALETTE[-1]} if len(common) > MOST_CLASSES else {}) | {NOTHING: NOTHING_COLOUR}
    codes, distinct = pd.factorize(classes)
    colours = np.array([[*bytes.fromhex(palette.get(name, PALETTE[-1])[1:]), 255] for name in distinct], dtype=np.uint8)
    return _grid_map(result, classes, colours[codes], Classes("Tied to low yield", palette), tiles)
