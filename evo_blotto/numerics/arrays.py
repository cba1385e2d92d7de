"""This module has the array types, and cuts arrays up and pairs their rows."""

import math
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Who meets whom: in its first row the rows of one array, and below them the rows of another.
Pairs: TypeAlias = Array
#: The same for any number of seats: a row for each seat, and a column for each match.
Lineups: TypeAlias = Array
MOST_BLOCKS = 32
#: About how many genes fit into a processor's cache.
CACHED_GENES = 2**17


def every_pair(first: int, second: int) -> Pairs:
    return np.indices((first, second)).reshape(2, -1)


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Return each different row once, and for each row its place among those."""
    if rows.dtype != object:
        return np.unique(rows, axis=0, return_inverse=True)
    places: dict[tuple[Any, ...], int] = {}  # Objects can't be sorted.
    found = [places.setdefault(tuple(row), len(places)) for row in rows.tolist()]
    return np.array(list(places), object), np.array(found)


def blocks(length: int, most: int) -> list[slice]:
    """Return even slices of that length. The workers don't affect them, nor so the results."""
    if length <= most:
        return [slice(0, length)]
    count = min(MOST_BLOCKS, math.ceil(length / most))
    edges = [length * i // count for i in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]
