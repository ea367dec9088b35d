import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.apsim import made_up
from tests.apsim.attaching import dataset, harvests
from tiller.core.crop.apsim.attach import ImportSettings, attach_output, crop_rows, simulation_regions, variable_sources
from tiller.core.crop.apsim.outputs import output_files, read_output
from tiller.core.crop.apsim.variables import COUNTERPARTS, OutputColumn
from tiller.core.crop.stored import stored_runs
from tiller.core.data.files import File, to_zip
from tiller.core.errors import DataError


@pytest.fixture(scope="module")
def files(database, tmp_path_factory):
    """Made-up output of each kind, by name."""
    folder = tmp_path_factory.mktemp("output")
    yearly = pd.DataFrame({"SimulationID": 1, "Zone": "Field", "Clock.Today": ["1990-11-02", "1991-10-28"]})
    grain = yearly.assign(**{"Wheat.Grain.Wt": [412.5, 380.0]})
    made_up.write_database(folder / "logged.db", {"Report": grain}, ["Paddock"], in_the_log=True)
    made_up.write_database(folder / "maize.db", {"Report": yearly.assign(**{"Maize.Grain.Wt": 900.0})}, ["Paddock"])
    made_up.write_database(folder / "leaves.db", {"Report": yearly.assign(**{"Wheat.Leaf.LAI": 2.0})}, ["Paddock"])
    grain.assign(SimulationName="Paddock").to_csv(folder / "logged.Report.csv", index=False)
    (folder / "daily.out").write_bytes(made_up.classic_output())
    (folder / "monthly.out").write_bytes(made_up.classic_output([2001, 2003], monthly=True))
    shutil.copy(database, folder)
    return lambda *names: [File.at(folder / name) for name in names]


def export(text, name="run.Report.csv"):
    return File(name, text.encode())


def test_daily_classic_output_gives_its_harvest(files):
    (harvest,) = harvests(files("daily.out"), [2002]).to_dict("records")
    assert (harvest["status"], harvest["yield_kg_ha"]) == ("harvested", 3000)
    assert harvest["flowering_date"] == pd.Timestamp("2002-06-15")


def test_a_continuous_monthly_run_is_split_into_its_crops(files):
    output = read_output(files("monthly.out"))
    assert harvests(files("monthly.out"), [2001])["yield_kg_ha"].to_dict() == {2001: 1500, 2003: 2400}
    assert "Continuous wheat 2002" in attach_output(dataset(["Site"], [2001]), output).notes[-1]
    assert "transpiration_mm" not in variable_sources(output)


def test_a_database_with_its_log_and_its_export_agree(files):
    for given in (files("logged.db", "logged.db-wal"), files("logged.Report.csv")):
        assert harvests(given, [1990])["yield_kg_ha"].to_dict() == {1990: 4125, 1991: 3800}


def test_the_daily_report_ends_at_the_yields_of_the_harvest_report(files):
    arguments = (files("hilltop.db"), [2001], ["Valley", "Hilltop"])
    daily, final = harvests(*arguments), harvests(*arguments, report="Harvest")
    assert daily["yield_kg_ha"].tolist() == final["yield_kg_ha"].tolist() == made_up.YIELDS
    assert (daily["flowering_date"] - daily["sowing_date"]).dt.days.tolist() == made_up.FLOWERING_DAS
    assert set(daily["region"]) == {"R1"}


def test_every_daily_variable_of_next_gen_is_recognised(files):
    rows = crop_rows(read_output(files("hilltop.db")))
    assert {*COUNTERPARTS, "head_g_m2"} < set(rows)
    assert rows["crop_n_kg_ha"].max() == 110


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("logged.db", r"logged\.db-wal beside it"),
        ("logged.db-wal", "only the log"),
        ("maize.db", "maize, not wheat"),
        ("leaves.db", "no grain yield"),
    ],
)
def test_unusable_output_is_refused_with_its_cause(files, name, cause):
    with pytest.raises(DataError, match=cause):
        harvests(files(name), [1990])


def test_the_users_files_are_left_as_they_were(files, tmp_path):
    before = files("logged.db", "logged.db-wal")
    for file in before:
        (tmp_path / file.name).write_bytes(file.content)
    read_output(output_files(tmp_path))
    assert [File.at(path) for path in sorted(tmp_path.iterdir())] == before


def test_files_cut_short_are_refused(files):
    classic, database = files("daily.out", "hilltop.db")
    with pytest.raises(DataError, match=r"row 218: .* cut short"):
        read_output([File(classic.name, classic.content[:-40])])
    with pytest.raises(DataError, match="damaged or cut short"):
        read_output([File(database.name, database.content[:20_000])])


