"""What the Forecast page asks."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from tiller.core.crop.assumptions import CropSettings
from tiller.core.data.belongings import Belongings
from tiller.core.data.dataset import Dataset
from tiller.core.forecast.bulletin import USUAL_THRESHOLD, Bulletin, BulletinSettings
from tiller.core.forecast.calendar import Season, offered_years, season_of, usual_year
from tiller.core.forecast.issues import IssueStore
from tiller.core.forecast.outlook import Forecast, ForecastSettings
from tiller.core.forecast.preparing import kept_bulletin, looking_back
from tiller.core.forecast.ranges import areas_ha
from tiller.core.forecast.skill import forecast_skill
from tiller.core.forecast.trust import replay_settings
from tiller.core.runs.analysis import Options
from tiller.pages.parts.common import evaluation, running, show, visitor
from tiller.pages.parts.common.choices import ChosenSettings
from tiller.pages.parts.common.mirror import mirror

SHARED = ("features", "level", "seed")


class Issue(Options):
    """The harvest and the as-of date that the user has set."""

    year: int | None = None
    as_of: date | None = None


@st.cache_resource(max_entries=64, show_spinner=False)
def _season(_dataset: Dataset, _crop: CropSettings, year: int, key: str) -> Season | None:
    return season_of(_dataset, year, _crop)


@st.cache_resource(max_entries=64, show_spinner=False)
def _usual_year(_dataset: Dataset, _crop: CropSettings, key: str) -> int:
    return usual_year(_dataset, _crop)


def shared(dataset: Dataset) -> dict[str, Any]:
    """The settings that a forecast takes from the other pages."""
    tested = evaluation.settings_for(dataset).settings
    return {name: getattr(tested, name) for name in SHARED}


def bulletin_settings(dataset: Dataset, year: int | None) -> ChosenSettings[BulletinSettings]:
    return ChosenSettings(BulletinSettings, f"{dataset.id}-{year}")


def _found(dataset: Dataset, crop: CropSettings, year: int) -> Season | None:
    """None where there is no day of the season to choose."""
    found = _season(dataset, crop, year, dataset.fingerprint + crop.model_dump_json())
    return None if found is None or found.first_sowing > found.latest else found


def _years(dataset: Dataset, crop: CropSettings) -> tuple[int, list[int]]:
    """The usual harvest, and all those on offer from the latest back."""
    usual = _usual_year(dataset, crop, dataset.fingerprint + crop.model_dump_json())
    return usual, sorted({usual, *offered_years(dataset)}, reverse=True)


def settings_of(dataset: Dataset) -> ForecastSettings:
    """The forecast that the user's choices ask for.

    Until they are set, the harvest and the as-of date follow the dataset as it is brought up to date.
    """
    chosen, settings = ChosenSettings(Issue, dataset.id).settings, ForecastSettings(**shared(dataset))
    usual, years = _years(dataset, settings.features.crop)
    year = chosen.year if chosen.year in years and chosen.year else usual
    settings = settings.changed(year=year)
    if (found := _found(dataset, settings.features.crop, year)) is None:
        return settings
    if chosen.as_of is not None and found.first_sowing <= chosen.as_of <= found.latest:
        as_of = chosen.as_of
    else:
        as_of = found.replayed_from if (dataset.observed["year"] == year).any() else found.latest
    return looking_back(dataset, settings.changed(as_of=as_of), issue_store(dataset).every(year))


def season(dataset: Dataset) -> ForecastSettings:
    """`settings_of`, with a widget for the harvest and one for the as-of date."""
    chosen, settings = ChosenSettings(Issue, dataset.id), settings_of(dataset)
    crop, known = settings.features.crop, set(dataset.observed["year"].tolist())
    labels = {year: f"{year} (replay)" if year in known else str(year) for year in _years(dataset, crop)[1]}
    look: dict[str, Any] = {"options": labels, "width": 170}
    mirror(st.selectbox, "Harvest", "harvest", settings.year, lambda year: chosen.replace(Issue(year=year)), **look)
    if settings.year and (found := _found(dataset, crop, settings.year)):
        hint = f"The last day that the forecast may know of: from sowing on {found.first_sowing} to {found.latest}."
        look = {"min_value": found.first_sowing, "max_value": found.latest, "format": "YYYY-MM-DD", "width": 170}
        mirror(st.date_input, "As of", "as-of", settings.as_of, partial(chosen.set, "as_of"), help=hint, **look)
    return settings


def belongings(dataset: Dataset) -> Belongings:
    return Belongings(dataset.id, visitor.workspace())


def issue_store(dataset: Dataset) -> IssueStore:
    return IssueStore(belongings(dataset))


def bulletin(dataset: Dataset, result: Forecast) -> Bulletin:
    """With the user's own words and issues, and with the replay of earlier seasons once that has been computed."""
    settings = replay_settings(result)
    return replace(
        kept_bulletin(dataset, result, belongings(dataset)),
        settings=bulletin_settings(dataset, result.year).settings,
        replay=None if settings is None else running.saved(forecast_skill, dataset, settings),
    )


def ask_yield(report: Bulletin, chosen: ChosenSettings[BulletinSettings], label: str, name: str, **look: Any) -> None:
    """A box in the owner's unit for a setting that is kept in t/ha. Nothing, or zero, clears it."""
    numbers, stored_t_ha = report.in_own_unit, getattr(chosen.settings, name)

    def keep(figure: float | None) -> None:
        chosen.update(lambda _: figure * numbers.size_t_ha if figure else None, name)

    shown = None if stored_t_ha is None else round(stored_t_ha / numbers.size_t_ha, 6)
    label = show.plain(f"{label} ({numbers.unit})")
    step = 10.0 ** (1 - numbers.decimals)
    mirror(st.number_input, label, f"{chosen.name}-{name}", shown, keep, value=None, min_value=0.0, step=step, **look)


def threshold(report: Bulletin, chosen: ChosenSettings[BulletinSettings]) -> None:
    usual = f"{USUAL_THRESHOLD:.0%} of the average"
    ask_yield(report, chosen, "Chance of a yield under", "threshold_t_ha", placeholder=usual, width=260)


def areas(bulletin: Bulletin, chosen: ChosenSettings[BulletinSettings]) -> None:
    """An editor of the areas that weight the total."""
    result, dataset = bulletin.forecast, bulletin.dataset
    regions, edition = result.counties["region"], hash(chosen.settings.areas_ha)
    key = f"forecast-areas-{result.fingerprint}-{edition}"

    def keep() -> None:
        edits = {regions[int(row)]: cells["area_ha"] for row, cells in st.session_state[key]["edited_rows"].items()}
        entered = dict(chosen.settings.areas_ha) | edits
        chosen.set("areas_ha", tuple((region, area) for region, area in entered.items() if area is not None))

    with st.popover("Areas", icon=":material/edit:"):
        st.caption("The latest known areas. Type over any that have changed.")
        config: dict[str, Any] = {
            "name": bulletin.labels["name"],
            "area_ha": st.column_config.NumberColumn("Area (ha)", min_value=0, format="%,d"),
        }
        table = result.counties[["name"]].assign(area_ha=bulletin.area_ha.to_numpy())
        st.data_editor(table, hide_index=True, disabled=["name"], column_config=config, key=key, on_change=keep)
        own = areas_ha(dataset.yields[dataset.yields["year"] == result.year]).reindex(regions).dropna()
        if len(own):
            st.button(
                f"Use the dataset's areas for {result.year}", on_click=chosen.set, args=("areas_ha", tuple(own.items()))
            )
