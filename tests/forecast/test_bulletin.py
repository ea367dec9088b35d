"""Ranges, and the bulletin's arithmetic."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from tiller.core.figures.forecast import outlook
from tiller.core.forecast import findings, ranges
from tiller.core.forecast.bulletin import Bulletin, BulletinSettings
from tiller.core.forecast.outlook import forecast


@given(st.lists(st.floats(5, 9), min_size=1, max_size=8), st.floats(0.05, 1))
def test_the_range_holds_its_share_of_the_mixture(yields, sd):
    row = ranges.summarise(pd.DataFrame([[*yields, np.nan]]), [sd], 0.9).iloc[0]
    assert [stats.norm.cdf(row[end], yields, sd).mean() for end in ("lower", "upper")] == approx([0.05, 0.95], abs=1e-5)
    assert row["predicted"] == approx(np.mean(yields))


@pytest.mark.parametrize("shared_sd", [0.0, 0.5])
def test_the_totals_range_covers_nine_in_ten_however_counties_err_together(shared_sd):
    random, weights, inside = np.random.default_rng(0), pd.Series(np.arange(1.0, 11)), []
    keys = pd.MultiIndex.from_product([weights.index, range(8)], names=["region", "year"]).to_frame(index=False)
    for _ in range(120):
        errors = random.normal(0, 0.3, (10, 58)) + random.normal(0, shared_sd, 58)
        sd = ranges.total_error_sd(keys.assign(error=errors[:, :8].ravel()), weights, 0.9)
        inside.append(np.abs(np.average(errors[:, 8:], axis=0, weights=weights)) < 1.6449 * sd)
    assert np.mean(inside) == approx(0.9, abs=0.025)


def test_the_table_against_the_datasets_own_numbers(small, spring):
    bulletin = Bulletin(small, spring)
    counties, total = bulletin.counties, bulletin.total
    yields = small.yields.pivot(index="region", columns="year", values="yield_t_ha")
    assert list(counties["area_ha"]) == [1000, 2000, 3000, 4000]
    assert_allclose(counties["average"], yields.loc[:, 2013:2017].mean(axis=1))
    assert_allclose(counties["last_year_pct"], 100 * (counties["predicted"] / yields[2017] - 1))
    assert total["production_t"] == approx(counties["production_t"].sum())
    assert total["last_year"] == approx(np.average(yields[2017], weights=[1, 2, 3, 4]))
    assert total["observed"] == approx(np.average(yields[2018], weights=[1001, 2001, 3001, 4001]))
    assert f"{total['predicted']:.2f} t/ha" in findings.headline(bulletin) and "replay" in findings.replay(bulletin)
    at_lower = Bulletin(small, spring, BulletinSettings(threshold_t_ha=total["lower"]))
    assert at_lower.total["chance_pct"] == approx(5, abs=0.01)


def test_entered_areas_reweight_the_total(small, spring):
    only_one = BulletinSettings(areas_ha=(("C100", 500), ("C102", 0), ("C264", 0), ("C265", 0)))
    bulletin = Bulletin(small, replace(spring, other_area_ha=1500), only_one)
    assert bulletin.total["production_t"] == approx(500 * spring.counties["predicted"][0])
    assert "1 of the dataset's 4 counties" in findings.coverage(bulletin) and "25%" in findings.coverage(bulletin)


def test_a_year_that_few_counties_reported_has_no_total(small, spring):
    bulletin = Bulletin(small, replace(spring, history=spring.history.query("year < 2017 or region == 'C100'")))
    assert np.isnan(bulletin.total["last_year"]) and bulletin.history["year"].max() == 2016
    assert "2017" not in findings.headline(bulletin)


def test_a_repeat_of_an_earlier_season_finds_that_year(small, april):
    weather = small.weather.query("date < '2017-07-01'")
    again = weather.query("'2012-07-01' <= date < '2013-06-30'")
    weather = pd.concat([weather, again.assign(date=again["date"] + pd.Timedelta(days=1826))])
    result = forecast(replace(small, weather=weather.sort_values(["region", "date"])), april)
    assert result.similar.iloc[0][["year", "distance"]].tolist() == approx([2013, 0])


def test_the_legend_names_a_replays_harvest(small, spring):
    in_legend = [trace.name for trace in outlook(Bulletin(small, spring)).data if trace.showlegend is not False]
    assert "Harvested in 2018" in in_legend


def test_every_yield_in_the_headline_is_also_in_the_owners_unit(small, spring):
    in_quintals = replace(small, unit="dt/ha")
    result = replace(spring, terms=in_quintals.terms)
    usual = Bulletin(in_quintals, result)
    poor = usual.total["threshold"]
    assert f"less than {poor:.2f} t/ha ({10 * poor:.1f} dt/ha, 90% of the average) is" in findings.headline(usual)
    chosen = Bulletin(in_quintals, result, BulletinSettings(threshold_t_ha=4.5, other_t_ha=5.25))
    assert "less than 4.50 t/ha (45.0 dt/ha) is" in findings.headline(chosen)
    assert "gives 5.25 t/ha (52.5 dt/ha)," in findings.other_agency(chosen, chosen.exact)
