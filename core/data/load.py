"""From a folder, a zip or one table to a Dataset."""

import json
from pathlib import Path

import pandas as pd
import shapely

from .dataset import YIELD, Dataset
from .files import files_at
from .tables import Table, read_table


def load_dataset(path: str | Path) -> Dataset:
    files = {file.stem + (file.suffix if "json" in file.suffix else ""): file for file in files_at(path)}
    table = read_table(files.get("yields") or next(iter(files.values())))
    yields = _typed(table).rename(columns={"country": "region", "wheat_yield_t_ha": YIELD})
    regions = yields.groupby("region").first().filter(["name", "state"]).reset_index()
    yields = yields.drop(columns=["name", "state"], errors="ignore").sort_values(["region", "year"], ignore_index=True)
    if "regions" in files:
        regions = regions[["region"]].merge(_typed(read_table(files["regions"])), how="left")
    if "state" in regions:
        regions["name"] += ", " + regions.pop("state")
    regions = regions.assign(name=regions.get("name", regions["region"]))
    boundaries = None
    if "regions.geojson" in files:
        features = json.loads(files["regions.geojson"].content)["features"]
        shapes = {item["properties"]["region"]: shapely.geometry.shape(item["geometry"]) for item in features}
        boundaries = pd.Series(shapes).rename_axis("region")
        boundaries = boundaries[boundaries.index.isin(regions["region"])]
    if "lat" not in regions:
        points = {} if boundaries is None else boundaries.map(shapely.point_on_surface).to_dict()
        regions["lat"] = regions["region"].map({region: point.y for region, point in points.items()}).astype(float)
        regions["lon"] = regions["region"].map({region: point.x for region, point in points.items()}).astype(float)
    parts = {name: _typed(read_table(files[name])) for name in ("weather", "apsim") if name in files}
    about = json.loads(files["dataset.json"].content) if "dataset.json" in files else {}
    return Dataset(
        name=about.get("name", Path(path).stem.title()),
        yields=yields,
        regions=regions,
        boundaries=boundaries,
        simulated=about.get("simulated", ""),
        credit=about.get("credit", ""),
        notes=tuple(about.get("notes", ())),
        **parts,
    )


def _typed(table: Table) -> pd.DataFrame:
    readers = dict.fromkeys(("region", "country", "name", "state"), table.text)
    readers |= {"year": table.years, "date": table.dates}
    return pd.DataFrame({c: readers.get(c, table.numbers)(c) for c in table.columns}).reset_index(drop=True)
