"""This module runs one network, from Python or inside a user's compiled function.

Numba gets a type for each shape of network. The layers' sizes are then constants, so that the
compiler unrolls their loops as one would by hand.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils, registry

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled

TANH, CLIP, RELU, LINEAR = range(4)
#: A layer has the place of its first weight, its inputs, its neurons and its activation.
Layers = tuple[tuple[int, int, int, int], ...]
#: Sums may be taken in any order, which lets them use vector instructions.
FLAGS = ("reassoc", "contract", "nsz")
#: Counting references to arrays would take as long as a small network does.
INLINED: dict[str, Any] = {"forceinline": True, "fastmath": set(FLAGS), "_nrt": False}
WIDTH = 4
MOST_WRITTEN_OUT = 64
SINGLE = np.float32
P = tuple(map(SINGLE, (0.9999947, 0.12275961, 0.0022537289, 3.8213842e-06)))
Q = tuple(map(SINGLE, (1, 0.45607502, 0.020963318, 0.00013983635)))


def _inlined(function: Any) -> Any:
    return compiled(function, **INLINED)


@_inlined
def activated(total: float, activation: int) -> Any:
    if activation == TANH:
        return _tanh(SINGLE(total))
    if activation == CLIP:
        return min(max(total, SINGLE(-1)), SINGLE(1))
    return max(total, SINGLE(0)) if activation == RELU else total


@_inlined
def _tanh(x: Any) -> Any:
    """This ratio of polynomials is fitted to tanh. It is within 2e-6, and many times as fast."""
    x = min(max(x, SINGLE(-7.2)), SINGLE(7.2))
    square = x * x
    numerator = ((P[3] * square + P[2]) * square + P[1]) * square + P[0]
    denominator = ((Q[3] * square + Q[2]) * square + Q[1]) * square + Q[0]
    return x * numerator / denominator


def _layer(
    weights: Array, start: int, values: Array, count: int, out: Array, activation: int
) -> None:
    """Fill `out` from the first `count` values, with the weights from `start` on."""
    for neuron in range(len(out)):
        row = start + neuron * (count + 1)
        out[neuron] = _dot(weights, row, values, count) + weights[numba.uintp(row + count)]
    for neuron in range(len(out)):
        out[neuron] = activated(out[neuron], activation)


def _dot(weights: Any, row: Any, values: Any, count: Any) -> Any:
    """Numba puts the result of `_dot_for` in this function's place."""


def _dot_for(weights: Any, row: Any, values: Any, count: Any) -> Any:
    """The compiler makes little of a short loop, so a short one is written out in vectors."""
    is_short = isinstance(count, types.IntegerLiteral) and count.literal_value <= MOST_WRITTEN_OUT
    fits = is_short and weights.layout == "C" and weights.dtype == values.dtype
    in_vectors = count.literal_value // WIDTH * WIDTH if fits else 0

    def dot(weights: Any, row: Any, values: Any, count: Any) -> Any:
        total = _vector_dot(weights, row, values, in_vectors)
        for place in range(in_vectors, count):
            total += weights[numba.uintp(row + place)] * values[numba.uintp(place)]
        return total

    return dot


def _typed_vector_dot(_: Any, weights: Any, row: Any, values: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        number = context.get_data_type(values.dtype)
        vector = ir.VectorType(number, WIDTH)

        def load(kind: Any, array: Any, place: Any) -> Any:
            first = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
            return builder.load(builder.bitcast(first, vector.as_pointer()), align=4)

        sums = vector(None)
        for place in map(arguments[1].type, range(0, count.literal_value, WIDTH)):
            some_weights = load(weights, arguments[0], builder.add(arguments[1], place))
            products = builder.fmul(some_weights, load(values, arguments[2], place), flags=FLAGS)
            sums = builder.fadd(sums, products, flags=FLAGS)
        name = f"llvm.vector.reduce.fadd.v{WIDTH}{number.intrinsic_name}"
        signature = ir.FunctionType(number, [number, vector])
        add_up = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(add_up, [number(0), sums], fastmath=FLAGS)

    if isinstance(count, types.IntegerLiteral):
        return values.dtype(weights, types.intp, values, count), generate
    return None


_vector_dot = extending.intrinsic(prefer_literal=True)(_typed_vector_dot)
extending.overload(_dot, jit_options=INLINED, prefer_literal=True, strict=False)(_dot_for)
#: The first is copied into its caller, where its sizes are constants. The second takes any.
layer = numba.njit(_layer, inline="always")
layer_of_any_size = _inlined(_layer)


def forward_in_python(layers: Layers, weights: Array, values: Array) -> Array:
    for start, inputs, neurons, activation in layers:
        out = np.empty(neurons, weights.dtype)
        layer_of_any_size(weights, start, values, inputs, out, activation)
        values = out
    return values


class NetworkType(types.Opaque):
    """A value of this type holds nothing, since the type itself says all."""

    def __init__(self, name: str, layers: Layers, size: int) -> None:
        self.layers = layers
        self.size = size
        super().__init__(name)


extending.register_model(NetworkType)(extending.models.OpaqueModel)
extending.unbox(NetworkType)(lambda kind, network, context: extending.NativeValue(network))
imputils.lower_constant(NetworkType)(lambda context, *_: context.get_dummy_value())


def _size(network: Any) -> Any:
    size = network.size
    return lambda network: size


def _forward(network: Any, genome: Any, inputs: Any) -> Any:
    size = network.size
    count = network.layers[0][1]
    outputs = network.layers[-1][2]
    kind = np.float32 if genome.dtype == types.float32 else np.float64
    buffer = _buffer(count, kind)
    through_the_layers = _chained(network.layers, kind)
    fault = f"this network takes {size:,} weights and {count:,} inputs"

    def forward(network: Any, genome: Any, inputs: Any) -> Any:
        if len(genome) != size or len(inputs) != count:
            raise ValueError(fault)
        values = buffer()
        for place in range(count):
            values[place] = inputs[place]
        out = np.empty(outputs, kind)
        through_the_layers(genome, values, out)
        return out

    return forward


def _chained(layers: Layers, kind: Any) -> Any:
    """Return a compiled function that passes values through these layers."""
    (start, inputs, neurons, activation), *others = layers
    buffer = _buffer(neurons, kind)
    the_others = _chained(tuple(others), kind) if others else None

    def last(weights: Array, values: Array, out: Array) -> None:
        layer(weights, start, values, inputs, out, activation)

    def hidden(weights: Array, values: Array, out: Array) -> None:
        activations = buffer()
        layer(weights, start, values, inputs, activations, activation)
        the_others(weights, activations, out)  # type: ignore[misc]

    return numba.njit(hidden if others else last, **INLINED, error_model="numpy")


def _buffer(count: int, kind: Any) -> Any:
    """Return a function that makes an array on the stack, which costs no time."""
    array_type = types.Array(numba.from_dtype(np.dtype(kind)), 1, "C")

    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        number = context.get_data_type(array_type.dtype)
        length, size = (context.get_constant(types.intp, n) for n in (count, kind().itemsize))
        array = context.make_array(array_type)(context, builder)
        data = cgutils.alloca_once(builder, number, max(1, count))
        context.populate_array(
            array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return extending.intrinsic(lambda _: (array_type(), allocate))


extending.overload_attribute(NetworkType, "size", strict=False)(_size)
extending.overload_method(NetworkType, "forward", jit_options={"forceinline": True})(_forward)
# This module may be imported in the middle of compiling, after Numba has read its registries.
registry.cpu_target.target_context.refresh()
