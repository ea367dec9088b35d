"""New and corrected facts about regions, and their boundaries."""

from collections.abc import Collection

import pandas as pd
import shapely

from ...text import some
from ..atlas.locate import match_dataset, placed, without_polygon
from ..contents import MANAGEMENT, PLACE
from ..dataset import Dataset
from ..gather import filled_in, join_layer
from ..joins import read_features
from ..sources import Source
from .overlay import amended, overlaid
from .yields import switched_on


def with_region_facts(dataset: Dataset, source: Source, *, with_management: bool = True) -> Dataset:
    """Management, such as the sowing date, belongs to one crop, so another crop takes the rest without it."""
    facts = read_features(source.plan(), dataset)
    notes = list(facts.notes)
    yearly = [column for column in facts.rows if column in dataset.yearly_columns and column not in MANAGEMENT]
    if yearly:
        notes.append(f"{source.label}: {some(yearly)} is not used, because the yields give it for each year.")
    rows = facts.rows.drop(columns=yearly if with_management else [*yearly, *MANAGEMENT], errors="ignore")
    parts = {
        "regions": overlaid(dataset.regions, rows, ["region"]),
        "switched_on": switched_on(dataset, facts.switched_on),
    }
    return amended(dataset, notes, facts.ledger, facts.left_out, **parts)


def with_boundaries(dataset: Dataset, source: Source) -> Dataset:
    """A new polygon replaces the old one. The region's point moves only if the new polygon leaves it outside."""
    layer = join_layer(source, dataset.regions)
    regions = filled_in(dataset.regions, layer.places)
    if layer.boundaries is None:
        moved = layer.places.index
        shapes = dataset.shapes
    else:
        moved = _left_outside(dataset, layer.boundaries)
        shapes = _with_shapes(dataset.shapes, layer.boundaries)
    points = layer.places.loc[moved, PLACE].rename_axis("region").reset_index()
    return amended(dataset, layer.notes, layer.ledger, regions=overlaid(regions, points, ["region"]), shapes=shapes)


def with_atlas_places(dataset: Dataset, new_regions: Collection[str]) -> Dataset:
    """On a dataset that has a map, new regions get the polygon or province that they lack, where the atlas is sure."""
    lacking = set(without_polygon(dataset))
    if dataset.parents is not None:
        lacking |= set(dataset.parents.index[dataset.parents.isna()])
    wanted = lacking.intersection(new_regions)
    if dataset.shapes is None or not wanted:
        return dataset
    matches = match_dataset(dataset)
    sure = {region: place for region, place in matches.sure.items() if region in wanted}
    return placed(dataset, sure, matches.gazetteer)


def _with_shapes(old: pd.Series | None, new: pd.Series) -> pd.Series:
    return new if old is None else pd.concat([old[~old.index.isin(new.index)], new]).sort_index()


def _left_outside(dataset: Dataset, polygons: pd.Series) -> pd.Index:
    """The regions whose point lay in their old polygon, and does not lie in the new one."""
    if dataset.shapes is None:
        return polygons.index[:0]
    redrawn = polygons.index.intersection(dataset.shapes.index)
    points = dataset.regions.set_index("region").loc[redrawn]
    was_inside = shapely.intersects_xy(dataset.shapes[redrawn].to_numpy(), points["lon"], points["lat"])
    is_inside = shapely.intersects_xy(polygons[redrawn].to_numpy(), points["lon"], points["lat"])
    return redrawn[was_inside & ~is_inside]
