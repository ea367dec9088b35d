import json
from dataclasses import replace

import pandas as pd
import pytest
from pytest import approx

from tests.apsim import made_up
from tiller.core.calibration.calibrate import CalibrationSettings, calibrate
from tiller.core.calibration.export import cultivar_files
from tiller.core.calibration.settings import Range, Sampler
from tiller.core.crop.apsim.engine import apsim_engine
from tiller.core.crop.apsim.regions import with_apsim_runs
from tiller.core.crop.apsim.settings import ApsimSettings
from tiller.core.crop.assumptions import Assumptions, CropSettings
from tiller.core.crop.stored import stored_runs
from tiller.core.data.files import File
from tiller.core.data.load import load_dataset
from tiller.core.data.store import save_dataset
from tiller.core.errors import DataError
from tiller.core.features.simulated import crop_features
from tiller.core.features.table import build_features
from tiller.core.runs.export import to_csv


@pytest.fixture
def template(tmp_path):
    (tmp_path / "older.apsimx").write_bytes(made_up.template("older").content)
    return tmp_path / "older.apsimx"


def test_imported_output_reaches_the_features(tiller, database, tmp_path):
    rows = [f"{region},{year},{3 + year % 3 / 10}\n" for region in "AB" for year in range(2001, 2007)]
    (tmp_path / "yields.csv").write_text("".join(["region,year,yield_t_ha\n", *rows]), "utf-8")
    line = [
        "import-apsim",
        tmp_path / "yields.csv",
        database,
        "--out",
        tmp_path / "new",
    ]
    assert "Say which region each one is" in tiller(*line).err
    regions = [word for year in made_up.HARVESTS for word in ("--region", f"Hilltop_{year}=B")]
    assert "covers 3 of the 12 rows" in tiller(*line, *regions).out
    simulated = build_features(load_dataset(tmp_path / "new")).simulated_t_ha
    assert simulated.isna().tolist() == [True] * 6 + [False] * 3 + [True] * 3
    assert simulated.dropna().tolist() == approx([1.5 / 0.87, 3 / 0.87, 2.4 / 0.87])


def test_sensitivity_runs_on_apsim(tiller, models, hilltop, template, tmp_path):
    folder = tmp_path / "seasons"
    folder.mkdir()
    for name, table in hilltop.select(hilltop.seasons["season"][:1]).tables().items():
        if len(table):
            (folder / f"{name}.csv").write_bytes(to_csv(table))
    options = ["--template", template, "--apsim-program", models(), "--trajectories", 2]
    done = tiller(
        "sensitivity", folder, "--out", tmp_path, *options, "--parameter", "rue", "--parameter", "leaf_carbon"
    )
    assert "APSIM, Morris" in done.out
    assert pd.read_csv(tmp_path / "indices.csv")["mu"][:2].tolist() == approx([1500, 0], abs=0.01)


def test_a_calibration_on_apsim_exports_its_commands(models, hilltop, template):
    season = hilltop.seasons["season"][1]
    observed = pd.DataFrame({"season": [season], "date": pd.NaT, "variable": "yield_kg_ha", "value": 3600.0})
    engine = apsim_engine(File.at(template), ApsimSettings(program=str(models())))
    trial = replace(hilltop.select([season]), observed=observed), engine
    sampler = Sampler(chains=3, iterations=20, leaps=9)
    result = calibrate(trial, CalibrationSettings(parameters=[Range(name="rue")], sampler=sampler, prior="flat"))
    files = cultivar_files(result.cultivar("Mine"), trial)
    path, value = files["apsim_commands.txt"].decode().split(" = ")
    assert path == "[Leaf].Photosynthesis.RUE.FixedValue"
    assert float(value) == approx(1.5 * 3600 / 3000, abs=0.15)
    assert json.loads(files["apsim_cultivar.json"])["Command"] == [f"{path} = {value.strip()}"]


def test_every_numeric_output_is_kept_named_and_offered_as_a_feature(tiller, tmp_path):
    rows = [f"Hilltop,{year},{4 + year % 3 / 10}\n" for year in range(2000, 2005)]
    (tmp_path / "yields.csv").write_text("".join(["region,year,yield_t_ha\n", *rows]), "utf-8")
    (tmp_path / "run.out").write_bytes(made_up.classic_output(made_up.HARVESTS, layers=12))
    done = tiller("import-apsim", tmp_path / "yields.csv", tmp_path / "run.out", "--out", tmp_path / "new")
    assert {"yield", "dlt_dm", "sw(1)", "sw(12)"} <= set(done.out.split())
    dataset = load_dataset(tmp_path / "new")
    assert dataset.apsim.shape[1] == 3 + 6 + 12
    made = crop_features(stored_runs(dataset.apsim), dataset.yields, moisture=0.13)
    assert "crop_season_dlt_dm_g_m2" in {feature.name for feature in made}


