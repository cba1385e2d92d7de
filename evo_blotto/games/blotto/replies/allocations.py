"""These functions count, list and compare allocations, and keep to caps on the battles."""

import math
import random
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import plainly

Caps = tuple[int, ...]
#: The longest list, in allocations times battles. 100 soldiers over 5 battles just fits.
MOST_LISTED = 25_000_000


@lru_cache(maxsize=32)
def count(
    soldiers: int, battles: int, up_to_order: bool = False, caps: Caps | None = None
) -> float:
    """Count the allocations. Far past what can be listed, the answer may be infinity.

    Allocations are taken up to order only where all caps are the same.
    """
    if caps:
        fewer = _ways(soldiers, caps)[-1]
        ordered = fewer[soldiers + 1] - fewer[soldiers]
    else:
        ordered = math.comb(soldiers + battles - 1, battles - 1)
    if not up_to_order:
        return ordered if ordered < 10**30 else math.inf
    if soldiers > 100_000 or ordered // math.factorial(battles) > MOST_LISTED:
        return math.inf
    # Partitions into at most B parts are as many as partitions into parts of at most B.
    ways = [1] + [0] * soldiers
    for part in range(1, battles + 1):
        for total in range(part, soldiers + 1):
            ways[total] += ways[total - part]
        if caps:  # This makes it the Gaussian binomial coefficient, which counts those under a cap.
            for total in range(soldiers, caps[0] + part - 1, -1):
                ways[total] -= ways[total - caps[0] - part]
    return ways[soldiers]


def listable(
    soldiers: int, battles: int, up_to_order: bool = False, caps: Caps | None = None
) -> bool:
    return count(soldiers, battles, up_to_order, caps) * battles <= MOST_LISTED


@lru_cache(maxsize=4)
def every(
    soldiers: int, battles: int, up_to_order: bool = False, caps: Caps | None = None
) -> Array:
    """Return all allocations, or with `up_to_order` only the ascending ones.

    They grow a battle at a time: each row is copied once for every number that could come next.
    """
    signed_type = np.min_scalar_type(-soldiers - 1)
    rows = np.zeros((1, 0), signed_type)
    left = np.array([soldiers])
    for battles_left in range(battles, 1, -1):
        least = rows[:, -1] if up_to_order and rows.size else np.zeros_like(left)
        most = left // battles_left if up_to_order else left
        if caps:
            battle = battles - battles_left
            least = np.maximum(least, left - sum(caps[battle + 1 :]))
            most = np.minimum(most, caps[battle])
        choices = most - least + 1
        # The copies of each row count up from its `least`.
        first_copy = choices.cumsum() - choices
        troops = np.arange(choices.sum()) - np.repeat(first_copy - least, choices)
        rows = np.column_stack([np.repeat(rows, choices, axis=0), troops.astype(rows.dtype)])
        left = np.repeat(left, choices) - troops
    return np.column_stack([rows, left.astype(rows.dtype)])


def diverse(ranked: Array, most: int, radius: float) -> Array:
    """Return the first allocations that are over `radius` from each other, in L1 distance."""
    chosen: list[Array] = []
    while len(ranked) and len(chosen) < most:
        chosen.append(ranked[0])
        distances = np.abs(ranked - ranked[0]).sum(axis=1)
        ranked = ranked[distances > radius]
    return np.array(chosen, int).reshape(-1, ranked.shape[1])


def over_a_cap(allocation: Sequence[Any], caps: Caps | None) -> str:
    """Describe the first battle that has too many soldiers, or return "" if there is none."""
    for battle, (troops, cap) in enumerate(zip(allocation, caps or ()), 1):
        if troops > cap:
            return f"{plainly(Fraction(troops))} in battle {battle}, which takes at most {cap}"
    return ""


@lru_cache(maxsize=4)
def _ways(soldiers: int, caps: Caps) -> list[list[int]]:
    """Return a table whose [b][s] counts the ways to place under s soldiers in b battles."""
    table = [[0] + [1] * (soldiers + 1)]
    for cap in caps:
        fewer = table[-1]
        exactly = [fewer[total + 1] - fewer[max(0, total - cap)] for total in range(soldiers + 1)]
        table.append([0, *accumulate(exactly)])
    return table


def random_under_caps(soldiers: int, caps: Caps) -> list[int]:
    """Draw uniformly, from the last battle back, weighing each remainder by its ways to place."""
    table = _ways(soldiers, caps)
    allocation = [0] * len(caps)
    for battle in reversed(range(len(caps))):
        fewer = table[battle]
        least = max(0, soldiers - caps[battle])
        drawn = random.randrange(fewer[least], fewer[soldiers + 1])
        left = bisect_right(fewer, drawn) - 1
        allocation[battle] = soldiers - left
        soldiers = left
    return allocation
