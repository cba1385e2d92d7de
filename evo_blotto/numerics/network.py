"""One kind of feed-forward network serves every game.

Its weights are one flat genome: layer by layer, neuron by neuron, a weight for each input and then
the bias.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Kind, checked, choice, whole

#: The kernels know an activation by its place here. The next number stands for none.
ACTIVATIONS = ("tanh", "clip", "relu")
MOST_LAYERS = 100
#: Compiled code keeps a layer's values on the stack.
MOST_HIDDEN = 10_000


def _read_layers(given: Any) -> tuple[int, ...]:
    inputs, *hidden, outputs = given
    if len(hidden) > MOST_LAYERS:
        raise ValueError(given)
    ends = whole(0, 10**7).read(inputs), whole(1, 10**7).read(outputs)
    return (ends[0], *map(whole(1, MOST_HIDDEN).read, hidden), ends[1])


LAYERS = Kind(
    f"the numbers of inputs, of neurons in each hidden layer (up to {MOST_HIDDEN:,}) and of "
    "outputs, as in [12, 20, 3]",
    _read_layers,
)


@dataclass(frozen=True)
class Network:
    """This is the shape of a network, whose weights are a genome.

    Args:
        layers: The numbers of inputs, of neurons in each hidden layer, and of outputs.
        activation: That of the hidden neurons: "tanh", "clip" to ±1, or "relu".
    """

    layers: Sequence[int]
    activation: str = "tanh"

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", checked("layers", self.layers, LAYERS))
        activation = checked("activation", self.activation, choice(ACTIVATIONS))
        object.__setattr__(self, "activation", activation)

    @cached_property
    def size(self) -> int:
        """This is the number of its weights, with the biases."""
        return sum((inputs + 1) * neurons for inputs, neurons in pairwise(self.layers))

    def spreads(self) -> list[float]:
        """Return how far from 0 each weight starts, so that every neuron's sum has a like spread.

        This is LeCun's uniform initialisation. Evolution measures a weight's steps by it too.
        """
        spreads = []
        for inputs, neurons in pairwise(self.layers):
            spreads += [math.sqrt(3 / max(1, inputs))] * ((inputs + 1) * neurons)
        return spreads

    def forward(self, genome: Any, inputs: Any) -> Array:
        """Return the outputs, which are plain sums. It can be called inside `@numba.njit` too.

        Args:
            genome: The weights. An array of float32 is computed in single precision, and faster.
            inputs: A number for each input.
        """
        from evo_blotto.numerics.network_kernel import forward_in_python

        is_single = getattr(genome, "dtype", None) == np.float32
        weights = np.ascontiguousarray(genome, np.float32 if is_single else float)
        values = np.ascontiguousarray(inputs, weights.dtype)
        if weights.shape != (self.size,) or values.shape != (self.layers[0],):
            raise InputError(
                f"this network takes {self.size:,} weights and {self.layers[0]:,} inputs, "
                f"and got the shapes {weights.shape} and {values.shape}"
            )
        return forward_in_python(self._for_the_kernel, weights, values)

    @cached_property
    def _for_the_kernel(self) -> tuple[tuple[int, int, int, int], ...]:
        """Return each layer's start in the genome, its inputs, its neurons and its activation."""
        layers = []
        start = 0
        for number, (inputs, neurons) in enumerate(pairwise(self.layers), 2):
            is_last = number == len(self.layers)
            activation = len(ACTIVATIONS) if is_last else ACTIVATIONS.index(self.activation)
            layers.append((start, inputs, neurons, activation))
            start += (inputs + 1) * neurons
        return tuple(layers)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when compiled code uses the network."""
        from evo_blotto.numerics.network_kernel import NetworkType

        return NetworkType(repr(self), self._for_the_kernel, self.size)
