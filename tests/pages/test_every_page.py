"""Every page works on the least that a user can bring, or says what it lacks."""

import app
from tests.panels import panel

# The examples of these two pages do not depend on the dataset, and have browser tests of their own.
OWN_DATA = {"calibration", "field_soil"}
PAGES = [page for section in app.SECTIONS.values() for page in section if page not in OWN_DATA]


def bare_table(folder):
    """Seven years of yields: no places, no weather, no other column, and names that look like markup."""
    rows = panel(regions=3, years=7).yields[["region", "year", "yield_t_ha"]]
    names = {"R000": "<b>Upper</b> **Vale**", "R001": "{{x}} $y$", "R002": "=1+1"}
    path = folder / "data" / "bare.csv"
    path.parent.mkdir()
    rows.replace({"region": names}).to_csv(path, index=False)
    return path


def test_every_view_opens_on_a_bare_table(dashboard, tmp_path):
    tiller = dashboard(bare_table(tmp_path))
    linked = set()
    for page in PAGES:
        for view in tiller.views(page):
            assert tiller.errors() == [], view
            assert "<b>Upper" not in "".join(shown.value for shown in tiller.screen.markdown), view
            if tiller.screen.info and tiller.screen.get("page_link"):
                linked.add(view)
    assert linked >= {"compare", "counties", "models: Daily mode", "forecast: Scenarios", "transfer"}


def test_settings_that_cannot_be_run_are_undone_from_any_page(dashboard, tmp_path):
    tiller = dashboard(bare_table(tmp_path))
    tiller.screen.query_params.update(dataset="offered:bare.csv", settings='{"first_test_year": 2050}')
    tiller.settle()
    assert "2050" in tiller.errors()[0]
    next(button for button in tiller.screen.button if "usual settings" in button.label).click()
    tiller.settle()
    assert tiller.errors() == []
    assert "Typical error (RMSE)" in [card.label for card in tiller.screen.metric]
