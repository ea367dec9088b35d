"""Tables as people write them. Each right answer is a town that the place must hold, or a standard code."""

import pandas as pd
import pytest
import shapely
from hypothesis import given, strategies

from tiller.core.data.atlas.gazetteer import FOLDER, FULL_NAME, shipped
from tiller.core.data.atlas.match import match_regions
from tiller.core.data.atlas.names import full_key
from tiller.core.data.boundaries import points_inside

# Latitude and longitude of an inland town in each. None is for a region that must not be placed unasked.
TOWNS = {
    "Ukrainian": {
        "Вінницька": (49.23, 28.47), "Київська": (49.80, 30.12), "м. Київ": (50.45, 30.52), "Одеська": (47.75, 29.53),
        "Автономна Республіка Крим": (44.95, 34.10), "Україна": None,
    },
    "romanised": {
        "Kharkivska": (49.99, 36.23), "Kyiv Oblast": (49.80, 30.12), "Zaporizhzhia region": (46.85, 35.37),
        "Poltava": (49.59, 34.55),
    },
    "Russian": {
        "Воронежская обл.": (51.67, 39.18), "Московская область": (55.10, 38.77), "г. Москва": (55.75, 37.62),
        "Алтайский край": (53.35, 83.77), "Республика Алтай": (50.75, 86.13), "Нижегородская область": (56.33, 44.00),
        "Новгородская область": (58.52, 31.27), "Вологодская область": (59.22, 39.89),
        "Центральный федеральный округ": None,
    },
    "two Altais": {"Rostov Region": (47.71, 40.21), "Omsk": (54.99, 73.37), "Saratov": (51.53, 46.03), "Altai": None},
    "Chinese": {"山西": (37.87, 112.55), "陕西省": (34.34, 108.94), "内蒙古自治区": (40.84, 111.75), "全国": None},
    "Shanxi and Shaanxi": {"Shanxi": (37.87, 112.55), "Shaanxi Province": (34.34, 108.94), "Henan": (34.75, 113.63)},
    "Argentine Córdoba": {"CORDOBA": (-31.42, -64.18), "Buenos Aires": (-36.78, -59.86), "La Rioja": (-29.41, -66.86)},
    "Spanish Córdoba": {
        "Provincia de Córdoba": (37.88, -4.78), "26 Rioja, La": (42.30, -2.50), "01 Araba/Álava": (42.85, -2.67),
        "Lleida": (41.62, 0.62),
    },
    "Spanish communities": {
        "Castilla - La Mancha": (38.99, -1.86), "Murcia, Región de": (37.99, -1.13), "Aragón": (41.65, -0.89),
    },
    "Pakistani Punjab": {"Punjab": (31.42, 73.08), "Sindh": (25.40, 68.37), "KPK": (34.20, 72.05)},
    "Indian Punjab": {"Punjab": (30.90, 75.85), "Haryana": (29.15, 75.72), "Orissa": (21.47, 83.97), "Others": None},
    "Georgia the state": {"Georgia": (33.75, -84.39), "Alabama": (32.37, -86.30)},
    "Georgia the country": {"Georgia": (41.72, 44.79), "Armenia": (40.18, 44.51)},
    "Polish": {"ŁÓDZKIE": (51.76, 19.46), "woj. śląskie": (50.26, 19.02), "DOLNOŚLĄSKIE": (51.11, 17.03)},
    "Turkish": {"ŞANLIURFA": (37.16, 38.79), "Diyarbakır": (37.91, 40.24), "Afyon": (38.76, 30.54)},
    "German": {"Baden-Wuerttemberg": (48.78, 9.18), "Sachsen": (51.05, 13.74), "Sachsen-Anhalt": (52.13, 11.63)},
    "Italian regions": {"Puglia": (41.46, 15.55), "Sicilia": (37.57, 14.28), "Emilia Romagna": (44.49, 11.34)},
    "provinces beside their region": {"Enna": (37.57, 14.28), "Foggia": (41.46, 15.55), "Puglia": None, "Sicilia": None,
                                      "Matera": (40.50, 16.45), "Italia": None},
    "French regions until 2015": {"Picardie": (49.89, 2.30), "Centre": (47.90, 1.90), "Bourgogne": (47.32, 5.04)},
    "old départements": {
        "Côtes-du-Nord": (48.40, -2.90), "Loire (Haute-)": (45.04, 3.88), "Loire": (45.61, 4.06), "Seine-et-Oise": None,
        "Marne": (48.96, 4.36), "Aube": (48.30, 4.08), "Oise": (49.43, 2.08), "Seine": None,
    },
    "Arabic": {"الشرقية": (30.59, 31.50), "الدقهلية": (31.04, 31.45), "المنيا": (28.09, 30.75)},
    "abbreviations": {"NSW": (-32.25, 148.60), "VIC": (-36.76, 144.28), "WA": (-31.48, 118.28), "SA": (-33.83, 138.61)},
    "ISO 3166-2": {"US-KS": (38.84, -97.61), "CA-SK": (52.13, -106.67), "US-OK": (35.47, -97.52)},
    "old and new ISO": {"PL-MZ": (52.23, 21.01), "PL-30": (52.41, 16.93), "PL-DS": (51.11, 17.03)},
    "two countries": {
        "Kansas": (38.84, -97.61), "Montana": (47.50, -111.30), "Idaho": (43.62, -116.20), "Alberta": (52.27, -113.81),
        "Saskatchewan": (52.13, -106.67), "Manitoba": (49.85, -99.95),
    },
    "names that the source swaps": {"Napo": (-0.99, -77.81), "Tungurahua": (-1.25, -78.62), "Azuay": (-2.90, -79.00)},
    "parts of a state": {
        "Kansas (irrigated)": None, "Western Texas": None, "Oklahoma": (35.47, -97.52), "Iowa": (41.59, -93.62),
        "Virginia, West": (38.35, -81.63), "Virginia": (37.54, -77.44), "Ohio": (39.96, -83.00),
    },
}  # fmt: skip
IDS = {
    "counties": {
        "Washington, KS": "USA-20201", "Washington, CO": "USA-08121", "Washington County, Oklahoma": "USA-40147",
        "St. Louis County, MO": "USA-29189", "St. Louis city, MO": "USA-29510", "Saint Clair Co., IL": "USA-17163",
        "DE KALB, IL": "USA-17037", "Dona Ana, NM": "USA-35013", "Acadia Parish, LA": "USA-22001",
        "Kent, DE": "USA-10001", "Shannon, SD": "USA-46102", "Ellis, CO": None, "Baltimore, MD": None,
    },
    "counties of one state": {
        "Ford": "USA-20057", "Finney": "USA-20055", "Sumner": "USA-20191", "Reno": "USA-20155",
        "Washington": "USA-20201", "Ellis County": "USA-20051",
    },
    "countries": {
        "Sudan (former)": None, "Sudan": "SDN", "South Sudan": "SSD", "Ethiopia PDR": None, "USSR": None,
        "Serbia and Montenegro": None, "Belgium-Luxembourg": None, "Southern Africa": None, "Korea": None,
        "China, mainland": "CHN", "China, Taiwan Province of": "TWN", "Congo": "COG", "Congo, Dem. Rep.": "COD",
        "Niger": "NER", "Nigeria": "NGA", "Türkiye": "TUR", "Iran (Islamic Republic of)": "IRN", "Swaziland": "SWZ",
    },
    "countries in French": {"Allemagne": "DEU", "États-Unis": "USA", "Tchéquie": "CZE", "Tchécoslovaquie": None},
    "ISO alpha-3": {"FRA": "FRA", "DEU": "DEU", "ROM": "ROU", "SUN": None, "CSK": None, "SCG": None, "OWID_WRL": None},
}  # fmt: skip
NEVER_SURE = [
    "Georgia",
    "Punjab",
    "Córdoba|La Rioja",
    "North|South|East|West|Central",
    "A|B|C|D|E|F",
    "Region 1|Region 2|Region 3",
    "Adams|Brown|Clark|Grant|Lincoln|Union",
    "Washington County|Delaware County|Texas County|Ohio County",
    "Poltava Raion|Sumy Raion|Lviv Raion",
    "powiat opolski|powiat lubelski",
    "Prussia|Bohemia|Moravia|Galicia|Silesia",
    "Paris|London|Berlin|Madrid|Rome",
    "Nakuru|Narok|Uasin Gishu|Nairobi|Meru",
    "AL|AR|CO|DE|GA|ID|IL|IN",  # states and countries alike
    "FR21|FR22|FR23|FR24",  # NUTS, which only a hyphen tells from ISO's codes for other places
    "2|9|10|21|33|68|79|100",
    "05111|05113|05117|05119|05154|05158|05162|05166|05170",  # German districts; the first four are FIPS codes too
    "06007|06014|06021|06042|06049|06056|06063|06070|06077|06084|06091|06098",  # Argentine ones; half are
]


