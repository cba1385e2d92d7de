"""Wars with allocations played in a random order. Only for equal weights and no redistribution."""

import math
from functools import lru_cache
from itertools import permutations

import numpy as np

from evo_blotto.games.blotto.kernel import fighting, wars
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.victory import MARGIN, PLURALITY
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled

#: Up to this many battles, fighting all B! orders is faster than counting them.
FEW_BATTLES = 6
MOST_BATTLES = 20


def payoffs(rules: Rules, first: Array, second: Array) -> Array:
    """The mean payoff of each of `first` against each of `second` over all orders."""
    if len(first) > len(second):
        return -payoffs(rules, second, first).T
    if rules.battles > FEW_BATTLES:
        verdicts, win, loss = _verdicts(rules)
        ours = np.sort(first).astype(int)
        theirs = np.sort(second).astype(int)
        return _count_orders(ours, theirs, verdicts, win, loss)
    return _fight_orders(rules, first, second)


def _fight_orders(rules: Rules, first: Array, second: Array) -> Array:
    """Play every order of each of `first`, a few allocations at a time to save memory."""
    orders = _orders(rules.battles)
    unit = fighting.scoring(rules).unit
    dtype = np.int16 if len(orders) * unit < 2**15 else np.int64
    step = max(1, 2**23 // (len(orders) * len(second)))
    sums = []
    for start in range(0, len(first), step):
        reordered = first[start : start + step, orders].reshape(-1, rules.battles)
        outcomes = wars.outcomes(rules, reordered, second)
        by_order = outcomes.reshape(-1, len(orders), len(second))
        sums.append(by_order.sum(axis=1, dtype=dtype))
    return np.concatenate(sums) / (len(orders) * unit)


@lru_cache
def _orders(battles: int) -> Array:
    return np.array(list(permutations(range(battles))))


@lru_cache
def _verdicts(rules: Rules) -> tuple[Array, int, int]:
    """The payoff for each tally of a war, over B!, and what a win and a loss add to the tally."""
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
    verdicts = np.zeros(battles * win + battles + 1)
    verdicts[tallies] = earned / math.factorial(battles)
    return verdicts, win, loss


@compiled
def _count_orders(first: Array, second: Array, verdicts: Array, win: int, loss: int) -> Array:
    """Count the ways to pair two allocations' troops by tally, sweeping from the smallest troop up.

    A troop waits for a larger one of the other side, ties with an equal, or beats one that waits.
    `ways[n, t]` counts the partial pairings in which n of ours wait and the tally is t. The sweep
    has passed i of our troops and j of theirs.
    """
    b = first.shape[1]
    size = len(verdicts)
    choose = np.zeros((b + 1, b + 1))
    arrange = np.zeros((b + 1, b + 1))
    for n in range(b + 1):
        choose[n, 0] = 1
        arrange[n, 0] = 1
        for k in range(1, n + 1):
            choose[n, k] = choose[n, k - 1] * (n - k + 1) / k
            arrange[n, k] = arrange[n, k - 1] * (n - k + 1)
    table = np.empty((len(first), len(second)))
    ways = np.empty((b + 1, size))
    after = np.empty((b + 1, size))
    for row, column in np.ndindex(table.shape):
        ours = first[row]
        theirs = second[column]
        i = 0
        j = 0
        most = 0
        ways[0] = 0
        ways[0, b] = 1
        while i < b or j < b:
            troops = ours[i] if j == b or (i < b and ours[i] < theirs[j]) else theirs[j]
            # How many battles each side gives just that many troops.
            mine = 0
            yours = 0
            while i + mine < b and ours[i + mine] == troops:
                mine += 1
            while j + yours < b and theirs[j + yours] == troops:
                yours += 1
            # No more of ours can wait than the other side has troops to come.
            most_after = min(most + mine, b - j - yours)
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
            i += mine
            j += yours
            most = most_after
        total = 0.0
        for tally in range(size):
            total += ways[0, tally] * verdicts[tally]
        table[row, column] = total
    return table
