"""Branch and bound on boxes proves that no allocation scores more against a field.

A box gives each battle a least and a most number of soldiers. Under a monotone rule more soldiers
never hurt, so no allocation in it beats the army that has the most everywhere. A box whose bound
can't beat the best known is dropped, and any other is cut in two. That holds under any
points, since a win is never worth less than a tie, nor a tie less than a loss.
"""

import time

import numpy as np

from evo_blotto.games.blotto.kernel.fighting import Front
from evo_blotto.games.blotto.kernel.rule import KernelRule
from evo_blotto.games.blotto.replies.annealing import deploy, kernel_inputs, score
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled


def prove(
    rules: Rules, enemies: Array, scale: int, ranking: Ranking, start: Array, deadline: float
) -> tuple[Array, bool]:
    """Return the best allocation from `start` on, and whether the proof was finished in time."""
    rule, matrix, front = kernel_inputs(rules, enemies, scale, ranking.by_mean)
    boxes = np.zeros((rules.battles * rules.soldiers.bit_length() + 2, 2, rules.battles), np.int64)
    boxes[0, 1] = rules.most_troops
    branching = _branching_scores(rules, enemies, scale)
    best = start.astype(np.int64)
    pending = 1
    counts = np.ones(len(enemies), np.int16)
    # The kernel returns this often, so that the clock can be checked.
    steps = 10**9 // (enemies.size + 1000)
    if rules.rf or rules.scoring or ranking.by_mean:
        steps //= 8
    slice_of_work = max(100, steps)
    while pending and time.monotonic() < deadline:
        pending = _branch_and_bound(
            rule,
            matrix,
            front,
            counts,
            ranking.stakes,
            branching,
            boxes,
            pending,
            best,
            slice_of_work,
        )
    return best, not pending


def _branching_scores(rules: Rules, enemies: Array, scale: int) -> Array:
    """Return each battle's cumulative branching score, at even marks from 0 soldiers to all.

    A box is cut in the battle with the most at stake: weight times the enemies between its ends.
    """
    marks = np.linspace(0, rules.soldiers, min(rules.soldiers, 1000) + 1)
    passed = [np.searchsorted(np.sort(column), marks * scale) for column in enemies.T]
    share_passed = np.array(passed) / len(enemies)
    return np.array(rules.worth)[:, None] * (share_passed + marks / rules.soldiers / 2)


@compiled
def _branch_and_bound(
    rule: KernelRule,
    matrix: Array,
    enemy: Front,
    counts: Array,
    stakes: tuple[int, int],
    branching: Array,
    boxes: Array,
    pending: int,
    best: Array,
    most: int,
) -> int:
    """Work on the stack of boxes for at most that many steps, and return how many are left."""
    battles = len(best)
    soldiers = best.sum()
    allocation = np.zeros(battles, np.int64)
    army = np.zeros(battles, np.int64)
    for battle in range(battles):
        deploy(allocation, army, matrix, battle, best[battle])
    step = (branching.shape[1] - 1) / soldiers
    incumbent = score(rule, army, enemy, counts, stakes)
    for _ in range(most):
        if not pending:
            break
        low = boxes[pending - 1, 0]
        high = boxes[pending - 1, 1]
        spare = soldiers - low.sum()
        surplus = high.sum() - soldiers
        cut = -1
        widest = -1.0
        for battle in range(battles):
            # Only what the budget leaves possible, given the other battles.
            lowest = max(low[battle], high[battle] - surplus)
            highest = min(high[battle], low[battle] + spare)
            low[battle] = lowest
            high[battle] = highest
            if high[battle] != allocation[battle]:
                deploy(allocation, army, matrix, battle, high[battle] - allocation[battle])
            low_mark = int(low[battle] * step)
            high_mark = int(high[battle] * step)
            width = branching[battle, high_mark] - branching[battle, low_mark]
            if low[battle] < high[battle] and width > widest:
                cut = battle
                widest = width
        bound = score(rule, army, enemy, counts, stakes)
        if bound > incumbent and cut >= 0:
            for battle in range(battles):
                boxes[pending, 0, battle] = low[battle]
                boxes[pending, 1, battle] = high[battle]
            high[cut] = (low[cut] + high[cut]) // 2
            boxes[pending, 0, cut] = high[cut] + 1
            pending += 1
            continue
        if bound > incumbent:
            incumbent = bound
            for battle in range(battles):
                best[battle] = high[battle]
        pending -= 1
    return pending
