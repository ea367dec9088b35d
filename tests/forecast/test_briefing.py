"""The briefing in its three forms, issues, and the command that writes them."""

import io
import re
import shlex
from dataclasses import replace
from datetime import date
from html import unescape

import docx
import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose
from PIL import Image
from pytest import approx

import tiller as package
from tiller.core.data.belongings import Belongings
from tiller.core.data.sources import Answer
from tiller.core.data.store import save_dataset
from tiller.core.data.terms import Terms
from tiller.core.errors import DataError
from tiller.core.figures.briefing import briefing_docx, briefing_html, briefing_xlsx
from tiller.core.figures.browser import find_browser
from tiller.core.forecast import trust
from tiller.core.forecast.bulletin import Bulletin, BulletinSettings, Masthead
from tiller.core.forecast.command import command_line
from tiller.core.forecast.issues import IssueStore
from tiller.core.forecast.numbers import Numbers
from tiller.core.forecast.outlook import ForecastSettings, forecast
from tiller.core.forecast.preparing import logo_png
from tiller.core.forecast.skill import forecast_skill
from tiller.core.quoting import quoted, restored
from tiller.core.runs.workspace import Workspace

HOSTILE = "=1+1 <script>alert(1)</script> {{ 7 * 7 }}"


def text_of(page):
    return unescape(re.sub(r"<style.*?</style>|<svg.*?</svg>|<[^>]+>", "", page.decode(), flags=re.S))


