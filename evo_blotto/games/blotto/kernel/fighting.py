"""The rules of a war, compiled. One army fights a whole front of enemies in vector registers.

Many armies bring the same force to a battle. So what that force wins against each enemy is worked
out once and kept as a *line*, and a war costs one addition a battle.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.victory import MAJORITY, MARGIN, PLURALITY, TABLE, tabulated
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: Enemies in a front, so that its lines stay in the processor's cache.
WIDTH = 1024
#: Lines kept for each battle. A prime, so that forces with a common factor don't share one.
LINES = 127


class Scoring(NamedTuple):
    """The victory rule, as the kernel reads it."""

    victory: int
    #: What winning and losing each battle adds to a war's sum.
    won: Array
    lost: Array
    #: Under majority the sum holds the weight won above these bits, and the weight lost in them.
    mask: int
    half: int
    #: The outcome that is a payoff of 1.
    unit: int
    #: Zero, in a type that can add up outcomes.
    zero: Any
    #: For a rule without code of its own: the outcome of each sum, from the lowest sum up.
    table: Array


class Front(NamedTuple):
    """Enemies' forces, a row for each battle, with the lines worked out against them so far."""

    forces: Array
    lines: Array
    #: The force and the first enemy that each line is for.
    labels: Array
    outcomes: Array


@lru_cache(maxsize=32)
def scoring(rules: Rules) -> Scoring:
    victory = rules.victory_rule.kernel
    if victory == TABLE:
        return _by_table(rules)
    worth = np.array(rules.worth)
    total = sum(rules.worth)
    mask = 2 ** total.bit_length() - 1
    if victory == MAJORITY:
        won = worth * (mask + 1)
        lost = worth
    else:
        won = worth
        lost = -worth
    dtype = _narrowest_type(won.sum())
    has_small_outcomes = dtype is np.int8 or (victory != MARGIN and dtype is np.int16)
    zero = np.int32(0) if has_small_outcomes else np.int64(0)
    unit = total if victory == MARGIN else 1
    no_table = np.zeros(0, dtype)
    return Scoring(
        victory, won.astype(dtype), lost.astype(dtype), mask, total // 2, unit, zero, no_table
    )


def _narrowest_type(largest: int) -> Any:
    """The narrower the type, the more wars fit in a vector register."""
    for dtype in (np.int8, np.int16):
        if largest <= np.iinfo(dtype).max:
            return dtype
    return np.int64


def _by_table(rules: Rules) -> Scoring:
    """Each battle is a digit in base 3, so a war's sum says how every battle ended."""
    outcomes, unit = tabulated(rules.victory_rule, rules.worth)
    digits = 3 ** np.arange(rules.battles)[::-1]
    middle = len(outcomes) // 2
    return Scoring(TABLE, digits, -digits, 0, middle, unit, np.int64(0), np.array(outcomes))


def front(rule: Scoring, enemies: Array, width: int = WIDTH) -> Front:
    width = min(width, len(enemies))
    battles = enemies.shape[1]
    lines = np.empty((battles * LINES, width), rule.won.dtype)
    labels = np.full((battles * LINES, 2), -1)
    return Front(np.ascontiguousarray(enemies.T), lines, labels, np.empty(width, rule.won.dtype))


@inlined
def _line(rule: Scoring, army: Array, battle: int, enemy: Front, start: int, stop: int) -> int:
    """Where `enemy.lines` has the army's gains in this battle. A missing line is worked out."""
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
def fight(rule: Scoring, army: Array, enemy: Front, start: int, stop: int) -> None:
    """Set `enemy.outcomes` to the army's outcomes against the enemies from start to stop."""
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
    rule: Scoring, armies: Array, enemy: Front, among_themselves: bool
) -> tuple[Array, Array]:
    """The sum of each army's outcomes, and each enemy's. Among themselves, a pair fights once."""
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
def outcome_table(rule: Scoring, armies: Array, enemy: Front) -> Array:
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
def mean_outcomes(rule: Scoring, armies: Array, probabilities: Array, enemy: Front) -> Array:
    """The expected outcome of a mixture of armies against each enemy."""
    total = enemy.forces.shape[1]
    width = len(enemy.outcomes)
    means = np.zeros(total)
    for start in range(0, total, width):
        stop = min(start + width, total)
        part = means[start:]
        for i, probability in enumerate(probabilities):
            fight(rule, armies[i], enemy, start, stop)
            for j in range(stop - start):
                part[j] += probability * enemy.outcomes[j]
    return means


@compiled
def paired_outcomes(rule: Scoring, armies: Array, enemy: Front) -> Array:
    """The outcome of each army against the enemy with the same index."""
    outcomes = np.empty(len(armies), np.int64)
    for i in range(len(armies)):
        fight(rule, armies[i], enemy, i, i + 1)
        outcomes[i] = enemy.outcomes[0]
    return outcomes


@compiled
def tallies(rule: Scoring, armies: Array, enemy: Front) -> Array:
    """Each army's wins, losses and sum of outcomes."""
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
