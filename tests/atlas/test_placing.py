"""Datasets that get their places from the shipped atlas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from tiller.core.data.atlas.locate import with_places, without_polygon
from tiller.core.data.dataset import Dataset
from tiller.core.data.files import File
from tiller.core.data.layers import read_shapes
from tiller.core.data.load import load_dataset
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.figures.maps import region_map, region_shapes
from tiller.core.figures.scales import Gradient


def yields(regions, years=range(2015, 2021)):
    return pd.MultiIndex.from_product([regions, years], names=["region", "year"]).to_frame(False).assign(yield_t_ha=3.0)


def real_polygons(path):
    layer = read_shapes(File.at(path))
    return pd.Series(layer.geometry, layer.labels("region"))


def assert_same_places(dataset, real):
    """Each polygon is mostly the real one, and each point for weather lies in it."""
    regions = dataset.shapes.index.intersection(real.index)
    ours, theirs = dataset.shapes[regions].to_numpy(), real[regions].to_numpy()
    assert (shapely.area(shapely.intersection(ours, theirs)) > 0.7 * shapely.area(theirs)).all()
    points = dataset.regions.set_index("region").loc[regions]
    assert shapely.contains_xy(theirs, points["lon"], points["lat"]).all()


def test_us_counties_are_their_real_polygons(shared):
    folder = shared / "data" / "us"
    counties = pd.read_csv(folder / "yields.csv.gz", dtype={"region": "str"}).drop_duplicates("region")
    names = (counties["name"] + ", " + counties["state"]).to_numpy()
    regions = pd.DataFrame({"region": counties["region"], "name": names})
    dataset = with_places(Dataset(yields=yields(counties["region"], [2020]), regions=regions))
    assert without_polygon(dataset) == ["29193", "46131"]  # an old code beside its new one, and a county that is gone
    assert_same_places(dataset, real_polygons(folder / "regions.geojson"))
    assert dataset.parents["20173"] == "Kansas"


@pytest.mark.parametrize(
    ("folder", "region", "parent"), [("france", "Loiret", "Centre-Val de Loire"), ("spain", "León", "Castilla y León")]
)
def test_names_alone_find_the_real_polygons(shared, folder, region, parent):
    names = pd.read_csv(shared / "data" / folder / "regions.csv", dtype="str").set_index("region")["name"]
    dataset = Dataset.from_frames(yields(names))
    assert without_polygon(dataset) == []
    assert_same_places(dataset, real_polygons(shared / "data" / folder / "regions.geojson").rename(names))
    assert dataset.parents[region] == parent


def test_the_world_lacks_only_the_countries_that_are_gone(shared):
    world = load_dataset(shared / "data" / "world")
    assert without_polygon(world) == ["Czechoslovakia", "Serbia and Montenegro", "Yugoslavia"]
    capitals = {"Georgia": (44.79, 41.72), "Niger": (2.11, 13.51), "South Korea": (126.98, 37.57)}
    assert all(shapely.contains_xy(world.shapes[country], *point) for country, point in capitals.items())


def test_read_saves_the_states_with_their_places_and_credit(shared, tiller, tmp_path):
    assert (
        "The atlas placed 42 states."
        in tiller("read", shared / "uploads/nass_states.csv", "--save", tmp_path / "d").err
    )
    saved = load_dataset(tmp_path / "d")
    assert without_polygon(saved) == []
    codes = dict(zip(saved.names, saved.names.index, strict=True))
    assert_same_places(saved, real_polygons(shared / "data/us_states/regions.geojson").rename(codes))
    assert "Natural Earth" in saved.credit


def test_what_a_dataset_has_stays_and_codes_gain_names():
    regions = pd.DataFrame({"region": ["KS", "OK", "TX"], "lat": [38.0, None, None], "lon": [-98.0, None, None]})
    dataset = Dataset.from_frames(yields(["KS", "OK", "TX"]), regions=regions)
    assert dataset.regions.loc[0, ["name", "lat", "lon"]].tolist() == ["Kansas", 38, -98]
    assert with_places(dataset).fingerprint == dataset.fingerprint


def test_districts_are_not_taken_for_their_provinces():
    provinces = {"Lincoln": "Buenos Aires", "Unión": "Córdoba", "San Lorenzo": "Santa Fe"}
    rows = yields(provinces).rename(columns={"region": "Departamento"})
    dataset = Dataset.from_frames(rows.assign(Provincia=rows["Departamento"].map(provinces)))
    assert dataset.shapes is None
    assert dataset.parents.to_dict() == provinces


def test_southern_provinces_settle_the_harvest_of_a_split_season():
    dataset = Dataset.from_frames(
        yields(["Buenos Aires", "Santa Fe"], [f"{year}/{year - 1999}" for year in range(2010, 2016)])
    )
    assert dataset.yields["year"].min() == 2010


def test_an_answer_moves_a_region_and_none_stays_none_once_saved(tmp_path):
    dataset = Dataset.from_frames(yields(["France", "Spain", "Italy"]))
    answered = with_places(dataset, answers={"France": "DEU", "Italy": ""})
    assert answered.regions.loc[0, "lat"] == pytest.approx(51, abs=0.5)
    save_dataset(answered, tmp_path / "saved")
    assert without_polygon(load_dataset(tmp_path / "saved")) == ["Italy"]
    with pytest.raises(DataError, match="No place has the id 'Mars'"):
        with_places(dataset, answers={"France": "Mars"})


@pytest.mark.parametrize(
    ("regions", "widest_deg"),
    [(["Fiji"], 8), (["Russia"], 175), (["Alaska", "Kansas"], 95), (["New Zealand", "Samoa"], 30)],
)
def test_a_map_across_the_antimeridian_is_whole(regions, widest_deg):
    dataset = Dataset.from_frames(yields(regions))
    west, _, east, _ = region_map(dataset, pd.Series(1.0, regions), Gradient("Yield", 0, 2)).box
    assert east - west < widest_deg
    assert shapely.area(region_shapes(dataset)).sum() == pytest.approx(shapely.area(dataset.shapes).sum(), rel=1e-4)


def test_a_map_of_the_world_keeps_its_edges_and_points_are_brought_together():
    world = Dataset.from_frames(yields(["Canada", "Brazil", "France", "India", "Australia", "Russia"]))
    assert region_shapes(world).equals(world.shapes)
    islands = pd.DataFrame({"region": [*"AB"], "lat": -17.0, "lon": [179.0, -179.0]})
    points = region_shapes(replace(Dataset.from_frames(yields([*"AB"])), regions=islands))
    assert np.ptp(shapely.get_x(points)) == 2


def test_an_outline_that_steps_across_the_antimeridian_is_not_read_as_round_the_world():
    ring = "[[179, -17], [-179, -17], [-179, -16], [179, -16], [179, -17]]"
    text = f'{{"type": "Feature", "properties": {{}}, "geometry": {{"type": "Polygon", "coordinates": [{ring}]}}}}'
    assert read_shapes(File("isle.geojson", text.encode())).geometry[0].area == 2
