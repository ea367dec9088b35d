"""Where a dataset's regions are: the map of matches, the questions about doubtful ones, and other boundaries."""

from dataclasses import replace
from functools import partial

import streamlit as st

from tiller.core.data.atlas.country import likely_country
from tiller.core.data.atlas.gazetteer import COUNTRIES, shipped
from tiller.core.data.atlas.gisco import nuts_codes
from tiller.core.data.atlas.locate import has_atlas_places, without_polygon
from tiller.core.data.atlas.match import Matches
from tiller.core.data.atlas.services import SERVICES, likely_service
from tiller.core.data.completing import Placing, save_places
from tiller.core.data.dataset import Dataset
from tiller.core.errors import DataError
from tiller.core.figures.match_map import match_map, proposals
from tiller.core.text import counted, some
from tiller.pages.parts.common import choices, datasets, maps, running, show, visitor

MOST_QUESTIONS = 8
NOWHERE = "None of these"


def _placing(dataset: Dataset) -> Placing:
    """The service, country and layer that the user last took places from."""
    return Placing(*choices.recall(f"places-{dataset.id}", []))


def _remember(dataset: Dataset, placing: Placing) -> None:
    choices.remember(f"places-{dataset.id}", [placing.service, placing.country, placing.layer])


def _declined(dataset: Dataset) -> list[str]:
    """The regions that the user has said are none of the places offered."""
    return choices.recall(f"unplaced-{dataset.id}", [])


def _decline(dataset: Dataset, region: str) -> None:
    choices.remember(f"unplaced-{dataset.id}", sorted({*_declined(dataset), region}))


@st.cache_resource(max_entries=8, show_spinner="Looking in the atlas")
def _matches(fingerprint: str, source: tuple[str, str, str], _dataset: Dataset) -> Matches:
    return Placing(*source).matches(_dataset, may_download=False)


def matches_of(dataset: Dataset) -> tuple[Placing, Matches]:
    """What was fetched may have been cleared away since. Then the shipped atlas stands in."""
    placing = _placing(dataset)
    try:
        return placing, _matches(dataset.fingerprint, (placing.service, placing.country, placing.layer), dataset)
    except DataError:
        return Placing(), _matches(dataset.fingerprint, ("", "", ""), dataset)


def summary(dataset: Dataset) -> str:
    lacking, regions = without_polygon(dataset), counted(len(dataset.regions), dataset.terms.region)
    if not lacking:
        return f"All {regions} are on the map." if len(dataset.regions) > 1 else "It is on the map."
    if len(lacking) < len(dataset.regions):
        placed = len(dataset.regions) - len(lacking)
        return f"{placed:,} of {regions} are on the map. Not {some(dataset.names[lacking])}."
    if dataset.has_places:
        return f"The {regions} have points, but no boundaries."
    return f"The {regions} are not on the map yet."


def preview(dataset: Dataset) -> None:
    """For a dataset that is not saved yet: where its regions are, or what can be done once it is."""
    later = " You can place them in the next step." if without_polygon(dataset) else ""
    show.sentence(summary(dataset) + later)
    if has_atlas_places(dataset):
        draw_map(dataset, _matches(dataset.fingerprint, ("", "", ""), dataset))


def draw_map(dataset: Dataset, matches: Matches) -> None:
    declined = _declined(dataset)
    if has_atlas_places(dataset) or proposals(dataset, matches, declined):
        maps.draw(lambda tiles: match_map(dataset, matches, declined, tiles=tiles), "places", height=360)


def ask(dataset: Dataset, placing: Placing, matches: Matches) -> Placing | None:
    """All that is open about the regions' places. It returns the answers that are chosen and not yet saved, if any."""
    lacking = without_polygon(dataset)
    left_off = {region: "" for region in _declined(dataset) if region in lacking}
    placing = replace(placing, answers=left_off)
    if lacking and matches.rivals:
        _ask_layer(dataset, placing, matches)
    elif unsaved := [region for region in lacking if region in matches.sure and region not in left_off]:
        label = show.plain(f"Put {counted(len(unsaved), dataset.terms.region)} on the map")
        st.button(label, icon=":material/map:", on_click=_save, args=(dataset, placing))
    doubtful = [region for region in lacking if region in matches.doubtful and not matches.rivals]
    answers = _ask_questions(dataset, matches, doubtful)
    answered = replace(placing, answers=left_off | answers)
    if doubtful:
        st.button("Use these answers", disabled=not answers, on_click=_save, args=(dataset, answered))
    if lacking:
        is_needed = len(lacking) == len(dataset.regions) and not matches.layers
        with st.expander("Fetch other boundaries", icon=":material/public:", expanded=is_needed), show.problems():
            _offer_services(dataset)
    if matches.layers and not matches.rivals:
        with st.expander("Correct a place", icon=":material/edit_location:"):
            _offer_correction(dataset, placing, matches)
    return answered if answers else None


