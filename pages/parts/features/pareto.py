"""The Pareto search: its settings, its front as it fills in, and adopting a subset."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from tiller.core.data.dataset import Dataset
from tiller.core.features.catalogue import GROUPS, LEARNT
from tiller.core.features.offer import Offer
from tiller.core.features.selection import SCREEN_LABELS, SelectionSettings, finding, select_features
from tiller.core.figures import features as figures
from tiller.core.selection.result import Selection
from tiller.core.text import counted, number
from tiller.pages.parts.common import changes, running, show
from tiller.pages.parts.common.choices import ChosenSettings

from .picking import Chosen

MOST_ON_A_CARD = 7
SCREENS = {"mutual_information": "Mutual information", "permutation": "Random-forest permutation"}
SIZE_LABELS = {
    "n_features": "Features",
    "score": "R² in the search",
    "on_front": "On the front",
    "later_r2": "R², later years",
    "later_rmse": "RMSE, later years (t/ha)",
    "later_skill": "Skill against the trend",
    "features": "Subset",
}


def searched(dataset: Dataset, chosen: Chosen, offer: Offer) -> Selection | None:
    """The search among the features in use, on the years before the evaluation's first test year."""
    features = chosen.settings.features.unadopted()
    in_use = offer.picked(features).query("used").set_index("feature")["label"]
    if in_use.index.isin(LEARNT).all():
        show.needs("A search needs features to choose among. Switch a group on, or add weather or other columns.")
    search = ChosenSettings(SelectionSettings, dataset.id)
    _ask(search, in_use)
    changes.draw(search)
    settings = search.settings.changed(
        features=features,
        first_test_year=chosen.settings.first_test_year,
        always_keep=[name for name in search.settings.always_keep if name in in_use or name in LEARNT],
    )

    def followed() -> object:
        tested = chosen.settings
        return tested.features.unadopted(), tested.first_test_year, search.settings

    return running.result(select_features, dataset, settings, "Search", preview=_so_far, follows=followed)


def _so_far(sizes: pd.DataFrame) -> None:
    show.chart(figures.pareto_front(sizes), "front-so-far", downloads=False)


def _ask(search: ChosenSettings[SelectionSettings], in_use: pd.Series) -> None:
    with st.expander("Search settings", icon=":material/settings:"):
        hint = "200 subsets for 200 generations, on raw yields, preferring ten features. It takes minutes."
        st.button("Published settings", help=hint, on_click=search.update, args=(SelectionSettings.published,))
        left, middle, right = st.columns(3)
        with left:
            search.ask(st.selectbox, "Screen by", "screen", options=SCREENS)
            search.ask(st.number_input, "Features that pass the screen", "screened", min_value=1, max_value=200)
            search.ask(st.number_input, "Features that feed the search", "pool", min_value=1, max_value=60)
            search.ask(st.multiselect, "Always keep", "always_keep", options=in_use.to_dict())
        with middle:
            search.ask(st.number_input, "Fewest features", "search.fewest", min_value=1, max_value=60)
            search.ask(st.number_input, "Most features", "search.most", min_value=1, max_value=60)
            sizes = {None: "The smallest as good as the best"} | {
                size: counted(size, "feature") for size in range(1, 61)
            }
            search.ask(
                st.selectbox,
                "Preferred size",
                "preferred_size",
                options=sizes,
                placeholder=sizes[None],
            )
            search.ask(st.number_input, "Seed", "seed", min_value=0, max_value=2**31 - 1)
        with right:
            search.ask(st.number_input, "Population", "search.population", min_value=8, max_value=1000)
            search.ask(st.number_input, "Generations, at most", "search.generations", min_value=1, max_value=1000)
            hint = "Start from forward selection, try only new subsets, and stop when the front stops moving."
            search.ask(st.toggle, "Save effort", "search.thrifty", help=hint)
            hint = "Take out local levels and the trend first, so that the search explains good and bad years."
            search.ask(st.toggle, "Explain departures from trend", "departures", help=hint)


def front(selection: Selection, chosen: Chosen | None = None) -> None:
    """Subsets can be adopted into the settings that are `chosen`. A saved run has none."""
    in_use = () if chosen is None else chosen.settings.features.only
    adopted = len(in_use) if in_use == selection.subset(len(in_use)) else 0
    size = adopted or selection.chosen

    def adopt(size: int) -> None:
        if chosen is not None:
            chosen.update(lambda features: selection.adopted(features, size), "features")

    def clicked() -> None:
        if points := st.session_state[f"chart-{name}"]["selection"]["points"]:
            adopt(int(points[0]["x"]))

    show.finding(finding(selection, size))
    invitation = "" if chosen is None else " Click a point to give that subset to the models."
    st.caption(f"The best of {selection.tried:,} subsets at each size.{invitation}")
    # A new name forgets the last click, so that the same point can be adopted again after going back.
    name = f"pareto-front-{adopted}" if adopted else "pareto-front"
    show.chart(
        figures.pareto_front(selection.sizes, size, selection.members), name, on_select=clicked, selection_mode="points"
    )
    landmarks = selection.landmarks
    for column, landmark in zip(st.columns(len(landmarks), border=True), landmarks, strict=True):
        with column:
            _card(selection, landmark, landmark == adopted, None if chosen is None else adopt)
    show.section("How often each feature appears on the front")
    show.chart(figures.frequency_bars(selection), "feature-frequency")
    show.section(f"Correlations among the {counted(size, 'feature')}")
    st.caption("Pearson's r in the search's years, with alike features together. A star marks p < 0.05.")
    show.chart(figures.correlation_map(selection, size), "feature-correlations")
    with st.expander("Every size, as a table", icon=":material/table:"):
        subsets = selection.members.groupby("n_features")["label"].agg("; ".join)
        show.table(selection.sizes.assign(features=subsets.to_numpy())[list(SIZE_LABELS)], "subsets", SIZE_LABELS)
    show.notes(*selection.notes)


def _card(selection: Selection, size: int, in_use: bool, adopt: Callable[[int], None] | None) -> None:
    row = selection.sizes.set_index("n_features").loc[size]
    st.metric(selection.landmarks[size], counted(size, "feature"))
    st.markdown(f"R² **{number(row['score'])}** in the search  \nRMSE **{row['later_rmse']:.2f}** t/ha in later years")
    if adopt is not None:
        label = "In use" if in_use else "Use these"
        st.button(label, key=f"adopt-{size}", disabled=in_use, on_click=adopt, args=(size,))
    labels = selection.members.loc[selection.members["n_features"] == size, "label"]
    more = [f"and {size - MOST_ON_A_CARD} more, in the table below"] if size > MOST_ON_A_CARD else []
    st.caption("\n".join(f"- {show.plain(label)}" for label in [*labels[:MOST_ON_A_CARD], *more]))


def screening(selection: Selection) -> None:
    ranks = selection.screening
    counts = ranks["stage"].value_counts()
    show.finding(
        f"Of {len(ranks)} features, {ranks['elimination_rank'].count()} passed the screen and {counts['searched']} "
        f"outlasted elimination. The strongest on its own is “{ranks.loc[ranks['importance'].idxmax(), 'label']}”."
    )
    show.chart(figures.screening_bars(selection), "screening")
    labels = {
        "label": "Feature",
        "importance": SCREEN_LABELS[selection.screen],
        "elimination_rank": "Rank in elimination",
        "stage": "Outcome",
    }
    shown = ranks.drop(columns="feature").assign(group=ranks["group"].map(GROUPS))
    show.table(shown.astype({"elimination_rank": "Int64"}), "screening", labels)