def picture():
    content = io.BytesIO()
    Image.new("RGB", (2000, 400), "teal").save(content, "JPEG")
    return content.getvalue()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Moves to a computer on which nothing has been forecast or issued."""

    def move(name):
        monkeypatch.setenv("TILLER_HOME", str(tmp_path / name))

    move("first")
    return move


@pytest.mark.parametrize(
    ("unit", "doubt_t_ha", "expected"),
    [
        ("t/ha", 0.8, "5.4 t/ha"),
        ("t/ha", 0.1, "5.38 t/ha"),
        ("kg/ha", 0.8, "5,400 kg/ha"),
        ("dt/ha", 0.8, "54 dt/ha"),
        ("bu/acre", 0.8, "80 bu/acre"),
    ],
)
def test_a_figure_is_rounded_to_its_doubt_in_the_owners_unit(unit, doubt_t_ha, expected):
    assert Numbers(Terms(unit=unit), doubt_t_ha).level(5.3837) == expected


@pytest.mark.parametrize(("unit", "expected"), [("t/ha", "5.38"), ("kg/ha", "5,384"), ("bu/acre", "80.1")])
def test_the_analyst_has_the_owners_unit_unrounded(unit, expected):
    assert Numbers(Terms(unit=unit), in_own_unit=True).level(5.3837) == f"{expected} {unit}"


def test_an_area_has_three_figures():
    assert [Numbers().area(hectares) for hectares in (15_007_601, 2.5)] == ["15,000,000 ha", "2.5 ha"]


@pytest.mark.parametrize("word", ["2018-04-01", "1,2", "It's “dry”,\n$5 `a` %PATH%! \\", '" & b', "{U+0024}", HOSTILE])
def test_a_printed_word_is_inert_in_every_shell_and_comes_back_whole(word):
    assert re.fullmatch(r'[\w-]+|"[^"“”$`%!\\\n]*"', quoted(word))
    assert [restored(passed) for passed in shlex.split(quoted(word))] == [word]


def test_production_is_rounded_likewise_and_counted_in_bushels_where_yields_are():
    assert Numbers(Terms(), 0.7).production(38_604_000, 5_152_270) == "39 million t"
    us_2023 = Numbers(Terms(unit="bu/acre"), 0.2)  # USDA: 1.80 billion bushels on 37.1 million acres
    assert (us_2023.production(49_095_000, 15_005_000), us_2023.area(15_005_000)) == (
        "1,800 million bu",
        "37,100,000 acres",
    )


def test_the_briefing_stands_alone_and_keeps_text_as_text(small, spring):
    dataset = replace(small, regions=small.regions.assign(name=HOSTILE), credit=HOSTILE)
    result = replace(spring, counties=spring.counties.assign(name=HOSTILE), data_name=HOSTILE)
    words = BulletinSettings(commentary=HOSTILE, other_agency=HOSTILE, other_t_ha=20)
    bulletin = Bulletin(dataset, result, words, masthead=Masthead(title=HOSTILE))
    page = briefing_html(bulletin)
    assert not re.search(rb"<script|src=|href=|url\([^#]", page)
    assert text_of(page).count(HOSTILE) >= 10
    for expected in ("1 April 2018", "Simulated data", "not calibrated", "20.00 t/ha, which is outside the range"):
        assert expected in text_of(page)
    assert "ingerprint" not in text_of(page) and "most like this one" not in text_of(page)
    sheets = pd.read_excel(io.BytesIO(briefing_xlsx(bulletin)), None, engine="calamine")
    assert list(sheets["Bulletin"]["County"][1:]) == [HOSTILE] * 4
    assert_allclose(sheets["Bulletin"]["Forecast (t/ha)"], bulletin.rows["predicted"], atol=1e-3)
    assert len(sheets["Similar years"]) == 4 and "Fingerprints" in set(sheets["About"]["Item"])


def test_it_speaks_in_the_owners_unit_and_word(small, spring):
    bulletin = Bulletin(small, replace(spring, terms=Terms(region="prefecture", unit="dt/ha"), simulated=""))
    words = text_of(briefing_html(bulletin))
    assert f"forecast at {10 * bulletin.total['predicted']:.0f} dt/ha" in words and "By prefecture" in words
    assert "count" not in words and not re.search(r"\bt/ha(?! \()", words)


def test_the_word_document_says_what_the_page_says_even_with_no_browser(small, spring, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "/nonexistent")
    bulletin = Bulletin(
        small, spring, BulletinSettings(commentary="Rust\x0b <b>here</b>"), logo_png=logo_png(picture())
    )
    document, page = docx.Document(io.BytesIO(briefing_docx(bulletin))), text_of(briefing_html(bulletin))
    differing = [paragraph.text for paragraph in document.paragraphs if paragraph.text not in page.replace("\x0b", " ")]
    assert len(document.paragraphs) > 15 and len(differing) == 1 and "figures are left out" in differing[0]
    assert [cell.text for cell in document.tables[-1].columns[0].cells][2:] == sorted(small.names)
    assert "graphic" in document.sections[0].header._element.xml


@pytest.mark.skipif(find_browser() is None, reason="needs Chrome, Chromium or Edge")
def test_the_word_document_has_every_figure(small, spring):
    bulletin = Bulletin(small, spring)
    pictures = docx.Document(io.BytesIO(briefing_docx(bulletin))).inline_shapes
    assert len(pictures) == briefing_html(bulletin).count(b"<figure") == 6


def test_a_logo_must_be_a_picture():
    assert Image.open(io.BytesIO(logo_png(picture()))).size == (900, 180)
    for content in (b"<svg onload='alert(1)'/>", picture()[:700], b""):
        with pytest.raises(DataError, match="PNG or JPEG"):
            logo_png(content)


def test_a_good_year_has_no_areas_of_concern(small, spring):
    good = replace(spring, history=spring.history.assign(observed=0.5))
    assert "Areas of concern. None: no county" in text_of(briefing_html(Bulletin(small, good)))


def test_a_country_across_the_antimeridian_fills_its_map(small, spring):
    wests = [177, 178.5, -180, -178.5]
    shapes = pd.Series([shapely.box(west, -18, west + 1.5, -16) for west in wests], small.regions["region"].tolist())
    fiji = replace(small, shapes=shapes, regions=small.regions.assign(lon=np.add(wests, 0.75), lat=-17.0))
    first_map = re.search(r"<svg.*?</svg>", briefing_html(Bulletin(fiji, spring)).decode(), re.S)[0]
    outlines = re.findall(r'<path d="([^"]*)Z"', first_map)
    widths = [np.ptp([float(x) for x in re.findall(r"([\d.]+),", outline)]) for outline in outlines]
    assert len(widths) == 4 and min(widths) > 90


def test_a_latitude_with_no_longitude_gives_a_briefing_with_no_map(small, spring):
    unplaced = replace(small, regions=small.regions.assign(lon=np.nan), shapes=None)
    assert briefing_html(Bulletin(unplaced, spring)).count(b"<figure") == 3


def test_the_shortest_record_of_one_place_gets_a_wide_range_and_a_briefing(table_only):
    dataset = table_only(pd.DataFrame({"region": "farm", "year": [2020, 2021, 2022], "yield_t_ha": [4.0, 5.0, 4.2]}))
    bulletin = Bulletin(dataset, forecast(dataset, ForecastSettings(year=2023)))
    assert bulletin.total["upper"] - bulletin.total["lower"] > 2.5
    assert not re.search(r"\bnan\b", briefing_html(bulletin).decode())


@pytest.fixture(scope="module")
def quick_spring(quick, april):
    return forecast(quick, april)


def test_the_verdict_is_the_totals_error_on_this_date_of_earlier_seasons(quick, quick_spring):
    assert "estimated" in trust.verdict(Bulletin(quick, quick_spring), Numbers())
    replay = forecast_skill(quick, trust.replay_settings(quick_spring).changed(first_test_year=2016))
    totals = replay.predictions.query("scope == 'total' and issued == '1 Apr'")
    error = np.sqrt(((totals["predicted"] - totals["observed"]) ** 2).mean())
    words = trust.verdict(Bulletin(quick, quick_spring, replay=replay), Numbers())
    assert f"on 1 April of 2 earlier seasons (2016–2017), the total was typically off by {error:.2f} t/ha" in words


def test_a_model_with_no_skill_is_owned_up_to_in_the_briefing(quick, quick_spring):
    no_better = replace(quick_spring, record=quick_spring.record.assign(rmse=0.5))
    assert "has done no better than" in text_of(briefing_html(Bulletin(quick, no_better)))


def test_a_saved_forecast_is_compared_at_the_same_areas_and_only_with_its_own_yields(tiller, quick, tmp_path, home):
    def total(as_of):
        options = ["--year", 2018, "--as-of", as_of, "--area", "C100=900000", "--settings", "{'level': 0.8}"]
        assert tiller("forecast", tmp_path / "data", *options, "--out", tmp_path / "out").code == 0
        return pd.read_csv(tmp_path / "out" / "bulletin.csv").iloc[0]

    save_dataset(quick, tmp_path / "data")
    march, april = total("2018-03-01"), total("2018-04-01")
    assert april["change"] == approx(april["predicted"] - march["predicted"], abs=1e-3)
    yields = pd.read_csv(tmp_path / "data" / "yields.csv")
    yields.assign(yield_t_ha=2 * yields["yield_t_ha"]).to_csv(tmp_path / "data" / "yields.csv", index=False)
    assert "change" not in total("2018-05-01")


def test_settings_are_printed_with_no_inner_double_quotes(quick, quick_spring):
    result = replace(quick_spring, settings=quick_spring.settings.changed(level=0.8))
    assert """--settings "{'level': 0.8}" """ in command_line(Bulletin(quick, result))


def test_crops_of_one_table_share_neither_issues_nor_a_folder(tiller, tmp_path, home):
    rows = pd.DataFrame({"region": "a", "year": range(2014, 2018), "yield_t_ha": [3, 4, 5, 4]})
    both = [rows.assign(crop="common wheat"), rows.assign(crop="durum wheat", yield_t_ha=rows["yield_t_ha"] - 1)]
    pd.concat(both).to_csv(tmp_path / "crops.csv", index=False)
    common, durum = (package.load_dataset(tmp_path / "crops.csv", Answer(crop=one["crop"][0])) for one in both)
    assert common.id != durum.id

    assert tiller("read", tmp_path / "crops.csv", "--crop", "all", "--save", tmp_path / "crops").code == 0
    one = tmp_path / "crops" / "durum wheat"
    assert tiller("forecast", one, "--year", 2018, "--all-crops", "--out", tmp_path / "out").code == 0
    assert {path.parent.name for path in tmp_path.glob("out/*/briefing.html")} == {"common wheat", "durum wheat"}


def test_the_change_since_an_issue_is_split_into_new_weather_and_everything_else(quick, quick_spring, home):
    march = forecast(quick, year=2018, as_of="2018-03-01")
    honest = Bulletin(quick, march).issued
    store = IssueStore(Belongings(quick.id, Workspace()))
    store.add(honest.changed(predicted=honest.predicted - 1.35), {})  # as if it had been made with other features
    store.add(honest.changed(day=date(2018, 5, 1)), {})
    store.add(honest.changed(day=date(2018, 3, 20), year=2019), {})

    briefing = package.briefing(quick, year=2018, as_of="2018-04-01", replay=False)
    total, by_weather = briefing.bulletin.total, Bulletin(quick, quick_spring).total["predicted"] - honest.predicted
    assert [total["weather_change"], total["other_change"]] == approx([by_weather, 1.35], abs=1e-3)
    assert_allclose(briefing.bulletin.counties["other_change"], 0, atol=1e-9)
    assert "since that of 1 March 2018" in briefing.finding() and "+1.35 from everything else" in briefing.finding()

    briefing.issue()
    briefing.issue()
    assert [day.month for day in package.issued_forecasts(quick).query("year == 2018")["day"]] == [3, 4, 5]
    assert store.file(briefing.bulletin.issued, "html") == briefing_html(briefing.bulletin)


def test_the_command_compares_like_with_like_and_its_briefing_reproduces_it_elsewhere(
    tiller, quick, quick_spring, tmp_path, home
):
    def run(out, *options):
        done = tiller("forecast", tmp_path / "data", *options, "--out", tmp_path / out)
        assert done.code == 0, done.err
        return done.out

    save_dataset(quick, tmp_path / "data")
    (tmp_path / "logo.jpg").write_bytes(picture())
    run("a", "--year", 2018, "--as-of", "2018-03-01")
    other_features = '{"features": {"groups": ["trend", "place"]}}'
    assert "since" not in run("a", "--year", 2018, "--as-of", "2018-03-31", "--settings", other_features).split("\n")[1]
    options = ["--year", 2018, "--as-of", "2018-04-01", "--threshold", 3, "--area", f"{quick.names['C100']}=7"]
    words = ["--commentary", "It's  dry.\n<Very> “dry”.", "--title", "Ours", "--other", "USDA=4.5"]
    words += ["--region-word", "prefecture", "--keep-doubtful"]
    assert "since that of 1 March 2018" in run("a", *options, *words, "--logo", tmp_path / "logo.jpg", "--issue")
    written = pd.read_csv(tmp_path / "a" / "forecast.csv")
    assert_allclose(written[["predicted", "lower", "upper"]], quick_spring.counties[["predicted", "lower", "upper"]])
    assert list(written["region"]) == list(quick_spring.counties["region"])
    assert len(package.issued_forecasts(package.load_dataset(tmp_path / "data"))) == 1

    page = (tmp_path / "a" / "briefing.html").read_bytes()
    printed = shlex.split(re.search(r"tiller forecast DATASET (.*) --out DIR", text_of(page), re.S)[1])
    home("second")
    run("b", *(tmp_path / "logo.jpg" if word == "LOGO" else word for word in printed))
    assert (tmp_path / "b" / "briefing.html").read_bytes() == page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--as-of", "1/5/2018"], "2025-05-01"),
        (["--as-of", "2016-05-01"], "outside the season"),
        (["--area", "Atlantis=5"], "Atlantis"),
        (["--threshold", "-1"], "threshold"),
        (["--settings", "{level"], "JSON"),
        (["--other", "USDA"], "USDA=5.2"),
        (["--earlier", "2018-03-01=nan,1,2"], "--earlier"),
        (["--logo", "nowhere.png"], "nowhere.png"),
        (["--all-crops", "--threshold", "3"], "one crop"),
    ],
)
def test_bad_options_get_one_message(tiller, tmp_path, options, message):
    (tmp_path / "yields.csv").write_text(
        "region,year,yield_t_ha\na,2014,3\na,2015,4\na,2016,5\na,2017,4\n", encoding="utf-8"
    )
    done = tiller("forecast", tmp_path / "yields.csv", "--year", 2018, *options, "--out", tmp_path / "out")
    assert done.code == 2 and message in done.err and not (tmp_path / "out").exists()
