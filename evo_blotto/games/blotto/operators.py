"""These operators make and vary allocations. Each keeps the sum, and treats all battles alike.

Caps are left to `repair`, which a toolbox applies to every child.
"""

import math
import random
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from evo_blotto.games.blotto.replies.allocations import Caps, random_under_caps

Allocation = list[int]


def random_allocation(soldiers: int, battles: int, caps: Caps | None = None) -> Allocation:
    """Draw uniformly from all allocations, by placing B - 1 dividers in a row of S soldiers."""
    if caps:
        return random_under_caps(soldiers, caps)
    places = soldiers + battles - 1
    dividers = sorted(random.sample(range(places), battles - 1))
    return [right - left - 1 for left, right in pairwise([-1, *dividers, places])]


def repair(genes: list[Any], soldiers: int, battles: int, caps: Caps | None = None) -> None:
    """Turn any B numbers into an allocation in the same proportions. Negative ones count as 0."""
    if len(genes) != battles:
        raise ValueError(f"an allocation needs {battles} numbers, and this one has {len(genes)}")
    total = sum(genes)
    if type(total) is not int or total != soldiers or min(genes) < 0:
        if not math.isfinite(total):
            raise ValueError(f"an allocation needs finite numbers, not {genes}")
        genes[:] = apportion([max(float(gene), 0.0) for gene in genes], soldiers)
    if caps:
        genes[:] = within(genes, caps)


def within(allocation: Allocation, caps: Caps | None) -> Allocation:
    """Soldiers over a cap go to the other battles, in proportion to the room that those have."""
    while caps and any(troops > cap for troops, cap in zip(allocation, caps)):
        kept = [min(troops, cap) for troops, cap in zip(allocation, caps)]
        room = [cap - troops for troops, cap in zip(kept, caps)]
        moved = apportion(room, sum(allocation) - sum(kept))
        allocation = [troops + more for troops, more in zip(kept, moved)]
    return allocation


def apportion(shares: list[Any], soldiers: int) -> Allocation:
    """Split the soldiers in proportion, rounding at random so that each share is right on average.

    This is systematic sampling: the running totals are all rounded with the same random offset.

    Args:
        shares: Each battle's share, on any scale.
        soldiers: How many there are to split.
    """
    edges = list(accumulate(shares))
    total = edges[-1]
    if not total:
        return random_allocation(soldiers, len(shares))
    # One offset rounds all edges. It stays clear of 1, so that float error can't add a soldier.
    offset = random.random() * 0.999999
    allocation = []
    given = 0
    for edge in edges:
        due = int(edge / total * soldiers + offset)
        allocation.append(due - given)
        given = due
    return allocation


def move_one(allocation: Allocation) -> tuple[Allocation]:
    """Move one soldier to another battle.

    Args:
        allocation: The allocation, which is changed in place.
    """
    return move_many(allocation, most=1)


def move_many(allocation: Allocation, most: float = math.inf) -> tuple[Allocation]:
    """Move any number of one battle's soldiers to another.

    Args:
        allocation: The allocation, which is changed in place.
        most: The most soldiers to move.
    """
    if len(allocation) > 1:
        manned = [battle for battle, troops in enumerate(allocation) if troops]
        source = random.choice(manned)
        target = (source + random.randrange(1, len(allocation))) % len(allocation)
        moved = random.randint(1, int(min(allocation[source], most)))
        allocation[source] -= moved
        allocation[target] += moved
    return (allocation,)


def resplit(allocation: Allocation) -> tuple[Allocation]:
    """Pool two battles' soldiers and split them anew.

    Args:
        allocation: The allocation, which is changed in place.
    """
    if len(allocation) > 1:
        i, j = random.sample(range(len(allocation)), 2)
        pooled = allocation[i] + allocation[j]
        allocation[i], allocation[j] = random_allocation(pooled, 2)
    return (allocation,)


def swap(allocation: Allocation) -> tuple[Allocation]:
    """Swap two battles' soldiers.

    Args:
        allocation: The allocation, which is changed in place.
    """
    if len(allocation) > 1:
        i, j = random.sample(range(len(allocation)), 2)
        allocation[i], allocation[j] = allocation[j], allocation[i]
    return (allocation,)


def resample(allocation: Allocation, focus: float = 10) -> tuple[Allocation]:
    """Redraw all battles from a Dirichlet distribution that peaks at the parent.

    Args:
        allocation: The allocation, which is changed in place.
        focus: The higher it is, the nearer the child is to its parent.
    """
    soldiers = sum(allocation)
    concentration = 1 + focus * len(allocation) * np.array(allocation) / soldiers
    shares = np.random.dirichlet(concentration)
    allocation[:] = apportion(shares.tolist(), soldiers)
    return (allocation,)


def uniform(first: Allocation, second: Allocation) -> tuple[Allocation, Allocation]:
    """Each battle comes from either parent, and the children are scaled back to the budget.

    Args:
        first: One parent, which becomes a child.
        second: The other.
    """
    soldiers = sum(first)
    for battle in range(len(first)):
        if random.random() < 0.5:
            first[battle], second[battle] = second[battle], first[battle]
    first[:] = apportion(first, soldiers)
    second[:] = apportion(second, soldiers)
    return first, second


def blend(first: Allocation, second: Allocation) -> tuple[Allocation, Allocation]:
    """One child is a random weighted mean of the parents, and the other gets what is left over.

    Args:
        first: One parent, which becomes a child.
        second: The other.
    """
    weight = random.random()
    mean = [b + weight * (a - b) for a, b in zip(first, second)]
    child = apportion(mean, sum(first))
    left_over = [a + b - c for a, b, c in zip(first, second, child)]
    first[:] = child
    second[:] = left_over
    return first, second


MUTATIONS: dict[str, Callable[..., Any]] = {
    "move-one": move_one,
    "move-many": move_many,
    "resplit": resplit,
    "swap": swap,
    "resample": resample,
}
CROSSOVERS: dict[str, Callable[..., Any]] = {"uniform": uniform, "blend": blend}
