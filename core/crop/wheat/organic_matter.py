"""Decay of residue, fresh organic matter, microbes and humus, which frees or locks up mineral nitrogen."""

from math import exp

from .compiled import process, ramp, share
from .state import Record

CARBON_SHARE = 0.4
MICROBE_CN = 8.0
KEPT_CARBON = 0.4
FRESH_TO_MICROBES = 0.9
MICROBES_TO_MICROBES = 0.6
HUMUS_RATE = 0.00015
RESIDUE_RATE = 0.1
RESIDUE_HA_PER_KG = 0.0005


@process
def add_fresh_matter(layer: Record, mass_kg_ha: float, nitrogen_kg_ha: float) -> None:
    layer.carbohydrate_c += 0.2 * CARBON_SHARE * mass_kg_ha
    layer.cellulose_c += 0.7 * CARBON_SHARE * mass_kg_ha
    layer.lignin_c += 0.1 * CARBON_SHARE * mass_kg_ha
    layer.fresh_n += nitrogen_kg_ha


@process
def fresh_carbon(layer: Record) -> float:
    return layer.carbohydrate_c + layer.cellulose_c + layer.lignin_c


@process
def wetness_index(layer: Record) -> float:
    """0 at the wilting point, 1 at field capacity and 2 at saturation."""
    if layer.water_mm > layer.dul_mm:
        return 1 + share(layer.water_mm - layer.dul_mm, layer.sat_mm - layer.dul_mm)
    return share(layer.water_mm - layer.ll15_mm, layer.dul_mm - layer.ll15_mm)


@process
def warmth_factor(temperature_c: float) -> float:
    return ramp(temperature_c, 0.0, 32.0) ** 2


@process
def decay_water_factor(wetness: float, sandy: bool) -> float:
    driest = 0.05 if sandy else 0.0
    return min(driest + (1 - driest) * ramp(wetness, 0.0, 0.5), 1 - 0.5 * ramp(wetness, 1.0, 2.0))


@process
def exchange_nitrogen(layer: Record, net_kg_ha: float) -> None:
    """A release becomes ammonium. A deficit takes ammonium first, then nitrate."""
    layer.nitrate = max(layer.nitrate + min(layer.ammonium + net_kg_ha, 0.0), 0.0)
    layer.ammonium = max(layer.ammonium + net_kg_ha, 0.0)


@process
def digest(layer: Record, carbon: float, nitrogen: float, to_microbes: float, soil_cn: float) -> tuple[float, float]:
    """Microbes and humus keep some decayed carbon, and need nitrogen for it. Without enough, decay slows.

    Returns the share of the offered matter that decayed, and the net release of nitrogen.
    """
    microbes, humus = KEPT_CARBON * carbon * to_microbes, KEPT_CARBON * carbon * (1 - to_microbes)
    net = nitrogen - microbes / MICROBE_CN - humus / soil_cn
    pace = share(layer.nitrate + layer.ammonium, -net) if net < 0 else 1.0
    layer.microbe_c += pace * microbes
    layer.humus_c += pace * humus
    exchange_nitrogen(layer, pace * net)
    return pace, pace * net


@process
def decay_humus(layer: Record, activity: float, soil_cn: float) -> float:
    """Each of these decay steps returns its net release of nitrogen, in kg/ha."""
    carbon = HUMUS_RATE * activity * (layer.humus_c - layer.inert_c)
    pace, net = digest(layer, carbon, carbon / soil_cn, 1.0, soil_cn)
    layer.humus_c -= pace * carbon
    return net


@process
def decay_microbes(layer: Record, activity: float, soil_cn: float, sandy: bool) -> float:
    carbon = (0.0324 if sandy else 0.0081) * activity * layer.microbe_c
    pace, net = digest(layer, carbon, carbon / MICROBE_CN, MICROBES_TO_MICROBES, soil_cn)
    layer.microbe_c -= pace * carbon
    return net


@process
def decay_fresh_matter(layer: Record, activity: float, soil_cn: float) -> float:
    total = fresh_carbon(layer)
    if total <= 0:
        return 0.0
    ratio = total / max(layer.fresh_n + layer.nitrate + layer.ammonium, 1e-9)
    if ratio > 25:
        activity *= exp(-0.693 * (ratio - 25) / 25)
    carbon = activity * (0.2 * layer.carbohydrate_c + 0.05 * layer.cellulose_c + 0.0095 * layer.lignin_c)
    nitrogen = layer.fresh_n * carbon / total
    pace, net = digest(layer, carbon, nitrogen, FRESH_TO_MICROBES, soil_cn)
    layer.carbohydrate_c *= 1 - 0.2 * activity * pace
    layer.cellulose_c *= 1 - 0.05 * activity * pace
    layer.lignin_c *= 1 - 0.0095 * activity * pace
    layer.fresh_n -= pace * nitrogen
    return net


@process
def residue_kg_ha(surface: Record) -> float:
    return surface.residue_c / CARBON_SHARE


@process
def residue_cover(surface: Record) -> float:
    return 1 - exp(-RESIDUE_HA_PER_KG * residue_kg_ha(surface))


@process
def decay_residue(surface: Record, top: Record, field: Record, tmean_c: float) -> float:
    """Straw rots on the surface while it is warm, damp and touching the soil (Thorburn et al. 2001)."""
    if surface.residue_c <= 0:
        return 0.0
    quality = exp(-0.277 * max(field.residue_cn - 25, 0.0) / 25)
    contact = share(2000.0, residue_kg_ha(surface))
    rate = RESIDUE_RATE * ramp(tmean_c, 0.0, 20.0) ** 2 * ramp(surface.drying_mm, 20.0, 0.0) * quality * contact
    pace, net = digest(top, rate * surface.residue_c, rate * surface.residue_n, FRESH_TO_MICROBES, field.soil_cn)
    surface.residue_c *= 1 - rate * pace
    surface.residue_n *= 1 - rate * pace
    return net
