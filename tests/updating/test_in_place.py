"""An update of a folder: whole or not at all, undone, two at once, of an example, and of several crops."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest
import shapely

from tests.updating.made_up import SHIRES, days, file, harvests, value
from tiller.core.data import history
from tiller.core.data.belongings import Belongings
from tiller.core.data.files import File, to_zip
from tiller.core.data.load import load_dataset
from tiller.core.data.siblings import sibling_folders
from tiller.core.data.sources import Answer
from tiller.core.data.store import dataset_zip, delete_dataset, keep_dataset, save_dataset
from tiller.core.data.updating import change_dataset, undo_update, update
from tiller.core.errors import DataError
from tiller.core.runs.analysis import Options
from tiller.core.runs.workspace import Workspace

HARVEST = "region,year,yield_t_ha\nAldmoor,2021,5.5\nAldmoor,2020,4.4\n"
JANUARY = days("2021-01-01", "2021-01-31")


class Commentary(Options):
    text: str = ""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def written(path, content):
    path.write_bytes(file(content).content)
    return path


def test_the_command_shows_makes_and_takes_back_a_change(tiller, folder, tmp_path):
    before, new = contents(folder), written(tmp_path / "harvest.csv", HARVEST)
    dry = tiller("update", folder, new, "--dry-run")
    assert "added 1 season (2021) in Aldmoor; corrected 1 value of yield" in dry.out and "4.4" in dry.out
    assert contents(folder) == before and not history.has_history(folder)
    assert tiller("update", folder, new, "--name", "Midlands").code == 0
    dataset = load_dataset(folder)
    assert (dataset.name, value(dataset.yields, "yield_t_ha", region="Aldmoor", year=2021)) == ("Midlands", 5.5)
    assert "Nothing changes" in tiller("update", folder, new).out
    assert "Took back" in tiller("update", folder, "--undo").out
    assert contents(folder) == before
    assert tiller("update", folder, "--undo").code == 2


def test_one_bad_file_among_good_ones_changes_nothing(tiller, folder, tmp_path):
    before = contents(folder)
    good, bad = written(tmp_path / "a.csv", JANUARY), written(tmp_path / "b.csv", HARVEST.replace("5.5", "5.x"))
    ended = tiller("update", folder, good, bad)
    assert ended.code == 2 and "b.csv, row 2" in ended.err
    assert contents(folder) == before


def test_a_folder_made_by_hand_keeps_its_id_its_other_files_and_a_copy_of_its_tables(tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    written(folder / "statistics.csv", harvests())
    written(folder / "station.csv", days("2020-12-01", "2020-12-31"))
    (folder / "letter.docx").write_bytes(b"Dear minister")
    (folder / "photos.zip").write_bytes(to_zip({"field.jpg": b"a field"}))
    before, first = contents(folder), load_dataset(folder)
    update(folder, file(JANUARY))
    after = load_dataset(folder)
    assert (after.id, len(after.weather), len(after.yields)) == (first.id, 3 * 62, 18)
    assert contents(folder)["letter.docx"] == b"Dear minister" and (folder / "photos.zip").exists()
    assert contents(next((folder / history.ORIGINALS).iterdir())) == {
        name: before[name] for name in ("statistics.csv", "station.csv")
    }
    later = written(folder / "station.csv", JANUARY)
    with pytest.raises(DataError, match="has been added since"):
        undo_update(folder)
    later.unlink()
    undo_update(folder)
    assert contents(folder) == before


@pytest.fixture
def ahead_of_its_yields(tmp_path):
    """A folder made by hand, which has everything for Cotterdale but yields."""
    folder = tmp_path / "mine"
    folder.mkdir()
    december = days("2020-12-01", "2020-12-31")
    written(folder / "yields.csv", harvests().query("region != 'Cotterdale'"))
    written(folder / "regions.csv", SHIRES)
    written(folder / "inputs.csv", harvests()[["region", "year"]].assign(nitrogen_kg_ha=range(100, 118)))
    written(folder / "weather.csv", december)
    written(folder / "series.csv", december[["region", "date"]].assign(ndvi=december["tmax_c"] / 20))
    squares = shapely.buffer(shapely.points(SHIRES[["lon", "lat"]]), 0.1, cap_style="square")
    features = [
        {"type": "Feature", "properties": {"region": region}, "geometry": square.__geo_interface__}
        for region, square in zip(SHIRES["region"], squares, strict=True)
    ]
    written(folder / "regions.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    return folder


@pytest.mark.parametrize("is_offered", [False, True])
@pytest.mark.parametrize("is_changed_first", [False, True])
def test_a_region_that_gets_yields_finds_all_else_that_the_folder_had_for_it(
    ahead_of_its_yields, is_changed_first, is_offered, monkeypatch
):
    if is_offered:
        monkeypatch.setenv("TILLER_DATA", str(ahead_of_its_yields))
    if is_changed_first:
        update(ahead_of_its_yields, name="Midlands")
    correction = file("region,date,rain_mm\nCotterdale,2020-12-05,44\n", "rain.csv")
    new = [file(harvests().query("region == 'Cotterdale'")), correction]
    after = load_dataset(update(ahead_of_its_yields, new).folder)
    assert (len(after.weather), len(after.series), len(after.shapes)) == (3 * 31, 3 * 31, 3)
    assert value(after.weather, "rain_mm", region="Cotterdale", date="2020-12-05") == 44
    assert value(after.regions, "ph_h2o", region="Cotterdale") == 7.5
    assert after.yields["nitrogen_kg_ha"].tolist() == list(range(100, 118))


def test_a_season_that_gets_its_yield_finds_the_inputs_that_the_folder_had_for_it(ahead_of_its_yields):
    written(ahead_of_its_yields / "inputs.csv", "region,year,nitrogen_kg_ha\nAldmoor,2020,90\nAldmoor,2021,120\n")
    update(ahead_of_its_yields, name="Midlands")
    after = update(ahead_of_its_yields, file(HARVEST)).dataset
    assert after.yields["nitrogen_kg_ha"].dropna().tolist() == [90, 120]


def test_weather_that_has_been_replaced_does_not_come_back_for_a_new_region(ahead_of_its_yields):
    other = days("2020-12-01", "2020-12-31", SHIRES["region"][:2]).assign(tmax_c=15)
    update(ahead_of_its_yields, file(other), replace_weather=True)
    updated = update(ahead_of_its_yields, file(harvests()))
    assert set(updated.dataset.weather["tmax_c"]) == {15}
    assert updated.cautions == ("There is no weather yet for Cotterdale.",)


def test_a_slip_in_the_name_of_the_same_region_is_refused(folder):
    respelt = file("region,year,yield_t_ha\nOld Heath,2021,5.5\n")
    with pytest.raises(DataError, match="no county 'Aldmor'"):
        update(folder, respelt, Answer(confirmed=(("Aldmor", "Old Heath"),)))


def test_an_undo_goes_back_step_by_step_and_never_over_an_edit_or_another_step(folder):
    update(folder, file(HARVEST))
    token = history.last_step(folder).token
    update(folder, name="Midlands")
    with pytest.raises(DataError, match="no longer the last"):
        undo_update(folder, token=token)
    undo_update(folder)
    assert (load_dataset(folder).name, len(load_dataset(folder).yields)) == ("Shires", 19)
    (folder / "yields.csv").write_bytes((folder / "yields.csv").read_bytes().replace(b"5.5\n", b"5.6\n"))
    with pytest.raises(DataError, match="has been edited"):
        undo_update(folder)


def test_two_updates_that_start_from_the_same_version_both_count(folder):
    both_have_read, waiting = Barrier(2), {2021, 2022}

    def add(year):
        def change(dataset, progress):
            if year in waiting:
                waiting.remove(year)
                both_have_read.wait(30)
            row = dataset.yields.head(1).assign(year=year)
            return replace(dataset, yields=dataset.yields.merge(row, how="outer"))

        change_dataset(folder, change)

    with ThreadPoolExecutor() as pool:
        list(pool.map(add, [2021, 2022]))
    assert {2021, 2022} < set(load_dataset(folder).yields["year"])


KILLED_AT_A_MOVE = """
import os, shutil, sys
from datetime import datetime
from pathlib import Path
from tiller.core.data import history

