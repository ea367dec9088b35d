import json

import pytest
from pytest import approx

from tests.apsim import made_up
from tiller.core.crop.apsim.runner import Runner, RunOrder
from tiller.core.crop.apsim.settings import ApsimSettings
from tiller.core.crop.apsim.template import read_template
from tiller.core.crop.apsim.tree import find, find_all, new_node, remove, walk
from tiller.core.data.files import File
from tiller.core.data.weather.read import read_weather
from tiller.core.errors import DataError

RUE = "[Leaf].Photosynthesis.RUE.FixedValue = 1.4"


@pytest.fixture(params=["older", "recent"])
def file(request):
    return made_up.template(request.param)


def written(file, seasons, folder, **settings):
    runner = Runner(read_template(file), ApsimSettings(**settings), seasons)
    path = runner.write(folder, [RunOrder(0), RunOrder(1, (RUE,))], {"lai": "[Wheat].Leaf.LAI"})
    return json.loads(path.read_bytes())


def test_each_simulation_has_its_own_dates_weather_and_report(file, hilltop, tmp_path):
    root = written(file, hilltop, tmp_path)
    first, second = find_all(root, "Simulation")
    assert root["Version"] == json.loads(file.content)["Version"]
    assert first["Name"] != second["Name"]
    assert (find(second, "Clock")["Start"], find(second, "Clock")["End"]) == (
        "2002-03-01T00:00:00",
        "2002-09-30T00:00:00",
    )
    assert [report["VariableNames"] for report in find_all(first, "Report")] == [
        ["[Clock].Today as date", "[Wheat].Leaf.LAI as lai"]
    ]
    weather = read_weather(File.at(tmp_path / find(second, "Weather")["FileName"]))
    given = hilltop.weather[hilltop.weather["date"].between("2002-03-01", "2002-09-30")]
    for column in ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2"):
        assert weather.table[column].tolist() == approx(given[column].tolist(), abs=1e-3)
    assert weather.constants["lat"] == approx(hilltop.sites["latitude"].iloc[0])


def test_the_seasons_management_replaces_the_scripts(file, hilltop, tmp_path):
    plain, changed = find_all(written(file, hilltop, tmp_path), "Simulation")
    lines = [operation["Line"] for operation in find(plain, "Operations")["OperationsList"]]
    assert "2001-03-15 [Wheat].Sow(cultivar: Hartog, population: 400, depth: 50, rowSpacing: 250)" in lines
    assert sum(float(line.split("(")[1].split(",")[0]) for line in lines if "[Fertiliser]" in line) == 150
    assert not find_all(plain, "Manager") and len(find_all(plain, "Irrigation")) == 1
    (cultivar,) = find(changed, "Plant")["Children"]
    assert cultivar["Command"] == [RUE]
    assert f"cultivar: {cultivar['Name']}," in json.dumps(find(changed, "Operations"))


def test_a_fertiliser_node_that_is_added_names_its_resource(file, hilltop, tmp_path):
    root = json.loads(file.content)
    remove(root, "Fertiliser")
    added = find(written(File(file.name, json.dumps(root).encode()), hilltop, tmp_path), "Fertiliser")
    assert added["ResourceName"] == "Fertiliser"


def test_the_seasons_soil_replaces_every_layer(file, hilltop, tmp_path):
    soil, layers = find(written(file, hilltop, tmp_path), "Soil"), hilltop.soil_layers
    lengths = {
        len(value)
        for node in walk(soil)
        for name, value in node.items()
        if isinstance(value, list) and name != "Children"
    }
    assert lengths == {len(layers)}
    assert find(soil, "Physical")["DUL"] == layers["dul"].tolist()
    assert find(soil, "SoilCrop")["KL"] == layers["kl"].tolist()
    water, nitrate = find(soil, "Water"), find(soil, "Solute", "NO3")
    assert (water["InitialValues"] if water else find(soil, "Sample")["SW"]) == layers["sw_init"].tolist()
    assert (nitrate["InitialValues"] if nitrate else find(soil, "Chemical")["NO3N"]) == layers["no3_ppm"].tolist()
    assert find(soil, "InitialWater") is None and "InitialPAWmm" not in (water or {})


def test_the_templates_own_scripts_can_sow_the_new_cultivar(file, hilltop, tmp_path):
    _, changed = find_all(written(file, hilltop, tmp_path, management="template"), "Simulation")
    inputs = {
        entry["Key"]: entry["Value"] for node in find_all(changed, "Manager") for entry in node["Parameters"] or []
    }
    assert inputs["CultivarName"] == find(changed, "Cultivar")["Name"]
    assert find(changed, "Physical") == find(json.loads(file.content), "Physical")


def test_a_replaced_wheat_model_gets_the_cultivar_too(file, hilltop, tmp_path):
    root = json.loads(file.content)
    root["Children"].append(new_node("Core.Folder", "Replacements") | {"Children": [new_node("PMF.Plant", "Wheat")]})
    result = written(File("mine.apsimx", json.dumps(root).encode("utf-8-sig")), hilltop, tmp_path)
    assert find(find(result, "Folder", "Replacements"), "Cultivar")["Command"] == [RUE]


def test_files_that_are_not_wheat_simulations_are_refused(file):
    with pytest.raises(DataError, match="no simulation with a plant named Wheat"):
        read_template(File("maize.apsimx", file.content.replace(b'"Wheat"', b'"Maize"')))
    with pytest.raises(DataError, match="not an APSIM Next Gen file"):
        read_template(File("classic.apsim", b"<folder version='37'/>"))
    with pytest.raises(DataError, match="no simulation"):
        read_template(File("list.apsimx", b"[1, 2]"))


@pytest.mark.parametrize("version", [100, 188])
def test_files_that_apsim_saved_take_every_edit(shared, version, hilltop, tmp_path):
    real = File.at(shared / "apsim" / "structure" / f"wheat_v{version}.apsimx")
    test_each_simulation_has_its_own_dates_weather_and_report(real, hilltop, tmp_path)
    test_the_seasons_management_replaces_the_scripts(real, hilltop, tmp_path)
    test_a_fertiliser_node_that_is_added_names_its_resource(real, hilltop, tmp_path)
    test_the_seasons_soil_replaces_every_layer(real, hilltop, tmp_path)
    test_the_templates_own_scripts_can_sow_the_new_cultivar(real, hilltop, tmp_path)
    test_a_replaced_wheat_model_gets_the_cultivar_too(real, hilltop, tmp_path)
    test_files_that_are_not_wheat_simulations_are_refused(real)
