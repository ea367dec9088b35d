"""What a report says and shows, section by section. The figures and the sentences are those of the pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from ..crop.derive import regional_assumptions
from ..crop.suitability import uses_stored_output
from ..data.summary import summarise
from ..evaluation import explain, findings
from ..evaluation.moran import ALL_YEARS, moran_finding, shared_error_finding
from ..features import selection as pareto
from ..figures import dataset as dataset_figures
from ..figures import errors, features, score_maps, scores
from ..figures import explain as explain_figures
from ..figures.paper import ONE_COLUMN_MM, TWO_COLUMNS_MM
from ..figures.printed_charts import Figure
from ..figures.score_maps import SCORES
from ..scoring.splits import PROTOCOLS
from ..text import capitalised
from .study import Study

MAPPED_SCORES = ("skill", "r2", "willmott_d", "kge")
FAMILY_PANEL_PX = 420


@dataclass(frozen=True)
class Exhibit:
    """A figure, whose files are `figures/NAME.svg` and the like."""

    name: str
    figure: Figure
    caption: str
    width_mm: float = ONE_COLUMN_MM


@dataclass(frozen=True)
class Listing:
    """A table, whose file is `NAME.csv`."""

    name: str
    rows: pd.DataFrame
    caption: str
    headings: Mapping[str, str] = field(default_factory=dict)
    """The columns to print in the report. With none, the table is only a file."""


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str]
    exhibits: Sequence[Exhibit] = ()
    listings: Sequence[Listing] = ()


def sections_of(study: Study) -> list[Section]:
    return [part(study) for part in (_data, _pareto_front, _leaderboard, _families, _regions, _moran, _explanation)]


def _data(study: Study) -> Section:
    dataset, terms = study.dataset, study.dataset.terms
    summary = summarise(dataset)
    history = dataset_figures.yield_history(dataset, summary, None)
    exhibits = [Exhibit("yield-history", history, f"The mean yield of all {terms.regions}, and its trend.")]
    if dataset.has_places:
        means = dataset_figures.mean_yield_map(dataset, summary)
        exhibits.append(Exhibit("mean-yield-map", means, f"The mean yield of each {terms.region}."))
    if summary.coverage < 1:
        caption = "The yields on record. A blank cell has none."
        exhibits.append(Exhibit("coverage", dataset_figures.coverage(dataset), caption, TWO_COLUMNS_MM))
    listings = [
        Listing("yields_by_region", summary.regions, f"Each {terms.region}'s record, mean yield and trend."),
        Listing("features", study.evaluation.features, "The yield and the features of every harvest."),
        Listing("feature_catalogue", study.evaluation.catalogue, "Each feature's label, unit and group."),
    ]
    crop = study.settings.evaluation.features.crop
    if study.evaluation.engine and not uses_stored_output(dataset, crop):
        assumed = regional_assumptions(dataset, crop)
        listings.append(Listing("crop_assumptions", assumed, "What the built-in crop model assumed, and from where."))
    return Section("Data", [summary.finding, *dataset.notes], exhibits, listings)


def _pareto_front(study: Study) -> Section:
    title, selection = "Pareto front of the features", study.selection
    if selection is None:
        return Section(title, [study.why_no("selection")])
    labels = selection.members.groupby("n_features")["label"].agg("; ".join)
    front = selection.front.assign(labels=selection.front["n_features"].map(labels))
    headings = {
        "n_features": "Features",
        "score": "R² in the search",
        "later_r2": "R², later years",
        "later_rmse": "RMSE, later years (t/ha)",
        "labels": "Subset",
    }
    exhibits = [
        Exhibit(
            "pareto-front",
            features.pareto_front(selection.sizes, selection.chosen, selection.members),
            f"The best of {selection.tried:,} subsets at each size. The recommended size is shaded.",
            TWO_COLUMNS_MM,
        ),
        Exhibit(
            "feature-frequency",
            features.frequency_bars(selection),
            "How often each feature is on the front.",
            TWO_COLUMNS_MM,
        ),
        Exhibit(
            "screening",
            features.screening_bars(selection),
            "The features that screening ranked highest.",
            TWO_COLUMNS_MM,
        ),
    ]
    listings = [
        Listing("front", front, "The subsets that no smaller subset matches.", headings),
        Listing("screening", selection.screening, "Each feature's rank, and how far it came."),
    ]
    return Section(title, [pareto.finding(selection), *selection.notes], exhibits, listings)


def _leaderboard(study: Study) -> Section:
    result = study.evaluation
    protocol = PROTOCOLS[result.protocol]
    paragraphs = [
        findings.finding(result),
        findings.coverage_finding(result),
        f"Test: {protocol.label}. {protocol.summary}",
        *(f"{failure.label} could not be tested. {failure.reason}" for failure in result.failures.itertuples()),
        *result.notes,
    ]
    headings = {"label": "Model", "skill": "Skill", "skill_lower": "From", "skill_upper": "To"}
    headings |= {name: SCORES[name] for name in ("rmse", "mae", "bias", "r2")}
    headings |= {"r2_departures": "R² of departures", "coverage": "Share in interval"}
    listings = [
        Listing("metrics", result.metrics, "Held-out scores. From and To bound the skill at 90%.", headings),
        Listing("predictions", result.predictions, "Every model's held-out predictions and intervals, in t/ha."),
        Listing("years", result.years, "Every model's scores in each test year."),
        Listing("weights", result.weights, "The ensembles' weights in each split."),
        Listing("selected", result.selected, "The features that selection kept in each split."),
        Listing("tuned", result.tuned, "The values that tuning chose."),
        Listing("permutation_importance", result.importance, "The rise in RMSE when a feature is swapped."),
    ]
    caption = "Each model's skill against the best baseline, with its 90% interval."
    exhibit = Exhibit("leaderboard", scores.leaderboard(result), caption, TWO_COLUMNS_MM)
    return Section("Leaderboard", paragraphs, [exhibit], [listing for listing in listings if len(listing.rows)])


def _families(study: Study) -> Section:
    result, exhibits, listings = study.evaluation, [], []
    for family, model in result.representatives.items():
        chart = scores.one_to_one(result, (family, model), study.dataset.names, FAMILY_PANEL_PX)
        caption = f"Predicted against observed yields. {result.label(family, model)}."
        exhibits.append(Exhibit(f"one-to-one-{family}", chart, caption))
    exhibits.append(Exhibit("mean-yields", scores.mean_yields(result), "The mean yield in each test year."))
    exhibits.append(Exhibit("yearly-error", scores.yearly_error(result), "Each family's error in each test year."))
    gain = findings.hybrid_gain(result)
    if len(gain):
        caption = "Each learner's error without and with the crop model's outputs."
        exhibits.append(Exhibit("gain-by-learner", scores.gain_by_learner(result, gain), caption, TWO_COLUMNS_MM))
        headings = {"label": "Learner"}
        headings |= {f"{name}_rmse": f"{result.family_labels[name]}, RMSE (t/ha)" for name in ("ml", "hybrid")}
        headings |= {"change_pct": "Change (%)", "lower": "From (t/ha)", "upper": "To (t/ha)"}
        caption = "What the crop model adds. From and To bound the change in RMSE at 90%."
        listings.append(Listing("hybrid_gain", gain, caption, headings))
    return Section("The crop model, ML and their hybrid", [findings.family_finding(result)], exhibits, listings)


def _regions(study: Study) -> Section:
    result, region = study.evaluation, study.dataset.terms.region
    label, rows = result.label(*study.model), study.regional_scores.sort_values("name")
    exhibits = []
    for metric in MAPPED_SCORES if study.dataset.has_places else ():
        chart = score_maps.score_map(study.dataset, result, study.model, metric)
        exhibits.append(Exhibit(f"{metric.replace('_', '-')}-map", chart, f"{SCORES[metric]} in each {region}."))
    headings = {"name": capitalised(region), "n": "Test years"} | SCORES
    listings = [
        Listing("region_scores", rows, f"Held-out scores in each {region}. {label}.", headings),
        Listing("regions", result.regions, f"Every model's scores in each {region}."),
    ]
    beaten = int((rows["skill"] > 0).sum())
    opening = f"{label} has less error than the best baseline in {beaten:,} of {len(rows):,} {result.terms.regions}."
    return Section(f"Scores of each {region}", [opening, *findings.regional_caveats(rows)], exhibits, listings)


def _moran(study: Study) -> Section:
    title, pattern, dataset = "Moran's I of the residuals", study.moran, study.dataset
    if pattern is None:
        return Section(title, [study.why_no("moran")])
    terms, local = dataset.terms, pattern.of(ALL_YEARS)
    paragraphs, exhibits, headings = [moran_finding(pattern)], [], {}
    if dataset.has_places:
        caption = f"Each {terms.region}'s mean residual over the test years."
        exhibits.append(Exhibit("residual-map", score_maps.residual_map(dataset, local), caption))
    if not pattern.period(ALL_YEARS)["note"]:
        exhibits += [
            Exhibit("cluster-map", score_maps.cluster_map(dataset, local), "Local clusters of the mean residuals."),
            Exhibit("moran-scatter", errors.moran_scatter(pattern, ALL_YEARS), "Mean residuals against neighbours'."),
            Exhibit("moran-by-year", errors.moran_by_year(pattern), "Moran's I of each test year's residuals."),
        ]
        paragraphs.append(shared_error_finding(pattern))
        headings = {"year": "Year", "n": capitalised(terms.regions), "moran_i": "Moran's I", "z": "z", "p": "p"}
        headings["mean_residual"] = "Mean residual (t/ha)"
    caption = f"The mean residual of all {terms.regions} in each test year."
    exhibits.append(Exhibit("mean-error-by-year", errors.mean_error_by_year(pattern), caption, TWO_COLUMNS_MM))
    listings = [
        Listing("moran", pattern.periods, "Moran's I of the mean residuals (all), and of each year's.", headings),
        Listing("local_moran", pattern.regions, f"Each {terms.region}'s residual and local Moran's I."),
    ]
    return Section(title, paragraphs, exhibits, listings)


def _explanation(study: Study) -> Section:
    title, explanation, dataset = "What moves the predictions", study.explanation, study.dataset
    if explanation is None:
        return Section(title, [study.why_no("explanation")])
    exhibits = [
        Exhibit("importance", explain_figures.importance_bars(explanation), "The features' mean absolute SHAP value."),
        Exhibit("group-importance", explain_figures.group_importance(explanation), "The same for groups of features."),
        Exhibit("beeswarm", explain_figures.beeswarm(explanation), "Each prediction's SHAP values.", TWO_COLUMNS_MM),
    ]
    drivers = explanation.drivers()
    if dataset.has_places:
        caption = f"The measured feature that moves each {dataset.terms.region}'s predictions most."
        exhibits.append(Exhibit("main-drivers", explain_figures.driver_map(dataset, drivers), caption))
    listings = [
        Listing("importance", explanation.importance, "Each feature's mean absolute SHAP value, in t/ha."),
        Listing("contributions", explanation.long(), "Each feature's value and SHAP value in each prediction."),
        Listing("drivers", drivers, f"Each {dataset.terms.region}'s main driver."),
    ]
    return Section(
        title, [f"{explanation.label}. {explain.finding(explanation)}", *explanation.notes], exhibits, listings
    )