folder, move = Path(sys.argv[1]), Path.replace
for moves in range(99):
    copy = shutil.copytree(folder, folder.with_name(f"killed-{moves}"))
    if os.fork() == 0:
        left = iter(range(moves))
        Path.replace = lambda *paths: os.kill(os.getpid(), 9) if next(left, None) is None else move(*paths)
        step = history.Step(token="", made=datetime.now(), changes=())
        with history.locked(copy):
            history.rewrite(copy, {"a": b"new", "b": None, "c": b"new"}, step, keep_originals=False)
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
def test_a_kill_at_any_moment_leaves_the_old_files_or_the_new(tmp_path):
    (tmp_path / "first").mkdir()
    old, new = {"a": b"old", "b": b"old"}, {"a": b"new", "c": b"new"}
    for name, content in old.items():
        (tmp_path / "first" / name).write_bytes(content)
    subprocess.run(
        [sys.executable, "-c", KILLED_AT_A_MOVE, tmp_path / "first"], check=True, cwd=Path(__file__).parents[2]
    )
    outcomes = []
    for folder in tmp_path.glob("killed-*"):
        with history.at_rest(folder):
            outcomes.append((contents(folder), history.last_step(folder) is not None))
        assert not list(folder.glob(".draft*"))
    assert all(outcome in [(old, False), (new, True)] for outcome in outcomes)
    assert outcomes.count((old, False)) > 2 and outcomes.count((new, True)) > 2


