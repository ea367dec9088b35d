"""The layers that the networks are made of. Arrays run (year of the window, window, channel).

Compiling costs more than training, so one compiled program serves many hyperparameters. The kernel and the
activation are data (`Wiring`), and a layer is padded to a common width with units whose weights are all zero. Such a
unit puts out zero and gets a zero gradient, so it stays zero and changes no result.
"""

from functools import reduce
from math import ceil, sqrt
from typing import Any, NamedTuple, Self, TypeAlias

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from .design import LARGEST_KERNEL

NORM_MOMENTUM = 0.1
NORM_EPSILON = 1e-5

Weights: TypeAlias = Any  # a NumPy array, so that making a layer compiles nothing; a JAX array while it runs


class Width(NamedTuple):
    """How many units a layer has, and how many it has room for."""

    used: int
    room: int

    def halved(self) -> "Width":
        return Width(ceil(self.used / 2), ceil(self.room / 2))


def exactly(count: int) -> Width:
    return Width(count, count)


def random_weights(rng: np.random.Generator, fan_in: int, *axes: Width) -> np.ndarray:
    """Weights uniform within ±1/√fan_in, and zero in the padding."""
    weights = np.zeros([axis.room for axis in axes], np.float32)
    used = [axis.used for axis in axes]
    weights[tuple(map(slice, used))] = rng.uniform(-1, 1, used) / sqrt(fan_in)
    return weights


class Wiring(NamedTuple):
    """The activation and the kernel, as arrays whose shapes depend on neither."""

    relu: ArrayLike
    taps: Weights
    """(place, year × tap): 1 where a year, through a tap, adds to a place of the fully padded convolution."""
    places: Weights
    """(place, 1, 1): 1 for the `years + kernel − 1` places in use."""
    bins: Weights
    """(slot, year, place): the places that adaptive pooling chooses among, to come back to one value a year."""

    @classmethod
    def of(cls, activation: str, kernel: int, years: int) -> Self:
        place = np.arange(years + LARGEST_KERNEL - 1)
        year, tap = np.divmod(np.arange(years * LARGEST_KERNEL), LARGEST_KERNEL)
        taps = (place[:, None] == year + tap) & (tap < kernel)
        slots = max(len(span) for k in range(2, LARGEST_KERNEL + 1) for span in _pooling_bins(years, k))
        bins = np.zeros((slots, years, len(place)), np.float32)
        for pooled, span in enumerate(_pooling_bins(years, kernel)):
            bins[range(len(span)), pooled, span] = 1
        places = taps.any(axis=1)[:, None, None]
        return cls(np.bool_(activation == "relu"), taps.astype(np.float32), places.astype(np.float32), bins)

    def activate(self, x: Array) -> Array:
        return jnp.where(self.relu, jax.nn.relu(x), jnp.tanh(x))


