"""Files in the contract's layout to fill in. Their few rows are made up, to show each column's form."""

import pandas as pd

from ..runs.export import to_csv, to_xlsx
from .files import to_zip

TEMPLATES = {
    "yields": pd.DataFrame(
        {
            "region": ["A1"] * 4 + ["B2"] * 4,
            "year": [2021, 2022, 2023, 2024] * 2,
            "yield_t_ha": [4.1, 3.6, 4.8, 4.4, 5.2, 4.7, 5.9, 5.3],
            "area_ha": [1200, 1250, 1190, 1300, 860, 900, 910, 880],
            "nitrogen_kg_ha": [110, 100, 120, 120, 140, 130, 150, 150],
        }
    ),
    "regions": pd.DataFrame(
        {
            "region": ["A1", "B2"],
            "name": ["First county", "Second county"],
            "lat": [47.5, 46.9],
            "lon": [19.5, 20.3],
            "sowing_date": ["15 October", "20 October"],
            "ph_h2o": [7.4, 6.8],
        }
    ),
    "weather": pd.DataFrame(
        {
            "region": ["A1", "A1", "B2", "B2"],
            "date": ["2020-09-01", "2020-09-02"] * 2,
            "tmin_c": [12.5, 11.2, 13.1, 12.4],
            "tmax_c": [24.3, 22.8, 25.6, 23.9],
            "rain_mm": [0.0, 4.2, 0.0, 2.6],
            "radiation_mj_m2": [18.4, 12.1, 19.2, 13.5],
        }
    ),
}


def template_workbook() -> bytes:
    return to_xlsx(TEMPLATES)


def template_zip() -> bytes:
    return to_zip({f"{name}.csv": to_csv(table) for name, table in TEMPLATES.items()})
