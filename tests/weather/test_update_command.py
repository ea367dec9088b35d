from dataclasses import replace
from datetime import date

import pandas as pd

from tiller.core.data.dataset import Dataset
from tiller.core.data.load import load_dataset
from tiller.core.data.store import save_crops


def test_one_fetch_brings_the_weather_of_sibling_crops_up_to_date(nasa, tiller, tmp_path):
    yields = pd.DataFrame(
        {"region": "Aldmoor", "year": range(date.today().year - 4, date.today().year), "yield_t_ha": 4}
    )
    wheat = Dataset(yields=yields, regions=pd.DataFrame({"region": ["Aldmoor"], "lat": 47.0, "lon": 19.0}))
    folders = save_crops([wheat, replace(wheat, crop="rye", id="")], tmp_path / "crops")
    ended = tiller("update", folders[0], "--weather")
    assert ended.out.count("Weather: added") == 2
    assert len(nasa.asked) == len({str(query) for query in nasa.asked}) > 0
    first, second = (load_dataset(folder).weather for folder in folders)
    assert first.equals(second) and (pd.Timestamp.today() - first["date"].max()).days < 7
    assert "Nothing changes" in tiller("update", folders[1], "--weather").out
