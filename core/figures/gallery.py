"""The main figures of each kind of result, by name. They need nothing but the result."""

import plotly.graph_objects as go

from ..calibration.calibrate import Calibration
from ..calibration.comparison import ScreenComparison
from ..calibration.sensitivity import Sensitivity
from ..crop.simulate import Simulation, measured_yields
from ..evaluation.ablation import Ablation
from ..evaluation.daily import DailyMode
from ..evaluation.findings import hybrid_gain
from ..evaluation.moran import ALL_YEARS, Moran
from ..evaluation.random_split import TwoTests
from ..evaluation.result import Evaluation
from ..evaluation.transfer.analysis import Transfer
from ..explain.explanation import Explanation
from ..field.result import FieldResult
from ..forecast.bulletin import Bulletin
from ..forecast.outlook import Forecast
from ..forecast.scenarios import Scenarios
from ..forecast.skill import Skill
from ..selection.result import Selection
from . import (
    ablation,
    calibration,
    crop,
    daily,
    errors,
    explain,
    features,
    field,
    forecast,
    forecast_season,
    scores,
    sensitivity,
    transfer,
)

Figures = dict[str, go.Figure]


def of_evaluation(result: Evaluation) -> Figures:
    names = result.regions.drop_duplicates("region").set_index("region")["name"]
    figures = {
        "leaderboard": scores.leaderboard(result),
        "observed_and_predicted": scores.one_to_one(result, result.recommended, names),
        "yield_by_year": scores.mean_yields(result),
        "error_by_year": scores.yearly_error(result),
    }
    if len(gain := hybrid_gain(result)):
        figures["hybrid_gain"] = scores.gain_by_learner(result, gain)
    return figures


def of_moran(result: Moran) -> Figures:
    return {
        "neighbours": errors.moran_scatter(result, ALL_YEARS),
        "moran_by_year": errors.moran_by_year(result),
        "mean_error_by_year": errors.mean_error_by_year(result),
    }


def of_ablation(result: Ablation) -> Figures:
    return {"error_changes": ablation.error_changes(result)}


def of_daily_mode(result: DailyMode) -> Figures:
    return {"daily_against_harvest": daily.daily_against_harvest(result)}


def of_two_tests(result: TwoTests) -> Figures:
    return {"two_tests": scores.two_tests(result.predictions)}


def of_selection(result: Selection) -> Figures:
    return {
        "pareto_front": features.pareto_front(result.sizes, result.chosen, result.members),
        "screening": features.screening_bars(result),
        "frequency": features.frequency_bars(result),
        "correlations": features.correlation_map(result, result.chosen),
    }


def of_explanation(result: Explanation) -> Figures:
    return {
        "importance": explain.importance_bars(result),
        "groups": explain.group_importance(result),
        "beeswarm": explain.beeswarm(result),
    }


def of_forecast(result: Forecast) -> Figures:
    bulletin = Bulletin(result.remembered, result)
    figures = {"outlook": forecast.outlook(bulletin)}
    if len(result.drivers):
        figures["drivers"] = forecast.drivers(bulletin)
    for variable in result.curves["variable"].unique():
        figures[f"season_{variable}"] = forecast_season.season_curve(bulletin, variable)
    return figures


def of_skill(result: Skill) -> Figures:
    return {f"error_of_{scope}": forecast.errors_by_date(result, scope) for scope in ("counties", "total")}


def of_scenarios(result: Scenarios) -> Figures:
    return {"yield_by_weather_year": forecast.scenario_totals(result)}


def of_transfer(result: Transfer) -> Figures:
    return {
        "errors": transfer.model_errors(result),
        "history": transfer.yield_history(result, "tpcla"),
        "error_by_year": transfer.errors_by_year(result),
        "sources": transfer.similarities(result.sources),
    }


def of_simulation(result: Simulation) -> Figures:
    figures = {"yields": crop.yields_by_season(result)}
    if len(measured_yields(result)):
        figures["simulated_and_measured"] = crop.simulated_against_measured(result)
    return figures


def of_sensitivity(result: Sensitivity) -> Figures:
    return {f"ranking_{output}": sensitivity.ranking(result, output) for output in result.indices["output"].unique()}


def of_calibration(result: Calibration) -> Figures:
    figures = {"parameters": calibration.parameter_ranges(result)}
    for seasons, variable in result.predictions[["seasons", "variable"]].drop_duplicates().to_numpy():
        figures[f"{variable}_{seasons}".replace(" ", "_")] = calibration.against_observed(result, seasons, variable)
    return figures


def of_screen_comparison(result: ScreenComparison) -> Figures:
    kinds = result.scores["seasons"].unique()
    return {f"seasons_{seasons}".replace(" ", "_"): calibration.screens(result, seasons) for seasons in kinds}


def of_field(result: FieldResult) -> Figures:
    figures = {
        f"variogram_{layer}": field.variogram(result, layer) for layer in result.variogram_fits["layer"].unique()
    }
    if result.scores.empty:
        return figures
    return {"contributions": field.contributions(result), "scores": field.scores(result), **figures}
