"""Generate the simulated soil and yields of the Loess Plateau example: `python scripts/make_loess.py`.

The places, weather and APSIM runs in assets/loess are real. The yields are made from the APSIM runs with the known
effects below, so that a class can check whether an analysis finds what was planted.
"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "assets" / "loess"
SEED = 1990
PLACE_COLUMNS = ["region", "name", "lat", "lon"]

TRADE_MOISTURE = 0.13
FARM_SHARE_OF_APSIM = 0.85
MIDDLE_YEAR = 2004
TREND_T_HA_YEAR = 0.045
SALINITY_T_HA_PER_MS_M = -0.004
HEAT_T_HA_PER_DAY = -0.07
HOT_DAY_C = 30
BASE_T_HA = 1.4
PATCH_SD_T_HA = 0.3
PATCH_RANGE_KM = 250
DRIFT_T_HA_YEAR_PER_DEGREE_EAST = 0.004
NOISE_SD_T_HA = 0.1
KM_PER_DEGREE = 111.2


def make_soil(places: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Topsoil in the usual range of loess. Salinity lowers yield; the other properties are decoys."""
    count = len(places)
    soil = {
        "ec_ms_m": random.permutation(np.linspace(20, 380, count)).round(),
        "ph_h2o": random.normal(8.2, 0.2, count).round(2),
        "organic_carbon_g_kg": random.uniform(5, 12, count).round(1),
        "p_mg_kg": random.uniform(6, 25, count).round(1),
    }
    return places.assign(**soil)


def make_seasons(apsim: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """Each season's simulated grain and its number of hot days from sowing to harvest."""
    days = apsim.merge(weather, on=["region", "date"]).assign(hot=lambda days: days["tmax_c"] > HOT_DAY_C)
    seasons = days.groupby(["region", "year"]).agg(grain_kg_ha=("yield_kg_ha", "last"), hot_days=("hot", "sum"))
    return seasons.reset_index().astype({"year": int, "grain_kg_ha": float})


def make_patches(places: pd.DataFrame, years: np.ndarray, random: np.random.Generator) -> pd.Series:
    """For each year, a smooth random field that averages zero: luck that neighbours share and no column explains."""
    east_km = places["lon"].to_numpy() * KM_PER_DEGREE * np.cos(np.radians(places["lat"].mean()))
    north_km = places["lat"].to_numpy() * KM_PER_DEGREE
    distance_km = np.hypot(east_km[:, None] - east_km, north_km[:, None] - north_km)
    correlation = np.exp(-((distance_km / PATCH_RANGE_KM) ** 2)) + 1e-3 * np.eye(len(places))
    fields = PATCH_SD_T_HA * np.linalg.cholesky(correlation) @ random.standard_normal((len(places), len(years)))
    index = pd.MultiIndex.from_product([places["region"], years], names=["region", "year"])
    return pd.Series((fields - fields.mean(axis=0)).ravel(), index, name="patch_t_ha")


def make_loess(folder: Path = FOLDER) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `regions` and `yields` tables."""
    random = np.random.default_rng(SEED)
    regions = make_soil(pd.read_csv(folder / "regions.csv", usecols=PLACE_COLUMNS, encoding="utf-8"), random)
    seasons = make_seasons(pd.read_parquet(folder / "apsim.parquet"), pd.read_parquet(folder / "weather.parquet"))
    patches = make_patches(regions, np.unique(seasons["year"]), random)
    rows = seasons.merge(regions, on="region").join(patches, on=["region", "year"])
    degrees_east = rows["lon"] - regions["lon"].mean()
    yield_t_ha = (
        BASE_T_HA
        + FARM_SHARE_OF_APSIM * rows["grain_kg_ha"] / 1000 / (1 - TRADE_MOISTURE)
        + (TREND_T_HA_YEAR + DRIFT_T_HA_YEAR_PER_DEGREE_EAST * degrees_east) * (rows["year"] - MIDDLE_YEAR)
        + SALINITY_T_HA_PER_MS_M * rows["ec_ms_m"]
        + HEAT_T_HA_PER_DAY * rows["hot_days"]
        + rows["patch_t_ha"]
        + random.normal(0, NOISE_SD_T_HA, len(rows))
    )
    return regions, rows[["region", "year"]].assign(yield_t_ha=yield_t_ha.round(2))


if __name__ == "__main__":
    for name, table in zip(("regions", "yields"), make_loess(), strict=True):
        table.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
