"""Adam on the mean absolute error, with a whole training compiled into one call.

Every array has a fixed shape, whatever the number of windows or epochs, so an architecture compiles once for each
padded width. An epoch is one update: on all the windows, or on `BATCH` of them in turn where there are more.
"""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from ...errors import DataError
from .design import LAYERS, MOST_EPOCHS
from .layers import Wiring
from .networks import Network
from .windows import Examples

BATCH = 24
WATCHED = 4  # the first held-out windows ride along in each batch, with no weight, to draw the validation curve
PREDICTED_AT_ONCE = 64
DIVERGED = 10  # times the loss of the first epoch
LEAST_FIRST_LOSS = 0.1  # a first batch that happens to be easy is no measure of divergence
LAST_EPOCHS = 10  # whose median is the final loss

ADAM = optax.scale_by_adam()
# On programs this small, the higher levels of optimisation only lengthen the compile.
_compiled = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 1})


class DivergedError(DataError):
    """The loss grew instead of falling."""


@dataclass(frozen=True)
class Trained:
    network: Network
    training_loss: np.ndarray
    validation_loss: np.ndarray
    """Both hold the mean absolute error before each epoch's update. This one is NaN if no windows were watched."""


def steady_rates(rate: float, epochs: int) -> np.ndarray:
    """(epoch, layer): every layer learns throughout."""
    return np.full((epochs, len(LAYERS)), rate)


def unfreezing_epochs(epochs: int) -> np.ndarray:
    """The epoch, counted from 0, in which each of `LAYERS` starts to learn."""
    return np.arange(len(LAYERS)) * epochs // len(LAYERS)


def unfreezing_rates(rate: float, epochs: int) -> np.ndarray:
    """(epoch, layer): the output learns first, and one more layer joins at each quarter."""
    return rate * (np.arange(epochs)[:, None] >= unfreezing_epochs(epochs))


def train(
    network: Network,
    wiring: Wiring,
    examples: Examples,
    watched: Examples | None,
    rates: np.ndarray,
    input_noise: float,
    rng: np.random.Generator,
) -> Trained:
    """Train for as many epochs as `rates` has rows. A layer is frozen while its rate is zero."""
    epochs = len(rates)
    size = min(len(examples.targets), BATCH)
    inputs = np.zeros((MOST_EPOCHS, BATCH + WATCHED, *examples.inputs.shape[1:]), np.float32)
    targets = np.zeros(inputs.shape[:2], np.float32)

    batches = np.resize(rng.permutation(len(examples.targets)), (epochs, size))
    inputs[:epochs, :size] = examples.inputs[batches]
    targets[:epochs, :size] = examples.targets[batches]
    if input_noise:
        inputs[:epochs, :size] += input_noise * rng.standard_normal((epochs, size, *inputs.shape[2:]), np.float32)

    seen = 0
    if watched is not None:
        seen = min(len(watched.targets), WATCHED)
        inputs[:epochs, BATCH : BATCH + seen] = watched.inputs[:seen]
        targets[:epochs, BATCH : BATCH + seen] = watched.targets[:seen]

    share = np.where(np.arange(BATCH + WATCHED) < size, 1 / size, 0).astype(np.float32)
    all_rates = np.pad(rates, ((0, MOST_EPOCHS - epochs), (0, 0))).astype(np.float32)

    network, errors = jax.device_get(_loop(network, wiring, inputs, targets, share, all_rates, epochs))
    loss = errors[:epochs, :size].mean(axis=1)
    _check_converged(loss, rates.max())
    validation = errors[:epochs, BATCH : BATCH + seen].mean(axis=1) if seen else np.full(epochs, np.nan)
    return Trained(network, loss, validation)


def _check_converged(loss: np.ndarray, rate: float) -> None:
    final = np.median(loss[-LAST_EPOCHS:])
    limit = DIVERGED * max(loss[0], LEAST_FIRST_LOSS)
    if not final <= limit:  # as is so for NaN
        end = f"{loss[-1]:.3g}" if np.isfinite(loss[-1]) else "no finite number"
        raise DivergedError(
            f"Training diverged: the loss went from {loss[0]:.3g} to {end} in {len(loss)} epochs at a learning "
            f"rate of {rate:g}. Choose a lower learning rate, such as 0.001."
        )


@_compiled
def _loop(
    network: Network, wiring: Wiring, inputs: Array, targets: Array, share: Array, rates: Array, epochs: int
) -> tuple[Network, Array]:
    def epoch(number: Array, state: tuple[Network, optax.OptState, Array]) -> tuple[Network, optax.OptState, Array]:
        network, moments, errors = state
        rate = dict(zip(LAYERS, jnp.unstack(rates[number]), strict=True))

        def loss(network: Network) -> tuple[Array, tuple[Array, Network]]:
            run = network(inputs[number].swapaxes(0, 1), wiring, share, {layer: rate[layer] > 0 for layer in LAYERS})
            error = jnp.abs(run.output - targets[number])
            return error @ share, (error, run.network)

        gradient, (error, network) = jax.grad(loss, has_aux=True)(network)
        steps, moments = ADAM.update(gradient, moments)
        network = jax.tree.map_with_path(lambda path, old, step: old - rate[path[0].name] * step, network, steps)
        return network, moments, errors.at[number].set(error)

    network, _, errors = jax.lax.fori_loop(0, epochs, epoch, (network, ADAM.init(network), jnp.zeros_like(targets)))
    return network, errors


@_compiled
def _forward(network: Network, wiring: Wiring, inputs: Array) -> tuple[Array, Array]:
    run = network(inputs.swapaxes(0, 1), wiring, jnp.zeros(len(inputs)), dict.fromkeys(LAYERS, False))
    return run.output, run.attention.T


def predict(network: Network, wiring: Wiring, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The output for each window, and its attention (window, year)."""
    count = len(inputs)
    spare = -count % PREDICTED_AT_ONCE
    padded = np.pad(inputs.astype(np.float32), ((0, spare), (0, 0), (0, 0)))
    batches = padded.reshape(-1, PREDICTED_AT_ONCE, *inputs.shape[1:])
    outputs, attentions = zip(*(_forward(network, wiring, batch) for batch in batches), strict=True)
    return np.concatenate(outputs)[:count].astype(float), np.concatenate(attentions)[:count].astype(float)