def _pooling_bins(years: int, kernel: int) -> list[range]:
    places = years + kernel - 1
    return [range(i * places // years, ceil((i + 1) * places / years)) for i in range(years)]


def _times(x: Array, weights: Array) -> Array:
    """`x @ weights` as one plain matrix product, which compiles to the fastest code."""
    return (x.reshape(-1, x.shape[-1]) @ weights).reshape(*x.shape[:-1], -1)


class Recurrent(eqx.Module):
    """A plain recurrent layer (equation 2 of the paper), or with four gates the standard LSTM."""

    from_input: Weights
    from_state: Weights
    bias: Weights
    gates: int = eqx.field(static=True)

    def __init__(self, rng: np.random.Generator, inputs: Width, units: Width, gates: int) -> None:
        self.gates = gates
        self.from_input = random_weights(rng, units.used, inputs, exactly(gates), units).reshape(inputs.room, -1)
        self.from_state = random_weights(rng, units.used, units, exactly(gates), units).reshape(units.room, -1)
        self.bias = random_weights(rng, units.used, exactly(gates), units).ravel()

    def __call__(self, x: Array, wiring: Wiring) -> Array:
        states: list[Array] = []
        cell: ArrayLike = 0.0
        for drive in jnp.unstack(_times(x, self.from_input) + self.bias):
            if states:
                drive += states[-1] @ self.from_state
            if self.gates == 1:
                states.append(wiring.activate(drive))
                continue
            enter, forget, candidate, leave = jnp.split(drive, 4, axis=-1)
            cell = jax.nn.sigmoid(forget) * cell + jax.nn.sigmoid(enter) * wiring.activate(candidate)
            states.append(jax.nn.sigmoid(leave) * wiring.activate(cell))
        return jnp.stack(states)


class Convolution(eqx.Module):
    """Conv1d over the years, batch norm, ReLU and adaptive max pooling back to one value a year."""

    weights: Weights
    scale: Weights
    shift: Weights
    mean: Weights
    variance: Weights

    def __init__(self, rng: np.random.Generator, inputs: Width, channels: Width, kernel: int) -> None:
        taps = Width(kernel, LARGEST_KERNEL)
        self.weights = random_weights(rng, inputs.used * kernel, inputs, taps, channels).reshape(inputs.room, -1)
        self.scale, self.variance = np.ones((2, channels.room), np.float32)
        self.shift, self.mean = np.zeros((2, channels.room), np.float32)

    def __call__(self, x: Array, wiring: Wiring, share: Array, learning: ArrayLike) -> tuple[Array, Self]:
        """The output, and this layer with its running moments brought up to date.

        `share` is each window's weight in the batch's moments. A layer that is not `learning` uses its running ones.
        """
        y = self._convolved(x, wiring)
        weight = (wiring.places[:, 0] * share).ravel() / wiring.places.sum()
        running_mean, running_variance = jax.lax.stop_gradient((self.mean, self.variance))
        mean = jnp.where(learning, weight @ y, running_mean)
        variance = jnp.where(learning, weight @ (y - mean) ** 2, running_variance)
        normalised = (y - mean) * (jax.lax.rsqrt(variance + NORM_EPSILON) * self.scale) + self.shift
        pooled = _max_pooled(jax.nn.relu(normalised), wiring)
        moments = (
            self.mean + NORM_MOMENTUM * (mean - self.mean),
            self.variance + NORM_MOMENTUM * (variance - self.variance),
        )
        return pooled, eqx.tree_at(lambda layer: (layer.mean, layer.variance), self, moments)

    def _convolved(self, x: Array, wiring: Wiring) -> Array:
        """(place × window, channel)."""
        years, windows, _ = x.shape
        by_tap = _times(x, self.weights).reshape(years, windows, LARGEST_KERNEL, -1).swapaxes(1, 2)
        by_place = wiring.taps @ by_tap.reshape(years * LARGEST_KERNEL, -1)
        return by_place.reshape(-1, len(self.scale))


def _max_pooled(y: Array, wiring: Wiring) -> Array:
    """From (place × window, channel) to (year, window, channel). An empty slot gives 0, so `y` must not be negative."""
    slots, years, places = wiring.bins.shape
    choices = wiring.bins.reshape(-1, places) @ y.reshape(places, -1)
    by_slot = choices.reshape(slots, years, -1, y.shape[-1])
    return reduce(jnp.maximum, jnp.unstack(by_slot))


class DotAttention(eqx.Module):
    """Scaled dot-product attention (equation 10), with the last year's state as the query."""

    query: Weights

    def __init__(self, rng: np.random.Generator, units: Width) -> None:
        # 1/√d of the equation is folded into these weights.
        self.query = random_weights(rng, units.used**2, units, units)

    def __call__(self, states: Array) -> Array:
        query = states[-1] @ self.query
        scores = (states * query).sum(axis=-1)
        return jax.nn.softmax(scores, axis=0)


class LayeredAttention(eqx.Module):
    """Two dense layers score each year of the joined convolution and LSTM outputs."""

    hidden: Weights
    bias: Weights
    score: Weights

    def __init__(self, rng: np.random.Generator, units: Width) -> None:
        self.hidden = random_weights(rng, 2 * units.used, exactly(2), units, units).reshape(-1, units.room)
        self.bias = random_weights(rng, 2 * units.used, units)
        self.score = random_weights(rng, units.used, units, exactly(1))

    def __call__(self, states: Array) -> Array:
        hidden = jnp.tanh(_times(states, self.hidden) + self.bias)
        scores = _times(hidden, self.score)[..., 0]
        return jax.nn.softmax(scores, axis=0)


class Head(eqx.Module):
    """The linear output. It starts at zero, so an untrained network predicts no departure."""

    weights: Weights
    bias: Weights

    def __init__(self, inputs: int) -> None:
        self.weights = np.zeros(inputs, np.float32)
        self.bias = np.zeros((), np.float32)

    def __call__(self, x: Array) -> Array:
        return x @ self.weights + self.bias
