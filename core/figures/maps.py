"""Folium maps that draw with no internet: Leaflet travels inside the map, and there are no tiles unless asked for."""

import base64
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, unquote

import folium
import numpy as np
import pandas as pd
import shapely
from folium.template import Template

from ..data.antimeridian import side_by_side
from ..data.dataset import Dataset
from ..errors import DataError
from .scales import NO_VALUE, Gradient, Scale, escaped, swatch

# Outlines are simplified to this share of the map's width, which is less than a pixel.
DETAIL = 1 / 1500
MOST_SHAPES_AS_SVG = 500


@cache
def _inline(name: str, media_type: str) -> str:
    content = (files("xstatic.pkg.leaflet") / "data" / name).read_bytes()
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@dataclass(frozen=True)
class Outline:
    """One region on a map: a polygon or a point, in degrees."""

    name: str
    shape: shapely.Geometry
    fill: str
    marked: bool


class DataMap(folium.Map):
    """A folium map that keeps what it shows, so that `printed_maps` can draw the same on paper."""

    box: Sequence[float]
    """West, south, east and north of the data, in degrees."""
    scale: Scale
    grey: str
    """What grey means, if anything is grey."""
    outlines: Sequence[Outline] = ()
    picture_url: str = ""
    """A PNG that fills the box, as a data URL."""


class _Frame(folium.MacroElement):
    """The legend, a see-through background, and a view that fits the data whenever the map changes size."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        (function (map) {
            var legend = L.control({position: "bottomleft"});
            legend.onAdd = function () {
                var box = L.DomUtil.create("div", "legend");
                box.style.cssText = "background:#fffffff0;color:#222;padding:5px 9px;border-radius:6px;font:13px/1.4 sans-serif";
                box.innerHTML = {{ this.legend|tojson }};
                return box;
            };
            legend.addTo(map);
            map.getContainer().style.background = "rgba(128, 128, 128, 0.08)";
            map.getContainer().style.borderRadius = "8px";
            function fit() { map.fitBounds({{ this.corners|tojson }}, {paddingTopLeft: [12, 12], paddingBottomRight: [12, 64]}); }
            map.on("resize", fit);
            fit();
        })({{ this._parent.get_name() }});
        {% endmacro %}
    """)  # noqa: E501

    def __init__(self, corners: list[list[float]], legend: str) -> None:
        super().__init__()
        self.corners, self.legend = corners, legend


class _Regions(folium.MacroElement):
    """GeoJSON whose features carry their own style and tooltip. It is passed as text: thousands of counties
    render several times faster than through `folium.GeoJson`."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        var {{ this.get_name() }} = L.geoJson({{ this.features }}, {
            style: function (feature) {
                var marked = feature.properties.marked;
                return {fillColor: feature.properties.fill, fillOpacity: {{ this.opacity }}, className: "region",
                        color: marked ? "#D55E00" : "#5c625e", weight: marked ? 3 : {{ this.line_width }}};
            },
            pointToLayer: function (feature, place) { return L.circleMarker(place, {radius: 9}); },
            onEachFeature: function (feature, layer) { layer.bindTooltip(feature.properties.tip, {sticky: true}); }
        }).addTo({{ this._parent.get_name() }});
        {% endmacro %}
    """)

    def __init__(self, features: list[str], opacity: float) -> None:
        super().__init__()
        self.features, self.opacity = f"[{','.join(features)}]", opacity
        self.line_width = 0.8 if len(features) <= MOST_SHAPES_AS_SVG else 0.2


def base_map(bounds: Sequence[float], scale: Scale, *, tiles: bool = False, grey: str = "", **options: Any) -> DataMap:
    """An empty map of (west, south, east, north) with a legend, which says what `grey` means if that is given.

    `options` go to `folium.Map`, such as `crs`.
    """
    west, south, east, north = map(float, bounds)
    chart = DataMap(
        tiles="OpenStreetMap" if tiles else None,
        zoom_snap=0.1,
        scroll_wheel_zoom=False,
        attribution_control=tiles,
        **options,
    )
    chart.box, chart.scale, chart.grey = (west, south, east, north), scale, grey
    chart.default_js = [("leaflet", _inline("leaflet.js", "text/javascript"))]
    chart.default_css = [("leaflet_css", _inline("leaflet.css", "text/css"))]
    legend = scale.legend() + (swatch(grey, NO_VALUE) if grey else "")
    _Frame([[south, west], [north, east]], legend).add_to(chart)
    return chart


def region_shapes(dataset: Dataset) -> pd.Series:
    """Each region's polygon, or its point where it has none, ready to draw: whole across the antimeridian.

    Regions with neither are left out.
    """
    located = dataset.regions.dropna(subset=["lat", "lon"])
    shapes = pd.Series(shapely.points(located["lon"], located["lat"]), index=located["region"], dtype=object)
    if dataset.shapes is not None:
        polygons = dataset.shapes[dataset.shapes.index.isin(dataset.regions["region"])]
        shapes = pd.concat([polygons, shapes[~shapes.index.isin(polygons.index)]])
    if shapes.empty:
        raise DataError("A map needs boundaries, or a latitude and longitude for each region. Add them under Data.")
    return pd.Series(side_by_side(shapes.to_numpy()), shapes.index, dtype=object)


def region_map(
    dataset: Dataset,
    values: pd.Series,
    scale: Scale,
    *,
    details: pd.Series | None = None,
    marked: Collection[str] = (),
    missing: str = "No value",
    tiles: bool = False,
) -> DataMap:
    """Regions coloured by `values`. That and `details` (a further line of tooltip) are indexed by region.

    A region with no value is grey, and `missing` says why.
    """
    shapes = region_shapes(dataset)
    shapes = shapes.iloc[np.argsort(shapes.index.isin(list(marked)), kind="stable")]
    west, south, east, north = shapely.total_bounds(shapes.to_numpy())
    outlines = shapely.simplify(shapes.to_numpy(), max(east - west, north - south) * DETAIL)
    geometries = shapely.to_geojson(shapely.transform(outlines, lambda points: points.round(4)))
    shown = values.reindex(shapes.index)
    names, extra = dataset.names.to_dict(), {} if details is None else details.dropna().to_dict()
    if isinstance(scale, Gradient):
        scale = scale.covering(shown)
    fills = scale.colours(shown)
    features = []
    for (region, value), fill, geometry in zip(shown.items(), fills, geometries, strict=True):
        lines = [missing if pd.isna(value) else f"{scale.title}: {scale.label(value)}", extra.get(region, "")]
        tip = "<br>".join([f"<b>{escaped(names[region])}</b>", *map(escaped, filter(None, lines))])
        properties = {"region": quote(str(region), safe=""), "fill": fill, "tip": tip, "marked": region in marked}
        features.append(f'{{"type":"Feature","properties":{json.dumps(properties)},"geometry":{geometry}}}')
    margin = 0.5 if (west, south) == (east, north) else 0
    bounds = (west - margin, south - margin, east + margin, north + margin)
    grey = missing if NO_VALUE in fills else ""
    chart = base_map(bounds, scale, tiles=tiles, grey=grey, prefer_canvas=len(features) > MOST_SHAPES_AS_SVG)
    _Regions(features, opacity=0.75 if tiles else 1).add_to(chart)
    chart.outlines = [
        Outline(names[region], outline, fill, region in marked)
        for region, outline, fill in zip(shapes.index, outlines, fills, strict=True)
    ]
    return chart


def region_of(feature: dict[str, Any] | None) -> str | None:
    """The region of a feature that was clicked on a `region_map`."""
    region = (feature or {}).get("properties", {}).get("region")
    return None if region is None else unquote(region)