def test_the_draft_of_a_killed_save_goes_with_the_next_save_even_a_refused_one(shires, folder):
    draft = folder.parent / ".draft-99999999-0a1b2c3d"
    (draft / "new").mkdir(parents=True)
    with pytest.raises(DataError, match="there already"):
        save_dataset(shires, folder)
    assert not draft.exists()


def test_an_example_is_never_written_to_and_its_changed_version_has_its_id(tiller, folder, home, tmp_path):
    example = shutil.copytree(folder, home / "examples" / "hungary")
    before = contents(example)
    assert "The example stays as it was" in tiller("update", example, written(tmp_path / "a.csv", HARVEST)).out
    own = update(example, file(JANUARY))
    assert list(Workspace().datasets.iterdir()) == [own.folder]
    assert (own.dataset.id, len(own.dataset.yields)) == (load_dataset(example).id, 19)
    undo_update(example)
    saved = (own.folder / "regions.csv").read_bytes()
    (own.folder / "regions.csv").write_bytes(saved.replace(b"6.5", b"6.6"))
    with pytest.raises(DataError, match="has been edited"):
        undo_update(own.folder)
    (own.folder / "regions.csv").write_bytes(saved)
    undo_update(own.folder)
    assert contents(example) == before and not own.folder.exists() and not history.has_history(example)


def test_belongings_outlast_changes_travel_in_the_zip_and_go_with_the_dataset(tiller, shires, tmp_path, monkeypatch):
    workspace = Workspace()
    folder = keep_dataset(replace(shires, weather=None), workspace)
    own = Belongings(shires.id, workspace)
    own.keep_settings(Commentary(text="A dry April."), 2021)
    own.write("issues/july.json", b"{}")
    updated = update(folder, file(HARVEST), name="Midlands").dataset
    assert Belongings(load_dataset(folder).id).settings(Commentary, 2021).text == "A dry April."
    assert load_dataset(keep_dataset(updated, workspace)).id != updated.id

    (tmp_path / "sent.zip").write_bytes(dataset_zip(updated, workspace))
    monkeypatch.setenv("TILLER_HOME", str(tmp_path / "elsewhere"))
    assert tiller("read", tmp_path / "sent.zip", "--save", tmp_path / "received").code == 0
    received = Belongings(load_dataset(tmp_path / "received").id)
    assert (received.settings(Commentary, 2021).text, received.read("issues/july.json")) == ("A dry April.", b"{}")
    delete_dataset(folder, workspace)
    assert own.names() == []
    with pytest.raises(DataError, match="plain name"):
        own.write("../choices.json", b"")


