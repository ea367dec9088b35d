"""What a forecast may know, and how it stands to the hindcast."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from tests.forecast.helpers import forecaster, in_periods
from tiller.core.crop.regional import CropSettings
from tiller.core.data.load import load_dataset
from tiller.core.data.store import save_dataset
from tiller.core.data.terms import Terms
from tiller.core.errors import DataError
from tiller.core.evaluation.evaluate import EvaluationSettings, evaluate
from tiller.core.features.table import FeatureSettings, build_features
from tiller.core.figures.forecast import errors_by_date
from tiller.core.forecast.numbers import Numbers
from tiller.core.forecast.outlook import ForecastSettings, forecast, resolved
from tiller.core.forecast.ranges import at_training_length
from tiller.core.forecast.skill import SkillSettings, forecast_skill, skill_finding

BUILTIN = FeatureSettings(crop=CropSettings(engine="builtin"))


def heatwave(dataset, after):
    weather, later = dataset.weather, dataset.weather["date"] > after
    return replace(
        dataset, weather=weather.assign(tmax_c=weather["tmax_c"] + 9 * later, rain_mm=weather["rain_mm"] * ~later)
    )


def members(dataset, settings):
    return forecaster(dataset, settings).members().yields_t_ha


def test_nothing_of_the_years_harvest_or_of_later_weather_reaches_it(small, april, spring):
    altered = heatwave(small, "2018-04-01").with_yields(2018, 9.0)
    yields = altered.yields.assign(area_ha=altered.yields["area_ha"].mask(altered.yields["year"] == 2018, 5.0))
    altered = replace(altered, yields=yields.drop(yields.index[-1]), apsim=small.apsim.assign(yield_kg_ha=1.0))
    assert forecast(altered, april).fingerprint == spring.fingerprint


def test_the_weather_so_far_does_reach_it(small, april, spring):
    assert members(heatwave(small, "2018-01-01"), april).mean().mean() < spring.counties["predicted"].mean() - 0.05


def test_a_year_needs_no_rows_and_the_date_defaults_to_the_last_weather(small, spring):
    live = replace(small, yields=small.yields.query("year < 2018"), weather=small.weather.query("date <= '2018-04-01'"))
    result = forecast(live, ForecastSettings(year=2018))
    assert result.as_of == date(2018, 4, 1)
    assert_frame_equal(result.counties, spring.counties)


def test_a_gap_open_on_the_day_is_not_filled_from_later_weather(small, april, tmp_path):
    gap = (small.weather["region"] == "C100") & small.weather["date"].between("2018-03-30", "2018-04-02")
    gappy, outcomes = replace(small, weather=small.weather[~gap], apsim=None), []
    for number, dataset in enumerate([gappy, heatwave(gappy, "2018-04-01")]):
        save_dataset(dataset, tmp_path / str(number))
        outcomes.append(members(load_dataset(tmp_path / str(number)), april))
    assert_frame_equal(*outcomes)


@pytest.mark.parametrize("name", ["greenness", "own_green=ness"])
def test_an_undated_column_of_the_year_counts_only_from_harvest(small, april, name):
    def with_greenness(extra):
        noise = np.random.default_rng(0).normal(0, 0.2, len(small.yields))
        greenness = np.sqrt(small.yields["yield_t_ha"] + noise) + extra * (small.yields["year"] == 2018)
        return replace(small, yields=small.yields.assign(**{name: greenness}))

    plain, greener, august = with_greenness(0), with_greenness(0.3), april.changed(as_of=date(2018, 8, 1))
    assert_frame_equal(members(plain, april), members(greener, april))
    assert members(greener, august).mean().mean() > members(plain, august).mean().mean()


def test_with_monthly_weather_too_an_undated_column_waits_for_the_harvest(small, april):
    monthly = in_periods(small)
    survey = small.yields["yield_t_ha"] + np.random.default_rng(0).normal(0, 0.2, len(small.yields))

    def forecast_with(extra, as_of):
        yields = small.yields.assign(survey=survey + extra * (small.yields["year"] == 2018))
        features = FeatureSettings(products=(("survey", "lat"),))
        dataset = replace(monthly, yields=yields)
        return members(dataset, april.changed(as_of=as_of, features=features)).mean().mean()

    assert forecast_with(1, april.as_of) == forecast_with(0, april.as_of)
    assert forecast_with(1, date(2018, 8, 1)) > forecast_with(0, date(2018, 8, 1))


def test_a_season_is_completed_with_the_days_of_each_earlier_year(small, april):
    model = forecaster(small, april)
    rows = model.members().rows.query("region == 'C100'").set_index(model.weather_years)
    real = build_features(small, BUILTIN).rows.query("region == 'C100'").set_index("year")
    assert list(rows.index) == list(range(2007, 2018))
    assert_allclose(rows["establishment_rain_mm"], real.loc[2018, "establishment_rain_mm"])
    assert_allclose(rows["grain_filling_tmean_c"], real.loc[:2017, "grain_filling_tmean_c"], atol=0.4)


def test_at_harvest_it_is_the_hindcast(small):
    result = forecast(small, ForecastSettings(year=2018))
    settings = EvaluationSettings(features=BUILTIN, models=("auto",), families=("hybrid",))
    hindcast = evaluate(small, settings).of("hybrid", "auto").query("year == 2018")
    assert result.harvested and date(2018, 5, 20) < result.as_of < date(2018, 7, 20)
    assert_allclose(result.counties["predicted"], hindcast["predicted"], atol=1e-5)
    widths = [(rows["upper"] - rows["lower"]).to_numpy() for rows in (result.counties, hindcast)]
    assert (0.6 * widths[1] < widths[0]).all() and (widths[0] < widths[1]).all()


def test_errors_of_a_line_are_alike_at_any_training_length_once_scaled():
    """Yields are unit noise, so a line through ten years misses the next by the root of 1 + 1/10 + 5.5² / 82.5."""
    years = np.arange(2000, 2010)
    yields = np.random.default_rng(0).normal(size=(len(years), 20_000))
    tables = []
    for known in (2, 4, 9):
        _, level = np.polyfit(years[:known] - years[known], yields[:known], 1)
        tables.append(pd.DataFrame({"year": years[known], "error": yields[known] - level}))
    scaled = at_training_length(pd.concat(tables), years)
    assert_allclose(scaled.groupby("year")["error"].std(), np.sqrt(1.1 + 5.5**2 / 82.5), rtol=0.02)


def test_skill_replays_the_same_forecast_and_its_ranges_narrow(small, spring):
    skill = forecast_skill(small, SkillSettings(first_test_year=2017, days=("04-01", "05-20")))
    replayed = skill.predictions.query("year == 2018 and issued == '1 Apr' and scope == 'counties'")
    columns = ["predicted", "lower", "upper", "trend"]
    assert_allclose(replayed[columns], spring.counties[columns])
    for scope in ("counties", "total"):
        assert list(skill.of(scope)["issued"]) == ["1 Apr", "20 May", "Harvest"]
        assert (np.diff(skill.of(scope)["interval_width"]) < 0).all()
    assert "clearly" not in skill_finding(skill)
    in_dt = Numbers(Terms(unit="dt/ha"), in_own_unit=True)
    errors_dt_ha = 10 * skill.of("total")["rmse"]
    assert f"was {errors_dt_ha.iloc[-1]:.1f} dt/ha" in skill_finding(skill, "total", in_dt)
    assert_allclose(errors_by_date(skill, "total", in_dt).data[0].y, errors_dt_ha)


def test_with_no_year_to_come_the_last_is_replayed_from_spring(small):
    assert resolved(small, ForecastSettings()) == (2018, date(2018, 4, 1))
    waiting = replace(small.with_yields(2018, np.nan), weather=small.weather.query("date <= '2018-02-10'"))
    assert resolved(waiting, ForecastSettings()) == (2018, date(2018, 2, 10))


def test_it_opens_on_the_season_under_way(small):
    weather = small.weather.query("date <= '2018-02-10'")
    for last_yield in (2017, 2015):
        lagging = replace(small, yields=small.yields.query(f"year <= {last_yield}"), weather=weather, apsim=None)
        assert resolved(lagging, ForecastSettings()) == (2018, date(2018, 2, 10))


def test_a_season_that_has_not_begun_is_every_earlier_season(small):
    result = forecast(small, ForecastSettings(year=2020))
    assert "before sowing" in " ".join(result.notes)
    assert result.similar.empty and result.drivers.groupby("region")["t_ha"].sum().abs().max() < 0.15


@pytest.mark.parametrize(
    ("year", "as_of", "message"),
    [
        (2018, date(2017, 6, 1), "outside the season of the 2018 harvest"),
        (2017, date(2017, 12, 1), "outside the season of the 2017 harvest"),
        (2019, date(2019, 3, 1), "weather stops on 2018-08-31, before the as-of date 2019-03-01"),
        (2009, None, "Choose a year from 2010 to 2028"),
        (20018, None, "Choose a year from 2010 to 2028"),
    ],
)
def test_impossible_dates_are_explained(small, year, as_of, message):
    with pytest.raises(DataError, match=message):
        forecast(small, ForecastSettings(year=year, as_of=as_of))


def test_counties_that_lack_weather_are_named(small, april):
    weather = small.weather.query("region != 'C100' and (region != 'C102' or date <= '2018-03-12')")
    result = forecast(replace(small, weather=weather), april)
    notes = " ".join(result.notes)
    assert f"trend and level: {small.names['C100']}" in notes and f"{small.names['C102']} (20)" in notes
    assert np.isfinite(result.counties[["predicted", "lower", "upper"]]).all().all()


def test_yields_may_start_years_before_the_weather(small, april):
    found = members(replace(small, weather=small.weather.query("date >= '2011-01-01'")), april)
    assert list(found.columns) == list(range(2012, 2018)) and np.isfinite(found).all().all()


def rain_fed(last_rain_mm):
    """Yield is 0.01 t/ha for each mm of rain, plus a trend. The last year has none yet."""
    random = np.random.default_rng(1)
    rows = pd.MultiIndex.from_product([list("abcd"), range(2005, 2021)], names=["region", "year"]).to_frame(index=False)
    rows["rain_mm"] = random.uniform(200, 400, len(rows))
    rows["yield_t_ha"] = 0.01 * rows["rain_mm"] + 0.05 * (rows["year"] - 2005) + random.normal(0, 0.05, len(rows))
    rows.loc[rows["year"] == 2020, ["rain_mm", "yield_t_ha"]] = last_rain_mm, np.nan
    return rows


def test_with_no_weather_it_uses_the_rows_features_or_else_the_trend(table_only):
    wet, blind = forecast(table_only(rain_fed(380.0))), forecast(table_only(rain_fed(np.nan)))
    assert (wet.year, wet.as_of) == (2020, None)
    assert_allclose(wet.counties["predicted"], 3.8 + 0.75, atol=0.2)
    assert_allclose(blind.counties["predicted"], 3.0 + 0.75, atol=0.35)
    assert "alone" in blind.basis and (blind.counties["error_sd"] > 2 * wet.counties["error_sd"]).all()
