"""Joining a map layer to the regions of a dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
import shapely

from ..errors import DataError
from ..text import some
from .layers import Shapes
from .ledger import NOT_USED, Fates, account, used_as
from .matching import RegionIndex, label_key
from .tables import Table

PAIR = " + "
MOST_PAIRED_COLUMNS = 12
ENOUGH_WITHOUT_PAIRS = 0.98
NAME_COLUMNS = ("name", "nameen", "namelatn", "nutsname", "shapename", "name2", "name1", "gen", "nom", "nombre")


@dataclass(frozen=True, eq=False, kw_only=True)
class Joined:
    boundaries: pd.Series | None
    """Polygons by region, or None for a layer of points."""
    places: pd.DataFrame
    """By region: `lat` and `lon` of a point inside it, and the layer's `name` for it (NaN if it has none)."""
    owners: pd.Series
    """The region of each shape that has one, by the shape's row."""
    column: str
    """The property that was matched, or two of them as 'county + state'."""
    unmatched: tuple[str, ...]
    near_misses: dict[str, str]
    """For unmatched regions, a similar label in the layer. It is used only once it comes back as `confirmed`."""
    notes: tuple[str, ...]
    ledger: pd.DataFrame


def join_boundaries(
    shapes: Shapes, regions: pd.DataFrame, *, column: str | None = None, confirmed: Mapping[str, str] | None = None
) -> Joined:
    """Each region's shape, by the property that matches the most codes or names, unless `column` names one."""
    index = RegionIndex(regions)
    labels = _labels(shapes, column) if column else _best_labels(shapes, index)
    matched = index.match(labels.dropna().unique())
    owner = labels.map(matched).astype(object).mask(_namesakes(shapes, labels))
    namesakes = sorted(set(matched.values()) - set(owner.dropna()))
    for region, label in (confirmed or {}).items():
        owner[labels == label] = region
    owner = owner[owner.isin(list(index.names))]

    found = set(owner)
    unmatched = tuple(region for region in index.names if region not in found)
    spare = [label for label in labels.drop(owner.index).dropna().unique() if label not in matched]
    near_misses = index.near_misses([region for region in unmatched if region not in namesakes], spare)
    if not found and not near_misses:
        raise DataError(
            f"{shapes.name}: no shape matches a region. The yields have {some(index.names)}, while the layer's"
            f" '{labels.name}' has {some(labels.dropna().unique())}. Give both the same codes or names."
        )
    geometry = _merged(shapes, owner)
    polygons = geometry[shapely.get_dimensions(geometry.to_numpy()) == 2]
    return Joined(
        boundaries=polygons if len(polygons) else None,
        places=_places(shapes, owner, geometry),
        owners=owner,
        column=str(labels.name),
        unmatched=unmatched,
        near_misses=near_misses,
        notes=(*shapes.notes, *_notes(shapes.name, index, unmatched, namesakes, near_misses)),
        ledger=_ledger(shapes, str(labels.name), owner),
    )


def _ledger(shapes: Shapes, column: str, owner: pd.Series) -> pd.DataFrame:
    fates: Fates = dict.fromkeys(shapes.properties, NOT_USED + "a layer gives only shapes and names")
    fates |= {_name_column(shapes): used_as("name")} | dict.fromkeys([column, *column.split(PAIR)], used_as("region"))
    return account(Table(shapes.name, shapes.properties), fates, owner.index, other_rows="they match no region")


def _name_column(shapes: Shapes) -> str | None:
    columns = {label_key(column): column for column in shapes.properties}
    return next((columns[name] for name in NAME_COLUMNS if name in columns), None)


def _labels(shapes: Shapes, column: str) -> pd.Series:
    parts = [column] if column in shapes.properties else column.split(PAIR)
    if not set(parts) <= set(shapes.properties):
        raise DataError(f"{shapes.name} has no property '{column}'. Choose one of {some(shapes.properties, 12)}.")
    first, *rest = (shapes.labels(part).replace("", None) for part in parts)
    if rest:
        first = first + ("" if first.str.isdigit().all() else " ") + rest[0]
    return first.rename(column)


