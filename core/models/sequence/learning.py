"""From windows to a trained network: directly, or by pre-training on other regions and then fine-tuning."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import DataError
from . import training
from .design import LAYERS, Architecture, Hyperparameters, Training
from .layers import Wiring
from .networks import Network, new_network
from .windows import Examples, Windows


@dataclass(frozen=True)
class Learnt:
    network: Network
    wiring: Wiring
    curve: pd.DataFrame
    """`epoch` from 1, `training` and `validation` loss, and the layer that is `unfrozen` in that epoch, if any."""

    def predict(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        """Yields in t/ha, and attention (window, year)."""
        outputs, attention = training.predict(self.network, self.wiring, windows.inputs)
        return windows.yields_t_ha(outputs), attention


def learn(
    architecture: Architecture,
    hyper: Hyperparameters,
    recipe: Training,
    examples: Examples,
    seed: int,
    watched: Examples | None = None,
) -> Learnt:
    """Train a new network. `watched` windows only draw the validation curve."""
    if not len(examples.targets):
        raise DataError(
            f"No region has {recipe.window_years} training years in a row with yields that vary, so there is no "
            "window to learn from. Add years, or use a model that needs no windows."
        )
    rng = np.random.default_rng(seed)
    network = new_network(architecture, examples.inputs.shape[-1], hyper, rng)
    wiring = Wiring.of(hyper.activation, hyper.kernel, recipe.window_years)
    rates = training.steady_rates(hyper.rate, hyper.epochs)
    trained = training.train(network, wiring, examples, watched, rates, recipe.input_noise, rng)
    return Learnt(trained.network, wiring, _curve(trained, first_epoch=1))


def fine_tune(
    start: Learnt,
    hyper: Hyperparameters,
    recipe: Training,
    examples: Examples,
    seed: int,
    watched: Examples | None = None,
) -> Learnt:
    """Go on from a pre-trained network at a lower rate, unfreezing its layers one by one.

    With no window to learn from, the network stays as it is.
    """
    if not len(examples.targets):
        return start
    rates = training.unfreezing_rates(hyper.rate * recipe.fine_tuning_rate, recipe.fine_tuning_epochs)
    rng = np.random.default_rng([seed, 1])
    trained = training.train(start.network, start.wiring, examples, watched, rates, recipe.input_noise, rng)
    curve = _curve(trained, first_epoch=len(start.curve) + 1)
    curve.loc[training.unfreezing_epochs(len(rates)), "unfrozen"] = list(LAYERS.values())
    return Learnt(trained.network, start.wiring, pd.concat([start.curve, curve], ignore_index=True))


def _curve(trained: training.Trained, first_epoch: int) -> pd.DataFrame:
    epoch = first_epoch + np.arange(len(trained.training_loss))
    return pd.DataFrame(
        {"epoch": epoch, "training": trained.training_loss, "validation": trained.validation_loss, "unfrozen": ""}
    )
