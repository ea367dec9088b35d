"""`tiller places`."""

from pathlib import Path
from typing import Annotated

import typer

from .update import OWN_VERSION

MOST_QUESTIONS = 30


def places(
    dataset: Annotated[Path, typer.Argument(help="A dataset's folder, such as `tiller read --save` makes.")],
    service: Annotated[
        str, typer.Option("--from", metavar="nuts|geoboundaries", help="Fetch boundaries, under that service's terms.")
    ] = "",
    country: Annotated[str, typer.Option(help="Whose boundaries to fetch. By default it is guessed.")] = "",
    layer: Annotated[str, typer.Option(help="The country and level, such as FRA/divisions, if in doubt.")] = "",
    answer: Annotated[
        list[str] | None, typer.Option(metavar="REGION=ID", help="A region's place; nothing after = for none.")
    ] = None,
) -> None:
    """Put a dataset's regions on the map. Sure matches are saved, and doubtful ones are listed."""
    from ..data.atlas.locate import without_polygon
    from ..data.atlas.services import SERVICES
    from ..data.completing import Placing, save_places
    from ..data.load import load_dataset
    from ..data.matching import RegionIndex
    from ..errors import DataError
    from ..runs.workspace import Workspace
    from ..text import counted, some
    from . import shared

    index = RegionIndex(load_dataset(dataset).regions)
    answers = {}
    for given in answer or ():
        label, equals, place = given.rpartition("=")
        if not equals or (region := index.find(label)) is None:
            raise DataError(f"--answer '{given}' is not REGION=ID for one of the regions: {some(index.names)}.")
        answers[region] = place.strip()
    if service in SERVICES:
        shared.note(f"{SERVICES[service].terms} See {SERVICES[service].terms_page}")
    placing = Placing(service, country, layer, answers)
    with shared.progress_bar() as progress:
        updated = save_places(dataset, placing, Workspace(), progress)

    placed = updated.dataset
    matches, lacking = placing.matches(placed), without_polygon(placed)
    shared.say(f"{len(placed.regions) - len(lacking):,} of {counted(len(placed.regions), placed.region_word)} placed.")
    for rival in matches.rivals if lacking else ():
        shared.say(f"If they are {matches.gazetteer.layer_title(rival)}: --layer '{rival}'")
    doubtful = [region for region in lacking if region in matches.doubtful and not matches.rivals]
    for region in doubtful[:MOST_QUESTIONS]:
        shared.say(f"{placed.names[region]}: {matches.doubtful[region].why}")
        for option in matches.doubtful[region].options:
            shared.say(f'  {option.title}: --answer "{region}={option.id}"')
    if others := [region for region in lacking if region not in doubtful[:MOST_QUESTIONS]]:
        shared.say(f"Not placed: {some(placed.names[others], 12)}.")
    if not matches.layers:
        shared.say("The atlas has countries, provinces and US counties. For others, try --from nuts or geoboundaries.")
    if updated.folder != dataset.resolve():
        shared.say(OWN_VERSION.format(updated.folder))
    else:
        shared.say(f"Saved in {dataset}." if updated.changes else "Nothing has changed.")
