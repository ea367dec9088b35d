"""Small made-up tables to update with."""

import numpy as np
import pandas as pd

from tiller.core.data.files import File
from tiller.core.data.merging.merge import FileMerge
from tiller.core.data.sources import Answer

SHIRES = pd.DataFrame(
    {
        "region": ["Aldmoor", "Brackwell", "Cotterdale"],
        "lat": [47.0, 47.3, 48.5],
        "lon": [19.0, 19.2, 21.0],
        "ph_h2o": [6.5, 7.0, 7.5],
    }
)


def harvests():
    rows = SHIRES[["region"]].merge(pd.DataFrame({"year": range(2015, 2021)}), how="cross")
    return rows.assign(yield_t_ha=np.random.default_rng(0).uniform(3, 6, len(rows)).round(2))


def days(first, last, regions=SHIRES["region"]):
    """Weather that depends only on the place and the date."""
    rows = pd.DataFrame({"region": regions}).merge(pd.DataFrame({"date": pd.date_range(first, last)}), how="cross")
    day, place = rows["date"].dt.day_of_year, rows["region"].str.len()
    low = (5 - 9 * np.cos(2 * np.pi * (day - 15) / 365) + 2 * np.sin(day * place)).round(1)
    return rows.assign(tmin_c=low, tmax_c=low + 8, rain_mm=((day + place) % 4 == 0) * (3.5 + day % 7))


def file(content, name="new.csv"):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    return File(name, text.encode())


def merged(dataset, *contents, replace_weather=False, **said):
    files = [one if isinstance(one, File) else file(one, f"new{n}.csv") for n, one in enumerate(contents)]
    return FileMerge(files, {}, Answer(**said), replace_weather=replace_weather).into(dataset)


def value(table, column, **keys):
    (found,) = table.loc[np.logical_and.reduce([table[key] == wanted for key, wanted in keys.items()]), column]
    return found