def test_only_the_current_checkpoint_is_read(files, tmp_path):
    path = tmp_path / "kept.db"
    path.write_bytes(files("hilltop.db")[0].content)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO _Checkpoints (ID, Name) VALUES (2, 'Before')")
        database.execute("UPDATE Daily SET CheckpointID = 2 WHERE SimulationID = 1")
    assert list(harvests([File.at(path)], [2002]).index) == [2002, 2003]


def test_zipped_files_with_one_title_take_their_region_from_the_file_name(files):
    content = files("daily.out")[0].content
    archive = File("runs.zip", to_zip({"Fejer.out": content, "Zala.out": content, "Zala.sum": b"summary"}))
    assert harvests([archive], [2002], ["Fejér", "Zala"])["region"].tolist() == ["R0", "R1"]


def test_simulation_names_are_matched_by_whole_words():
    names = ["ExpSiteNewYorkN100", "york_2001", "Yorkshire", "Zala2001", "R2", "Zala_York"]
    text = "SimulationName,Clock.Today,Wheat.Grain.Wt\n" + "".join(f"{name},2001-07-01,300\n" for name in names)
    found = simulation_regions(read_output([export(text)]), dataset(["New York", "York", "Zala"], [2001]).regions)
    assert [found[name] for name in names] == ["R0", "R1", None, "R2", "R2", None]


def test_a_yield_of_unknown_unit_is_never_guessed():
    files = [export("Clock.Today,Yield\n2001-07-01,450\n2002-07-01,380\n")]
    with pytest.raises(DataError, match="unit of 'Yield' is not given"):
        harvests(files, [2001])
    stated = ImportSettings(variables=(("yield_kg_ha", OutputColumn(column="Yield", unit="g/m²")),))
    assert harvests(files, [2001], settings=stated)["yield_kg_ha"].tolist() == [4500, 3800]


def test_two_treatments_of_one_region_must_be_chosen_between():
    files = [export("SimulationName,Clock.Today,Wheat.Grain.Wt\nLow,2001-07-01,200\nHigh,2001-07-01,400\n")]
    with pytest.raises(DataError, match="2 crops for region 'R0' in 2001"):
        harvests(files, [2001])
    chosen = ImportSettings(regions=(("Low", None),), years=(("High", 2005),))
    assert harvests(files, [2005], settings=chosen)["yield_kg_ha"].to_dict() == {2005: 4000}


def test_the_longer_stage_scale_of_later_releases_is_converted():
    days = zip(range(1, 6), [2, 6, 8, 10, 11], [5, 39, 65, 87, 90], [0, 0, 0, 300, 300], strict=True)
    text = "Clock.Today,Wheat.Phenology.Stage,Wheat.Phenology.Zadok.Stage,Wheat.Grain.Wt\n" + "".join(
        f"2001-07-0{day},{stage},{zadoks},{grain}\n" for day, stage, zadoks, grain in days
    )
    assert harvests([export(text)], [2001]).loc[2001, "flowering_date"] == pd.Timestamp("2001-07-03")


def test_output_for_other_years_is_refused(files):
    with pytest.raises(DataError, match="2002 to 2002, but none"):
        harvests(files("daily.out"), [2010, 2011])


def test_output_of_the_datasets_own_crop_is_attached_and_its_stages_are_not_read_as_wheats():
    days = zip(range(1, 5), [3, 6, 8, 10], [0, 0, 900, 2100], strict=True)
    text = "Clock.Today,Maize.Phenology.Stage,Maize.Grain.Wt,Wheat.Grain.Wt\n" + "".join(
        f"2001-09-0{day},{stage},{grain},1\n" for day, stage, grain in days
    )
    maize = dataset(["Site"], [2001], "maize")
    harvest = stored_runs(attach_output(maize, read_output([export(text)], crop="Körnermais")).apsim).harvest
    assert harvest["yield_kg_ha"].tolist() == [21_000] and harvest["flowering_date"].isna().all()
    canola = export("Clock.Today,Canola.Grain.Wt\n2001-07-01,300\n")
    assert crop_rows(read_output([canola], crop="rapeseed"))["yield_kg_ha"].tolist() == [3000]
    with pytest.raises(DataError, match="canola, not maize"):
        read_output([canola], crop="maize")


def test_other_outputs_never_take_the_name_of_one_of_ours():
    text = "Clock.Today,Wheat.Grain.Wt,season,runoff_mm,sw(1),sw_1\n2001-07-01,300,1,5,0.2,0.3\n"
    rows = crop_rows(read_output([export(text)]))
    assert rows.loc[0, ["reported_season", "reported_runoff_mm", "sw_1", "reported_sw_1"]].tolist() == [1, 5, 0.2, 0.3]
