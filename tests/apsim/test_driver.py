import json
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from pytest import approx

from tests.apsim.made_up import FLOWERING_DAS, MATURITY_DAS, YIELDS
from tiller.core.calibration.settings import Range
from tiller.core.calibration.space import space_of, unpack
from tiller.core.crop.apsim.engine import apsim_engine
from tiller.core.crop.apsim.program import find_program
from tiller.core.crop.apsim.settings import PATHS, ApsimSettings, ParameterPath
from tiller.core.crop.apsim.template import add_cultivar, cultivar_node
from tiller.core.crop.engine import run_seasons
from tiller.core.crop.outputs import STATUSES
from tiller.core.crop.simulate import simulate
from tiller.core.data.files import File
from tiller.core.errors import DataError
from tiller.core.runs.parallel import cluster


@pytest.fixture(scope="module")
def template(template_path):
    return File.at(template_path)


@pytest.fixture
def engine(template):
    return lambda program, **settings: apsim_engine(template, ApsimSettings(program=str(program), **settings))


def is_running(folder):
    pid = int((folder / "pid").read_text("ascii"))
    _, alive = psutil.wait_procs([psutil.Process(pid)] if psutil.pid_exists(pid) else [], timeout=0.2)
    return any(process.status() != psutil.STATUS_ZOMBIE for process in alive)


def test_seasons_come_back_with_the_values_of_the_database(engine, models, hilltop, tmp_path):
    runs = run_seasons(engine(models()), hilltop)
    assert runs.is_apsim and set(runs.harvest["status"]) == {"harvested"}
    assert runs.harvest["yield_kg_ha"].tolist() == approx(YIELDS, abs=0.01)
    assert (runs.harvest["flowering_date"] - runs.harvest["sowing_date"]).dt.days.tolist() == FLOWERING_DAS
    assert (runs.harvest["maturity_date"] - runs.harvest["sowing_date"]).dt.days.tolist() == MATURITY_DAS
    assert runs.daily["date"].min() == pd.Timestamp("2001-03-15")
    assert len(list(tmp_path.glob("call*"))) == 1


def test_seasons_come_back_with_the_values_of_a_real_database(models, dingxi, shared):
    program = models(database=str(shared / "apsim" / "outputs" / "dingxi_daily.db"))
    real = File.at(shared / "apsim" / "structure" / "wheat_v188.apsimx")
    harvest = run_seasons(apsim_engine(real, ApsimSettings(program=str(program))), dingxi).harvest
    assert harvest["yield_kg_ha"].tolist() == approx([1149.74, 2762.92, 2460.85], abs=0.01)
    assert (harvest["flowering_date"] - harvest["sowing_date"]).dt.days.tolist() == [107, 94, 97]
    assert (harvest["maturity_date"] - harvest["sowing_date"]).dt.days.tolist() == [143, 130, 136]


def test_parameter_sets_are_batched_and_a_failed_one_is_not_a_zero(engine, models, hilltop, tmp_path):
    simulate = engine(models(fails_above=2), simulations_per_run=5).prepare(hilltop)
    batch = simulate(("rue",), np.array([[0.75], [2.2], [1.5]]))
    assert batch.harvest["yield_kg_ha"][[0, 2]] == approx(np.outer([0.5, 1], YIELDS), abs=0.01)
    assert np.isnan(batch.harvest["yield_kg_ha"][1]).all() and STATUSES[batch.status[1, 0]] == "crop failed"
    assert len(list(tmp_path.glob("call*"))) == 2 + 2  # two probes, then nine simulations in fives


@pytest.mark.xdist_group("cluster")
def test_a_cluster_shares_the_simulations_among_its_workers(engine, models, hilltop, tmp_path, scheduler):
    with cluster(scheduler):
        runs = run_seasons(engine(models()), hilltop)
    assert runs.harvest["yield_kg_ha"].tolist() == approx(YIELDS, abs=0.01)
    assert len(list(tmp_path.glob("call*"))) == 2


def test_weather_that_stops_early_gives_no_yield(engine, models, hilltop):
    cut = replace(hilltop, weather=hilltop.weather[hilltop.weather["date"] < "2002-06-20"])
    harvest = run_seasons(engine(models()), cut).harvest
    assert harvest["status"].tolist() == ["harvested", "weather ended", "weather ended"]
    assert harvest["yield_kg_ha"].isna().tolist() == [False, True, True]


def test_a_path_that_apsim_silently_ignores_is_refused(engine, models, hilltop):
    with pytest.raises(DataError, match=r"did not take 'max_grain_size' at \[Grain\]"):
        run_seasons(engine(models(ignores=PATHS["max_grain_size"].path)), hilltop, {"rue": 1.4, "max_grain_size": 0.04})


