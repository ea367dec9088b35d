"""Exercises on how good a model is, and how one can tell."""

from math import inf, isnan

from ..data.summary import summarise
from ..errors import DataError
from ..evaluation.findings import coverage_finding, difference, finding
from ..evaluation.random_split import TESTS, flattery_finding
from ..figures import dataset as dataset_figures
from ..figures import features, scores, training
from ..text import counted, listed, number, year_span
from .puzzle import Puzzle, band_of
from .results import LessonResults

TREND_KG_HA = {"They fall": 0, "0 to 20 kg/ha": 20, "20 to 60 kg/ha": 60, "60 to 120 kg/ha": 120, "More": inf}
ERROR_CUT_PCT = {"None of it": 0, "Up to a third": 100 / 3, "One to two thirds": 200 / 3, "More than two thirds": inf}
COVERAGE = {"Under 60%": 0.6, "60 to 80%": 0.8, "80 to 97%": 0.97, "Over 97%": inf}
DISGUISES = dict(zip(TESTS.values(), ("Test A", "Test B"), strict=True))
NEARLY_AS_GOOD = 0.05
"""A subset whose error is within this share of the smallest counts as its equal."""


def trend(results: LessonResults) -> Puzzle:
    summary = summarise(results.dataset)
    clue = dataset_figures.yield_history(results.dataset, summary, None)
    clue.data = [trace for trace in clue.data if trace.name != "Trend"]
    return Puzzle(
        clue=clue,
        prompt="How much do yields rise in a year?",
        choices=tuple(TREND_KG_HA),
        right=band_of(summary.trend_kg_ha, TREND_KG_HA),
        answer=summary.finding,
        proof=dataset_figures.yield_history(results.dataset, summary, None),
    )


def baseline(results: LessonResults) -> Puzzle:
    evaluation = results.evaluation()
    model = evaluation.recommended
    cut_pct = -difference(evaluation, model, ("baseline", evaluation.best_baseline)).percent
    return Puzzle(
        clue=scores.mean_yields(evaluation, ["baseline"]),
        prompt="How much of the baseline's error does the model remove?",
        choices=tuple(ERROR_CUT_PCT),
        right=band_of(cut_pct, ERROR_CUT_PCT),
        answer=finding(evaluation),
        proof=scores.mean_yields(evaluation, ["baseline", model[0]]),
    )


def families(results: LessonResults) -> Puzzle:
    evaluation = results.evaluation()
    errors = {
        evaluation.family_labels[family]: evaluation.score(family, model)["rmse"]
        for family, model in evaluation.representatives.items()
    }
    ranked = sorted(errors, key=lambda label: errors[label])
    return Puzzle(
        clue=scores.mean_yields(evaluation),
        prompt=f"Which predicts single {evaluation.terms.regions} best?",
        choices=tuple(errors),
        right=ranked[0],
        answer=f"The typical errors (RMSE, t/ha) are: {listed(f'{label} {errors[label]:.2f}' for label in ranked)}.",
        proof=scores.leaderboard(evaluation),
    )


def ranges(results: LessonResults) -> Puzzle:
    evaluation, dataset = results.evaluation(), results.dataset
    model = evaluation.recommended
    coverage = evaluation.score(*model)["coverage"]
    if isnan(coverage):
        raise DataError(coverage_finding(evaluation))
    region = evaluation.of(*model)["region"].mode().iloc[0]
    return Puzzle(
        clue=training.splits(evaluation, "year", dataset.names),
        prompt=f"How many harvests fell inside their {evaluation.level:.0%} range?",
        choices=tuple(COVERAGE),
        right=band_of(coverage, COVERAGE),
        answer=f"{coverage_finding(evaluation)} The chart shows {dataset.names[region]}.",
        proof=scores.county_history(dataset, evaluation, model, region),
    )


def flattering_test(results: LessonResults) -> Puzzle:
    tests = results.two_tests()
    disguised = tests.predictions.assign(test=tests.predictions["test"].map(DISGUISES))
    return Puzzle(
        clue=scores.two_tests(disguised),
        prompt="Which test held out rows at random?",
        choices=tuple(DISGUISES.values()),
        right=DISGUISES[TESTS["random_rows"]],
        answer=flattery_finding(tests),
        proof=scores.two_tests(tests.predictions),
    )


def front(results: LessonResults) -> Puzzle:
    selection = results.selection()
    errors = selection.front.set_index("n_features")["later_rmse"]
    size = int(errors.index[errors <= (1 + NEARLY_AS_GOOD) * errors.min()].min())
    labels = selection.members.loc[selection.members["n_features"] == size, "label"]
    later = year_span(*selection.later_years)
    return Puzzle(
        clue=features.pareto_front(selection.sizes.drop(columns="later_r2")),
        prompt=f"The fewest features that come within {NEARLY_AS_GOOD:.0%} of the front's least error in later years:",
        choices=tuple(map(str, errors.index)),
        right=str(size),
        answer=(
            f"In {later}, the error with {counted(size, 'feature')} is {errors[size]:.2f} t/ha, and the front's least "
            f"is {errors.min():.2f}, with {errors.idxmin()}. The subset: {'; '.join(labels)}."
        ),
        proof=features.pareto_front(selection.sizes, size, selection.members),
        remarks={str(count): f"That point misses by {number(error, unit='t/ha')}." for count, error in errors.items()},
    )
