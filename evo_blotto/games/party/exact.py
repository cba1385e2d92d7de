"""Exact odds are found by dynamic programming over every unit's health.

Within a round, the odds also depend on who was standing when it began. So each set of standing
units gets a pass of its own, smaller sets first, over all healths from low to high and all turns
from last to first.
"""

import math
from typing import Any

import numpy as np

from evo_blotto.games.party.kernel import Arena, arena
from evo_blotto.games.party.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled
from evo_blotto.settings import InputError

MOST_BYTES = 2 * 2**30
#: About a minute's work.
MOST_STEPS = 2 * 10**10


def odds(rules: Rules, first: Any, second: Any, mover: int = 0) -> tuple[float, float]:
    """Return the exact chances that the first side wins, and that the second does.

    Args:
        rules: The game's rules.
        first: The first side's weights, with a row for each of its units.
        second: The second side's.
        mover: The side that moves first, 0 or 1.
    """
    levels = check_size(rules)
    field = arena(rules)
    most = max(map(len, levels))
    # after[victim, level, attacker] is the victim's level of health after that attacker's blow.
    after = np.zeros((len(levels), most, len(levels)), np.int64)
    for unit, healths in enumerate(levels):
        after[unit, : len(healths)] = np.searchsorted(healths, healths[:, None] - field.attack)
    weights = np.zeros((len(levels),) * 2)
    weights[: field.split, field.split :] = rules.matrix(first, 0, "the first strategy")
    weights[field.split :, : field.split] = rules.matrix(second, 1, "the second strategy")
    turns = field.turns[mover]
    armed_turns = turns[field.attack[turns] > 0]
    sizes = np.array([len(healths) for healths in levels])
    chances = _odds(field, sizes, after, weights, armed_turns)
    return chances.real, chances.imag


def check_size(rules: Rules, pairs: int = 1) -> list[Array]:
    """Return the healths that each unit can have, from 0 up, or refuse if there are too many."""
    levels = []
    for side, party in enumerate(rules.parties):
        attacks = {enemy.attack for enemy in rules.parties[1 - side] if enemy.attack}
        levels += [_reachable_healths(unit.health, attacks) for unit in party]

    advice = "Use --matches N for an estimate"
    states = math.prod(len(healths) for healths in levels)
    needed = 16 * states * (len(levels) + 1)  # A complex number for each state and turn.
    if needed > MOST_BYTES:
        raise InputError(
            f"exact odds need {states:.3g} states of health, or {needed / 2**30:.3g} GB of memory, "
            f"and the limit is {MOST_BYTES >> 30} GB. {advice}"
        )
    states_in_all_passes = math.prod(len(healths) + 1 for healths in levels)
    steps = pairs * states_in_all_passes * len(levels) ** 2 // 2
    if steps > MOST_STEPS:
        raise InputError(
            f"exact odds need {steps:.3g} steps, and the limit is {MOST_STEPS:.3g}. {advice}"
        )
    return levels


def _reachable_healths(full: int, attacks: set[int]) -> Array:
    """Return what any number of those attacks can leave of full health, from 0 up."""
    reachable = np.zeros(full + 1, bool)
    reachable[full] = True
    for attack in attacks:
        for health in range(full - attack, 0, -1):
            reachable[health] |= reachable[health + attack]
    return np.union1d([0], np.flatnonzero(reachable))


@compiled
def _odds(rules: Arena, sizes: Array, after: Array, weights: Array, turns: Array) -> complex:
    """Return the first side's chance as the real part, and the second's as the imaginary."""
    count = len(sizes)
    strides = np.cumprod(sizes) // sizes
    # value[state, k] holds the odds before turn k.
    # The last column, for the end of a round, lasts between passes.
    value = np.zeros((sizes.prod(), len(turns) + 1), np.complex128)
    level = np.zeros(count, np.int64)
    chance = np.zeros((count, count))
    living = np.flatnonzero(sizes > 1)
    for subset in range(1 << len(living)):
        standing = living[(subset >> np.arange(len(living))) & 1 == 1]
        sides = standing[standing < rules.split], standing[standing >= rules.split]
        acting = np.array([unit for unit in turns if unit in standing])
        for unit in acting:
            enemies = sides[int(unit < rules.split)]
            chance[unit][enemies] = weights[unit][enemies] / weights[unit][enemies].sum()
        first_stands = len(sides[0]) > 0
        second_stands = len(sides[1]) > 0
        first_won = first_stands and not second_stands
        second_won = second_stands and not first_stands
        outcome = first_won + 1j * second_won
        going = first_stands and second_stands and len(acting) > 0
        state: Any = 0
        dead = len(standing)
        more = True
        while more:
            later = len(turns)
            for turn in range(len(acting) - 1 if going else -1, -1, -1):
                unit = acting[turn]
                total = 0j
                if level[unit] or rules.simultaneous:
                    for enemy in sides[int(unit < rules.split)]:
                        drop = level[enemy] - after[enemy, level[enemy], unit]
                        total += chance[unit, enemy] * value[state - drop * strides[enemy], later]
                else:
                    total = value[state, later]
                value[state, turn] = total
                later = turn
            if not dead:
                value[state, -1] = value[state, 0] if going else outcome
            # Count on to the next state, like an odometer.
            more = False
            for unit in standing:
                if level[unit] + 1 < sizes[unit]:
                    dead -= level[unit] == 0
                    level[unit] += 1
                    state = state + strides[unit]
                    more = True
                    break
                state = state - level[unit] * strides[unit]
                level[unit] = 0
                dead = dead + 1
    return value[-1, -1]