def test_a_stock_cultivars_own_settings_are_never_silently_lost(engine, models, hilltop, template):
    with pytest.raises(DataError, match="stock cultivar 'Keyu13' has settings of its own"):
        run_seasons(engine(models(), cultivar="Keyu13"), hilltop, {"rue": 1.4})
    root = json.loads(template.content)
    add_cultivar(root, cultivar_node("Keyu13", ["[Phenology].MinimumLeafNumber.FixedValue = 9"]))
    settings = ApsimSettings(program=str(models()), cultivar="Keyu13")
    copied = apsim_engine(File("mine.apsimx", json.dumps(root).encode()), settings)
    assert run_seasons(copied, hilltop, {"rue": 1.5}).harvest["yield_kg_ha"].tolist() == approx(YIELDS, abs=0.01)
    assert copied.cultivar_commands(hilltop, {"rue": 1.4}) == [
        "[Phenology].MinimumLeafNumber.FixedValue = 9",
        "[Leaf].Photosynthesis.RUE.FixedValue = 1.4",
    ]


def test_a_run_is_judged_by_its_tables_and_not_by_its_exit_code(engine, models, hilltop):
    with pytest.raises(DataError, match=r"wrote no database.*Cannot find weather file"):
        run_seasons(engine(models(answers=False, says="Cannot find weather file")), hilltop)
    other_years = hilltop.with_columns(start=pd.Timestamp("2001-01-01"), end=pd.Timestamp("2001-02-01"))
    with pytest.raises(DataError, match=r"no report for the season.*Invalid report variable"):
        run_seasons(engine(models(says="Invalid report variable")), other_years)


def test_a_run_that_hangs_is_stopped(engine, models, hilltop, tmp_path):
    hanging = engine(models(sleeps=60), start_up_seconds=1.5, seconds_per_simulation=0.01)
    with pytest.raises(DataError, match="did not finish"):
        run_seasons(hanging, hilltop)
    assert not is_running(tmp_path)


def test_a_cancel_stops_the_program(engine, models, hilltop, tmp_path):
    def cancel(fraction, message, preview=None):
        if (tmp_path / "pid").exists() and (tmp_path / "pid").stat().st_size:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_seasons(engine(models(sleeps=60)), hilltop, progress=cancel)
    assert not is_running(tmp_path)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [("irrigated_share", 0.5, "automatic irrigation"), ("co2_ppm", 550, "550 ppm"), ("cultivar", "a); b(", "the name")],
)
def test_what_apsim_would_not_follow_is_refused(engine, models, hilltop, column, value, cause):
    with pytest.raises(DataError, match=cause):
        run_seasons(engine(models()), hilltop.with_columns(**{column: value}))


def test_defaults_and_bounds_follow_the_release(engine, models, hilltop):
    leaves = ParameterPath(path="[Phenology].Phyllochron.BasePhyllochron.FixedValue")
    program = models(defaults={PATHS["grain_n_max"].path: 0.12, leaves.path: 90})
    _, asked = unpack((hilltop, engine(program, paths={"leaves": leaves})))
    assert asked.parameters["grain_n_max"].default == 0.12
    assert asked.parameters["leaves"].bounds == (45, 135)
    space = space_of([Range(name=name) for name in asked.parameters], hilltop, asked)
    assert (space.bounds[:, 0] < space.defaults).all() and (space.defaults < space.bounds[:, 1]).all()
    with pytest.raises(DataError, match="no value for 'leaves'"):
        unpack((hilltop, engine(models(), paths={"leaves": leaves})))


def test_an_installation_for_one_user_is_found(tmp_path, monkeypatch):
    own, everyones = tmp_path / "user1" / "Programs" / "APSIM2025.3.7681.0", tmp_path / "x86" / "APSIM2023.7.7270.0"
    for folder in (own, everyones):
        (folder / "bin").mkdir(parents=True)
        (folder / "bin" / "Models.exe").touch()
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "user1"))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "x86"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("APSIM_MODELS", raising=False)
    assert find_program().parents[1] == own


def test_the_newest_installation_is_found(tmp_path, monkeypatch):
    for version in ("2023.7.7270.0", "2023.10.7319.0"):
        (tmp_path / f"APSIM{version}" / "bin").mkdir(parents=True)
        (tmp_path / f"APSIM{version}" / "bin" / "Models.exe").touch()
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("APSIM_MODELS", raising=False)
    assert find_program().parents[1].name == "APSIM2023.10.7319.0"
    assert find_program(str(tmp_path / "APSIM2023.7.7270.0")).parents[1].name == "APSIM2023.7.7270.0"
    with pytest.raises(DataError, match="is not at"):
        find_program(str(tmp_path / "nowhere"))


@pytest.mark.parametrize(
    ("settings", "change", "refusal"),
    [
        ({}, {"cultivar": "winter"}, "growth habit"),
        ({"cultivar": "Janz"}, {"cultivar": "Hartog"}, "settings sow Janz"),
        ({"management": "template"}, {"nitrogen_kg_ha": 0}, "cannot follow nitrogen_kg_ha"),
        ({}, {"parameters": [("vernalisation_sensitivity", 2)]}, "no path for vernalisation_sensitivity"),
    ],
)
def test_a_scenario_that_would_not_reach_apsim_is_refused(engine, models, hilltop, settings, change, refusal):
    with pytest.raises(DataError, match=refusal):
        simulate((hilltop, engine(models(), **settings)), scenarios=[change])
