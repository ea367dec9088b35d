"""What a crop engine reports. Labels and units are in the variable catalogue."""

STATUSES = ("harvested", "not sown", "crop failed", "weather ended")
HARVESTED, NOT_SOWN, CROP_FAILED, WEATHER_ENDED = range(4)

# The daily outputs that every engine gives, and that a dataset's stored APSIM output holds.
COMMON_DAILY = (
    "stage", "lai", "biomass_kg_ha", "yield_kg_ha", "root_depth_mm", "water_factor", "nitrogen_factor",
    "transpiration_mm", "soil_evaporation_mm", "runoff_mm", "drainage_mm", "extractable_water_mm",
    "soil_nitrate_kg_ha", "crop_n_kg_ha", "grain_n_kg_ha",
)  # fmt: skip
DAILY = (
    *COMMON_DAILY, "zadoks", "grains_m2", "growth_kg_ha", "potential_growth_kg_ha", "expansion_water_factor",
    "water_supply_mm", "water_demand_mm", "water_deficit_mm", "soil_water_mm_mm", "water_table_mm", "vpd_kpa",
    "irrigation_mm", "n_demand_kg_ha", "grain_n_demand_kg_ha", "humus_mineralisation_kg_ha",
    "net_mineralisation_kg_ha", "nitrification_kg_ha",
)  # fmt: skip

# Each is a count of days from the season's start in a batch (`flowering_day`) and a date in a table (`flowering_date`).
MILESTONES = ("sowing", "emergence", "floral_initiation", "flowering", "maturity")
HARVEST = (
    "yield_kg_ha", "lai_max", "biomass_kg_ha", "grains_m2", "grain_size_g", "grain_n_kg_ha", "crop_n_kg_ha",
    "shoot_carbon_kg_ha", "transpiration_mm", "soil_evaporation_mm", "runoff_mm", "drainage_mm", "irrigation_mm",
    "leached_n_kg_ha", "water_balance_mm", "nitrogen_balance_kg_ha", *(f"{name}_day" for name in MILESTONES),
)  # fmt: skip

FLOWERING_STAGE = 6
FILLED_STAGE = 8
MATURITY_STAGE = 9
# Stage numbers, and the decimal codes of Zadoks et al. (1974) that they roughly stand for.
ZADOKS_STAGES = (1.0, 3.0, 4.0, 4.4, 4.9, 5.4, 6.0, 7.0, 8.0, 9.0)
ZADOKS_CODES = (0.0, 10.0, 10.0, 20.0, 30.0, 40.0, 65.0, 71.0, 87.0, 90.0)
