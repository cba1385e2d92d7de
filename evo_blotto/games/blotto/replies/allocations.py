"""Counting and listing allocations, in every order or up to order."""

import math
from functools import lru_cache

import numpy as np

from evo_blotto.games.blotto import caps as capped
from evo_blotto.games.blotto.caps import Caps
from evo_blotto.numerics.arrays import Array

#: The longest list, in allocations times battles. 100 soldiers over 5 battles just fits.
MOST_LISTED = 25_000_000


@lru_cache(maxsize=32)
def count(
    soldiers: int, battles: int, up_to_order: bool = False, caps: Caps | None = None
) -> float:
    """How many allocations there are. Far past what can be listed, the answer may be infinity.

    Allocations are taken up to order only where all caps are the same.
    """
    ordered = (
        capped.count(soldiers, caps) if caps else math.comb(soldiers + battles - 1, battles - 1)
    )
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
    """All allocations, or with `up_to_order` only the ascending ones.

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
