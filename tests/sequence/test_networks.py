"""The layers against their textbook forms, and the promises of training. All share one compiled shape."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from tiller.core.errors import DataError
from tiller.core.models.sequence import training
from tiller.core.models.sequence.design import LAYERS, NETWORKS, Hyperparameters, Swarm, Training
from tiller.core.models.sequence.layers import Convolution, Recurrent, Width, Wiring, exactly
from tiller.core.models.sequence.learning import fine_tune, learn
from tiller.core.models.sequence.lessons import Lesson
from tiller.core.models.sequence.swarm import best_of, search, validation_error

HYPER = Hyperparameters(width=7, epochs=40, rate=0.01)


@pytest.fixture(scope="module")
def lesson(panel):
    return Lesson.of(panel, "A", ["B", "C"], 2008, Training())


@pytest.fixture(scope="module")
def pretrained(lesson):
    return learn("pcla", HYPER, Training(), lesson.borrowed, seed=0)


@pytest.mark.parametrize(("activation", "squash"), [("tanh", np.tanh), ("relu", lambda x: np.maximum(x, 0))])
def test_the_lstm_is_the_standard_cell_whatever_its_padding(activation, squash):
    x = np.random.default_rng(1).normal(size=(3, 5, 2)).astype(np.float32)
    plain, padded = (Recurrent(np.random.default_rng(0), exactly(2), Width(3, room), 4) for room in (3, 8))
    state = cell = np.zeros((5, 3))
    for year in x:
        enter, forget, candidate, leave = np.split(
            year @ plain.from_input + state @ plain.from_state + plain.bias, 4, 1
        )
        cell = expit(forget) * cell + expit(enter) * squash(candidate)
        state = expit(leave) * squash(cell)
    found = jax.jit(Recurrent.__call__)(padded, x, Wiring.of(activation, 3, 3))
    assert_allclose(np.asarray(found)[-1], np.pad(state, ((0, 0), (0, 5))), atol=1e-6)


# The bins are those of PyTorch's AdaptiveMaxPool1d(3) over 4 to 7 places.
@pytest.mark.parametrize(
    ("kernel", "bins"),
    [
        (2, [(0, 2), (1, 3), (2, 4)]),
        (3, [(0, 2), (1, 4), (3, 5)]),
        (4, [(0, 2), (2, 4), (4, 6)]),
        (5, [(0, 3), (2, 5), (4, 7)]),
    ],
)
def test_a_convolution_block_matches_numpy(kernel, bins):
    x = np.random.default_rng(1).normal(size=(3, 6, 1)).astype(np.float32)
    block = Convolution(np.random.default_rng(0), exactly(1), exactly(1), kernel)
    full = np.array([np.convolve(window, block.weights[0, :kernel]) for window in x[..., 0].T])
    normed = np.maximum((full - full[:4].mean()) / np.sqrt(full[:4].var() + 1e-5), 0)
    share = np.array([0.25] * 4 + [0] * 2, np.float32)  # the last two windows must have no say in the moments
    found, _ = jax.jit(Convolution.__call__)(block, x, Wiring.of("tanh", kernel, 3), share, True)
    assert_allclose(np.asarray(found)[..., 0], [normed[:, start:end].max(axis=1) for start, end in bins], atol=1e-5)


def test_padding_stays_zero_through_training(pretrained):
    lstm = pretrained.network.first[1]
    assert lstm.from_state[: HYPER.width].any() and not lstm.from_state[HYPER.width :].any()
    assert np.count_nonzero(pretrained.network.head.weights) == 8


@pytest.mark.parametrize("thawed", [1, 2, 3, 4])
def test_frozen_layers_do_not_move(lesson, pretrained, thawed):
    rates = training.unfreezing_rates(0.01, 20)[: 5 * thawed]
    after = training.train(pretrained.network, pretrained.wiring, lesson.own, None, rates, 0, np.random.default_rng(0))
    for place, layer in enumerate(LAYERS):
        old, new = (jax.tree.leaves(getattr(network, layer)) for network in (pretrained.network, after.network))
        same = [np.array_equal(a, b) for a, b in zip(old, new, strict=True)]
        assert all(same) == (place >= thawed), layer


@pytest.mark.parametrize("model", NETWORKS)
def test_every_network_learns_and_its_attention_sums_to_one(lesson, model):
    learnt = learn(NETWORKS[model].architecture, HYPER.changed(epochs=150), Training(input_noise=0), lesson.own, seed=0)
    assert learnt.curve["training"].iloc[-1] < 0.6 * learnt.curve["training"].iloc[0]
    _, attention = learnt.predict(lesson.asked)
    assert attention.shape == (6, 3) and attention.min() >= 0
    assert_allclose(attention.sum(axis=1), 1, atol=1e-6)


def test_a_seed_reproduces_a_result_and_watching_changes_nothing(lesson):
    first, again, other = (
        lesson.teach("pcla", HYPER, seed, watch=watch).predict(lesson.asked)[0]
        for seed, watch in ((3, False), (3, True), (4, False))
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_diverging_loss_gets_a_message_and_does_not_stop_a_swarm(lesson):
    wild = HYPER.changed(rate=1e4, activation="relu")
    with pytest.raises(DataError, match=r"diverged.*lower learning rate"):
        lesson.teach("pcla", wild, seed=0)
    assert np.isnan(validation_error(lesson, "pcla", 0, wild))


def test_the_swarm_finds_a_known_minimum_within_the_published_ranges():
    def bowl(hyper):
        return np.nan if hyper.kernel == 5 else abs(hyper.width - 40) / 88 + abs(np.log10(hyper.rate) + 3) / 2

    previews = []
    trials = search(bowl, Swarm(), 0, lambda fraction, message, preview: previews.append(len(preview)))
    assert previews == list(range(12, 97, 12))
    assert bowl(best_of(trials)) < 0.05
    ranges = {"rate": (0.0001, 0.01), "width": (8, 96), "kernel": (2, 5), "epochs": (300, 900)}
    assert all(trials[name].between(*ends).all() for name, ends in ranges.items())
    assert trials.equals(search(bowl, Swarm(), 0))


def test_a_region_with_no_window_keeps_the_pretrained_network(lesson, pretrained):
    no_windows = lesson.asked.where(np.array([], int)).examples()
    assert fine_tune(pretrained, HYPER, Training(), no_windows, seed=0) is pretrained
