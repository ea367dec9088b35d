"""How a day's growth is shared among the organs, and how stem reserves feed the ear."""

from .compiled import interpolate, process, ramp, share
from .state import CHAFF, FILLING, FLOWERING, GRAIN, LEAF, ROOT, STEM, Record, Records

STRUCTURAL_SHARE = 0.7
DAILY_RESERVE_SHARE = 0.2


@process
def root_ratio(stage: float) -> float:
    """Root growth for each gram of shoot growth, and in addition to it."""
    return interpolate(stage, (4.0, 4.9, 5.4, 6.0, 6.9, 7.0), (1.0, 0.3, 0.3, 0.08, 0.01, 0.0))


@process
def leaf_share(stage: float) -> float:
    return interpolate(stage, (4.9, 5.0, 5.4), (0.6, 0.42, 0.0))


@process
def chaff_factor(stage: float) -> float:
    return 0.33 * min(ramp(stage, 5.0, 5.4), ramp(stage, 7.0, 6.9))


@process
def partition(crop: Record, organs: Records, growth: float, grain_demand: float) -> float:
    """Serve the ear first, then leaves, then stem. Sets each organ's `growth`, and returns the ear's unmet demand."""
    flowered = FLOWERING <= crop.phase <= FILLING
    chaff_demand = chaff_factor(crop.stage) * (grain_demand if flowered and grain_demand > 0 else growth)
    served = share(growth, grain_demand + chaff_demand)
    organs[GRAIN].growth = served * grain_demand
    organs[CHAFF].growth = served * chaff_demand
    rest = max(growth - organs[GRAIN].growth - organs[CHAFF].growth, 0.0)
    organs[LEAF].growth = leaf_share(crop.stage) * rest
    organs[STEM].growth = rest - organs[LEAF].growth
    organs[ROOT].growth = root_ratio(crop.stage) * growth
    return grain_demand - organs[GRAIN].growth


@process
def retranslocate(crop: Record, organs: Records, unmet_demand: float) -> None:
    """Move stem reserve to the grain."""
    moved = min(unmet_demand, DAILY_RESERVE_SHARE * max(organs[STEM].mass - crop.stem_structure, 0.0))
    organs[STEM].mass -= moved
    organs[GRAIN].mass += moved


@process
def add_growth(crop: Record, organs: Records) -> None:
    """Early stem growth is mostly structure. From just before flowering it is all reserve."""
    crop.stem_structure += organs[STEM].growth * STRUCTURAL_SHARE * ramp(crop.stage, 6.01, 5.6)
    for organ in organs:
        organ.mass += organ.growth
