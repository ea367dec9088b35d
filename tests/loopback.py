"""Stand-ins on this machine for NASA POWER, the boundary services and for the examples' hosts."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import shapely
import shapely.affinity

POWER_HEADER = """-BEGIN HEADER-
NASA/POWER Source Native Resolution Daily Data
Dates (month/day/year): {first:%m/%d/%Y} through {last:%m/%d/%Y} in LST
Location: latitude  {latitude}   longitude {longitude}
parameter(s):
T2M_MAX               MERRA-2 Temperature at 2 Meters Maximum (C)
T2M_MIN               MERRA-2 Temperature at 2 Meters Minimum (C)
PRECTOTCORR           MERRA-2 Precipitation Corrected (mm/day)
ALLSKY_SFC_SW_DWN     All Sky Surface Shortwave Downward Irradiance (MJ/m^2/day)
-END HEADER-
"""


def climate(lat, first, last):
    """Made-up weather that depends on the place and the date alone."""
    dates = pd.date_range(first, last, unit="us")
    wave, count = np.cos(2 * np.pi * dates.day_of_year / 365), (dates - pd.Timestamp("1970")).days
    tmin = 50 - lat - 10 * wave + count % 5
    values = {"tmin_c": tmin, "tmax_c": tmin + 9, "rain_mm": 8.0 * (count % 4 == 0), "radiation_mj_m2": 15 - 9 * wave}
    return pd.DataFrame({"date": dates}).join(pd.DataFrame(values).round(2))


def power_csv(query, lag_days=3):
    """A reply in the service's format. As there, the last days are not known yet."""
    cell_lat = round(float(query["latitude"]) * 2) / 2
    days = climate(cell_lat, query["start"], query["end"])
    rows = days[["tmax_c", "tmin_c", "rain_mm", "radiation_mj_m2"]].set_axis(query["parameters"].split(","), axis=1)
    rows[days["date"] > pd.Timestamp.today() - pd.Timedelta(days=lag_days)] = -999.0
    rows.insert(0, "DOY", days["date"].dt.day_of_year)
    rows.insert(0, "YEAR", days["date"].dt.year)
    header = POWER_HEADER.format(first=days["date"].min(), last=days["date"].max(), **query)
    return (header + rows.to_csv(index=False, lineterminator="\n")).encode()


class Power(BaseHTTPRequestHandler):
    """Answers each request with the next of `server.troubles`, or properly."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(query)
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if trouble == "hang up":
            return
        status, body = 200, b"<html>Sign in</html>" if trouble == "web page" else power_csv(query, self.server.lag_days)
        if isinstance(trouble, int):
            status, body = trouble, json.dumps({"messages": ["One of your parameters is incorrect."]}).encode()
        self.send_response(status)
        if trouble == 429:
            self.send_header("Retry-After", "45")
        if trouble != "cut, no length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if trouble in ("cut", "cut, no length") else body)

    def log_message(self, *_):
        pass


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)


@contextmanager
def serving(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.asked, server.troubles = [], []
        server.lag_days = 3
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def squares(properties, west, south, side=0.2, across=6):
    """A GeoJSON layer of made-up squares in rows, one for each of `properties`."""
    features = []
    for number, own in enumerate(properties):
        row, column = divmod(number, across)
        square = shapely.box(0, 0, side, side)
        moved = shapely.affinity.translate(square, west + column * side, south + row * side)
        features.append({"type": "Feature", "properties": own, "geometry": shapely.geometry.mapping(moved)})
    return {"type": "FeatureCollection", "features": features}


class Boundaries(BaseHTTPRequestHandler):
    """GISCO and geoBoundaries in one: it answers with `server.documents[path]`, as JSON unless that is bytes."""

    def do_GET(self):
        self.server.asked.append(self.path)
        document = self.server.documents.get(self.path)
        body = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(404 if document is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def nuts_documents(names, west, south, edition=2024, side=0.2):
    """GISCO's three files of one edition, for made-up shapes of the regions that `names` has by code."""
    documents = {}
    for level in (1, 2, 3):
        own = {code: name for code, name in names.items() if len(code) == level + 2} or {"MT000"[: level + 2]: "Malta"}
        properties = [
            {"NUTS_ID": code, "LEVL_CODE": level, "CNTR_CODE": code[:2], "NAME_LATN": name, "NUTS_NAME": name}
            for code, name in own.items()
        ]
        documents[f"/geojson/NUTS_RG_10M_{edition}_4326_LEVL_{level}.geojson"] = squares(properties, west, south, side)
    return documents


def geoboundaries_documents(url, country, levels):
    """The description of a country and its files, from a layer for each level."""
    described = [
        {
            "boundaryISO": country,
            "boundaryType": level,
            "boundaryYearRepresented": "2021",
            "boundarySource": "A Survey Office",
            "boundaryLicense": "Open Data Commons Open Database License 1.0",
            "admUnitCount": str(len(layer["features"])),
            "gjDownloadURL": f"{url}/{level}.geojson",
            "simplifiedGeometryGeoJSON": f"{url}/{level}_simplified.geojson",
        }
        for level, layer in levels.items()
    ]
    files = {f"/{level}_simplified.geojson": layer for level, layer in levels.items()}
    return files | {f"/gbOpen/{country}/ALL/": described}