def matched(regions, **options):
    return match_regions(pd.DataFrame({"region": list(regions)}), **options)


def ids(matches):
    return {region: place.id for region, place in matches.sure.items()}


@pytest.mark.parametrize("table", TOWNS)
def test_each_place_holds_its_town(table):
    towns = {region: town for region, town in TOWNS[table].items() if town}
    sure = matched(TOWNS[table]).sure
    assert set(sure) == set(towns)
    polygons = dict(zip(sure, shipped().polygons(sure.values()), strict=True))
    assert [region for region, (lat, lon) in towns.items() if not shapely.contains_xy(polygons[region], lon, lat)] == []


@pytest.mark.parametrize("table", IDS)
def test_each_place_has_its_code(table):
    assert ids(matched(IDS[table])) == {region: place for region, place in IDS[table].items() if place}


@pytest.mark.parametrize("table", NEVER_SURE)
def test_what_may_be_something_else_is_never_sure(table):
    assert matched(table.split("|")).sure == {}


@given(strategies.integers(0, 56_000), strategies.integers(1, 60), strategies.sampled_from([1, 1, 10, 100]))
def test_row_numbers_are_no_codes(first, count, step):
    assert matched(str(first + step * number) for number in range(count)).sure == {}


def test_bare_numbers_are_codes_when_the_heading_or_their_pattern_says_so():
    assert ids(matched(["68", "79", "231"], heading="Area Code (FAO)")) == {"68": "FRA", "79": "DEU", "231": "USA"}
    assert ids(matched(["'068", "'231"], heading="Area Code (M49)")) == {"'068": "BOL", "'231": "ETH"}
    assert matched(["20", "31"], heading="State ANSI").sure["20"].name == "Kansas"
    assert matched(["02", "45", "80"], heading="Code INSEE").sure["45"].name == "Loiret"
    assert matched(["1", "2", "4", "7"], heading="Area code").sure == {}
    assert matched(["1", "5", "9", "13", "15"], heading="County FIPS").sure == {}  # valid for states too
    assert matched(["BA", "CO"], heading="Provincia").sure == {}  # Buenos Aires and Córdoba, or Bari and Como
    assert ids(matched(str(code) for code in range(1001, 1031, 2)))["1003"] == "USA-01003"


