"""Party combat as the rules say it, with lists and loops. It shares no code with the package."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod


def fight_round(parties, health, targets, mover, simultaneous):
    """The healths after a round in which the units in `targets` attack those enemies."""
    health = [list(side) for side in health]
    for unit in range(max(map(len, parties))):
        for side in (mover, 1 - mover):
            if (side, unit) in targets and (simultaneous or health[side][unit] > 0):
                health[1 - side][targets[side, unit]] -= parties[side][unit][0]
    return health


def standing(parties, health):
    """Each side's living units, and whether the battle goes on."""
    alive = [[unit for unit, left in enumerate(side) if left > 0] for side in health]
    return alive, all(alive) and any(parties[side][unit][0] for side in (0, 1) for unit in alive[side])


def battle(parties, strategies, mover, simultaneous=False):
    """One battle. Returns how many units each side has left."""
    health = [[unit[1] for unit in party] for party in parties]
    while True:
        alive, going = standing(parties, health)
        if not going:
            return len(alive[0]), len(alive[1])
        targets = {
            (side, unit): random.choices(alive[1 - side], [strategies[side][unit][j] for j in alive[1 - side]])[0]
            for side in (0, 1)
            for unit in alive[side]
        }
        health = fight_round(parties, health, targets, mover, simultaneous)


def endings(parties, strategies, mover, simultaneous=False):
    """The exact chance of each result of `battle`, by trying every choice of targets."""

    @cache
    def after(health):
        alive, going = standing(parties, health)
        if not going:
            return {(len(alive[0]), len(alive[1])): Fraction(1)}
        units, chances = [(side, unit) for side in (0, 1) for unit in alive[side]], {}
        for picks in product(*(alive[1 - side] for side, _ in units)):
            rows = [strategies[side][unit] for side, unit in units]
            totals = [sum(row[j] for j in alive[1 - side]) for row, (side, _) in zip(rows, units)]
            chance = prod(Fraction(row[pick], total) for row, pick, total in zip(rows, picks, totals))
            left = fight_round(parties, health, dict(zip(units, picks)), mover, simultaneous)
            for ending, then in after(tuple(tuple(max(0, each) for each in side) for side in left)).items():
                chances[ending] = chances.get(ending, 0) + chance * then
        return chances

    return after(tuple(tuple(unit[1] for unit in party) for party in parties))
