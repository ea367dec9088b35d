"""Yields, areas, yearly columns, facts about regions and boundaries, merged into a dataset."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal
from pytest import approx

from tests.updating.made_up import SHIRES, days, file, harvests, merged, value
from tiller.core.data.changes import changes_between
from tiller.core.data.dataset import Dataset
from tiller.core.data.files import File
from tiller.core.data.load import build_dataset, load_dataset
from tiller.core.data.sources import Answer, recognise
from tiller.core.data.store import save_dataset
from tiller.core.data.updating import update
from tiller.core.errors import DataError
from tiller.core.features.columns import user_features

BARE = Dataset(name="Shires", yields=harvests(), regions=SHIRES)


def built(*contents, **said):
    files = [file(content, f"first{number}.csv") for number, content in enumerate(contents)]
    return build_dataset(recognise(files, otherwise=Answer(**said)), "First")


def test_new_years_and_regions_are_added_corrections_replace_and_blanks_erase_nothing():
    rows = "Aldmoor,2021,5.5\nALDMOOR,2020,4.4\nbrackwell,2020,\nDunholme,2021,3.3\nCotterdale,2010,\n"
    after = merged(BARE, "region,year,yield_t_ha\n" + rows)
    assert value(after.yields, "yield_t_ha", region="Aldmoor", year=2021) == 5.5
    assert value(after.yields, "yield_t_ha", region="Aldmoor", year=2020) == 4.4
    assert_frame_equal(*(data.yields.query("region == 'Brackwell'").reset_index(drop=True) for data in (after, BARE)))
    assert len(after.yields) == 20 and after.id == BARE.id
    changes = changes_between(BARE, after)
    assert changes.sentences == (
        "Regions: added Dunholme.",
        "Yields: added 2 seasons (2021) in Aldmoor and Dunholme; corrected 1 value of yield.",
    )
    was = str(value(BARE.yields, "yield_t_ha", region="Aldmoor", year=2020))
    assert changes.corrections.to_numpy().tolist() == [["Yields", "Aldmoor", "2020", "yield_t_ha", was, "4.4"]]


def test_a_corrected_ph_and_latitude_replace_the_old_ones(shires):
    after = merged(shires, "region,lat,ph_h2o,clay_pct\nAldmoor,46.1,5.9,20\nBrackwell,,7.2,\n")
    assert after.regions[["lat", "lon", "ph_h2o"]].to_numpy().tolist() == [
        [46.1, 19.0, 5.9],
        [47.3, 19.2, 7.2],
        [48.5, 21.0, 7.5],
    ]
    assert after.regions["clay_pct"].tolist() == approx([20, np.nan, np.nan], nan_ok=True)
    assert "Aldmoor has moved" in changes_between(shires, after).cautions[0]


def test_the_coming_seasons_area_and_inputs_are_added_without_a_yield():
    areas = "region,year,area_ha\nAldmoor,2021,900\nAldmoor,2020,800\n"
    after = merged(BARE, areas, "region,year,nitrogen_kg_ha\nAldmoor,2021,120\nBrackwell,2021,110\n")
    assert value(after.yields, "area_ha", region="Aldmoor", year=2021) == 900
    assert value(after.yields, "nitrogen_kg_ha", region="Brackwell", year=2021) == 110
    assert_frame_equal(after.observed[BARE.yields.columns], BARE.yields)


@pytest.mark.parametrize(("written", "t_ha"), [(52, 5.2), (5.2, 5.2), (9.5, 9.5)])
def test_a_year_with_no_unit_is_read_in_the_unit_that_fits_the_record(written, t_ha):
    after = merged(replace(BARE, unit="dt/ha"), f"County,Year,Yield\nAldmoor,2021,{written}\n")
    assert value(after.yields, "yield_t_ha", region="Aldmoor", year=2021) == t_ha


def test_a_drought_in_quintals_is_not_taken_for_a_record_in_tonnes():
    dry = replace(BARE, unit="dt/ha", yields=BARE.yields.assign(yield_t_ha=BARE.yields["yield_t_ha"] / 3))
    after = merged(dry, "County,Year,Yield\nAldmoor,2021,8\n")
    assert value(after.yields, "yield_t_ha", region="Aldmoor", year=2021) == 0.8


def test_a_name_that_only_resembles_a_region_is_asked_about_unless_its_yields_prove_it():
    typo = "region,year,yield_t_ha\nAldmore,2021,5.5\n"
    with pytest.raises(DataError, match='--same "Aldmore=Aldmoor"'):
        merged(BARE, typo)
    assert len(merged(BARE, typo, confirmed=[("Aldmoor", "Aldmore")]).regions) == 3
    assert len(merged(BARE, typo, confirmed=[("", "Aldmore")]).regions) == 4
    with pytest.raises(DataError, match="--same"):
        merged(BARE, typo + "Aldmoor,2020,4.4\n")
    with pytest.raises(DataError, match="each has a row for 2021"):
        merged(BARE, typo + "Aldmoor,2021,4.4\n", confirmed=[("Aldmoor", "Aldmore")])
    again = harvests().replace("Aldmoor", "Aldmoor Shire").to_csv(index=False) + "Aldmoor Shire,2021,5.5\n"
    assert value(merged(BARE, again).yields, "yield_t_ha", region="Aldmoor", year=2021) == 5.5


def test_a_total_that_one_year_cannot_prove_is_known_from_the_first_reading():
    rows = harvests().assign(area_ha=np.random.default_rng(1).integers(100, 900, 18))
    rows["production_t"] = rows["area_ha"] * rows["yield_t_ha"]
    sums = rows.groupby("year", as_index=False)[["area_ha", "production_t"]].sum().assign(region="Wessendom")
    first = built(pd.concat([rows, sums.assign(yield_t_ha=sums["production_t"] / sums["area_ha"])]))
    after = merged(first, "region,year,yield_t_ha\nAldmoor,2021,5\nWessendom,2021,5.1\n")
    assert list(after.regions["region"]) == list(SHIRES["region"])


def test_provinces_are_kept_are_no_feature_and_tell_a_namesake_apart(tmp_path):
    provinces = {"Aldmoor": "Northmark", "Brackwell": "Northmark", "Cotterdale": "Southmark"}
    rows = harvests().rename(columns={"region": "county"})
    save_dataset(built(rows.assign(province=rows["county"].map(provinces))), tmp_path / "saved")
    first = load_dataset(tmp_path / "saved")
    assert first.parents.to_dict() == provinces
    assert not any("parent" in feature.name for feature in user_features(first, ()))
    new = "province,county,year,yield_t_ha\nNorthmark,Brackwell,2021,5\nEastmark,Aldmoor,2021,2\nEastmark,Fen,2021,3\n"
    after = merged(first, new)
    assert after.parents.to_dict() == provinces | {"Aldmoor, Eastmark": "Eastmark", "Fen": "Eastmark"}
    assert after.yields.query("region == 'Aldmoor'")["year"].max() == 2020
    regrouped = "Hills,Aldmoor,2021,5\nPlain,Brackwell,2021,4\nPlain,Cotterdale,2021,3\n"
    assert merged(first, "province,county,year,yield_t_ha\n" + regrouped).parents.to_dict() == provinces


def test_an_update_takes_the_crop_that_was_chosen_and_refuses_another():
    def table(years):
        rows = [
            f"Aldmoor,{crop},{year},{level + year % 3}"
            for year in years
            for crop, level in (("Wheat and spelt", 3), ("Common wheat and spelt", 5), ("Barley", 2))
        ]
        return "\n".join(["region,crop,year,yield (t/ha)", *rows])

    after = merged(built(table(range(2015, 2021)), crop="Common wheat and spelt"), table([2021]))
    assert after.yields["yield_t_ha"].iloc[-1] == 5 + 2021 % 3
    with pytest.raises(DataError, match="no figures for wheat"):
        merged(BARE, "region,crop,year,yield (t/ha)\nAldmoor,Barley,2020,2\n")
    with pytest.raises(DataError, match="is of Durum wheat"):
        merged(BARE, "region,crop,year,yield (t/ha)\nAldmoor,Durum wheat,2020,2\n")
    with pytest.raises(DataError, match="is of barley"):
        merged(BARE, file("region,year,yield_t_ha\nAldmoor,2020,2\n", "barley.csv"))


def test_area_is_production_over_yield_and_follows_a_correction_while_a_given_area_stays():
    rows = harvests().assign(yield_t_ha=4.0, production_t=1000.0, area_ha=[251.0] + [np.nan] * 17)
    first = Dataset(yields=rows)
    assert first.yields["area_ha"].tolist() == [251] + [250] * 17
    after = merged(first, "region,year,yield_t_ha\nAldmoor,2015,5\nAldmoor,2016,5\n")
    assert after.yields["area_ha"].tolist()[:3] == [251, 200, 250]


def test_a_yield_that_was_production_over_area_follows_a_corrected_production():
    first = built(harvests().drop(columns="yield_t_ha").assign(area_ha=100, production_t=range(400, 418)))
    after = merged(first, "region,year,production_t\nAldmoor,2015,450\n")
    assert after.yields["yield_t_ha"].tolist()[:2] == [4.5, 4.01]


def test_the_states_of_nass_weigh_up_to_the_national_yield(shared):
    rows = load_dataset(shared / "uploads" / "nass_states.csv").observed.query("year == 2023")
    assert np.average(rows["yield_t_ha"], weights=rows["area_ha"]) == approx(3.27, abs=0.005)


SEASONS = "region,season,yield_t_ha\n" + "".join(
    f"Aldmoor,{year}/{year - 1999:02},{year - 2005}\n" for year in range(2008, 2013)
)
SOUTH, NORTH = "region,lat,lon\nAldmoor,-37,-60\n", "region,lat,lon\nAldmoor,47,19\n"
SOUTHERN_STATION = days("2008-06-01", "2008-06-20", ["Aldmoor"]).assign(lat=-37, lon=-60)


def layer(box):
    feature = {"type": "Feature", "properties": {"region": "Aldmoor"}, "geometry": shapely.box(*box).__geo_interface__}
    return File("map.geojson", json.dumps({"type": "FeatureCollection", "features": [feature]}).encode())


@pytest.mark.parametrize(
    ("places", "first_harvest"),
    [(file(SOUTH), 2008), (layer((-61, -38, -60, -37)), 2008), (file(SOUTHERN_STATION), 2008), (file(NORTH), 2009)],
)
def test_split_seasons_find_their_harvest_year_when_places_come_later(tmp_path, places, first_harvest):
    save_dataset(built(SEASONS), tmp_path / "saved")
    update(tmp_path / "saved", places)
    update(tmp_path / "saved", file("region,season,yield_t_ha\nAldmoor,2013/14,8\n"))
    years = load_dataset(tmp_path / "saved").yields.set_index("yield_t_ha")["year"]
    assert years.to_dict() == {3 + step: first_harvest + step for step in range(6)}


def test_a_chosen_harvest_year_stays_and_an_earlier_versions_assumption_does_not(tmp_path):
    assert merged(built(SEASONS, harvest="second"), SOUTH).yields["year"].min() == 2009
    save_dataset(built(SEASONS), tmp_path / "saved")
    about = json.loads((tmp_path / "saved" / "dataset.json").read_bytes())
    del about["harvest"]
    (tmp_path / "saved" / "dataset.json").write_text(json.dumps(about))
    assert merged(load_dataset(tmp_path / "saved"), SOUTH).yields["year"].min() == 2008


def test_a_redrawn_boundary_replaces_the_old_and_takes_the_point_along_only_if_it_must():
    drawn = merged(BARE, layer((18, 46, 20, 48)))
    wider, elsewhere = merged(drawn, layer((18, 46, 22, 48))), merged(drawn, layer((24, 46, 26, 48)))
    assert (wider.shapes["Aldmoor"].area, value(wider.regions, "lon", region="Aldmoor")) == (8, 19)
    assert value(elsewhere.regions, "lon", region="Aldmoor") == 25


def test_one_date_continues_a_series_and_a_blank_keeps_its_value():
    dates = pd.date_range("2020-03-10", periods=4, freq="10D")
    first = replace(BARE, series=pd.DataFrame({"region": "Aldmoor", "date": dates, "ndvi": 0.5, "fapar": 0.4}))
    after = merged(first, "region,date,ndvi,fapar\nAldmoor,2020-04-09,0.6,\nBrackwell,2020-04-09,0.7,0.3\n")
    assert after.series[["ndvi", "fapar"]].to_numpy().tolist() == [[0.5, 0.4]] * 3 + [[0.6, 0.4], [0.7, 0.3]]


def test_a_production_that_arrives_after_its_area_gives_the_yield():
    sown = merged(BARE, "region,year,area_ha\nAldmoor,2021,900\n")
    harvested = merged(sown, "region,year,production_t\nAldmoor,2021,4500\n")
    assert value(harvested.yields, "yield_t_ha", region="Aldmoor", year=2021) == 5


@pytest.mark.parametrize(
    ("last_days", "day", "last_day"),
    [
        (["2020-01-10", "2020-01-20", "2020-01-31", "2020-02-10"], "2020-03-01", "2020-03-10"),
        (["2020-01-08", "2020-01-16", "2020-01-24", "2020-02-01"], "2020-02-02", "2020-02-09"),
        (["2020-01-03", "2020-01-13", "2020-01-18", "2020-01-28"], "2020-03-01", "2020-03-01"),
    ],
)
def test_one_date_of_a_series_has_the_period_and_scale_of_the_record(last_days, day, last_day):
    """Read alone, 1 March would start a month, 2 February 16 days, and 8 would be no percentage."""
    first = replace(BARE, series=pd.DataFrame({"region": "Aldmoor", "date": last_days, "fapar": 0.1}))
    after = merged(first, f"adm_id,date,fpar\nAldmoor,{day},8\nBrackwell,{day},6\n")
    assert value(after.series, "fapar", region="Aldmoor", date=last_day) == approx(0.08)


def test_a_new_region_that_comes_with_its_polygon_gets_its_province_as_the_others_did():
    departements = dict(zip(SHIRES["region"], ["Loiret", "Marne", "Somme"], strict=True))
    first = Dataset.from_frames(harvests().replace(departements), region_word="département")
    square = shapely.box(3, 47.5, 4, 48).__geo_interface__
    layer = json.dumps({"type": "Feature", "properties": {"region": "Yonne"}, "geometry": square})
    after = merged(first, "region,year,yield_t_ha\nYonne,2020,6\n", file(layer, "yonne.geojson"))
    assert after.parents["Yonne"].startswith("Bourgogne") and after.shapes["Yonne"].area == 0.5
