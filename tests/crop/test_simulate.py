import pandas as pd
import pytest

from tiller.core.crop.builtin import BuiltinEngine
from tiller.core.crop.presets import dingxi_trial
from tiller.core.crop.scenarios import Scenario, apply_scenario
from tiller.core.crop.simulate import SimulationSettings, finding, simulate
from tiller.core.errors import DataError
from tiller.core.figures.crop import daily_curves


def compared(seasons, **changes):
    return simulate((seasons, BuiltinEngine()), SimulationSettings(scenarios=(Scenario(), Scenario(**changes))))


@pytest.mark.parametrize(
    ("changes", "sign"),
    [
        ({"irrigation": "automatic"}, 1),
        ({"co2_ppm": 700}, 1),
        ({"rain_change_pct": -50}, -1),
        ({"nitrogen_kg_ha": 0}, -1),
        ({"soil": "sand"}, -1),
        ({"plants_m2": 20}, -1),
    ],
)
def test_scenarios_move_yield_as_an_agronomist_expects(farm, changes, sign):
    result = compared(farm.with_climate(0, 0.7), **changes)
    yields = result.harvest.groupby("scenario")["yield_kg_ha"].mean()
    assert sign * (yields["B"] - yields["A"]) > 50
    assert f"yields {abs(yields['B'] - yields['A']):,.0f} kg/ha" in finding(result)
    assert f"{'more' if sign > 0 else 'less'} than A" in finding(result)


def test_a_new_sowing_date_keeps_the_harvest_year_and_takes_its_fertiliser_along(farm):
    spring = apply_scenario(farm, Scenario(sowing="04-05"))
    assert set(spring.seasons["sowing_date"]) == set(spring.events["date"]) == {pd.Timestamp("2001-04-05")}
    autumn = apply_scenario(farm, Scenario(sowing="10-01"))
    assert set(autumn.seasons["sowing_date"]) == {pd.Timestamp("2000-10-01")}
    assert list(autumn.events["date"]) == [pd.Timestamp("2001-03-01"), pd.Timestamp("2000-10-01")]


def test_too_much_daily_output_is_refused_before_any_work_and_the_harvest_alone_is_not(farm, monkeypatch):
    monkeypatch.setattr("tiller.core.crop.engine.MAX_DAILY_VALUES", 1000)
    assert simulate(farm, daily=False).harvest["yield_kg_ha"].notna().all()
    monkeypatch.setattr("tiller.core.crop.simulate.match_phenology", None)
    with pytest.raises(DataError, match="--no-daily"):
        simulate(farm)


def test_the_dingxi_preset_is_the_papers_trial():
    seasons = dingxi_trial()
    result = compared(seasons, warming_c=2)
    harvest = result.harvest.query("scenario == 'A'")
    assert seasons.soil_layers["thickness_mm"].sum() == 2000
    assert set(harvest["sowing_date"].dt.strftime("%m-%d")) == {"03-15"}
    assert set(harvest["status"]) == {"harvested"}
    assert set(harvest["maturity_date"].dt.month) <= {7, 8}
    chart = daily_curves(result, harvest["season"].iloc[0], "lai")
    assert [trace.name for trace in chart.data] == ["A: as given", "B: +2 °C"]
    assert "Flowering" in [note.text for note in chart.layout.annotations]


def test_the_command_writes_the_harvest_and_the_days(tiller, tables, tmp_path):
    short = tables["seasons"].assign(end=["2001-08-31", "2001-05-01"])
    for name, table in (tables | {"seasons": short}).items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    done = tiller("simulate", tmp_path, "--out", tmp_path / "out")
    harvest, daily = pd.read_csv(tmp_path / "out" / "harvest.csv"), pd.read_parquet(tmp_path / "out" / "daily.parquet")
    assert done.code == 0
    assert "1 weather ended" in done.out
    assert list(harvest["status"]) == ["harvested", "weather ended"]
    assert harvest["flowering_date"][0].startswith("2001-05")
    assert harvest["yield_kg_ha"][0] == pytest.approx(daily.query("season == 'autumn'")["yield_kg_ha"].iloc[-1])
    assert pd.isna(harvest["yield_kg_ha"][1])

    refused = tiller("simulate", tmp_path, "--out", tmp_path / "other", "--cultivar", "barley")
    assert (refused.code, "no cultivar 'barley'" in refused.err) == (2, True)


def test_the_finding_says_calibrated_only_of_a_calibrated_first_scenario(farm):
    tuned = Scenario(parameters=(("rue", 1.5),), calibration="Mine")
    for scenarios, words in {(Scenario(), tuned): "not calibrated", (tuned, Scenario()): "model, calibrated"}.items():
        assert words in finding(simulate((farm, BuiltinEngine()), SimulationSettings(scenarios=scenarios)))
