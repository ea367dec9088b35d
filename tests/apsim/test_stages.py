"""A season of the common scale, renumbered as current releases number it."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.apsim.made_up import HARVESTS
from tiller.core.crop.apsim.outputs import output_files, read_output
from tiller.core.crop.apsim.results import outcome_of
from tiller.core.crop.apsim.stages import on_common_scale
from tiller.core.crop.outputs import STATUSES

# Early Next Gen's flag leaf, flowering, start and end of filling, maturity and ripeness, and today's numbers for them.
EARLY, CURRENT = [1, 3, 5, 6, 7, 8, 9, 10], [1, 3, 6, 8, 9, 10, 11, 12]
YIELD_KG_HA, FLOWERING_DAS, MATURITY_DAS = HARVESTS[2002]


def rows_of_2002(database):
    rows = read_output(output_files(database)).rows
    return rows[rows["date"].dt.year == 2002].reset_index(drop=True)


def renumbered(rows):
    return rows.assign(stage=np.interp(rows["stage"], EARLY, CURRENT))


@pytest.fixture(scope="module")
def early(database):
    return rows_of_2002(database)


@pytest.fixture(scope="module")
def current(early):
    return renumbered(early)


def grown(rows, days_after_sowing):
    sown = (rows["stage"] > 1).idxmax()
    season = outcome_of(rows.loc[: sown + days_after_sowing], rows["date"][0], ())
    return STATUSES[season.status], season.harvest, sown


def test_a_whole_season_is_the_same_on_both_scales(current):
    status, harvest, sown = grown(current, 150)
    assert status == "harvested" and harvest["yield_kg_ha"] == approx(YIELD_KG_HA, abs=0.01)
    assert [harvest[f"{name}_day"] - sown for name in ("sowing", "flowering", "maturity")] == [
        0,
        FLOWERING_DAS,
        MATURITY_DAS,
    ]


@pytest.mark.parametrize("days", [80, 90, 96, 110, MATURITY_DAS - 1])
def test_a_run_that_ends_before_maturity_is_not_harvested_and_flowers_on_its_day(early, current, days):
    for rows in (early, current):
        status, harvest, sown = grown(rows, days)
        assert status == "weather ended"
        assert harvest["flowering_day"] - sown == approx(FLOWERING_DAS if days > FLOWERING_DAS else np.nan, nan_ok=True)


def test_without_zadoks_codes_the_grain_tells_each_simulations_scale(early, current):
    both = pd.concat([early.assign(simulation="Early"), current.assign(simulation="Current")], ignore_index=True)
    table = both.loc[both["date"] < "2002-07-10", ["simulation", "date", "stage", "grain_g_m2"]]
    converted = on_common_scale(table.rename(columns={"grain_g_m2": "yield_kg_ha"}), table["simulation"])
    flowering = converted[converted["stage"] >= 6].groupby("simulation")["date"].min()
    assert flowering.tolist() == [pd.Timestamp("2002-03-15") + pd.Timedelta(days=FLOWERING_DAS)] * 2


def test_a_real_season_flowers_and_matures_on_its_days_on_both_scales(shared):
    real = rows_of_2002(shared / "apsim" / "outputs" / "dingxi_daily.db")
    for rows in (real, renumbered(real)):
        status, harvest, sown = grown(rows, 150)
        assert status == "harvested" and harvest["yield_kg_ha"] == approx(2762.92, abs=0.01)
        assert [harvest[f"{name}_day"] - sown for name in ("sowing", "flowering", "maturity")] == [0, 94, 130]
        for days in (80, 90, 96, 110, 129):
            status, harvest, sown = grown(rows, days)
            assert status == "weather ended"
            assert harvest["flowering_day"] - sown == approx(94 if days > 94 else np.nan, nan_ok=True)
    without_zadoks = renumbered(real).loc[real["date"] < "2002-07-10", ["simulation", "date", "stage", "grain_g_m2"]]
    converted = on_common_scale(without_zadoks.rename(columns={"grain_g_m2": "yield_kg_ha"}), real["simulation"])
    assert converted["date"][converted["stage"] >= 6].min() == pd.Timestamp("2002-06-17")
