"""One network serves Python, a user's compiled code, and the lanes of the built-in games."""

import pickle
from itertools import pairwise

import numba
import numpy as np
import pytest

from evo_blotto import InputError, Network, evolve, load
from evo_blotto.games import own
from evo_blotto.numerics import network_lanes

FUNCTIONS = {"tanh": np.tanh, "clip": lambda sums: sums.clip(-1, 1), "relu": lambda sums: sums.clip(0)}


def by_matrices(network, genome, values):
    for number, (inputs, neurons) in enumerate(pairwise(network.layers)):
        if number:
            values = FUNCTIONS[network.activation](values)
        layer, genome = np.split(genome, [(inputs + 1) * neurons])
        values = layer.reshape(neurons, -1) @ np.append(values, 1)
    assert not len(genome)
    return values


def drawn(network):
    return np.random.normal(size=network.size), np.random.normal(size=network.layers[0])


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("layers", [[3, 2], [0, 2, 1], [12, 20, 20, 3], [70, 5, 9, 6, 2]])
def test_forward_follows_the_layout_of_the_manual(layers, activation):
    network = Network(layers, activation)
    genome, inputs = drawn(network)
    expected = by_matrices(network, genome, inputs)
    assert network.forward(genome.tolist(), tuple(inputs)) == pytest.approx(expected, abs=1e-4)
    lanes = network_lanes.networks(network, 2)
    lanes.weights[:, 1], lanes.values[: layers[0], 1] = genome, inputs
    network_lanes.forward(lanes, 2)
    assert lanes.values[-layers[-1] :, 1] == pytest.approx(expected, abs=1e-3)


def test_an_input_that_is_no_number_is_not_hidden():
    network = Network([3, 4, 1])
    assert np.isnan(network.forward(np.ones(network.size), [np.nan, 0, 0])).all()


def test_tanh_is_close_everywhere():
    sums = np.concatenate([np.linspace(-10, 10, 2001), [-1e30, 1e30]])
    found = [Network([1, 1, 1]).forward([1, 0, 1, 0], [each])[0] for each in sums]
    assert found == pytest.approx(np.tanh(sums), abs=2e-6)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("layers", "activation"),
    [([3, 2], "tanh"), ([6, 20, 120, 3], "tanh"), ([2, 5, 7, 4, 1], "relu"), ([9, 6, 5], "clip")],
)
def test_compiled_code_gets_the_same_outputs(layers, activation, kind):
    network = pickle.loads(pickle.dumps(Network(layers, activation)))
    genome, inputs = drawn(network)
    expected = pytest.approx(by_matrices(network, genome, inputs), abs=1e-3)
    as_a_constant = numba.njit(lambda genome, inputs: network.forward(genome[: network.size], inputs))
    as_an_argument = numba.njit(lambda network, genome, inputs: network.forward(genome, inputs))
    assert as_a_constant(genome.astype(kind), tuple(inputs)) == expected
    assert as_an_argument(network, genome.astype(kind).repeat(2)[::2], inputs) == expected
    with pytest.raises(ValueError, match="weights"):
        as_a_constant(genome[1:].astype(kind), tuple(inputs))


@pytest.mark.parametrize("arguments", [([3],), ([3, 0, 1],), ([3, 1.5],), (7,), ([3, 1], "sigmoid")])
def test_a_wrong_shape_is_refused(arguments):
    with pytest.raises(InputError):
        Network(*arguments)


def test_a_wrong_genome_is_refused():
    with pytest.raises(InputError, match="4 weights"):
        Network([3, 1]).forward([1, 2, 3], [1, 2, 3])


def test_a_network_learns_to_guess_with_the_defaults():
    network = Network([1, 8, 1])

    def error(genome, points):
        return np.mean([abs(network.forward(genome, [x])[0] - abs(x)) for x in points])

    def play(first, second):
        points = np.random.uniform(-1, 1, 2)
        return np.sign(error(second, points) - error(first, points))

    toolbox = own.toolbox(own.Rules(genome=network, luck=1), play)
    run = evolve(toolbox, generations=150, seed=1, out="run", report=False, measure_budget=0)
    assert error(run.champion, np.linspace(-1, 1, 50)) < 0.1  # The best constant has 0.25.
    assert load("run").champion == load("run", toolbox).champion == run.champion


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({}, ("twins", "mirrored-es")),
        ({"algorithm": "ga"}, ("round-robin", "generational")),
        ({"evaluation": "sampled"}, ("sampled", "mirrored-es")),
        ({"algorithm": "cma-es"}, ("round-robin", "cma-es")),
    ],
)
def test_a_given_method_wins_over_a_networks_defaults(settings, parts):
    method = own.toolbox(own.Rules(Network([2, 1])), lambda *_: 0, **settings).method
    assert (method.evaluation.name, method.breeding.name) == parts
