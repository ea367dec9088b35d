"""GeoJSON, TopoJSON, KML, GeoPackage and zipped shapefiles as shapes in longitude and latitude.

GDAL chooses its reader by a file's content, and some readers follow paths and addresses written in the file. So it
sees only the three binary parts of a shapefile, under names of our own; no other format reaches it.
"""

import json
import re
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..errors import DataError
from ..text import some
from .antimeridian import without_jumps
from .files import File, open_zip, unzip
from .tables.cells import text_of
from .web_maps import kml_features, topojson_layers

LAYER_SUFFIXES = (".geojson", ".topojson", ".kml", ".kmz", ".gpkg", ".shp")
LON_LAT = "EPSG:4326"
SQLITE_START = b"SQLite format 3\0"
SHAPEFILE_START = (9994).to_bytes(4, "big")
GEOPACKAGE_LAYERS = """
    SELECT table_name, column_name, organization, organization_coordsys_id, definition
    FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id)
"""
ENVELOPE_BYTES = (0, 32, 48, 48, 64)
NAMES_A_FILE = re.compile(r"parameterfile|model\s*[\[(]|(grids|init|file|model)\s*=(?!\s*@null[\s\"])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Shapes:
    name: str
    properties: pd.DataFrame
    geometry: np.ndarray
    """One valid shapely geometry for each row of `properties`, in longitude and latitude."""
    notes: tuple[str, ...] = ()

    def labels(self, column: str) -> pd.Series:
        """A property as text, with "" where a shape has none."""
        return text_of(self.properties[column]).str.strip().rename(column)


def is_layer(file: File) -> bool:
    if file.suffix == ".zip":
        with open_zip(file) as archive:
            return any(name.lower().endswith(".shp") for name in archive.namelist())
    if file.suffix == ".json":
        return any(sign in file.unpacked() for sign in (b'"geometry"', b'"Topology"'))
    return file.suffix in LAYER_SUFFIXES


def read_shapes(file: File) -> Shapes:
    """The layer in a file. Of several, it takes the one with the most shapes, and says so."""
    if file.content.startswith(SHAPEFILE_START):
        raise DataError(f"{file.name} is one part of a shapefile. Zip it with its .shx, .dbf and .prj files.")
    if file.suffix == ".kmz":
        inside = [member for member in unzip(file) if member.suffix == ".kml"]
        return _features(File(file.name, inside[0].content if inside else b""))
    if file.content.startswith(b"PK"):
        return _shapefile(file)
    return _geopackage(file) if file.content.startswith(SQLITE_START) else _features(file)


def _features(file: File) -> Shapes:
    """The layer in one of the formats that are text."""
    try:
        document: dict[str, Any] = {}
        if file.suffix in (".kml", ".kmz"):
            document["features"] = kml_features(file.unpacked())
        else:
            document = json.loads(file.text())
        if document.get("type") == "Topology":
            layers = topojson_layers(document)
        else:
            layers = {"": [document] if document.get("type") == "Feature" else document["features"]}
        layer = max(layers, key=lambda name: len(layers[name]))
        features = layers[layer]
        geometry = [shapely.geometry.shape(item["geometry"]) if item.get("geometry") else None for item in features]
        properties = pd.DataFrame([_properties(item) for item in features])
        crs = _named_crs(file.name, document.get("crs"))
    except DataError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        SyntaxError,
        shapely.errors.ShapelyError,
    ) as error:
        raise DataError(
            f"{file.name} is not a map layer that Tiller can read. Export it as GeoJSON (a collection of features),"
            " TopoJSON, KML, GeoPackage or a zipped shapefile."
        ) from error
    return in_lon_lat(
        file.name, properties, np.array(geometry, dtype=object), crs, _choice(file.name, layer, list(layers))
    )


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    given = ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
    return {name: value for name, value in given.items() if not isinstance(value, list | dict)}


def _named_crs(name: str, member: dict[str, Any] | None) -> str | None:
    """The 2008 form of GeoJSON may name a coordinate system. It may also link to one, which is never followed."""
    if not member:
        return None
    written = str(member["properties"].get("name", ""))
    if re.search(r"CRS:?84$", written):
        return LON_LAT
    if code := re.search(r"(EPSG|ESRI)\W.*?(\d+)$", written, re.IGNORECASE):
        return f"{code[1].upper()}:{code[2]}"
    raise DataError(f"{name} does not give its coordinate system as an EPSG code. Export it in WGS 84 (EPSG:4326).")


