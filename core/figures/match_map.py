"""The map on which a user checks where the atlas has put a dataset's regions."""

from collections.abc import Collection
from itertools import compress

import pandas as pd
import shapely

from ..data.atlas.gazetteer import Place
from ..data.atlas.locate import placed, without_polygon
from ..data.atlas.match import Matches
from ..data.dataset import Dataset
from .maps import DataMap, region_map
from .scales import Classes
from .theme import ORANGE, SEQUENTIAL

PLACED, TO_CONFIRM = "On the map", "To confirm"
SAME_DEG = 1e-6
PALE_GREEN = SEQUENTIAL[1]  # borders show on it


def proposals(dataset: Dataset, matches: Matches, declined: Collection[str] = ()) -> dict[str, Place]:
    """For the regions that have no polygon yet, the only place that each may be."""
    only = {region: asked.options[0] for region, asked in matches.doubtful.items() if len(asked.options) == 1}
    still_open = set(without_polygon(dataset)) - set(declined)
    return {region: place for region, place in (matches.sure | only).items() if region in still_open}


def match_map(dataset: Dataset, matches: Matches, declined: Collection[str] = (), *, tiles: bool = False) -> DataMap:
    """The regions that have a place and, in another colour, the `proposals`."""
    proposed = proposals(dataset, matches, declined)
    status = pd.Series(PLACED, dataset.names.index).mask(dataset.names.index.isin(list(proposed)), TO_CONFIRM)
    titles = {region: f"Matched to {place.title}" for region, place in _in_use(dataset, matches).items()}
    titles |= {region: f"Perhaps {place.title}" for region, place in proposed.items()}
    palette = {PLACED: PALE_GREEN, TO_CONFIRM: ORANGE} if proposed else {PLACED: PALE_GREEN}
    shown = placed(dataset, proposed, matches.gazetteer)
    return region_map(shown, status, Classes("Places", palette), details=pd.Series(titles, dtype="str"), tiles=tiles)


def _in_use(dataset: Dataset, matches: Matches) -> dict[str, Place]:
    """The sure matches whose polygon the dataset has. Others were corrected, or have a polygon of the user's."""
    if dataset.shapes is None:
        return {}
    drawn = {region: place for region, place in matches.sure.items() if region in dataset.shapes.index}
    polygons = matches.gazetteer.polygons(drawn.values())
    is_same = shapely.equals_exact(dataset.shapes[list(drawn)].to_numpy(), polygons, SAME_DEG)
    return dict(compress(drawn.items(), is_same))
