"""The records that processes read and change: inputs first, then states, then rates and results."""

from typing import Any

import numpy as np

from ..outputs import DAILY, HARVEST
from ..parameters import PARAMETERS

Record = Any
Records = Any

MAX_NODES = 64
LEAF, STEM, CHAFF, ROOT, GRAIN = range(5)
ORGAN_COUNT = 5
IRRIGATION, NITRATE, AMMONIUM, UREA = range(4)
SOWN, GERMINATED, EMERGED, JUVENILE, INITIATED, FLOWERING, FILLING, FILLED, MATURE = range(1, 10)
KG_HA = 10.0  # in one g/m²


def _record(numbers: str, counts: str = "", series: str = "") -> np.dtype:
    return np.dtype(
        [(name, "f8") for name in numbers.split()]
        + [(name, "i8") for name in counts.split()]
        + [(name, "f8", (MAX_NODES,)) for name in series.split()],
        align=True,
    )


CULTIVAR = _record(" ".join(PARAMETERS))
WEATHER = _record("tmin_c tmax_c tmean_c rain_mm radiation_mj_m2 day_length_h year_cos year_sin", "day_of_year")
"""`year_cos` and `year_sin` place the day on the annual temperature wave, whose cosine is 1 on the warmest day."""
EVENT = _record("amount depth_mm", "day kind")
FIELD = _record(
    """tav amp co2_ppm plants_m2 sowing_depth_mm sowing_rain_mm summer_u summer_cona winter_u winter_cona
    diffus_const diffus_slope salb cn2_bare cn_red cn_cov root_cn soil_cn residue_kg_ha residue_cn""",
    """first_weather days first_layer layers first_event events first_sowing_day last_sowing_day sowing_rain_days
    must_sow seed_life_days summer_day winter_day sandy""",
)
"""One season's site, soil surface and sowing, and where its weather, layers and events lie in their tables."""
PROFILE = _record("thickness_mm bd air_dry ll15 dul sat swcon crop_ll kl xf oc_pct fbiom finert ph sw_init "
                  "no3_ppm nh4_ppm fom_kg_ha")  # fmt: skip
"""A soil layer as the user describes it."""

LAYER = _record(
    """top_mm thickness_mm air_dry_mm ll15_mm crop_ll_mm dul_mm sat_mm swcon kl xf ppm_per_kg_ha runoff_weight
    ph_factor urea_rate damping wave_cos wave_sin
    water_mm temperature_c nitrate ammonium urea carbohydrate_c cellulose_c lignin_c fresh_n microbe_c humus_c inert_c
    root_length_mm root_weight rooted water_supply_mm nitrate_supply"""
)
SURFACE = _record(
    """first_stage_mm second_stage_mm residue_c residue_n drying_mm temperature_c recent_temperature_c
    added_water_mm added_n_kg_ha lost_n_kg_ha"""
)
ORGAN = _record("mass nitrogen growth n_min n_critical n_demand")
"""Living mass and nitrogen, today's growth, and the limits of nitrogen concentration at today's stage."""
CROP = _record(
    """stage phase_tt thermal_time vernalisation lai dead_lai cover nodes leaves_per_node leaves dead_leaves
    dead_leaf_mass dead_leaf_n stem_structure root_depth_mm grains_m2
    water_factor expansion_water_factor nitrogen_factor expansion_nitrogen_factor""",
    "phase days_in_phase",
    "node_leaves node_lai",
)

TODAY = _record(" ".join(DAILY))
RESULT = _record(" ".join(HARVEST), "status days")


def blank(dtype: np.dtype, count: int = 1) -> Records:
    return np.zeros(count, dtype).view(np.recarray)
