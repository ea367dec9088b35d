"""One setting and its value, in a reader's words."""

from collections.abc import Mapping
from typing import Any

from tiller.core.features.catalogue import GROUPS
from tiller.core.hindcast.coverage import SCORED_ROWS
from tiller.core.hindcast.settings import INTERVALS, SELECTIONS, TUNINGS
from tiller.core.models.registry import MODELS
from tiller.core.runs.analysis import Options
from tiller.core.scoring.splits import PROTOCOLS
from tiller.core.text import number, some

from . import show
from .columns import ANSWERS

ENGINES = {"auto": "Automatic", "apsim": "The dataset's APSIM output", "builtin": "Built-in crop model"}
MOST_ITEMS = 6

# By path, where a setting's own name would not do.
LABELS = {
    "protocol": "Test",
    "scored_rows": "Harvests scored",
    "level": "Ranges cover",
    "intervals": "Prediction ranges",
    "selection": "Feature selection",
    "selected_features": "Features to keep",
    "folds": "Groups held out",
    "importance": "Measure feature importance",
    "borrow": "Borrow from other countries",
    "parameters": "Set parameters",
    "features.groups": "Groups of features",
    "features.include": "Features added",
    "features.exclude": "Features left out",
    "features.moisture": "Trade moisture",
    "features.crop.engine": "Crop model",
    "features.crop.regions": "Own assumptions for",
    "features.crop.parameters": "Crop parameters",
    "threshold_t_ha": "Chance of a yield under (t/ha)",
    "areas_ha": "Own areas for",
    "region": "Target",
    "daily": "Keep the daily output",
    "tune": "Tune the networks",
    "exclude": "Left out",
    "include": "Also use",
    "cell_m": "Cell size (m)",
    "cutoff_km": "Cut-off (km)",
    "crs": "Coordinate system",
    "table.decimal": "Decimal mark",
}
ASSUMPTIONS = {
    "cultivar": "Cultivar", "sowing": "Sowing date", "harvest": "Harvest date",
    "sowing_rain_mm": "Wait for rain (mm in a week)",
    "plants_m2": "Plants (per m²)", "nitrogen_kg_ha": "Nitrogen (kg N/ha)",
    "irrigated_share": "Irrigated share (0 to 1)", "co2_ppm": "CO₂ (ppm)", "awc_mm_m": "Water capacity (mm/m)",
    "soil_depth_mm": "Soil depth (mm)", "clay_pct": "Clay (%)", "organic_carbon_g_kg": "Organic carbon (g/kg)",
    "ph": "Soil pH", "initial_water_share": "Water left by the last crop (0 to 1)", "latitude": "Latitude (°)",
}  # fmt: skip
SHARES = ("level", "features.moisture")
REGIONS = ("region", "sources", "features.crop.regions", "areas_ha")


def setting_in_words(path: str, value: Any, names: Mapping[str, str]) -> str:
    """Such as "Test: Three random years". `names` are those of the regions, by code."""
    return f"{label(path)}: {value_in_words(path, value, names)}"


def label(path: str) -> str:
    *groups, name = path.split(".")
    if groups[-1:] == ["assumptions"] and name in ASSUMPTIONS:
        return f"{ASSUMPTIONS[name]}, assumed everywhere"
    return LABELS.get(path) or show.words(" ".join([*groups[-1:], name]))


def value_in_words(path: str, value: Any, names: Mapping[str, str]) -> str:
    if path in ("features.crop.regions", "areas_ha"):
        value = [region for region, _ in value]
    if isinstance(value, list | tuple):
        return some((_item(path, item, names) for item in value), MOST_ITEMS) or "none"
    return _item(path, value, names)


def _item(path: str, value: Any, names: Mapping[str, str]) -> str:
    if value is None:
        return "automatic"
    if isinstance(value, bool):
        return ANSWERS[value].lower()
    if isinstance(value, float):
        return f"{number(100 * value, 'g')}%" if path in SHARES else number(value, "g")
    if isinstance(value, Options):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return (" × " if path.endswith("products") else " ").join(_item("", part, names) for part in value)
    if path in REGIONS:
        return names.get(value, value)
    return _labels_of_values(path).get(value) or str(value).replace("_", " ")


def _labels_of_values(path: str) -> Mapping[Any, str]:
    tables: dict[str, Mapping[Any, str]] = {
        "protocol": {name: protocol.label for name, protocol in PROTOCOLS.items()},
        "models": {name: model.label for name, model in MODELS.items()},
        "selection": SELECTIONS,
        "tuning": TUNINGS,
        "intervals": INTERVALS,
        "scored_rows": SCORED_ROWS,
        "features.groups": GROUPS,
        "features.crop.engine": ENGINES,
    }
    return tables.get(path, {})