def _candidates(shapes: Shapes) -> Iterator[str]:
    """Each property, then pairs of them: a county with its state, or the two halves of a FIPS code."""
    columns = sorted(shapes.properties, key=lambda column: label_key(column) != "region")
    yield from columns
    text = [column for column in columns if pd.api.types.is_string_dtype(shapes.properties[column])]
    yield from (PAIR.join(pair) for pair in permutations(text[:MOST_PAIRED_COLUMNS], 2))


def _best_labels(shapes: Shapes, index: RegionIndex) -> pd.Series:
    if shapes.properties.columns.empty:
        raise DataError(f"{shapes.name}: its shapes have no properties. Give each the code or name of its region.")
    best, best_score = pd.Series(), (-1, 0)
    for column in _candidates(shapes):
        if PAIR in column and best_score[0] >= ENOUGH_WITHOUT_PAIRS * min(len(index.names), len(shapes.geometry)):
            break
        labels = _labels(shapes, column)
        matched = index.match(labels.dropna().unique())
        sure = labels[~_namesakes(shapes, labels[labels.isin(list(matched))])]
        score = (sure.map(matched).nunique(), _preference(column))
        if score > best_score:
            best, best_score = labels, score
        if score[0] == len(index.names) and score[1] > 0:
            break
    return best


def _preference(column: str) -> int:
    """Settles a tie. Row numbers match small codes by accident, and names give near misses where nothing matches."""
    if label_key(column) in ("fid", "objectid", "ogcfid", "gid", "index") or PAIR in column:
        return 0
    return 2 if label_key(column) in ("region", *NAME_COLUMNS) else 1


def _namesakes(shapes: Shapes, labels: pd.Series) -> pd.Series:
    """Shapes that share a name yet are different places: they lie apart, and their other properties differ."""
    marked = pd.Series(False, shapes.properties.index)
    if labels.nunique() * 2 < labels.count():
        return marked  # the shapes are parts of larger regions, such as the counties of states
    shared = labels[labels.duplicated(keep=False) & labels.notna() & ~labels.str.contains(r"\d")]
    for rows in shared.groupby(shared).groups.values():
        differ = len(shapes.properties.loc[rows].select_dtypes(exclude="number").astype("str").drop_duplicates()) > 1
        first, *others = shapes.geometry[rows]
        marked[rows] = differ and not shapely.intersects(first, others).any()
    return marked


def _merged(shapes: Shapes, owner: pd.Series) -> pd.Series:
    merged = {
        region: shapes.geometry[rows[0]] if len(rows) == 1 else shapely.union_all(shapes.geometry[rows])
        for region, rows in owner.groupby(owner).groups.items()
    }
    return pd.Series(list(merged.values()), pd.Index(list(merged), dtype="str", name="region"), dtype=object)


def points_inside(geometry: pd.Series) -> pd.DataFrame:
    """`lat` and `lon` of the centre of each shape's largest part, or of another point inside where that is outside."""
    largest = np.array([max(shapely.get_parts(shape), key=lambda part: part.area) for shape in geometry], dtype=object)
    centres = shapely.transform(shapely.centroid(largest), lambda point: point.round(4))
    points = np.where(shapely.contains(largest, centres), centres, shapely.point_on_surface(largest))
    return pd.DataFrame({"lat": shapely.get_y(points), "lon": shapely.get_x(points)}, geometry.index).round(4)


def _places(shapes: Shapes, owner: pd.Series, geometry: pd.Series) -> pd.DataFrame:
    places = points_inside(geometry)
    column = _name_column(shapes)
    if column is None:
        return places.assign(name=np.nan)
    names = _labels(shapes, column)[owner.index].groupby(owner)
    return places.assign(name=names.first().where(names.nunique() == 1))


def _notes(
    file: str, index: RegionIndex, unmatched: tuple[str, ...], namesakes: list[str], near_misses: dict[str, str]
) -> Iterator[str]:
    if unmatched:
        names = some(index.names[region] for region in unmatched)
        yield f"{file} has no shape for {len(unmatched):,} of {len(index.names):,} regions: {names}."
    if namesakes:
        yield f"{file} has several places named {some(index.names[r] for r in namesakes)}. Join them by code instead."
    if near_misses:
        pairs = some(f"'{label}' for '{index.names[region]}'" for region, label in near_misses.items())
        yield f"{file} has similar names, which are not used until you confirm them or mend the spelling: {pairs}."