def _save(dataset: Dataset, placing: Placing) -> None:
    with show.problems():
        datasets.follow(save_places(datasets.current_path(), placing, visitor.workspace()).folder)
        _remember(dataset, placing)
        for region, answer in placing.answers.items():
            if not answer:
                _decline(dataset, region)


def _ask_layer(dataset: Dataset, placing: Placing, matches: Matches) -> None:
    titles = {layer: matches.gazetteer.layer_title(layer) for layer in matches.rivals}
    question = show.worded("The table does not show for sure what its {regions} are. Are they these?", dataset.terms)
    layer = st.selectbox(question, titles, format_func=titles.__getitem__, key=f"place-layer-{dataset.id}")
    st.button("Yes, use these", on_click=_save, args=(dataset, replace(placing, layer=layer)))


def _ask_questions(dataset: Dataset, matches: Matches, doubtful: list[str]) -> dict[str, str]:
    """Nothing is chosen for the user, since a wrong place is worse than none."""
    declined = _declined(dataset)
    asked = sorted(doubtful, key=lambda region: region in declined)[:MOST_QUESTIONS]
    answers = {}
    for column, region in show.abreast(asked):
        question = matches.doubtful[region]
        titles = {place.id: place.title for place in question.options} | {"": NOWHERE}
        answer = column.selectbox(
            show.plain(f"Which is {dataset.names[region]}?"),
            titles,
            index=len(titles) - 1 if region in declined else None,
            format_func=titles.__getitem__,
            placeholder=f"Perhaps {question.options[0].title}" if len(question.options) == 1 else "Choose a place",
            help=show.plain(question.why),
            key=f"place-{dataset.id}-{region}",
        )
        if answer:
            answers[region] = answer
        elif answer == "" and region not in declined:
            _decline(dataset, region)
    if len(doubtful) > len(asked):
        st.caption(f"{len(doubtful) - len(asked):,} more follow when these are answered.")
    return answers


@st.cache_data(max_entries=8, show_spinner=False)
def _likely_country(fingerprint: str, _dataset: Dataset) -> str:
    return likely_country(_dataset)


def _offer_services(dataset: Dataset) -> None:
    st.caption(
        "Tiller ships with every country's provinces, and a level more for the US. Others can be fetched, or you can"
        " add a file of boundaries above. The service learns the country at most, and nothing of your data."
    )
    names = {place.id: place.name for place in sorted(shipped().layers[COUNTRIES], key=lambda place: place.name)}
    guess = _likely_country(dataset.fingerprint, dataset)
    country = st.selectbox(
        "Country",
        names,
        index=list(names).index(guess) if guess in names else None,
        format_func=names.__getitem__,
        disabled=bool(nuts_codes(list(dataset.regions["region"]))),
        key=f"place-country-{dataset.id}",
    )
    if country is None:
        return
    service = st.radio(
        "From",
        SERVICES,
        index=list(SERVICES).index(likely_service(dataset, country)),
        format_func=lambda name: f"{SERVICES[name].title}: {SERVICES[name].covers}",
        key=f"place-service-{dataset.id}-{country}",
    )
    st.caption(f"{SERVICES[service].terms} By fetching you accept [its terms]({SERVICES[service].terms_page}).")
    placing = Placing(service, country)
    work = partial(save_places, datasets.current_path(), placing, visitor.workspace())
    task = f"places-{dataset.id}-{service}-{country}"
    updated = running.task(task, work, "Fetch boundaries")
    # Once every region is placed this is drawn no more, so the source is noted while the job still runs.
    if updated is not None or running.is_pending(task):
        _remember(dataset, placing)
    if updated is not None:
        datasets.follow(updated.folder)
        st.rerun()


def _offer_correction(dataset: Dataset, placing: Placing, matches: Matches) -> None:
    names = dataset.names.sort_values()
    label = show.worded("{Region}", dataset.terms)
    region = st.selectbox(label, names.index, None, names.to_dict().__getitem__, key=f"correct-{dataset.id}")
    if region is None:
        return
    offered = [place for layer in matches.layers for place in matches.gazetteer.layers[layer]]
    titles = {place.id: place.title for place in sorted(offered, key=lambda place: place.title)} | {"": NOWHERE}
    answer = st.selectbox("Its place", titles, None, titles.__getitem__, key=f"correct-{dataset.id}-{region}")
    corrected = replace(placing, answers={**placing.answers, region: answer or ""})
    st.button("Use this place", disabled=answer is None, on_click=_save, args=(dataset, corrected))
