"""What the lines above a weather table say about its place and source."""

import re

import pandas as pd

from ..tables import Table
from ..variables import describe

POWER = "NASA POWER"
OPEN_METEO = "Open-Meteo"
NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
CONSTANTS = {
    "lat": "latitude|lat|wthlat",
    "lon": "longitude|long?|wthlong",
    "elevation_m": "elevation|elev|welev|lat/lon region",
    "tav_c": "tav",
    "amp_c": "amp",
}


def source_of(table: Table) -> str:
    if table.find("t2m_max", "prectotcorr") or any("NASA/POWER" in title for title in table.titles):
        return POWER
    return OPEN_METEO if table.find("temperature_2m_max", "temperature_2m") else ""


def station_of(table: Table) -> str:
    found = re.search(r"(?im)^\W*(?:station name|insi)\s*=\s*(\S.*?)\s*$", "\n".join(table.titles))
    return found[1] if found else ""


def constants_of(table: Table) -> dict[str, float]:
    """Latitude and the like, written as `name = value` or `name value`. Comments and −99 give none."""
    places = open_meteo_places(table)
    if len(places) == 1:
        return places.drop(columns="region").iloc[0].dropna().to_dict()
    text = "|".join(title.partition("!")[0] for title in table.titles)
    constants = {}
    for name, spellings in CONSTANTS.items():
        if found := re.search(rf"(?i)\b(?:{spellings})\s*[=: ]\s*({NUMBER})(?:\s*°?\s*([SW])\b)?", text):
            value = float(found[1].replace(",", "."))
            low, high = describe(name).plausible
            if value != -99 and low <= value <= high:
                constants[name] = -abs(value) if found[2] else value
    return constants


def open_meteo_places(table: Table) -> pd.DataFrame:
    """The small table above Open-Meteo's weather: a row for each place, numbered if there are several."""
    rows = []
    if any("utc_offset_seconds" in title for title in table.titles):
        numbered = any("location_id" in title for title in table.titles)
        for title in table.titles:
            cells = [
                cell.strip('" ') for cell in re.split(r"[;\t ]" if re.search(r"\d\"?[;\t ]", title) else ",", title)
            ]
            if len(cells) > 3 and re.fullmatch(NUMBER, cells[0]):
                label = location_label(cells.pop(0)) if numbered else ""
                rows.append([label, *pd.to_numeric([cell.replace(",", ".") for cell in cells[:3]], errors="coerce")])
    return pd.DataFrame(rows, columns=["region", "lat", "lon", "elevation_m"])


def location_label(number: str) -> str:
    """Keeps a place's number from being taken for a region's code."""
    return f"location {number}"
