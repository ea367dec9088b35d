"""The files on which the manual's commands run. They are made from the offline examples, as a user might have them."""

import io
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from ..calibration import example
from ..calibration.workbook import trial_workbook
from ..data.dataset import YIELD, Dataset
from ..data.examples import example_folder, load_example
from ..field.simulated import CAVEAT, simulated_field
from ..lessons.library import open_lesson
from ..lessons.sheet import lesson_workbook

Files = dict[str, pd.DataFrame | bytes]

STATION = "Dingxi"
DT_PER_T, TENTHS_PER_MM = 10, 10
READ_ME = f"""Files on which to try the commands of Tiller's manual.

loess/            a dataset: real weather, boundaries and APSIM runs, with SIMULATED yields and soil
districts.csv     its simulated yields but for the last year, by name, in dt/ha
harvest-2018.csv  the last year's
districts.gpkg    its boundaries
station.csv       the weather of {STATION}, under Finnish headings, with rain in tenths of a millimetre
apsim.csv         its APSIM runs at harvest, laid out as APSIM Next Gen exports a report
trial/            a seasons folder: two measured wheat seasons
trial.xlsx        one of them, as the workbook for a trial of your own
field/            a SIMULATED field. {CAVEAT}
lesson.xlsx       Tiller's lesson, to edit

The credits and licences are in loess/ and trial/.
"""


def practice_files() -> Files:
    """By their path in the folder."""
    loess = load_example("loess")
    return {
        "README.txt": READ_ME.encode(),
        **_copy(example_folder("loess"), "loess"),
        **_districts(loess),
        "station.csv": _station(loess),
        "apsim.csv": _apsim_export(loess),
        **_copy(example.FOLDER, "trial"),
        "trial.xlsx": trial_workbook(),
        **_field(),
        "lesson.xlsx": lesson_workbook(open_lesson()),
    }


def _copy(folder: Path, name: str) -> Files:
    return {f"{name}/{path.name}": path.read_bytes() for path in sorted(folder.glob("[!.]*"))}


def _districts(loess: Dataset) -> Files:
    assert loess.shapes is not None
    rows = loess.observed
    dt_ha = (DT_PER_T * rows[YIELD]).round(1)
    table = pd.DataFrame({"District": rows["region"].map(loess.names), "Year": rows["year"], "Yield": dt_ha})
    is_last = table["Year"] == table["Year"].max()
    layer = io.BytesIO()
    names = loess.names[loess.shapes.index].to_numpy()
    shapes = gpd.GeoDataFrame({"name": names}, geometry=list(loess.shapes), crs=4326)
    shapes.to_file(layer, driver="GPKG", layer="districts")
    return {
        "districts.csv": table[~is_last],
        "harvest-2018.csv": table[is_last].rename(columns={"Yield": "Yield (dt/ha)"}),
        "districts.gpkg": layer.getvalue(),
    }


def _station(loess: Dataset) -> pd.DataFrame:
    assert loess.weather is not None
    days = loess.weather[loess.weather["region"].map(loess.names) == STATION]
    return pd.DataFrame(
        {
            "Date": days["date"],
            "Alin": days["tmin_c"].astype(float).round(1),
            "Ylin": days["tmax_c"].astype(float).round(1),
            "Sade": (TENTHS_PER_MM * days["rain_mm"]).round().astype(int),
        }
    )


def _apsim_export(loess: Dataset) -> pd.DataFrame:
    assert loess.apsim is not None
    harvests = loess.apsim.groupby(["region", "year"], as_index=False).last()
    return pd.DataFrame(
        {
            "SimulationName": harvests["region"].map(loess.names),
            "Clock.Today": harvests["date"],
            "Yield": harvests["yield_kg_ha"],
        }
    )


def _field() -> Files:
    field = simulated_field()
    yields = field.yields[["x", "y", "year", "crop", "yield"]].rename(columns={"yield": "yield_t_ha"})
    return {
        "field/soil.csv": field.soil,
        "field/yields.csv": yields,
        "field/terrain.csv": field.terrain,
        "field/boundary.csv": pd.DataFrame(shapely.get_coordinates(field.boundary), columns=["x", "y"]),
    }
