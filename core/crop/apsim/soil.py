"""A season's soil, written into a simulation in whichever layout its version of APSIM uses."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .template import node_of
from .tree import Node, children, find, find_all, kind, new_node, remove, walk

LAYERED = {
    "Physical": {"BD": "bd", "AirDry": "air_dry", "LL15": "ll15", "DUL": "dul", "SAT": "sat"},
    "SoilCrop": {"LL": "crop_ll", "KL": "kl", "XF": "xf"},
    "WaterBalance": {"SWCON": "swcon"},
    "Organic": {"Carbon": "oc_pct", "FBiom": "fbiom", "FInert": "finert", "FOM": "fom_kg_ha"},
    "Chemical": {"PH": "ph"},
}
WATER_BALANCE = {
    "SummerDate": "summer_date", "SummerU": "summer_u", "SummerCona": "summer_cona", "WinterDate": "winter_date",
    "WinterU": "winter_u", "WinterCona": "winter_cona", "DiffusConst": "diffus_const", "DiffusSlope": "diffus_slope",
    "Salb": "salb", "CN2Bare": "cn2_bare", "CNRed": "cn_red", "CNCov": "cn_cov",
}  # fmt: skip
RESIDUE = {"InitialResidueType": "residue_type", "InitialResidueMass": "residue_kg_ha", "InitialCNR": "residue_cn"}
# The first member of each of APSIM's lists of units: total carbon, pH in water, ppm, mm/mm.
FIRST_UNIT = 0


def set_soil(simulation: Node, soil: pd.Series, layers: pd.DataFrame) -> None:
    profile = node_of(simulation, "Soil")
    remove(profile, "InitialWater", "Sample", "LayerStructure")
    _relayer(profile, layers["thickness_mm"].to_numpy(float))
    for node in walk(profile):
        node.update({field: layers[column].tolist() for field, column in LAYERED.get(kind(node), {}).items()})
        node.update({field: FIRST_UNIT for field in ("CarbonUnits", "PHUnits") if field in node})
    conductivity = layers.get("ks_mm_d", pd.Series(np.nan))
    node_of(profile, "Physical")["KS"] = conductivity.tolist() if conductivity.notna().all() else None
    node_of(profile, "WaterBalance").update(_fields(soil, WATER_BALANCE))
    node_of(profile, "Organic").update(
        FOMCNRatio=float(soil["root_cn"]), SoilCNRatio=[float(soil["soil_cn"])] * len(layers)
    )
    for surface in find_all(simulation, "SurfaceOrganicMatter"):
        surface.update(_fields(soil, RESIDUE))
    _set_initial_water(profile, layers)
    _set_initial_nitrogen(profile, layers)


def _fields(soil: pd.Series, columns: Mapping[str, str]) -> Node:
    values = {field: soil[column] for field, column in columns.items() if pd.notna(soil.get(column))}
    return {field: value if isinstance(value, str) else float(value) for field, value in values.items()}


def _relayer(node: Node, thickness_mm: np.ndarray, old: list[float] | None = None) -> None:
    """Give every list of layers the new thicknesses, each new layer taking the old value at its middle."""
    old = node.get("Thickness") or old
    if old:
        middles = np.cumsum(thickness_mm) - thickness_mm / 2
        source = np.minimum(np.searchsorted(np.cumsum(old), middles), len(old) - 1)
        node.pop("Depth", None)
        for field, values in node.items():
            if field != "Children" and isinstance(values, list) and len(values) == len(old):
                node[field] = thickness_mm.tolist() if field == "Thickness" else [values[at] for at in source]
    for child in children(node):
        _relayer(child, thickness_mm, old)


def _set_initial_water(profile: Node, layers: pd.DataFrame) -> None:
    thickness, water = layers["thickness_mm"].tolist(), layers["sw_init"].tolist()
    if node := find(profile, "Water"):
        for derived in ("InitialPAWmm", "FractionFull", "DepthWetSoil"):
            node.pop(derived, None)
        node.update(Thickness=thickness, InitialValues=water)
    else:
        children(profile).append(new_node("Soils.Sample", "Initial", Thickness=thickness, SW=water, SWUnits=FIRST_UNIT))


def _set_initial_nitrogen(profile: Node, layers: pd.DataFrame) -> None:
    for name, column in {"NO3": "no3_ppm", "NH4": "nh4_ppm"}.items():
        if solute := find(profile, "Solute", name):
            solute.update(InitialValues=layers[column].tolist(), InitialValuesUnits=FIRST_UNIT)
        else:
            for chemical in find_all(profile, "Chemical"):
                chemical[f"{name}N"] = layers[column].tolist()
