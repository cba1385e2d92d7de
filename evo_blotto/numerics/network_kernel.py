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
INDEX = ir.IntType(32)
#: A layer with more weights is left to loops.
MOST_WRITTEN_OUT = 2048
SINGLE = np.float32
#: Within ±REACH, x P(x²) / Q(x²) is within 2e-6 of tanh. The highest power comes first.
P = (3.8213842e-06, 0.0022537289, 0.12275961, 0.9999947)
Q = (0.00013983635, 0.020963318, 0.45607502, 1)
REACH = 7.2


def _inlined(function: Any) -> Any:
    return compiled(function, **INLINED)


def _rational_tanh(builder: Any, x: Any) -> Any:
    """Write the instructions for a number or a vector. They are many times as fast as `tanh`."""

    def polynomial(coefficients: tuple[float, ...], square: Any) -> Any:
        total = x.type(coefficients[0])
        for coefficient in coefficients[1:]:
            product = builder.fmul(total, square, flags=FLAGS)
            total = builder.fadd(product, x.type(coefficient), flags=FLAGS)
        return total

    for comparison, end in (("<", x.type(-REACH)), (">", x.type(REACH))):
        x = builder.select(builder.fcmp_ordered(comparison, x, end), end, x)  # NaN stays NaN.
    square = builder.fmul(x, x)
    return builder.fdiv(builder.fmul(x, polynomial(P, square)), polynomial(Q, square))


def _generate_tanh(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _rational_tanh(builder, *arguments)


_tanh = extending.intrinsic(lambda _, x: (x(x), _generate_tanh))


@_inlined
def activated(total: float, activation: int) -> Any:
    if activation == TANH:
        return _tanh(total)
    if activation == CLIP:
        return min(max(total, SINGLE(-1)), SINGLE(1))
    return max(total, SINGLE(0)) if activation == RELU else total


@_inlined
def layer_of_any_size(
    weights: Array, start: int, values: Array, count: int, out: Array, activation: int
) -> None:
    """Fill `out` from the first `count` values, with the weights from `start` on."""
    for neuron in range(len(out)):
        row = start + neuron * (count + 1)
        total = weights[numba.uintp(row + count)]
        for place in range(count):
            total += weights[numba.uintp(row + place)] * values[numba.uintp(place)]
        out[neuron] = total
    for neuron in range(len(out)):
        out[neuron] = activated(out[neuron], activation)


def _in_vectors(start: int, count: int, neurons: int, with_tanh: bool) -> Any:
    """Return an intrinsic that fills in a small layer, four neurons at a time.

    The compiler makes little of loops this short, so they are written out in vectors.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = context.get_data_type(signature.args[0].dtype)
        vector = ir.VectorType(number, WIDTH)
        weights, values, out = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args, arguments)
        )

        def at(data: Any, place: int, kind: Any = vector) -> Any:
            return builder.bitcast(builder.gep(data, [INDEX(place)]), kind.as_pointer())

        def shuffled(first: Any, second: Any, places: list[int]) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(places))(places))

        def pair_sums(first: Any, second: Any) -> Any:
            even = shuffled(first, second, [0, 2, 4, 6])
            return builder.fadd(even, shuffled(first, second, [1, 3, 5, 7]), flags=FLAGS)

        whole = range(0, count - WIDTH + 1, WIDTH)
        inputs = {place: builder.load(at(values, place), align=4) for place in whole}
        # A row's last vector ends at its bias. Weights that were counted already meet a 0.
        last = vector([0, 0, 0, 1])
        for place in range(len(whole) * WIDTH, count):
            value = builder.load(at(values, place, number))
            last = builder.insert_element(last, value, INDEX(place - count + WIDTH - 1))
        inputs[count + 1 - WIDTH] = last

        def products(neuron: int) -> Any:
            row = start + min(neuron, neurons - 1) * (count + 1)
            total = vector(None)
            for place, some in inputs.items():
                product = builder.fmul(
                    builder.load(at(weights, row + place), align=4), some, flags=FLAGS
                )
                total = builder.fadd(total, product, flags=FLAGS)
            return total

        for first in range(0, neurons, WIDTH):
            a, b, c, d = map(products, range(first, first + WIDTH))
            sums = pair_sums(pair_sums(a, b), pair_sums(c, d))
            if with_tanh:
                sums = _rational_tanh(builder, sums)
            sums = shuffled(sums, sums, list(range(min(WIDTH, neurons - first))))
            builder.store(sums, at(out, first, sums.type), align=4)

    return extending.intrinsic(
        lambda _, weights, values, out: (types.none(weights, values, out), generate)
    )


def _layer(start: int, count: int, neurons: int, activation: int, is_packed: bool) -> Any:
    """Return a compiled function that fills `out` from `values`."""
    fill = _in_vectors(start, count, neurons, activation == TANH)

    def small(weights: Array, values: Array, out: Array) -> None:
        fill(weights, values, out)
        if activation != TANH:
            for neuron in range(neurons):
                out[neuron] = activated(out[neuron], activation)

    def large(weights: Array, values: Array, out: Array) -> None:
        layer_of_any_size(weights, start, values, count, out, activation)

    is_small = is_packed and count >= WIDTH - 1 and count * neurons <= MOST_WRITTEN_OUT
    return numba.njit(small if is_small else large, **INLINED, error_model="numpy")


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
    is_packed = genome.layout == "C" and genome.dtype in (types.float32, types.float64)
    buffer = _buffer(count, kind)
    through_the_layers = _chained(network.layers, kind, is_packed)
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


def _chained(layers: Layers, kind: Any, is_packed: bool) -> Any:
    """Return a compiled function that passes values through these layers."""
    (start, inputs, neurons, activation), *others = layers
    layer = _layer(start, inputs, neurons, activation, is_packed)
    if not others:
        return layer
    buffer = _buffer(neurons, kind)
    the_others = _chained(tuple(others), kind, is_packed)

    def hidden(weights: Array, values: Array, out: Array) -> None:
        activations = buffer()
        layer(weights, values, activations)
        the_others(weights, activations, out)

    return numba.njit(hidden, **INLINED, error_model="numpy")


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
