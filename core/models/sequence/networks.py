"""RNN, LSTM, LSTM with attention, and the parallel CNN-LSTM with attention (PCLA). Fields are named as in `LAYERS`."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from .design import LARGEST_WIDTH, Architecture, Hyperparameters
from .layers import Convolution, DotAttention, Head, LayeredAttention, Recurrent, Width, Wiring, exactly

# Widths are padded up to one of these. Each costs a compile, and padding costs arithmetic.
ROOMS = (32, LARGEST_WIDTH)


class Pass(NamedTuple):
    """What one run through a network gives."""

    output: Array
    attention: Array
    """(year of the window, window). A network without attention reads its last state alone."""
    network: "Network"
    """The network with its batch-norm moments brought up to date."""


class RecurrentNetwork(eqx.Module):
    first: Recurrent
    attention: DotAttention | None
    head: Head

    def __init__(self, rng: np.random.Generator, inputs: Width, units: Width, architecture: Architecture) -> None:
        self.first = Recurrent(rng, inputs, units, gates=1 if architecture == "rnn" else 4)
        self.attention = DotAttention(rng, units) if architecture == "lstm_attention" else None
        self.head = Head(units.room)

    def __call__(self, x: Array, wiring: Wiring, share: Array, learning: Mapping[str, ArrayLike]) -> Pass:
        states = self.first(x, wiring)
        if self.attention is None:
            nothing = jnp.zeros(x.shape[:2])
            attention = nothing.at[-1].set(1)  # all of it on the last year
        else:
            attention = self.attention(states)
        return Pass(self.head(_context(states, attention)), attention, self)


class ParallelNetwork(eqx.Module):
    """Two convolution blocks beside two LSTM layers. The second of each is half as wide as the first."""

    first: tuple[Convolution, Recurrent]
    second: tuple[Convolution, Recurrent]
    attention: LayeredAttention
    head: Head

    def __init__(self, rng: np.random.Generator, inputs: Width, units: Width, kernel: int) -> None:
        half = units.halved()
        self.first = Convolution(rng, inputs, units, kernel), Recurrent(rng, inputs, units, gates=4)
        self.second = Convolution(rng, units, half, kernel), Recurrent(rng, units, half, gates=4)
        self.attention = LayeredAttention(rng, half)
        self.head = Head(2 * half.room)

    def __call__(self, x: Array, wiring: Wiring, share: Array, learning: Mapping[str, ArrayLike]) -> Pass:
        first_convolution, first_lstm = self.first
        second_convolution, second_lstm = self.second
        local, first = first_convolution(x, wiring, share, learning["first"])
        local, second = second_convolution(local, wiring, share, learning["second"])
        remembered = second_lstm(first_lstm(x, wiring), wiring)
        joined = jnp.concatenate([local, remembered], axis=-1)
        attention = self.attention(joined)
        updated = eqx.tree_at(lambda network: (network.first[0], network.second[0]), self, (first, second))
        return Pass(self.head(_context(joined, attention)), attention, updated)


Network = RecurrentNetwork | ParallelNetwork


def _context(states: Array, attention: Array) -> Array:
    """The sum of the years' states, each weighted by its attention."""
    return reduce(jnp.add, jnp.unstack(states * attention[..., None]))


def new_network(architecture: Architecture, inputs: int, hyper: Hyperparameters, rng: np.random.Generator) -> Network:
    units = Width(hyper.width, min(room for room in ROOMS if room >= hyper.width))
    if architecture == "pcla":
        return ParallelNetwork(rng, exactly(inputs), units, hyper.kernel)
    return RecurrentNetwork(rng, exactly(inputs), units, architecture)
