from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

from tiller.core.crop.regional import CropSettings
from tiller.core.data.leaks import answer_by_name
from tiller.core.data.load import load_dataset
from tiller.core.errors import DataError
from tiller.core.features.learnt import TrendLine
from tiller.core.features.rows import FeatureRows
from tiller.core.features.table import FeatureSettings, build_features


def with_columns(dataset, **columns):
    return replace(dataset, yields=dataset.yields.assign(**columns))


def reasons(table):
    return table.catalogue.set_index("feature")["reason"]


@pytest.fixture(scope="module")
def table(loess):
    return build_features(loess)


def test_no_feature_is_made_from_a_yield(loess, table):
    unknown = build_features(with_columns(loess, yield_t_ha=np.nan))
    assert_frame_equal(unknown.rows.drop(columns="yield_t_ha"), table.rows.drop(columns="yield_t_ha"))


def test_simulated_features_match_the_stored_run(loess, table):
    run = loess.apsim.query("region == 'C100' and year == 2005")
    row = table.rows.query("region == 'C100' and year == 2005").iloc[0]
    assert row["crop_yield_t_ha"] == approx(run["yield_kg_ha"].max() / 1000 / 0.87)
    assert row["crop_days_to_flowering"] == (run["stage"] < 6).sum()
    assert row["crop_grain_filling_water_factor"] == approx(run.query("6 <= stage < 8")["water_factor"].mean())
    assert (table.engine, table.family_labels["hybrid"]) == ("APSIM", "APSIM-ML")
    assert not [name for name in table.features(crop=False) if name.startswith("crop_")]


def test_a_run_that_was_cut_short_has_no_features(loess):
    table = build_features(replace(loess, apsim=loess.apsim.query("year < 2018 or stage < 6.5")))
    simulated = table.rows.filter(like="crop_")
    assert simulated.isna().all(axis=1).equals(table.rows["year"] == 2018)


def test_the_built_in_engine_gives_the_same_features_under_its_own_name(loess, table):
    recent = replace(loess, yields=loess.yields.query("year > 2015").reset_index(drop=True))
    built_in = build_features(recent, FeatureSettings(crop=CropSettings(engine="builtin")))
    assert list(built_in.catalogue["feature"]) == list(table.catalogue["feature"])
    assert built_in.family_labels["hybrid"] == "Crop model + ML"
    assert built_in.simulated_t_ha.between(0, 12).all()


def test_a_missing_part_switches_off_only_what_needs_it(loess, table):
    def groups(**parts):
        return set(build_features(replace(loess, **parts)).catalogue.query("used")["group"])

    assert groups(weather=None) == groups() - {"weather", "product"}
    assert groups(weather=None, apsim=None) == groups() - {"weather", "product", "crop"}


def test_features_are_picked_by_group_or_one_by_one(loess):
    def used(**picks):
        table = build_features(loess, FeatureSettings(**picks))
        assert table.simulated_t_ha is not None
        return {*table.features(), *table.learnt}

    picked = used(groups=("soil", "trend"), include=("season_rain_mm",), exclude=("ph_h2o",))
    assert picked == {"ec_ms_m", "organic_carbon_g_kg", "p_mg_kg", "trend", "season_rain_mm"}
    assert used(only=("region_encoding", "lat"), exclude=("lat",)) == {"region_encoding", "lat"}
    with pytest.raises(DataError, match="Did you mean 'season_rain_mm'"):
        used(exclude=("season_rain",))


@pytest.mark.parametrize("start", [FeatureSettings(), FeatureSettings(groups=()), FeatureSettings(only=("a", "b"))])
@pytest.mark.parametrize("default", [True, False])
def test_switching_a_feature_twice_changes_nothing(start, default):
    once = start.switched("b", "soil", default)
    assert once.uses("b", "soil", default) != start.uses("b", "soil", default)
    assert once.switched("b", "soil", default) == start


def test_products(loess):
    table = build_features(loess, FeatureSettings(products=(("lat", "crop_yield_t_ha"),)))
    rows = table.rows
    assert rows["season_tmean_c*ph_h2o"].equals(rows["season_tmean_c"] * rows["ph_h2o"])
    assert "lat*crop_yield_t_ha" in set(table.features()) - set(table.features(crop=False))
    without_soil = build_features(
        loess, FeatureSettings(exclude=("ec_ms_m", "ph_h2o"), include=("season_tmean_c*ph_h2o",))
    )
    assert [name for name in without_soil.features() if "ec_ms_m" in name or "ph_h2o" in name] == [
        "season_tmean_c*ph_h2o"
    ]
    with_sodium = replace(loess, regions=loess.regions.assign(SAR=2.0, clay_pct=20.0, n_total_g_kg=1.2))
    assert (build_features(with_sodium).catalogue["group"] == "product").sum() == 6


def test_the_users_columns_of_any_kind(panel):
    dataset = panel(regions=2, years=4, texture=["clay", "sand"], sowing_date=pd.to_datetime(["2001-10-01"] * 2))
    sown = pd.to_datetime(["1999-12-31", "2001-01-02", None, None, None, None, None, None])
    dataset = with_columns(dataset, cultivar=["a", "b", None, "a"] * 2, sowing_date=sown, trend=np.arange(8.0))
    table = build_features(dataset)
    assert table.rows["cultivar=a"].tolist()[:4] == approx([1, 0, np.nan, 1], nan_ok=True)
    assert table.rows["sowing_date"].tolist()[:3] == [0, 2, -91]
    assert table.rows["own_trend"].tolist() == list(range(8))
    assert reasons(table)["texture"] == "It only names the county."