def test_deleting_an_uploaded_copy_of_an_example_leaves_the_examples_forecasts(shires):
    workspace = Workspace()
    Belongings("example-loess", workspace).write("issues/july.json", b"{}")
    delete_dataset(keep_dataset(replace(shires, id="example-loess", weather=None), workspace), workspace)
    assert Belongings("example-loess", workspace).names() == ["issues/july.json"]


def crops_table(years):
    levels = {"Wheat": 4, "Barley": 3, "Maize": 8}
    grown = [
        (crop, region) for crop in levels for region in SHIRES["region"] if (crop, region) != ("Wheat", "Cotterdale")
    ]
    rows = [f"{region},{crop},{year},{levels[crop] + year % 3}" for crop, region in grown for year in years]
    return "\n".join(["region,crop,year,yield (t/ha)", *rows])


def test_crops_of_one_table_are_imported_updated_and_undone_together(tiller, tmp_path):
    table = written(tmp_path / "crops.csv", crops_table(range(2015, 2021)))
    assert tiller("read", table, "--crop", "wheat", "--crop", "maize", "--save", tmp_path / "crops").code == 0
    wheat, maize = sibling_folders(tmp_path / "crops" / "maize")
    backup = shutil.copytree(maize, tmp_path / "crops" / "maize backup")
    assert sibling_folders(backup) == [backup]

    sown = File("regions.csv", b"region,lat,lon,sowing_date\nAldmoor,47,19,2000-10-15\n")
    update(
        wheat,
        [
            file(JANUARY, "january.csv"),
            file(crops_table([2021]), "2021.csv"),
            sown,
            file(HARVEST.replace("2021", "2014")),
        ],
    )
    own, other = load_dataset(wheat), load_dataset(maize)
    assert (len(own.weather), len(other.weather)) == (2 * 31, 3 * 31)
    assert own.yields.query("region == 'Aldmoor'")["yield_t_ha"].tolist()[-2:] == [4.4, 6]
    assert other.yields.query("region == 'Aldmoor'")["yield_t_ha"].tolist()[-2:] == [9, 10]
    assert other.regions["lat"][0] == 47 and "sowing_date" in own.regions and "sowing_date" not in other.regions
    undo_update(maize)
    assert load_dataset(wheat).weather is None and contents(maize) == contents(backup)


def test_all_crops_of_a_workbook_with_a_sheet_for_each(tiller, tmp_path):
    from tiller.core.runs.export import to_xlsx

    sheets = {"Wheat": harvests(), "Barley": harvests().assign(yield_t_ha=2.5), "Oats": harvests()[:2]}
    (tmp_path / "book.xlsx").write_bytes(to_xlsx(sheets))
    ended = tiller("read", tmp_path / "book.xlsx", "--crop", "all", "--save", tmp_path / "crops")
    assert "is not imported" in ended.err and "too few years" in ended.err
    assert [folder.name for folder in sibling_folders(tmp_path / "crops" / "wheat")] == ["wheat", "barley"]
    assert set(load_dataset(tmp_path / "crops" / "barley").yields["yield_t_ha"]) == {2.5}


def test_the_yields_of_durum_never_reach_its_sibling_common_wheat(tiller, tmp_path):
    table = crops_table(range(2015, 2021)).replace("Barley", "Durum wheat").replace("Wheat", "Common wheat")
    crops = ["--crop", "Common wheat", "--crop", "Durum wheat"]
    tiller("read", written(tmp_path / "crops.csv", table), *crops, "--save", tmp_path / "crops")
    new = file("region,crop,year,yield (t/ha)\nAldmoor,Durum wheat,2020,1\n")
    updated = update(tmp_path / "crops" / "durum wheat", new)
    assert (len(updated.corrections), updated.siblings, updated.cautions) == (1, (), ())
