"""The kernel fights one army against a whole front of enemies at once, in vector registers.

Many armies bring the same force to a battle. So what that force wins against each enemy is worked
out once and kept as a *line*, and a war costs one addition a battle.
"""

from typing import NamedTuple

import numpy as np

from evo_blotto.games.blotto.kernel.rule import KernelRule, Sequential
from evo_blotto.games.blotto.scoring import FIRST_TO
from evo_blotto.games.blotto.victory import MAJORITY, MARGIN, PLURALITY, TABLE
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: Enemies in a front, so that its lines stay in the processor's cache.
WIDTH = 1024
#: Lines kept for each battle. A prime, so that forces with a common factor don't share one.
LINES = 127


class Front(NamedTuple):
    """It holds the enemies' forces, a row for each battle, and the lines cached against them."""

    forces: Array
    lines: Array
    #: The force and the first enemy that each line is for.
    labels: Array
    outcomes: Array
    #: Where the battles are fought one by one: each enemy's score, and each war's run of wins.
    scores: Array
    runs: Array


def front(rule: KernelRule, enemies: Array, width: int = WIDTH) -> Front:
    width = min(width, len(enemies))
    battles = enemies.shape[1]
    lines = np.empty((battles * LINES, width), rule.won.dtype)
    labels = np.full((battles * LINES, 2), -1)
    outcomes, scores, runs = np.empty((3, width), rule.won.dtype)
    return Front(np.ascontiguousarray(enemies.T), lines, labels, outcomes, scores, runs)


@inlined
def _line(rule: KernelRule, army: Array, battle: int, enemy: Front, start: int, stop: int) -> int:
    """Return the row of `enemy.lines` with the army's gains here, and fill it if it is missing."""
    force = army[battle]
    narrow = enemy.lines.dtype.type
    slot = battle * LINES + int(np.uint32(np.uint64(force) % np.uint64(LINES)))
    if enemy.labels[slot, 0] != force or enemy.labels[slot, 1] != start:
        enemy.labels[slot, 0] = force
        enemy.labels[slot, 1] = start
        line = enemy.lines[slot]
        forces = enemy.forces[battle, start:stop]
        won = rule.won[battle]
        lost = rule.lost[battle]
        for j in range(stop - start):
            if_won = narrow(won if force > forces[j] else 0)
            if_lost = narrow(lost if force < forces[j] else 0)
            line[j] = if_won + if_lost
    return slot


@inlined
def fight(rule: KernelRule, army: Array, enemy: Front, start: int, stop: int) -> None:
    """Set `enemy.outcomes` to the army's outcomes against the enemies from start to stop."""
    _fight(rule.sequential, rule, army, enemy, start, stop)


@inlined
def _fight(
    sequential: Sequential | None,
    rule: KernelRule,
    army: Array,
    enemy: Front,
    start: int,
    stop: int,
) -> None:
    """Since `sequential` is an argument, Numba compiles only the branch that it needs."""
    if sequential is None:
        _add_up(rule, army, enemy, start, stop)
    else:
        n = stop - start
        for j in range(n):
            enemy.outcomes[j] = 0
            enemy.scores[j] = 0
            enemy.runs[j] = 0
        for battle in range(len(army)):
            signs = enemy.lines[_line(rule, army, battle, enemy, start, stop)]
            if sequential.scoring == FIRST_TO:
                _first_to(sequential, battle, signs, enemy, n)
            else:
                _in_a_row(sequential, battle, signs, enemy, n)
        _compare_scores(rule, enemy, n)


@inlined
def _first_to(sequential: Sequential, battle: int, signs: Array, enemy: Front, n: int) -> None:
    """Fight one battle of n wars. It counts in those where neither side has reached the goal."""
    narrow = signs.dtype.type
    ours = enemy.outcomes
    theirs = enemy.scores
    goal = narrow(sequential.goal)
    for_a_win = sequential.prizes[battle, 0]
    for_a_tie = sequential.prizes[battle, 1]
    for j in range(n):
        # Factors of 0 or 1 in place of branches, which would keep the wars out of vector registers.
        goes_on = narrow(max(ours[j], theirs[j]) < goal)
        if_tied = narrow(for_a_tie * narrow(signs[j] == 0))
        we_score = narrow(for_a_win * narrow(signs[j] > 0) + if_tied)
        they_score = narrow(for_a_win * narrow(signs[j] < 0) + if_tied)
        ours[j] += narrow(goes_on * we_score)
        theirs[j] += narrow(goes_on * they_score)


@inlined
def _in_a_row(sequential: Sequential, battle: int, signs: Array, enemy: Front, n: int) -> None:
    """Fight one battle of n wars. The enemy's run counts below 0, and a complete run stays."""
    narrow = signs.dtype.type
    ours = enemy.outcomes
    theirs = enemy.scores
    runs = enemy.runs
    goal = narrow(sequential.goal)
    zero = narrow(0)
    for_a_win = sequential.prizes[battle, 0]
    for_a_tie = sequential.prizes[battle, 1]
    for j in range(n):
        run = runs[j]
        sign = signs[j]
        if_won = narrow(max(run, zero) + 1)
        if_lost = narrow(min(run, zero) - 1)
        fought = if_won if sign > 0 else (if_lost if sign < 0 else zero)
        run = run if narrow(abs(run)) == goal else fought
        runs[j] = run
        tied = for_a_tie if run == 0 else zero
        ours[j] += for_a_win if run > 0 else tied
        theirs[j] += for_a_win if run < 0 else tied