def test_codes_and_names_check_each_other():
    regions = pd.DataFrame(
        [
            ("20", "Kansas"),
            ("31", "Nebraska"),
            ("40", "Oklahoma"),
            ("48", "Texas"),
            ("08", "Colorado"),
            ("30", "Idaho"),
        ],
        columns=["region", "name"],
    )
    matches = match_regions(regions)
    assert [place.name for place in matches.doubtful["30"].options] == ["Montana", "Idaho"]
    assert len(matches.sure) == 5
    numbered = match_regions(regions.assign(region=[*"124568"]))
    assert [place.name for place in numbered.sure.values()] == list(regions["name"])
    assert match_regions(regions.assign(name=["Ash", "Beech", "Cedar", "Elm", "Fir", "Oak"]), heading="fips").sure == {}


def test_other_columns_settle_a_namesake():
    assert ids(matched(["Georgia"], region_word="country")) == {"Georgia": "GEO"}
    assert matched(["Georgia"], region_word="state").sure["Georgia"].country == "USA"
    for clue in ({"parent": "Pakistan"}, {"lat": 29.4, "lon": 71.7}):
        assert match_regions(pd.DataFrame({"region": ["Punjab"], **clue})).sure["Punjab"].country == "PAK"
    assert match_regions(pd.DataFrame({"region": ["Kansas"], "lat": 47.0, "lon": 19.0})).sure == {}
    assert matched(["Kansas", "Texas", "Ohio"], region_word="field").sure == {}
    assert matched(["Konya", "Ankara", "Edirne"], heading="Location").sure == {}
    assert matched(["Dhaka", "Rajshahi", "Khulna"], heading="District").sure == {}  # the divisions have these names too
    assert len(matched(["Ford, KS", "Reno, KS"], region_word="state").sure) == 2


def test_a_stray_name_is_not_taken_to_another_state_or_country():
    kansas = ["Ford", "Finney", "Sumner", "Reno", "Ellis", "Rush", "Ness", "Gove", "Trego", "Rooks"]
    assert set(matched([*kansas, "Pottawattamie"]).sure) == set(kansas)  # Iowa's spelling
    italy = ["Piemonte", "Veneto", "Lazio", "Umbria", "Marche", "Molise", "Puglia", "Sicilia", "Toscana", "Calabria"]
    assert set(matched([*italy, "Nord", "Centre", "Sud"]).sure) == set(italy)  # regions of Cameroon too


def test_a_doubt_is_a_question_with_the_right_answer_among_its_options():
    matches = matched(["Loiret", "Marne", "Aube", "Somme", "Aisne", "Cher", "Orne", "Eure et Loire"])
    assert matches.doubtful["Eure et Loire"].options[0].name == "Eure-et-Loir"
    assert matched(["Córdoba", "La Rioja"]).rivals == ("ARG/divisions", "ESP/divisions")
    assert matched(["Córdoba", "La Rioja"], layers=["ESP/divisions"]).sure["Córdoba"].parent == "Andalucía"
    assert set(matched(["Myanmar", "Burma", "Nepal"]).doubtful) == {"Myanmar", "Burma"}


def test_the_atlas_is_small_its_keys_are_current_and_every_point_is_inside():
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 10_000_000
    atlas = shipped()
    keys = atlas.keys[atlas.keys["system"] == FULL_NAME]
    assert {(full_key(place.name), id) for id, place in atlas.places.items()} <= {
        *zip(keys.key, keys.place, strict=True)
    }
    polygons = atlas.polygons(atlas.places.values())
    points = points_inside(pd.Series(polygons))
    assert shapely.contains_xy(polygons, points["lon"], points["lat"]).all()
