"""The map on which a user checks where the atlas has put a dataset's regions."""

from collections.abc import Collection

import pandas as pd

from ..data.atlas.gazetteer import Place
from ..data.atlas.locate import placed, without_polygon
from ..data.atlas.match import Matches
from ..data.dataset import Dataset
from .maps import DataMap, region_map
from .scales import Classes
from .theme import GREEN, ORANGE

PLACED, TO_CONFIRM = "On the map", "To confirm"


def proposals(dataset: Dataset, matches: Matches, declined: Collection[str] = ()) -> dict[str, Place]:
    """For the regions that have no polygon yet, the only place that each may be."""
    only = {region: asked.options[0] for region, asked in matches.doubtful.items() if len(asked.options) == 1}
    still_open = set(without_polygon(dataset)) - set(declined)
    return {region: place for region, place in (matches.sure | only).items() if region in still_open}


def match_map(dataset: Dataset, matches: Matches, declined: Collection[str] = (), *, tiles: bool = False) -> DataMap:
    """The regions that have a place and, in another colour, the `proposals`."""
    proposed = proposals(dataset, matches, declined)
    status = pd.Series(PLACED, dataset.names.index).mask(dataset.names.index.isin(list(proposed)), TO_CONFIRM)
    titles = pd.Series({region: f"Perhaps {place.title}" for region, place in proposed.items()}, dtype="str")
    palette = {PLACED: GREEN, TO_CONFIRM: ORANGE} if proposed else {PLACED: GREEN}
    shown = placed(dataset, proposed, matches.gazetteer)
    return region_map(shown, status, Classes("Places", palette), details=titles, tiles=tiles)
