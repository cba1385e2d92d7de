"""This module runs a network for many individuals at once, each in a lane of its own."""

from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import inlined
from evo_blotto.numerics.network import ACTIVATIONS, Network
from evo_blotto.numerics.network_kernel import CLIP, activated


class Networks(NamedTuple):
    """These networks have one shape. The last axis is the lane, with a network in each."""

    layers: Array
    activation: int
    #: Whether the outputs are left as sums. If not, they are activated as hidden neurons are.
    raw: bool
    weights: Array
    #: A row for each neuron: the inputs first, and the outputs last.
    values: Array


def networks(network: Network, lanes: int, raw: bool = True) -> Networks:
    weights = np.zeros((network.size, lanes), np.float32)
    values = np.zeros((sum(network.layers), lanes), np.float32)
    activation = ACTIVATIONS.index(network.activation)
    return Networks(np.array(network.layers), activation, raw, weights, values)


@inlined
def forward(nets: Networks, lanes: int) -> None:
    """Fill in `values` from its inputs, in that many lanes."""
    weights = nets.weights
    values = nets.values
    row = 0  # Of the neuron's first weight.
    first = 0  # The row of the layer's first input.
    for layer in range(1, len(nets.layers)):
        inputs = nets.layers[layer - 1]
        for neuron in range(nets.layers[layer]):
            total = values[first + inputs + neuron]
            bias = weights[row + inputs]
            for lane in range(lanes):
                total[lane] = bias[lane]
            # Four inputs a pass, since loading and storing the total is most of the work.
            for i in range(0, inputs - 3, 4):
                a = weights[row + i]
                b = weights[row + i + 1]
                c = weights[row + i + 2]
                d = weights[row + i + 3]
                p = values[first + i]
                q = values[first + i + 1]
                r = values[first + i + 2]
                s = values[first + i + 3]
                for lane in range(lanes):
                    total[lane] += (
                        a[lane] * p[lane]
                        + b[lane] * q[lane]
                        + (c[lane] * r[lane] + d[lane] * s[lane])
                    )
            for i in range(inputs // 4 * 4, inputs):
                a = weights[row + i]
                p = values[first + i]
                for lane in range(lanes):
                    total[lane] += a[lane] * p[lane]
            row += inputs + 1
            if nets.raw and layer == len(nets.layers) - 1:
                continue
            if nets.activation == CLIP:  # A loop of its own spares it the work of tanh.
                for lane in range(lanes):
                    total[lane] = activated(total[lane], CLIP)
                continue
            for lane in range(lanes):
                total[lane] = activated(total[lane], nets.activation)
        first += inputs
