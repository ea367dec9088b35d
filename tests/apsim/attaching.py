"""Attaching output to a made-up dataset."""

import pandas as pd

from tiller.core.crop.apsim.attach import ImportSettings, attach_output
from tiller.core.crop.apsim.outputs import read_output
from tiller.core.crop.stored import stored_runs
from tiller.core.data.dataset import Dataset


def dataset(names, years, crop="wheat"):
    regions = pd.DataFrame({"region": [f"R{n}" for n in range(len(names))], "name": names, "lat": 0.0, "lon": 0.0})
    yields = regions[["region"]].merge(pd.DataFrame({"year": years, "yield_t_ha": 3.0}), how="cross")
    return Dataset(name="Test", yields=yields, regions=regions, crop=crop)


def harvests(files, years, names=("Site",), settings=None, report=None):
    attached = attach_output(dataset(list(names), years), read_output(files, report), settings or ImportSettings())
    return stored_runs(attached.apsim).harvest.set_index("year")
