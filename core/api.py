"""What `import tiller` offers. A name's module is imported when the name is first used."""

from importlib import import_module
from typing import Any

HOMES = {
    "errors": ("DataError",),
    "runs.parallel": ("cluster",),
    # Data
    "data.dataset": ("Dataset",),
    "data.load": ("load_dataset",),
    "data.examples": ("load_example",),
    "data.atlas.services": ("find_places",),
    "data.atlas.locate": ("with_places",),
    "data.store": ("save_dataset",),
    "data.updating": ("update", "undo_update"),
    "crop.reading": ("load_seasons",),
    "calibration.example": ("example_trial",),
    "field.read": ("read_survey",),
    "field.simulated": ("simulated_field",),
    # Regional yield
    "features.table": ("build_features", "FeatureSettings"),
    "crop.assumptions": ("CropSettings",),
    "features.selection": ("select_features", "SelectionSettings"),
    "evaluation.evaluate": ("evaluate", "EvaluationSettings"),
    "evaluation.moran": ("moran", "MoranSettings"),
    "evaluation.ablation": ("ablation", "AblationSettings"),
    "evaluation.daily": ("daily_mode",),
    "evaluation.explain": ("explain", "ExplainSettings"),
    "evaluation.transfer.analysis": ("transfer",),
    "evaluation.transfer.settings": ("TransferSettings",),
    "forecast.outlook": ("forecast", "ForecastSettings"),
    "forecast.skill": ("forecast_skill", "SkillSettings"),
    "forecast.scenarios": ("scenarios", "ScenarioSettings", "Change"),
    "forecast.issues": ("issued_forecasts",),
    "figures.briefing_api": ("briefing", "crop_summary"),
    # Crop and field
    "crop.simulate": ("simulate", "SimulationSettings"),
    "calibration.sensitivity": ("sensitivity",),
    "calibration.calibrate": ("calibrate", "CalibrationSettings"),
    "calibration.regional": ("calibrate_regions",),
    "calibration.settings": ("SensitivitySettings", "Range"),
    "field.analysis": ("analyse_field",),
    "field.settings": ("FieldSettings",),
    # Figures and reports
    "figures.score_maps": ("score_map", "residual_map"),
    "figures.printing": ("print_figures",),
    "report.writing": ("report",),
    "report.settings": ("ReportSettings",),
}
MODULES = {name: module for module, names in HOMES.items() for name in names}


def offered(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module 'tiller' has no attribute '{name}'")
    return getattr(import_module(f".{MODULES[name]}", __package__), name)
