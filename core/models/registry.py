"""Every model, in the one table that menus, commands and tests loop over. No learner is imported until it is built."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

from .sequence.availability import check_networks

Kind = Literal["baseline", "simulator", "panel", "network", "learner", "ensemble"]


@dataclass(frozen=True)
class Model:
    label: str
    kind: Kind
    """A learner is a plain regressor that gets prepared columns, and an ensemble weights the run's learners. The other
    kinds take the feature table as it is: `region`, `year` and the features."""
    factory: str | Callable[[int], Any]
    """A function from a seed to an unfitted estimator. Ours are named, as "module.function" in this package."""
    summary: str
    grid: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """The values that grid tuning tries. Bayesian tuning searches between the smallest and the largest."""
    keys: tuple[Literal["region", "year"], ...] = ()
    """What a learner's `fit` takes of each row after its inputs and target."""

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.factory, str)

    def build(self, seed: int = 0) -> Any:
        if callable(self.factory):
            return self.factory(seed)
        if self.kind == "network":
            check_networks()
        module, _, function = self.factory.rpartition(".")
        return getattr(import_module(f".{module}", __package__), function)(seed)


_FOREST = {"min_samples_leaf": (1, 4, 12), "max_features": (0.15, 0.6)}
_BOOSTING = {"learning_rate": (0.01, 0.04, 0.15), "max_depth": (2, 5)}

# fmt: off
MODELS = {
    "region_mean": Model("Regional average", "baseline", "baselines.region_mean", "Each region's mean yield so far."),
    "trend": Model(
        "Regional average + trend", "baseline", "baselines.trend", "Each region's mean plus one shared straight line."),
    "recent_mean": Model(
        "Five-year average", "baseline", "baselines.recent_mean", "The mean of each region's last five yields."),
    "year_mean": Model(
        "Same year elsewhere", "baseline", "baselines.year_mean",
        "The region's usual yield, plus how that year turned out in the training regions."),
    "raw": Model("Raw yield", "simulator", "baselines.raw", "The modelled yield at trade moisture, as it is."),
    "corrected": Model(
        "Corrected yield", "simulator", "baselines.corrected",
        "The modelled yield, rescaled and corrected for each region's bias and for the trend."),
    "auto": Model(
        "Auto", "panel", "auto.auto",
        "Recommended. Each region's level, plus a curve for each feature as far as held-out years bear it out."),
    "abroad": Model(
        "Other countries", "panel", "auto.abroad",
        "Each region's level, plus the effects of weather that other countries' earlier years show."),
    "linear": Model("Linear regression", "learner", "learners.linear", "Least squares, with no penalty."),
    "lasso": Model(
        "Lasso", "learner", "learners.lasso", "A linear model that drops weak features.",
        {"alpha": (0.0005, 0.003, 0.02, 0.1)}),
    "ridge": Model(
        "Ridge", "learner", "learners.ridge", "A linear model that shrinks every effect.",
        {"alpha": (0.1, 1.0, 10.0, 100.0, 1000.0)}),
    "mixed": Model(
        "Mixed model", "learner", "mixed.mixed", "A linear model with a random effect for each region.",
        keys=("region",)),
    "svr": Model(
        "Support vectors", "learner", "learners.svr", "Support vector regression with a Gaussian kernel.",
        {"C": (0.1, 1.0, 10.0), "epsilon": (0.05, 0.3)}),
    "tree": Model(
        "Decision tree", "learner", "learners.tree", "One tree of yes-or-no questions.",
        {"max_depth": (2, 4, 10), "min_samples_leaf": (2, 15)}),
    "forest": Model("Random forest", "learner", "learners.forest", "Many trees, each on resampled rows.", _FOREST),
    "extra_trees": Model("Extra trees", "learner", "learners.extra_trees", "Many trees with random cuts.", _FOREST),
    "boosting": Model(
        "Gradient boosting", "learner", "learners.boosting", "Small trees, each mending the last.", _BOOSTING),
    "xgboost": Model("XGBoost", "learner", "learners.xgboost", "Penalised gradient boosting.", _BOOSTING),
    "lightgbm": Model("LightGBM", "learner", "learners.lightgbm", "Gradient boosting on binned features.", _BOOSTING),
    "stack": Model(
        "LightGBM + network stack", "learner", "stack.stack",
        "A small neural network that sees the features and LightGBM's prediction.", {"l2": (0.01, 0.05)},
        keys=("year",)),
    "equal_weights": Model(
        "Equal-weight ensemble", "ensemble", "ensembles.equal", "The mean of the chosen learners."),
    "optimal_weights": Model(
        "Optimised ensemble", "ensemble", "ensembles.least_squares",
        "The chosen learners, weighted for the least squared error in earlier predictions."),
    "mae_weights": Model(
        "Optimised ensemble (MAE)", "ensemble", "ensembles.least_absolute",
        "The chosen learners, weighted for the least absolute error in earlier predictions."),
    "rnn": Model("RNN", "network", "sequence.estimators.rnn", "A plain recurrent network over three-year windows."),
    "lstm": Model("LSTM", "network", "sequence.estimators.lstm", "A recurrent network with a gated memory."),
    "lstm_attention": Model(
        "LSTM with attention", "network", "sequence.estimators.lstm_attention", "An LSTM that weights the years."),
    "pcla": Model(
        "PCLA", "network", "sequence.estimators.pcla", "Convolutions beside an LSTM, joined by attention."),
    "tpcla": Model(
        "TPCLA", "network", "sequence.estimators.tpcla", "PCLA trained on other regions first, then fine-tuned."),
}
# fmt: on

DEFAULT_MODELS = ("auto", "lasso", "ridge", "extra_trees", "lightgbm")
SAME_YEAR_BASELINE = "year_mean"
"""It runs only under a protocol that trains on other regions' harvests of a test year."""


def of_kind(*kinds: Kind) -> tuple[str, ...]:
    return tuple(name for name, model in MODELS.items() if model.kind in kinds)


def choosable() -> tuple[str, ...]:
    """The models that a user picks. The baselines and the crop model by itself always run."""
    return of_kind("panel", "learner", "ensemble", "network")


def label_of(model: str) -> str:
    """A model of the user's own goes by its name."""
    return MODELS[model].label if model in MODELS else model


ALL_BUT_NETWORKS = ("auto", *of_kind("learner", "ensemble"))
BASELINES = tuple(name for name in of_kind("baseline") if name != SAME_YEAR_BASELINE)
"""Those that run under every protocol."""
