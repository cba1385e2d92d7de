"""These wars play allocations in a random order, under rules where the order doesn't matter."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.victory import MARGIN, PLURALITY
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: Up to this many battles, fighting all B! orders is faster than counting them.
FEW_BATTLES = 6
MOST_BATTLES = 20


class Workspace(NamedTuple):
    """It holds the arrays that counting the pairings works in."""

    #: By n and k, the ways to choose k of n, and to arrange them.
    choose: Array
    arrange: Array
    #: Two tables that take turns.
    tables: Array


def payoffs(rules: Rules, first: Array, second: Array) -> Array:
    """Return the mean payoff of each of `first` against each of `second` over all orders."""
    if len(first) > len(second):
        return -payoffs(rules, second, first).T
    if rules.battles > FEW_BATTLES:
        by_tally, win, loss = payoffs_by_tally(rules)
        ours = np.sort(first).astype(int)
        theirs = np.sort(second).astype(int)
        return _count_orders(ours, theirs, by_tally, win, loss, _workspace(rules))
    return _fight_orders(rules, first, second)


def _fight_orders(rules: Rules, first: Array, second: Array) -> Array:
    """Play every order of each of `first`, a few allocations at a time to save memory."""
    orders = _orders(rules.battles)
    unit = kernel_rule(rules).unit
    dtype = np.int16 if len(orders) * unit < 2**15 else np.int64
    step = max(1, 2**23 // (len(orders) * len(second)))
    sums = []
    for start in range(0, len(first), step):
        reordered = first[start : start + step, orders].reshape(-1, rules.battles)
        outcomes = wars.outcomes(rules, reordered, second)
        by_order = outcomes.reshape(-1, len(orders), len(second))
        sums.append(by_order.sum(axis=1, dtype=dtype))
    return np.concatenate(sums) / (len(orders) * unit)


def partial_pairings(rules: Rules, groups: Array, enemy: Array) -> Array:
    """Count the ways to pair each ascending row's troops with enemies, by pairs and tally."""
    _, win, loss = payoffs_by_tally(rules)
    return _count_partial(groups, enemy, win, loss, _workspace(rules))


@lru_cache
def _orders(battles: int) -> Array:
    return np.array(list(permutations(range(battles))))


@lru_cache
def payoffs_by_tally(rules: Rules) -> tuple[Array, int, int]:
    """Return each tally's payoff over B!, and what a win and a loss add to a tally."""
    battles = rules.battles
    # A tally need hold only the lead where that decides the war. Else it holds both counts.
    if rules.victory_rule.kernel in (PLURALITY, MARGIN):
        win = 1
        loss = -1
    else:
        win = battles + 1
        loss = 1
    # An army for each way that a war can end, against an enemy with one soldier in every battle.
    enemy = np.ones((1, battles), int)
    armies = []
    tallies = []
    for won in range(battles + 1):
        for lost in range(battles + 1 - won):
            tied = battles - won - lost
            armies.append([2] * won + [0] * lost + [1] * tied)
            tallies.append(battles + won * win + lost * loss)
    earned = wars.payoffs(rules, np.array(armies), enemy)[:, 0]
    by_tally = np.zeros(battles * win + battles + 1)
    by_tally[tallies] = earned / math.factorial(battles)
    return by_tally, win, loss


@compiled
def _count_orders(
    first: Array, second: Array, by_tally: Array, win: int, loss: int, work: Workspace
) -> Array:
    table = np.empty((len(first), len(second)))
    for row, column in np.ndindex(table.shape):
        ways = work.tables[_sweep(first[row], second[column], 0, win, loss, work)]
        total = 0.0
        for tally in range(len(by_tally)):
            total += ways[0, tally] * by_tally[tally]
        table[row, column] = total
    return table


@compiled
def _count_partial(groups: Array, enemy: Array, win: int, loss: int, work: Workspace) -> Array:
    size = work.tables.shape[2]
    troops = groups.shape[1]
    table = np.zeros((len(groups), min(troops, len(enemy)) + 1, size))
    for row in range(len(groups)):
        ways = work.tables[_sweep(groups[row], enemy, troops, win, loss, work)]
        for pairs in range(table.shape[1]):
            for tally in range(size):
                table[row, pairs, tally] = ways[troops - pairs, tally]
    return table


def _workspace(rules: Rules) -> Workspace:
    by_tally, _, _ = payoffs_by_tally(rules)
    tables = np.empty((2, rules.battles + 1, len(by_tally)))
    return Workspace(_counts(math.comb, rules.battles), _counts(math.perm, rules.battles), tables)


@lru_cache
def _counts(count: Callable[[int, int], int], most: int) -> Array:
    return np.array([[count(n, k) for k in range(most + 1)] for n in range(most + 1)], float)


@inlined
def _sweep(ours: Array, theirs: Array, spare: int, win: int, loss: int, work: Workspace) -> int:
    """Count the ways to pair two sides' troops by tally, sweeping from the smallest troop up.

    A troop waits for a larger one of the other side, ties with an equal, or beats one that waits.
    `ways[n, t]` counts the partial pairings in which n of ours wait and the tally is t. The sweep
    has passed i of our troops and j of theirs. At the end, `spare` of ours may still wait.
    It returns which of the workspace's tables holds `ways`.
    """
    choose, arrange, tables = work
    which = 0
    ways = tables[0]
    after = tables[1]
    size = ways.shape[1]
    a = len(ours)
    b = len(theirs)
    i = 0
    j = 0
    most = 0
    ways[0] = 0
    ways[0, len(ways) - 1] = 1
    while i < a or j < b:
        troops = ours[i] if j == b or (i < a and ours[i] < theirs[j]) else theirs[j]
        # How many battles each side gives just that many troops.
        mine = 0
        yours = 0
        while i + mine < a and ours[i + mine] == troops:
            mine += 1
        while j + yours < b and theirs[j + yours] == troops:
            yours += 1
        # No more of ours can wait than the other side has troops to come, and `spare`.
        most_after = min(most + mine, b - j - yours + spare)
        after[: most_after + 1] = 0
        for waiting in range(max(0, i - j), most + 1):
            for won in range(min(mine, waiting + j - i) + 1):
                for lost in range(min(yours, waiting) + 1):
                    for tied in range(min(mine - won, yours - lost) + 1):
                        still = waiting - lost + mine - won - tied
                        if still > most_after:
                            continue
                        count = choose[mine, won] * arrange[waiting + j - i, won]
                        count *= choose[yours, lost] * arrange[waiting, lost]
                        count *= choose[mine - won, tied] * arrange[yours - lost, tied]
                        shift = won * win + lost * loss
                        source = ways[waiting, max(0, -shift) :]
                        target = after[still, max(0, shift) :]
                        for tally in range(size - abs(shift)):
                            target[tally] += count * source[tally]
        ways, after = after, ways
        which = 1 - which
        i += mine
        j += yours
        most = most_after
    return which
