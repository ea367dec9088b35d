"""Ready-made seasons."""

from dataclasses import replace

from ..data.examples import load_example
from .assumptions import Assumptions, CropSettings
from .regional import regional_seasons
from .seasons import Seasons
from .soils import dingxi_soil, soil_tables

DINGXI_REGION = "C28"
# The papers' 187.5 kg/ha of seed gives about 400 plants a square metre.
DINGXI_MANAGEMENT = Assumptions(cultivar="spring", sowing="03-15", plants_m2=400, nitrogen_kg_ha=105)
DINGXI_SOWING_DEPTH_MM = 70.0
DINGXI_WATER_IN_AUTUMN = 0.5


def dingxi_trial() -> Seasons:
    """The papers' rainfed spring wheat on its 2 m loess profile, under the Loess Plateau example's Dingxi weather."""
    loess = load_example("loess")
    dataset = replace(loess, regions=loess.regions[loess.regions["region"] == DINGXI_REGION])
    seasons = regional_seasons(dataset, CropSettings(assumptions=DINGXI_MANAGEMENT))
    soils, soil_layers = soil_tables({DINGXI_REGION: dingxi_soil(DINGXI_WATER_IN_AUTUMN)})
    seasons = replace(seasons, name="Dingxi trial", soils=soils, soil_layers=soil_layers)
    return seasons.with_columns(soil=DINGXI_REGION, sowing_depth_mm=DINGXI_SOWING_DEPTH_MM, row_spacing_mm=250.0)
