"""Root depth, the spread of root length, and root death."""

from .compiled import interpolate, process, ramp, share
from .crop_water import available_share
from .organic_matter import add_fresh_matter
from .senescence import DEAD_TISSUE_N
from .state import EMERGED, FILLING, GERMINATED, KG_HA, Record, Records

START_DEPTH_MM = 100.0
LENGTH_MM_PER_G = 105000.0
DAILY_DEATH = 0.005


@process
def descent_mm(phase: int, tmean_c: float) -> float:
    """A day's gain in depth through moist, open soil."""
    rate = 5.0 if phase == GERMINATED else 30.0 if EMERGED <= phase < FILLING else 0.0
    return rate * min(ramp(tmean_c, 0.0, 25.0), ramp(tmean_c, 35.0, 25.0))


@process
def moisture_factor(available: float) -> float:
    return ramp(available, 0.0, 0.25)


@process
def deepen_roots(crop: Record, layers: Records, tmean_c: float) -> None:
    """Dry or hostile soil at the tip holds the roots back. Each layer learns what share of it they have reached."""
    tip = 0
    while tip + 1 < len(layers) and layers[tip + 1].top_mm <= crop.root_depth_mm:
        tip += 1
    here, below = layers[tip], layers[min(tip + 1, len(layers) - 1)]
    crossed = share(crop.root_depth_mm - here.top_mm, here.thickness_mm)
    available = crossed * available_share(below) + (1 - crossed) * available_share(here)
    depth_mm = crop.root_depth_mm + descent_mm(crop.phase, tmean_c) * moisture_factor(available) * here.xf
    crop.root_depth_mm = min(depth_mm, layers[-1].top_mm + layers[-1].thickness_mm)
    for layer in layers:
        layer.rooted = share(crop.root_depth_mm - layer.top_mm, layer.thickness_mm)


@process
def branching_weight(layer: Record, plants_m2: float) -> float:
    """Roots branch most in moist layers where they are already dense."""
    if layer.rooted == 0:
        return 0.0
    density = layer.root_length_mm / (layer.thickness_mm * 1e6 * plants_m2)
    branching = interpolate(density, (0.0, 0.0001, 0.0003), (0.02, 0.1, 1.0))
    return max(moisture_factor(available_share(layer)) * layer.xf, 1e-6) * layer.thickness_mm * branching


@process
def turn_over_roots(root: Record, layers: Records, plants_m2: float) -> None:
    """Spread today's new length, and give the roots that die to the soil where they lay."""
    weights = 0.0
    for layer in layers:
        layer.root_weight = branching_weight(layer, plants_m2)
        weights += layer.root_weight
    length_mm = 0.0
    for layer in layers:
        layer.root_length_mm += LENGTH_MM_PER_G * root.growth * layer.root_weight / weights
        length_mm += layer.root_length_mm
    if length_mm == 0:
        return
    mass = DAILY_DEATH * root.mass
    nitrogen = min(DEAD_TISSUE_N * mass, root.nitrogen)
    root.mass -= mass
    root.nitrogen -= nitrogen
    for layer in layers:
        part = KG_HA * layer.root_length_mm / length_mm
        add_fresh_matter(layer, part * mass, part * nitrogen)
        layer.root_length_mm *= 1 - DAILY_DEATH
