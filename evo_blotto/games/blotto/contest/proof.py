"""Proving that no allocation scores more against a field, by branch and bound on boxes.

A box gives each battle a least and a most number of soldiers. More soldiers never lose a war, so no
allocation in it beats the army that has the most everywhere. A box whose bound can't beat the best
known is dropped, and any other is cut in two.
"""

import time

import numpy as np

from evo_blotto.games.blotto.kernel.fighting import Front, Scoring
from evo_blotto.games.blotto.replies.annealing import deploy, line_up, score
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled


def prove(
    rules: Rules, enemies: Array, scale: int, start: Array, deadline: float
) -> tuple[Array, bool]:
    """The best allocation found from `start` on, and whether every box was settled by the deadline."""
    rule, matrix, front = line_up(rules, enemies, scale)
    boxes = np.zeros((rules.battles * rules.soldiers.bit_length() + 2, 2, rules.battles), np.int64)
    boxes[0, 1] = rules.soldiers
    # The battle to cut is the one with the most at stake: its weight times the enemies between its ends.
    marks = np.linspace(0, rules.soldiers, min(rules.soldiers, 1000) + 1)
    passed = np.array(
        [np.searchsorted(np.sort(column), marks * scale) / len(enemies) for column in enemies.T]
    )
    stakes = np.array(rules.worth)[:, None] * (passed + marks / rules.soldiers / 2)
    best = start.astype(np.int64)
    pending = 1
    counts = np.ones(len(enemies), np.int16)
    slice_of_work = max(100, 10**9 // (enemies.size + 1000) // (8 if rules.rf else 1))
    while pending and time.monotonic() < deadline:
        pending = _settle(rule, matrix, front, counts, stakes, boxes, pending, best, slice_of_work)
    return best, not pending


@compiled
def _settle(
    rule: Scoring,
    matrix: Array,
    enemy: Front,
    counts: Array,
    stakes: Array,
    boxes: Array,
    pending: int,
    best: Array,
    most: int,
) -> int:
    """Work on the stack of boxes for at most that many steps, and return how many are left on it."""
    battles = len(best)
    soldiers = best.sum()
    allocation = np.zeros(battles, np.int64)
    army = np.zeros(battles, np.int64)
    for battle in range(battles):
        deploy(allocation, army, matrix, battle, best[battle])
    step = (stakes.shape[1] - 1) / soldiers
    record = score(rule, army, enemy, counts)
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
            low[battle], high[battle] = (
                max(low[battle], high[battle] - surplus),
                min(high[battle], low[battle] + spare),
            )
            if high[battle] != allocation[battle]:
                deploy(allocation, army, matrix, battle, high[battle] - allocation[battle])
            width = (
                stakes[battle, int(high[battle] * step)] - stakes[battle, int(low[battle] * step)]
            )
            if low[battle] < high[battle] and width > widest:
                cut = battle
                widest = width
        bound = score(rule, army, enemy, counts)
        if bound > record and cut >= 0:
            for battle in range(battles):
                boxes[pending, 0, battle], boxes[pending, 1, battle] = low[battle], high[battle]
            high[cut] = (low[cut] + high[cut]) // 2
            boxes[pending, 0, cut] = high[cut] + 1
            pending += 1
            continue
        if bound > record:
            record = bound
            for battle in range(battles):
                best[battle] = high[battle]
        pending -= 1
    return pending
