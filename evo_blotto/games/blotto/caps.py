"""Caps on the battles: checking an allocation, counting all, and drawing one uniformly."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

from evo_blotto.settings import plainly

Caps = tuple[int, ...]
#: The most soldiers times battles in a game with caps. The table of `_ways` is that large.
MOST_CELLS = 2_000_000


def over_a_cap(allocation: Sequence[Any], caps: Caps | None) -> str:
    """The first battle that has too many soldiers, in words, or "" if there is none."""
    for battle, (troops, cap) in enumerate(zip(allocation, caps or ()), 1):
        if troops > cap:
            return f"{plainly(Fraction(troops))} in battle {battle}, which takes at most {cap}"
    return ""


@lru_cache(maxsize=4)
def _ways(soldiers: int, caps: Caps) -> list[list[int]]:
    """At [b][s], the ways to place fewer than s soldiers in the first b battles."""
    table = [[0] + [1] * (soldiers + 1)]
    for cap in caps:
        fewer = table[-1]
        exactly = [fewer[total + 1] - fewer[max(0, total - cap)] for total in range(soldiers + 1)]
        table.append([0, *accumulate(exactly)])
    return table


def count(soldiers: int, caps: Caps) -> int:
    fewer = _ways(soldiers, caps)[-1]
    return fewer[soldiers + 1] - fewer[soldiers]


def random_allocation(soldiers: int, caps: Caps) -> list[int]:
    """From the last battle back, what is left for the others is as likely as its ways to place."""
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
