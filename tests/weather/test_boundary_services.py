"""GISCO and geoBoundaries, on a stand-in that serves made-up squares under their addresses and property names."""

import pandas as pd
import pytest

from tests.loopback import geoboundaries_documents, nuts_documents, squares
from tiller.core.data.atlas.country import likely_country
from tiller.core.data.atlas.locate import with_places, without_polygon
from tiller.core.data.atlas.services import find_places
from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.runs.folders import home
from tiller.core.runs.workspace import Workspace

PALATINATE = {
    "DEB": "Rheinland-Pfalz",
    "DEB1": "Koblenz",
    "DEB11": "Koblenz, Kreisfreie Stadt",
    "DEB13": "Altenkirchen (Westerwald)",
    "DEB1B": "Westerwaldkreis",
    "DEB32": "Kaiserslautern, Kreisfreie Stadt",
    "DEB3F": "Kaiserslautern, Landkreis",
    "DEB3C": "Bad Dürkheim",
}
DISTRICTS = {
    "Koblenz, kreisfreie Stadt": "DEB11",
    "Altenkirchen (Westerwald), Landkreis": "DEB13",
    "Westerwaldkreis": "DEB1B",
    "Kaiserslautern, Landkreis": "DEB3F",
    "Bad Duerkheim, Landkreis": None,
}


def table(names, **about):
    rows = pd.MultiIndex.from_product([list(names), range(2015, 2021)], names=["region", "year"]).to_frame(False)
    return Dataset.from_frames(rows.assign(yield_t_ha=3.0), **about)


def test_german_districts_find_their_nuts_regions_by_name(boundary_services):
    boundary_services.documents = nuts_documents(PALATINATE, 7, 49.8)
    dataset = table(DISTRICTS)
    matches = find_places(dataset, service="nuts")
    assert {region: place.id for region, place in matches.sure.items()} == {
        region: f"NUTS-{code}" for region, code in DISTRICTS.items() if code
    }
    assert matches.doubtful["Bad Duerkheim, Landkreis"].options[0].name == "Bad Dürkheim"
    placed = with_places(dataset, matches)
    assert "© EuroGeographics for the administrative boundaries" in placed.credit
    assert set(placed.parents.dropna()) == {"Rheinland-Pfalz"}
    boundary_services.asked.clear()
    assert find_places(dataset, service="nuts", may_download=False).sure == matches.sure
    assert boundary_services.asked == []


def test_a_withdrawn_nuts_code_comes_from_the_newest_edition_that_has_it(boundary_services):
    boundary_services.documents = nuts_documents({"NL11": "Groningen", "NL35": "Utrecht"}, 5, 52)
    boundary_services.documents |= nuts_documents({"NL11": "Groningen", "NL31": "Utrecht"}, 6, 52, edition=2021)
    dataset = table(["NL11", "NL31"])
    placed = with_places(dataset, find_places(dataset, service="nuts"))
    assert placed.regions[["name", "lon"]].to_numpy().tolist() == [["Groningen", 5.1], ["Utrecht", 6.3]]
    assert boundary_services.asked == [f"/geojson/NUTS_RG_10M_{year}_4326_LEVL_2.geojson" for year in (2024, 2021)]


@pytest.fixture
def india(boundary_services):
    """Two districts are called Aurangabad: one in Bihar, and one in Maharashtra."""
    bihar = squares([{"shapeName": name, "shapeISO": ""} for name in ("Aurangabad", "Gaya", "Patna")], 84.6, 25)
    maharashtra = squares([{"shapeName": name, "shapeISO": ""} for name in ("Aurangabad", "Jalna")], 75.2, 19.8)
    districts = bihar | {"features": bihar["features"] + maharashtra["features"]}
    levels = {"ADM0": squares([{"shapeName": "India"}], 70, 10), "ADM2": districts, "ADM3": districts}
    boundary_services.documents = geoboundaries_documents(boundary_services.url, "IND", levels)
    return boundary_services


def test_districts_come_from_geoboundaries_with_their_state_and_licence(india):
    dataset = table(["Aurangabad, Maharashtra", "Gaya, Bihar", "Patna, Bihar", "Jalna, Maharashtra"])
    placed = with_places(dataset, find_places(dataset, service="geoboundaries"))
    assert placed.regions.loc[0, ["lon", "parent"]].tolist() == [75.3, "Maharashtra"]
    assert all(words in placed.credit for words in ("geoBoundaries", "A Survey Office", "Open Database License"))
    assert india.asked == ["/gbOpen/IND/ALL/", "/ADM2_simplified.geojson"]


def test_the_command_saves_what_is_sure_and_takes_an_answer(india, tiller, tmp_path):
    save_dataset(table(["Aurangabad", "Gaya", "Patna", "Jalna"]), tmp_path / "wheat")
    assert "Name the country" in tiller("places", tmp_path / "wheat", "--from", "geoboundaries").err
    fetch = ("places", tmp_path / "wheat", "--from", "geoboundaries", "--country", "Inde")
    asked = tiller(*fetch)
    assert 'Aurangabad, Bihar: --answer "Aurangabad=IND-ADM2-1"' in asked.out
    assert "free to use with credit" in asked.err
    assert without_polygon(load_dataset(tmp_path / "wheat")) == ["Aurangabad"]
    assert "4 of 4" in tiller(*fetch, "--answer", "Aurangabad=IND-ADM2-1").out
    assert load_dataset(tmp_path / "wheat").parents["Aurangabad"] == "Bihar"


def test_each_failure_names_its_cause_and_keeps_nothing_bad(india):
    dataset = table(["Gaya", "Patna", "Jalna"], name="India, wheat")
    good = india.documents["/ADM2_simplified.geojson"]
    india.documents["/ADM2_simplified.geojson"] = b"<html>Sign in</html>"
    with pytest.raises(DataError, match="something other than its boundaries"):
        find_places(dataset, service="geoboundaries")
    india.documents["/ADM2_simplified.geojson"] = good
    assert len(find_places(dataset, service="geoboundaries").sure) == 3
    with pytest.raises(DataError, match="too few of the table's names"):
        find_places(table(["Ash", "Beech", "Cedar"]), service="geoboundaries", country="IND")
    with pytest.raises(DataError, match="error 404"):
        find_places(dataset, service="geoboundaries", country="Nepal")
    with pytest.raises(DataError, match="NUTS does not cover India"):
        find_places(dataset, service="nuts")


def test_no_network_is_said_so():
    with pytest.raises(DataError, match="Eurostat GISCO cannot be reached"):
        find_places(table(["ES411", "ES412"]), service="nuts")


def test_the_country_is_guessed_from_whatever_shows_it():
    points = pd.DataFrame({"region": ["Ash"], "lat": -36.8, "lon": -59.9})
    assert likely_country(table(["Ash"], regions=points)) == "ARG"
    assert likely_country(table(["EL521", "EL522"])) == "GRC"
    assert likely_country(table(["Azul, Buenos Aires", "Unión, Córdoba"])) == "ARG"
    assert likely_country(table(["Ash"], name="South Africa districts")) == "ZAF"
    assert likely_country(table(["Ash"])) == ""


def test_the_command_says_where_it_saved_an_examples_places(tiller):
    example = home() / "examples" / "plains"
    states = table(["Kansas", "Nebraska", "Oklahoma", "South Dakota", "Colorado", "Montana"])
    save_dataset(Dataset(yields=states.yields), example)
    said = tiller("places", example).out
    (own,) = Workspace().datasets.iterdir()
    assert said.rstrip().endswith(str(own))
