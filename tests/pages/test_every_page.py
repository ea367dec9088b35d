"""Every page works on the least that a user can bring, or says what it lacks, and speaks in the dataset's words."""

import re
from dataclasses import replace

import app
from tests.panels import panel

# The examples of these two pages do not depend on the dataset, and have tests of their own.
OWN_DATA = {"calibration", "field_soil"}
PAGES = [page for section in app.SECTIONS.values() for page in section if page not in OWN_DATA]
WITH_SCORES = {"overview", "models", "compare", "counties", "explain"}


def bare_table(folder):
    """Seven years of yields: no places, no weather, no other column, and names that look like markup."""
    rows = panel(regions=3, years=7).yields[["region", "year", "yield_t_ha"]]
    names = {"R000": "<b>Upper</b> **Vale**", "R001": "{{x}} $y$", "R002": "=1+1"}
    path = folder / "data" / "bare.csv"
    path.parent.mkdir()
    rows.replace({"region": names}).to_csv(path, index=False)
    return path


def test_every_view_opens_on_a_bare_table(dashboard, tmp_path):
    tiller = dashboard(bare_table(tmp_path)).open("overview")
    linked = set()
    for page in (page for page in PAGES if page != "crop_model"):
        for view in tiller.views(page):
            assert tiller.errors() == [], view
            assert "<b>Upper" not in "".join(shown.value for shown in tiller.screen.markdown), view
            if tiller.screen.info and tiller.screen.get("page_link"):
                linked.add(view)
    assert linked >= {"compare", "counties", "models: Daily mode", "forecast: Scenarios", "transfer"}


def all_words(tiller):
    """Whatever a reader can see: text, labels, options, headings, cells, figures, map legends and the briefing."""
    screen = tiller.screen
    parts = [tiller.text(), *(frame.proto.srcdoc for frame in screen.get("iframe"))]
    for kind in ("button", "selectbox", "multiselect", "toggle", "radio", "segmented_control", "metric"):
        for widget in getattr(screen, kind):
            parts += [widget.label, widget.help, *getattr(widget, "options", [])]
    parts += [chart.proto.spec for chart in screen.get("plotly_chart")]
    parts += [legend for drawn in tiller.maps() for legend in re.findall(r"innerHTML = .*?;n", drawn)]
    for table in screen.dataframe:
        parts += [*re.findall(r'"label": "(.*?)"', table.proto.columns), table.value.to_csv(header=False)]
    return "\n".join(parts)


def test_maize_of_states_is_never_called_wheat_of_counties(dashboard, monkeypatch):
    maize = replace(panel(), crop="maize", region_word="state", unit="bu/acre")
    monkeypatch.setattr("tiller.pages.parts.data.gallery.gallery", lambda: None)  # the examples are of wheat
    tiller = dashboard(maize).open("overview")
    seen = {}
    for page in (page for page in PAGES if page != "crop_model"):  # its trial sites do grow wheat
        for view in tiller.views(page):
            seen[view] = all_words(tiller)
            assert tiller.errors() == [], view
            if page in WITH_SCORES:
                assert "Test: Hindcast" in seen[view], view
    wrong_word = re.compile(r".{0,40}\b(?:wheat|county|counties)\b.{0,20}", re.IGNORECASE)
    wrong = {found for words in seen.values() for found in wrong_word.findall(words)}
    wrong -= {"wheat", "county"}  # each alone is an option of the lists in which the owner chooses these words
    assert not wrong, "\n".join(wrong)
    assert "Maize yield: Made up" in seen["overview"]
    assert "Maize outlook" in seen["forecast: Briefing"]
    assert seen["counties"].startswith("States")
    t_ha, bushels = re.search(r"forecast at ([\d.]+) t/ha \(([\d.]+) bu/acre\)", seen["forecast"]).groups()
    assert abs(float(bushels) / float(t_ha) - 15.93) < 0.05  # a bushel of maize weighs 56 lb


def test_the_word_for_a_region_stays_text(dashboard):
    tiller = dashboard(replace(panel(), region_word="**{x}** <i>")).open("counties")
    assert tiller.errors() == []
    shown = [
        element.value for kind in ("title", "subheader", "markdown", "caption") for element in tiller.screen.get(kind)
    ]
    assert "**{x}** <i>" in tiller.text()
    assert not any("**{x}**" in words for words in shown)
    assert not any(
        "<i>" in chart.proto.spec or "u003ci" in chart.proto.spec for chart in tiller.screen.get("plotly_chart")
    )


def test_the_first_page_shows_the_harvests_until_the_models_are_tested(dashboard, workers):
    workers.are_held = True
    tiller = dashboard(panel(seed=41)).open("overview")
    assert tiller.charts() == ["recorded-yields"]
    workers.are_held = False
    assert tiller.settle().charts() == ["mean-yields"]
