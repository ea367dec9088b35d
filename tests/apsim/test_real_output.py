"""Files that real APSIM wrote, against the figures that are printed in them."""

import pandas as pd
import pytest
from pytest import approx

from tests.apsim.attaching import dataset, harvests
from tiller.core.crop.apsim.attach import attach_output, crop_rows, variable_sources
from tiller.core.crop.apsim.outputs import read_output
from tiller.core.crop.apsim.variables import COUNTERPARTS
from tiller.core.data.files import File
from tiller.core.errors import DataError


@pytest.fixture(scope="module")
def files(shared):
    return lambda *names: [File.at(shared / "apsim" / "outputs" / name) for name in names]


@pytest.mark.parametrize(
    ("name", "year", "yield_kg_ha", "flowering"),
    [("classic_daily.out", 1995, 3663.4, "1995-09-22"), ("classic_sample.out", 1988, 3370.8, "1988-09-19")],
)
def test_daily_classic_output_gives_its_printed_harvest(files, name, year, yield_kg_ha, flowering):
    (harvest,) = harvests(files(name), [year]).to_dict("records")
    assert harvest["status"] == "harvested"
    assert harvest["yield_kg_ha"] == approx(yield_kg_ha)
    assert harvest["flowering_date"] == pd.Timestamp(flowering)


def test_a_continuous_monthly_run_is_split_into_its_crops(files):
    harvest = harvests(files("classic_dingxi.out"), [1970])
    assert list(harvest.index) == [year for year in range(1970, 2004) if year != 1992]  # it died before it emerged
    notes = attach_output(dataset(["Dingxi"], [1970]), read_output(files("classic_dingxi.out"))).notes
    assert "Dingxi 1992" in notes[-1]
    assert harvest.loc[[1970, 1971], "yield_kg_ha"].tolist() == approx([2296.5, 1847.3])
    assert "transpiration_mm" not in variable_sources(read_output(files("classic_dingxi.out")))


def test_a_database_with_its_log_and_its_export_agree(files):
    from_database = harvests(files("dalby.db", "dalby.db-wal"), [1900])
    from_export = harvests(files("dalby.Report.csv"), [1900])
    assert len(from_database) == 79
    assert from_database.loc[1900, "yield_kg_ha"] == approx(4825.654)
    assert from_export["yield_kg_ha"].tolist() == approx(from_database["yield_kg_ha"].tolist(), abs=0.01)


def test_the_daily_report_ends_at_the_yields_of_the_harvest_report(files):
    arguments = (files("dingxi_daily.db"), [2001], ["Lanzhou", "Dingxi"])
    daily, final = harvests(*arguments), harvests(*arguments, report="Harvest")
    assert daily["yield_kg_ha"].tolist() == approx([1149.74, 2762.92, 2460.85], abs=0.01)
    assert final["yield_kg_ha"].tolist() == approx(daily["yield_kg_ha"].tolist())
    assert (daily["flowering_date"] - daily["sowing_date"]).dt.days.tolist() == [107, 94, 97]
    assert set(daily["region"]) == {"R1"}


def test_every_daily_variable_of_next_gen_is_recognised(files):
    rows = crop_rows(read_output(files("dingxi_daily.db")))
    assert set(COUNTERPARTS) < set(rows) and rows.shape[1] == 4 + 38
    assert rows["crop_n_kg_ha"].max() == approx(142.5, abs=1)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["dalby.db"], r"dalby\.db-wal beside it"),
        (["dalby.db-wal"], "only the log"),
        (["factorial.db"], "maize, not wheat"),
        (["wheat_harvest.db"], "no grain yield"),
    ],
)
def test_unusable_output_is_refused_with_its_cause(files, names, cause):
    with pytest.raises(DataError, match=cause):
        harvests(files(*names), [1990])
