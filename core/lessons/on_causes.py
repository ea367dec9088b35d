"""Exercises on what moves yields, and on what a model's errors say that it has missed."""

from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from ..errors import DataError
from ..evaluation.moran import ALL_YEARS, Moran, moran_finding
from ..figures import errors, explain, forecast
from ..figures.score_maps import residual_map
from ..forecast.scenario_words import beyond_training
from ..forecast.scenarios import LEVERS, Scenarios, scenario_finding
from ..scoring.bootstrap import percentile_bounds, resampled_means
from ..scoring.difference import verdict
from ..text import counted, number, signed
from .puzzle import Puzzle, band_of
from .results import LessonResults

ALIKE, OPPOSITE, NO_PATTERN = "They err alike", "They err in opposite ways", "There is no pattern"
EAST, WEST = "The east", "The west"
YIELD_CHANGE_PCT = {"Falls by over 20%": -20, "Falls by 3 to 20%": -3, "Hardly changes": 3, "Rises by over 3%": inf}
MOST_SOIL_CHOICES = 6


def soil(results: LessonResults) -> Puzzle:
    explanation = results.explanation()
    properties = explanation.importance.query("group == 'soil'").head(MOST_SOIL_CHOICES)
    if len(properties) < 2:
        raise DataError("This exercise needs two or more soil properties that the model uses.")
    strongest, second = properties.iloc[0], properties.iloc[1]
    values = explanation.values[strongest["feature"]].dropna()
    slope = np.polyfit(values, explanation.contributions[strongest["feature"]][values.index], 1)[0]
    low, high = values.min(), values.max()
    return Puzzle(
        clue=explain.group_importance(explanation),
        prompt="Which soil property moves the predictions most?",
        choices=tuple(sorted(properties["label"])),
        right=strongest["label"],
        answer=(
            f"From {number(low, '.3g')} to {number(high, '.3g', strongest['unit'])}, it changes the prediction by "
            f"{signed(slope * (high - low))} t/ha. On average it moves one by {strongest['importance_t_ha']:.2f} t/ha, "
            f"and the next property by {second['importance_t_ha']:.2f}."
        ),
        proof=explain.dependence(explanation, strongest["feature"]),
    )


def neighbours(results: LessonResults, year: float | None = None) -> Puzzle:
    """The residuals of one test year, by default the last."""
    pattern = results.pattern()
    years = pattern.periods[pattern.periods["year"] != ALL_YEARS]
    shown = years["year"].max() if year is None else f"{year:.0f}"
    if shown not in set(years["year"]):
        raise DataError(f"{shown} is not a test year. Choose from {', '.join(years['year'])}.")
    test = pattern.period(shown)
    if test["note"]:
        raise DataError(test["note"])
    right = NO_PATTERN
    if test["p"] <= pattern.alpha:
        right = ALIKE if test["moran_i"] > test["expected"] else OPPOSITE
    alike = (years["p"] <= pattern.alpha) & (years["moran_i"] > years["expected"])
    return Puzzle(
        clue=residual_map(results.dataset, pattern.of(shown)),
        prompt=f"What do neighbouring {pattern.terms.regions} do in {shown}?",
        choices=(ALIKE, OPPOSITE, NO_PATTERN),
        right=right,
        answer=(
            f"{moran_finding(pattern, shown)} They clearly err alike in {alike.sum()} of "
            f"{counted(len(years), 'test year')}."
        ),
        proof=errors.moran_scatter(pattern, shown),
    )


def east_minus_west(pattern: Moran, longitudes: pd.Series) -> pd.Series:
    """For each test year, the mean residual (t/ha) of the eastern half of the regions minus the western half's."""
    rows = pattern.regions[pattern.regions["year"] != ALL_YEARS]
    lon, middle = rows["region"].map(longitudes), longitudes.median()
    east = rows[lon > middle].groupby("year")["residual"].mean()
    west = rows[lon <= middle].groupby("year")["residual"].mean()
    return (east - west).dropna()


def drift(results: LessonResults) -> Puzzle:
    pattern, dataset = results.pattern(), results.dataset
    gaps = east_minus_west(pattern, dataset.regions.set_index("region")["lon"])
    if gaps.empty:
        raise DataError(f"This exercise needs tested {dataset.terms.regions} at two longitudes or more.")
    draws = resampled_means(gaps.to_frame("gap"), gaps.index, seed=0)["gap"]
    lower, upper = percentile_bounds(draws, len(gaps), level=0.9)
    years_ahead = int((np.sign(gaps) == np.sign(gaps.mean())).sum())
    residuals = residual_map(dataset, pattern.of(ALL_YEARS))
    return Puzzle(
        clue=residuals,
        prompt="Which half beats its predictions by more?",
        choices=(WEST, EAST),
        right=EAST if gaps.mean() > 0 else WEST,
        answer=(
            f"Its mean residual is {abs(gaps.mean()):.2f} t/ha above the other half's, and it was ahead in "
            f"{years_ahead} of {counted(len(gaps), 'year')}. {verdict(lower > 0 or upper < 0)}."
        ),
        proof=residuals,
    )


def warming(results: LessonResults, warming_c: float = 2) -> Puzzle:
    return _response(results, "warming_c", warming_c, f"At {signed(warming_c, 'g')} °C, the yield:")


def rain(results: LessonResults, change_pct: float = -40) -> Puzzle:
    return _response(results, "rain_change_pct", change_pct, f"With {signed(change_pct, 'g')}% rain, the yield:")


def _response(results: LessonResults, lever: str, value: float, prompt: str) -> Puzzle:
    """The class sees the curve on the other side of no change, and guesses how it goes on."""
    curve, values = results.response(lever), LEVERS[lever].values
    case = 1 + values.index(value)  # case 0 is the unchanged harvest
    if getattr(curve.cases[case], lever) != value:
        raise DataError(beyond_training(curve, case))
    before, after = (curve.total(each, curve.weights).mean() for each in (0, case))
    other_side = [1 + place for place, other in enumerate(values) if other * value <= 0]
    half = _with_cases(curve, [0, *other_side])
    clue, proof = (forecast.response(shown, lever, curve.weights) for shown in (half, curve))
    reach_pct = max(np.nanmax(np.abs(trace.y)) for trace in proof.data)  # either way, so that it is no hint
    clue.update_layout(xaxis_range=[min(values), max(values)], yaxis_range=[-reach_pct, reach_pct])
    return Puzzle(
        clue=clue,
        prompt=prompt,
        choices=tuple(YIELD_CHANGE_PCT),
        right=band_of(100 * (after / before - 1), YIELD_CHANGE_PCT),
        answer=scenario_finding(curve, curve.weights, case),
        proof=proof,
    )


def _with_cases(curve: Scenarios, kept: list[int]) -> Scenarios:
    """The result as if only the cases with these numbers had been run."""
    members = curve.members[curve.members["case"].isin(kept)]
    renumbered = members.assign(case=members["case"].map(kept.index))
    return replace(curve, cases=tuple(curve.cases[case] for case in kept), members=renumbered)
