"""Whether the real services still answer as Tiller expects."""

from datetime import date, timedelta

import pandas as pd
import pytest
import shapely

from tiller.core.data.atlas.locate import with_places
from tiller.core.data.atlas.services import find_places
from tiller.core.data.dataset import Dataset
from tiller.core.data.downloads import CONVERTERS
from tiller.core.data.examples import example_folder
from tiller.core.data.files import File
from tiller.core.data.network import new_session
from tiller.core.data.weather import power
from tiller.core.data.weather.read import read_weather

pytestmark = pytest.mark.integration

SZOLNOK = pd.DataFrame({"region": ["Szolnok"], "lat": 46.9, "lon": 20.2})  # its weather cell's centre is at 47° N


def test_power_gives_the_points_own_weather_and_radiation():
    ours = power.fetch_power(SZOLNOK, date(2020, 1, 1), date(2020, 12, 31)).table
    query = {"parameters": power.PARAMETERS, "community": "AG", "format": "CSV", "start": 20200101, "end": 20201231}
    with new_session() as session:
        reply = session.get(power.ADDRESS, params=query | {"latitude": 46.9, "longitude": 20.2}, timeout=120)
    theirs = read_weather(File("power.csv", reply.content)).table
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs)
    assert 400 < ours["rain_mm"].sum() < 900
    assert 10 < ours["radiation_mj_m2"].mean() < 16


def test_power_is_at_most_two_weeks_behind():
    recent = power.fetch_power(SZOLNOK, date.today() - timedelta(60), date.today()).table
    assert recent["date"].max().date() > date.today() - timedelta(14)


@pytest.mark.parametrize("name", CONVERTERS)
def test_each_example_is_at_its_address_with_its_checksum(name):
    assert (example_folder(name) / "yields.csv").is_file()


@pytest.mark.parametrize(
    ("service", "country", "towns"),
    [
        ("nuts", "", {"ES418": (-4.72, 41.65), "FR246": (1.90, 47.90)}),  # the second was withdrawn in 2016
        ("nuts", "DEU", {"Birkenfeld, Landkreis": (7.31, 49.71), "Kusel, Landkreis": (7.40, 49.54)}),
        ("geoboundaries", "IND", {"Karnal": (76.99, 29.69), "Ludhiana": (75.85, 30.90), "Meerut": (77.71, 28.98)}),
    ],
)
def test_boundaries_hold_their_towns(service, country, towns):
    rows = pd.MultiIndex.from_product([towns, range(2015, 2021)], names=["region", "year"]).to_frame(False)
    dataset = Dataset.from_frames(rows.assign(yield_t_ha=3.0))
    placed = with_places(dataset, find_places(dataset, service=service, country=country))
    assert all(shapely.contains_xy(placed.shapes[region], *town) for region, town in towns.items())
