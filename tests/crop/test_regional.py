from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pydantic import ValidationError

from tiller.core.crop.outputs import COMMON_DAILY
from tiller.core.crop.regional import (
    CropSettings,
    regional_assumptions,
    regional_runs,
    regional_seasons,
    season_windows,
)
from tiller.core.crop.suitability import stored_output_notes
from tiller.core.data.dataset import Dataset
from tiller.core.errors import DataError

# Latitude, mean temperature, half the annual range and the warmest day; then what farmers there grow and sow.
PLACES = {
    "Hungary": ((47, 11, 11, 200), "winter", ("09-25", "10-25")),
    "England": ((52, 10.3, 6.5, 205), "late winter", ("09-20", "10-25")),
    "Kansas": ((38, 13, 14, 200), "winter", ("09-20", "10-25")),
    "Saskatchewan": ((52, 2.5, 17, 200), "spring", ("04-15", "05-25")),
    "Andalusia": ((37, 18, 8, 205), "spring", ("11-10", "12-20")),
    "Punjab": ((31, 23, 10, 180), "spring", ("10-25", "11-25")),
    "New South Wales": ((-34, 16, 8, 20), "spring", ("04-25", "06-10")),
}


@pytest.fixture(scope="module")
def world(weather):
    days = [weather("2000-01-01", "2005-12-31", *place[1:]).assign(region=name) for name, (place, *_) in PLACES.items()]
    yields = pd.MultiIndex.from_product([sorted(PLACES), range(2001, 2006)], names=["region", "year"]).to_frame(
        index=False
    )
    return Dataset(
        name="World",
        yields=yields.assign(yield_t_ha=np.where(yields["year"] < 2005, 3.0, np.nan)),
        regions=pd.DataFrame({"region": name, "name": name, "lat": place[0]} for name, (place, *_) in PLACES.items()),
        weather=pd.concat(days).drop(columns="radiation_mj_m2").sort_values(["region", "date"], ignore_index=True),
    )


def test_cultivar_and_sowing_follow_the_climate(world):
    assumed = regional_assumptions(world).set_index("region")
    for name, (_, habit, (first, last)) in PLACES.items():
        assert assumed.loc[name, "cultivar"] == habit
        assert first <= assumed.loc[name, "sowing"] <= last, name


@pytest.mark.parametrize("has_places", [True, False])
def test_every_row_is_harvested_in_its_own_year_with_no_set_up(world, has_places):
    dataset = world if has_places else replace(world, regions=world.regions.assign(lat=np.nan))
    runs = regional_runs(dataset)
    assert_frame_equal(runs.harvest[["region", "year"]], world.yields[["region", "year"]])
    assert (runs.harvest["yield_kg_ha"] > 500).all()
    assert (runs.harvest["maturity_date"].dt.year == runs.harvest["year"]).all()
    assert (runs.harvest["maturity_date"] - season_windows(dataset)["harvest_date"]).dt.days.abs().max() < 30
    assert set(COMMON_DAILY) < set(runs.daily)
    assert runs.engine == "Built-in crop model"


def test_neither_yields_nor_later_weather_change_a_season(world):
    cut = replace(world.with_yields(2003, 9.0), weather=world.weather.query("date < '2005-03-01'"))
    assert_frame_equal(regional_assumptions(cut), regional_assumptions(world))
    whole, part = regional_runs(world).harvest, regional_runs(cut).harvest
    assert_frame_equal(part.query("year < 2005"), whole.query("year < 2005"))
    assert set(part.query("year == 2005")["status"]) == {"weather ended"}


def test_the_datasets_management_is_used_unless_the_user_overrides_it(world):
    yearly = world.yields.assign(nitrogen_kg_ha=(world.yields["year"] - 2000.0).where(world.yields["year"] < 2005) * 20)
    yearly["sowing_date"] = pd.Series(
        pd.Timestamp("1999-11-02"), yearly.query("region == 'Hungary' and year == 2003").index
    )
    dataset = replace(world, yields=yearly, regions=world.regions.assign(irrigated_share=0.5, awc_mm_m=100.0))
    seasons = regional_seasons(dataset, CropSettings().assuming(awc_mm_m=200).assuming("Kansas", nitrogen_kg_ha=33))
    nitrogen = seasons.events.groupby("season")["amount"].sum()
    assert list(nitrogen[["Hungary 2002", "Hungary 2005", "Kansas 2002"]]) == [40, 80, 33]
    assert seasons.seasons.set_index("season").loc["Hungary 2003", "sowing_date"] == pd.Timestamp("2002-11-02")
    assert set(seasons.seasons["irrigated_share"]) == {0.5}
    assert np.allclose(seasons.soil_layers["dul"] - seasons.soil_layers["ll15"], 0.2)


def test_choosing_spring_wheat_moves_the_sowing_and_a_spring_sowing_changes_the_wheat(world):
    settings = CropSettings().assuming("Hungary", cultivar="spring").assuming("Kansas", sowing="03-10")
    assumed = regional_assumptions(world, settings).set_index("region")
    assert "02-25" <= assumed.loc["Hungary", "sowing"] <= "04-01"
    assert assumed.loc["Kansas", "cultivar"] == "spring"


def test_weather_that_covers_only_the_growing_season_still_runs(world):
    seasonal = world.weather.query("region == 'Saskatchewan' and 5 <= date.dt.month <= 10")
    harvest = regional_runs(replace(world, weather=seasonal)).harvest
    assert list(harvest["status"]) == ["harvested"] * 5


def test_the_engine_is_chosen_by_what_the_dataset_has(world, loess):
    assert regional_runs(replace(world, weather=None)) is None
    with pytest.raises(DataError, match="no weather"):
        regional_runs(replace(world, weather=None), CropSettings(engine="builtin"))
    with pytest.raises(DataError, match="no APSIM output"):
        regional_runs(world, CropSettings(engine="apsim"))
    stored = regional_runs(loess)
    assert stored.is_apsim
    assert list(stored.harvest["yield_kg_ha"]) == list(loess.apsim.groupby(["region", "year"])["yield_kg_ha"].last())
    assert not regional_runs(loess, CropSettings().assuming(nitrogen_kg_ha=50)).is_apsim


def test_impossible_settings_are_refused(world):
    with pytest.raises(DataError, match="region 'Mars'"):
        regional_runs(world, CropSettings().assuming("Mars", plants_m2=100))
    for wrong in ({"sowing": "15-10"}, {"cultivar": "barley"}, {"irrigated_share": 40}):
        with pytest.raises(ValidationError):
            CropSettings().assuming(**wrong)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (CropSettings().assuming(nitrogen_kg_ha=50), "nitrogen_kg_ha"),
        (CropSettings().assuming("C100", clay_pct=20), "clay_pct"),
        (CropSettings(nitrogen_factor=2), "nitrogen_factor"),
    ],
)
def test_stored_apsim_output_names_the_settings_that_it_does_not_follow(loess, settings, named):
    [note] = stored_output_notes(loess, settings.changed(engine="apsim"))
    assert f"set for {named} applies only to the built-in model" in note
