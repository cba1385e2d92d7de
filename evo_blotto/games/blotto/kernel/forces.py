"""Allocations become forces: whole numbers that compare in each battle as the real troops do.

Redistribution is linear. With x'[k] = x[k] + the sum over j < k of Rf * x'[j] / (battles after j),
x'[k] - y'[k] is the lead in battle k of the war as fought. So exact arithmetic is needed once a
strategy, not once a war.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

_INT64 = 2**62


def whole_numbers(rows: Sequence[Sequence[int | Fraction]]) -> tuple[Array, int]:
    """Return the troops times their least common denominator, and that scale."""
    scale = math.lcm(*{troops.denominator for row in rows for troops in row})
    if scale > 1:
        rows = [[troops.numerator * scale // troops.denominator for troops in row] for row in rows]
    return np.array(rows, np.int64 if scale <= 10**9 else object), scale


def rescaled(allocations: Array, scale: int) -> Array:
    """Return allocations of whole soldiers, counted in 1/scale of a soldier."""
    return allocations.astype(np.int64 if scale <= 10**9 else object) * scale


@lru_cache(maxsize=32)
def scales(rules: Rules) -> tuple[int, ...]:
    """Return a factor for each battle that makes every x'[k] a whole number."""
    factors = [1]
    for left in range(rules.battles - 1, 0, -1):
        factors.append(factors[-1] * (rules.rf / left).denominator)
    return tuple(factors)


def fits_int64(rules: Rules, soldiers: int) -> bool:
    # No x'[k] exceeds the budget.
    return scales(rules)[-1] * soldiers < _INT64


def exact(rules: Rules, allocations: Array) -> Array:
    """Return x' times `scales`, as int64 where that fits, and else as Python's integers."""
    if not rules.rf:
        return allocations
    soldiers = max(1, int(allocations.sum(axis=1).max()))
    dtype = np.int64 if fits_int64(rules, soldiers) else object
    forces = allocations.astype(dtype)
    carried = 0
    for battle, scale in enumerate(scales(rules)):
        forces[:, battle] = forces[:, battle] * scale + carried
        left = rules.battles - 1 - battle
        if left:
            share = rules.rf / left
            carried = carried * share.denominator + forces[:, battle] * share.numerator
    return forces


def packed_forces(rules: Rules, *groups: Array) -> list[Array]:
    """Return the groups' forces in the narrowest type. They compare only with each other."""
    groups = tuple(exact(rules, group) for group in groups)
    top = max(int(group.max()) for group in groups)
    sizes = [len(group) for group in groups]
    # Ranks are narrower than large forces, but the sort only pays where each has many wars.
    if top >= _INT64 or (top >= 2**16 and min(sizes) > 1000):
        groups = _ranked(groups)
        top = sum(sizes)
    dtype = np.min_scalar_type(top) if top < 2**16 else np.dtype(np.int64)
    return [np.ascontiguousarray(group, dtype) for group in groups]


def _ranked(groups: tuple[Array, ...]) -> tuple[Array, ...]:
    """Replace each force by its rank among the forces that all groups bring to its battle."""
    ranks = []
    for forces in np.concatenate(groups).T:
        _, rank = np.unique(forces, return_inverse=True)
        ranks.append(rank)
    ends = np.cumsum([len(group) for group in groups])
    return tuple(np.split(np.stack(ranks, axis=1), ends[:-1]))
