"""Positions in degrees, in a projected system or on a local grid, brought into one system in metres."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyproj

from ..errors import DataError

LON_LAT = "EPSG:4326"
WIDEST_FIELD_M = 50_000
WIDEST_FIELD_DEGREES = 1.0
STRAY_MULTIPLE = 10


@dataclass(frozen=True, eq=False)
class Positions:
    file: str
    xy: np.ndarray
    crs: str | None
    """None for metres in no known system."""

    def swapped(self) -> Self:
        return replace(self, xy=self.xy[:, ::-1])


def checked_crs(text: str) -> str:
    """An EPSG code as people write it. Nothing else is taken: other forms can name files."""
    unknown = DataError(
        f"The coordinate system '{text}' is not known. Give its EPSG code, such as EPSG:32611 for UTM zone 11 north."
    )
    if not (code := re.fullmatch(r"(?:EPSG[:\s]*)?(\d{4,6})", text.strip(), re.IGNORECASE)):
        raise unknown
    try:
        system = pyproj.CRS.from_epsg(code[1])
    except pyproj.exceptions.CRSError as error:
        raise unknown from error
    if not (system.is_projected or system.is_geographic):
        raise unknown
    return f"EPSG:{code[1]}"


def interpret(file: str, xy: np.ndarray, named_degrees: bool, crs: str | None) -> Positions:
    """Degrees or metres, told by their spread: no field is a degree wide, or less than a metre."""
    span = np.ptp(np.quantile(xy, [0.1, 0.9], axis=0), axis=0).max()
    x, y = np.median(xy, axis=0)
    small = max(abs(x), abs(y)) <= 360
    if small and span < WIDEST_FIELD_DEGREES and (span > 0 or named_degrees):
        if abs(y) > 90:
            raise DataError(
                f"{file}: longitude and latitude look swapped. The latitude is about {y:.3f}, and none is beyond 90°. "
                "Exchange the headings of the two columns."
            )
        return Positions(file, xy, LON_LAT)
    if small and named_degrees:
        raise DataError(
            f"{file}: its longitudes and latitudes spread over {span:.1f}°, far more than one field. Keep one "
            "field's rows or, if these are metres on a local grid, head the columns 'x' and 'y'."
        )
    if crs and pyproj.CRS(crs).is_geographic:
        raise DataError(
            f"{file}: positions such as {x:,.0f}, {y:,.0f} are not the degrees of {crs}. Give the EPSG code of their "
            "own coordinate system, or none for a local grid."
        )
    return Positions(file, xy, crs)


def strays(xy: np.ndarray) -> np.ndarray:
    """Positions far from all the others, such as the 0, 0 that a receiver logs without a fix."""
    distance = np.hypot(*(xy - np.median(xy, axis=0)).T)
    return distance > STRAY_MULTIPLE * (np.quantile(distance, 0.8) or np.inf)


def transformed(xy: np.ndarray, source: str | None, target: str | None) -> np.ndarray:
    if source == target:
        return xy
    return np.column_stack(pyproj.Transformer.from_crs(source, target, always_xy=True).transform(*xy.T))


def to_degrees(xy: np.ndarray, crs: str) -> np.ndarray:
    return transformed(xy, crs, LON_LAT)


def working_crs(layers: list[Positions]) -> str | None:
    """The field's UTM zone, or None on a local grid, once the layers are known to lie on the same ground."""
    first = layers[0]
    known = next((layer for layer in layers if layer.crs), None)
    crs = None if known is None else _utm_zone(known)
    for layer in layers:
        if known is not None and layer.crs is None:
            raise _unknown_system(layer, known, crs)
    for layer in layers[1:]:
        _check_overlap(layer, first, crs)
    for layer in layers:
        if (width_m := np.ptp(transformed(layer.xy, layer.crs, crs), axis=0).max()) > WIDEST_FIELD_M:
            raise DataError(
                f"{layer.file} spreads over {width_m / 1000:,.0f} km, and the limit for a field is "
                f"{WIDEST_FIELD_M // 1000} km. Keep one field's rows, and check for swapped or mistyped coordinates."
            )
    return crs


def _utm_zone(layer: Positions) -> str:
    ((lon, lat),) = transformed(np.median(layer.xy, axis=0, keepdims=True), layer.crs, LON_LAT)
    if not np.isfinite(lon + lat):
        raise DataError(
            f"{layer.file}: its positions cannot be in {layer.crs}. Check the EPSG code, and that x is east."
        )
    return f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6)}"


def _gap_m(one: Positions, other: Positions, crs: str | None) -> float:
    """The distance between two layers' bounding boxes: 0 if they overlap, infinite if one cannot be projected."""
    a, b = (transformed(layer.xy, layer.crs, crs) for layer in (one, other))
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        return np.inf
    return float(np.hypot(*np.maximum(np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)), 0)))


def _check_overlap(layer: Positions, first: Positions, crs: str | None) -> None:
    if (gap_m := _gap_m(layer, first, crs)) == 0:
        return
    if _gap_m(layer.swapped(), first, crs) == 0:
        raise DataError(
            f"{layer.file} and {first.file} overlap only when the two coordinates of one of them are swapped. "
            "Exchange the headings in the file whose longitude (or x) column holds latitudes (or y)."
        )
    apart = f"{gap_m:,.0f} m" if gap_m < 5000 else f"{gap_m / 1000:,.0f} km" if np.isfinite(gap_m) else "half the world"
    raise DataError(
        f"{layer.file} and {first.file} do not overlap: they lie {apart} apart. Check that both are from the same "
        "field and in the same coordinate system, and that no minus sign is missing."
    )


def _unknown_system(layer: Positions, known: Positions, utm: str | None) -> DataError:
    x, y = layer.xy[0]
    fits = _gap_m(replace(layer, crs=utm), known, utm) == 0
    return DataError(
        f"{layer.file}: its coordinate system is unknown (a position is {x:,.0f}, {y:,.0f}), so it cannot be laid "
        f"over {known.file}. Give its EPSG code as the coordinate system (--crs), or add longitude and latitude."
        + (f" The numbers would fit {utm}, the field's UTM zone." if fits else "")
    )
