"""Soil temperature: the annual wave and recent weather, both damped with depth (Williams et al. 1984)."""

from math import cos, exp, log, sin, sqrt

from .compiled import process
from .state import Record, Records

# A running mean with this weight lags the weather as a five-day mean does.
RECENT_WEIGHT = 1 / 3


@process
def damping_depth_mm(bulk_density: float, available_mm_mm: float) -> float:
    deepest = 1000 + 2500 * bulk_density / (bulk_density + 686 * exp(-5.63 * bulk_density))
    wetness = available_mm_mm / max(0.356 - 0.144 * bulk_density, 0.01)
    return deepest * exp(log(500 / deepest) * ((1 - wetness) / (1 + wetness)) ** 2)


@process
def set_damping(layer: Record, damping_depth_mm: float) -> None:
    lag = (layer.top_mm + layer.thickness_mm / 2) / damping_depth_mm
    layer.damping, layer.wave_cos, layer.wave_sin = exp(-lag), cos(lag), sin(lag)


@process
def warm_soil(surface: Record, layers: Records, field: Record, weather: Record) -> None:
    sunlit_c = weather.tmean_c + (weather.tmax_c - weather.tmean_c) * sqrt(0.03 * weather.radiation_mj_m2)
    surface.temperature_c = (1 - field.salb) * sunlit_c + field.salb * surface.temperature_c
    surface.recent_temperature_c += RECENT_WEIGHT * (surface.temperature_c - surface.recent_temperature_c)
    departure_c = surface.recent_temperature_c - (field.tav + field.amp / 2 * weather.year_cos)
    for layer in layers:
        wave_c = field.amp / 2 * (weather.year_cos * layer.wave_cos + weather.year_sin * layer.wave_sin)
        layer.temperature_c = field.tav + layer.damping * (wave_c + departure_c)
