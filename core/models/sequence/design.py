"""The five networks by name, and the settings that shape them. Quick to import: no JAX here."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ...runs.analysis import Options

Architecture = Literal["rnn", "lstm", "lstm_attention", "pcla"]

LARGEST_KERNEL = 5
LARGEST_WIDTH = 96
MOST_EPOCHS = 900

# A network's layers in the order in which fine-tuning unfreezes them: from the output back to the input.
LAYERS = {"head": "output", "attention": "attention", "second": "second layers", "first": "first layers"}


class Hyperparameters(Options):
    """What the particle swarm tunes."""

    rate: float = Field(default=0.001, gt=0)
    width: int = Field(default=16, ge=2, le=LARGEST_WIDTH)
    kernel: int = Field(default=3, ge=2, le=LARGEST_KERNEL)
    activation: Literal["tanh", "relu"] = "tanh"
    epochs: int = Field(default=200, ge=1, le=MOST_EPOCHS)


class Training(Options):
    """How windows are made and learnt from, the same for all five networks."""

    window_years: int = Field(default=3, ge=2, le=10)
    most_factors: int = Field(default=8, ge=1, le=32)
    """The factors that follow the yield most closely in the training years are the ones used."""
    detrend: bool = True
    """Work on departures from the local trend, and not on the values themselves."""
    input_noise: float = Field(default=0.15, ge=0, le=2)
    """Standard deviation of the noise added to training inputs, as a share of their range. It curbs overfitting."""
    trust: float = Field(default=0.5, gt=0, le=1)
    """The share of a network's departure that is added to the local trend. Short records make networks too sure."""
    fine_tuning_rate: float = Field(default=0.1, gt=0, le=1)
    """The rate of fine-tuning, as a share of the rate of pre-training."""
    fine_tuning_epochs: int = Field(default=80, ge=len(LAYERS), le=MOST_EPOCHS)


class Swarm(Options):
    particles: int = Field(default=12, ge=4, le=50)
    rounds: int = Field(default=8, ge=1, le=50)


@dataclass(frozen=True)
class Design:
    label: str
    architecture: Architecture
    published: Hyperparameters
    """Table 3 of the paper."""
    transfers: bool = False


NETWORKS = {
    "rnn": Design("RNN", "rnn", Hyperparameters(rate=0.00123, width=70, epochs=626)),
    "lstm": Design("LSTM", "lstm", Hyperparameters(rate=0.00572, width=94, epochs=417)),
    "lstm_attention": Design(
        "LSTM with attention", "lstm_attention", Hyperparameters(rate=0.00409, width=63, epochs=631)
    ),
    "pcla": Design("PCLA", "pcla", Hyperparameters(rate=0.0022, width=63, epochs=548)),
    "tpcla": Design(
        "TPCLA", "pcla", Hyperparameters(rate=0.00125, width=43, activation="relu", epochs=490), transfers=True
    ),
}
