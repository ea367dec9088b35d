"""The services that have the boundaries which Tiller does not ship. They are asked only when the user says so."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...text import listed
from ..contents import Contents
from . import geoboundaries, gisco
from .country import country_named, likely_country
from .downloaded import FetchedLayer, Replies, gazetteer_with
from .gazetteer import shipped
from .inference import SURE_SHARE
from .locate import match_dataset
from .match import Matches


@dataclass(frozen=True)
class Service:
    title: str
    covers: str
    terms: str
    terms_page: str
    layers: Callable[[Collection[str], str, Replies], Iterator[FetchedLayer]]


SERVICES = {
    "nuts": Service("Eurostat GISCO", "NUTS regions of Europe", gisco.TERMS, gisco.TERMS_PAGE, gisco.layers),
    "geoboundaries": Service(
        "geoBoundaries",
        "provinces and districts of any country",
        geoboundaries.TERMS,
        geoboundaries.TERMS_PAGE,
        geoboundaries.layers,
    ),
}
# Where the districts of crop statistics are NUTS regions. Elsewhere in Europe they lie below NUTS 3.
DISTRICTS_IN_NUTS = ("DEU", "BEL", "GRC", "GBR", "FRA", "ESP", "ITA", "NLD", "AUT", "DNK", "PRT", "IRL")


def likely_service(dataset: Contents, country: str) -> str:
    """The key in `SERVICES` of the one that is likelier to have the dataset's regions."""
    is_nuts = gisco.nuts_codes(list(dataset.regions["region"])) or country in DISTRICTS_IN_NUTS
    return "nuts" if is_nuts else "geoboundaries"


def find_places(
    dataset: Contents,
    progress: Progress = quiet,
    *,
    service: str = "",
    country: str = "",
    layer: str = "",
    may_download: bool = True,
) -> Matches:
    """The places that a dataset's regions surely are, and the questions about the rest.

    Parameters:
        service: "nuts" or "geoboundaries" to fetch boundaries, under their terms. By default the shipped atlas.
        country: whose boundaries to fetch, as a name or an ISO code. By default it is guessed.
        layer: settles the country and level, such as "FRA/divisions". By default they are inferred.
        may_download: if false, only what a service has sent before is used.
    """
    if not service:
        if layer and layer not in shipped().layers:
            raise DataError(f"The atlas has no layer '{layer}'. Give one such as countries or FRA/divisions.")
        return match_dataset(dataset, layers=[layer] if layer else ())
    if service not in SERVICES:
        raise DataError(f"There is no service '{service}'. There are {listed(SERVICES)}.")
    country = country_named(country) if country else likely_country(dataset)
    if not country:
        raise DataError("The table does not show which country it is about. Name the country (--country).")
    replies = Replies(SERVICES[service].title, progress, may_download)
    offered = SERVICES[service].layers(list(dataset.regions["region"]), country, replies)
    return _in_best_layer(dataset, (one for one in offered if len(one.rows) and layer in ("", one.id)), bool(layer))


def _in_best_layer(dataset: Contents, layers: Iterator[FetchedLayer], is_chosen: bool) -> Matches:
    """The matches in the first layer that has most of the regions. Districts often bear their province's name."""
    tried = []
    for layer in layers:
        gazetteer = gazetteer_with(layer)
        matches = match_dataset(dataset, gazetteer=gazetteer, layers=[layer.id] if is_chosen else ())
        if len(matches.sure) >= SURE_SHARE * len(dataset.regions):
            return matches
        tried.append(matches)
    best = max(tried, key=lambda matches: (len(matches.sure), len(matches.doubtful)), default=None)
    if best is None or not best.layers:
        raise DataError(
            "These boundaries have too few of the table's names or codes. Check the country, try the other service,"
            " or add a file of boundaries."
        )
    return best
