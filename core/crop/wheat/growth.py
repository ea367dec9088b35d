"""Growth that light allows, and the water that it costs (Monteith 1986; Tanner and Sinclair 1983)."""

from math import exp

from .compiled import interpolate, process, ramp
from .state import Record

REFERENCE_CO2_PPM = 350.0
DEAD_LEAF_EXTINCTION = 0.3
MAX_DEMAND_OVER_POTENTIAL = 1.5


@process
def intercepted_fraction(lai: float, extinction: float) -> float:
    """Share of light the canopy catches, 0 to 1 (Beer's law)."""
    return 1 - exp(-extinction * lai)


@process
def total_cover(crop: Record) -> float:
    """Share of the ground shaded by green and dead leaves."""
    return 1 - (1 - crop.cover) * (1 - intercepted_fraction(crop.dead_lai, DEAD_LEAF_EXTINCTION))


@process
def temperature_factor(tmean_c: float) -> float:
    return min(ramp(tmean_c, 0.0, 10.0), ramp(tmean_c, 35.0, 25.0))


@process
def co2_factor(co2_ppm: float, tmean_c: float) -> float:
    """Photosynthesis relative to that at 350 ppm (Reyenga et al. 1999)."""
    warmth_c = min(tmean_c, 35.0)
    compensation = (163 - warmth_c) / (5 - 0.1 * warmth_c)
    gain = (co2_ppm - compensation) * (REFERENCE_CO2_PPM + 2 * compensation)
    return max(gain / ((co2_ppm + 2 * compensation) * (REFERENCE_CO2_PPM - compensation)), 0.0)


@process
def potential_growth(crop: Record, cultivar: Record, weather: Record, co2_ppm: float) -> float:
    """Shoot growth in g/m² when water is ample."""
    efficiency = cultivar.rue * min(temperature_factor(weather.tmean_c), crop.nitrogen_factor)
    return weather.radiation_mj_m2 * crop.cover * efficiency * co2_factor(co2_ppm, weather.tmean_c)


@process
def saturation_pressure_kpa(temperature_c: float) -> float:
    return 0.61078 * exp(17.269 * temperature_c / (237.3 + temperature_c))


@process
def vapour_pressure_deficit_kpa(tmin_c: float, tmax_c: float) -> float:
    """Daytime mean, taking the night's minimum as the dew point."""
    return max(0.75 * (saturation_pressure_kpa(tmax_c) - saturation_pressure_kpa(tmin_c)), 0.01)


@process
def water_demand_mm(
    growth: float, vpd_kpa: float, coefficient_kpa: float, co2_ppm: float, canopy_pet_mm: float
) -> float:
    """Transpiration that `growth` needs, limited by the energy that reaches the canopy."""
    saving = interpolate(co2_ppm, (REFERENCE_CO2_PPM, 700.0, 1000.0), (1.0, 1.37, 1.69))
    return min(growth * vpd_kpa / (1000 * coefficient_kpa * saving), MAX_DEMAND_OVER_POTENTIAL * canopy_pet_mm)
