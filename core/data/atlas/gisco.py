"""NUTS regions from Eurostat's GISCO distribution service (https://gisco-services.ec.europa.eu/distribution/v2/nuts/).

It has one GeoJSON file for each edition, scale and level, with the properties NUTS_ID, NAME_LATN and NUTS_NAME.
"""

import os
import re
from collections.abc import Collection, Iterator

import pandas as pd

from ...errors import DataError
from ..files import File
from ..layers import read_shapes
from .downloaded import FetchedLayer, Replies
from .gazetteer import shipped

ADDRESS = "https://gisco-services.ec.europa.eu/distribution/v2/nuts"
TERMS_PAGE = "https://ec.europa.eu/eurostat/web/gisco/geodata/statistical-units"
TERMS = "Eurostat allows these boundaries for non-commercial use only, with its notice on whatever you publish."
CREDIT = "© EuroGeographics for the administrative boundaries (Eurostat GISCO, for non-commercial use)."
EDITIONS = (2024, 2021, 2016, 2013, 2010, 2006)
LAST_EDITION_WITH_UK = 2021
LEVELS = (1, 2, 3)
# The first two letters of a NUTS code, and the country's ISO code.
COUNTRIES = {
    "AL": "ALB", "AT": "AUT", "BA": "BIH", "BE": "BEL", "BG": "BGR", "CH": "CHE", "CY": "CYP", "CZ": "CZE",
    "DE": "DEU", "DK": "DNK", "EE": "EST", "EL": "GRC", "ES": "ESP", "FI": "FIN", "FR": "FRA", "GR": "GRC",
    "HR": "HRV", "HU": "HUN", "IE": "IRL", "IS": "ISL", "IT": "ITA", "LI": "LIE", "LT": "LTU", "LU": "LUX",
    "LV": "LVA", "ME": "MNE", "MK": "MKD", "MT": "MLT", "NL": "NLD", "NO": "NOR", "PL": "POL", "PT": "PRT",
    "RO": "ROU", "RS": "SRB", "SE": "SWE", "SI": "SVN", "SK": "SVK", "TR": "TUR", "UK": "GBR", "XK": "XKX",
}  # fmt: skip
CODE = re.compile(rf"({'|'.join(COUNTRIES)})[0-9A-Z]{{1,3}}")
LEAST_CODED_SHARE = 0.7


def nuts_codes(regions: Collection[str]) -> list[str]:
    """The regions that look like NUTS codes, if most do. FRA and ITA alone are more likely countries."""
    codes = [region for region in regions if CODE.fullmatch(region)]
    has_digit = any(re.search(r"\d", code) for code in codes)
    return codes if has_digit and len(codes) >= LEAST_CODED_SHARE * len(regions) else []


def layers(regions: Collection[str], country: str, replies: Replies) -> Iterator[FetchedLayer]:
    """The layers that the regions may belong to: that of their codes, or else each level of the country in turn."""
    if codes := nuts_codes(regions):
        yield FetchedLayer("NUTS", _with_codes(set(codes), replies), "NUTS", CREDIT)
        return
    if country not in COUNTRIES.values():
        raise DataError(f"NUTS does not cover {shipped().places[country].name}. Try geoBoundaries.")
    edition = LAST_EDITION_WITH_UK if country == "GBR" else EDITIONS[0]
    for level in LEVELS:
        rows = _level(edition, level, replies)
        yield FetchedLayer(f"{country}/NUTS {level}", rows[rows["country"] == country], "NUTS", CREDIT)


def _with_codes(codes: set[str], replies: Replies) -> pd.DataFrame:
    """Each code from the newest edition that has it, since long tables keep codes that have been withdrawn."""
    found = []
    lacking = set(codes)
    for edition in EDITIONS:
        for level in sorted({len(code) - 2 for code in lacking}):
            rows = _level(edition, level, replies)
            found.append(rows[rows["code"].isin(lacking)])
            lacking -= set(rows["code"])
    return pd.concat(found)


def _level(edition: int, level: int, replies: Replies) -> pd.DataFrame:
    address = (os.environ.get("TILLER_GISCO_URL") or ADDRESS).rstrip("/")
    return replies.read(f"{address}/geojson/NUTS_RG_10M_{edition}_4326_LEVL_{level}.geojson", _rows)


def _rows(file: File) -> pd.DataFrame:
    shapes = read_shapes(file)
    codes, own_names = shapes.labels("NUTS_ID"), shapes.labels("NUTS_NAME")
    rows = pd.DataFrame({"id": "NUTS-" + codes, "code": codes, "polygon": shapes.geometry})
    rows["country"] = codes.str[:2].map(COUNTRIES)
    rows["name"] = shapes.labels("NAME_LATN") if "NAME_LATN" in shapes.properties else own_names
    rows["other_name"] = own_names
    return rows.dropna(subset="country")
