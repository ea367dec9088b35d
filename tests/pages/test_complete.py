"""Placing regions and completing a dataset on the Data page."""

from datetime import date

import pandas as pd
import pytest

from tests.loopback import Boundaries, Power, nuts_documents, serving
from tiller.core.data.atlas.locate import without_polygon
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset

YEARS = range(date.today().year - 6, date.today().year)


def bare(*regions):
    rows = pd.MultiIndex.from_product([regions, YEARS], names=["region", "year"]).to_frame(False)
    return Dataset.from_frames(rows.assign(yield_t_ha=3 + rows.index % 4 / 10), name="Bare")


def saved(tiller):
    (folder,) = tiller.workspace.datasets.glob("[!.]*")
    return load_dataset(folder)


@pytest.fixture
def nasa(monkeypatch):
    monkeypatch.setattr("tiller.core.data.weather.power.PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(Power) as server:
        monkeypatch.setenv("TILLER_POWER_URL", server.url)
        yield server


def test_a_doubtful_place_is_asked_and_the_one_step_takes_the_answer(dashboard, nasa, monkeypatch):
    landed = []
    monkeypatch.setattr("streamlit.switch_page", landed.append)
    tiller = dashboard(bare("Loiret", "Marne", "Aube", "Eure et Loire")).open("data")
    assert "3 of 4 counties are on the map. Not Eure et Loire." in tiller.text()
    assert "To confirm" in tiller.maps()[0]
    question = tiller.widget("Which is Eure et Loire?")
    assert question.value is None
    question.select_index(0)
    tiller.settle().click("Complete my dataset")
    assert (landed, tiller.errors()) == (["pages/compare.py"], [])
    assert without_polygon(saved(tiller)) == []
    assert saved(tiller).weather["region"].nunique() == 4


def test_the_country_is_asked_where_two_fit_and_a_place_can_be_taken_off(dashboard):
    tiller = dashboard(bare("Córdoba", "La Rioja")).open("data")
    assert not tiller.buttons("Complete my dataset")
    tiller.set("The table does not show for sure what its counties are. Are they these?", "ESP/divisions")
    tiller.click("Yes, use these")
    assert saved(tiller).parents["Córdoba"] == "Andalucía"
    tiller.screen.selectbox(key=f"correct-{saved(tiller).id}").set_value("La Rioja")
    tiller.settle().set("Its place", "").click("Use this place")
    assert without_polygon(saved(tiller)) == ["La Rioja"]
    assert not tiller.buttons("Put 1 county on the map")


def test_boundaries_are_fetched_only_on_request_and_under_their_terms(dashboard, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(Boundaries) as gisco:
        gisco.documents = nuts_documents(
            {"DEB15": "Birkenfeld", "DEB3G": "Kusel", "DEB12": "Ahrweiler", "DEB18": "Neuwied"}, 7.2, 49.5
        )
        monkeypatch.setenv("TILLER_GISCO_URL", gisco.url)
        tiller = dashboard(bare("Birkenfeld, Landkreis", "Kusel, Landkreis", "Ahrweiler", "Neuwiet")).open("data")
        assert tiller.widget("Country").value == "DEU"
        assert "non-commercial use only" in tiller.text()
        assert gisco.asked == []
        tiller.click("Fetch boundaries")
    tiller.open("data").set("Which is Neuwiet?", "NUTS-DEB18").click("Use these answers")
    assert "All 4 counties are on the map." in tiller.text()
    assert "© EuroGeographics" in tiller.text()
