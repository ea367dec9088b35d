"""A true total: its weights, its subtotals, and the regions that have ended."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tiller.core.data.load import load_dataset
from tiller.core.forecast import findings
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.forecast.calendar import known_then
from tiller.core.forecast.ended import ended_regions
from tiller.core.forecast.outlook import forecast


def rows(**spans):
    """Each region's first year, last year and area."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"region": region, "year": year, "yield_t_ha": random.normal(5, 0.3), "area_ha": area_ha}
        for region, (first, last, area_ha) in spans.items()
        for year in range(first, last + 1)
    )


@pytest.mark.parametrize("last_year", [2020, 2023])
def test_a_region_that_was_split_is_counted_once(table_only, last_year):
    split = rows(old=(2012, 2019, 1e5), east=(2020, last_year, 5e4), west=(2020, last_year, 5e4))
    dataset = table_only(pd.concat([split, rows(other=(2012, last_year, 3e4))]))
    bulletin = Bulletin(dataset, forecast(dataset, year=2025))
    assert set(bulletin.counties.index) == {"east", "west", "other"}
    assert (bulletin.total["area_ha"], bulletin.area_share) == (130_000, 1)
    assert "have ended are not forecast, and are not in the total: old (2019)" in bulletin.forecast.notes[0]


def test_weather_and_blank_rows_do_not_bring_an_ended_region_back(small):
    has_ended = (small.yields["region"] == "C100") & (small.yields["year"] > 2013)
    yields = small.yields.copy()
    yields.loc[has_ended, ["yield_t_ha", "area_ha"]] = np.nan
    assert "C100" not in set(known_then(replace(small, yields=yields), 2018).yields.query("year == 2018")["region"])


def test_which_regions_have_ended():
    steady = dict.fromkeys("abc", (2010, 2020, 100.0))
    late = rows(**steady, late=(2010, 2018, 100.0), gone=(2010, 2017, 100.0))
    assert ended_regions(late).to_dict() == {"gone": 2017}

    merged = rows(**steady, small=(2010, 2019, 60.0))
    merged.loc[(merged["region"] == "a") & (merged["year"] == 2020), "area_ha"] = 160.0
    assert ended_regions(merged).to_dict() == {"small": 2019}

    renamed = rows(**steady, old=(2010, 2019, 1.0), new=(2020, 2020, 1.0)).drop(columns="area_ha")
    assert ended_regions(renamed).to_dict() == {"old": 2019}

    coming_in = rows(**steady, d=(2010, 2020, 100.0), early=(2010, 2021, 100.0), late=(2010, 2018, 100.0))
    assert ended_regions(coming_in).empty


def test_with_no_weights_the_headline_says_so(table_only):
    dataset = table_only(rows(a=(2012, 2019, 1.0), b=(2012, 2019, 1.0)).drop(columns="area_ha"))
    bulletin = Bulletin(dataset, forecast(dataset, year=2019))
    assert "unweighted mean of 2 counties" in findings.headline(bulletin).partition(". ")[0]
    assert "unweighted mean" in findings.replay(bulletin)


def test_subtotals_are_the_totals_of_their_own_regions(small, spring):
    parents = ["North", "North", "South", "South"]
    bulletin = Bulletin(small, replace(spring, counties=spring.counties.assign(parent=parents)))
    north_only = bulletin.settings.changed(areas_ha=(("C264", 0), ("C265", 0)))
    alone = replace(bulletin, settings=north_only).total
    figures = ["predicted", "lower", "upper", "average", "chance_pct", "production_t"]
    assert list(bulletin.subtotals["name"]) == ["North", "South"]
    assert list(bulletin.subtotals.loc[0, figures]) == approx(list(alone[figures]))
    assert bulletin.subtotals["production_t"].sum() == approx(bulletin.total["production_t"])


def test_the_harvest_of_the_us_states_is_what_their_production_implies(shared):
    dataset = load_dataset(shared / "uploads" / "nass_states.csv")
    dataset = replace(dataset, yields=dataset.yields.query("year >= 2018"))  # fewer years to learn from are quicker
    assert "came in at 3.27 t/ha" in findings.replay(Bulletin(dataset, forecast(dataset, year=2023)))
