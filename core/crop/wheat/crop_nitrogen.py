"""The crop's nitrogen: demand, uptake, transfer to the grain, and stress."""

from .compiled import clip, interpolate, process, share
from .crop_water import available_share
from .state import CHAFF, GRAIN, KG_HA, LEAF, ROOT, STEM, Record, Records

STAGES = (4.0, 5.0, 6.0, 8.0, 10.0)
ROOT_N = 0.02
DEFICIT_SHARE = 0.0001
UPTAKE_RATE = 0.02
MAX_UPTAKE_G_M2 = 0.6
SEEDLING_STAGE = 4.3


@process
def set_concentration_limits(organs: Records, stage: float, co2_ppm: float) -> None:
    """Least and critical nitrogen, in g/g. Both fall as the crop ages."""
    leaf, stem, chaff = organs[LEAF], organs[STEM], organs[CHAFF]
    saving = interpolate(co2_ppm, (350.0, 700.0, 1000.0), (1.0, 0.93, 0.9))
    leaf.n_min = interpolate(stage, STAGES, (0.025, 0.021, 0.010, 0.005, 0.0025))
    leaf.n_critical = interpolate(stage, STAGES, (0.063, 0.042, 0.015, 0.008, 0.0035)) * saving
    stem.n_min = chaff.n_min = interpolate(stage, STAGES, (0.025, 0.004, 0.003, 0.003, 0.0025))
    stem.n_critical = chaff.n_critical = interpolate(stage, STAGES, (0.05, 0.02, 0.01, 0.005, 0.0035))
    organs[ROOT].n_critical = ROOT_N


@process
def nitrogen_demand(organs: Records, water_factor: float, grain_demand: float) -> float:
    """What unstressed growth would need, less any surplus in the organ. An old deficit is hardly made good."""
    total = organs[GRAIN].n_demand = grain_demand
    for index in range(GRAIN):
        organ = organs[index]
        deficit = (organ.mass - organ.growth) * organ.n_critical - organ.nitrogen
        new = organ.growth * organ.n_critical / water_factor if water_factor > 0 else 0.0
        organ.n_demand = max(new + min(deficit, DEFICIT_SHARE * deficit), 0.0)
        total += organ.n_demand
    return total


@process
def nitrate_supply(layers: Records, stage: float) -> float:
    """What the roots could take today, in g/m². Each layer keeps its part."""
    supply = 0.0
    for layer in layers:
        held = layer.nitrate / KG_HA if layer.rooted > 0 else 0.0
        reach = UPTAKE_RATE * layer.nitrate * layer.ppm_per_kg_ha * available_share(layer)
        layer.nitrate_supply = held * (1.0 if stage < SEEDLING_STAGE else min(reach, 1.0))
        supply += layer.nitrate_supply
    return supply


@process
def take_up_nitrogen(organs: Records, layers: Records, stage: float, demand: float, recycled: float) -> None:
    """Meet demand first from what dying leaves left in the stem, then from the soil."""
    recycled = min(recycled, demand)
    supply = nitrate_supply(layers, stage)
    uptake = min(demand - recycled, min(supply, MAX_UPTAKE_G_M2))
    taken = share(uptake, supply)
    for layer in layers:
        layer.nitrate = max(layer.nitrate - KG_HA * taken * layer.nitrate_supply, 0.0)
    organs[STEM].nitrogen -= recycled
    met = share(uptake + recycled, demand)
    for organ in organs:
        organ.nitrogen += met * organ.n_demand
        organ.n_demand *= 1 - met


@process
def spare_nitrogen(organ: Record) -> float:
    return max(organ.nitrogen - organ.n_min * organ.mass, 0.0)


@process
def move_nitrogen_to_grain(organs: Records, demand: float) -> None:
    """Leaves, stem and chaff give in proportion to what they hold above their least concentration."""
    spare = spare_nitrogen(organs[LEAF]) + spare_nitrogen(organs[STEM]) + spare_nitrogen(organs[CHAFF])
    given = share(demand, spare)
    for index in range(ROOT):
        organs[index].nitrogen -= given * spare_nitrogen(organs[index])
    organs[GRAIN].nitrogen += given * spare


@process
def set_nitrogen_stress(crop: Record, organs: Records) -> None:
    """Leaves alone decide expansion. Leaves and stem together decide photosynthesis and grain filling."""
    leaf, stem = organs[LEAF], organs[STEM]
    leaf_spare, leaf_wanted = leaf.nitrogen - leaf.n_min * leaf.mass, (leaf.n_critical - leaf.n_min) * leaf.mass
    stem_spare, stem_wanted = stem.nitrogen - stem.n_min * stem.mass, (stem.n_critical - stem.n_min) * stem.mass
    crop.expansion_nitrogen_factor = share(leaf_spare, leaf_wanted)
    crop.nitrogen_factor = clip(1.5 * (leaf_spare + stem_spare) / (leaf_wanted + stem_wanted), 0.0, 1.0)
