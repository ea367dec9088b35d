"""Water uptake by roots, and the stress of a shortfall (Meinke et al. 1993)."""

from .compiled import process, ramp, share
from .state import Record, Records


@process
def available_share(layer: Record) -> float:
    """How full the layer is between the crop's lower limit and field capacity."""
    return share(layer.water_mm - layer.crop_ll_mm, layer.dul_mm - layer.crop_ll_mm)


@process
def water_supply_mm(layers: Records) -> float:
    """What the roots could take today. Each layer keeps its part."""
    supply = 0.0
    for layer in layers:
        layer.water_supply_mm = layer.kl * max(layer.water_mm - layer.crop_ll_mm, 0.0) * layer.rooted
        supply += layer.water_supply_mm
    return supply


@process
def transpire(crop: Record, layers: Records, supply_mm: float, demand_mm: float) -> float:
    """Draw on each layer in proportion to its supply, set the stress factors, and return the uptake in mm."""
    used = share(demand_mm, supply_mm)
    for layer in layers:
        layer.water_mm -= used * layer.water_supply_mm
    crop.water_factor = share(supply_mm, demand_mm) if demand_mm > 0 else 1.0
    crop.expansion_water_factor = ramp(supply_mm / demand_mm, 0.1, 1.1) if demand_mm > 0 else 1.0
    return used * supply_mm
