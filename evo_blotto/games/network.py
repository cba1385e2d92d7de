"""This feed-forward network runs for many individuals at once.

Its weights are one flat vector: layer by layer, neuron by neuron, a weight for each input and then
the bias.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import inlined

ONE = np.float32(1)


class Networks(NamedTuple):
    """These networks have one shape. The last axis is the lane, with a network in each."""

    layers: Array
    #: Whether the activation is tanh. If not, it is a clip to [-1, 1].
    smooth: bool
    #: Whether the outputs are left as sums, for choices that a clip would turn into ties.
    raw: bool
    weights: Array
    #: A row for each neuron: the inputs first, and the outputs last.
    values: Array


def weight_count(layers: Sequence[int]) -> int:
    return sum((inputs + 1) * neurons for inputs, neurons in pairwise(layers))


def networks(layers: Sequence[int], activation: str, lanes: int, raw: bool = False) -> Networks:
    weights = np.zeros((weight_count(layers), lanes), np.float32)
    values = np.zeros((sum(layers), lanes), np.float32)
    return Networks(np.array(layers), activation == "tanh", raw, weights, values)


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
            if nets.smooth:
                for lane in range(lanes):
                    total[lane] = math.tanh(total[lane])
            else:
                for lane in range(lanes):
                    total[lane] = min(max(total[lane], -ONE), ONE)
        first += inputs