def test_all_28_outputs_of_a_public_layout_are_kept(tiller, shared, tmp_path):
    rows = [f"Baranya,{year},{4 + year % 3 / 10}\n" for year in range(2005, 2015)]
    (tmp_path / "yields.csv").write_text("".join(["region,year,yield_t_ha\n", *rows]), "utf-8")
    output = shared / "cases" / "classic_many_variables.out"
    done = tiller("import-apsim", tmp_path / "yields.csv", output, "--out", tmp_path / "new")
    headings = output.read_text("utf-8").splitlines()[2].split()[1:]
    assert len(headings) == 28 and set(headings) <= set(done.out.split())
    dataset = load_dataset(tmp_path / "new")
    assert dataset.apsim.shape[1] == 3 + 28
    made = crop_features(stored_runs(dataset.apsim), dataset.yields, moisture=0.13)
    assert {"crop_season_dlt_dm_pot_rue_g_m2", "crop_harvest_flowering_date"} <= {feature.name for feature in made}


@pytest.fixture(scope="module")
def prefecture(loess):
    """One prefecture of the example, without its stored APSIM output."""
    kept = loess.regions["region"][:1]
    parts = {name: getattr(loess, name) for name in ("yields", "regions", "weather")}
    parts = {name: rows[rows["region"].isin(kept)] for name, rows in parts.items()}
    yields = parts.pop("yields").query("year >= 2005")
    return replace(loess, apsim=None, yields=yields, **parts)


def test_apsim_is_run_over_the_regions_with_irrigation_as_dates(models, prefecture, template, tmp_path):
    engine = apsim_engine(File.at(template), ApsimSettings(program=str(models(any_dates=True))))
    assumptions = Assumptions(cultivar="spring", sowing="03-15", irrigated_share=0.4, sowing_rain_mm=5)
    simulated = with_apsim_runs(prefecture, engine, CropSettings(assumptions=assumptions))
    assert len(simulated.apsim.groupby(["region", "year"])) == 14
    batches = sorted(file.read_text("utf-8").count("[Irrigation].Apply") for file in tmp_path.glob("call*/*.apsimx"))
    assert batches[0] == 0 and batches[1] > 14
    assert "covers 14 seasons, all sown with the cultivar Hartog" in simulated.notes[-1]
    assert simulated.apsim.groupby("year")["yield_kg_ha"].max().tolist() == approx([3000] * 14, abs=0.01)


def test_evaluate_compares_the_users_own_apsim(tiller, models, prefecture, template, tmp_path):
    save_dataset(prefecture, tmp_path / "data")
    options = ["--template", template, "--apsim-program", models(any_dates=True), "--models", "ridge"]
    settings = tmp_path / "settings.json"
    settings.write_text(json.dumps({"evaluation": {"features": {"crop": {"nitrogen_factor": 2}}}}))
    done = tiller("evaluate", tmp_path / "data", "--out", tmp_path / "out", "--settings", settings, *options)
    assert done.code == 0 and "APSIM-ML" in done.out
    assert pd.read_parquet(tmp_path / "out" / "apsim.parquet")["year"].nunique() == 14
    assert tiller("evaluate", tmp_path / "data", "--out", tmp_path, "--engine", "builtin", *options).code == 2


def test_regional_runs_refuse_assumptions_that_the_template_overrules(models, prefecture, template):
    engine = apsim_engine(File.at(template), ApsimSettings(program=str(models()), management="template"))
    with pytest.raises(DataError, match="cannot follow sowing"):
        with_apsim_runs(prefecture, engine, CropSettings().assuming(sowing="03-15"))


def test_a_date_beside_stored_output_is_said_to_move_only_the_weather_features(loess, prefecture):
    stored = replace(prefecture, apsim=loess.apsim.merge(prefecture.regions[["region"]]))
    table = build_features(stored, crop=CropSettings(engine="apsim").assuming(sowing="10-01"))
    assert table.is_apsim and any("as it was simulated" in note for note in table.notes)