def _geopackage(file: File) -> Shapes:
    """Reads the tables that the OGC GeoPackage standard lays down, from a copy in memory. Views are not run."""
    # Bytes 18 and 19 ask for a write-ahead log, which a database in memory cannot have.
    content = file.content[:18] + b"\1\1" + file.content[20:]
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(content)
            stored = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE rootpage > 0")}
            if not stored >= {"gpkg_geometry_columns", "gpkg_spatial_ref_sys"}:
                raise LookupError("not a GeoPackage")
            found = {name: about for name, *about in database.execute(GEOPACKAGE_LAYERS) if name in stored}
            layer = max(found, key=lambda name: database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone())
            column, body, code, definition = found[layer]
            rows = pd.read_sql(f"SELECT * FROM {_quoted(layer)}", database)
            geometry = shapely.from_wkb([_well_known_binary(blob) for blob in rows.pop(column)])
    except (
        sqlite3.Error,
        pd.errors.DatabaseError,
        ValueError,
        LookupError,
        TypeError,
        shapely.errors.ShapelyError,
    ) as error:
        raise DataError(f"{file.name} is damaged, or holds no points or plain polygons. Export it again.") from error
    crs = f"EPSG:{code}" if str(body).upper() == "EPSG" else definition if "[" in str(definition) else None
    return in_lon_lat(file.name, rows, geometry, crs, _choice(file.name, layer, list(found)))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _well_known_binary(blob: object) -> bytes | None:
    """A GeoPackage geometry is a header of 8 bytes, an envelope whose size its flags give, and then plain WKB."""
    return blob[8 + ENVELOPE_BYTES[blob[3] >> 1 & 7] :] if isinstance(blob, bytes) else None


def _shapefile(file: File) -> Shapes:
    import pyogrio.errors
    import pyogrio.raw

    members = {member.name.lower(): member for member in unzip(file)}
    layers = [name.removesuffix(".shp") for name in members if name.endswith(".shp")]
    if not layers:
        raise DataError(f"{file.name} holds no shapefile. Zip the .shp with its .shx, .dbf and .prj files.")
    layer = max(layers, key=lambda name: len(members.get(f"{name}.shx", file).content))
    if lacking := [ending for ending in (".shx", ".dbf") if layer + ending not in members]:
        raise DataError(f"{file.name} lacks the shapefile's {' and '.join(lacking)}. Zip all of its files together.")
    damaged = DataError(f"{file.name}: {members[f'{layer}.shp'].name} is damaged, or is no shapefile. Export it again.")
    if not members[f"{layer}.shp"].content.startswith(SHAPEFILE_START):
        raise damaged
    with tempfile.TemporaryDirectory() as folder:
        for ending in (".shp", ".shx", ".dbf", ".cpg"):
            if layer + ending in members:
                Path(folder, f"layer{ending}").write_bytes(members[layer + ending].content)
        try:
            about, _, shapes, columns = pyogrio.raw.read(Path(folder, "layer.shp"))
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeError, LookupError) as error:
            raise damaged from error
    properties = pd.DataFrame(dict(zip(about["fields"], columns, strict=True)), index=range(len(shapes)))
    crs = members[f"{layer}.prj"].text() if f"{layer}.prj" in members else None
    geometry = shapely.from_wkb(shapes, on_invalid="fix")
    return in_lon_lat(file.name, properties, geometry, crs, _choice(file.name, layer, layers))


def _choice(name: str, layer: str, layers: list[str]) -> tuple[str, ...]:
    note = f"{name} holds several layers ({some(layers)}). The one with the most shapes, {layer}, is used."
    return (note,) if len(layers) > 1 else ()


def in_lon_lat(
    name: str, properties: pd.DataFrame, geometry: np.ndarray, crs: str | None, notes: tuple[str, ...] = ()
) -> Shapes:
    drawn = ~(shapely.is_missing(geometry) | shapely.is_empty(geometry))
    if not drawn.any():
        raise DataError(f"{name} holds no shapes. Export the layer with its geometry.")
    if not drawn.all():
        notes += (f"{name}: features {some(np.flatnonzero(~drawn) + 1)} have no shape, and are left out.",)
    geometry = shapely.force_2d(geometry[drawn])
    if crs not in (None, LON_LAT):
        geometry = _reprojected(name, geometry, str(crs))
    west, south, east, north = shapely.total_bounds(geometry)
    if max(-west, east) <= 90 < max(-south, north) - 0.001 <= 180:
        raise DataError(f"{name}: latitude and longitude look swapped. Write each point with its longitude first.")
    if not (west >= -360 and east <= 360 and south >= -90.001 and north <= 90.001):
        raise DataError(
            f"{name}: its coordinates (such as {west:,.0f}, {north:,.0f}) are not longitude and latitude, and it does"
            " not say rightly what they are. Export it in WGS 84 (EPSG:4326), or zip a shapefile with its .prj file."
        )
    geometry = without_jumps(geometry)
    broken = ~shapely.is_valid(geometry)
    geometry[broken] = shapely.make_valid(geometry[broken], method="structure")
    return Shapes(name, properties[drawn].reset_index(drop=True), geometry, notes)


def _reprojected(name: str, geometry: np.ndarray, crs: str) -> np.ndarray:
    import pyproj

    fix = "Export the layer in WGS 84 (EPSG:4326)."
    if NAMES_A_FILE.search(crs):
        raise DataError(f"{name}: its coordinate system refers to another file, which Tiller does not open. {fix}")
    try:
        source = pyproj.CRS(crs) if re.fullmatch(r"[A-Z]+:\d+", crs) else pyproj.CRS.from_wkt(crs)
        transformer = pyproj.Transformer.from_crs(source, LON_LAT, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise DataError(f"{name}: its coordinate system ({crs[:60]}) is not known. {fix}") from error
    return shapely.transform(geometry, transformer.transform, interleaved=False)