@inlined
def _compare_scores(rule: KernelRule, enemy: Front, n: int) -> None:
    """Turn our scores into outcomes."""
    narrow = enemy.outcomes.dtype.type
    ours = enemy.outcomes
    theirs = enemy.scores
    if rule.victory == PLURALITY:
        for j in range(n):
            ours[j] = narrow(ours[j] > theirs[j]) - narrow(ours[j] < theirs[j])
    elif rule.victory == MAJORITY:
        half = narrow(rule.half)
        for j in range(n):
            ours[j] = narrow(ours[j] > half) - narrow(theirs[j] > half)
    elif rule.victory == MARGIN:
        for j in range(n):
            ours[j] -= theirs[j]


@inlined
def _add_up(rule: KernelRule, army: Array, enemy: Front, start: int, stop: int) -> None:
    """Fight under plain scoring, where the order of the battles doesn't matter."""
    n = stop - start
    narrow = enemy.outcomes.dtype.type
    sums = enemy.outcomes
    for j in range(n):
        sums[j] = 0
    # Three battles a pass, since loading and storing the sums is most of the work.
    for battle in range(0, len(army) - 2, 3):
        a = enemy.lines[_line(rule, army, battle, enemy, start, stop)]
        b = enemy.lines[_line(rule, army, battle + 1, enemy, start, stop)]
        c = enemy.lines[_line(rule, army, battle + 2, enemy, start, stop)]
        for j in range(n):
            sums[j] += a[j] + b[j] + c[j]
    for battle in range(len(army) // 3 * 3, len(army)):
        a = enemy.lines[_line(rule, army, battle, enemy, start, stop)]
        for j in range(n):
            sums[j] += a[j]
    if rule.victory == PLURALITY:
        for j in range(n):
            sums[j] = min(max(sums[j], -1), 1)
    elif rule.victory == MAJORITY:
        mask = narrow(rule.mask)
        half = narrow(rule.half)
        enough = narrow((rule.half + 1) * (rule.mask + 1) - 1)
        for j in range(n):
            if sums[j] > enough:
                outcome = 1
            else:
                outcome = -1 if narrow(sums[j] & mask) > half else 0
            sums[j] = outcome
    elif rule.victory == TABLE:
        for j in range(n):
            sums[j] = rule.table[sums[j] + rule.half]


@compiled
def net_outcomes(
    rule: KernelRule, armies: Array, enemy: Front, among_themselves: bool
) -> tuple[Array, Array]:
    """Sum each army's outcomes, and each enemy's. Among themselves, a pair fights once."""
    total = enemy.forces.shape[1]
    width = len(enemy.outcomes)
    wide = type(rule.zero)
    ours = np.zeros(len(armies), np.int64)
    theirs = np.full(total, rule.zero)
    for start in range(0, total, width):
        stop = min(start + width, total)
        for i in range(stop if among_themselves else len(armies)):
            fight(rule, armies[i], enemy, start, stop)
            first = max(start, i + 1) if among_themselves else start
            outcomes = enemy.outcomes[first - start :]
            lost = theirs[first:]
            net = rule.zero
            for j in range(stop - first):
                net = wide(net + outcomes[j])
                lost[j] -= outcomes[j]
            ours[i] += net
    return ours, theirs.astype(np.int64)


@compiled
def outcome_table(rule: KernelRule, armies: Array, enemy: Front) -> Array:
    total = enemy.forces.shape[1]
    width = len(enemy.outcomes)
    table = np.empty((len(armies), total), enemy.outcomes.dtype)
    for start in range(0, total, width):
        stop = min(start + width, total)
        for i in range(len(armies)):
            fight(rule, armies[i], enemy, start, stop)
            row = table[i, start:]
            for j in range(stop - start):
                row[j] = enemy.outcomes[j]
    return table


@compiled
def mean_outcomes(rule: KernelRule, armies: Array, probabilities: Array, enemy: Front) -> Array:
    """Return the expected outcome of a mixture of armies against each enemy."""
    total = enemy.forces.shape[1]
    width = len(enemy.outcomes)
    means = np.zeros(total)
    # Narrow outcomes widen faster in two steps, and a float32 holds them exactly.
    are_narrow = enemy.outcomes.itemsize <= 2
    halfway = np.empty(width, np.float32)
    for start in range(0, total, width):
        stop = min(start + width, total)
        part = means[start:]
        for i, probability in enumerate(probabilities):
            fight(rule, armies[i], enemy, start, stop)
            if are_narrow:
                for j in range(stop - start):
                    halfway[j] = enemy.outcomes[j]
                for j in range(stop - start):
                    part[j] += probability * halfway[j]
            else:
                for j in range(stop - start):
                    part[j] += probability * enemy.outcomes[j]
    return means


@compiled
def paired_outcomes(rule: KernelRule, armies: Array, enemy: Front) -> Array:
    """Return the outcome of each army against the enemy with the same index."""
    outcomes = np.empty(len(armies), np.int64)
    for i in range(len(armies)):
        fight(rule, armies[i], enemy, i, i + 1)
        outcomes[i] = enemy.outcomes[0]
    return outcomes


@compiled
def tallies(rule: KernelRule, armies: Array, enemy: Front) -> Array:
    """Return each army's wins, losses and sum of outcomes."""
    total = enemy.forces.shape[1]
    width = len(enemy.outcomes)
    wide = type(rule.zero)
    table = np.zeros((len(armies), 3), np.int64)
    for start in range(0, total, width):
        stop = min(start + width, total)
        for i in range(len(armies)):
            fight(rule, armies[i], enemy, start, stop)
            wins = np.int16(0)
            losses = np.int16(0)
            net = rule.zero
            for j in range(stop - start):
                outcome = enemy.outcomes[j]
                wins = np.int16(wins + (outcome > 0))
                losses = np.int16(losses + (outcome < 0))
                net = wide(net + outcome)
            table[i, 0] += wins
            table[i, 1] += losses
            table[i, 2] += net
    return table
