"""How each kind of result presents itself: in Python, in a notebook, and among the saved runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..calibration.calibrate import Calibration, calibrate
from ..calibration.comparison import ScreenComparison, compare_screens
from ..calibration.findings import calibration_finding, comparison_finding, sensitivity_finding
from ..calibration.regional import calibrate_regions
from ..calibration.sensitivity import Sensitivity, sensitivity
from ..crop import simulate
from ..evaluation import ablation, daily, explain, findings, moran, random_split, residuals
from ..evaluation.evaluate import evaluate
from ..evaluation.result import Evaluation
from ..evaluation.transfer import findings as transfer_findings
from ..evaluation.transfer.analysis import Transfer, transfer
from ..explain.explanation import Explanation
from ..features import selection
from ..features.offer import Offer, offer_finding, offered_features
from ..field import findings as field_findings
from ..field.analysis import analyse_field
from ..field.result import FieldResult
from ..forecast.bulletin import Bulletin
from ..forecast.findings import headline
from ..forecast.outlook import Forecast, forecast
from ..forecast.scenarios import Scenarios, scenario_finding, scenarios
from ..forecast.season_findings import unseen
from ..forecast.skill import Skill, forecast_skill, skill_finding
from ..runs.analysis import Analysis, Result
from ..runs.saved import SavedRun
from ..selection.result import Selection
from ..text import capitalised
from . import gallery


def _no_finding(result: Result) -> str:
    return ""


def _no_figures(result: Result) -> gallery.Figures:
    return {}


def _forecast_finding(result: Forecast) -> str:
    bulletin = Bulletin(result.remembered, result)
    return f"{headline(bulletin)} {unseen(bulletin)}".strip()


def _scenarios_finding(result: Scenarios) -> str:
    return " ".join(scenario_finding(result, result.weights, case) for case in range(1, len(result.cases)))


@dataclass(frozen=True)
class Kind:
    title: str
    result: type[Result] = Result
    main_table: str = ""
    finding: Callable[[Any], str] = _no_finding
    figures: Callable[[Any], gallery.Figures] = _no_figures


# fmt: off
KINDS: dict[Analysis, Kind] = {
    offered_features: Kind("Features on offer", Offer, "catalogue", offer_finding),
    selection.select_features: Kind("Pareto search", Selection, "sizes", selection.finding, gallery.of_selection),
    evaluate: Kind("Test of the models", Evaluation, "metrics", findings.finding, gallery.of_evaluation),
    moran.moran: Kind("Moran's I", moran.Moran, "periods", moran.moran_finding, gallery.of_moran),
    residuals.residuals: Kind("Shape of the errors", residuals.Residuals, "normality"),
    ablation.ablation: Kind("Ablation", ablation.Ablation, "changes", ablation.ablation_finding, gallery.of_ablation),
    daily.daily_mode: Kind("Daily mode", daily.DailyMode, "metrics", daily.daily_finding, gallery.of_daily_mode),
    random_split.flattery: Kind(
        "Honest and flattering test", random_split.TwoTests, "scores", random_split.flattery_finding,
        gallery.of_two_tests),
    explain.explain: Kind("Explanation", Explanation, "importance", explain.finding, gallery.of_explanation),
    forecast: Kind("Forecast", Forecast, "counties", _forecast_finding, gallery.of_forecast),
    forecast_skill: Kind("Skill by issue date", Skill, "scores", skill_finding, gallery.of_skill),
    scenarios: Kind("Scenarios", Scenarios, "members", _scenarios_finding, gallery.of_scenarios),
    transfer: Kind("Transfer", Transfer, "metrics", transfer_findings.finding, gallery.of_transfer),
    simulate.simulate: Kind("Crop simulation", simulate.Simulation, "harvest", simulate.finding, gallery.of_simulation),
    sensitivity: Kind("Screening of parameters", Sensitivity, "indices", sensitivity_finding, gallery.of_sensitivity),
    calibrate: Kind("Calibration", Calibration, "parameters", calibration_finding, gallery.of_calibration),
    calibrate_regions: Kind(
        "Calibration to regional yields", Calibration, "parameters", calibration_finding, gallery.of_calibration),
    compare_screens: Kind(
        "Morris against EFAST", ScreenComparison, "scores", comparison_finding, gallery.of_screen_comparison),
    analyse_field: Kind("Field soil", FieldResult, "scores", field_findings.finding, gallery.of_field),
}
# fmt: on


def kind_of(run: SavedRun) -> Kind:
    """A run kept from another version of Tiller may be of an analysis that is not listed."""
    name = run.record.analysis
    unlisted = Kind(capitalised(name.replace("_", " ")))
    return next((kind for analysis, kind in KINDS.items() if analysis.__name__ == name), unlisted)


def kind_of_result(result: Result) -> Kind:
    return next((kind for kind in KINDS.values() if isinstance(result, kind.result)), Kind(type(result).__name__))
