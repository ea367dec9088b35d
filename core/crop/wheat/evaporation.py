"""Potential evapotranspiration (Priestley and Taylor 1972) and two-stage soil evaporation (Ritchie 1972)."""

from math import exp, sqrt

from .compiled import process, share
from .state import Record

CANOPY_ALBEDO = 0.23
WET_TOPSOIL = 0.9


@process
def albedo(bare_soil: float, green_cover: float) -> float:
    return bare_soil + (CANOPY_ALBEDO - bare_soil) * green_cover


@process
def potential_evapotranspiration_mm(weather: Record, albedo: float) -> float:
    """Equilibrium evaporation, raised on hot days for advection and lowered on frozen ones."""
    daytime_c = 0.6 * weather.tmax_c + 0.4 * weather.tmin_c
    equilibrium = max(weather.radiation_mj_m2 * (0.00488 - 0.00437 * albedo) * (daytime_c + 29), 0.0)
    if weather.tmax_c < 5:
        return equilibrium * 0.01 * exp(0.18 * (weather.tmax_c + 20))
    return equilibrium * (1.1 + 0.05 * max(weather.tmax_c - 35, 0.0))


@process
def shaded_potential_mm(potential_mm: float, crop_cover: float, residue_kg_ha: float) -> float:
    return potential_mm * exp(-1.7 * crop_cover - 0.00022 * residue_kg_ha)


@process
def drying_constants(field: Record, day_of_year: int) -> tuple[float, float]:
    """U (mm) and CONA (mm/√day) for the time of year."""
    is_summer = (day_of_year - field.summer_day) % 366 < (day_of_year - field.winter_day) % 366
    return (field.summer_u, field.summer_cona) if is_summer else (field.winter_u, field.winter_cona)


@process
def start_drying(surface: Record, top: Record, u_mm: float) -> None:
    """Place the surface on its drying curve from the wetness of the top layer."""
    wetness = share(top.water_mm - top.ll15_mm, top.dul_mm - top.ll15_mm)
    if wetness < WET_TOPSOIL:
        surface.first_stage_mm, surface.second_stage_mm = u_mm, 25 * (1 - wetness / WET_TOPSOIL)
    else:
        surface.first_stage_mm, surface.second_stage_mm = 100 * (1 - wetness), 0.0


@process
def wet_surface(surface: Record, infiltration_mm: float) -> None:
    surface.second_stage_mm = max(surface.second_stage_mm - max(infiltration_mm - surface.first_stage_mm, 0.0), 0.0)
    surface.first_stage_mm = max(surface.first_stage_mm - infiltration_mm, 0.0)


@process
def evaporate(surface: Record, top: Record, potential_mm: float, u_mm: float, cona: float) -> float:
    """Energy limits the first U mm after a wetting. After that the sum grows with the root of time."""
    available = max(top.water_mm - top.air_dry_mm, 0.0)
    first = min(min(potential_mm, max(u_mm - surface.first_stage_mm, 0.0)), available)
    if surface.second_stage_mm > 0 or surface.first_stage_mm >= u_mm:
        second = min(potential_mm - first, sqrt(surface.second_stage_mm**2 + cona**2) - surface.second_stage_mm)
    else:
        second = 0.6 * (potential_mm - first)
    second = min(second, available - first)
    surface.first_stage_mm += first
    surface.second_stage_mm += second
    top.water_mm -= first + second
    return first + second
