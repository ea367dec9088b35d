"""Grain number, and the grains' demand for mass and nitrogen."""

from .compiled import clip, process, ramp
from .phenology import FLOWERING_TO_FILLING_TT
from .state import FILLING, FLOWERING, Record

NORMAL_GRAIN_G = 0.041
OPTIMUM_C = 26.0
N_FILL_RATE_G = 0.000055
NORMAL_FILL_RATE_G = 0.002


@process
def grain_number(stem_mass: float, cultivar: Record) -> float:
    """Grains on a square metre, fixed by the stem's mass at flowering."""
    return cultivar.grains_per_gram_stem * stem_mass


@process
def grain_demand(crop: Record, grain: Record, cultivar: Record, tmean_c: float) -> float:
    """Mass that the grains could gain today. Filling slows rather than lay down mass with too little nitrogen."""
    if crop.phase == FLOWERING:
        rate = cultivar.initial_grain_proportion * NORMAL_GRAIN_G * OPTIMUM_C / FLOWERING_TO_FILLING_TT
    elif crop.phase == FILLING:
        rate = cultivar.grain_fill_rate
    else:
        return 0.0
    nitrogen = min(crop.nitrogen_factor * N_FILL_RATE_G / (cultivar.grain_n_min * NORMAL_FILL_RATE_G), 1.0)
    room = max(crop.grains_m2 * cultivar.max_grain_size - grain.mass, 0.0)
    return min(crop.grains_m2 * rate * ramp(tmean_c, 0.0, OPTIMUM_C) * nitrogen, room)


@process
def grain_n_demand(crop: Record, grain: Record, cultivar: Record, tmean_c: float, gain: float) -> float:
    """Nitrogen that the grains would take today, after they have gained `gain` g/m² of mass."""
    if not FLOWERING <= crop.phase <= FILLING:
        return 0.0
    demand = crop.grains_m2 * N_FILL_RATE_G * ramp(tmean_c, 0.0, 25.0) * crop.nitrogen_factor
    room = cultivar.grain_n_max * grain.mass - grain.nitrogen
    return clip(min(room, cultivar.grain_n_max_daily * gain), 0.0, demand)
