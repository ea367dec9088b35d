"""Urea hydrolysis, nitrification and denitrification (Godwin and Jones 1991). Amounts are kg N/ha."""

from math import exp

from .compiled import clip, interpolate, process, ramp
from .organic_matter import fresh_carbon, warmth_factor
from .state import Record


@process
def potential_hydrolysis(oc_pct: float, ph: float) -> float:
    """Share of urea that turns to ammonium in a warm, moist day."""
    return clip(-1.12 + 1.31 * oc_pct + 0.203 * ph - 0.155 * oc_pct * ph, 0.0, 1.0)


@process
def nitrification_ph_factor(ph: float) -> float:
    return min(ramp(ph, 4.5, 6.0), ramp(ph, 9.0, 8.0))


@process
def hydrolyse(layer: Record, wetness: float) -> None:
    if layer.urea <= 0:
        return
    water = interpolate(wetness, (0.0, 0.6, 1.0, 2.0), (0.2, 1.0, 1.0, 0.7))
    amount = layer.urea * layer.urea_rate * min(water, 0.2 + 0.8 * ramp(layer.temperature_c, 0.0, 32.0))
    layer.urea -= amount
    layer.ammonium += amount


@process
def nitrify(layer: Record, wetness: float) -> float:
    water = min(ramp(wetness, 0.0, 0.25), ramp(wetness, 2.0, 1.0))
    limit = min(min(water, warmth_factor(layer.temperature_c)), layer.ph_factor)
    amount = layer.ammonium * 40 / (layer.ammonium * layer.ppm_per_kg_ha + 90) * limit
    layer.ammonium -= amount
    layer.nitrate += amount
    return amount


@process
def denitrify(layer: Record, wetness: float) -> float:
    """Nitrate lost as gas from soil wetter than field capacity."""
    if wetness <= 1:
        return 0.0
    active_carbon_ppm = 24.5 + 0.0031 * (layer.humus_c + fresh_carbon(layer)) * layer.ppm_per_kg_ha
    rate = 0.0006 * active_carbon_ppm * (wetness - 1) * min(0.1 * exp(0.046 * layer.temperature_c), 1.0)
    amount = layer.nitrate * min(rate, 1.0)
    layer.nitrate -= amount
    return amount
