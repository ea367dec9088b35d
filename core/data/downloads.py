"""Downloading the real examples from their pinned addresses, and converting them to Tiller's layout."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pooch
import requests

from ..errors import DataError
from ..runs.analysis import Progress
from ..runs.export import to_csv
from ..runs.folders import ASSETS, home
from .about import ABOUT, About
from .files import File
from .network import download, failure, new_session
from .store import write_folder
from .tables import Table, read_table
from .weather.read import weather_from_table

Sources = Mapping[str, Table]
Converted = dict[str, bytes]

WORLD_COLUMNS = {
    "crop_output_quantity": "crop_output_k_usd",
    "output_quantity": "agri_output_k_usd",
    "machinery_quantity": "machinery_k_hp",
    "fertilizer_quantity": "fertilizer_t",
    "labor_quantity": "labour_k_people",
    "capital_quantity": "capital_m_usd",
    "cropland_quantity": "cropland_k_ha",
    "irrigation_quantity": "irrigated_k_ha",
    "tfp": "tfp_index",
}
NOT_COUNTRIES = (
    "World", "Europe", "Oceania", "Central America", "Central Asia", "Southern Africa", "Eastern Europe",
    "Northern Europe", "Southern Europe", "Western Europe",
)  # fmt: skip
BUDAPEST = "HU110"
COOK_WHEAT = {"SW": "spring wheat", "WW": "winter wheat"}
COOK_SURVEY_YEAR = 1998
COOK_PROPERTIES = {"pH": "ph_{}", "TocConc": "oc_{}_pct", "TNConc": "tn_{}_pct", "BulkDensity": "bd_{}_g_cm3"}
TOPSOIL_CM = 30
LEAST_SUBSOIL_CM = 90  # of the 123 that a whole core has
KG_HA_PER_G_M2 = 10


def download_example(name: str, title: str, credit: str, folder: Path, progress: Progress) -> None:
    """Fill `folder` with the example, whole or not at all."""
    sources = pd.read_csv(ASSETS / "sources.csv", encoding="utf-8").query("example == @name")
    tables = {}
    for done, source in enumerate(sources.itertuples()):
        progress(done / (len(sources) + 1), f"Downloading {source.file}")
        tables[Path(source.file).stem] = read_table(_fetch(name, source.file, source.url, source.sha256))
    progress(len(sources) / (len(sources) + 1), "Converting")
    about = About(name=title, credit=credit).model_dump_json(indent=2, include={"format", "name", "credit"}).encode()
    write_folder(CONVERTERS[name](tables) | {ABOUT: about}, folder)


def _fetch(example: str, file: str, url: str, sha256: str) -> File:
    """`TILLER_EXAMPLES_URL` names a mirror that holds EXAMPLE/FILE. The checksum still binds."""
    if mirror := os.environ.get("TILLER_EXAMPLES_URL"):
        url = f"{mirror.rstrip('/')}/{example}/{file}"
    offline = "The Loess Plateau example works without a network."
    pooch.get_logger().setLevel("WARNING")
    try:
        return File.at(pooch.retrieve(url, f"sha256:{sha256}", file, home() / "downloads" / example, downloader=_save))
    except requests.RequestException as error:
        problem = failure(urlsplit(url).netloc, error)
        raise DataError(f"{file} could not be downloaded. {problem} {offline}") from error
    except ValueError as error:
        problem = f"{file} arrived with other content than expected (its checksum differs), so it was not used."
        raise DataError(f"{problem} If this network has a sign-in page, sign in and try again. {offline}") from error


def _save(url: str, path: str, _pooch: object) -> None:
    with new_session() as session:
        Path(path).write_bytes(download(session, url))


def _numbers(table: Table, names: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame({ours: table.numbers(theirs) for theirs, ours in names.items()})


def _hungary(sources: Sources) -> Converted:
    """Budapest grows little wheat, and is left out. Boundaries and APSIM runs ship with Tiller."""
    table, weather = (sources[name].rows(sources[name].text("nuts_id") != BUDAPEST) for name in ("yields", "weather"))
    keys = pd.DataFrame({"region": table.text("nuts_id"), "year": table.years("crop_year")})
    amounts = _numbers(table, {name: name for name in ("yield_t_ha", "area_ha", "production_t")})
    return {
        "yields.csv": to_csv(keys.join(amounts)),
        "regions.csv": to_csv(keys[["region"]].assign(name=table.text("county_name")).drop_duplicates("region")),
        "weather.parquet": weather_from_table(weather).table.to_parquet(index=False),
        **{name: (ASSETS / "hungary" / name).read_bytes() for name in ("regions.geojson", "apsim.parquet")},
    }


def _world(sources: Sources) -> Converted:
    """The countries and years that have both a wheat yield and farm inputs."""

    def keyed(table: Table, names: Mapping[str, str]) -> pd.DataFrame:
        return pd.DataFrame({"region": table.text("Entity"), "year": table.years("Year")}).join(_numbers(table, names))

    yields = keyed(sources["yields"], {sources["yields"].columns[-1]: "yield_t_ha"})
    rows = yields.merge(keyed(sources["inputs"], WORLD_COLUMNS), on=["region", "year"])
    return {"yields.csv": to_csv(rows[~rows["region"].isin(NOT_COUNTRIES)])}


def _cook_farm(sources: Sources) -> Converted:
    harvest = sources["harvest"]
    yields = _points(harvest).assign(
        year=harvest.years("HarvestYear"),
        crop=harvest.text("Crop").map(COOK_WHEAT),
        yield_kg_ha=(harvest.numbers("GrainYieldDryPerArea") * KG_HA_PER_G_M2).round(1),
    )
    cores = sources["soil"].rows(sources["soil"].years("Year") == COOK_SURVEY_YEAR)
    return {"soil.csv": to_csv(_cook_soil(cores)), "yields.csv": to_csv(yields.dropna())}


def _points(table: Table) -> pd.DataFrame:
    points = _numbers(table, {"ID2": "point_id", "Longitude": "lon", "Latitude": "lat"})
    return points.round(7).astype({"point_id": int})


def _cook_soil(cores: Table) -> pd.DataFrame:
    """For each core: means weighted by thickness above and below 30 cm, and the depth of its A horizons."""
    points = _points(cores)
    core, top, bottom = points["point_id"], cores.numbers("TopDepth"), cores.numbers("BottomDepth")
    soil = points.drop_duplicates("point_id").set_index("point_id")
    for depth, inside, least_cm in (
        ("0_30", bottom <= TOPSOIL_CM, TOPSOIL_CM),
        ("sub", top >= TOPSOIL_CM, LEAST_SUBSOIL_CM),
    ):
        for theirs, ours in COOK_PROPERTIES.items():
            values = cores.numbers(theirs)
            thickness = (bottom - top).where(inside & values.notna())
            measured_cm = thickness.groupby(core).sum()
            mean = (values * thickness).groupby(core).sum() / measured_cm
            soil[ours.format(depth)] = mean.where(measured_cm >= least_cm).round(4)
    from_surface = cores.text("Horizon").str.startswith("A").groupby(core).cummin()
    soil["a_horizon_depth_cm"] = bottom[from_surface].groupby(core).max()
    return soil.reset_index()


CONVERTERS: dict[str, Callable[[Sources], Converted]] = {"hungary": _hungary, "world": _world, "cook_farm": _cook_farm}
