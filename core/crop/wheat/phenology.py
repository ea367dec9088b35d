"""Development: thermal time, slowed before floral initiation by short days and by a lack of cold."""

from .compiled import clip, interpolate, process
from .state import EMERGED, FILLED, FILLING, FLOWERING, GERMINATED, INITIATED, JUVENILE, MATURE, SOWN, Record

FULL_VERNALISATION_DAYS = 50.0
FLOWERING_TO_FILLING_TT = 120.0
RIPENING_TT = 35.0
EMERGENCE_LIMIT_TT = 300.0


@process
def crown_temperature_c(tmin_c: float, tmax_c: float) -> float:
    """Daily mean at the crown, which the soil keeps warmer than frosty air. No snow is assumed."""
    low = 2 + 0.805 * tmin_c if tmin_c < 0 else tmin_c
    high = 2 + 0.805 * tmax_c if tmax_c < 0 else tmax_c
    return (low + high) / 2


@process
def thermal_time(crown_c: float) -> float:
    return interpolate(crown_c, (0.0, 26.0, 34.0), (0.0, 26.0, 0.0))


@process
def photoperiod_factor(day_length_h: float, sensitivity: float) -> float:
    return clip(1 - 0.002 * sensitivity * max(20 - day_length_h, 0.0) ** 2, 0.0, 1.0)


@process
def vernalisation_factor(vernal_days: float, sensitivity: float) -> float:
    return clip(1 - (0.0054545 * sensitivity + 0.0003) * (FULL_VERNALISATION_DAYS - vernal_days), 0.0, 1.0)


@process
def vernalised(vernal_days: float, tmin_c: float, tmax_c: float) -> float:
    """Vernal days after one more day. Cold adds to them, and heat undoes them while they are few."""
    if tmax_c < 30 and tmin_c < 15:
        crown_c = crown_temperature_c(tmin_c, tmax_c)
        return vernal_days + max(min(1.4 - 0.0778 * crown_c, 0.5 + 13.44 * crown_c / (tmax_c - tmin_c + 3) ** 2), 0.0)
    if tmax_c > 30 and vernal_days < 10:
        return max(vernal_days - 0.5 * (tmax_c - 30), 0.0)
    return vernal_days


@process
def phase_length_tt(phase: int, cultivar: Record, sowing_depth_mm: float) -> float:
    if phase == GERMINATED:
        return 40 + 1.5 * sowing_depth_mm
    if phase == JUVENILE:
        return cultivar.tt_juvenile
    if phase == INITIATED:
        return cultivar.tt_to_flowering
    if phase == FLOWERING:
        return FLOWERING_TO_FILLING_TT
    if phase == FILLING:
        return cultivar.tt_grain_fill
    return RIPENING_TT if phase == FILLED else 1.0


@process
def develop(crop: Record, cultivar: Record, weather: Record, sowing_depth_mm: float, moist_seedbed: bool) -> bool:
    """Advance one day, and say whether a new phase began."""
    crop.days_in_phase += 1
    crop.thermal_time = thermal_time(crown_temperature_c(weather.tmin_c, weather.tmax_c))
    pace = 1.0
    if GERMINATED <= crop.phase < INITIATED:
        crop.vernalisation = vernalised(crop.vernalisation, weather.tmin_c, weather.tmax_c)
    if EMERGED <= crop.phase < INITIATED:
        pace = min(
            photoperiod_factor(weather.day_length_h, cultivar.photoperiod_sensitivity),
            vernalisation_factor(crop.vernalisation, cultivar.vernalisation_sensitivity),
        )

    if crop.phase == SOWN:
        surplus = crop.thermal_time if moist_seedbed and crop.days_in_phase > 1 else -1.0
    else:
        crop.phase_tt += crop.thermal_time * pace
        surplus = crop.phase_tt - phase_length_tt(crop.phase, cultivar, sowing_depth_mm)
    if surplus >= 0:
        crop.phase_tt = 0.0 if crop.phase == GERMINATED else surplus * pace
        crop.phase += 1
        crop.days_in_phase = 0
    passed = min(crop.phase_tt / phase_length_tt(crop.phase, cultivar, sowing_depth_mm), 0.999)
    crop.stage = crop.phase + (passed if crop.phase < MATURE else 0.0)
    return surplus >= 0


@process
def failed_to_establish(crop: Record, seed_life_days: int) -> bool:
    """The seed lay dry for too long, or too deep to reach the light."""
    if crop.phase == SOWN:
        return crop.days_in_phase > seed_life_days
    return crop.phase == GERMINATED and crop.phase_tt > EMERGENCE_LIMIT_TT