def test_the_worlds_output_values_are_withheld_and_offered_a_year_late(shared):
    world = load_dataset(shared / "data" / "world")
    table = build_features(world, FeatureSettings(include=("crop_output_k_usd_last_year",)))
    assert {"machinery_k_hp", "fertilizer_t", "cropland_k_ha"} <= set(table.features())
    assert all("answer" in reasons(table)[name] for name in ("crop_output_k_usd", "agri_output_k_usd", "tfp_index"))
    assert table.rows["crop_output_k_usd_last_year"].tolist()[:2] == approx([np.nan, 1604607], nan_ok=True)


@pytest.mark.parametrize("name", ["production_t", "Total grain output", "YieldBuAc", "area_ha", "Area harvested (ha)"])
def test_names_that_give_the_answer_away(name):
    assert answer_by_name(name)


@pytest.mark.parametrize("name", ["previous_yield", "yield_lag1", "apsim_yield_kg_ha", "sown_area_ha", "reproductive"])
def test_names_that_do_not(name):
    assert not answer_by_name(name)


@pytest.mark.parametrize("regions", [1, 6])
def test_disguised_answers_are_found_whatever_one_years_yields_become(panel, regions):
    dataset = panel(regions=regions, years=20)
    observed, field = dataset.yields["yield_t_ha"], np.exp(dataset.yields["decoy_0"]) * 1000
    dataset = with_columns(dataset, x=(observed * 14.87).round(1), fields=field, z=(observed * field).round())
    settings = FeatureSettings(products=(("x", "wet"),))
    table = build_features(dataset, settings)
    assert "another unit" in reasons(table)["x"] and "'fields'" in reasons(table)["z"]
    assert {"wet", "fields"} <= set(table.features()) and not {"x", "z", "x*wet"} & set(table.features())
    for year in (2000, 2003, 2019):
        assert_frame_equal(build_features(dataset.with_yields(year, 9.0), settings).catalogue, table.catalogue)


@pytest.mark.parametrize("regions", [1, 6])
def test_the_yield_restated_under_an_innocent_name_is_withheld(panel, regions):
    dataset = panel(regions=regions, years=20)
    observed = dataset.yields["yield_t_ha"]
    by_region = observed.groupby(dataset.yields["region"])
    restated = {
        "scaled": (observed - observed.mean()) / observed.std(),
        "gap": 12 - observed,
        "logged": np.log(observed),
        "relative": 100 * observed / by_region.transform("mean"),
        "anomaly": observed - by_region.transform("mean") - 0.05 * dataset.yields["year"],
        "step": by_region.diff(),
        "growth": 100 * by_region.pct_change(),
    }
    honest = {"earlier": by_region.shift(), "survey": observed + 0.2 * dataset.yields["decoy_0"]}
    columns = {name: values.round(3) for name, values in (restated | honest).items()}
    used = set(build_features(with_columns(dataset, **columns)).features())
    assert used & set(columns) == set(honest)


def test_a_column_never_takes_another_features_name(panel):
    dataset = panel()
    table = build_features(with_columns(dataset, trend=dataset.yields["wet"], own_trend=dataset.yields["hot"]))
    assert table.catalogue["feature"].is_unique
    assert table.rows["own_own_trend"].equals(table.rows["wet"]) and table.rows["own_trend"].equals(table.rows["hot"])


def test_honest_columns_are_not_mistaken_for_answers(panel):
    dataset = panel(regions=1, years=38, decoys=300)
    positive = {name: values + 20 for name, values in dataset.yields.filter(like="decoy").items()}
    assert len(build_features(with_columns(dataset, **positive)).features()) == 302


def test_the_trend_is_not_tilted_by_a_region_that_joins_late():
    rows = pd.DataFrame({"region": ["a"] * 10 + ["b"] * 3, "year": [*range(2000, 2010), 2007, 2008, 2009]})
    observed = np.where(rows["region"] == "a", 3, 8) + 0.1 * (rows["year"] - 2000)
    new = pd.DataFrame({"region": ["a", "b", "never seen"], "year": [2010, 2020, 2010]})
    trend, encoding = TrendLine(FeatureRows.of(rows), observed.to_numpy()).features(FeatureRows.of(new)).T
    assert trend[1] - trend[0] == approx(1)
    assert encoding[1] - encoding[0] == approx(5)
    assert encoding[2] == approx(observed.mean())


def test_a_training_rows_encoding_never_holds_its_own_year(panel):
    def encoded(dataset):
        line = TrendLine(FeatureRows.of(dataset.yields), dataset.yields["yield_t_ha"].to_numpy(), ["region_encoding"])
        return dataset.yields.assign(region_encoding=line.training_features()[:, 0])

    before, after = encoded(panel()), encoded(panel().with_yields(2005, 15.0))
    changed = before["region_encoding"] != after["region_encoding"]
    assert changed.any() and not changed[before["year"] == 2005].any()
