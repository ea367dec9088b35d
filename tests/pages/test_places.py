"""Maps, the chosen county, and tables."""

from dataclasses import replace
from functools import partial

import pandas as pd

from tests.panels import panel
from tiller.core.evaluation.explain import ExplainSettings
from tiller.core.figures.score_maps import residual_scale, score_scale
from tiller.pages.parts.common import columns


def test_a_county_with_no_test_harvest_is_shown_as_itself_on_every_page(dashboard):
    whole = panel()
    tiller = dashboard(replace(whole, yields=whole.yields.query("region != 'R004' or year < 2006")))
    tiller.open("data").set("County", "R004").go("counties")
    assert tiller.widget("County").value == "R004"
    assert "R004 has no test harvest" in tiller.text()
    assert "county-history" in tiller.charts()
    assert "No test harvest" in tiller.maps()[0].partition("innerHTML")[2].partition("return box")[0]
    assert "R004 has no test harvest" in tiller.go("explain").set("View", "One prediction").text()


def test_a_harvest_outside_the_sample_is_explained_on_demand(dashboard, workers, monkeypatch):
    monkeypatch.setattr("tiller.core.evaluation.explain.ExplainSettings", partial(ExplainSettings, most_rows=2))
    tiller = dashboard().open("explain").set("View", "One prediction").set("County", "R003")
    assert tiller.widget("Year").options == ["2008", "2009", "2010", "2011"]
    for year in (2008, 2009):
        observed = panel().yields.set_index(["region", "year"]).loc[("R003", year), "yield_t_ha"]
        (waterfall,) = tiller.set("Year", year).screen.get("plotly_chart")
        assert f"Observed {observed:.2f}" in waterfall.proto.spec
    assert workers.requests[-1].settings.harvests


def test_an_error_has_one_colour_as_a_residual_and_as_a_bias():
    residuals = pd.Series([-0.6, -0.1, 0.0, 0.25, 0.4])
    assert residual_scale(residuals).colours(residuals) == score_scale("bias", -residuals).colours(-residuals)


def test_tables_have_names_no_blank_column_and_all_predictions_in_one_file(dashboard):
    tiller = dashboard().open("counties")
    scores = tiller.screen.dataframe[0]
    assert scores.value[["n", "r2", "willmott_d", "kge"]].notna().all(axis=None)
    assert list(scores.proto.column_order[:3]) == ["name", "n", "skill"]
    assert "Download all models' predictions" in [button.label for button in tiller.go("models").screen.download_button]
    assert list(tiller.go("data").set("View", "Tables").screen.dataframe[0].value.columns[:2]) == ["region", "name"]


def test_a_small_fall_is_not_shown_as_minus_zero():
    rows = pd.DataFrame({"change": [-0.3, -0.7]})
    shown = columns.readable(rows, {"change": {"type_config": {"format": "%+.0f%%"}}})
    assert [f"{value:+.0f}" for value in shown["change"]] == ["+0", "-1"]


def test_names_sort_whatever_their_case_and_accents():
    rows = pd.DataFrame({"name": ["Zala", "Érd", None, "baja"]})
    assert columns.in_order(rows, "name", ascending=True)["name"].tolist()[:3] == ["baja", "Érd", "Zala"]
