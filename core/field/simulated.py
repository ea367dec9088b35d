"""A generated field whose true effects are known, to learn on and to test against."""

from functools import cache

import numpy as np
import pandas as pd
import shapely

from .survey import YIELD, Survey

CAVEAT = (
    "This field is generated. Its yield truly rises with organic carbon and phosphorus, peaks at a middling pH and "
    "falls with slope. The other properties have no effect, and sodium has no spatial pattern."
)
BOUNDARY = shapely.Polygon([(0, 20), (560, 0), (680, 150), (660, 430), (330, 470), (260, 380), (10, 360)])
SAMPLE_SPACING_M = 38.0
TERRAIN_SPACING_M = 28.0
SWATH_M, LOG_SPACING_M = 12.0, 7.0
SEASONS_T_HA = {2022: 6.8, 2023: 5.4, 2024: 7.6}
WAVES = 150

# Mean, standard deviation and range (m) of each property's pattern. No range means no pattern.
SOIL = {
    "oc_pct": (1.7, 0.3, 190), "ph": (6.5, 0.45, 150), "p_mg_kg": (28, 6, 130), "k_mg_kg": (170, 30, 170),
    "mg_mg_kg": (95, 16, 140), "clay_pct": (22, 4, 220), "bd_g_cm3": (1.38, 0.07, 120), "na_mg_kg": (14, 3, 0),
}  # fmt: skip
TERRAIN = {"slope_deg": (5.0, 1.3, 160)}
LABORATORY_ERROR = 0.2
NOISY = {"k_mg_kg": 0.8, "bd_g_cm3": 0.6}
"""Scatter from sample to sample, in standard deviations of the pattern, where it is more than the laboratory's."""


class Pattern:
    """A smooth random surface with mean 0 and variance 1: a sum of waves (Shinozuka 1971)."""

    def __init__(self, range_m: float, rng: np.random.Generator) -> None:
        self._frequencies = rng.normal(size=(2, WAVES)) * np.sqrt(6) / range_m
        self._phases = rng.uniform(0, 2 * np.pi, WAVES)

    def __call__(self, xy: np.ndarray) -> np.ndarray:
        angles = (xy @ self._frequencies + self._phases).astype(np.float32)
        return np.sqrt(2 / WAVES) * np.cos(angles).sum(axis=1, dtype=float)


@cache
def simulated_field(seed: int = 1, effect: float = 1.0) -> Survey:
    """27 ha on a local grid, with soil samples, a terrain survey and three seasons from a faulty yield monitor.

    `effect` scales the influence of every property. At 0, yield has a pattern that none of them explains.
    """
    rng = np.random.default_rng(seed)
    patterns = {name: Pattern(range_m, rng) for name, (_, _, range_m) in (SOIL | TERRAIN).items() if range_m}
    unmeasured = Pattern(90, rng)

    def measured(properties: dict[str, tuple[float, float, int]], xy: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(xy, columns=["x", "y"])
        for name, (mean, deviation, _) in properties.items():
            noise = rng.normal(size=len(xy))
            table[name] = mean + deviation * (
                patterns[name](xy) + NOISY.get(name, LABORATORY_ERROR) * noise if name in patterns else noise
            )
        return table.round(3)

    seasons = []
    for year, mean_t_ha in SEASONS_T_HA.items():
        xy = _lattice(LOG_SPACING_M, SWATH_M, 0.06, rng)
        carbon, ph, phosphorus, slope = (patterns[name](xy) for name in ("oc_pct", "ph", "p_mg_kg", "slope_deg"))
        soil = 0.085 * carbon - 0.04 * (ph**2 - 1) + 0.045 * phosphorus - 0.035 * slope
        rest = 0.04 * unmeasured(xy) + 0.035 * Pattern(70, rng)(xy) + 0.04 * rng.normal(size=len(xy))
        fault = rng.choice([1, 0, 0.5, 2.2], size=len(xy), p=[0.975, 0.01, 0.01, 0.005])
        logged = np.maximum(mean_t_ha * (1 + effect * soil + rest) * fault, 0).round(2)
        seasons.append(pd.DataFrame({"x": xy[:, 0], "y": xy[:, 1], YIELD: logged, "year": year, "crop": "wheat"}))
    yields = pd.concat(seasons, ignore_index=True)
    return Survey(
        name="Simulated field",
        yields=yields.assign(file="simulated monitor", row=yields.index + 1),
        soil=measured(SOIL, _lattice(SAMPLE_SPACING_M, SAMPLE_SPACING_M, 0.3, rng)),
        terrain=measured(TERRAIN, _lattice(TERRAIN_SPACING_M, TERRAIN_SPACING_M, 0.1, rng)),
        boundary=BOUNDARY,
        yield_unit="t/ha",
        simulated=CAVEAT,
    )


def _lattice(along_m: float, across_m: float, wobble: float, rng: np.random.Generator) -> np.ndarray:
    _, _, east, north = BOUNDARY.bounds
    steps = np.array([along_m, across_m])
    xy = np.mgrid[0:east:along_m, 0:north:across_m].reshape(2, -1).T + rng.uniform(size=2) * steps
    xy = (xy + rng.uniform(-wobble, wobble, xy.shape) * steps).round(1)
    return xy[shapely.contains_xy(BOUNDARY, xy)]
